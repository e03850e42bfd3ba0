package org.serialthreads.context;

/** The state of one runnable between its steps. */
public interface SerialThread {
    /**
     * Names the thread.
     *
     * @return the name of its runnable's class, without the package or an enclosing class
     */
    String getName();

    /**
     * Tells where the thread is suspended. Call it between the thread's steps.
     *
     * @return the interruptible methods that are waiting, the innermost first; none before the first step or after the last
     */
    default StackTraceElement[] getStackTrace() {
        return new StackTraceElement[0];
    }
}
