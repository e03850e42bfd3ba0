import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import org.serialthreads.context.IRunnable;
import org.serialthreads.time.Clock;
import org.serialthreads.time.Scheduler;

/**
 * A CPU and other chips on a scheduler. It prints the best time for a cycle of the CPU, and a checksum.
 *
 * <p>Arguments: a mode, the CPU's rate, and those of the others. With {@code step}, all keep in step. With {@code follow},
 * the others wait only for the CPU, and with {@code ahead} that runs ahead too. A number adds so many sleeping chips.
 * With {@code -Dallocation=true} it also counts bytes, and with {@code -Dalike=true} the chips have one class.
 */
public final class Chips {
    private static final int CYCLES = 4_000_000, RUNS = Integer.getInteger("runs", 25);

    /** The other chips add to it, and the CPU reads it. */
    private int bus;
    private int sum;

    private static int next(int state) {
        return state * 1664525 + 1013904223;
    }

    private final class Cpu implements IRunnable {
        private final Clock clock;

        Cpu(Clock clock) {
            this.clock = clock;
        }

        @Override
        public void run() {
            while (true) {
                sum = sum * 31 + bus;
                clock.tick(1);
            }
        }
    }

    /** Only one of its cycles in 256 needs the others. */
    private final class AheadCpu implements IRunnable {
        private final Clock clock;

        AheadCpu(Clock clock) {
            this.clock = clock;
        }

        @Override
        public void run() {
            for (int state = 1; ; state = next(state)) {
                if (state >>> 24 == 0) {
                    clock.sync();
                    sum = sum * 31 + bus;
                }
                clock.advance(1);
            }
        }
    }

    private class Chip implements IRunnable {
        private final Clock clock;
        private final int seed;

        Chip(Clock clock, int seed) {
            this.clock = clock;
            this.seed = seed;
        }

        @Override
        public void run() {
            for (int state = seed; ; state = next(state)) {
                bus += state >>> 28;
                clock.tick(1);
            }
        }
    }

    /** It waits for the CPU alone. */
    private final class Follower implements IRunnable {
        private final Clock clock, cpu;
        private final int seed;

        Follower(Clock clock, Clock cpu, int seed) {
            this.clock = clock;
            this.cpu = cpu;
            this.seed = seed;
        }

        @Override
        public void run() {
            for (int state = seed; ; state = next(state)) {
                bus += state >>> 28;
                clock.advance(1);
                clock.sync(cpu);
            }
        }
    }

    /** A timer that fires about 60 times a second. */
    private final class Sleeper implements IRunnable {
        private final Clock clock;
        private final int period;

        Sleeper(Clock clock, int period) {
            this.clock = clock;
            this.period = period;
        }

        @Override
        public void run() {
            while (true) {
                clock.tick(period);
                bus++;
            }
        }
    }

    /** As in a real machine, each has a class of its own, unless they are to be alike. */
    private Chip chip(Clock clock, int seed) {
        switch (Boolean.getBoolean("alike") ? 0 : seed) {
            case 2: return new Chip(clock, seed) {};
            case 3: return new Chip(clock, seed) {};
            case 4: return new Chip(clock, seed) {};
            case 5: return new Chip(clock, seed) {};
            case 6: return new Chip(clock, seed) {};
            case 7: return new Chip(clock, seed) {};
            case 8: return new Chip(clock, seed) {};
            case 9: return new Chip(clock, seed) {};
            default: return new Chip(clock, seed);
        }
    }

    private void measure(String[] arguments) {
        Scheduler scheduler = new Scheduler();
        boolean runsAhead = arguments[0].equals("ahead");
        boolean follow = runsAhead || arguments[0].equals("follow");
        Clock cpu = scheduler.clock(Long.parseLong(arguments[1]));
        cpu.start(runsAhead ? new AheadCpu(cpu) : new Cpu(cpu));
        for (int i = 2; i < arguments.length; i++) {
            Clock clock = scheduler.clock(Long.parseLong(arguments[i]));
            clock.start(follow ? new Follower(clock, cpu, i) : chip(clock, i));
        }
        int sleepers = follow || arguments[0].equals("step") ? 0 : Integer.parseInt(arguments[0]);
        for (int i = 0; i < sleepers; i++) {
            Clock clock = scheduler.clock(1_000_000);
            clock.start(new Sleeper(clock, 16_000 + 97 * i));
        }

        long best = Long.MAX_VALUE, allocated = 0;
        for (long run = 1; run <= RUNS; run++) {
            long bytes = allocatedBytes(), start = System.nanoTime();
            scheduler.runUntil(cpu, run * CYCLES);
            best = Math.min(best, System.nanoTime() - start);
            allocated = allocatedBytes() - bytes;
        }
        System.out.println(best * 100 / CYCLES / 100.0 + " ns a cycle, checksum " + sum);
        if (Boolean.getBoolean("allocation")) System.out.println(allocated + " bytes allocated in the last run");
    }

    private static long allocatedBytes() {
        return Boolean.getBoolean("allocation") ? Allocation.THREADS.getCurrentThreadAllocatedBytes() : 0;
    }

    /** Only HotSpot has this. */
    private static final class Allocation {
        static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    }

    public static void main(String[] arguments) {
        new Chips().measure(arguments);
    }
}
