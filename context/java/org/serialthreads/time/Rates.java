package org.serialthreads.time;

/** Lets the clocks of one rate share a timebase, which makes them quick to compare. */
final class Rates {
    /** By a hash of their rate. */
    private final Timebase[] recent = new Timebase[16];

    static void check(long frequency, long divider) {
        if (frequency <= 0 || divider <= 0) {
            throw new IllegalArgumentException("a frequency and its divider must be positive, but are " + frequency + " and " + divider);
        }
    }

    Timebase fromZero(long frequency, long divider) {
        long common = divider == 1 ? 1 : Timebase.gcd(frequency, divider);
        frequency /= common;
        divider /= common;
        int index = (int) ((frequency * 31 + divider) * 0x9E3779B97F4A7C15L >>> 60);
        Timebase known = recent[index];
        if (known != null && known.frequency == frequency && known.divider == divider) return known;
        return recent[index] = new Timebase(frequency, divider);
    }

    Timebase shared(Timebase timebase) {
        return timebase.firstCycle == 0 ? fromZero(timebase.frequency, timebase.divider) : timebase;
    }
}
