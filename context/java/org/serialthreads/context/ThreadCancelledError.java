package org.serialthreads.context;

/** Unwinds a thread that is {@link SerialThread#cancel cancelled}. Code that catches it should throw it on. */
public final class ThreadCancelledError extends Error {
    private static final long serialVersionUID = 1;

    private final transient SerialThread thread;

    /**
     * Makes the error for a thread. Use {@link SerialThread#cancel} to throw it.
     *
     * @param thread the thread, whose name becomes the message
     */
    public ThreadCancelledError(SerialThread thread) {
        super(thread.getName(), null, true, false);
        this.thread = thread;
    }

    /**
     * Tells which thread is cancelled.
     *
     * @return the thread
     */
    public SerialThread getThread() {
        return thread;
    }
}
