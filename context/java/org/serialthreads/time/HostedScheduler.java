package org.serialthreads.time;

import org.serialthreads.context.IRunnable;
import org.serialthreads.runtime.Ambient;
import org.serialthreads.runtime.Strand;

/** What the Rust {@code Executor} needs of a scheduler besides its public methods. */
final class HostedScheduler {
    /** The outcomes, as the host numbers them. */
    private static final int REACHED = 0, STOPPED = 1, FINISHED = 2, DEADLOCK = 3;

    private HostedScheduler() {}

    /** Runs until a cycle, or with no clock for as long as it can. It stops too if the host asks for that. */
    public static int run(Scheduler scheduler, Clock clock, long cycle) {
        Outcome outcome = scheduler.run(clock, cycle, true);
        return outcome == Outcome.REACHED ? REACHED : outcome == Outcome.STOPPED ? STOPPED : outcome == Outcome.FINISHED ? FINISHED : DEADLOCK;
    }

    /** The same with no clock. */
    public static int runToEnd(Scheduler scheduler) {
        return run(scheduler, null, 0);
    }

    /** Ends a run that has failed, also if the VM has cut it off without running any handler. Gives the thread's runnable. */
    public static IRunnable takeFailed(Scheduler scheduler, boolean wasCutOff) {
        Strand failed = scheduler.lastFailed;
        scheduler.lastFailed = null;
        if (wasCutOff) {
            Strand.abandonSteps();
            Ambient.get().timing = null;
            Ambient.get().passing = Ambient.get().cancelling = 0;
            failed = scheduler.abandonStep();
            if (failed != null) failed.abandon();
        }
        return failed == null ? null : failed.runnable();
    }

    /** The nanosecond that the present is in. */
    public static long nanoseconds(Scheduler scheduler) {
        return new Clock(scheduler, Moment.NANOSECONDS, 0).cycles();
    }

    /** The same as {@link #run}, until so many nanoseconds after the start of the present one. */
    public static int runFor(Scheduler scheduler, long nanoseconds) {
        Clock clock = new Clock(scheduler, Moment.NANOSECONDS, 0);
        return run(scheduler, clock, clock.cycles() + Math.min(nanoseconds, Timebase.MAX_CYCLES - clock.cycles()));
    }

    /** What a deadlock's outcome says. */
    public static String describeWaits(Scheduler scheduler) {
        return new Outcome("deadlock", scheduler).toString();
    }

    /** Takes a thread off its clock, if it is on one, and leaves it suspended. */
    public static void release(IRunnable runnable) {
        Strand thread = Strand.of(runnable);
        if (thread.isScheduled()) ((Clock) thread.host).release();
        thread.host = null;
    }
}
