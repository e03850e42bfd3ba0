package java.util;

/** The part of a tree map between two optional bounds, in either direction. */
final class TreeRange<K, V> extends SortedSlotMap<K, V> {
    private static final class Bound<K> {
        final K key;
        final boolean inclusive;

        Bound(K key, boolean inclusive) {
            this.key = key;
            this.inclusive = inclusive;
        }
    }

    private final TreeMap<K, V> map;
    private final Bound<K> low;
    private final Bound<K> high;
    private final boolean descending;

    TreeRange(TreeMap<K, V> map, Bound<K> low, Bound<K> high, boolean descending) {
        this.map = map;
        this.low = low;
        this.high = high;
        this.descending = descending;
    }

    SlotMap<K, V> owner() { return map; }
    TreeRange<K, V> asRange() { return this; }
    TreeRange<K, V> turned() { return new TreeRange<>(map, low, high, !descending); }

    TreeRange<K, V> endingLike(TreeRange<K, V> other) {
        return new TreeRange<>(map, descending ? other.low : low, descending ? high : other.high, descending);
    }

    public Comparator<? super K> comparator() {
        return descending ? Collections.reverseOrder(map.comparator()) : map.comparator();
    }

    int find(Object key) { return covers(key, false) ? map.find(key) : 0; }
    int after(int slot) { return within(map.tree.neighbour(slot, descending)); }
    void delete(int slot, boolean whileIterating) { map.delete(slot, whileIterating); }
    private int within(int slot) { return slot != 0 && covers(map.keys[slot], false) ? slot : 0; }

    private boolean covers(Object key, boolean closed) {
        return !beyond(key, true, closed) && !beyond(key, false, closed);
    }

    private boolean beyond(Object key, boolean below, boolean closed) {
        Bound<K> bound = below ? low : high;
        if (bound == null) return false;
        int side = Checks.compare(map.comparator(), key, bound.key);
        return side == 0 ? !bound.inclusive && !closed : side < 0 == below;
    }

    TreeRange<K, V> cut(K key, boolean atStart, boolean inclusive) {
        Checks.compare(map.comparator(), key, key);
        if (!covers(key, !inclusive)) throw new IllegalArgumentException(atStart ? "fromKey out of range" : "toKey out of range");
        Bound<K> bound = new Bound<>(key, inclusive);
        return atStart != descending ? new TreeRange<>(map, bound, high, descending) : new TreeRange<>(map, low, bound, descending);
    }

    int end(boolean back) {
        boolean lowest = back != descending;
        Bound<K> bound = lowest ? low : high;
        return within(bound == null ? map.end(lowest) : map.nearest(bound.key, !lowest, bound.inclusive));
    }

    int nearest(K key, boolean back, boolean inclusive) {
        boolean downwards = back != descending;
        return beyond(key, !downwards, false) ? end(!back) : within(map.nearest(key, downwards, inclusive));
    }

    public V put(K key, V value) {
        if (!covers(key, false)) throw new IllegalArgumentException("key out of range");
        return map.put(key, value);
    }

    public int size() {
        if (low == null && high == null) return map.size;
        int count = 0;
        for (int slot = first(); slot != 0; slot = after(slot)) count++;
        return count;
    }
}
