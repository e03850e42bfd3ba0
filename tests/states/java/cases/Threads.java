package cases;

import java.util.*;
import kit.Case;
import org.serialthreads.Interrupt;
import org.serialthreads.Interruptible;
import org.serialthreads.context.*;
import org.serialthreads.time.*;

/** Suspended threads. The sample files hold their frames, so the code that can still run must stay as it is. */
public final class Threads {
    @Interrupt
    static void tick() {}

    interface Action {
        @Interruptible int apply(int value);
    }

    static final class Talker implements IRunnable {
        final StringBuilder said;

        Talker(StringBuilder said) {
            this.said = said;
        }

        @Interruptible
        long deep(int depth, double scale) {
            if (depth == 0) return 1;
            float half = depth / 2f;
            tick();
            said.append(half).append(' ');
            return (long) (scale * depth) + deep(depth - 1, scale * 1.5);
        }

        public void run() {
            for (;;) said.append(deep(4, 1e10)).append(' ');
        }
    }

    public static final class Executor extends Case {
        final StringBuilder said = new StringBuilder();
        final Map<String, Integer> map = new TreeMap<>(Map.of("a", 1, "b", 2, "c", 3));
        final SerialThreadExecutor executor = new SerialThreadExecutor(
                new Talker(said), this::loop, this::fail, this::call);

        @Interruptible
        void loop() {
            for (int n : new ArrayList<>(List.of(1, 2, 3))) {
                for (Map.Entry<String, Integer> entry : map.entrySet()) {
                    tick();
                    said.append(entry.getKey()).append(entry.setValue(entry.getValue() + n));
                }
            }
        }

        @Interruptible
        void fail() {
            for (;;) {
                try {
                    try {
                        throw new Data.Fault(steps);
                    } finally {
                        for (int i = 0; i < 4; i++) tick();
                    }
                } catch (Data.Fault fault) {
                    said.append(fault.getMessage());
                }
            }
        }

        @Interruptible
        void call() {
            int[] total = {0};
            int factor = steps + 7;
            Action add = value -> {
                tick();
                return total[0] += value * factor;
            }
            , negate = value -> {
                tick();
                return -value;
            };
            java.util.function.IntUnaryOperator plain = value -> value + total[0] + factor;
            for (;;) said.append(plain.applyAsInt(negate.apply(add.apply(3))));
        }

        protected String step() {
            executor.execute(1);
            return said + " " + map;
        }
    }

    public static final class Managers extends Case {
        final StringBuilder said = new StringBuilder();
        ChainedRunnable link;
        SerialThreadManager manager;
        SerialThread thread;

        protected String step() {
            if (link == null) {
                link = ChainedRunnable.chain(new Talker(said), new Talker(said), new Talker(said))[0];
                manager = new SimpleSerialThreadManager(new Talker(said));
            }
            link = link.run().run();
            manager.execute(1);
            String seen = said + " " + (thread == link.next.thread) + (link.thread == link.runnable.getThread());
            thread = link.thread;
            return seen;
        }
    }

    public static final class Clocks extends Case {
        final StringBuilder said = new StringBuilder();
        final Scheduler scheduler = new Scheduler();
        final Clock fast = scheduler.clock(21_477_272, 6), slow = scheduler.clock(1_024_000);
        final Signal line = scheduler.signal();

        Clocks() {
            fast.start(this::raise);
            slow.start(this::listen);
        }

        @Interruptible
        void raise() {
            for (int n = 1;; n++) {
                fast.tick(5 + n % 7);
                line.raise();
                // Each restore has to make this clock and its thread anew.
                if (n == 2) startLate(scheduler.clock(777_777));
            }
        }

        void startLate(Clock late) {
            late.start(() -> {
                for (int n = 0;; n++) {
                    late.tick(2);
                    said.append(" late ").append(n);
                }
            });
        }

        @Interruptible
        void listen() {
            for (;;) said.append(slow.await(line, 2) ? " heard " : " missed ").append(slow.cycles());
        }

        protected String step() {
            scheduler.runUntil(fast, 13L * (steps + 1));
            return said + " " + fast.cycles();
        }
    }

    public static final class Generators extends Case {
        final Generator<Long> fibonacci = new Generator<Long>() {
            public void run() {
                for (long a = 1, b = 2;; b += a, a = b - a) emit(a);
            }
        };
        final Iterator<Long> first = fibonacci.iterator();
        Iterator<Long> second;

        protected String step() {
            if (steps == 1) second = fibonacci.iterator();
            return first.next() + " " + first.hasNext() + (second == null ? 0 : second.next());
        }
    }
}
