package org.serialthreads.runtime;

import org.serialthreads.context.IRunnable;

/** A thread of the fused convention, in which methods know only their frames. */
public abstract class FusedStrand extends Strand {
    /** The frame of what run() calls, once it has called something. */
    public Frame next;

    /** Makes a thread that has not started. */
    protected FusedStrand(IRunnable runnable) {
        super(runnable);
    }

    /** {@link #next}, made if need be. */
    public final Frame next() {
        Frame frame = next;
        return frame != null ? frame : (next = new Frame());
    }

    @Override
    final Slots firstFrame() {
        return next;
    }

    @Override
    final Slots makeFirstFrame() {
        return next();
    }
}
