package org.serialthreads.state;

import java.util.function.Supplier;

/**
 * Captures a machine that consists of the same objects as last time, as an emulator mostly does from frame to frame. It
 * has nothing to discover, and shares the list of objects and classes with the last graph.
 *
 * <p>A reference may have changed to another of those objects, unless it is the one by which the census first got to an
 * object. So every object is still part of the machine.
 */
final class Recapture extends Recorder {
    private final Census census;
    /** The edges of the present node in the last graph that are still to come. */
    private int lastEdge, lastEnd;
    private boolean hasOtherObjects;

    private Recapture(Graph last) {
        super(new Graph(last), last);
        census = last.census;
    }

    /** The new graph, or null if it takes a {@link Capture}. */
    static Graph of(Object[] roots, Graph last) {
        if (last == null || !CollectionCodec.areSame(roots, last.census.roots)) return null;
        try {
            Bystanders bystanders = last.census.bystanders;
            return bystanders != null && bystanders.haveChanged() ? null : new Recapture(last).run();
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            // The capture will fail too, and tell where.
            return null;
        }
    }

    private Graph run() throws ReflectiveOperationException {
        for (; node < graph.size; node++) {
            Layout layout = (Layout) graph.shapes[node];
            lastEdge = last.firstEdge[node];
            lastEnd = last.firstEdge[node + 1];
            if (layout.neverChanges) {
                repeatNode();
            } else {
                record(layout, census.objects[node]);
                while (lastEdge < lastEnd) drop(last.references[lastEdge++]);
                if (hasOtherObjects) return null;
            }
            graph.end(node);
        }
        return graph;
    }

    private void repeatNode() {
        for (int i = last.firstNumber[node]; i < last.firstNumber[node + 1]; i++) graph.addNumber(last.numbers[i]);
        for (int edge = lastEdge; edge < lastEnd; edge++) graph.addReference(last.references[edge]);
    }

    @Override
    void reference(Object object) {
        int before = lastEdge < lastEnd ? last.references[lastEdge++] : 0;
        graph.addReference(census.objects[before] == object ? before : replace(before, object));
    }

    private int replace(int before, Object object) {
        drop(before);
        int now = census.find(object);
        if (now == 0 && object != null) hasOtherObjects = true;
        return now;
    }

    private void drop(int child) {
        // Frames name their receivers' classes now and then. Such a name may stay, for the next time.
        boolean mayStay = graph.shapes[node].codec == Codecs.THREAD && census.objects[child] instanceof String;
        if (census.parents[child] == node && !mayStay) hasOtherObjects = true;
    }

    @Override
    void referenceLater(Supplier<Object> object) {
        reference(object.get());
    }

    @Override
    void meet(Class<?> type) {
        if (type != null && !census.classes.containsKey(type) && !Kinds.isLibrary(type)) hasOtherObjects = true;
    }
}
