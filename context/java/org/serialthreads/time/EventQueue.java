package org.serialthreads.time;

import java.util.Arrays;

/**
 * The clocks that have a thread, and a four-way heap of those that can go on.
 *
 * <p>An entry is two longs, so that sifting touches no object: the bits of the clock's time as a double, and a tag with
 * its order, its slot, and whether it has the most common timebase.
 */
final class EventQueue {
    private static final int SLOT_BITS = 24;
    static final int MAX_THREADS = 1 << SLOT_BITS;
    static final long MAX_CLOCKS = 1L << 62 - SLOT_BITS;
    /** Times whose bits are further apart are in the order of those. */
    private static final long TOLERANCE = 128;
    /** Up to here, each cycle of a timebase that starts at zero has a double of its own. */
    private static final long DISTINCT_CYCLES = 1L << 50;
    private static final int ABSENT = -1;

    /** By slot. */
    Clock[] clocks = new Clock[8];
    int count;
    private int[] positions = new int[8];
    private long[] heap = new long[16];
    private int size;
    /** Clocks of this timebase are compared by their entries alone. */
    private Timebase common;
    private int votes;

    /** Gives a clock a slot. */
    void register(Clock clock) {
        if (count == clocks.length) {
            if (count == MAX_THREADS) throw new IllegalStateException("a scheduler can have at most " + MAX_THREADS + " threads at once");
            int capacity = Math.min(MAX_THREADS, count + count / 2);
            clocks = Arrays.copyOf(clocks, capacity);
            positions = Arrays.copyOf(positions, capacity);
            heap = Arrays.copyOf(heap, 2 * capacity);
        }
        vote(clock.timebase);
        clock.slot = count++;
        clocks[clock.slot] = clock;
        positions[clock.slot] = ABSENT;
    }

    /** Boyer and Moore's majority vote. Tags are not rewritten, so the choice is fixed once the heap is large. */
    private void vote(Timebase timebase) {
        if (timebase == common) votes = Math.min(votes + 1, 16);
        if (timebase == common || timebase.firstCycle != 0 || size > 64 || --votes > 0) return;
        common = timebase;
        votes = 1;
        for (int i = 0; i < size; i++) heap[2 * i + 1] &= ~1L;
    }

    /** Takes a clock's slot away, and gives it to the last clock. */
    void unregister(Clock clock) {
        remove(clock);
        Clock last = clocks[--count];
        int position = positions[count];
        if (position != ABSENT) heap[2 * position + 1] += (long) (clock.slot - count) << 1;
        last.slot = clock.slot;
        clocks[last.slot] = last;
        positions[last.slot] = position;
        clocks[count] = null;
    }

    /** The earliest clock in the heap, or null. */
    Clock first() {
        return size == 0 ? null : clocks[slotOf(heap[1])];
    }

    /** About its time. */
    double firstSeconds() {
        return size == 0 ? Double.POSITIVE_INFINITY : Double.longBitsToDouble(heap[0]);
    }

    /** Adds a clock that is not in the heap. It must be settled. */
    void add(Clock clock) {
        boolean isCommon = clock.timebase == common && clock.base < DISTINCT_CYCLES;
        long tag = clock.order << SLOT_BITS + 1 | (long) clock.slot << 1 | (isCommon ? 1 : 0);
        siftUp(size++, Double.doubleToRawLongBits(clock.timebase.seconds(clock.base)), tag);
    }

    /** Takes a clock out of the heap, if it is there. */
    void remove(Clock clock) {
        int position = positions[clock.slot];
        if (position == ABSENT) return;
        positions[clock.slot] = ABSENT;
        if (position != --size) siftUp(sinkHole(position), heap[2 * size], heap[2 * size + 1]);
    }

    void clear() {
        while (size > 0) positions[slotOf(heap[2 * --size + 1])] = ABSENT;
    }

    /** Moves a hole down to a leaf. The last entry, which is to fill it, nearly always belongs there. */
    private int sinkHole(int hole) {
        long[] entries = heap;
        for (int child = 4 * hole + 1; child < size; child = 4 * hole + 1) {
            int best = child;
            for (int other = child + 1, end = Math.min(child + 4, size); other < end; other++) {
                if (isEarlier(entries[2 * other], entries[2 * other + 1], entries[2 * best], entries[2 * best + 1])) best = other;
            }
            place(hole, entries[2 * best], entries[2 * best + 1]);
            hole = best;
        }
        return hole;
    }

    private void siftUp(int hole, long time, long tag) {
        long[] entries = heap;
        while (hole > 0) {
            int parent = hole - 1 >> 2;
            if (!isEarlier(time, tag, entries[2 * parent], entries[2 * parent + 1])) break;
            place(hole, entries[2 * parent], entries[2 * parent + 1]);
            hole = parent;
        }
        place(hole, time, tag);
    }

    private void place(int position, long time, long tag) {
        heap[2 * position] = time;
        heap[2 * position + 1] = tag;
        positions[slotOf(tag)] = position;
    }

    private boolean isEarlier(long time, long tag, long otherTime, long otherTag) {
        // The tags decide only between equal times.
        if ((tag & otherTag & 1) != 0) return time - otherTime + (tag - otherTag >> 63) < 0;
        if (Math.abs(time - otherTime) > TOLERANCE) return time < otherTime;
        Clock other = clocks[slotOf(otherTag)];
        return clocks[slotOf(tag)].isBefore(other, other.base);
    }

    private static int slotOf(long tag) {
        return (int) (tag >> 1) & MAX_THREADS - 1;
    }
}
