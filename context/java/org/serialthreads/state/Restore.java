package org.serialthreads.state;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.util.BitSet;
import org.serialthreads.runtime.Blanks;

/**
 * Puts a graph into a machine. It makes what is missing and checks all it can before it writes. What can still fail
 * then, as the program's {@code hashCode} or hook can, is undone from a capture of the target.
 */
final class Restore {
    final Budget budget;
    final Agenda agenda = new Agenda();
    /** Null unless the state is from a file. */
    Program program;

    private final Graph graph;
    /** At the node that is being worked on. */
    private final Node node;
    private final FieldValues present = new FieldValues();
    /** Null if each node goes back into its original. */
    private Matching matching;
    private Object[] objects;

    private Restore(Graph graph) {
        this.graph = graph;
        budget = new Budget(graph);
        node = new Node(this, graph).at(Graph.ROOTS);
        objects = graph.isFromFile() ? null : graph.census.objects;
    }

    static void run(Graph graph, Object[] roots) {
        if (isOf(graph, roots)) {
            new Restore(graph).apply(graph.runsProgramCode ? captureForUndo(graph, roots) : null);
            return;
        }
        ClassLoader loader = Census.loaderOf(roots);
        if (!graph.isFromFile() && loader != null && loader != graph.census.loader) graph = byNames(graph);
        Capture target = Capture.ofTarget(roots, graph);
        Program program = new Program(target);
        Restore restore = new Restore(graph.isFromFile() ? renamed(graph, program) : graph);
        restore.match(target, program);
        restore.apply(target);
    }

    /** It has the static fields that a rewind writes, also of classes that the machine no longer has objects of. */
    private static Capture captureForUndo(Graph graph, Object[] roots) {
        Capture before = Capture.ofTarget(roots, graph);
        for (int i = Graph.ROOTS; i < graph.size; i++) {
            if (graph.shapes[i].codec == Codecs.STATICS) before.meet((Class<?>) graph.original(i));
        }
        before.finish();
        return before;
    }

    /** Whether these are the roots that were captured. */
    private static boolean isOf(Graph graph, Object[] roots) {
        if (graph.isFromFile()) return false;
        Object[] objects = Capture.objectsOf(roots);
        return CollectionCodec.areSame(objects, (Object[]) graph.original(Graph.ROOTS))
                && (objects.length > 0 || Census.loaderOf(roots) == graph.census.loader);
    }

    /** The graph as a file would give it, for a machine whose classes have been loaded again. */
    private static Graph byNames(Graph graph) {
        try {
            return StateReader.read(new ByteArrayInputStream(StateWriter.toBytes(graph)), Integer.MAX_VALUE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Graph renamed(Graph file, Program program) {
        try {
            return Renaming.of(file, program);
        } catch (RuntimeException | LinkageError e) {
            throw Capture.failure("restore ", "the machine", e);
        }
    }

    private void match(Capture target, Program classes) {
        matching = new Matching(graph, target, classes);
        objects = matching.objects;
        if (graph.isFromFile()) program = classes;
        try {
            matching.run();
        } catch (RuntimeException | LinkageError e) {
            throw failure(matching.current, e);
        }
    }

    private void apply(Capture before) {
        boolean hasWritten = false;
        try {
            if (matching != null || graph.hasCursors) makeAll();
            if (matching == null && graph.hasCursors) {
                for (int i = Graph.ROOTS; i < graph.size; i++) checkPinned(i);
            }
            for (int i = Graph.ROOTS + 1; i < graph.size; i++) check(i);
            hasWritten = true;
            for (int i = Graph.ROOTS + 1; i < graph.size; i++) fill(i);
            agenda.run(node);
        } catch (Exception | Error e) {
            int failed = node.index;
            try {
                if (hasWritten && before != null) new Restore(before.graph).apply(null);
            } catch (RuntimeException undoFailed) {
                e.addSuppressed(undoFailed);
            }
            throw failure(failed, e);
        }
    }

    private IllegalStateException failure(int failed, Throwable cause) {
        return Capture.failure("restore ", failed == Graph.ROOTS ? "the machine" : graph.path(failed), cause);
    }

    /** Null for a node that only a removed field leads to. */
    Binding binding(int index) {
        return matching == null ? ((Layout) graph.shapes[index]).binding : matching.bindings[index];
    }

    Object objectAt(int edge) {
        Object kept = matching == null || matching.kept.isEmpty() ? null : matching.kept.get(edge);
        return kept != null ? kept : objects[graph.references[edge]];
    }

    /** Gives each node its object, after those of its parts. */
    private void makeAll() throws ReflectiveOperationException {
        if (matching == null) objects = new Object[graph.size];
        BitSet begun = new BitSet();
        Ints stack = new Ints();
        for (int first = Graph.ROOTS + 1; first < graph.size; first++) {
            stack.add(first);
            while (!stack.isEmpty()) {
                int index = stack.removeLast();
                if (!isMissing(index)) continue;
                node.at(index);
                if (begun.get(index)) {
                    objects[index] = make(index);
                } else {
                    begun.set(index);
                    stack.add(index);
                    addParts(index, stack, begun);
                }
            }
        }
    }

    /** The parts are the fields of a record or a lambda, and what the codec asks for. */
    private void addParts(int index, Ints stack, BitSet begun) {
        Layout layout = binding(index).layout;
        int items = graph.firstItem(index);
        int end = items + Math.min(layout.codec.parts(node), node.referenceCount());
        for (int edge = layout.isBuilt() ? graph.firstEdge[index] : items; edge < end; edge++) {
            int part = graph.references[edge];
            if (!isMissing(part) || edge < items && memberAt(index, edge) == null) continue;
            if (begun.get(part)) throw new IllegalStateException("it cannot be made, since it is a part of itself");
            stack.add(part);
        }
    }

    private boolean isMissing(int index) {
        return index != 0 && objects[index] == null && binding(index) != null;
    }

    /** The field that an edge goes into, or null. */
    private Field memberAt(int index, int edge) {
        Binding binding = binding(index);
        int field = binding.fields[graph.shapes[index].numberCount() + edge - graph.firstEdge[index]];
        return field < 0 ? null : binding.layout.members[field];
    }

    private Object make(int index) throws ReflectiveOperationException {
        Layout layout = binding(index).layout;
        Codec codec = layout.codec;
        Object original = graph.original(index);
        boolean isFinished = codec.nature != Codec.Nature.MUTABLE && codec.nature != Codec.Nature.IMMUTABLE;
        if (matching == null ? isFinished : codec.nature == Codec.Nature.VALUE && original != null) return original;
        Object old = matching == null ? original : matching.target.original(matching.places[index]);
        if (old == null && (codec == Codecs.OBJECT || codec == Codecs.LAMBDA)) binding(index).checkCanBeMade();
        if (old == null && codec == Codecs.LAMBDA) old = original != null ? original : matching.lambda(layout);
        Object object = codec == Codecs.RECORD || codec == Codecs.LAMBDA ? build(index, old) : codec.make(node, old);
        if (object != old && matching != null && matching.mustStay(index)) throw irreplaceable();
        return object;
    }

    static IllegalStateException irreplaceable() {
        return new IllegalStateException("the target's has another size or form, and cannot be replaced");
    }

    /** A rewind replaces each iterator, and what is built around one. So none of that may be pinned. */
    private void checkPinned(int index) {
        Layout layout = (Layout) graph.shapes[index];
        int end = index == Graph.ROOTS ? graph.firstEdge[index + 1] : graph.firstItem(index);
        for (int edge = graph.firstEdge[index], field = layout.numberCount(); edge < end; edge++, field++) {
            int held = graph.references[edge];
            boolean isPinned = index == Graph.ROOTS || layout.levels[field] == Matching.PINNED;
            if (isPinned && objects[held] != graph.original(held)) {
                node.at(held);
                throw irreplaceable();
            }
        }
    }

    /**
     * Makes a record or a lambda, unless the old one is the same. A constructor could copy parts that are still empty.
     */
    private Object build(int index, Object old) throws ReflectiveOperationException {
        Binding binding = binding(index);
        Layout layout = binding.layout;
        Node.require(layout.type != null);
        Object[] values = new Object[layout.members.length];
        for (int field = 0; field < values.length; field++) {
            if (old != null && layout.members[field] != null) values[field] = layout.members[field].get(old);
        }
        boolean isSame = old != null;
        for (int i = 0, numbers = graph.shapes[index].numberCount(); i < binding.fields.length; i++) {
            int field = binding.fields[i];
            if (field < 0 || layout.members[field] == null) continue;
            if (i < numbers) {
                long number = graph.numberOf(index, i);
                isSame = isSame && number == layout.reader.number(field, old);
                values[field] = layout.box(field, number);
            } else {
                Object value = objectAt(graph.edgeOf(index, i));
                checkType(layout.members[field], value);
                isSame &= value == values[field];
                values[field] = value;
            }
        }
        if (isSame) return old;
        Object object = Blanks.of(layout.type);
        for (int field = 0; field < values.length; field++) {
            if (values[field] != null) Internals.initialise(layout, field, object, values[field]);
        }
        return object;
    }

    private static void checkType(Field field, Object value) {
        if (value == null || field.getType().isInstance(value)) return;
        throw new IllegalStateException("the field " + field.getName() + " is now a " + field.getType().getTypeName()
                + ", and cannot hold the saved " + value.getClass().getTypeName() + ". " + Binding.CURE);
    }

    /** Whether the node's object has nothing to take on. */
    private boolean isLeftAlone(int index, Binding binding) {
        if (binding == null || binding.layout.neverChanges || binding.layout.codec == Codecs.WIRING) return true;
        return matching != null && matching.tables.frozen.get(matching.places[index]);
    }

    private void check(int index) {
        Binding binding = binding(index);
        if (isLeftAlone(index, binding)) return;
        Layout layout = binding.layout;
        node.at(index);
        if (layout.codec != Codecs.OBJECT) layout.codec.check(node, objects[index]);
        if (program != null && layout.codec.hashesKeys()) budget.spendOnKeys(index);
        if (matching == null || layout.isBuilt()) return;
        for (int i = graph.shapes[index].numberCount(); i < binding.fields.length; i++) {
            int field = fieldsToWrite(index, binding)[i];
            if (field < 0 || !layout.isWritable(field)) continue;
            checkType(layout.members[field], objectAt(graph.edgeOf(index, i)));
        }
    }

    private void fill(int index) throws ReflectiveOperationException {
        Binding binding = binding(index);
        if (isLeftAlone(index, binding)) return;
        Layout layout = binding.layout;
        Object object = objects[index];
        node.at(index);
        if (binding.fields.length > 0 && !layout.isBuilt()) fillFields(index, binding, object);
        if (layout.codec != Codecs.OBJECT) layout.codec.fill(node, object);
        if (layout.hook < 0) return;
        Object saved = savedByHook(index, binding);
        node.later(Agenda.Stage.HOOKS, () -> ((StateHook) object).restoreState(saved));
    }

    /** It writes only those that differ. That is faster, and writing a final field can cost compiled code. */
    private void fillFields(int index, Binding binding, Object object) throws IllegalAccessException {
        Layout layout = binding.layout;
        present.read(layout, object);
        int[] fields = fieldsToWrite(index, binding);
        int numbers = graph.shapes[index].numberCount();
        for (int i = 0; i < numbers; i++) {
            long number = graph.numberOf(index, i);
            if (fields[i] >= 0 && present.numbers[fields[i]] != number) layout.setNumber(fields[i], object, number);
        }
        for (int i = numbers, edge = graph.firstEdge[index]; i < fields.length; i++, edge++) {
            int field = fields[i];
            Object value = objectAt(edge);
            if (field >= 0 && present.references[field] != value && layout.isWritable(field)) {
                layout.members[field].set(object, value);
            }
        }
    }

    /** Those of the binding, but -1 for each that keeps the value that this build gives it. */
    private int[] fieldsToWrite(int index, Binding binding) {
        BitSet fixed = matching == null ? null : matching.tables.fixedFields(matching.places[index]);
        if (fixed == null) return binding.fields;
        int[] fields = binding.fields.clone();
        for (int i = 0; i < fields.length; i++) {
            if (fields[i] >= 0 && fixed.get(fields[i])) fields[i] = -1;
        }
        return fields;
    }

    /** Null if the class had no hook then. */
    private Object savedByHook(int index, Binding binding) {
        for (int i = graph.shapes[index].numberCount(); i < binding.fields.length; i++) {
            if (binding.fields[i] == binding.layout.hook) return objectAt(graph.edgeOf(index, i));
        }
        return null;
    }
}
