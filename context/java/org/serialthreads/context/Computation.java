package org.serialthreads.context;

import org.serialthreads.Interruptible;

/**
 * Interruptible code with a result, for {@link SerialThread#runToEnd(Computation)}.
 *
 * @param <T> the type of the result
 */
@FunctionalInterface
public interface Computation<T> extends IRunnable {
    /**
     * Computes the result. Only {@code runToEnd} can call this through the interface.
     *
     * @return the result
     */
    @Interruptible
    T compute();

    /** Hands the result to {@code runToEnd}. The rewriter gives each implementation a copy of this that can yield. */
    @Override
    default void run() {
        org.serialthreads.runtime.Ambient.deliver(compute());
    }
}
