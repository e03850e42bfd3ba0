package org.serialthreads.runtime;

import org.serialthreads.context.IRunnable;
import org.serialthreads.context.SerialThread;
import org.serialthreads.context.ThreadCancelledError;
import org.serialthreads.context.ThreadFinishedException;

/**
 * A serial thread. Each runnable class gets a subclass, whose fields are the frame of its run() method.
 */
public abstract class Strand implements SerialThread {
    /** Changes whenever rewritten code and this package stop fitting together. */
    public static final int VERSION = 3;

    /** Values of {@link #status}. They are in save states. */
    private static final byte NEW = 0, FINISHED = 1, FAILED = 2, CANCELLED = 3;
    /** A cancelled thread that yields more often than this is taken never to end. */
    private static final long MAX_YIELDS_WHEN_CANCELLED = 1 << 24;

    /** Changes when the embedded VM cuts steps off, without running the code that ends them. Never 0. */
    static short epoch = 1;

    /** Changes when a thread that an executor has had is started on a clock, so that executors look at theirs. */
    public static int moves;

    /** Where run() goes on. 0 is its start. */
    public short state;
    /** The epoch in which its step has begun, or 0 between steps. */
    private short running;
    /** How run() has ended last, from 0 to 3. */
    public byte status;
    private boolean hasHadTurns;
    /** The clock that it was started on, or null. */
    public ThreadHost host;
    private final IRunnable runnable;

    Strand(IRunnable runnable) {
        this.runnable = runnable;
    }

    /** The thread of a runnable. */
    public static Strand of(IRunnable runnable) {
        if (runnable == null) throw new NullPointerException("the runnable is null");
        if (!(runnable instanceof Woven) && JavaThread.isProxy(runnable)) return JavaThread.ofProxy(runnable);
        Strand thread = rewritten(runnable).tickweave$strand();
        if (!belongsTo(thread, runnable)) throw Faults.forwardsThread(runnable.getClass());
        return thread;
    }

    /** A runnable as one whose run() can be called. Null passes, and fails at the call. */
    public static Woven rewritten(IRunnable runnable) {
        if (runnable == null || runnable instanceof Woven) return (Woven) runnable;
        throw Faults.notRewritten(runnable.getClass());
    }

    /** Called before a thread is made, by code that was generated for the class {@code rewritten}. */
    public static void check(IRunnable runnable, Class<?> rewritten, int version) {
        if (version != VERSION) throw Faults.wrongVersion(rewritten, version);
    }

    /** Whether {@code thread} is that of {@code runnable}. A copy of a runnable starts out with the original's. */
    public static boolean belongsTo(Strand thread, IRunnable runnable) {
        return thread != null && thread.runnable == runnable;
    }

    /** Makes the result of {@code clone()} let go of the original's thread. */
    public static void cloned(Object copy) {
        if (copy instanceof Woven) ((Woven) copy).tickweave$disown();
    }

    /**
     * Runs up to the next yield, and returns true, or to the end of run(), and returns false. After false or an
     * exception from run(), the next step starts from the top.
     *
     * <p>Each subclass has its own copy, so that the JIT can bind the call: {@code begin(); try { return end(run()); }
     * catch (Throwable failure) { throw fail(failure); }}.
     */
    public abstract boolean turn();

    /** A generated subclass has its own copy of this too. */
    @Override
    public boolean step() {
        unscheduled();
        try {
            return turn();
        } catch (ThreadFinishedException end) {
            return acceptEnd(end);
        }
    }

    /** Whether a scheduler runs it. */
    public final boolean isScheduled() {
        return host != null && host.schedules(this);
    }

    /** Gives this thread, unless a scheduler runs it. It forgets a clock that it has left. */
    public final Strand unscheduled() {
        if (host == null) return this;
        if (isScheduled()) throw Faults.scheduled(this);
        host = null;
        return this;
    }

    /** The same for an executor that will step it from now on. */
    public final Strand forTurns() {
        hasHadTurns = true;
        return unscheduled();
    }

    /** Call this before it is started on a clock. */
    public final void leaveExecutors() {
        if (hasHadTurns) moves++;
    }

    /** The runnable whose thread this is. */
    public final IRunnable runnable() {
        return runnable;
    }

    @Override
    public final IRunnable getRunnable() {
        return runnable;
    }

    /** A further thread of the same runnable. */
    public abstract Strand another();

    /** Calls the trace form of the outermost method. */
    protected abstract void trace(Trace trace);

    /** Starts a step. */
    protected final void begin() {
        if (running != 0) takeOver();
        running = epoch;
    }

    private void takeOver() {
        if (isRunning()) throw Faults.running(this, "make a step");
        if (isResting()) detach();
        else clear();
    }

    /** Takes note that every step in progress has been cut off. Those threads start from the top on their next turn. */
    public static void abandonSteps() {
        epoch = (short) (epoch % Short.MAX_VALUE + 1);
    }

    private boolean isRunning() {
        return running == epoch && !isResting();
    }

    /** Whether it only seems to be running, because it leads. */
    boolean isResting() {
        return false;
    }

    /** Makes one that leads an ordinary suspended thread. Its Java frames are unwound before they run again. */
    void detach() {}

    /** Ends a step in which run() has yielded or returned. */
    protected final boolean end(boolean yielded) {
        if (yielded) running = 0;
        else finishRun();
        return yielded;
    }

    /** The same for a thread that did not call {@link #begin}, since nothing in it could step it again. */
    protected final boolean endUnmarked(boolean yielded) {
        if (!yielded) finishRun();
        return yielded;
    }

    private void finishRun() {
        clear();
        if (status != CANCELLED) status = FINISHED;
    }

    /** Ends a step in which run() has thrown, and gives the exception to throw on. */
    protected final Throwable fail(Throwable failure) {
        clear();
        status = FAILED;
        if (failure instanceof ThreadFinishedException) {
            ThreadFinishedException end = (ThreadFinishedException) failure;
            if (end.getThread() == null) end.setThread(this);
            if (end.getThread() == this) status = FINISHED;
        } else if (failure instanceof ThreadCancelledError && ((ThreadCancelledError) failure).getThread() == this) {
            status = CANCELLED;
            return finish();
        }
        return failure;
    }

    /** Whether a step is to end at once. Only the top of run() asks. */
    public final boolean isCancelled() {
        return status == CANCELLED;
    }

    @Override
    public final State state() {
        if (isRunning()) return State.RUNNING;
        if (state != 0) return isScheduled() && host.isWaiting() ? State.WAITING : State.SUSPENDED;
        return status == NEW ? State.NEW : status == FINISHED ? State.FINISHED : status == FAILED ? State.FAILED : State.CANCELLED;
    }

    @Override
    public final void reset() {
        if (isRunning()) throw Faults.running(this, "be reset");
        abandon();
        status = NEW;
        if (host != null) host.restart(this);
    }

    @Override
    public final void cancel() {
        ThreadCancelledError error = new ThreadCancelledError(this);
        if (isRunning()) throw error;
        if (isResting()) detach();
        if (isScheduled()) host.release();
        Ambient.get().cancelling++;
        try {
            if (state != 0 && running == 0 && aim(error) && !passYields(MAX_YIELDS_WHEN_CANCELLED)) throw Faults.survivesCancel(this);
        } finally {
            Ambient.get().cancelling--;
            Cancellation.end();
            clear();
            status = CANCELLED;
        }
    }

    /** Prepares the next step to throw. Returns false if no code would see that. */
    boolean aim(ThreadCancelledError error) {
        return Cancellation.aim(this, error);
    }

    /** Runs a thread that has not started, and lets its yields pass. */
    public void runToEnd() {
        passYields(Long.MAX_VALUE);
    }

    /** Steps it until it ends, and returns true, or until it has yielded so often. */
    final boolean passYields(long most) {
        Ambient ambient = Ambient.get();
        ambient.passing++;
        try {
            for (long yields = 0; turn(); yields++) {
                if (yields == most) return false;
            }
        } catch (ThreadFinishedException end) {
            acceptEnd(end);
        } finally {
            ambient.endPassing();
        }
        return true;
    }

    @Override
    public StackTraceElement[] getStackTrace() {
        return isRunning() ? new StackTraceElement[0] : new Reading(this).stackTrace();
    }

    /** The source's frames, the outermost first. None if the next step starts from the top. */
    public final SourceFrame[] capture() {
        if (isRunning()) throw Faults.running(this, "be saved");
        return running != 0 && !isResting() ? new SourceFrame[0] : new Reading(this).frames();
    }

    /** Checks that the thread can be put at these frames, and gives what does that. Only the classes of their references matter. */
    public final Runnable prepare(SourceFrame[] frames) {
        if (isRunning()) throw Faults.running(this, "be restored");
        return new Restoration(this, frames);
    }

    /** The frame of what run() calls, or null. */
    abstract Slots firstFrame();

    abstract Slots makeFirstFrame();

    /** Clears the references and the counters in the fields of the subclass. */
    protected void forget() {}

    /** Clears only the counters. */
    protected void endWaits() {}

    /** Makes the next step start from the top, whatever it was doing. */
    public final void abandon() {
        if (isResting()) detach();
        clear();
    }

    /** Lets go of every saved object. */
    private void clear() {
        state = 0;
        running = 0;
        forget();
        for (Slots frame = firstFrame(); frame != null; frame = frame.following()) frame.clear();
    }

    /** Takes an exception from {@link #turn} as the end of this thread and returns false, or throws it on if it is another's. */
    public final boolean acceptEnd(ThreadFinishedException end) {
        if (end.getThread() != this) throw end;
        // A program may keep one such exception for all its threads.
        end.setThread(null);
        return false;
    }

    /** Whether the next step starts from the top. */
    public final boolean isAtStart() {
        return state == 0 && running == 0;
    }

    /** One step as an {@code @Executor} method sees it. */
    public final void advance() {
        if (!unscheduled().turn()) throw finish();
    }

    /** The exception that reports the end of this thread. */
    public final ThreadFinishedException finish() {
        return ThreadFinishedException.of(this);
    }

    @Override
    public final String getName() {
        Class<?> type = runnable.getClass();
        String simple = type.getSimpleName();
        if (simple.contains("$$Woven$")) return simple.substring(0, simple.indexOf("$$Woven$")) + " lambda";
        return simple.isEmpty() ? type.getName().substring(type.getName().lastIndexOf('.') + 1) : simple;
    }

    @Override
    public final String toString() {
        return getName();
    }

    /** Throws an exception that the compiler would take for a checked one. */
    @SuppressWarnings("unchecked")
    static <T extends Throwable> RuntimeException rethrow(Object failure) throws T {
        throw (T) failure;
    }
}
