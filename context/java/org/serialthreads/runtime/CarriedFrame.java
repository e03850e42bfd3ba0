package org.serialthreads.runtime;

/** A frame that knows its thread. */
public final class CarriedFrame extends Slots {
    /** The thread. */
    public final Carrier thread;
    /** The frame of what this method calls, once something has been called from this depth. */
    public CarriedFrame next;

    CarriedFrame(Carrier thread) {
        this.thread = thread;
    }

    /** {@link #next}, made if need be. */
    public CarriedFrame next() {
        CarriedFrame frame = next;
        return frame != null ? frame : (next = new CarriedFrame(thread));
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
}
