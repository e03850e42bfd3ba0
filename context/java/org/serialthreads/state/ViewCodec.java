package org.serialthreads.state;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What the library makes around another object. Its kind is the method that makes it, and it refers to what it shows.
 */
@SuppressWarnings("unchecked")
final class ViewCodec extends Codec {
    static final String[] KINDS = {
        "Optional", "asList", "newSetFromMap", "keySet", "values", "entrySet",
        "unmodifiableCollection", "unmodifiableList", "unmodifiableSet", "unmodifiableMap",
        "synchronizedCollection", "synchronizedList", "synchronizedSet", "synchronizedMap"
    };
    /** In the order of the views of {@link IteratorCodec}. */
    static final List<String> OF_MAPS = Arrays.asList("keySet", "values", "entrySet");

    ViewCodec(String kind) {
        super(kind, Nature.IMMUTABLE);
    }

    /** The codec for a collection whose class is not public. An unknown one may be a view of a map. */
    static Codec of(Class<?> type) {
        if (type.getName().startsWith("java.util.ImmutableCollections$")) return FixedCodec.of(type);
        return Classes.CODECS.getOrDefault(type, Codecs.named("keySet"));
    }

    /** Makes a view. */
    static Object around(String kind, Object inner) {
        switch (kind) {
            case "Optional": return Optional.ofNullable(inner);
            case "asList": return Arrays.asList((Object[]) inner);
            case "newSetFromMap": return Collections.newSetFromMap((Map<Object, Boolean>) inner);
            case "keySet": return ((Map<?, ?>) inner).keySet();
            case "values": return ((Map<?, ?>) inner).values();
            case "entrySet": return ((Map<?, ?>) inner).entrySet();
            case "unmodifiableCollection": return Collections.unmodifiableCollection((Collection<?>) inner);
            case "unmodifiableList": return Collections.unmodifiableList((List<?>) inner);
            case "unmodifiableSet": return Collections.unmodifiableSet((Set<?>) inner);
            case "unmodifiableMap": return Collections.unmodifiableMap((Map<?, ?>) inner);
            case "synchronizedCollection": return Collections.synchronizedCollection((Collection<?>) inner);
            case "synchronizedList": return Collections.synchronizedList((List<?>) inner);
            case "synchronizedSet": return Collections.synchronizedSet((Set<?>) inner);
            default: return Collections.synchronizedMap((Map<?, ?>) inner);
        }
    }

    @Override
    Codec forObject(Object view) throws IllegalAccessException {
        if (kind.equals("Optional") || kind.equals("asList")) return this;
        // The embedded VM flags the views that are its fixed collections, and the JDK a map's reversed views.
        boolean isFlagged = Boolean.TRUE.equals(Internals.find(view, Boolean.class));
        if (!OF_MAPS.contains(kind)) return isFlagged ? FixedCodec.of(view.getClass()) : this;
        // A concurrent map's view of its keys may be a set of its own, which can add them.
        boolean isPlain = !isFlagged && !view.getClass().getName().endsWith("KeySetView");
        Map<?, ?> map = isPlain ? Internals.find(view, Map.class) : null;
        for (String each : OF_MAPS) {
            if (map != null && around(each, map).getClass() == view.getClass()) return Codecs.named(each);
        }
        throw new Unsaveable(view.getClass());
    }

    private Object inner(Object view) throws IllegalAccessException {
        if (kind.equals("Optional")) return ((Optional<?>) view).orElse(null);
        if (kind.equals("asList")) return Internals.require(view, Object[].class);
        if (kind.endsWith("Map") || OF_MAPS.contains(kind)) return Internals.require(view, Map.class);
        return Internals.require(view, Collection.class);
    }

    @Override
    void save(Object view, Recorder out) throws IllegalAccessException {
        out.reference(inner(view));
    }

    @Override
    int parts(Node node) {
        return 1;
    }

    @Override
    Object make(Node node, Object old) throws IllegalAccessException {
        Object inner = node.reference(0);
        return old != null && inner(old) == inner ? old : around(kind, inner);
    }

    @Override
    String step(int item, Object payload) {
        return "";
    }

    /** Finds out from samples which classes this library uses. */
    private static final class Classes {
        static final Map<Class<?>, Codec> CODECS = new HashMap<>();

        static {
            for (String manner : new String[] {"unmodifiable", "synchronized"}) {
                learn(manner + "Collection", new ArrayList<>());
                learn(manner + "List", new ArrayList<>());
                learn(manner + "List", new LinkedList<>());
                learn(manner + "Set", new HashSet<>());
                learn(manner + "Map", new HashMap<>());
            }
            learn("asList", new Object[0]);
            learn("newSetFromMap", new HashMap<>());
            Object[] fixed = {
                Collections.emptyList(), Collections.singletonList(0), Collections.nCopies(2, 0),
                Collections.emptySet(), Collections.singleton(0), Collections.emptyMap(), Collections.singletonMap(0, 0)
            };
            for (Object sample : fixed) CODECS.putIfAbsent(sample.getClass(), FixedCodec.of(sample.getClass()));
        }

        private static void learn(String kind, Object inner) {
            CODECS.put(around(kind, inner).getClass(), Codecs.named(kind));
        }
    }
}
