package org.serialthreads.runtime;

/** A frame of the fused convention. See {@link Resumer} for the part about trampolining. */
public final class Frame extends Slots {
    /** Holds no trampolined method. */
    static final byte IDLE = 0;
    /** Holds a suspended trampolined method. */
    static final byte PARKED = 1;
    /** The same, and {@link #link} is the innermost frame of its run. */
    static final byte BASE = 2;
    /** Its trampolined method has returned, and the result is in the first slots. */
    static final byte RETURNED = 3;
    /** Its trampolined method has thrown {@link #reference0}. */
    static final byte FAILED = 4;

    /** Set by a method that returns a value when it suspends. Its caller clears it. */
    public boolean suspended;
    /** The frame of what this method calls, once something has been called from this depth. */
    public Frame next;
    byte mode;
    Resumer resumer;
    /** The caller's frame, except in a {@link #BASE}. */
    Frame link;

    Frame() {}

    /** {@link #next}, made if need be. */
    public Frame next() {
        Frame frame = next;
        return frame != null ? frame : (next = new Frame());
    }

    /** Records that a trampolined method has suspended for the first time. */
    public void park(Resumer method) {
        if (resumer != method) resumer = method;
        mode = PARKED;
    }

    /** Whether the trampoline has run this frame's method to its end. If that threw, so does this. */
    public boolean finished() {
        byte outcome = mode;
        if (outcome == IDLE) return false;
        mode = IDLE;
        if (outcome == FAILED) Frame.<Error>rethrow(reference0);
        return true;
    }

    @SuppressWarnings("unchecked")
    private static <T extends Throwable> void rethrow(Object failure) throws T {
        throw (T) failure;
    }

    @Override
    Slots following() {
        return next;
    }

    @Override
    void clear() {
        super.clear();
        suspended = false;
        mode = IDLE;
        resumer = null;
    }
}
