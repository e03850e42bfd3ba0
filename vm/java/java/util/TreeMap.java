package java.util;

public class TreeMap<K, V> extends SortedSlotMap<K, V> implements Cloneable, java.io.Serializable {
    private final Comparator<? super K> order;
    RedBlackTrees tree = new RedBlackTrees();
    private int root;

    public TreeMap() { order = null; }
    public TreeMap(Comparator<? super K> order) { this.order = order; }

    public TreeMap(Map<? extends K, ? extends V> source) {
        order = null;
        source.forEach(this::store);
    }

    public TreeMap(SortedMap<K, ? extends V> source) {
        order = source.comparator();
        source.forEach(this::store);
    }

    public Comparator<? super K> comparator() { return order; }
    public V put(K key, V value) { return store(key, value); }
    public Object clone() { return copy(); }
    int end(boolean back) { return tree.outermost(root, back); }
    int after(int slot) { return tree.neighbour(slot, false); }
    TreeRange<K, V> asRange() { return new TreeRange<>(this, null, null, false); }

    int find(Object key) {
        if (order == null) Objects.requireNonNull(key);
        int node = root;
        for (int side; node != 0 && (side = Checks.compare(order, key, keys[node])) != 0;) {
            node = side < 0 ? tree.left[node] : tree.right[node];
        }
        return node;
    }

    int nearest(K key, boolean back, boolean inclusive) {
        int best = 0;
        for (int node = root; node != 0;) {
            int side = Checks.compare(order, key, keys[node]);
            if (side == 0) return inclusive ? node : tree.neighbour(node, back);
            if (side > 0 == back) best = node;
            node = side < 0 ? tree.left[node] : tree.right[node];
        }
        return best;
    }

    @SuppressWarnings("unchecked")
    public V merge(K key, V value, java.util.function.BiFunction<? super V, ? super V, ? extends V> combine) {
        Objects.requireNonNull(value);
        int slot = find(key);
        int expected = changes;
        if (values[slot] != null) value = combine.apply((V) values[slot], value);
        Checks.unchanged(changes, expected);
        if (slot == 0) store(key, value);
        else if (value == null) delete(slot, false);
        else values[slot] = value;
        return value;
    }

    private V store(K key, V value) {
        // The first key meets no other, but must be comparable all the same.
        int side = root == 0 ? Checks.compare(order, key, key) : 0;
        int above = 0;
        for (int node = root; node != 0; node = side < 0 ? tree.left[node] : tree.right[node]) {
            side = Checks.compare(order, key, keys[above = node]);
            if (side == 0) return exchange(node, value);
        }
        int slot = occupy(key, value);
        root = tree.attach(root, above, side < 0, slot);
        return null;
    }

    void delete(int slot, boolean whileIterating) {
        root = tree.detach(root, slot);
        vacate(slot);
    }

    void reserve(int length) {
        super.reserve(length);
        tree = tree.resized(length);
    }

    public void clear() {
        vacateAll();
        root = 0;
    }
}
