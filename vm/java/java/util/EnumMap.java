package java.util;

/** A constant's slot is its ordinal plus one. */
@SuppressWarnings("unchecked")
public class EnumMap<K extends Enum<K>, V> extends SlotMap<K, V> implements Cloneable, java.io.Serializable {
    private final Class<K> type;
    private final K[] constants;

    public EnumMap(Class<K> type) {
        this.type = type;
        constants = type.getEnumConstants();
        reserve(constants.length + 1);
    }

    public EnumMap(EnumMap<K, ? extends V> source) { this((Map<K, ? extends V>) source); }

    public EnumMap(Map<K, ? extends V> source) {
        this(keyType(source));
        source.forEach(this::store);
    }

    private static <K extends Enum<K>> Class<K> keyType(Map<K, ?> source) {
        if (source instanceof EnumMap<K, ?> map) return map.type;
        if (source.isEmpty()) throw new IllegalArgumentException("Specified map is empty");
        return source.keySet().iterator().next().getDeclaringClass();
    }

    int find(Object key) {
        int slot = key instanceof Enum<?> constant ? constant.ordinal() + 1 : 0;
        return slot < keys.length && keys[slot] == key ? slot : 0;
    }

    int first() { return after(0); }

    int after(int slot) {
        while (++slot < keys.length) {
            if (keys[slot] != null) return slot;
        }
        return 0;
    }

    void delete(int slot, boolean whileIterating) {
        if (keys[slot] != null) size--;
        keys[slot] = values[slot] = null;
    }

    public V get(Object key) { return (V) values[find(key)]; }
    public V put(K key, V value) { return store(key, value); }
    public EnumMap<K, V> clone() { return copy(); }

    private V store(K key, V value) {
        int slot = EnumSet.ordinalIn(constants, type, key) + 1;
        if (keys[slot] == null) size++;
        keys[slot] = key;
        return exchange(slot, value);
    }
}
