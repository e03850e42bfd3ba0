package org.serialthreads.context;

/** A runnable whose class has been rewritten. The rewriter adds this interface. */
public interface ITransformedRunnable extends IRunnable {
    /**
     * Gives this runnable's thread.
     *
     * @return the thread, which is the same on every call
     */
    SerialThread getThread();
}
