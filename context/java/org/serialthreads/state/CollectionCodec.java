package org.serialthreads.state;

import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * The library's mutable collections. The numbers and the first reference are what the constructor takes, and the
 * elements follow in their order, or each key and its value.
 */
@SuppressWarnings({"unchecked", "rawtypes"})
final class CollectionCodec extends Codec {
    static final String[] CLASSES = {"java.util.ArrayList", "java.util.LinkedList", "java.util.Vector",
            "java.util.Stack", "java.util.ArrayDeque", "java.util.PriorityQueue", "java.util.HashSet",
            "java.util.LinkedHashSet", "java.util.TreeSet", "java.util.EnumSet", "java.util.HashMap",
            "java.util.LinkedHashMap", "java.util.TreeMap", "java.util.EnumMap", "java.util.IdentityHashMap",
            "java.util.Hashtable", "java.util.Properties", "java.util.concurrent.ConcurrentHashMap",
            "java.util.concurrent.CopyOnWriteArrayList", "java.util.concurrent.ConcurrentLinkedQueue",
            "java.util.concurrent.ArrayBlockingQueue", "java.util.concurrent.LinkedBlockingQueue"};
    /** The comparator, or the class of the enum, comes before it. */
    static final int FIRST_ELEMENT = 1;
    private static final int DEFAULT_BUCKETS = 16;
    private static final float LEAST_LOAD = 1f / 16;

    private final boolean isSorted, isOfEnum, isBounded, isMap, isKeyed, isHashed;

    CollectionCodec(String kind) {
        super(kind, Nature.MUTABLE);
        isSorted = kind.startsWith("Tree") || kind.equals("PriorityQueue");
        isOfEnum = kind.startsWith("Enum");
        isBounded = kind.endsWith("BlockingQueue");
        isMap = kind.endsWith("Map") || kind.equals("Hashtable") || kind.equals("Properties");
        isKeyed = isMap || kind.endsWith("Set");
        isHashed = isKeyed && !isSorted && !isOfEnum && !kind.startsWith("Identity");
    }

    @Override
    int width() {
        return isMap ? 2 : 1;
    }

    @Override
    boolean hashesKeys() {
        return isHashed;
    }

    static boolean areSame(Object[] these, Object[] those) {
        for (int i = 0; i < these.length && i < those.length; i++) {
            if (these[i] != those[i]) return false;
        }
        return these.length == those.length;
    }

    /** The elements, or the keys and values in turn. */
    static Object[] items(Object container) {
        if (container instanceof Collection) return ((Collection<?>) container).toArray();
        List<Object> items = new ArrayList<>();
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) container).entrySet()) {
            items.add(entry.getKey());
            items.add(entry.getValue());
        }
        return items.toArray();
    }

    @Override
    Codec forObject(Object container) throws IllegalAccessException {
        // The embedded VM's view of a sorted map's keys is such a set, with a flag that nothing can be added.
        boolean isView = kind.equals("TreeSet") && Boolean.FALSE.equals(Internals.find(container, Boolean.class));
        return isView ? Codecs.named("keySet") : this;
    }

    @Override
    void save(Object container, Recorder out) throws IllegalAccessException {
        if (kind.equals("TreeSet") && !(Internals.find(container, Map.class) instanceof TreeMap)) {
            throw new Unsaveable("it is a view of another sorted set");
        }
        if (container instanceof Properties && hasDefaults((Properties) container)) {
            throw new Unsaveable("it has defaults");
        }
        out.numbers(settings(container));
        out.reference(parameter(container));
        Object[] items = items(container);
        out.references(items);
        if (isSorted || isKeyed && !hasPlainKeys(items, width())) out.graph.runsProgramCode = true;
    }

    private static boolean hasDefaults(Properties properties) {
        return !properties.keySet().containsAll(properties.stringPropertyNames());
    }

    /** Whether their hashes never change, and take none of the program's code. */
    static boolean hasPlainKeys(Object[] items, int width) {
        for (int i = 0; i < items.length; i += width) {
            if (!(items[i] instanceof String || items[i] instanceof Integer || items[i] instanceof Enum)) return false;
        }
        return true;
    }

    private static Class<?> enumOf(Object container) throws IllegalAccessException {
        Collection<?> keys = RestoredIterator.keysOf(container);
        if (keys.isEmpty() && container instanceof EnumSet) keys = EnumSet.complementOf((EnumSet) container);
        if (keys.isEmpty()) return Internals.require(container, Class.class);
        return ((Enum<?>) keys.iterator().next()).getDeclaringClass();
    }

    private Object parameter(Object container) throws IllegalAccessException {
        if (isOfEnum) return enumOf(container);
        if (container instanceof SortedMap) return ((SortedMap<?, ?>) container).comparator();
        if (container instanceof SortedSet) return ((SortedSet<?>) container).comparator();
        return isSorted ? ((PriorityQueue<?>) container).comparator() : null;
    }

    private long[] settings(Object container) throws IllegalAccessException {
        if (isBounded) {
            BlockingQueue<?> queue = (BlockingQueue<?>) container;
            return new long[] {queue.size() + queue.remainingCapacity()};
        }
        if (kind.equals("LinkedHashMap")) return new long[] {(Boolean) Internals.get(container, "accessOrder") ? 1 : 0};
        if (!kind.equals("HashMap") && !kind.equals("HashSet")) return new long[0];
        // The order of iteration depends on the number of buckets, now and as the table grows.
        Map<?, ?> map = container instanceof Map ? (Map<?, ?>) container : Internals.require(container, Map.class);
        Object table = Internals.get(map, "table", "buckets");
        int buckets = table == null ? 0 : Array.getLength(table);
        if (buckets <= 1 && map.isEmpty()) buckets = (Integer) Internals.get(map, "threshold", "limit");
        float load = Math.max((Float) Internals.get(map, "loadFactor"), LEAST_LOAD);
        return new long[] {buckets == 0 ? DEFAULT_BUCKETS : buckets, Float.floatToRawIntBits(load)};
    }

    @Override
    void pair(int node, int place, Matching matching) {
        matching.pairItem(node, place, 0, Matching.FINAL);
        if (isKeyed) matching.pairKeys(node, place);
        else matching.pairItems(node, place, FIRST_ELEMENT, Matching.ELEMENT);
    }

    @Override
    int parts(Node node) {
        return isOfEnum ? 1 : 0;
    }

    @Override
    Object make(Node node, Object old) throws ReflectiveOperationException {
        boolean cannotChange = isOfEnum || isBounded;
        return old != null && (!cannotChange || isSetUp(node, old)) ? old : asType(node, create(node));
    }

    private boolean isSetUp(Node node, Object container) throws IllegalAccessException {
        return parameter(container) == node.reference(0) && Arrays.equals(settings(container), node.numbers());
    }

    /** An empty one. Its comparator may not have been made yet. */
    private Object create(Node node) {
        Object parameter = node.reference(0);
        switch (kind) {
            case "ArrayList": return new ArrayList<>();
            case "LinkedList": return new LinkedList<>();
            case "Vector": return new Vector<>();
            case "Stack": return new Stack<>();
            case "ArrayDeque": return new ArrayDeque<>();
            case "PriorityQueue": return new PriorityQueue<>((Comparator<Object>) parameter);
            case "HashSet": return new HashSet<>(capacity(node), load(node));
            case "LinkedHashSet": return new LinkedHashSet<>();
            case "TreeSet": return new TreeSet<>((Comparator<Object>) parameter);
            case "EnumSet": return EnumSet.noneOf((Class) parameter);
            case "HashMap": return new HashMap<>(capacity(node), load(node));
            case "LinkedHashMap": return new LinkedHashMap<>(DEFAULT_BUCKETS, 0.75f, node.number(0) != 0);
            case "TreeMap": return new TreeMap<>((Comparator<Object>) parameter);
            case "EnumMap": return new EnumMap<>((Class) parameter);
            case "IdentityHashMap": return new IdentityHashMap<>();
            case "Hashtable": return new Hashtable<>();
            case "Properties": return new Properties();
            case "ConcurrentHashMap": return new ConcurrentHashMap<>();
            case "CopyOnWriteArrayList": return new CopyOnWriteArrayList<>();
            case "ConcurrentLinkedQueue": return new ConcurrentLinkedQueue<>();
            case "ArrayBlockingQueue": return new ArrayBlockingQueue<>(capacity(node));
            default: return new LinkedBlockingQueue<>((int) node.number(0));
        }
    }

    private static int capacity(Node node) {
        Node.require(node.number(0) == (int) node.number(0));
        node.spend(node.number(0));
        return (int) node.number(0);
    }

    private static float load(Node node) {
        float load = Float.intBitsToFloat((int) node.number(1));
        Node.require(load >= LEAST_LOAD);
        return load;
    }

    @Override
    void fill(Node node, Object container) throws IllegalAccessException {
        Object[] items = node.references(FIRST_ELEMENT);
        if (!isKeyed && !isSorted) {
            if (!areSame(items, items(container))) refill(container, items);
            return;
        }
        if (!isSetUp(node, container)) {
            refill(container, new Object[0]);
            Internals.copy(create(node), container);
        }
        // The computing methods let a table be one over its limit, where put would make it grow.
        boolean isOverfull = kind.equals("HashMap") && items.length / 2 == (int) (node.number(0) * load(node)) + 1;
        node.later(Agenda.Stage.KEYS, () -> {
            if (areSame(items, items(container)) && holds(container, items)) return;
            if (isOverfull) reserve((Map<Object, Object>) container, items);
            else refill(container, items);
        }, () -> holds(container, items));
    }

    private static void reserve(Map<Object, Object> map, Object[] items) {
        map.clear();
        for (int i = items.length - 2; i >= 0; i -= 2) map.computeIfAbsent(items[i], key -> true);
        for (int i = 0; i < items.length; i += 2) map.put(items[i], items[i + 1]);
    }

    static void refill(Object container, Object[] items) {
        if (container instanceof Map) {
            Map<Object, Object> map = (Map<Object, Object>) container;
            map.clear();
            for (int i = 0; i < items.length; i += 2) map.put(items[i], items[i + 1]);
        } else {
            ((Collection<?>) container).clear();
            ((Collection<Object>) container).addAll(Arrays.asList(items));
        }
    }

    /** Whether each key is found. */
    static boolean holds(Object container, Object[] items) {
        if (container instanceof PriorityQueue) return true;
        int width = container instanceof Map ? 2 : 1;
        Collection<?> keys = RestoredIterator.keysOf(container);
        for (int i = 0; i < items.length; i += width) {
            if (!keys.contains(items[i])) return false;
        }
        return keys.size() * width == items.length;
    }

    @Override
    String step(int item, Object payload) {
        return step(item, width());
    }

    static String step(int item, int width) {
        if (item < FIRST_ELEMENT) return ".comparator";
        String element = "[" + (item - FIRST_ELEMENT) / width + "]";
        if (width == 1) return element;
        return element + ((item - FIRST_ELEMENT) % 2 == 0 ? ".key" : ".value");
    }
}
