package org.serialthreads.runtime;

/** What a Java thread is doing with serial threads. A {@link JavaThread} borrows that of whoever steps it. */
public final class Ambient {
    private static final ThreadLocal<Ambient> CURRENT = new ThreadLocal<>();

    /** A scheduler that has to know when yields come to it again. */
    public interface Timing {
        /** Another scheduler starts to run in the running thread's step. */
        void tickweave$suspend();

        /** Yields have been passed over in the running thread's step. */
        void tickweave$resume();
    }

    /** The innermost scheduler that is running. */
    public Timing timing;
    /** The calls of runToEnd() and cancel(), and the steps of generators, that are under way inside that. */
    public int passing;
    /** The calls of cancel() that are under way. */
    public int cancelling;
    /** What {@code SerialThreadManager.getThread()} gives, or the executor that knows. */
    public Object current;
    /** The iterator of a generator that is being stepped. */
    public Object iterator;
    /** The Java thread that this belongs to. */
    public final Thread javaThread = Thread.currentThread();
    /** What a computation has given, on its way to runToEnd(). */
    Object result;
    Cancellation cancellation;

    private Ambient() {}

    /** That of this Java thread. */
    public static Ambient get() {
        Ambient ambient = CURRENT.get();
        if (ambient == null) CURRENT.set(ambient = new Ambient());
        return ambient;
    }

    /** Ends a stretch for which {@link #passing} has been raised. */
    public void endPassing() {
        passing--;
        if (timing != null) timing.tickweave$resume();
    }

    static void borrow(Ambient ambient) {
        CURRENT.set(ambient);
    }

    /** What the run() of a computation ends with. */
    public static void deliver(Object result) {
        get().result = result;
    }

    /** Gives what was delivered last, and lets go of it. */
    public static Object takeResult() {
        Ambient ambient = get();
        Object result = ambient.result;
        ambient.result = null;
        return result;
    }
}
