import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import org.serialthreads.context.IRunnable;
import org.serialthreads.time.Clock;
import org.serialthreads.time.Scheduler;

/**
 * The hold model: each process sleeps for random times. It prints the best time for an event, the memory, and a checksum.
 *
 * <p>Arguments: {@code scheduler}, {@code virtual} (Java 21) or {@code queue}, and the number of processes.
 */
public final class Processes {
    private static final int LONGEST_SLEEP = 1 << 20, EVENTS = 1_000_000, RUNS = 8;

    private static long sum, events;

    private interface Model {
        void runUntil(long time) throws InterruptedException;
    }

    /** Takes note of an event, and gives the process's next random number. */
    private static int wake(int state) {
        sum = sum * 31 + state;
        events++;
        return state * 1664525 + 1013904223;
    }

    private static int sleep(int state) {
        return 1 + (state >>> 12);
    }

    private static int seed(int process) {
        return process * 0x9E3779B9;
    }

    private static final class Process implements IRunnable {
        private final Clock clock;
        private final int seed;

        Process(Clock clock, int seed) {
            this.clock = clock;
            this.seed = seed;
        }

        @Override
        public void run() {
            for (int state = seed; ; state = wake(state)) clock.tick(sleep(state));
        }
    }

    private static Model onScheduler(int count) {
        Scheduler scheduler = new Scheduler();
        for (int i = 0; i < count; i++) {
            Clock clock = scheduler.clock(1_000_000);
            clock.start(new Process(clock, seed(i)));
        }
        Clock time = scheduler.clock(1_000_000);
        return end -> scheduler.runUntil(time, end);
    }

    /** A process as the two other models queue it. */
    private static final class Event {
        static final Comparator<Event> ORDER = (a, b) -> a.time != b.time ? Long.compare(a.time, b.time) : a.number - b.number;

        int number, state;
        long time;
        Thread thread;
        volatile boolean hasTurn;
    }

    private static PriorityQueue<Event> queueOf(int count) {
        PriorityQueue<Event> queue = new PriorityQueue<>(Event.ORDER);
        for (int i = 0; i < count; i++) {
            Event event = new Event();
            event.number = i;
            event.state = seed(i);
            event.time = sleep(event.state);
            queue.add(event);
        }
        return queue;
    }

    /** State machines that are written by hand. */
    private static Model onQueue(int count) {
        PriorityQueue<Event> queue = queueOf(count);
        return end -> {
            while (queue.peek().time < end) {
                Event event = queue.poll();
                event.state = wake(event.state);
                event.time += sleep(event.state);
                queue.add(event);
            }
        };
    }

    /** Each process hands the turn straight to the next. */
    private static final class OnVirtualThreads implements Model {
        private final PriorityQueue<Event> queue;
        private final Event main = new Event();

        OnVirtualThreads(int count) throws ReflectiveOperationException {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            ThreadFactory factory = (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
            main.thread = Thread.currentThread();
            queue = queueOf(count);
            for (Event event : queue) (event.thread = factory.newThread(() -> process(event))).start();
        }

        private void process(Event own) {
            for (int state = own.state; ; handOver()) {
                awaitTurn(own);
                state = wake(state);
                own.time += sleep(state);
                queue.add(own);
            }
        }

        private void handOver() {
            Event next = queue.peek().time < main.time ? queue.poll() : main;
            next.hasTurn = true;
            LockSupport.unpark(next.thread);
        }

        private static void awaitTurn(Event own) {
            while (!own.hasTurn) LockSupport.park();
            own.hasTurn = false;
        }

        @Override
        public void runUntil(long time) {
            main.time = time;
            handOver();
            awaitTurn(main);
        }
    }

    private static long usedBytes() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    public static void main(String[] arguments) throws ReflectiveOperationException, InterruptedException {
        int count = Integer.parseInt(arguments[1]);
        long before = usedBytes(), best = Long.MAX_VALUE;
        Model model = switch (arguments[0]) {
            case "scheduler" -> onScheduler(count);
            case "queue" -> onQueue(count);
            default -> new OnVirtualThreads(count);
        };
        for (long run = 1; run <= RUNS; run++) {
            long first = events, start = System.nanoTime();
            model.runUntil(run * EVENTS * (LONGEST_SLEEP / 2) / count);
            best = Math.min(best, (System.nanoTime() - start) * 10 / (events - first));
        }
        long bytes = (usedBytes() - before) / count;
        model.runUntil(0);
        System.out.println(best / 10.0 + " ns an event, checksum " + sum + ", " + bytes + " bytes a process");
    }
}
