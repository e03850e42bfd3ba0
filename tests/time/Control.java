import java.util.ArrayList;
import java.util.List;
import org.serialthreads.Interrupt;
import org.serialthreads.Interruptible;
import org.serialthreads.context.Computation;
import org.serialthreads.context.Generator;
import org.serialthreads.context.IRunnable;
import org.serialthreads.context.SerialThread;
import org.serialthreads.context.SerialThreadExecutor;
import org.serialthreads.context.SerialThreadManager;
import org.serialthreads.context.SimpleSerialThreadManager;
import org.serialthreads.context.ThreadCancelledError;
import org.serialthreads.time.Clock;
import org.serialthreads.time.Outcome;
import org.serialthreads.time.Scheduler;
import org.serialthreads.time.Signal;

/** The handle on a thread, executors that change, and misuse. It prints "ok" under every strategy, or throws. */
final class Control {
    private static final List<Object> LOG = new ArrayList<>();

    @Interrupt
    static void tick() {}

    static void say(Object what) {
        LOG.add(what);
    }

    static void expect(String expected) {
        if (!LOG.toString().equals("[" + expected + "]")) throw new AssertionError(LOG + " is not [" + expected + "]");
        LOG.clear();
    }

    static void refuses(String message, Runnable action) {
        try {
            action.run();
        } catch (IllegalStateException | IllegalArgumentException | ArithmeticException e) {
            if (e.getMessage().contains(message)) return;
            throw e;
        }
        throw new AssertionError("nothing said: " + message);
    }

    static void states() {
        SerialThread[] own = new SerialThread[1];
        SerialThread thread = own[0] = SerialThread.of(() -> {
            say(own[0].state());
            tick();
            refuses("while it is in one", () -> own[0].step());
            refuses("be reset", () -> own[0].reset());
        });
        say(thread.state());
        say(thread.step());
        say(thread.state());
        say(thread.step());
        say(thread.state());
        thread.step();
        thread.reset();
        say(thread.state());
        expect("NEW, RUNNING, true, SUSPENDED, false, FINISHED, RUNNING, NEW");

        SerialThread failing = SerialThread.of(() -> {
            throw new IllegalStateException("broken");
        });
        refuses("broken", failing::step);
        say(failing.state());
        expect("FAILED");
    }

    @Interruptible
    static int dive(int depth, String name) {
        if (depth == 0) {
            tick();
            return 0;
        }
        if (depth % 2 == 0) return dive(depth - 1, name) + 1;
        try {
            return dive(depth - 1, name) + 1;
        } finally {
            tick();
            say(name + depth);
        }
    }

    @Interruptible
    static void endsInItsYield(int value) {
        try {
            tick();
        } finally {
            say(value);
        }
    }

    static final class Waiter implements IRunnable {
        public void run() {
            int i = 0;
            try {
                for (; i < 1000; i++) tick();
            } catch (ThreadCancelledError e) {
                say("after " + i);
                throw e;
            }
        }
    }

    static final class Idler implements IRunnable {
        public void run() {
            try (AutoCloseable resource = () -> say("closed")) {
                for (int i = 0; i < 1000; i++) tick();
            } catch (Exception e) {
                say("an error is no exception");
            }
        }
    }

    static void cancelAfter(int steps, IRunnable code, String expected) {
        SerialThread thread = SerialThread.of(code);
        for (int i = 0; i < steps; i++) thread.step();
        thread.cancel();
        say(thread.state());
        say(thread.step());
        expect(expected + "CANCELLED, false");
        thread.reset();
        say(thread.step());
        expect("true");
    }

    static void cancelling() {
        cancelAfter(0, () -> endsInItsYield(1), "");
        cancelAfter(1, () -> endsInItsYield(7), "7, ");
        cancelAfter(1, () -> dive(6, "a"), "a1, a3, a5, ");
        cancelAfter(3, () -> dive(6, "b"), "b1, b5, ");
        cancelAfter(5, new Waiter(), "after 4, ");
        cancelAfter(5, new Idler(), "closed, ");
        cancelAfter(1, () -> dive(0, "c"), "");

        SerialThread[] own = new SerialThread[1];
        own[0] = SerialThread.of(() -> {
            try {
                own[0].cancel();
            } finally {
                say("unwound");
            }
        });
        say(own[0].step());
        say(own[0].state());
        expect("unwound, false, CANCELLED");
    }

    @Interruptible
    static int read(int address) {
        tick();
        return address + 1;
    }

    static final class Reading implements Computation<String> {
        public String compute() {
            return "read " + read(2);
        }
    }

    static void runningToEnd() {
        int value = SerialThread.runToEnd(() -> read(read(40)));
        say(value);
        say(SerialThread.runToEnd(new Reading()));
        SerialThread.runToEnd(() -> endsInItsYield(3));
        SerialThread outer = SerialThread.of(() -> say(SerialThread.runToEnd(() -> read(8))));
        say(outer.step());
        for (int number : new Generator<Integer>() {
            public void run() {
                emit(read(4));
            }
        }) say(number);
        expect("42, read 3, 3, 9, false, 5");
    }

    static IRunnable counter(String name, int steps) {
        return () -> {
            for (int i = 0; i < steps; i++) {
                say(name + i);
                tick();
            }
        };
    }

    static void changingExecutors() {
        SerialThreadExecutor[] executor = new SerialThreadExecutor[1];
        IRunnable first = counter("a", 9), late = counter("c", 2);
        IRunnable changer = () -> {
            executor[0].add(late);
            tick();
            say(executor[0].remove(first));
            for (;;) tick();
        };
        executor[0] = new SerialThreadExecutor(first, changer);
        executor[0].execute();
        say(executor[0].ended() == SerialThread.of(late));
        executor[0].remove(late);
        executor[0].add(first);
        executor[0].execute(1);
        say(executor[0].ended());
        expect("a0, c0, a1, true, c1, true, a2, null");

        SerialThread.of(first).cancel();
        executor[0].execute(2);
        say(executor[0].ended());
        SerialThread.of(first).reset();
        executor[0].execute(1);
        SerialThread.of(first).cancel();
        SerialThread.of(changer).cancel();
        executor[0].execute();
        IRunnable[] asking = new IRunnable[1];
        asking[0] = () -> say(SerialThreadManager.getThread().getRunnable() == asking[0]);
        new SimpleSerialThreadManager(asking[0]).execute();
        expect("null, a0, true");
    }

    static void misuse() {
        Scheduler scheduler = new Scheduler();
        Clock own = scheduler.clock(10), other = scheduler.clock(20);
        refuses("must be positive", () -> scheduler.clock(0));
        SerialThread sleeper = other.start(() -> other.tick(1000));
        refuses("has the thread", () -> other.start(counter("a", 1)));
        refuses("only its scheduler can step", sleeper::step);
        refuses("only its scheduler can step", () -> new SerialThreadExecutor(sleeper.getRunnable()));
        own.start(() -> other.tick(1));
        refuses("on its own clock", scheduler::run);
        own.start(() -> own.tick(-1));
        refuses("must not be negative", scheduler::run);
        own.start(() -> own.tick(Long.MAX_VALUE));
        refuses("await a signal", scheduler::run);
        own.start(scheduler::run);
        refuses("in a step of its own", scheduler::run);
        own.start(() -> own.await(new Scheduler().signal()));
        refuses("another scheduler", scheduler::run);
        say(scheduler.run() == Outcome.FINISHED);
        say(other.cycles());
        expect("true, 1000");
    }

    static final class Stuck implements IRunnable {
        final Clock clock;
        final Signal signal;

        Stuck(Clock clock, Signal signal) {
            this.clock = clock;
            this.signal = signal;
        }

        public void run() {
            clock.await(signal);
            say(clock.cycles());
        }
    }

    static void deadlocks() {
        Scheduler scheduler = new Scheduler();
        Clock clock = scheduler.clock(1000), slow = scheduler.clock(3);
        Signal signal = scheduler.signal();
        SerialThread stuck = clock.start(new Stuck(clock, signal));
        scheduler.stop();
        say(scheduler.run());
        Outcome outcome = scheduler.run();
        say(outcome.isDeadlock());
        say(stuck.state());
        StackTraceElement place = stuck.getStackTrace()[0];
        say(place.getLineNumber() > 0 && outcome.toString().equals("deadlock\n    Stuck waits at " + place));
        scheduler.runUntil(slow, 1);
        signal.raise();
        say(scheduler.run());
        expect("stopped, true, WAITING, true, 334, finished");
    }

    static void passingTime() {
        Scheduler scheduler = new Scheduler();
        Clock clock = scheduler.clock(1000);
        clock.start(() -> {
            SerialThread.runToEnd(() -> clock.tick(5));
            say(clock.cycles());
            tick();
            say(clock.cycles());
        });
        scheduler.run();
        expect("5, 6");
    }

    static final class Ticking implements IRunnable {
        final Clock clock;
        int count;

        Ticking(Clock clock) {
            this.clock = clock;
        }

        public void run() {
            for (; ; count++) clock.tick(1);
        }
    }

    static void ratesAhead() {
        Scheduler scheduler = new Scheduler();
        Clock cpu = scheduler.clock(1000), video = scheduler.clock(1000);
        cpu.start(() -> {
            cpu.advance(1000);
            cpu.setRate(2000);
            cpu.tick(1000);
        });
        video.start(new Ticking(video));
        for (int cycle : new int[] {100, 200, 1200}) {
            scheduler.runUntil(cpu, cycle);
            say(video.cycles());
        }
        expect("100, 200, 1100");
    }

    static void lookingTakesNoTime() {
        Scheduler scheduler = new Scheduler();
        Clock clock = scheduler.clock(1000), sleeping = scheduler.clock(1000);
        Signal signal = scheduler.signal();
        SerialThread sleeper = sleeping.start(() -> {
            try {
                say(sleeping.cycles());
                sleeping.tick(1_000_000);
            } finally {
                sleeping.tick(500);
            }
        });
        clock.start(() -> say(clock.await(signal, 1000) + " at " + clock.cycles()));
        scheduler.runUntil(clock, 10);
        scheduler.stop();
        scheduler.run();
        signal.raise();
        say(SerialThread.runToEnd(() -> clock.await(signal, 5)));
        sleeper.cancel();
        sleeper.reset();
        scheduler.runUntil(clock, 20);
        expect("0, false, true at 10, 10");
    }

    @org.serialthreads.Executor
    static void stepByHand(Ticking runnable) {
        runnable.run();
    }

    static void onlyItsSchedulerStepsAThread() {
        Scheduler scheduler = new Scheduler();
        Ticking ticking = new Ticking(scheduler.clock(1));
        SerialThreadExecutor executor = new SerialThreadExecutor(ticking);
        executor.execute(1);
        ticking.clock.start(ticking);
        refuses("only its scheduler can step", () -> executor.execute(1));
        refuses("only its scheduler can step", () -> stepByHand(ticking));
        refuses("outside a run", () -> SerialThread.of(() -> ticking.clock.tick(1)).step());

        Clock clock = scheduler.clock(1);
        clock.start(() -> {
            Scheduler inner = new Scheduler();
            inner.clock(1).start(() -> clock.tick(0));
            refuses("another scheduler", inner::run);
            refuses("would never end", () -> new Generator<Object>() {
                public void run() {
                    clock.await(scheduler.signal());
                }
            }.iterator().hasNext());
            clock.tick(1);
            say("went on");
        });
        scheduler.runUntil(clock, 5);
        expect("went on");
    }

    static void aNewThreadHasTheLastTurn() {
        IRunnable[] threads = new IRunnable[12];
        for (int i = 0; i < threads.length; i++) threads[i] = counter(i == 0 ? "a" : "", i == 10 ? 0 : 9);
        SerialThreadExecutor executor = new SerialThreadExecutor(threads);
        executor.execute(1);
        executor.remove(threads[11]);
        executor.add(counter("x", 9));
        LOG.clear();
        executor.execute(1);
        say(LOG.remove(0));
        LOG.subList(0, LOG.size() - 1).clear();
        expect("a1");
    }

    static final class Early {
        static final int VALUE = SerialThread.runToEnd(() -> read(6));
    }

    public static void main(String[] arguments) {
        states();
        cancelling();
        runningToEnd();
        changingExecutors();
        misuse();
        deadlocks();
        passingTime();
        ratesAhead();
        lookingTakesNoTime();
        onlyItsSchedulerStepsAThread();
        aNewThreadHasTheLastTurn();
        say(Early.VALUE);
        expect("7");
        System.out.println("ok");
    }
}
