package org.serialthreads.context;

import org.serialthreads.runtime.Ambient;

/** A scheduler that lets code ask which serial thread it is running on. */
public abstract class SerialThreadManager implements AutoCloseable {
    /** Makes a manager. */
    public SerialThreadManager() {}

    /**
     * Gives the serial thread that is running on this Java thread.
     *
     * @return the thread that a {@link SimpleSerialThreadManager} is stepping, or else the one last set, or null
     */
    public static SerialThread getThread() {
        Object current = Ambient.get().current;
        if (current instanceof SerialThreadExecutor) return ((SerialThreadExecutor) current).currentThread();
        return (SerialThread) current;
    }

    /**
     * Sets what {@link #getThread} gives on this Java thread. For schedulers of your own.
     *
     * @param thread the thread, or null
     */
    public static void setThread(SerialThread thread) {
        Ambient.get().current = thread;
    }

    /** Steps the threads until one of them ends. */
    public abstract void execute();

    /**
     * Steps every thread a number of times, and stops early if one ends.
     *
     * @param rounds the steps for each thread, at least 1
     */
    public abstract void execute(int rounds);

    /** Forgets the thread that was set on this Java thread. */
    @Override
    public void close() {
        setThread(null);
    }
}
