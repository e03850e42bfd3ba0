package org.serialthreads.state;

import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** A collection that cannot change, such as {@code List.of} makes. It is laid out as by {@link CollectionCodec}. */
final class FixedCodec extends Codec {
    FixedCodec(String kind) {
        super(kind, Nature.IMMUTABLE);
    }

    static Codec of(Class<?> type) {
        if (Map.class.isAssignableFrom(type)) return Codecs.FIXED_MAP;
        return Set.class.isAssignableFrom(type) ? Codecs.FIXED_SET : Codecs.FIXED_LIST;
    }

    @Override
    void save(Object collection, Recorder out) {
        out.reference(null);
        out.references(CollectionCodec.items(collection));
    }

    @Override
    void pair(int node, int place, Matching matching) {
        if (hashesKeys()) matching.pairKeys(node, place);
        else matching.pairItems(node, place, 0, Matching.ELEMENT);
    }

    @Override
    int parts(Node node) {
        return node.referenceCount();
    }

    @Override
    Object make(Node node, Object old) {
        Object[] items = node.references(CollectionCodec.FIRST_ELEMENT);
        // The keys of another machine's are about to be overwritten, which may change their hashes.
        boolean keepsHashes = !hashesKeys() || old == node.original() || CollectionCodec.hasPlainKeys(items, width());
        if (old != null && keepsHashes && CollectionCodec.areSame(items, CollectionCodec.items(old))) return old;
        if (this == Codecs.FIXED_LIST) return Collections.unmodifiableList(Arrays.asList(items));
        if (this == Codecs.FIXED_SET) return Collections.unmodifiableSet(fillLater(node, new LinkedHashSet<>(), items));
        return Collections.unmodifiableMap(fillLater(node, new LinkedHashMap<>(), items));
    }

    /** The keys have no contents yet, and so no hash. */
    private static <T> T fillLater(Node node, T collection, Object[] items) {
        node.later(Agenda.Stage.KEYS, () -> CollectionCodec.refill(collection, items),
                () -> CollectionCodec.holds(collection, items));
        return collection;
    }

    /** One in a constant is always the target's, so it must still find its keys. */
    @Override
    void fill(Node node, Object collection) {
        if (!hashesKeys() || collection == node.original()) return;
        node.later(Agenda.Stage.KEYS,
                () -> {}, () -> CollectionCodec.holds(collection, CollectionCodec.items(collection)));
    }

    @Override
    int width() {
        return this == Codecs.FIXED_MAP ? 2 : 1;
    }

    @Override
    boolean hashesKeys() {
        return this != Codecs.FIXED_LIST;
    }

    @Override
    String step(int item, Object payload) {
        return CollectionCodec.step(item, width());
    }
}
