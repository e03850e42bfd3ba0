package org.serialthreads.state;

import java.util.ConcurrentModificationException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** Stands in for an entry of a map. It reads and writes the map for as long as that has the key. */
final class RestoredEntry implements Map.Entry<Object, Object> {
    final Map<Object, Object> map;
    private final Object key;
    /** The last that the map has had. */
    private Object value;

    @SuppressWarnings("unchecked")
    RestoredEntry(Map<?, ?> map, Object key, Object value) {
        this.map = (Map<Object, Object>) map;
        this.key = key;
        this.value = value;
    }

    /** Looking a key up in a linked map may count as a use, and change its order. */
    private Map.Entry<Object, Object> linked() {
        for (Map.Entry<Object, Object> entry : map.entrySet()) {
            if (Objects.equals(entry.getKey(), key)) return entry;
        }
        throw new ConcurrentModificationException();
    }

    @Override
    public Object getKey() {
        return key;
    }

    @Override
    public Object getValue() {
        if (map.containsKey(key)) value = map instanceof LinkedHashMap ? linked().getValue() : map.get(key);
        return value;
    }

    @Override
    public Object setValue(Object next) {
        Object old = getValue();
        if (map instanceof LinkedHashMap && map.containsKey(key)) linked().setValue(next);
        else map.replace(key, next);
        value = next;
        return old;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Map.Entry && Objects.equals(key, ((Map.Entry<?, ?>) other).getKey())
                && Objects.equals(getValue(), ((Map.Entry<?, ?>) other).getValue());
    }

    @Override
    public int hashCode() {
        return Objects.hashCode(key) ^ Objects.hashCode(getValue());
    }

    @Override
    public String toString() {
        return key + "=" + getValue();
    }
}
