package org.serialthreads.time;

import java.util.ArrayList;
import java.util.List;
import org.serialthreads.runtime.Portable;

/**
 * An event that threads can {@link Clock#await(Signal) await}. {@link Scheduler#signal} makes one.
 *
 * <p>It has no level: a raise ends the waits that are under way at its time, and is then gone. Keep a level in a field of
 * your own, and await in a loop that tests it.
 */
public final class Signal implements Portable {
    Scheduler scheduler;
    private Clock firstWaiter;
    /**
     * The raises by threads that have run ahead, in order, from {@link #firstAhead} to {@link #endAhead}. A thread that is
     * behind may yet begin to wait before one. The other elements are kept for reuse.
     */
    private List<Moment> ahead;
    private int firstAhead, endAhead;

    Signal(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** Wakes every thread that awaits this signal, at the caller's time, or between runs at the scheduler's. */
    public void raise() {
        scheduler.completeLoad();
        Moment now = scheduler.present();
        Moment behind = scheduler.firstBefore(now);
        if (behind == null) firstAhead = firstAfter(now.timebase, now.cycle);
        else remember(now, behind);
        for (Clock waiter = firstWaiter, next; waiter != null; waiter = next) {
            next = waiter.nextWaiter;
            // A thread that is behind may still raise it at an earlier time.
            if (behind == null) unlink(waiter);
            long cycle = Math.max(waiter.since, waiter.timebase.cycleFrom(now.timebase, now.cycle));
            if (cycle > waiter.base) continue;
            waiter.wasRaised = true;
            if (cycle < waiter.base) scheduler.move(waiter, cycle);
        }
    }

    private void remember(Moment now, Moment behind) {
        if (ahead == null) ahead = new ArrayList<>();
        firstAhead = firstAfter(behind.timebase, behind.cycle);
        if (firstAhead > endAhead / 2) {
            for (int i = firstAhead; i < endAhead; i++) ahead.get(i - firstAhead).set(ahead.get(i));
            endAhead -= firstAhead;
            firstAhead = 0;
        }
        int at = firstAfter(now.timebase, now.cycle);
        if (at > firstAhead && ahead.get(at - 1).compare(now.timebase, now.cycle) == 0) return;
        if (endAhead == ahead.size()) ahead.add(new Moment());
        for (int i = endAhead++; i > at; i--) ahead.get(i).set(ahead.get(i - 1));
        ahead.get(at).set(now);
    }

    private int firstAfter(Timebase timebase, long cycle) {
        int low = firstAhead;
        for (int high = endAhead; low < high; ) {
            int middle = low + high >>> 1;
            if (ahead.get(middle).compare(timebase, cycle) > 0) high = middle;
            else low = middle + 1;
        }
        return low;
    }

    /** The cycle at which a raise that has been made already ends a wait that begins at {@code cycle}. */
    long raisedAfter(Timebase timebase, long cycle) {
        int at = firstAfter(timebase, cycle);
        return at == endAhead ? Clock.NEVER : timebase.cycleFrom(ahead.get(at).timebase, ahead.get(at).cycle);
    }

    void link(Clock waiter) {
        waiter.nextWaiter = firstWaiter;
        if (firstWaiter != null) firstWaiter.previousWaiter = waiter;
        firstWaiter = waiter;
    }

    /** Does nothing if it is not linked. */
    void unlink(Clock waiter) {
        if (firstWaiter == waiter) firstWaiter = waiter.nextWaiter;
        if (waiter.previousWaiter != null) waiter.previousWaiter.nextWaiter = waiter.nextWaiter;
        if (waiter.nextWaiter != null) waiter.nextWaiter.previousWaiter = waiter.previousWaiter;
        waiter.previousWaiter = waiter.nextWaiter = null;
    }

    @Override
    public long[] tickweave$numbers() {
        long[] cycles = new long[1 + endAhead - firstAhead];
        Timebase[] timebases = new Timebase[cycles.length - 1];
        cycles[0] = timebases.length;
        for (int i = 0; i < timebases.length; i++) {
            cycles[1 + i] = ahead.get(firstAhead + i).cycle;
            timebases[i] = ahead.get(firstAhead + i).timebase;
        }
        return Saved.join(cycles, timebases);
    }

    @Override
    public Object[] tickweave$references() {
        return new Object[] {scheduler};
    }

    @Override
    public void tickweave$check(long[] numbers, Object[] references) {
        Saved.require(references.length == 1 && references[0] instanceof Scheduler);
        raisesIn(numbers);
    }

    @Override
    public void tickweave$load(long[] numbers, Object[] references) {
        scheduler = (Scheduler) references[0];
        ahead = raisesIn(numbers);
        firstAhead = 0;
        endAhead = ahead.size();
    }

    private static List<Moment> raisesIn(long[] numbers) {
        Saved.require(numbers.length > 0 && numbers[0] >= 0 && numbers[0] < numbers.length);
        List<Moment> raises = new ArrayList<>();
        for (Timebase timebase : Saved.timebases(numbers, 1 + (int) numbers[0], (int) numbers[0])) {
            Moment raise = new Moment();
            raise.set(timebase, numbers[1 + raises.size()]);
            Saved.requireCycle(timebase, raise.cycle);
            raises.add(raise);
        }
        return raises;
    }
}
