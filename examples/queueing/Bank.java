import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import org.serialthreads.Interruptible;
import org.serialthreads.context.IRunnable;
import org.serialthreads.context.SerialThread;
import org.serialthreads.time.Clock;
import org.serialthreads.time.Scheduler;
import org.serialthreads.time.Signal;

/** Customers queue for two counters, and lose patience. At the end, a fire alarm sends everyone out. A cycle is a second. */
public final class Bank {
    private static final int PATIENCE = 240, ALARM = 8 * 3600;

    private final Scheduler scheduler = new Scheduler();
    private final Random random = new Random(1);
    private final Resource counters = new Resource(2);
    private final Queue<SerialThread> inside = new ArrayDeque<>();
    private int served, gaveUp, sentOut;

    /** Hands out its units in the order of arrival. */
    private final class Resource {
        private final Queue<Signal> waiting = new ArrayDeque<>();
        private int free;

        Resource(int units) {
            free = units;
        }

        /** Returns false if it takes too long. */
        @Interruptible
        boolean acquire(Clock clock, long patience) {
            if (free > 0) {
                free--;
                return true;
            }
            Signal turn = scheduler.signal();
            waiting.add(turn);
            try {
                return clock.await(turn, patience);
            } finally {
                waiting.remove(turn);
            }
        }

        void release() {
            if (waiting.isEmpty()) free++;
            else waiting.remove().raise();
        }
    }

    private final class Customer implements IRunnable {
        private final Clock clock = scheduler.clock(1);

        @Override
        public void run() {
            try {
                if (counters.acquire(clock, PATIENCE)) beServed();
                else gaveUp++;
            } finally {
                inside.remove(SerialThread.of(this));
            }
        }

        @Interruptible
        private void beServed() {
            try {
                clock.tick(60 + random.nextInt(300));
                served++;
            } finally {
                counters.release();
            }
        }
    }

    @Interruptible
    private void letIn(Clock door) {
        while (true) {
            Customer customer = new Customer();
            inside.add(customer.clock.start(customer));
            door.tick(random.nextInt(200));
        }
    }

    @Interruptible
    private void soundAlarm(Clock alarm, SerialThread door) {
        alarm.tick(ALARM);
        door.cancel();
        for (; !inside.isEmpty(); sentOut++) inside.peek().cancel();
    }

    private void simulate() {
        Clock door = scheduler.clock(1), alarm = scheduler.clock(1);
        SerialThread arrivals = door.start(() -> letIn(door));
        alarm.start(() -> soundAlarm(alarm, arrivals));
        System.out.println(scheduler.run() + ": " + served + " served, " + gaveUp + " gave up, " + sentOut + " sent out");
    }

    public static void main(String[] arguments) {
        new Bank().simulate();
    }
}
