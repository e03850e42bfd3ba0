package org.serialthreads.time;

import java.util.Arrays;

/**
 * Brown's calendar queue, for the clocks whose time is not near. Time is cut into <i>days</i>, and each day has an unsorted
 * list, which it shares with the same day of other years. Clocks are named by their slots.
 */
final class Calendar {
    static final int NONE = -1;
    /** Fewer would not let their cache misses overlap, and more would take longer to sort. */
    private static final int CLOCKS_A_DAY = 16;

    private int[] heads = {NONE};
    private int[] next = {};
    /** For the head of a list, the complement of that list's index. */
    private int[] previous = {};
    private double origin, daysASecond;
    private long today;
    int size;

    /** Lays out an empty calendar for so many slots, of which {@code count} are due within {@code span} of {@code start}. */
    void reset(int slots, double start, double span, int count) {
        int days = Integer.highestOneBit(Math.max(1, slots / CLOCKS_A_DAY)) * 2;
        if (heads.length != days) heads = new int[days];
        Arrays.fill(heads, NONE);
        origin = start;
        daysASecond = span == 0 ? 0 : count / (CLOCKS_A_DAY * Math.max(span, start * 0x1p-30));
        today = 0;
    }

    void reserve(int slots) {
        next = Arrays.copyOf(next, slots);
        previous = Arrays.copyOf(previous, slots);
    }

    /** Whether a time is after today. Until it has been laid out, none is. */
    boolean isLater(double seconds) {
        return dayOf(seconds) > today;
    }

    private long dayOf(double seconds) {
        return (long) ((seconds - origin) * daysASecond);
    }

    void add(int slot, double seconds) {
        int list = (int) dayOf(seconds) & heads.length - 1;
        int head = heads[list];
        heads[list] = slot;
        next[slot] = head;
        previous[slot] = ~list;
        if (head != NONE) previous[head] = slot;
        size++;
    }

    void remove(int slot) {
        int before = previous[slot], after = next[slot];
        if (before < 0) heads[~before] = after;
        else next[before] = after;
        if (after != NONE) previous[after] = before;
        size--;
    }

    /** Goes on to the next day, and gives the first slot of its list. */
    int nextDay() {
        return heads[(int) ++today & heads.length - 1];
    }

    int after(int slot) {
        return next[slot];
    }
}
