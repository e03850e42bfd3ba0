package org.serialthreads.time;

import static org.serialthreads.runtime.Host.stopRequested;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.serialthreads.Interrupt;
import org.serialthreads.context.IRunnable;
import org.serialthreads.context.SerialThread;
import org.serialthreads.runtime.Ambient;
import org.serialthreads.runtime.JavaThread;
import org.serialthreads.runtime.Portable;
import org.serialthreads.runtime.Strand;
import org.serialthreads.runtime.ThreadHost;

/**
 * Counts the cycles of one thread, at a rate of its own. {@link Scheduler#clock} makes one.
 *
 * <p>A clock is <i>earlier</i> than another if its time is, or if the times are equal and it was made first. A yield
 * other than those of this class takes one cycle, like {@code tick(1)}.
 */
public final class Clock extends ThreadHost implements Portable {
    /** The {@link #limit} of a clock whose thread is not in a step. */
    static final long SUSPENDED = -1;
    /** The {@link #base} of a clock that waits with no time-out. */
    static final long NEVER = Long.MAX_VALUE;
    static final long MAX_KEY = 1L << 62;
    static final long MAX_STEP = 1L << 61;
    /** Larger counts are checked for overflow. */
    private static final long MAX_QUICK_COUNT = 1L << 32;

    /** Grows by {@link #step} with each cycle. In a {@link Window} it orders the clocks; otherwise it only counts. */
    long key;
    private long step = 1;
    /** While the key is below this, the thread is sure to be the earliest. */
    long limit = SUSPENDED;
    /** The same for the clock that it has last caught up with. Only what needs the scheduler's attention sets that back. */
    long peerLimit;
    private Clock peer;
    /** The most cycles that can be added to the key at once. */
    private long maxCount = MAX_QUICK_COUNT;
    /** The cycle at which the key was {@link #baseKey}. For a thread that waits, the one at which it will go on. */
    long base;
    private long baseKey;

    Scheduler scheduler;
    Timebase timebase;
    /** The timebases that it has had, the oldest first, as long as a run may still end in one. Mostly null. */
    private List<Timebase> former;
    long order;
    Strand thread;
    int slot;
    byte rank;

    /** What the thread waits for, and from which cycle on. */
    Signal signal;
    long since;
    boolean wasRaised;
    /** Whether the last await was not its thread's, and so has timed out at once. */
    private boolean hasPassed;
    Clock previousWaiter, nextWaiter;

    Clock(Scheduler scheduler, Timebase timebase, long order) {
        this.scheduler = scheduler;
        this.timebase = timebase;
        this.order = order;
    }

    /**
     * Puts a thread on this clock, from the first of its cycles that is not in the past. The clock is free again when the
     * thread ends. This may be called from a running thread.
     *
     * @param runnable the thread's code, which goes on from where it is suspended, if it is
     * @return the thread
     * @throws IllegalStateException if this clock has a thread, or the thread has a clock
     */
    public SerialThread start(IRunnable runnable) {
        Strand started = Strand.of(runnable);
        scheduler.completeLoad();
        if (thread != null) {
            throw new IllegalStateException("This clock has the thread " + thread + " already. Make a clock for each thread.");
        }
        if (started.isScheduled() || started.state() == SerialThread.State.RUNNING) {
            throw new IllegalStateException("The thread " + started + " is running or has a clock already. Make a runnable for each clock.");
        }
        started.leaveExecutors();
        started.host = null;
        if (started.isAtStart()) started.reset();
        scheduler.add(this, started);
        return started;
    }

    /**
     * Tells the time on this clock.
     *
     * @return the cycles since the scheduler's time zero, with those that the thread has run ahead or is sleeping through.
     *     A clock that has no thread, or whose thread awaits a signal, keeps up with the present
     */
    public long cycles() {
        if (thread != null && signal == null) return count();
        Moment now = scheduler.present();
        long cycle = timebase.cycleFrom(now.timebase, now.cycle);
        if (now.compare(timebase, cycle) < 0) cycle--;
        return signal == null ? Math.max(cycle, base) : Math.min(Math.max(cycle, since), base);
    }

    /**
     * Changes the rate, from the first of this clock's cycles that is not in the past. What is left of a sleep or a
     * time-out passes at the new rate. A thread that is behind the caller has the new rate from where it is.
     *
     * @param frequency the cycles in a second
     */
    public void setRate(long frequency) {
        setRate(frequency, 1);
    }

    /**
     * The same for a crystal and a divider.
     *
     * @param frequency the crystal's cycles in a second
     * @param divider the crystal's cycles in one of this clock
     */
    public void setRate(long frequency, long divider) {
        Rates.check(frequency, divider);
        long common = Timebase.gcd(frequency, divider);
        if (frequency / common != timebase.frequency || divider / common != timebase.divider) {
            scheduler.changeRate(this, frequency, divider);
        }
    }

    /**
     * Lets cycles pass without giving way, so that the thread runs ahead of the others.
     *
     * @param cycles not negative
     */
    public void advance(long cycles) {
        if (limit != SUSPENDED && isQuick(cycles)) {
            long next = key + cycles * step;
            if (next <= MAX_KEY) {
                key = next;
                return;
            }
        }
        advanceSlowly(cycles);
    }

    /** Goes on once this is the earliest thread. */
    @Interrupt
    public void sync() {
        if (tickweave$sync()) JavaThread.pause("Clock.sync");
    }

    /**
     * Goes on at once if this clock is earlier than another, and otherwise does the same as {@link #sync()}.
     *
     * @param other a clock of the same scheduler. If its thread awaits a signal, its time is that at which it began to
     */
    @Interrupt
    public void sync(Clock other) {
        if (tickweave$sync(other)) JavaThread.pause("Clock.sync");
    }

    /**
     * Lets cycles pass, and goes on once this is the earliest thread. A long sleep costs no more than a short one.
     *
     * @param cycles not negative
     */
    @Interrupt
    public void tick(long cycles) {
        if (tickweave$tick(cycles)) JavaThread.pause("Clock.tick");
    }

    /**
     * Sleeps until the first of this clock's cycles at or after the signal's next raise.
     *
     * @param awaited a signal of the same scheduler
     */
    @Interrupt
    public void await(Signal awaited) {
        if (tickweave$await(awaited)) JavaThread.pause("Clock.await");
    }

    /**
     * The same, but gives up after a number of cycles.
     *
     * @param awaited a signal of the same scheduler
     * @param cycles not negative
     * @return whether the signal was raised in time
     */
    @Interrupt
    public boolean await(Signal awaited, long cycles) {
        if (tickweave$await(awaited, cycles)) JavaThread.pause("Clock.await");
        return tickweave$result();
    }

    // Rewritten code calls the following in place of the interrupts, and yields if they return true.

    /**
     * Not for other use.
     *
     * @return whether the thread has to yield
     */
    public boolean tickweave$sync() {
        return mustYield(key);
    }

    /**
     * Not for other use.
     *
     * @param cycles the number of cycles
     * @return whether the thread has to yield
     */
    public boolean tickweave$tick(long cycles) {
        if (cycles == 0) return tickweave$sync();
        if (limit == SUSPENDED || !isQuick(cycles)) return tickSlowly(cycles);
        long now = key += cycles * step;
        if (now < limit && !stopRequested()) return false;
        limit = SUSPENDED;
        return true;
    }

    /**
     * Not for other use.
     *
     * @param other the clock to wait for
     * @return whether the thread has to yield
     */
    public boolean tickweave$sync(Clock other) {
        if (other == peer && key < peerLimit && limit != SUSPENDED && !stopRequested()) return false;
        Scheduler owner = scheduler;
        boolean haveKeys = key < owner.window.bound && other.scheduler == owner && other.key != 0 && other.signal == null;
        if (!haveKeys || limit == SUSPENDED || other == this || owner.wantsAttention || stopRequested()) return syncSlowly(other);
        if (key >= other.key) {
            limit = SUSPENDED;
            return true;
        }
        if (peer != other) peer = other;
        peerLimit = Math.min(other.key, owner.window.bound);
        return false;
    }

    /**
     * Not for other use.
     *
     * @param awaited the signal
     * @return whether the thread has to yield
     */
    public boolean tickweave$await(Signal awaited) {
        return tickweave$await(awaited, NEVER);
    }

    /**
     * Not for other use.
     *
     * @param awaited the signal
     * @param cycles the number of cycles
     * @return whether the thread has to yield
     */
    public boolean tickweave$await(Signal awaited, long cycles) {
        checkCount(cycles);
        if (awaited.scheduler != scheduler) throw new IllegalArgumentException("The signal belongs to another scheduler than the clock.");
        boolean isOwnStep = limit != SUSPENDED || claim();
        boolean isTimed = cycles <= Timebase.MAX_CYCLES - count();
        hasPassed = !isOwnStep || scheduler.passesYields();
        if (!hasPassed) {
            scheduler.await(this, awaited, isTimed ? count() + cycles : NEVER);
            limit = SUSPENDED;
        } else if (isTimed) {
            advanceSlowly(cycles);
        } else {
            throw new IllegalStateException("await() would never end, since no other thread can run here. Call it from a thread"
                    + " that the scheduler runs, and not in a generator or under runToEnd() or cancel(); or give it a time-out.");
        }
        return true;
    }

    /**
     * Not for other use.
     *
     * @return the result of the last wait
     */
    public boolean tickweave$result() {
        boolean result = wasRaised && !hasPassed;
        hasPassed = false;
        return result;
    }

    private boolean isQuick(long cycles) {
        // The JIT leaves nothing of this for the constant 1.
        return cycles == 1 || cycles >= 0 && cycles <= maxCount;
    }

    private boolean mustYield(long now) {
        long end = limit;
        if (now < end && !scheduler.isStopping && !stopRequested()) return false;
        if (end == SUSPENDED) claim();
        limit = SUSPENDED;
        return true;
    }

    private boolean tickSlowly(long cycles) {
        if (limit == SUSPENDED) claim();
        advanceSlowly(cycles);
        return mustYield(key);
    }

    private void advanceSlowly(long cycles) {
        checkCount(cycles);
        boolean isBetweenRuns = limit == SUSPENDED && Ambient.get().timing == null;
        boolean isOwnStep = limit != SUSPENDED || thread != null && !isBetweenRuns && claim();
        // A look at a chip takes none of its thread's time, and neither does cleaning up after it.
        if (!isOwnStep && (Ambient.get().cancelling > 0 || thread != null && Ambient.get().passing > 0)) return;
        long from = isOwnStep ? count() : cycles();
        if (cycles > Timebase.MAX_CYCLES - from) throw Timebase.tooLate();
        if (!isOwnStep) {
            scheduler.skip(this, from + cycles);
            return;
        }
        settle();
        base += cycles;
        // Outside a window, a far key makes the thread give way at its next sync, and the scheduler looks at its time.
        if (scheduler.window.isOpen) scheduler.window.give(this);
        else scale(Window.FAR, 1);
    }

    private boolean syncSlowly(Clock other) {
        if (other == this) throw new IllegalArgumentException("A clock is never earlier than itself. Call sync() to wait for all others.");
        if (other.scheduler != scheduler) throw new IllegalArgumentException("The two clocks belong to different schedulers.");
        boolean isOwnStep = limit != SUSPENDED || claim();
        if (isOwnStep && isBefore(other, other.signal == null ? other.count() : other.since) && scheduler.letsGoOn(this)) return false;
        limit = SUSPENDED;
        return true;
    }

    /** For a use without a limit. Tells whether it is in this clock's step, and throws if it is in another thread's. */
    private boolean claim() {
        Clock running = scheduler.running();
        if (Ambient.get().passing > 0) {
            boolean isOwn = running == this && Ambient.get().timing == scheduler;
            if (isOwn) limit = 0;
            return isOwn;
        }
        if (running == null && Ambient.get().timing == null) {
            if (thread == null) return false;
            throw new IllegalStateException("The clock of " + thread + " has been used outside a run of its scheduler. Call runUntil(), or use runToEnd().");
        }
        if (running == null || Ambient.get().timing != scheduler) {
            throw new IllegalStateException("A thread has used a clock of another scheduler. It may only advance, sync, tick and await on its own clock.");
        }
        String owner = thread == null ? "a clock that has no thread" : "the clock of " + thread;
        String user = running == this ? "A thread that " + thread + " steps" : "The thread " + running.thread;
        throw new IllegalStateException(user + " has used " + owner + ". A thread may only advance, sync, tick and await on its own clock.");
    }

    private static void checkCount(long cycles) {
        if (cycles < 0) throw new IllegalArgumentException("cycles must not be negative, but is " + cycles);
    }

    /** Call this before the rate changes. {@code behind} is the earliest time at which a run may still end, if any is past. */
    void keepTimebase(Moment behind) {
        if (behind == null) {
            former = null;
            return;
        }
        if (former == null) former = new ArrayList<>();
        former.add(timebase);
        int over = 0;
        while (over + 1 < former.size() && behind.compare(former.get(over + 1), former.get(over + 1).firstCycle) >= 0) over++;
        former.subList(0, over).clear();
    }

    /** The timebase that has a cycle, or else the oldest. */
    Timebase timebaseOf(long cycle) {
        Timebase found = timebase;
        for (int i = former == null ? 0 : former.size(); i > 0 && cycle < found.firstCycle; i--) found = former.get(i - 1);
        return found;
    }

    /** Ends a step in which the thread has yielded, and gives the key. */
    long endTurn() {
        if (limit == SUSPENDED) return key;
        limit = SUSPENDED;
        return key += step;
    }

    /** The cycle at which the thread is, or will go on. */
    long count() {
        return step == 1 ? base + (key - baseKey) : base + (key - baseKey) / step;
    }

    /** Whether the thread will go on without a raise. */
    boolean isDue() {
        return base != NEVER;
    }

    /** Whether this clock is earlier than another would be at a cycle. */
    boolean isBefore(Clock other, long otherCycle) {
        int sign = timebase.compare(count(), other.timebase, otherCycle);
        return sign != 0 ? sign < 0 : order < other.order;
    }

    /** Moves what the key has counted to {@link #base}. */
    void settle() {
        if (isDue()) {
            long counted = count();
            base = counted < 0 ? Timebase.MAX_CYCLES : Math.min(counted, Timebase.MAX_CYCLES);
        }
        scale(0, 1);
    }

    /** Gives a settled clock a key. */
    void scale(long newKey, long newStep) {
        key = baseKey = newKey;
        peerLimit = 0;
        if (step != newStep) maxCount = Math.min(MAX_QUICK_COUNT, MAX_STEP / newStep);
        step = newStep;
    }

    @Override
    protected boolean schedules(Strand hosted) {
        return thread == hosted;
    }

    @Override
    protected boolean isWaiting() {
        return signal != null && !wasRaised;
    }

    @Override
    protected void restart(Strand hosted) {
        scheduler.completeLoad();
        if (thread == hosted) scheduler.restart(this);
        else if (thread == null) scheduler.add(this, hosted);
        else throw new IllegalStateException("The clock of " + hosted + " has the thread " + thread + " by now. Start it on another.");
    }

    @Override
    protected void release() {
        scheduler.completeLoad();
        scheduler.release(this);
    }

    @Override
    public long[] tickweave$numbers() {
        long cycle = isDue() ? count() : -1;
        List<Timebase> all = new ArrayList<>(Arrays.asList(timebase));
        if (former != null) all.addAll(former);
        return Saved.join(new long[] {order, cycle, signal == null ? cycle : since, wasRaised ? 1 : 0}, all.toArray(new Timebase[0]));
    }

    @Override
    public Object[] tickweave$references() {
        return new Object[] {scheduler, thread, signal};
    }

    @Override
    public void tickweave$check(long[] numbers, Object[] references) {
        List<Timebase> all = Saved.timebases(numbers, 4);
        Saved.require(!all.isEmpty());
        Timebase saved = all.get(0);
        Saved.require(references.length == 3 && references[0] instanceof Scheduler);
        Saved.require(references[1] == null || references[1] instanceof Strand);
        Saved.require(references[2] == null || references[2] instanceof Signal && references[1] != null);
        Saved.require(numbers[0] >= 0 && numbers[0] < EventQueue.MAX_CLOCKS);
        Saved.requireCycle(saved, numbers[2]);
        if (numbers[1] != -1 || references[2] == null) Saved.requireCycle(saved, numbers[1]);
    }

    @Override
    public void tickweave$load(long[] numbers, Object[] references) {
        if (scheduler != null) scheduler.drop(this);
        scheduler = (Scheduler) references[0];
        thread = (Strand) references[1];
        signal = (Signal) references[2];
        List<Timebase> all = Saved.timebases(numbers, 4);
        timebase = scheduler.shared(all.remove(0));
        former = all.isEmpty() ? null : all;
        hasPassed = false;
        order = numbers[0];
        base = numbers[1] == -1 ? NEVER : numbers[1];
        since = numbers[2];
        wasRaised = numbers[3] != 0;
        limit = SUSPENDED;
        scale(0, 1);
        if (thread != null) thread.host = this;
    }

    @Override
    public String toString() {
        String rate = timebase.frequency + (timebase.divider == 1 ? "" : "/" + timebase.divider);
        return "Clock(" + rate + " Hz, cycle " + cycles() + (thread == null ? "" : ", " + thread) + ")";
    }
}
