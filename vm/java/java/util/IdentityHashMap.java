package java.util;

public class IdentityHashMap<K, V> extends SlotMap<K, V> implements java.io.Serializable {
    private final HashMap<K, V> map = new HashMap<>() {
        int hash(Object key) { return System.identityHashCode(key); }
        boolean equal(Object key, Object stored) { return false; }
    };

    public IdentityHashMap() {}
    public IdentityHashMap(int expectedSize) {}
    public IdentityHashMap(Map<? extends K, ? extends V> source) { map.putAll(source); }

    SlotMap<K, V> owner() { return map; }
    int find(Object key) { return map.find(key); }
    int first() { return map.first(); }
    int after(int slot) { return map.after(slot); }
    void delete(int slot, boolean whileIterating) { map.delete(slot, whileIterating); }
    public int size() { return map.size; }
    public V put(K key, V value) { return map.put(key, value); }

    public boolean containsValue(Object wanted) {
        for (V value : values()) {
            if (value == wanted) return true;
        }
        return false;
    }
}
