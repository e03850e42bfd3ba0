package org.serialthreads.runtime;

import org.serialthreads.context.ThreadCancelledError;

/**
 * Makes a suspended thread throw where it is resumed.
 *
 * <p>Only a yield point with a handler around it asks for that. So the error is thrown at the innermost of those, and
 * the calls below it, which have nothing to run, are dropped.
 */
public final class Cancellation {
    /** Those that are under way on any Java thread. A thread's own is all that it has to see. */
    private static int count;

    private final Object frame;
    /** Methods may share a frame. This many of them have yet to ask. */
    private int checks;
    private final ThreadCancelledError error;

    private Cancellation(Object frame, int checks, ThreadCancelledError error) {
        this.frame = frame;
        this.checks = checks;
        this.error = error;
    }

    /** What a method does when it is resumed inside a {@code try} block. */
    public static void check(Object frame) {
        if (count != 0) throwIfAimedAt(frame);
    }

    private static void throwIfAimedAt(Object frame) {
        Cancellation own = Ambient.get().cancellation;
        if (own == null || own.frame != frame || --own.checks > 0) return;
        end();
        throw own.error;
    }

    /** Prepares the next step of a suspended thread to throw. Returns false if it has no handler. */
    static boolean aim(Strand thread, ThreadCancelledError error) {
        Object target = null;
        int checks = 0;
        for (Reading.Position position : new Reading(thread).positions) {
            if (!position.row.isGuarded) continue;
            checks = position.frame == target ? checks + 1 : 1;
            target = position.frame;
        }
        if (target == null) return false;
        thread.endWaits();
        boolean isBelow = target == thread;
        for (Slots frame = thread.firstFrame(); frame != null; frame = frame.following()) {
            if (isBelow) frame.clear();
            else frame.forgetCallees();
            isBelow |= frame == target;
        }
        Ambient.get().cancellation = new Cancellation(target, checks, error);
        add(1);
        return true;
    }

    /** Does nothing if the error has been thrown. */
    static void end() {
        Ambient ambient = Ambient.get();
        if (ambient.cancellation == null) return;
        ambient.cancellation = null;
        add(-1);
    }

    private static synchronized void add(int change) {
        count += change;
    }
}
