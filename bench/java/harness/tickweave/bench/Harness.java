package tickweave.bench;

import java.util.Arrays;
import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;

/**
 * Measures one workload in this process, and prints one line.
 * Arguments: class, threads, rounds for the checksum, milliseconds to warm up, milliseconds to measure.
 */
public final class Harness {
    private static final int SAMPLES = 10;
    private static final int LITTLE_ALLOCATION = 1 << 20;

    private Harness() {}

    public static void main(String[] arguments) throws ReflectiveOperationException {
        Class<?> type = Class.forName(arguments[0]);
        int threads = Integer.parseInt(arguments[1]);
        int checkRounds = Integer.parseInt(arguments[2]);
        long warmUp = Long.parseLong(arguments[3]) * 1_000_000;
        long sample = Long.parseLong(arguments[4]) * 1_000_000 / SAMPLES;
        LongSupplier allocated = Allocation.counter();

        IntToLongFunction workload = create(type, threads);
        long coldChecksum = workload.applyAsLong(checkRounds);
        // Many short calls get the whole of the workload compiled, and not just a loop that is running.
        int rounds = 1;
        long end = System.nanoTime() + warmUp;
        while (System.nanoTime() < end) rounds = calibrate(workload, rounds, warmUp / 1000);
        rounds = calibrate(workload, rounds, sample);
        warmHeap(workload, rounds, allocated, end + 9 * warmUp);

        long[] nanos = new long[SAMPLES];
        long before = allocated.getAsLong();
        long ofCounting = allocated.getAsLong() - before;
        for (int i = 0; i < SAMPLES; i++) nanos[i] = time(workload, rounds);
        long bytes = Math.max(0, allocated.getAsLong() - before - 2 * ofCounting);
        Arrays.sort(nanos);

        // A second instance checks the compiled code.
        long warmChecksum = create(type, threads).applyAsLong(checkRounds);
        double operations = (double) rounds * (workload instanceof Threads ? threads : 1);
        System.out.println();
        System.out.println("tickweave-bench " + nanos[SAMPLES / 2] / operations + " " + bytes / operations / SAMPLES
                + " " + coldChecksum + " " + warmChecksum + (workload instanceof Threads ? " switch" : " round"));
        System.exit(0);
    }

    private static IntToLongFunction create(Class<?> type, int threads) throws ReflectiveOperationException {
        if (!IntToLongFunction.class.isAssignableFrom(type)) return new Threads(type, threads);
        return (IntToLongFunction) type.getDeclaredConstructor().newInstance();
    }

    /** Until a workload has been all through the heap, its time is that of the system handing out fresh pages. */
    private static void warmHeap(IntToLongFunction workload, int rounds, LongSupplier allocated, long deadline) {
        for (long before = allocated.getAsLong(), size = 0, goal = 0; System.nanoTime() < deadline; ) {
            if (Runtime.getRuntime().totalMemory() > size) {
                size = Runtime.getRuntime().totalMemory();
                goal = before + 2 * size;
            }
            time(workload, rounds);
            long now = allocated.getAsLong();
            if (now >= goal || now - before < LITTLE_ALLOCATION) return;
            before = now;
        }
    }

    /** The number of rounds, from this one up, that takes about that long. */
    private static int calibrate(IntToLongFunction workload, int rounds, long nanos) {
        for (long took; (took = time(workload, rounds)) < nanos * 3 / 4; ) {
            if (rounds == Integer.MAX_VALUE) {
                throw new IllegalStateException("more rounds take no more time: the workload must keep running for as long as it is asked to");
            }
            rounds = (int) Math.ceil(rounds * Math.min(8, (double) nanos / took));
        }
        return rounds;
    }

    private static long time(IntToLongFunction workload, int rounds) {
        long start = System.nanoTime();
        if (workload instanceof Threads threads) threads.step(rounds);
        else workload.applyAsLong(rounds);
        return System.nanoTime() - start;
    }
}
