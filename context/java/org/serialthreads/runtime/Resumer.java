package org.serialthreads.runtime;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Resumes one trampolined method. Each such method gets a subclass.
 *
 * <p>Trampolined methods that have called each other make a run of frames. Only the innermost is resumed. Its caller
 * is resumed when it ends, and finds the outcome through {@link Frame#finished}.
 */
public abstract class Resumer {
    /** HotSpot keeps as many frames of a trace. */
    private static final int MAX_CALLERS = 1024;

    /** Makes the one object of a subclass. */
    protected Resumer() {}

    /** Goes on with the method in {@code frame}. Returns true if it has suspended again. */
    protected abstract boolean step(Frame frame);

    /** Does what the method's trace form would, if it were not trampolined. */
    protected abstract void trace(Trace trace, Object receiver, Frame frame);

    /** Goes on with the run that starts at {@code base}. Returns true if it has suspended again. */
    public final boolean resume(Frame base) {
        if (base.mode != Frame.BASE) return climb(base, innermost(base), null);
        Frame frame = base.link;
        Frame callee = frame.next;
        if (frame.resumer != this || callee != null && callee.mode == Frame.PARKED) return climb(base, innermost(frame), null);
        // The method that suspended last goes on, which needs no loop.
        try {
            if (step(frame)) return true;
            frame.mode = Frame.RETURNED;
        } catch (Throwable failure) {
            addCallers(failure, base, frame);
            frame.fail(failure);
            return climb(base, frame.link, failure);
        }
        return climb(base, frame.link, null);
    }

    /** Takes in the frames that the last step has added below {@code frame}. */
    private static Frame innermost(Frame frame) {
        for (Frame callee; (callee = frame.next) != null && callee.mode == Frame.PARKED; frame = callee) {
            if (callee.link != frame) callee.link = frame;
        }
        return frame;
    }

    /** Resumes the methods from {@code frame} outwards, until one suspends. {@code thrown} has come out of an earlier one. */
    private boolean climb(Frame base, Frame frame, Throwable thrown) {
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
                if (failure != thrown) addCallers(thrown = failure, base, frame);
                frame.fail(failure);
            }
        }
        base.mode = Frame.IDLE;
        try {
            if (!step(base)) return false;
        } catch (Throwable failure) {
            if (failure != thrown) addCallers(failure, base, base);
            throw failure;
        }
        base.mode = Frame.PARKED;
        return true;
    }

    /** Puts the suspended callers of a method that has thrown into the trace, in place of the trampoline's own frames. */
    private static void addCallers(Throwable failure, Frame base, Frame failed) {
        if (failure instanceof VirtualMachineError) return;
        List<StackTraceElement> trace = new ArrayList<>(Arrays.asList(failure.getStackTrace()));
        int start = 0;
        while (start < trace.size() && !Lead.is(trace.get(start), failed.resumer.getClass(), "step")) start++;
        if (start == trace.size()) return;
        int end = start + 1;
        while (end < trace.size() && trace.get(end).getClassName().equals(Resumer.class.getName())) end++;
        trace.subList(start, end).clear();
        Frame first = failed;
        for (int depth = 0; depth < MAX_CALLERS && first != base; depth++) first = first.link;
        trace.addAll(start, Arrays.asList(new Reading(first, failed).stackTrace()));
        failure.setStackTrace(trace.toArray(new StackTraceElement[0]));
    }
}
