package org.serialthreads.time;

import java.math.BigInteger;

/**
 * When the cycles of a clock happen, for as long as its rate stays the same. Immutable.
 *
 * <p>Cycle {@code c} is at exactly {@code (start + (c - firstCycle) * period) / grain} seconds. Most questions about two
 * times are settled by doubles. When those are too close to call, the exact difference is so small that arithmetic
 * modulo 2^64 gives it. Only what is left needs {@link BigInteger}.
 */
final class Timebase {
    /** A clock counts no further, which leaves room for the cycles of a step. */
    static final long MAX_CYCLES = Long.MAX_VALUE - (1L << 40);
    /** Bounds the relative error of {@link #seconds}. */
    static final double ERROR = 0x1p-48;

    /** The rate is their quotient, in lowest terms. */
    final long frequency, divider;
    final long firstCycle;
    final double cycleSeconds;
    /** Start, period and grain. Null if the first cycle is at time zero, and they are 0, the divider and the frequency. */
    private final BigInteger[] exact;
    /** The low bits of those. */
    private final long start, period, grain;
    private final double startSeconds, roughGrain;

    /** One whose cycle 0 is at time zero. */
    Timebase(long frequency, long divider) {
        this(frequency, divider, 0, null, null);
    }

    /** One whose first cycle is at {@code numerator / denominator} seconds. */
    Timebase(long frequency, long divider, long firstCycle, BigInteger numerator, BigInteger denominator) {
        long common = gcd(frequency, divider);
        this.frequency = frequency / common;
        this.divider = divider / common;
        this.firstCycle = firstCycle;
        cycleSeconds = (double) this.divider / this.frequency;
        exact = firstCycle == 0 ? null : overCommonGrain(numerator, denominator);
        start = exact == null ? 0 : exact[0].longValue();
        period = exact == null ? this.divider : exact[1].longValue();
        grain = exact == null ? this.frequency : exact[2].longValue();
        startSeconds = exact == null ? 0 : quotient(exact[0], exact[2]);
        roughGrain = exact == null ? grain : exact[2].doubleValue();
    }

    private BigInteger[] overCommonGrain(BigInteger numerator, BigInteger denominator) {
        BigInteger common = numerator.gcd(denominator);
        BigInteger lowest = denominator.divide(common);
        BigInteger rate = BigInteger.valueOf(frequency);
        BigInteger multiple = lowest.divide(lowest.gcd(rate)).multiply(rate);
        BigInteger first = numerator.divide(common).multiply(multiple.divide(lowest));
        return new BigInteger[] {first, multiple.divide(rate).multiply(BigInteger.valueOf(divider)), multiple};
    }

    static long gcd(long a, long b) {
        while (b != 0) {
            long rest = a % b;
            a = b;
            b = rest;
        }
        return a;
    }

    /** The timebase that has another rate from a cycle on. */
    Timebase changedAt(long cycle, long newFrequency, long newDivider) {
        return new Timebase(newFrequency, newDivider, cycle, numerator(cycle), denominator());
    }

    /** Over {@link #denominator}, the time of a cycle in seconds. */
    BigInteger numerator(long cycle) {
        BigInteger count = BigInteger.valueOf(cycle - firstCycle);
        return exact == null ? count.multiply(BigInteger.valueOf(period)) : count.multiply(exact[1]).add(exact[0]);
    }

    BigInteger denominator() {
        return exact == null ? BigInteger.valueOf(grain) : exact[2];
    }

    /** About the time of a cycle, which is not before the first. It never falls as the cycle grows. */
    double seconds(long cycle) {
        return startSeconds + (cycle - firstCycle) * cycleSeconds;
    }

    /** Two different times of the two timebases are at least one over this many seconds apart. */
    double resolution(Timebase other) {
        long multiple = frequency / gcd(frequency, other.frequency);
        double grid = (double) multiple * other.frequency;
        if (exact == null && other.exact == null || other == this) return grid;
        // All the differences are the same part of the grid away from it.
        BigInteger whole = denominator().multiply(other.denominator());
        BigInteger part = exactDifference(firstCycle, other, other.firstCycle)
                .multiply(BigInteger.valueOf(multiple)).multiply(BigInteger.valueOf(other.frequency)).mod(whole);
        return part.signum() == 0 ? grid : grid * quotient(whole, part.min(whole.subtract(part)));
    }

    /** The sign of the time of a cycle, less that of another timebase's. */
    int compare(long cycle, Timebase other, long otherCycle) {
        if (other == this) return Long.compare(cycle, otherCycle);
        double own = seconds(cycle);
        double others = other.seconds(otherCycle);
        if (Math.abs(own - others) > (own + others) * ERROR) return own < others ? -1 : 1;
        return isNear(cycle, other, otherCycle)
                ? Long.signum(residue(cycle, other, otherCycle))
                : exactDifference(cycle, other, otherCycle).signum();
    }

    /** The same difference in seconds, with a relative error below {@link #ERROR} however late the two times are. */
    double difference(long cycle, Timebase other, long otherCycle) {
        if (other == this) return (cycle - otherCycle) * cycleSeconds;
        if (isNear(cycle, other, otherCycle)) return residue(cycle, other, otherCycle) / (roughGrain * other.roughGrain);
        return quotient(exactDifference(cycle, other, otherCycle), denominator().multiply(other.denominator()));
    }

    /** Whether {@link #residue} is the whole of {@link #exactDifference}. */
    private boolean isNear(long cycle, Timebase other, long otherCycle) {
        double own = seconds(cycle);
        double others = other.seconds(otherCycle);
        return (Math.abs(own - others) + (own + others) * ERROR) * roughGrain * other.roughGrain < 0x1p62;
    }

    private long residue(long cycle, Timebase other, long otherCycle) {
        long own = start + (cycle - firstCycle) * period;
        return own * other.grain - (other.start + (otherCycle - other.firstCycle) * other.period) * grain;
    }

    private BigInteger exactDifference(long cycle, Timebase other, long otherCycle) {
        return numerator(cycle).multiply(other.denominator()).subtract(other.numerator(otherCycle).multiply(denominator()));
    }

    private static double quotient(BigInteger numerator, BigInteger denominator) {
        // Either may be too large for a double.
        int up = Math.max(0, numerator.bitLength() - 100);
        int down = Math.max(0, denominator.bitLength() - 100);
        return Math.scalb(numerator.shiftRight(up).doubleValue() / denominator.shiftRight(down).doubleValue(), up - down);
    }

    /** The first cycle at or after a cycle of another timebase. */
    long cycleFrom(Timebase other, long otherCycle) {
        if (other == this) return otherCycle;
        double count = (other.seconds(otherCycle) - startSeconds) / cycleSeconds;
        if (count >= MAX_CYCLES - firstCycle) throw tooLate();
        long cycle = firstCycle + Math.max(0, (long) count);
        // The estimate is off by more than a cycle only when a cycle is a tiny part of the time.
        if (seconds(cycle) * ERROR > cycleSeconds) {
            cycle = Math.max(firstCycle, cycle - (long) (difference(cycle, other, otherCycle) / cycleSeconds));
        }
        while (compare(cycle, other, otherCycle) < 0) cycle++;
        while (cycle > firstCycle && compare(cycle - 1, other, otherCycle) >= 0) cycle--;
        return cycle;
    }

    static ArithmeticException tooLate() {
        return new ArithmeticException("a clock cannot count beyond " + MAX_CYCLES + " cycles; to wait for ever, await a signal");
    }

    /** What {@link #load} takes. */
    long[] save() {
        byte[] numerator = numerator(firstCycle).toByteArray();
        byte[] denominator = denominator().toByteArray();
        long[] numbers = new long[4 + numerator.length + denominator.length];
        numbers[0] = frequency;
        numbers[1] = divider;
        numbers[2] = firstCycle;
        numbers[3] = numerator.length;
        for (int i = 0; i < numerator.length; i++) numbers[4 + i] = numerator[i];
        for (int i = 0; i < denominator.length; i++) numbers[4 + numerator.length + i] = denominator[i];
        return numbers;
    }

    /** Throws if the numbers are no timebase. */
    static Timebase load(long[] numbers) {
        Saved.require(numbers.length >= 6 && numbers.length <= Saved.MAX_NUMBERS && numbers[0] > 0 && numbers[1] > 0);
        Saved.require(numbers[2] >= 0 && numbers[2] <= MAX_CYCLES && numbers[3] > 0 && numbers[3] < numbers.length - 4);
        int split = 4 + (int) numbers[3];
        BigInteger numerator = bigInteger(numbers, 4, split);
        BigInteger denominator = bigInteger(numbers, split, numbers.length);
        Saved.require(numerator.signum() == Long.signum(numbers[2]) && denominator.signum() > 0);
        Saved.require(numerator.bitLength() - denominator.bitLength() <= 127);
        return new Timebase(numbers[0], numbers[1], numbers[2], numerator, denominator);
    }

    private static BigInteger bigInteger(long[] numbers, int from, int to) {
        byte[] bytes = new byte[to - from];
        for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) numbers[from + i];
        return new BigInteger(bytes);
    }
}
