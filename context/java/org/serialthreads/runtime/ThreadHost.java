package org.serialthreads.runtime;

/** The clock that a thread has been started on, as the thread sees it. */
public abstract class ThreadHost {
    /** Makes a host. */
    protected ThreadHost() {}

    /**
     * Whether the thread is still on it.
     *
     * @param thread the thread
     * @return whether it is
     */
    protected abstract boolean schedules(Strand thread);

    /**
     * Whether its thread awaits a signal.
     *
     * @return whether it does
     */
    protected abstract boolean isWaiting();

    /**
     * Lets a thread that has been reset go on at once, even if it had ended.
     *
     * @param thread the thread
     */
    protected abstract void restart(Strand thread);

    /** Lets go of its thread. */
    protected abstract void release();
}
