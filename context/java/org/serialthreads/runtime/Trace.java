package org.serialthreads.runtime;

import java.util.ArrayList;
import java.util.List;

/**
 * Walks the calls of a suspended thread, the outermost first. Each rewritten method has a trace form for that:
 *
 * <pre>
 * Visit visit = trace.enter(this, frame, Own.class, "map");
 * if (visit.needs(0)) visit.give(a constant, or a value that only this class can read);
 * for (;;) switch (visit.nextCall()) {
 *     case 1: ((Bus) visit.receiver()).read$trace(trace, (Frame) visit.frame()); break;
 *     default: return;
 * }
 * </pre>
 */
public abstract class Trace {
    private List<String> text = new ArrayList<>();
    private Resumer resumer;
    private Object receiver;
    private Frame frame;

    Trace() {}

    /** One method's part in a walk. */
    public abstract static class Visit {
        Visit() {}

        /** Whether the method is to give the value with this number. */
        public abstract boolean needs(int number);

        /** Takes the value that was needed last. */
        public abstract void give(Object value);

        /** The same for the bits of a number. */
        public final void give(long bits) {
            give((Object) bits);
        }

        /** The number of the callee whose trace form is to be called, or 0. */
        public abstract int nextCall();

        /** The receiver for that call. */
        public abstract Object receiver();

        /** The frame for that call. */
        public abstract Object frame();
    }

    /** Takes a piece of a map that is too long for one constant. */
    public final void text(String piece) {
        text.add(piece);
    }

    /** Starts the visit of a method, which gives the last piece of its {@link PlaceMap}. */
    public final Visit enter(Object self, Object own, Class<?> owner, String piece) {
        List<String> pieces = text;
        text = new ArrayList<>(1);
        pieces.add(piece);
        Resumer trampoline = resumer;
        resumer = null;
        return visit(PlaceMap.of(owner, pieces), self, own, trampoline);
    }

    /** The trace form of a trampolined method. Its callers return first, so that the walk needs no deep stack. */
    public final void defer(Resumer method, Object self, Frame own) {
        resumer = method;
        receiver = self;
        frame = own;
    }

    abstract Visit visit(PlaceMap map, Object self, Object own, Resumer trampoline);

    final void walk(Strand thread) {
        thread.trace(this);
        walkDeferred(null);
    }

    /** Goes on from the method that has been deferred, up to the trampolined one whose frame is {@code end}. */
    final void walkDeferred(Frame end) {
        while (resumer != null && (end == null || frame != end)) resumer.trace(this, receiver, frame);
    }
}
