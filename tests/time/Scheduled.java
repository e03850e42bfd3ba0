import org.serialthreads.Interrupt;
import org.serialthreads.Interruptible;
import org.serialthreads.context.IRunnable;
import org.serialthreads.context.SerialThread;
import org.serialthreads.time.Clock;
import org.serialthreads.time.Outcome;
import org.serialthreads.time.Scheduler;
import org.serialthreads.time.Signal;

/** The machine on the product's scheduler. */
final class Scheduled extends Machine {
    private final Scheduler scheduler = new Scheduler();
    private final Signal[] signals = new Signal[Script.SIGNALS];
    private final Chip[] chips = new Chip[scripts.length];
    private final Clock lines;

    Scheduled(long seed) {
        super(seed);
        for (int i = 0; i < signals.length; i++) signals[i] = scheduler.signal();
        for (int i = 0; i < chips.length; i++) chips[i] = i == seed % 4 ? new Leading(i) : new Chip(i);
        for (Chip chip : chips) chip.start();
        lines = scheduler.clock(FRAME_RATE);
    }

    @Interrupt
    static void pause() {}

    class Chip implements IRunnable {
        final int number;
        final Clock clock;
        boolean hasThread, hasSlept;

        Chip(int number) {
            this.number = number;
            clock = scheduler.clock(rates[number][0], rates[number][1]);
        }

        void start() {
            hasThread = true;
            clock.start(this);
        }

        @Interruptible
        final void sleepOnce() {
            if (hasSlept) return;
            hasSlept = true;
            clock.tick(sleep(number));
        }

        public void run() {
            sleepOnce();
            while (act()) {}
        }

        @Interruptible
        final boolean act() {
            if (!next(number, clock.cycles())) return hasThread = false;
            Script script = scripts[number];
            Chip other = chips[script.other];
            switch (script.action) {
                case TICK -> clock.tick(script.count);
                case YIELD -> pause();
                case SYNC -> clock.sync();
                case SYNC_OTHER -> {
                    if (other != this && other.hasThread) clock.sync(other.clock);
                }
                case AWAIT -> clock.await(signals[script.signal]);
                case AWAIT_TIMED -> note(number, 0, clock.await(signals[script.signal], script.count));
                default -> actPlainly(script, other);
            }
            return true;
        }

        @Interruptible
        private void tickTwice(long count) {
            clock.tick(count / 2);
            clock.tick(count - count / 2);
        }

        private void actPlainly(Script script, Chip other) {
            boolean isControlled = other != this && other.hasThread;
            switch (script.action) {
                case ADVANCE -> {
                    if (script.signal > 0) clock.advance(script.count);
                    else SerialThread.runToEnd(() -> tickTwice(script.count));
                }
                case RAISE -> raise(script.signal);
                case SET_RATE -> {
                    long[] rate = script.rate(family);
                    if (other.hasSlept) other.clock.setRate(rate[0], rate[1]);
                }
                case LOOK -> note(other.number, other.clock.cycles(), "seen");
                case RESET -> {
                    if (isControlled) SerialThread.of(other).reset();
                }
                case CANCEL -> {
                    if (isControlled) SerialThread.of(other).cancel();
                    other.hasThread &= !isControlled;
                }
                case START -> {
                    if (!other.hasThread) other.start();
                }
                default -> scheduler.stop();
            }
        }
    }

    /** It has enough yields to lead. */
    final class Leading extends Chip {
        Leading(int number) {
            super(number);
        }

        @Override
        public void run() {
            sleepOnce();
            while (act() && act() && act() && act() && act() && act() && act() && act()) {}
        }
    }

    @Override
    void runUntil(long line) {
        while (scheduler.runUntil(lines, line) == Outcome.STOPPED) {}
    }

    @Override
    long cycles(int chip) {
        return chips[chip].clock.cycles();
    }

    @Override
    void raise(int signal) {
        signals[signal].raise();
    }
}
