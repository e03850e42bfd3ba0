package org.serialthreads.state;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Walks a machine breadth first, and makes a graph of it. */
final class Capture extends Recorder {
    /** The classes of the objects so far. */
    final Map<Class<?>, Layout> layouts = new LinkedHashMap<>();

    private final Census census;
    /** If not, it is the target of a restore, and what cannot be saved is passed over. */
    private final boolean isStrict;
    private final ArrayDeque<Runnable> postponed = new ArrayDeque<>();

    private Capture(Object[] roots, Graph last, boolean isStrict) {
        super(new Graph(new Census(roots)), last);
        this.isStrict = isStrict;
        census = graph.census;
        census.note(graph.add(Codecs.ROOTS.layout), objectsOf(roots));
        finish();
        for (Object root : roots) {
            if (root instanceof Class) meet((Class<?>) root);
        }
        finish();
        addFurtherStatics();
        refuseWiringAsRoot();
    }

    /** Those of other classes that the machine's code changes, or that hold one of its objects. */
    private void addFurtherStatics() {
        WrittenStatics written = new WrittenStatics(census);
        SharedConstants constants = new SharedConstants(graph, layouts.keySet());
        try {
            for (int size = 0; size < graph.size; finish()) {
                size = graph.size;
                // A restore meets the classes that its state names, and leaves the others alone.
                if (isStrict) {
                    for (Layout layout : written.findMore(classesWithCode())) census.note(graph.add(layout), layout.type);
                }
                finish();
                for (Field field : constants.findMore()) {
                    census.note(graph.add(Layout.ofStatic(field)), field.getDeclaringClass());
                }
            }
        } catch (ReflectiveOperationException | LinkageError e) {
            throw failure("read ", "a static field that the machine uses", e);
        }
    }

    /** The classes met, and those of the lambdas. */
    List<Class<?>> classesWithCode() {
        List<Class<?>> classes = new ArrayList<>(census.classes.keySet());
        for (Layout layout : layouts.values()) {
            if (layout.codec == Codecs.LAMBDA) classes.add(layout.type);
        }
        return classes;
    }

    /** The graph of a machine. It shares the arrays that have not changed with {@code last}, which may be null. */
    static Graph of(Object[] roots, Graph last) {
        return new Capture(roots, last, true).graph;
    }

    static Capture ofTarget(Object[] roots, Graph saved) {
        return new Capture(roots, saved.isFromFile() ? null : saved, false);
    }

    /** The roots that are no classes. */
    static Object[] objectsOf(Object[] roots) {
        List<Object> objects = new ArrayList<>();
        for (Object root : roots) {
            if (root == null) throw new NullPointerException("a root is null");
            if (!(root instanceof Class)) objects.add(root);
        }
        return objects.toArray();
    }

    private void refuseWiringAsRoot() {
        for (int edge = 0; edge < graph.firstEdge[Graph.ROOTS + 1]; edge++) {
            Shape shape = graph.shapes[graph.references[edge]];
            if (shape.codec != Codecs.WIRING) continue;
            throw new IllegalArgumentException("the root " + shape + " is wiring, so nothing of it would be saved."
                    + " Give the machine's own objects, or let the class implement StateHook");
        }
    }

    @Override
    void reference(Object object) {
        graph.addReference(nodeOf(object, node));
    }

    @Override
    void referenceLater(Supplier<Object> object) {
        int edge = graph.edgeCount, parent = node;
        graph.addReference(0);
        postponed.add(() -> graph.references[edge] = nodeOf(object.get(), parent));
    }

    /** The node of an object. A new one is saved by the next {@link #finish}. */
    int nodeOf(Object object, int parent) {
        if (object == null) return 0;
        int known = census.find(object);
        if (known != 0) return known;
        int added = graph.add(null);
        census.add(added, object, parent);
        return added;
    }

    @Override
    void meet(Class<?> type) {
        if (type == null || census.classes.containsKey(type) || Kinds.isLibrary(type)) return;
        Layout layout = Layout.ofStatics(type);
        int statics = layout.fields.length == 0 ? 0 : graph.add(layout);
        if (statics != 0) census.note(statics, type);
        census.classes.put(type, statics);
        meet(type.getSuperclass());
    }

    /** Saves the nodes that are new. */
    void finish() {
        try {
            do {
                for (; node < graph.size; node++) save();
                if (!postponed.isEmpty()) postponed.remove().run();
            } while (node < graph.size || !postponed.isEmpty());
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            int failed = Math.min(node, graph.size - 1);
            if (graph.shapes[failed] == null) {
                graph.shapes[failed] = new Layout(Codecs.UNSAVED, graph.original(failed).getClass().getName());
            }
            throw failure(isStrict ? "save " : "restore into ", graph.path(failed), e);
        }
    }

    static IllegalStateException failure(String verb, String path, Throwable cause) {
        if (cause instanceof InvocationTargetException) cause = cause.getCause();
        String why = cause instanceof IllegalStateException ? cause.getMessage() : cause.toString();
        return new IllegalStateException("Cannot " + verb + path + ": " + why, cause);
    }

    private void save() throws ReflectiveOperationException {
        Object object = graph.original(node);
        try {
            Layout layout = graph.shapes[node] == null ? layoutOf(object) : (Layout) graph.shapes[node];
            graph.shapes[node] = layout;
            record(layout, object);
        } catch (Unsaveable e) {
            if (isStrict) throw e;
            graph.shapes[node] = Codecs.UNSAVED.layout;
            graph.numberCount = graph.firstNumber[node];
            graph.edgeCount = graph.firstEdge[node];
        }
        graph.end(node);
    }

    private Layout layoutOf(Object object) throws ReflectiveOperationException {
        Class<?> type = object.getClass();
        Layout layout = layouts.get(type);
        if (layout == null) layout = addLayout(type);
        Codec codec = layout.type == null ? layout.codec.forObject(object) : layout.codec;
        return codec == layout.codec ? layout : codec.layout;
    }

    private Layout addLayout(Class<?> type) {
        Layout layout = Layout.of(type);
        layouts.put(type, layout);
        if (layout.type == null) return layout;
        if (layout.codec != Codecs.LAMBDA && layout.codec != Codecs.ARRAY) meet(type);
        if (census.loader == null) census.loader = Census.loaderOf(type);
        if (layout.hook >= 0) graph.runsProgramCode = true;
        return layout;
    }
}
