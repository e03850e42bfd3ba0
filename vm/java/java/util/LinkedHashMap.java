package java.util;

@SuppressWarnings("unchecked")
public class LinkedHashMap<K, V> extends HashMap<K, V> implements SequencedMap<K, V> {
    /** A ring through slot 0. */
    private int[] earlier = NO_SLOTS;
    private int[] later = NO_SLOTS;
    private boolean accessOrder;

    public LinkedHashMap() {}
    public LinkedHashMap(int capacity) { super(capacity); }
    public LinkedHashMap(int capacity, float loadFactor) { super(capacity, loadFactor); }
    public LinkedHashMap(Map<? extends K, ? extends V> source) { copyFrom(source, true); }

    public LinkedHashMap(int capacity, float loadFactor, boolean accessOrder) {
        super(capacity, loadFactor);
        this.accessOrder = accessOrder;
    }

    public static <K, V> LinkedHashMap<K, V> newLinkedHashMap(int mappings) {
        return new LinkedHashMap<>(capacityFor(mappings));
    }

    protected boolean removeEldestEntry(Entry<K, V> eldest) { return false; }

    int first() { return later[0]; }
    int after(int slot) { return later[slot]; }
    public V get(Object key) { return getOrDefault(key, null); }
    public V putFirst(K key, V value) { return putAt(key, value, true); }
    public V putLast(K key, V value) { return putAt(key, value, false); }

    public V getOrDefault(Object key, V otherwise) {
        int slot = find(key);
        if (slot == 0) return otherwise;
        used(slot);
        return (V) values[slot];
    }

    private V putAt(K key, V value, boolean front) {
        V old = put(key, value);
        int slot = find(key);
        if (slot != 0) move(slot, front);
        return old;
    }

    void added(int slot, boolean copying) {
        link(slot, 0);
        // Only a subclass can want to evict, and asking it takes an entry object.
        if (copying || getClass() == LinkedHashMap.class) return;
        Entry<K, V> eldest = new View<>(this, first());
        if (removeEldestEntry(eldest)) {
            int gone = find(eldest.getKey());
            if (gone != 0) delete(gone, false);
        }
    }

    void used(int slot) {
        if (accessOrder && later[slot] != 0) move(slot, false);
    }

    private void move(int slot, boolean toFront) {
        unlink(slot);
        link(slot, toFront ? later[0] : 0);
        changes++;
    }

    private void link(int slot, int before) {
        earlier[slot] = earlier[before];
        later[slot] = before;
        later[earlier[slot]] = earlier[before] = slot;
    }

    private void unlink(int slot) {
        later[earlier[slot]] = later[slot];
        earlier[later[slot]] = earlier[slot];
    }

    void delete(int slot, boolean whileIterating) {
        unlink(slot);
        super.delete(slot, whileIterating);
    }

    void reserve(int length) {
        super.reserve(length);
        earlier = Arrays.copyOf(earlier, length);
        later = Arrays.copyOf(later, length);
    }

    void forget() {
        super.forget();
        earlier[0] = later[0] = 0;
    }

    public SequencedMap<K, V> reversed() { return new Reversed(); }

    private final class Reversed extends SlotMap<K, V> implements SequencedMap<K, V> {
        SlotMap<K, V> owner() { return LinkedHashMap.this; }
        int find(Object key) { return owner().find(key); }
        int first() { return earlier[0]; }
        int after(int slot) { return earlier[slot]; }
        void delete(int slot, boolean whileIterating) { owner().delete(slot, whileIterating); }
        public int size() { return owner().size; }
        public V put(K key, V value) { return owner().put(key, value); }
        public V putFirst(K key, V value) { return putAt(key, value, false); }
        public V putLast(K key, V value) { return putAt(key, value, true); }
        public SequencedMap<K, V> reversed() { return LinkedHashMap.this; }
    }
}
