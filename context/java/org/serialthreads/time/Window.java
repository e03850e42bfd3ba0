package org.serialthreads.time;

import static org.serialthreads.runtime.Host.stopRequested;

import java.util.Arrays;
import org.serialthreads.runtime.Leader;
import org.serialthreads.runtime.Strand;

/**
 * A short stretch of time in which a few clocks are ordered by one long each, their <i>key</i>.
 *
 * <p>A key is the time since the window's start in very small units, and a cycle adds a rounded step to it. Two
 * different times of two clocks are never closer than their {@link Timebase#resolution} allows, and the window is so
 * short that the rounding errors stay far below that. Each key also has an offset that grows with the clock's order, and
 * is larger than the errors. So keys are in exactly the order of "earlier", with ties too. The low bits of a key are its
 * clock's rank among the members.
 */
final class Window {
    private static final int RANKS = 64;
    /** The rank of the key at which {@link #run} stops. */
    private static final int BOUND = RANKS - 1;
    static final int MAX_MEMBERS = BOUND;
    /** The keys of the window's start and end. */
    private static final long START = 1L << 20, END = START + (1L << 60);
    /** The key of a clock that is far beyond the end, or that has no time. */
    static final long FAR = Clock.MAX_KEY - (1L << 36);
    /** Of more clocks than a window has room for, it takes those that are due within so many of the shortest cycles. */
    private static final int SOON = 256;
    /** The most and the fewest cycles of the fastest clock in a window. */
    private static final int LONGEST = 1 << 15, SHORTEST = 1 << 7;
    /** What {@link #run} gives. */
    static final int BETWEEN_STEPS = 0, YIELDED = 1, ENDED = 2, LEADERS_TURN = 3;

    private final Scheduler scheduler;
    boolean isOpen;
    /** The rank of the thread that is in a step, or -1. */
    int current = -1;
    /** A key below this is before the end of the window and of the run. 0 while it is closed. */
    long bound;
    /** A key below this is before its own end, and before every clock that is no member. */
    private long end;
    /** The steps since it was opened. */
    long turns;

    private final Clock[] members = new Clock[RANKS];
    private int count;
    /** The first members again. Each has a call site of its own, which lets the JIT inline its thread. */
    private Clock c0, c1, c2, c3, c4, c5, c6, c7, c8, c9, c10, c11;
    private Strand t0, t1, t2, t3, t4, t5, t6, t7, t8, t9, t10, t11;
    /** Whether the members and their rates are as {@link #plan} has found them. */
    private boolean isPlanned;
    /** Its length, or 0 if the clocks need finer keys than there are. */
    private double seconds;
    /** More than the error of any key. */
    private long error;
    private final Moment start = new Moment();
    /** The keys of the members that are not running, and the bound, in order. */
    private final long[] sorted = new long[RANKS + 4];

    Window(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    Clock running() {
        return current < 0 ? null : members[current];
    }

    boolean has(Clock clock) {
        return members[clock.rank] == clock;
    }

    /** The thread among the members that gains most from leading, or null. */
    Leader bestLeader() {
        Leader best = null;
        for (int rank = 0; rank < count; rank++) best = Leader.better(best, members[rank].thread);
        return best;
    }

    /** Takes clocks over from the queue, if they can have keys. {@code first} is the earliest. */
    void open(EventQueue queue, Clock first) {
        if (queue.count > MAX_MEMBERS) {
            if (!takeThoseDueSoon(queue, first)) return;
            plan();
        } else if (!isPlanned || count != queue.count) {
            forget();
            System.arraycopy(queue.clocks, 0, members, 0, count = queue.count);
            plan();
        }
        if (seconds == 0) return;
        start.set(first.timebase, first.base);
        isOpen = true;
        turns = 0;
        for (int rank = 0; rank < count; rank++) {
            queue.remove(members[rank]);
            give(members[rank]);
        }
        Clock next = queue.first();
        end = next == null ? END : Math.min(END, keyOf(next.timebase, next.base) - 2 * error);
    }

    /** Makes those the members, and leaves them queued. Returns false if they are too many. */
    private boolean takeThoseDueSoon(EventQueue queue, Clock first) {
        forget();
        double start = queue.firstSeconds(), shortestCycle = first.timebase.cycleSeconds;
        for (count = 0; count <= MAX_MEMBERS && queue.firstSeconds() - start < SOON * shortestCycle; count++) {
            queue.remove(members[count] = queue.first());
            shortestCycle = Math.min(shortestCycle, members[count].timebase.cycleSeconds);
        }
        for (int i = 0; i < count; i++) queue.add(members[i]);
        if (count > MAX_MEMBERS) Arrays.fill(members, null);
        return count <= MAX_MEMBERS;
    }

    /** Gives the clocks back to the queue. */
    void close(EventQueue queue, Clock running) {
        isOpen = false;
        bound = 0;
        for (int rank = 0; rank < count; rank++) {
            Clock clock = members[rank];
            clock.settle();
            if (clock == running) clock.limit = Math.min(clock.limit, 0);
            else if (clock.isDue()) queue.add(clock);
        }
    }

    /** The members or their rates have changed. It must be closed, and no step may depend on {@link #running}. */
    void forget() {
        if (!isPlanned) return;
        isPlanned = false;
        Arrays.fill(members, null);
        unroll();
    }

    /** Sorts the members, and chooses the window's length. */
    private void plan() {
        isPlanned = true;
        double resolution = 1;
        double shortestCycle = Double.POSITIVE_INFINITY;
        for (int i = 0; i < count; i++) {
            Clock clock = members[i];
            for (int j = 0; j < i; j++) resolution = Math.max(resolution, clock.timebase.resolution(members[j].timebase));
            int rank = i;
            for (; rank > 0 && members[rank - 1].order > clock.order; rank--) members[rank] = members[rank - 1];
            members[rank] = clock;
            shortestCycle = Math.min(shortestCycle, clock.timebase.cycleSeconds);
        }
        for (int rank = 0; rank < count; rank++) members[rank].rank = (byte) rank;
        unroll();
        for (int cycles = LONGEST; cycles >= SHORTEST; cycles /= 2) {
            seconds = cycles * shortestCycle;
            // Half a rank for each cycle in twice the window, and the errors of the doubles.
            error = (long) RANKS * cycles + (1 << 15);
            if ((END - START) / (seconds * resolution) > 2.0 * error * (count + 1)) return;
        }
        seconds = 0;
    }

    private void unroll() {
        t0 = threadOf(c0 = members[0]);
        t1 = threadOf(c1 = members[1]);
        t2 = threadOf(c2 = members[2]);
        t3 = threadOf(c3 = members[3]);
        t4 = threadOf(c4 = members[4]);
        t5 = threadOf(c5 = members[5]);
        t6 = threadOf(c6 = members[6]);
        t7 = threadOf(c7 = members[7]);
        t8 = threadOf(c8 = members[8]);
        t9 = threadOf(c9 = members[9]);
        t10 = threadOf(c10 = members[10]);
        t11 = threadOf(c11 = members[11]);
    }

    private static Strand threadOf(Clock clock) {
        return clock == null ? null : clock.thread;
    }

    /** Whether a time has a key. */
    boolean reaches(Timebase timebase, long cycle) {
        return start.compare(timebase, cycle) <= 0;
    }

    /** Gives a settled member its key. Its time must be one that the window {@link #reaches}. */
    void give(Clock clock) {
        long key = clock.isDue() ? keyOf(clock.timebase, clock.base) : FAR;
        double step = clock.timebase.cycleSeconds / seconds * (END - START);
        if (key == FAR) clock.scale(FAR, 1);
        else clock.scale(key + clock.rank * (2 * error + 1), step >= Clock.MAX_STEP ? Clock.MAX_STEP : rounded(step));
    }

    private long keyOf(Timebase timebase, long cycle) {
        double own = timebase.seconds(cycle);
        if (own * (1 - 2 * Timebase.ERROR) - start.timebase.seconds(start.cycle) > 2 * seconds) return FAR;
        double part = timebase.difference(cycle, start.timebase, start.cycle) / seconds;
        return part > 2 ? FAR : START + rounded(part * (END - START));
    }

    private static long rounded(double value) {
        return (long) value + RANKS / 2 & -RANKS;
    }

    /** Makes the window stop short of the end of the run, which is null if there is none. */
    void stopBefore(Moment horizon) {
        long first = END;
        if (horizon != null) first = reaches(horizon.timebase, horizon.cycle) ? keyOf(horizon.timebase, horizon.cycle) : 0;
        bound = Math.max(0, Math.min(end, first) - 2 * error) | BOUND;
    }

    /** The earliest member that can go on and is not running, or null if none is within the window. */
    Clock first(Clock running) {
        Clock first = null;
        for (int rank = 0; rank < count; rank++) {
            Clock clock = members[rank];
            if (clock != running && clock.key < (first == null ? end : first.key)) first = clock;
        }
        return first;
    }

    /** Steps the threads until the bound, until the scheduler wants attention, or until it is the turn of a leader. */
    int run(Clock leader) {
        long last = bound;
        for (int rank = 0; rank < count; rank++) {
            members[rank].peerLimit = 0;
            // The scheduler ends a wait itself.
            if (members[rank].signal != null) last = Math.min(last, (members[rank].key & -RANKS) - 1);
        }
        long[] keys = sorted;
        Arrays.fill(keys, 0, count + 4, Long.MAX_VALUE);
        for (int rank = 0; rank < count; rank++) {
            long key = members[rank].key;
            int at = rank;
            for (; at > 0 && keys[at - 1] > key; at--) keys[at] = keys[at - 1];
            keys[at] = key;
        }
        return runAfter(last, leader);
    }

    /** The same, while a key has yet to be sorted in, such as the leader's after its step. */
    int runAfter(long key, Clock leader) {
        Scheduler owner = scheduler;
        int leaders = leader != null && has(leader) ? leader.rank : -1;
        // The earliest keys stay in registers. Sorting by branches beats a tournament, since those help to predict whose turn it is.
        long first = sorted[0], second = sorted[1], third = sorted[2];
        for (int made = 0; ; made++) {
            long next;
            if (key < first) {
                next = key;
            } else {
                next = first;
                if (key < second) {
                    first = key;
                } else {
                    first = second;
                    if (key < third) {
                        second = key;
                    } else {
                        second = third;
                        third = sortIn(key);
                    }
                }
            }
            int rank = (int) next & BOUND;
            if (rank == leaders || rank == BOUND) {
                turns += made + 1;
                return handOver(rank, first, second, third);
            }
            current = rank;
            Clock clock;
            boolean goesOn;
            // HotSpot would make a larger switch an indirect jump, which is predicted far worse.
            if (rank < 6) {
                switch (rank) {
                    case 0: (clock = c0).limit = first; goesOn = t0.turn(); break;
                    case 1: (clock = c1).limit = first; goesOn = t1.turn(); break;
                    case 2: (clock = c2).limit = first; goesOn = t2.turn(); break;
                    case 3: (clock = c3).limit = first; goesOn = t3.turn(); break;
                    case 4: (clock = c4).limit = first; goesOn = t4.turn(); break;
                    default: (clock = c5).limit = first; goesOn = t5.turn();
                }
            } else {
                switch (rank) {
                    case 6: (clock = c6).limit = first; goesOn = t6.turn(); break;
                    case 7: (clock = c7).limit = first; goesOn = t7.turn(); break;
                    case 8: (clock = c8).limit = first; goesOn = t8.turn(); break;
                    case 9: (clock = c9).limit = first; goesOn = t9.turn(); break;
                    case 10: (clock = c10).limit = first; goesOn = t10.turn(); break;
                    case 11: (clock = c11).limit = first; goesOn = t11.turn(); break;
                    default: (clock = members[rank]).limit = first; goesOn = clock.thread.turn();
                }
            }
            if (!goesOn || owner.wantsAttention || stopRequested() && owner.isHosted) {
                turns += made + 1;
                return goesOn ? YIELDED : ENDED;
            }
            key = clock.endTurn();
        }
    }

    /** Sorts a key in after the third, and takes out the earliest of those. */
    private long sortIn(long key) {
        long[] keys = sorted;
        long earliest = keys[3];
        if (key < earliest) return key;
        int at = 3;
        for (; keys[at + 1] < key; at++) keys[at] = keys[at + 1];
        keys[at] = key;
        return earliest;
    }

    private int handOver(int rank, long first, long second, long third) {
        if (rank == BOUND) {
            current = -1;
            return BETWEEN_STEPS;
        }
        current = rank;
        members[rank].limit = first;
        sorted[0] = first;
        sorted[1] = second;
        sorted[2] = third;
        return LEADERS_TURN;
    }
}
