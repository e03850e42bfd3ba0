package org.serialthreads.state;

import java.util.AbstractMap;
import java.util.Iterator;
import java.util.Map;

/** An entry of a map, as a suspended loop holds it, or a pair that is in no map. */
final class EntryCodec extends Codec {
    private static final int KEY = 0, VALUE = 1, MAP = 2;

    EntryCodec() {
        super("Entry", Nature.IMMUTABLE);
    }

    @Override
    void save(Object object, Recorder out) throws IllegalAccessException {
        Map.Entry<?, ?> entry = (Map.Entry<?, ?>) object;
        out.graph.hasCursors = true;
        out.reference(entry.getKey());
        out.reference(entry.getValue());
        if (entry instanceof RestoredEntry) {
            out.reference(((RestoredEntry) entry).map);
        } else if (isPair(entry)) {
            out.reference(null);
        } else {
            // The entries of some maps are inner objects of an iterator.
            Object iterator = Internals.find(entry, Iterator.class);
            Object map = Internals.find(iterator == null ? entry : iterator, Map.class);
            if (map == null) out.referenceLater(() -> out.owners.mapWith(entry));
            else out.reference(Codecs.of(Kinds.base(map.getClass())) == null ? null : map);
        }
    }

    private static boolean isPair(Object entry) {
        Class<?> type = entry.getClass();
        return type == AbstractMap.SimpleEntry.class || type == AbstractMap.SimpleImmutableEntry.class
                || type.getName().equals("java.util.KeyValueHolder");
    }

    @Override
    void pair(int node, int place, Matching matching) {
        matching.pairItems(node, place, 0, Matching.MUTABLE);
    }

    @Override
    int parts(Node node) {
        return MAP + 1;
    }

    @Override
    Object make(Node node, Object old) {
        Object key = node.reference(KEY), value = node.reference(VALUE), map = node.reference(MAP);
        if (map instanceof Map) return new RestoredEntry((Map<?, ?>) map, key, value);
        return old != null && canBe((Map.Entry<?, ?>) old, key, value) ? old : new AbstractMap.SimpleEntry<>(key, value);
    }

    private static boolean canBe(Map.Entry<?, ?> old, Object key, Object value) {
        return isPair(old) && old.getKey() == key
                && (old.getValue() == value || old instanceof AbstractMap.SimpleEntry);
    }

    @Override
    @SuppressWarnings("unchecked")
    void fill(Node node, Object entry) {
        // This throws for a key that the map cannot look up.
        if (entry instanceof RestoredEntry) node.later(Agenda.Stage.ITERATORS, ((RestoredEntry) entry)::getValue);
        if (entry.getClass() == AbstractMap.SimpleEntry.class) {
            ((Map.Entry<?, Object>) entry).setValue(node.reference(VALUE));
        }
    }

    @Override
    String step(int item, Object payload) {
        return item == KEY ? ".key" : item == VALUE ? ".value" : ".collection";
    }
}
