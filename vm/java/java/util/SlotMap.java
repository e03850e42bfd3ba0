package java.util;

import java.util.function.BiConsumer;

/**
 * A map without entry objects. Each mapping has a slot, which indexes parallel arrays and never changes.
 * Slot 0 stands for "none", and its key and value are null.
 */
@SuppressWarnings("unchecked")
abstract class SlotMap<K, V> extends AbstractMap<K, V> {
    private static final Object[] NO_OBJECTS = {null};
    static final int[] NO_SLOTS = {0};

    Object[] keys = NO_OBJECTS;
    Object[] values = NO_OBJECTS;
    /** Links the free slots. A subclass may link the others with it. */
    int[] next = NO_SLOTS;
    int size;
    int changes;
    private int free;
    private int highest;

    abstract int find(Object key);
    abstract int first();
    abstract int after(int slot);
    abstract void delete(int slot, boolean whileIterating);

    /** The map whose arrays hold the mappings; another one if this is a view. */
    SlotMap<K, V> owner() { return this; }

    /** Gives every parallel array this length, in a copy of its own. */
    void reserve(int length) {
        keys = Arrays.copyOf(keys, length);
        values = Arrays.copyOf(values, length);
        next = Arrays.copyOf(next, length);
    }

    final int occupy(Object key, Object value) {
        int slot = free;
        if (slot == 0) {
            if (!hasFreshSlot()) reserve(Checks.grown(keys.length, keys.length + 1));
            return occupyFresh(key, value);
        }
        free = next[slot];
        return fill(slot, key, value);
    }

    /** Whether the next slot to use is one past all others. Its link is then 0. */
    final boolean hasFreshSlot() { return free == 0 && highest + 1 < keys.length; }

    final int occupyFresh(Object key, Object value) { return fill(++highest, key, value); }

    private int fill(int slot, Object key, Object value) {
        keys[slot] = key;
        values[slot] = value;
        size++;
        changes++;
        return slot;
    }

    /** Takes a slot out of the chain that starts at {@code heads[bucket]}. */
    final void unchain(int[] heads, int bucket, int slot) {
        int before = heads[bucket];
        if (before == slot) {
            heads[bucket] = next[slot];
        } else {
            while (next[before] != slot) before = next[before];
            next[before] = next[slot];
        }
    }

    final void vacate(int slot) {
        keys[slot] = values[slot] = null;
        next[slot] = free;
        free = slot;
        size--;
        changes++;
    }

    final void vacateAll() {
        Arrays.fill(keys, 1, highest + 1, null);
        Arrays.fill(values, 1, highest + 1, null);
        Arrays.fill(next, 1, highest + 1, 0);
        forget();
    }

    /** Counts every slot as free, whatever the arrays hold. */
    void forget() {
        size = free = highest = 0;
        changes++;
    }

    final V exchange(int slot, V value) {
        Object old = values[slot];
        values[slot] = value;
        return (V) old;
    }

    final <M extends SlotMap<K, V>> M copy() {
        SlotMap<K, V> copy = (SlotMap<K, V>) super.clone();
        copy.reserve(keys.length);
        return (M) copy;
    }

    public int size() { return size; }
    public boolean containsKey(Object key) { return find(key) != 0; }
    public V get(Object key) { return (V) owner().values[find(key)]; }

    public V getOrDefault(Object key, V otherwise) {
        int slot = find(key);
        return slot == 0 ? otherwise : (V) owner().values[slot];
    }

    public V remove(Object key) {
        int slot = find(key);
        Object old = owner().values[slot];
        if (slot != 0) delete(slot, false);
        return (V) old;
    }

    /** Looks without counting as a use. */
    private boolean holds(Object key, Object value) {
        int slot = find(key);
        return slot != 0 && Objects.equals(owner().values[slot], value);
    }

    public boolean remove(Object key, Object value) { return holds(key, value) && super.remove(key, value); }

    public boolean replace(K key, V expected, V value) {
        return holds(key, expected) && super.replace(key, expected, value);
    }

    public void clear() { entrySet().removeIf(entry -> true); }

    public void forEach(BiConsumer<? super K, ? super V> action) {
        SlotMap<K, V> owner = owner();
        int expected = owner.changes;
        for (int slot = first(); slot != 0; slot = after(slot)) {
            action.accept((K) owner.keys[slot], (V) owner.values[slot]);
            Checks.unchanged(owner.changes, expected);
        }
    }

    Iterator<K> keyIterator() {
        return new Cursor<>() {
            public K next() { return (K) owner.keys[advance()]; }
        };
    }

    Iterator<V> valueIterator() {
        return new Cursor<>() {
            public V next() { return (V) owner.values[advance()]; }
        };
    }

    public Set<Entry<K, V>> entrySet() {
        return new AbstractSet<>() {
            public int size() { return SlotMap.this.size(); }
            public void clear() { SlotMap.this.clear(); }

            public boolean remove(Object entry) {
                return entry instanceof Entry<?, ?> e && SlotMap.this.remove(e.getKey(), e.getValue());
            }

            public boolean contains(Object entry) {
                return entry instanceof Entry<?, ?> e && holds(e.getKey(), e.getValue());
            }

            public Iterator<Entry<K, V>> iterator() {
                return new Cursor<>() {
                    public Entry<K, V> next() { return new View<>(owner, advance()); }
                };
            }
        };
    }

    private abstract class Cursor<T> implements Iterator<T> {
        final SlotMap<K, V> owner = owner();
        private int upcoming = first();
        private int returned;
        private int expected = owner.changes;

        public final boolean hasNext() { return upcoming != 0; }

        final int advance() {
            Checks.unchanged(owner.changes, expected);
            if (upcoming == 0) throw new NoSuchElementException();
            returned = upcoming;
            upcoming = after(returned);
            return returned;
        }

        public final void remove() {
            if (returned == 0) throw new IllegalStateException();
            Checks.unchanged(owner.changes, expected);
            delete(returned, true);
            returned = 0;
            expected = owner.changes;
        }
    }

    /** Shows a slot while that holds the key, and afterwards the last value that it saw. */
    static final class View<K, V> extends Pair<K, V> {
        private final SlotMap<K, V> map;
        private final int slot;

        View(SlotMap<K, V> map, int slot) {
            super((K) map.keys[slot], (V) map.values[slot]);
            this.map = map;
            this.slot = slot;
        }

        private boolean live() { return map.keys[slot] == key && (key != null || map.find(null) == slot); }
        public V getValue() { return live() ? value = (V) map.values[slot] : value; }

        public V setValue(V newValue) {
            V old = super.setValue(newValue);
            if (live()) map.values[slot] = newValue;
            return old;
        }
    }
}
