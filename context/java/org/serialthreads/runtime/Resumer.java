package org.serialthreads.runtime;

/**
 * Resumes one trampolined method. Each such method gets a subclass.
 *
 * <p>Trampolined methods that have called each other make a run of frames. Only the innermost is resumed. Its caller
 * is resumed when it ends, and finds the outcome through {@link Frame#finished}.
 */
public abstract class Resumer {
    /** Makes the one object of a subclass. */
    protected Resumer() {}

    /** Goes on with the method in {@code frame}. Returns true if it has suspended again. */
    protected abstract boolean step(Frame frame);

    /** Does what the method's trace form would, if it were not trampolined. */
    protected abstract void trace(Trace trace, Object receiver, Frame frame);

    /** Goes on with the run that starts at {@code base}. Returns true if it has suspended again. */
    public final boolean resume(Frame base) {
        if (base.mode != Frame.BASE) return climb(base, innermost(base));
        Frame frame = base.link;
        Frame callee = frame.next;
        if (frame.resumer != this || callee != null && callee.mode == Frame.PARKED) return climb(base, innermost(frame));
        // The method that suspended last goes on, which needs no loop.
        try {
            if (step(frame)) return true;
            frame.mode = Frame.RETURNED;
        } catch (Throwable failure) {
            frame.fail(failure);
        }
        return climb(base, frame.link);
    }

    /** Takes in the frames that the last step has added below {@code frame}. */
    private static Frame innermost(Frame frame) {
        for (Frame callee; (callee = frame.next) != null && callee.mode == Frame.PARKED; frame = callee) {
            if (callee.link != frame) callee.link = frame;
        }
        return frame;
    }

    /** Resumes the methods from {@code frame} outwards, until one suspends. */
    private boolean climb(Frame base, Frame frame) {
        for (; frame != base; frame = frame.link) {
            try {
                // In plain recursion the JIT can bind the first of these calls.
                if (frame.resumer == this ? step(frame) : frame.resumer.step(frame)) {
                    if (base.link != frame) base.link = frame;
                    base.mode = Frame.BASE;
                    return true;
                }
                frame.mode = Frame.RETURNED;
            } catch (Throwable failure) {
                frame.fail(failure);
            }
        }
        base.mode = Frame.IDLE;
        if (!step(base)) return false;
        base.mode = Frame.PARKED;
        return true;
    }
}
