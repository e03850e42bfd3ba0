package java.util;

/** Chains slots as HashMap does, but sizes and orders its buckets so that it iterates as the JDK's class of this name. */
public class Hashtable<K, V> extends SlotMap<K, V> implements Cloneable, java.io.Serializable {
    private final float loadFactor;
    private int[] buckets;
    /** By slot. A key may change while it is in the table. */
    private int[] hashes = {};
    private boolean hashing;

    public Hashtable() { this(11); }
    public Hashtable(int capacity) { this(capacity, 0.75f); }

    public Hashtable(int capacity, float loadFactor) {
        if (capacity < 0) throw new IllegalArgumentException("Illegal Capacity: " + capacity);
        if (!(loadFactor > 0)) throw new IllegalArgumentException("Illegal Load: " + loadFactor);
        this.loadFactor = loadFactor;
        buckets = new int[Math.max(capacity, 1)];
    }

    public Hashtable(Map<? extends K, ? extends V> source) {
        this(Math.max(2 * source.size(), 11));
        putAll(source);
    }

    private int bucketOf(Object key) { return (key.hashCode() & Integer.MAX_VALUE) % buckets.length; }
    private int bucketAt(int slot) { return (hashes[slot] & Integer.MAX_VALUE) % buckets.length; }
    int first() { return firstBelow(buckets.length); }
    int after(int slot) { return next[slot] != 0 ? next[slot] : firstBelow(bucketAt(slot)); }

    private int firstBelow(int bucket) {
        while (--bucket >= 0) {
            if (buckets[bucket] != 0) return buckets[bucket];
        }
        return 0;
    }

    int find(Object key) {
        int slot = buckets[bucketOf(key)];
        while (slot != 0 && !keys[slot].equals(key)) slot = next[slot];
        return slot;
    }

    void delete(int slot, boolean whileIterating) {
        unchain(buckets, bucketAt(slot), slot);
        vacate(slot);
    }

    public V put(K key, V value) {
        Objects.requireNonNull(value);
        int slot = find(key);
        if (slot != 0) return exchange(slot, value);
        if (size >= (int) (buckets.length * loadFactor)) {
            int[] order = new int[size];
            for (int i = 0; i < size; i++) order[i] = i == 0 ? first() : after(order[i - 1]);
            buckets = new int[buckets.length * 2 + 1];
            for (int each : order) chain(each);
        }
        int hash = key.hashCode();
        slot = occupy(key, value);
        if (slot >= hashes.length) hashes = Arrays.copyOf(hashes, keys.length);
        hashes[slot] = hash;
        chain(slot);
        return null;
    }

    private void chain(int slot) {
        int bucket = bucketAt(slot);
        next[slot] = buckets[bucket];
        buckets[bucket] = slot;
    }

    public boolean contains(Object value) { return containsValue(value); }
    public Enumeration<K> keys() { return Collections.enumeration(new ArrayList<>(keySet())); }
    public Enumeration<V> elements() { return Collections.enumeration(new ArrayList<>(values())); }

    /** Within itself, a table counts as zero. */
    public int hashCode() {
        if (hashing) return 0;
        hashing = true;
        try {
            return super.hashCode();
        } finally {
            hashing = false;
        }
    }

    public Object clone() {
        Hashtable<K, V> copy = copy();
        copy.buckets = buckets.clone();
        copy.hashes = hashes.clone();
        return copy;
    }
}
