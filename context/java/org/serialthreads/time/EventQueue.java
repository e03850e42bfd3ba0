package org.serialthreads.time;

import java.util.Arrays;
import org.serialthreads.context.Generator;

/**
 * The clocks that have a thread, and the order of those that can go on. They are in a four-way heap. If there are many,
 * that has only the near ones, and the others wait in a {@link Calendar}.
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
    /** The positions of a clock that is not in the heap. */
    private static final int ABSENT = -1, IN_CALENDAR = -2;
    /** A larger heap is slower than the calendar. */
    private static final int SMALL_HEAP = 128;
    private static final int SAMPLES = 64;

    /** By slot. */
    Clock[] clocks = new Clock[8];
    int count;
    private int[] positions = new int[8];
    private long[] heap = new long[16];
    private int size;
    /** Clocks of this timebase are compared by their entries alone. */
    private Timebase common;
    private int votes;
    private final Calendar calendar = new Calendar();
    /** The steps that a calendar with better days would have spared, since it was laid out. */
    private long waste;
    private final double[] samples = new double[SAMPLES];
    /** Keeps the JIT from dropping the reads that only fill the cache. */
    int touched;

    EventQueue() {
        calendar.reserve(clocks.length);
    }

    /** Gives a clock a slot. */
    void register(Clock clock) {
        if (count == clocks.length) {
            if (count == MAX_THREADS) throw new IllegalStateException("a scheduler can have at most " + MAX_THREADS + " threads at once");
            int capacity = Math.min(MAX_THREADS, count + count / 2);
            clocks = Arrays.copyOf(clocks, capacity);
            positions = Arrays.copyOf(positions, capacity);
            heap = Arrays.copyOf(heap, 2 * capacity);
            calendar.reserve(capacity);
        }
        vote(clock.timebase);
        clock.slot = count++;
        clocks[clock.slot] = clock;
        positions[clock.slot] = ABSENT;
    }

    /** Boyer and Moore's majority vote. Tags are not rewritten, so the choice is fixed once the heap is large. */
    private void vote(Timebase timebase) {
        if (timebase == common) votes = Math.min(votes + 1, 16);
        if (timebase == common || timebase.firstCycle != 0 || count > 64 || --votes > 0) return;
        common = timebase;
        votes = 1;
        for (int i = 0; i < size; i++) heap[2 * i + 1] &= ~1L;
    }

    /** Takes a clock's slot away, and gives it to the last clock. */
    void unregister(Clock clock) {
        remove(clock);
        Clock last = clocks[--count];
        boolean isQueued = positions[count] != ABSENT;
        remove(last);
        last.slot = clock.slot;
        clocks[last.slot] = last;
        clocks[count] = null;
        if (isQueued) add(last);
    }

    /** The earliest clock that can go on, or null. */
    Clock first() {
        fillHeap();
        return size == 0 ? null : clocks[slotOf(heap[1])];
    }

    /** About its time. */
    double firstSeconds() {
        fillHeap();
        return size == 0 ? Double.POSITIVE_INFINITY : Double.longBitsToDouble(heap[0]);
    }

    /** Adds a clock that is not queued. It must be settled. */
    void add(Clock clock) {
        double seconds = secondsOf(clock);
        if (calendar.isLater(seconds)) {
            calendar.add(clock.slot, seconds);
            positions[clock.slot] = IN_CALENDAR;
        } else {
            push(clock, seconds);
        }
    }

    private static double secondsOf(Clock clock) {
        return clock.timebase.seconds(clock.base);
    }

    private void push(Clock clock, double seconds) {
        boolean isCommon = clock.timebase == common && clock.base < DISTINCT_CYCLES;
        long tag = clock.order << SLOT_BITS + 1 | (long) clock.slot << 1 | (isCommon ? 1 : 0);
        if (size > SMALL_HEAP) waste++;
        siftUp(size++, Double.doubleToRawLongBits(seconds), tag);
    }

    /** Does nothing if the clock is not queued. */
    void remove(Clock clock) {
        int position = positions[clock.slot];
        if (position == ABSENT) return;
        positions[clock.slot] = ABSENT;
        if (position == IN_CALENDAR) calendar.remove(clock.slot);
        else if (position != --size) siftUp(sinkHole(position), heap[2 * size], heap[2 * size + 1]);
    }

    /** Makes sure that the earliest clock is in the heap. */
    private void fillHeap() {
        for (;;) {
            if (waste > 2L * count) layOutCalendar();
            if (calendar.size == 0 || size > 0 && !calendar.isLater(Double.longBitsToDouble(heap[0] + TOLERANCE))) return;
            takeNextDay();
        }
    }

    private void takeNextDay() {
        int first = calendar.nextDay();
        if (first == Calendar.NONE) waste++;
        touch(first);
        for (int slot = first, next; slot != Calendar.NONE; slot = next) {
            next = calendar.after(slot);
            double seconds = secondsOf(clocks[slot]);
            if (calendar.isLater(seconds)) {
                waste++;
            } else {
                calendar.remove(slot);
                push(clocks[slot], seconds);
            }
        }
    }

    /** Brings a day's threads into the cache. In a loop this short the misses overlap. */
    private void touch(int first) {
        int sum = 0;
        for (int slot = first; slot != Calendar.NONE; slot = calendar.after(slot)) {
            Clock clock = clocks[slot];
            sum += (int) clock.key + (clock.signal == null ? 0 : 1) + (clock.thread.runnable() instanceof Generator ? 1 : 0);
        }
        touched = sum;
    }

    /** Chooses days that suit the earliest quarter of the clocks, and queues all anew. */
    private void layOutCalendar() {
        int queued = size + calendar.size, seen = 0, taken = 0;
        double start = Double.POSITIVE_INFINITY;
        for (int slot = 0; slot < count; slot++) {
            if (positions[slot] == ABSENT) continue;
            double seconds = secondsOf(clocks[slot]);
            start = Math.min(start, seconds);
            if ((long) seen++ * SAMPLES >= (long) taken * queued) samples[taken++] = seconds;
            if (positions[slot] == IN_CALENDAR) calendar.remove(slot);
        }
        Arrays.sort(samples, 0, taken);
        int quarter = taken / 4;
        while (quarter + 1 < taken && samples[quarter] == start) quarter++;
        double span = queued <= SMALL_HEAP ? 0 : samples[quarter] - start;
        calendar.reset(count, queued == 0 ? 0 : start, span, (int) ((long) queued * (quarter + 1) / SAMPLES));
        size = 0;
        for (int slot = 0; slot < count; slot++) {
            if (positions[slot] != ABSENT) add(clocks[slot]);
        }
        waste = 0;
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
