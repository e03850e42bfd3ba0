package org.serialthreads.runtime;

import org.serialthreads.context.IRunnable;
import org.serialthreads.context.SerialThread;
import org.serialthreads.context.ThreadFinishedException;

/**
 * A serial thread. Each runnable class gets a subclass, whose fields are the frame of its run() method.
 */
public abstract class Strand implements SerialThread {
    /** Changes whenever rewritten code and this package stop fitting together. */
    public static final int VERSION = 1;

    /** Where run() goes on. 0 is its start. */
    public short state;

    Strand() {}

    /** The thread of a runnable. */
    public static Strand of(IRunnable runnable) {
        if (runnable == null) throw new NullPointerException("the runnable is null");
        return rewritten(runnable).tickweave$strand();
    }

    /** A runnable as one whose run() can be called. Null passes, and fails at the call. */
    public static Woven rewritten(IRunnable runnable) {
        if (runnable == null || runnable instanceof Woven) return (Woven) runnable;
        throw Faults.notRewritten(runnable.getClass());
    }

    /** Called before a thread is made, by code that was generated for the class {@code rewritten}. */
    public static void check(IRunnable runnable, Class<?> rewritten, int version) {
        if (version != VERSION) throw Faults.wrongVersion(rewritten, version);
        Overrides.check(runnable.getClass(), rewritten);
    }

    /**
     * Runs up to the next yield, and returns true, or to the end of run(), and returns false. After false or an
     * exception, the caller must {@link #reset} the thread.
     */
    public abstract boolean step();

    /** The runnable whose thread this is. */
    public abstract IRunnable runnable();

    /** A further thread of the same runnable. */
    public abstract Strand another();

    /** Adds the methods that are waiting. */
    protected abstract void trace(Trace trace);

    @Override
    public final StackTraceElement[] getStackTrace() {
        Trace trace = new Trace();
        if (state != 0) trace(trace);
        return trace.innermostFirst();
    }

    /** The frame of what run() calls, or null. */
    abstract Slots firstFrame();

    /** Clears the references in the fields of the subclass. */
    protected void forget() {}

    /** Makes the next step start from the top, and lets go of every saved object. */
    public final void reset() {
        state = 0;
        forget();
        for (Slots frame = firstFrame(); frame != null; frame = frame.following()) frame.clear();
    }

    /** One step as an {@code @Executor} method sees it. */
    public final void advance() {
        boolean yielded;
        try {
            yielded = step();
        } catch (Throwable failure) {
            reset();
            throw failure;
        }
        if (!yielded) throw finish();
    }

    /** Resets the thread, and gives the exception that reports its end. */
    public final ThreadFinishedException finish() {
        reset();
        return new ThreadFinishedException(getName());
    }

    @Override
    public final String getName() {
        Class<?> type = runnable().getClass();
        String simple = type.getSimpleName();
        return simple.isEmpty() ? type.getName().substring(type.getName().lastIndexOf('.') + 1) : simple;
    }

    @Override
    public final String toString() {
        return getName();
    }
}
