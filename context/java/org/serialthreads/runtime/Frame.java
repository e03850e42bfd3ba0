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
        if (outcome == FAILED) throw Strand.<Error>rethrow(takeReference());
        return true;
    }

    /** Gives what a trampolined method has returned or thrown, and lets go of it. */
    public Object takeReference() {
        Object result = reference0;
        reference0 = null;
        return result;
    }

    /** Records that this frame's method has thrown, and so has left its objects behind. */
    void fail(Throwable failure) {
        discard();
        reference0 = failure;
        mode = FAILED;
    }

    @Override
    public void discard() {
        clear();
        next = null;
    }

    @Override
    Slots following() {
        return next;
    }

    @Override
    Slots makeFollowing() {
        return next();
    }

    @Override
    void forgetCallees() {
        if (mode == BASE) mode = PARKED;
    }

    @Override
    void clear() {
        super.clear();
        suspended = false;
        mode = IDLE;
        resumer = null;
    }
}
