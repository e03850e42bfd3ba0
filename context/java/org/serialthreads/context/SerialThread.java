package org.serialthreads.context;

import org.serialthreads.runtime.Ambient;
import org.serialthreads.runtime.Strand;

/** The thread of one runnable. Only the runtime implements this. */
public interface SerialThread {
    /** What a thread is doing. */
    enum State {
        /** It has made no step since it was made or reset. */
        NEW,
        /** It is in a step. */
        RUNNING,
        /** It has yielded. */
        SUSPENDED,
        /** It has yielded to await a signal, which has not been raised. */
        WAITING,
        /** Its {@code run()} has returned. A further step starts it from the top. */
        FINISHED,
        /** Its {@code run()} has thrown. A further step starts it from the top. */
        FAILED,
        /** It was cancelled, and runs no more code until it is reset. */
        CANCELLED
    }

    /**
     * Gives a runnable's thread.
     *
     * @param runnable whose class has been rewritten
     * @return the thread, which is the same on every call
     */
    static SerialThread of(IRunnable runnable) {
        return Strand.of(runnable);
    }

    /**
     * Runs interruptible code from any code, on a thread of its own whose yields pass at once.
     *
     * @param code usually a lambda
     */
    static void runToEnd(IRunnable code) {
        Strand.of(code).another().runToEnd();
    }

    /**
     * The same for code with a result.
     *
     * @param code usually a lambda
     * @param <T> the type of the result
     * @return the result
     */
    @SuppressWarnings("unchecked")
    static <T> T runToEnd(Computation<T> code) {
        Ambient.takeResult();
        runToEnd((IRunnable) code);
        return (T) Ambient.takeResult();
    }

    /**
     * Runs the thread up to its next yield. An exception that leaves {@code run()} comes out of this.
     *
     * @return false if the thread has ended
     * @throws IllegalStateException if the thread is in a step, or on a scheduler's clock
     */
    boolean step();

    /**
     * Makes the next step start from the top. No {@code finally} block runs. A thread that was started on a clock goes on
     * there at once, even if it was asleep or had ended.
     *
     * @throws IllegalStateException if the thread is in a step
     */
    void reset();

    /**
     * Ends the thread by throwing a {@link ThreadCancelledError} where it is suspended. Its {@code finally} blocks run
     * before this returns, and their yields pass at once. It leaves its clock, and an executor passes over it.
     *
     * @throws ThreadCancelledError if the thread is in a step, to unwind that
     */
    void cancel();

    /**
     * Tells what the thread is doing.
     *
     * @return the state
     */
    State state();

    /**
     * Gives the thread's code.
     *
     * @return the runnable
     */
    IRunnable getRunnable();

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
    StackTraceElement[] getStackTrace();
}
