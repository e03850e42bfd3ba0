package java.util;

/** A hash map that refuses null. It iterates in HashMap's order, which is not the JDK's for this class. */
public class Hashtable<K, V> extends SlotMap<K, V> implements java.io.Serializable {
    private final HashMap<K, V> map = new HashMap<>();

    public Hashtable() {}
    public Hashtable(int capacity) {}
    public Hashtable(Map<? extends K, ? extends V> source) { putAll(source); }

    SlotMap<K, V> owner() { return map; }
    int find(Object key) { return map.find(Objects.requireNonNull(key)); }
    int first() { return map.first(); }
    int after(int slot) { return map.after(slot); }
    void delete(int slot, boolean whileIterating) { map.delete(slot, whileIterating); }
    public int size() { return map.size; }
    public V put(K key, V value) { return map.put(Objects.requireNonNull(key), Objects.requireNonNull(value)); }
    public boolean contains(Object value) { return containsValue(value); }
    public Enumeration<K> keys() { return Collections.enumeration(new ArrayList<>(keySet())); }
    public Enumeration<V> elements() { return Collections.enumeration(new ArrayList<>(values())); }
}
