package org.serialthreads.context;

/** Tells a scheduler that a thread has ended. A thread may also throw it to end itself. */
public class ThreadFinishedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /**
     * Reports the end of a thread.
     *
     * @param name the thread's name, which becomes the message
     */
    public ThreadFinishedException(String name) {
        super(name);
    }
}
