package org.serialthreads.time;

/** A point in emulated time, as a cycle of some timebase. It can be set again, so that scheduling allocates nothing. */
final class Moment {
    static final Timebase NANOSECONDS = new Timebase(1_000_000_000, 1);

    Timebase timebase = NANOSECONDS;
    long cycle;

    void set(Timebase newTimebase, long newCycle) {
        if (timebase != newTimebase) timebase = newTimebase;
        cycle = newCycle;
    }

    void set(Moment other) {
        set(other.timebase, other.cycle);
    }

    /** The sign of this time, less that of a cycle. */
    int compare(Timebase other, long otherCycle) {
        return timebase.compare(cycle, other, otherCycle);
    }

    /** Moves on to a cycle, if that is later. */
    void reach(Timebase other, long otherCycle) {
        if (compare(other, otherCycle) < 0) set(other, otherCycle);
    }
}
