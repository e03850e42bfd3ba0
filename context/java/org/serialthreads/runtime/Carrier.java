package org.serialthreads.runtime;

import org.serialthreads.context.IRunnable;

/** A thread of the conventions that pass results or the "suspended" flag through the thread. */
public abstract class Carrier extends Strand {
    /** The frame of what run() calls, once it has called something. */
    public CarriedFrame next;
    /** Set by a method that returns a value when it suspends. Its caller clears it. */
    public boolean suspended;
    /** A result on its way to the caller. */
    public int intResult;
    /** A result on its way to the caller. */
    public long longResult;
    /** A result on its way to the caller. */
    public float floatResult;
    /** A result on its way to the caller. */
    public double doubleResult;
    /** A result on its way to the caller. */
    public Object referenceResult;

    /** Makes a thread that has not started. */
    protected Carrier(IRunnable runnable) {
        super(runnable);
    }

    /** {@link #next}, made if need be. */
    public final CarriedFrame next() {
        CarriedFrame frame = next;
        return frame != null ? frame : (next = new CarriedFrame(this));
    }

    /** Gives {@link #referenceResult}, and lets go of it. */
    public final Object takeReference() {
        Object result = referenceResult;
        referenceResult = null;
        return result;
    }

    @Override
    final Slots firstFrame() {
        return next;
    }

    @Override
    final Slots makeFirstFrame() {
        return next();
    }

    @Override
    protected void forget() {
        suspended = false;
        referenceResult = null;
    }
}
