package org.serialthreads.time;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What the classes of this package share to be in a save state. */
final class Saved {
    /** The numbers of one timebase. It needs a few for each different rate that its clock has had. */
    static final int MAX_NUMBERS = 1 << 16;

    private Saved() {}

    static void require(boolean isValid) {
        if (!isValid) throw new IllegalArgumentException("its numbers are no valid time");
    }

    /** The numbers, and then each timebase after its length. */
    static long[] join(long[] numbers, Timebase... timebases) {
        long[][] parts = new long[timebases.length][];
        int length = numbers.length;
        for (int i = 0; i < parts.length; i++) {
            parts[i] = timebases[i].save();
            length += 1 + parts[i].length;
        }
        long[] all = Arrays.copyOf(numbers, length);
        int at = numbers.length;
        for (long[] part : parts) {
            all[at] = part.length;
            System.arraycopy(part, 0, all, at + 1, part.length);
            at += 1 + part.length;
        }
        return all;
    }

    /** The timebases that {@link #join} has put after so many numbers. */
    static List<Timebase> timebases(long[] all, int numbers) {
        require(numbers <= all.length);
        List<Timebase> timebases = new ArrayList<>();
        for (int at = numbers; at < all.length; at += 1 + (int) all[at]) {
            require(all[at] >= 0 && all[at] < all.length - at);
            timebases.add(Timebase.load(Arrays.copyOfRange(all, at + 1, at + 1 + (int) all[at])));
        }
        return timebases;
    }

    /** The same, if there have to be so many. */
    static Timebase[] timebases(long[] all, int numbers, int count) {
        List<Timebase> timebases = timebases(all, numbers);
        require(timebases.size() == count);
        return timebases.toArray(new Timebase[0]);
    }

    static void requireCycle(Timebase timebase, long cycle) {
        require(cycle >= timebase.firstCycle && cycle <= Timebase.MAX_CYCLES);
    }
}
