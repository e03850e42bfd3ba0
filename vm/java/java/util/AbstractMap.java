package java.util;

import java.util.function.Function;

public abstract class AbstractMap<K, V> implements Map<K, V> {
    protected AbstractMap() {}

    public abstract Set<Entry<K, V>> entrySet();

    public int size() { return entrySet().size(); }
    public boolean isEmpty() { return size() == 0; }
    public boolean containsKey(Object key) { return AbstractCollection.seek(project(Entry::getKey), key); }
    public boolean containsValue(Object value) { return AbstractCollection.seek(valueIterator(), value); }
    public V put(K key, V value) { throw new UnsupportedOperationException(); }
    public void putAll(Map<? extends K, ? extends V> other) { other.forEach(this::put); }
    public void clear() { entrySet().clear(); }
    public int hashCode() { return entrySet().hashCode(); }

    public boolean equals(Object other) {
        return other == this || other instanceof Map<?, ?> map && entrySet().equals(map.entrySet());
    }

    public V get(Object key) {
        for (Entry<K, V> entry : entrySet()) {
            if (Objects.equals(key, entry.getKey())) return entry.getValue();
        }
        return null;
    }

    public V remove(Object key) {
        V old = get(key);
        AbstractCollection.removeNext(keyIterator(), key);
        return old;
    }

    Iterator<K> keyIterator() { return project(Entry::getKey); }
    Iterator<V> valueIterator() { return project(Entry::getValue); }

    private <T> Iterator<T> project(Function<Entry<K, V>, T> part) {
        Iterator<Entry<K, V>> entries = entrySet().iterator();
        return new Iterator<>() {
            public boolean hasNext() { return entries.hasNext(); }
            public T next() { return part.apply(entries.next()); }
            public void remove() { entries.remove(); }
        };
    }

    public Set<K> keySet() {
        return new AbstractSet<>() {
            public int size() { return AbstractMap.this.size(); }
            public Iterator<K> iterator() { return keyIterator(); }
            public boolean contains(Object key) { return containsKey(key); }
            public void clear() { AbstractMap.this.clear(); }

            public boolean remove(Object key) {
                boolean present = containsKey(key);
                if (present) AbstractMap.this.remove(key);
                return present;
            }
        };
    }

    public Collection<V> values() {
        return new AbstractCollection<>() {
            public int size() { return AbstractMap.this.size(); }
            public Iterator<V> iterator() { return valueIterator(); }
            public void clear() { AbstractMap.this.clear(); }
        };
    }

    public String toString() {
        StringJoiner text = new StringJoiner(", ", "{", "}");
        for (Entry<K, V> entry : entrySet()) text.add(shown(entry.getKey()) + "=" + shown(entry.getValue()));
        return text.toString();
    }

    private Object shown(Object part) { return part == this ? "(this Map)" : part; }

    abstract static class Pair<K, V> implements Entry<K, V> {
        final K key;
        V value;

        Pair(K key, V value) {
            this.key = key;
            this.value = value;
        }

        public K getKey() { return key; }
        public V getValue() { return value; }
        public int hashCode() { return Objects.hashCode(key) ^ Objects.hashCode(getValue()); }
        public String toString() { return key + "=" + getValue(); }

        public V setValue(V newValue) {
            V old = getValue();
            value = newValue;
            return old;
        }

        public boolean equals(Object other) {
            return other instanceof Entry<?, ?> entry && Objects.equals(key, entry.getKey()) && Objects.equals(getValue(), entry.getValue());
        }
    }

    public static class SimpleEntry<K, V> extends Pair<K, V> implements java.io.Serializable {
        public SimpleEntry(K key, V value) { super(key, value); }
        public SimpleEntry(Entry<? extends K, ? extends V> entry) { super(entry.getKey(), entry.getValue()); }
    }

    public static class SimpleImmutableEntry<K, V> extends Pair<K, V> implements java.io.Serializable {
        public SimpleImmutableEntry(K key, V value) { super(key, value); }
        public SimpleImmutableEntry(Entry<? extends K, ? extends V> entry) { super(entry.getKey(), entry.getValue()); }

        public V setValue(V value) { throw new UnsupportedOperationException(); }
    }
}
