package org.serialthreads.state;

import java.util.function.Supplier;
import org.serialthreads.context.IRunnable;
import org.serialthreads.runtime.Strand;

/** Puts the fields of objects into a graph, and what their codecs give. A subclass tells which object is which node. */
abstract class Recorder {
    final Graph graph;
    final Owners owners;
    /** The capture before this one, of any machine, or null. */
    final Graph last;
    /** The node that is being saved. */
    int node = Graph.ROOTS;
    private final FieldValues values = new FieldValues();

    Recorder(Graph graph, Graph last) {
        this.graph = graph;
        this.last = last;
        owners = new Owners(graph);
    }

    abstract void reference(Object object);

    /** Adds a reference whose object is told only when all else has been met. */
    abstract void referenceLater(Supplier<Object> object);

    /** Adds the static fields of a class and its superclasses. */
    abstract void meet(Class<?> type);

    final void references(Object[] objects) {
        for (Object object : objects) reference(object);
    }

    final void number(long number) {
        graph.addNumber(number);
    }

    final void numbers(long... numbers) {
        for (long number : numbers) graph.addNumber(number);
    }

    final void payload(Object payload) {
        graph.payloads[node] = payload;
    }

    /** What the last capture has as the payload of an object, or null. */
    final Object lastPayloadOf(Object object) {
        return last == null ? null : last.payloads[last.census.find(object)];
    }

    /** Saves the object of the present node. */
    final void record(Layout layout, Object object) throws ReflectiveOperationException {
        values.read(layout, object);
        int field = 0;
        for (; field < layout.numberCount(); field++) number(values.numbers[field]);
        for (; field < layout.members.length; field++) {
            if (layout.members[field] != null) reference(values.references[field]);
            else if (field == layout.hook) reference(((StateHook) object).saveState());
            else reference(Strand.of((IRunnable) object));
        }
        // Most nodes are plain objects, which have nothing more, and the call would be hard to predict.
        if (layout.codec != Codecs.OBJECT) layout.codec.save(object, this);
    }
}
