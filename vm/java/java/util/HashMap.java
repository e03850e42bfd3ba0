package java.util;

import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Buckets are chains of slots. The hash spreading, the moments of growth and the places of new keys are chosen so
 * that iteration goes in the JDK's order.
 */
@SuppressWarnings("unchecked")
public class HashMap<K, V> extends SlotMap<K, V> implements Cloneable, java.io.Serializable {
    private static final int MOST_BUCKETS = 1 << 30;
    /** A longer chain becomes a tree, or makes a small table grow. */
    private static final int LONGEST_CHAIN = 8;

    /** The first slot of each bucket; negated if the bucket is also a tree. */
    int[] buckets = NO_SLOTS;
    int[] hashes = NO_SLOTS;
    private BucketTrees trees;
    private final float loadFactor;
    /** The size above which the table grows. Until there is a table, its first length, or 0 for the default. */
    private int limit;

    public HashMap() { loadFactor = 0.75f; }
    public HashMap(int capacity) { this(capacity, 0.75f); }

    public HashMap(int capacity, float loadFactor) {
        if (capacity < 0) throw new IllegalArgumentException("Illegal initial capacity: " + capacity);
        if (!(loadFactor > 0)) throw new IllegalArgumentException("Illegal load factor: " + loadFactor);
        this.loadFactor = loadFactor;
        limit = powerOfTwo(capacity);
    }

    public HashMap(Map<? extends K, ? extends V> source) {
        this();
        copyFrom(source, true);
    }

    public static <K, V> HashMap<K, V> newHashMap(int mappings) { return new HashMap<>(capacityFor(mappings)); }

    static int capacityFor(int mappings) {
        if (mappings < 0) throw new IllegalArgumentException("Negative number of mappings: " + mappings);
        return (int) Math.ceil(mappings / 0.75);
    }

    private static int powerOfTwo(int atLeast) {
        return atLeast <= 1 ? 1 : Integer.highestOneBit(Math.min(atLeast, MOST_BUCKETS) - 1) * 2;
    }

    int hash(Object key) {
        if (key == null) return 0;
        int hash = key.hashCode();
        return hash ^ hash >>> 16;
    }

    /** Whether two objects that are not the same one count as one key. */
    boolean equal(Object key, Object stored) { return key != null && key.equals(stored); }

    /** A mapping was made. */
    void added(int slot, boolean copying) {}

    /** A mapping was read or overwritten. */
    void used(int slot) {}

    final int find(Object key) { return find(key, hash(key)); }

    private int find(Object key, int hash) {
        int slot = buckets[hash & buckets.length - 1];
        for (; slot > 0; slot = next[slot]) {
            if (hashes[slot] == hash && (keys[slot] == key || equal(key, keys[slot]))) return slot;
        }
        return slot == 0 ? 0 : trees.find(-slot, key, hash);
    }

    public V get(Object key) {
        int slot = find(key, hash(key));
        return slot == 0 ? null : (V) values[slot];
    }

    public V put(K key, V value) { return put(key, value, false); }
    public void putAll(Map<? extends K, ? extends V> source) { copyFrom(source, false); }

    private V put(K key, V value, boolean copying) {
        int hash = hash(key);
        int bucket = hash & buckets.length - 1;
        // The usual new key needs no search and no growth. Without those, compiled code reads each field once.
        if (buckets[bucket] == 0 && size < limit && hasFreshSlot()) {
            int slot = buckets[bucket] = occupyFresh(key, value);
            hashes[slot] = hash;
            added(slot, copying);
            return null;
        }
        return putInChain(key, hash, value, copying);
    }

    private V putInChain(K key, int hash, V value, boolean copying) {
        int slot = find(key, hash);
        if (slot != 0) {
            used(slot);
            return exchange(slot, value);
        }
        if (buckets == NO_SLOTS) grow();
        slot = insert(key, hash, value, false);
        if (size > limit) grow();
        added(slot, copying);
        return null;
    }

    final void copyFrom(Map<? extends K, ? extends V> source, boolean copying) {
        int count = source.size();
        if (count == 0) return;
        if (buckets == NO_SLOTS) limit = Math.max(limit, powerOfTwo((int) Math.ceil(count / (double) loadFactor)));
        while (buckets != NO_SLOTS && count > limit) grow();
        for (Entry<? extends K, ? extends V> entry : source.entrySet()) put(entry.getKey(), entry.getValue(), copying);
    }

    public V putIfAbsent(K key, V value) {
        int slot = find(key);
        if (values[slot] == null) return put(key, value, false);
        used(slot);
        return (V) values[slot];
    }

    public V computeIfAbsent(K key, Function<? super K, ? extends V> make) {
        int hash = hash(key);
        int slot = prepare(key, hash);
        if (values[slot] != null) {
            used(slot);
            return (V) values[slot];
        }
        int expected = changes;
        V value = make.apply(key);
        return settle(key, hash, value == null ? 0 : slot, value, expected);
    }

    public V compute(K key, BiFunction<? super K, ? super V, ? extends V> change) {
        int hash = hash(key);
        int slot = prepare(key, hash);
        int expected = changes;
        return settle(key, hash, slot, change.apply(key, (V) values[slot]), expected);
    }

    public V merge(K key, V value, BiFunction<? super V, ? super V, ? extends V> combine) {
        Objects.requireNonNull(value);
        int hash = hash(key);
        int slot = prepare(key, hash);
        int expected = changes;
        return settle(key, hash, slot, values[slot] == null ? value : combine.apply((V) values[slot], value), expected);
    }

    /** The computing methods grow the table beforehand, and put a new key first in its bucket. */
    private int prepare(K key, int hash) {
        if (size > limit || buckets == NO_SLOTS) grow();
        return find(key, hash);
    }

    private V settle(K key, int hash, int slot, V value, int expected) {
        Checks.unchanged(changes, expected);
        if (slot == 0) {
            if (value != null) added(insert(key, hash, value, true), false);
        } else if (value == null) {
            delete(slot, false);
        } else {
            values[slot] = value;
            used(slot);
        }
        return value;
    }

    private int insert(K key, int hash, V value, boolean atFront) {
        int slot = occupy(key, value);
        hashes[slot] = hash;
        next[slot] = 0;
        int bucket = hash & buckets.length - 1;
        int head = buckets[bucket];
        if (head == 0) buckets[bucket] = slot;
        else if (head < 0) buckets[bucket] = -trees.insert(-head, slot);
        else extendChain(bucket, slot, atFront);
        return slot;
    }

    private void extendChain(int bucket, int slot, boolean atFront) {
        int last = buckets[bucket];
        int length = 2;
        for (; next[last] != 0; last = next[last]) length++;
        if (atFront) {
            next[slot] = buckets[bucket];
            buckets[bucket] = slot;
        } else {
            next[last] = slot;
        }
        if (length <= (atFront ? LONGEST_CHAIN - 1 : LONGEST_CHAIN)) return;
        if (buckets.length < 64) {
            grow();
        } else {
            if (trees == null) trees = new BucketTrees(this);
            buckets[bucket] = -trees.treeify(buckets[bucket]);
        }
    }

    void delete(int slot, boolean whileIterating) {
        int bucket = hashes[slot] & buckets.length - 1;
        if (buckets[bucket] > 0) unchain(buckets, bucket, slot);
        else buckets[bucket] = trees.delete(-buckets[bucket], slot, whileIterating);
        vacate(slot);
    }

    private void grow() {
        int[] old = buckets;
        if (old.length == MOST_BUCKETS) {
            limit = Integer.MAX_VALUE;
            return;
        }
        buckets = new int[old != NO_SLOTS ? old.length * 2 : limit > 0 ? limit : 16];
        limit = old.length >= 16 ? (int) Math.min(limit * 2L, Integer.MAX_VALUE) : (int) (buckets.length * loadFactor);
        for (int bucket = 0; bucket < old.length; bucket++) {
            if (old[bucket] != 0) split(bucket, old[bucket], old.length);
        }
    }

    /** Deals a bucket's slots to its two successors by one more bit of their hashes, keeping their order. */
    private void split(int bucket, int head, int bit) {
        int lastLow = 0;
        int lastHigh = 0;
        for (int slot = Math.abs(head), following; slot != 0; slot = following) {
            following = next[slot];
            next[slot] = 0;
            boolean low = (hashes[slot] & bit) == 0;
            int last = low ? lastLow : lastHigh;
            if (last == 0) buckets[low ? bucket : bucket + bit] = slot;
            else next[last] = slot;
            if (low) lastLow = slot;
            else lastHigh = slot;
        }
        if (head > 0) return;
        buckets[bucket] = trees.afterSplit(buckets[bucket], lastHigh == 0);
        buckets[bucket + bit] = trees.afterSplit(buckets[bucket + bit], lastLow == 0);
    }

    void reserve(int length) {
        super.reserve(length);
        hashes = Arrays.copyOf(hashes, length);
        if (trees != null) trees.reserve(length);
    }

    int first() { return size == 0 ? 0 : firstFrom(0); }
    int after(int slot) { return next[slot] != 0 ? next[slot] : firstFrom((hashes[slot] & buckets.length - 1) + 1); }

    private int firstFrom(int bucket) {
        for (int[] buckets = this.buckets; bucket < buckets.length; bucket++) {
            if (buckets[bucket] != 0) return Math.abs(buckets[bucket]);
        }
        return 0;
    }

    public void clear() {
        if (size > 0) Arrays.fill(buckets, 0);
        vacateAll();
    }

    public Object clone() {
        HashMap<K, V> copy = (HashMap<K, V>) super.clone();
        copy.trees = null;
        copy.reserve(1);
        copy.buckets = NO_SLOTS;
        copy.limit = 0;
        copy.forget();
        copy.copyFrom(this, true);
        return copy;
    }
}
