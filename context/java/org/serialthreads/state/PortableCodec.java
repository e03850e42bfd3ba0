package org.serialthreads.state;

import org.serialthreads.runtime.Blanks;
import org.serialthreads.runtime.Portable;

/** The runtime's objects that step threads, such as executors and clocks. Each says itself what is saved of it. */
final class PortableCodec extends Codec {
    PortableCodec() {
        super("runtime", Nature.MUTABLE);
    }

    @Override
    void save(Object object, Recorder out) {
        Portable portable = (Portable) object;
        out.numbers(portable.tickweave$numbers());
        out.references(portable.tickweave$references());
    }

    @Override
    void pair(int node, int place, Matching matching) {
        matching.pairItems(node, place, 0, Matching.HOSTED);
    }

    @Override
    Object make(Node node, Object old) throws ReflectiveOperationException {
        return old != null ? old : Blanks.of(node.requireType());
    }

    @Override
    void check(Node node, Object object) {
        Portable portable = (Portable) object;
        long[] numbers = node.numbers();
        Object[] references = node.references(0);
        portable.tickweave$check(numbers, references);
        node.later(Agenda.Stage.PORTABLES, () -> portable.tickweave$load(numbers, references));
    }
}
