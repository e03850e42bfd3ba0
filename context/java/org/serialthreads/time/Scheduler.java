package org.serialthreads.time;

import static org.serialthreads.runtime.Host.stopRequested;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.serialthreads.context.SerialThread;
import org.serialthreads.context.ThreadFinishedException;
import org.serialthreads.runtime.Ambient;
import org.serialthreads.runtime.Lead;
import org.serialthreads.runtime.Leader;
import org.serialthreads.runtime.Portable;
import org.serialthreads.runtime.Strand;

/**
 * Runs threads in the order of emulated time, on the calling Java thread. Only {@link #stop} is safe for concurrent use.
 *
 * <p>A thread runs until it cannot go on, and then the earliest one does. Time is exact, whatever the rates. A thread that
 * ends or throws leaves its clock, and its exception comes out of the run.
 */
public final class Scheduler implements Portable, Ambient.Timing {
    /** A thread that is far ahead of the others gives way after so many cycles all the same, in case of a stop. */
    private static final long MAX_STRETCH = 1 << 15;
    /** A window with fewer steps has not paid for its opening. */
    private static final int WORTHWHILE_STEPS = 32;
    private static final int MAX_PATIENCE = 1 << 10;
    private static final Comparator<Clock> BY_ORDER = new Comparator<Clock>() {
        @Override
        public int compare(Clock first, Clock second) {
            return Long.compare(first.order, second.order);
        }
    };

    /** Makes the window return after the step that is under way. */
    boolean wantsAttention;
    /** Whether the run ends when the host of the embedded VM asks for a stop. */
    boolean isHosted;
    /** The thread that has thrown, until that host takes it. */
    Strand lastFailed;
    Window window;
    private EventQueue queue;
    volatile boolean isStopping;

    private long clocksMade;
    private Rates rates;
    /** The present between steps. Also where {@link #present} puts that of a step. */
    private Moment idleTime, stepTime;
    /** The latest time at which a thread has ended or begun to wait. */
    private Moment latest;
    private Moment stopTime, behindTime;
    private boolean hasStopTime;
    /** The end of the run, if {@link #horizonClock} is not null. */
    private Moment horizon;
    private Clock horizonClock;

    /** Not null during a run. */
    private Ambient ambient;
    /** The clock whose thread is in a step, unless the window knows that. */
    private Clock running;
    /** A thread that could have gone on, and has given way only for a stop. */
    private Clock interrupted;
    /** The steps to make before a window is opened, and what that is reset to. */
    private int stepsToWindow, patience;
    /** The clock of the thread that gains most from leading, if that is known, and its cycle at the start of the run. */
    private Clock leader;
    private long leadersStart;
    private boolean hasLasted;
    private LedRun lead;
    private Outcome deadlock;
    /** The clocks of a save state, until all of them have been loaded too. */
    private Object[] loaded;

    /** Makes a scheduler at time zero. */
    public Scheduler() {
        initialise();
    }

    /** A save state makes its objects without a constructor. */
    private void initialise() {
        if (queue != null) return;
        queue = new EventQueue();
        window = new Window(this);
        rates = new Rates();
        idleTime = new Moment();
        stepTime = new Moment();
        latest = new Moment();
        stopTime = new Moment();
        behindTime = new Moment();
        horizon = new Moment();
        deadlock = new Outcome("deadlock", this);
    }

    /**
     * Makes a clock, whose cycle 0 is at time zero.
     *
     * @param frequency the cycles in a second
     * @return the clock
     */
    public Clock clock(long frequency) {
        return clock(frequency, 1);
    }

    /**
     * Makes a clock from a crystal and a divider.
     *
     * @param frequency the crystal's cycles in a second
     * @param divider the crystal's cycles in one of the clock
     * @return the clock
     */
    public Clock clock(long frequency, long divider) {
        Rates.check(frequency, divider);
        if (clocksMade == EventQueue.MAX_CLOCKS) throw new IllegalStateException("a scheduler can make at most " + clocksMade + " clocks; use them again");
        return new Clock(this, rates.fromZero(frequency, divider), clocksMade++);
    }

    /**
     * Makes a signal.
     *
     * @return the signal
     */
    public Signal signal() {
        return new Signal(this);
    }

    /**
     * Runs until {@link #stop}, or until no thread can go on.
     *
     * @return {@link Outcome#STOPPED}, {@link Outcome#FINISHED}, or a deadlock
     */
    public Outcome run() {
        return run(null, 0, false);
    }

    /**
     * Runs everything that happens before a cycle, unless {@link #stop} is called. The time passes even if no thread can
     * go on, so that a signal can be raised from outside.
     *
     * @param clock a clock of this scheduler, with or without a thread
     * @param cycle as {@link Clock#cycles} counts
     * @return {@link Outcome#REACHED} or {@link Outcome#STOPPED}
     */
    public Outcome runUntil(Clock clock, long cycle) {
        if (clock == null) throw new NullPointerException("the clock is null");
        return run(clock, cycle, false);
    }

    /**
     * Ends the run that is under way, or else the next one, between two steps. The next run goes on as if there had been no
     * stop. Any Java thread may call this.
     */
    public void stop() {
        if (Ambient.get() == ambient && !hasStopTime) {
            stopTime.set(present());
            hasStopTime = true;
        }
        isStopping = true;
        if (Ambient.get() == ambient) attend();
        else wantsAttention = true;
    }

    /**
     * Lists the threads that await a signal which has not been raised.
     *
     * @return those, in the order of their clocks
     */
    public List<SerialThread> waiting() {
        List<SerialThread> threads = new ArrayList<>();
        for (Clock clock : clocksInOrder()) {
            if (clock.isWaiting()) threads.add(clock.thread);
        }
        return threads;
    }

    private Clock[] clocksInOrder() {
        completeLoad();
        Clock[] clocks = Arrays.copyOf(queue.clocks, queue.count);
        Arrays.sort(clocks, BY_ORDER);
        return clocks;
    }

    Timebase shared(Timebase timebase) {
        initialise();
        return rates.shared(timebase);
    }

    // Running

    Outcome run(Clock clock, long cycle, boolean hosted) {
        checkIdle("run");
        completeLoad();
        if (clock != null) {
            if (clock.scheduler != this) throw new IllegalArgumentException("The clock belongs to another scheduler.");
            if (cycle < 0) throw new IllegalArgumentException("the cycle must not be negative, but is " + cycle);
            Timebase timebase = clock.timebaseOf(cycle);
            if (cycle < timebase.firstCycle) return Outcome.REACHED;
            horizon.set(timebase, Math.min(cycle, Timebase.MAX_CYCLES));
        }
        if (isStopping || stopRequested() && hosted) {
            isStopping = false;
            return Outcome.STOPPED;
        }
        horizonClock = clock;
        isHosted = hosted;
        if (window.isOpen) window.stopBefore(clock == null ? null : horizon);
        if (leader != null) leadersStart = leader.count();
        Ambient own = ambient = Ambient.get();
        Ambient.Timing outer = own.timing;
        int passing = own.passing;
        if (outer != null) outer.tickweave$suspend();
        own.timing = this;
        own.passing = 0;
        try {
            while (!runToEndOrOwnException()) {}
            return finishRun(isStopping || stopRequested() && hosted);
        } catch (Throwable failure) {
            Strand failed = abandonStep();
            if (hosted) lastFailed = failed;
            throw failure;
        } finally {
            own.timing = outer;
            own.passing = passing;
            if (outer != null) outer.tickweave$resume();
        }
    }

    private void checkIdle(String action) {
        if (ambient != null) {
            throw new IllegalStateException("A scheduler cannot " + action + " in a step of its own. Call stop(), and do that once the run has returned.");
        }
    }

    /** Returns false if a thread has ended itself with an exception. */
    private boolean runToEndOrOwnException() {
        try {
            while (runOthers(null)) {
                lead = new LedRun(this, leader);
                lead.run();
                lead = null;
            }
            return true;
        } catch (ThreadFinishedException end) {
            if (running() == null) throw end;
            running().thread.acceptEnd(end);
            endStep(Window.ENDED);
            return false;
        }
    }

    /**
     * Runs until it is the turn of the thread that leads, and returns true, or until the run or the lead is over. With no
     * such thread, it returns true at the turn of one that is to begin leading.
     */
    boolean runOthers(Clock leading) {
        for (boolean triesWindow = true; ; triesWindow = !triesWindow) {
            wantsAttention = false;
            if (isStopping || stopRequested() && isHosted || leading != null && leading != leader) return false;
            if (triesWindow && window.isOpen && interrupted == null) {
                int status = window.run(leading != null || isWorthLeading() ? leader : null);
                if (status == Window.LEADERS_TURN) return true;
                endStep(status);
                if (status != Window.BETWEEN_STEPS) triesWindow = false;
                continue;
            }
            Clock next = interrupted != null ? interrupted : first();
            if (next == null || !isBeforeHorizon(next)) {
                if (interrupted == null) return false;
                interrupted = null;
            } else if (!window.isOpen && interrupted == null && --stepsToWindow < 0) {
                openWindow(next);
                triesWindow = false;
            } else {
                beginStep(next);
                if (next == leading) return true;
                endStep(next.thread.turn() ? Window.YIELDED : Window.ENDED);
            }
        }
    }

    private boolean isWorthLeading() {
        return leader != null && (hasLasted || leader.isDue() && leader.count() - leadersStart >= Lead.WORTHWHILE_TURNS);
    }

    private boolean isBeforeHorizon(Clock clock) {
        return horizonClock == null || horizon.compare(clock.timebase, clock.count()) > 0;
    }

    /** The earliest clock that can go on and is not running, or null. */
    private Clock first() {
        if (window.isOpen) {
            Clock first = window.first(running());
            if (first != null) return first;
            closeWindow();
        }
        return queue.first();
    }

    private void openWindow(Clock first) {
        window.open(queue, first);
        stepsToWindow = Math.max(MAX_PATIENCE, queue.count);
        if (!window.isOpen) return;
        window.stopBefore(horizonClock == null ? null : horizon);
        if (lead != null) return;
        Leader best = window.bestLeader();
        if (best == null || best.host == leader) return;
        leader = (Clock) best.host;
        leadersStart = leader.count();
    }

    private void closeWindow() {
        if (!window.isOpen) return;
        running = running();
        window.current = -1;
        window.close(queue, running);
        patience = window.turns >= WORTHWHILE_STEPS ? 0 : Math.min(MAX_PATIENCE, 2 * patience + 1);
        stepsToWindow = patience;
        attend();
    }

    private void beginStep(Clock clock) {
        if (interrupted != null) interrupted = null;
        running = clock;
        if (clock.signal != null) endWait(clock);
        clock.limit = clock.peerLimit = 0;
        if (window.isOpen) return;
        queue.remove(clock);
        double end = queue.firstSeconds();
        if (horizonClock != null) end = Math.min(end, horizon.timebase.seconds(horizon.cycle));
        double gap = end * (1 - 4 * Timebase.ERROR) - clock.timebase.seconds(clock.base);
        if (gap > clock.timebase.cycleSeconds) clock.limit = Math.min(MAX_STRETCH, (long) (gap / clock.timebase.cycleSeconds));
    }

    /** Takes note of how the running thread's step has ended, if there was one. */
    void endStep(int status) {
        Clock clock = running();
        if (clock == null) return;
        if (status == Window.ENDED) {
            latest.reach(present().timebase, present().cycle);
            release(clock);
        } else {
            clock.endTurn();
            if (!window.isOpen) clock.settle();
            if (!window.isOpen && clock.isDue()) queue.add(clock);
        }
        running = null;
        window.current = -1;
    }

    /** Ends a run in which the running thread, if there is one, has thrown or has been cut off. Gives that thread. */
    Strand abandonStep() {
        Clock clock = running();
        Strand failed = clock == null ? null : clock.thread;
        if (lead != null) lead.abandon();
        if (clock != null && !hasStopTime) stopTime.set(present());
        hasStopTime |= clock != null;
        endStep(Window.ENDED);
        if (ambient != null) finishRun(true);
        return failed;
    }

    private Outcome finishRun(boolean isStopped) {
        Clock next = first();
        if (isStopped && hasStopTime) idleTime.set(stopTime);
        else if (isStopped && next != null && isBeforeHorizon(next)) idleTime.set(next.timebase, next.count());
        else if (horizonClock != null) idleTime.reach(horizon.timebase, horizon.cycle);
        else idleTime.reach(latest.timebase, latest.cycle);
        // A thread that has stopped the run may have been ahead.
        if (hasStopTime && horizonClock != null && idleTime.compare(horizon.timebase, horizon.cycle) > 0) idleTime.set(horizon);
        if (next != null && idleTime.compare(next.timebase, next.count()) > 0) idleTime.set(next.timebase, next.count());
        hasLasted = leader != null && leader.isDue() && leader.count() - leadersStart >= Lead.WORTHWHILE_TURNS;
        Outcome outcome = isStopped ? Outcome.STOPPED : horizonClock != null ? Outcome.REACHED : queue.count == 0 ? Outcome.FINISHED : deadlock;
        if (isStopped) isStopping = false;
        hasStopTime = false;
        horizonClock = null;
        ambient = null;
        lead = null;
        return outcome;
    }

    /** Makes the running thread give way at its next sync, and the window return. */
    private void attend() {
        wantsAttention = true;
        Clock clock = running();
        if (clock != null) clock.peerLimit = 0;
        if (clock != null && clock.limit > 0) clock.limit = 0;
    }

    // For clocks and signals

    Clock running() {
        return running != null ? running : window.running();
    }

    /** Valid until the next call. */
    Moment present() {
        Clock clock = running();
        if (clock == null) return idleTime;
        stepTime.set(clock.timebase, clock.signal == null ? clock.count() : clock.since);
        return stepTime;
    }

    /** The earliest time at which another thread, or whoever has called the run, can still act, if that is before a time. */
    Moment firstBefore(Moment time) {
        if (running() == null) return null;
        Clock first = first();
        if (first != null && isBeforeHorizon(first)) behindTime.set(first.timebase, first.count());
        else if (horizonClock != null) behindTime.set(horizon);
        else return null;
        return time.compare(behindTime.timebase, behindTime.cycle) > 0 ? behindTime : null;
    }

    /** Whether the running code's yields go to runToEnd() or cancel(), and not to this scheduler. */
    boolean passesYields() {
        return ambient != null && ambient.passing > 0;
    }

    @Override
    public void tickweave$suspend() {
        if (running() != null) running().limit = Clock.SUSPENDED;
    }

    @Override
    public void tickweave$resume() {
        Clock clock = running();
        if (clock != null && clock.limit == Clock.SUSPENDED) clock.limit = 0;
    }

    /** Whether a thread that need not wait for any other may go on. */
    boolean letsGoOn(Clock clock) {
        if (!isBeforeHorizon(clock)) return false;
        if (!isStopping && !(stopRequested() && isHosted) || passesYields()) return true;
        interrupted = clock;
        return false;
    }

    void add(Clock clock, Strand thread) {
        Moment now = present();
        long cycle = Math.max(clock.base, clock.timebase.cycleFrom(now.timebase, now.cycle));
        changeMembers();
        queue.register(clock);
        clock.base = cycle;
        clock.thread = thread;
        thread.host = clock;
        queue.add(clock);
    }

    /** Takes a clock's thread away. */
    void release(Clock clock) {
        changeMembers();
        queue.unregister(clock);
        if (clock.signal != null) {
            clock.base = clock.since;
            endWait(clock);
        }
        clock.settle();
        clock.limit = Clock.SUSPENDED;
        clock.thread = null;
        if (clock == interrupted) interrupted = null;
        if (clock == leader) leader = null;
        // What was left of a sleep has not passed.
        if (clock != running) clock.base = Math.min(clock.base, ownPresent(clock));
    }

    private void changeMembers() {
        closeWindow();
        window.forget();
        attend();
    }

    private long ownPresent(Clock clock) {
        Moment now = present();
        return clock.timebase.cycleFrom(now.timebase, now.cycle);
    }

    /** Lets a thread that has been reset go on at once. */
    void restart(Clock clock) {
        if (clock.signal != null) endWait(clock);
        if (clock == interrupted) interrupted = null;
        move(clock, ownPresent(clock));
    }

    /** Advances a clock from outside its own step. */
    void skip(Clock clock, long cycle) {
        completeLoad();
        if (clock.thread == null) clock.base = cycle;
        else if (clock.signal == null) move(clock, cycle);
        else move(clock, Math.max(clock.base, clock.since = cycle));
    }

    /** Sets the cycle at which a thread that is not running goes on. */
    void move(Clock clock, long cycle) {
        if (window.isOpen && (!window.has(clock) || cycle != Clock.NEVER && !window.reaches(clock.timebase, cycle))) closeWindow();
        queue.remove(clock);
        clock.settle();
        clock.base = cycle;
        if (window.isOpen) window.give(clock);
        else if (clock.isDue()) queue.add(clock);
        attend();
    }

    /** Makes the running thread wait, at most until {@code deadline}. */
    void await(Clock clock, Signal signal, long deadline) {
        long raised = signal.raisedAfter(clock.timebase, clock.count());
        clock.settle();
        latest.reach(clock.timebase, clock.base);
        clock.since = clock.base;
        clock.base = Math.min(raised, deadline);
        clock.wasRaised = raised != Clock.NEVER && raised <= deadline;
        clock.signal = signal;
        signal.link(clock);
        if (window.isOpen) window.give(clock);
        attend();
    }

    private static void endWait(Clock clock) {
        clock.signal.unlink(clock);
        clock.signal = null;
    }

    void changeRate(Clock clock, long frequency, long divider) {
        completeLoad();
        long cycle = ownPresent(clock);
        changeMembers();
        clock.keepTimebase(firstBefore(present()));
        boolean isQueued = clock.thread != null && clock != running;
        if (isQueued) queue.remove(clock);
        clock.settle();
        if (clock.signal != null) cycle = clock.since = Math.min(Math.max(cycle, clock.since), clock.base);
        else if (clock.thread != null) cycle = Math.min(cycle, clock.base);
        else cycle = clock.base = Math.max(cycle, clock.base);
        clock.timebase = shared(clock.timebase.changedAt(cycle, frequency, divider));
        if (clock == horizonClock && cycle <= horizon.cycle) horizon.set(clock.timebase, horizon.cycle);
        if (isQueued && clock.isDue()) queue.add(clock);
    }

    // Save states

    /** Lets go of a clock that is about to be loaded, or that a save state does not have. */
    void drop(Clock clock) {
        initialise();
        if (clock.thread != null && clock.slot < queue.count && queue.clocks[clock.slot] == clock) release(clock);
    }

    /** Takes in the clocks of a save state. They are loaded in any order with this scheduler, so this waits for its next use. */
    void completeLoad() {
        if (loaded == null) return;
        Object[] clocks = loaded;
        loaded = null;
        for (int i = 1; i < clocks.length; i++) {
            Clock clock = (Clock) clocks[i];
            boolean isKnown = clock.slot < queue.count && queue.clocks[clock.slot] == clock;
            if (clock.scheduler != this || clock.thread == null || isKnown) continue;
            queue.register(clock);
            clock.thread.host = clock;
            if (clock.signal != null) clock.signal.link(clock);
            if (clock.isDue()) queue.add(clock);
            if (clock == clocks[0] && clock.isDue()) interrupted = clock;
        }
    }

    @Override
    public long[] tickweave$numbers() {
        checkIdle("be saved");
        return Saved.join(new long[] {clocksMade, idleTime.cycle, latest.cycle}, idleTime.timebase, latest.timebase);
    }

    @Override
    public Object[] tickweave$references() {
        Clock[] clocks = clocksInOrder();
        Object[] references = new Object[1 + clocks.length];
        references[0] = interrupted;
        System.arraycopy(clocks, 0, references, 1, clocks.length);
        return references;
    }

    @Override
    public void tickweave$check(long[] numbers, Object[] references) {
        checkIdle("be restored");
        Timebase[] saved = Saved.timebases(numbers, 3, 2);
        Saved.require(numbers[0] >= 0 && numbers[0] <= EventQueue.MAX_CLOCKS);
        Saved.requireCycle(saved[0], numbers[1]);
        Saved.requireCycle(saved[1], numbers[2]);
        Saved.require(references.length > 0 && references.length <= EventQueue.MAX_THREADS + 1);
        for (int i = 1; i < references.length; i++) Saved.require(references[i] instanceof Clock);
    }

    @Override
    public void tickweave$load(long[] numbers, Object[] references) {
        initialise();
        while (queue.count > 0) release(queue.clocks[queue.count - 1]);
        Timebase[] saved = Saved.timebases(numbers, 3, 2);
        clocksMade = numbers[0];
        idleTime.set(shared(saved[0]), numbers[1]);
        latest.set(shared(saved[1]), numbers[2]);
        isStopping = false;
        loaded = references.clone();
    }
}
