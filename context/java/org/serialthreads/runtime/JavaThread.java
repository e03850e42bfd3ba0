package org.serialthreads.runtime;

import java.util.Arrays;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import org.serialthreads.context.IRunnable;
import org.serialthreads.context.ThreadCancelledError;
import org.serialthreads.context.ThreadFinishedException;

/** A thread of the {@code threads} strategy. It runs on a Java thread of its own, while whoever steps it waits. */
public final class JavaThread extends Strand {
    /** Set while this Java thread is in {@link #runToEnd}. */
    private static final ThreadLocal<Boolean> PASSES = new ThreadLocal<>();
    /** A step from a static initialiser that takes longer is taken to wait for that class. */
    private static final long SECONDS_IN_INITIALISER = 5;

    /** Not null from the first step to the end of run(). */
    private Worker worker;
    private ThreadCancelledError cancellation;

    private JavaThread(IRunnable runnable) {
        super(runnable);
    }

    /** A thread for a runnable that was rewritten with that strategy. */
    public static Strand create(Woven runnable) {
        return new JavaThread(runnable);
    }

    /** Such a runnable cannot be rewritten. Groovy makes one of a closure. */
    static boolean isProxy(IRunnable runnable) {
        return runnable.getClass().getSuperclass().getName().equals("java.lang.reflect.Proxy");
    }

    /** A class of its own, as the embedded VM's core library has no weak map. */
    private static final class Proxies {
        /** A proxy has no field for its thread. A worker keeps that of a suspended proxy alive. */
        static final Set<JavaThread> THREADS = Collections.newSetFromMap(new WeakHashMap<JavaThread, Boolean>());
    }

    static synchronized Strand ofProxy(IRunnable proxy) {
        for (JavaThread known : Proxies.THREADS) {
            if (known.runnable() == proxy) return known;
        }
        JavaThread thread = new JavaThread(proxy);
        Proxies.THREADS.add(thread);
        return thread;
    }

    /** It stays on the caller's Java thread, which may hold a lock, such as that of a class in its initialisation. */
    @Override
    public void runToEnd() {
        Boolean outer = PASSES.get();
        PASSES.set(true);
        Ambient.get().passing++;
        try {
            runnable().run();
        } catch (ThreadFinishedException end) {
            if (end.getThread() != null) throw end;
        } finally {
            Ambient.get().endPassing();
            PASSES.set(outer);
        }
    }

    /** The body of an interrupt with this name. It throws on any other Java thread. */
    public static void pause(String interrupt) {
        checkCanPause(interrupt);
        if (PASSES.get() != null) return;
        Worker worker = (Worker) Thread.currentThread();
        worker.handOver(worker.outcomes, Boolean.TRUE);
        worker.awaitStep();
    }

    /** Throws if {@link #pause} would. */
    public static void checkCanPause(String interrupt) {
        if (!(Thread.currentThread() instanceof Worker) && PASSES.get() == null) throw Faults.lostYield(interrupt);
    }

    private static final class Worker extends Thread {
        /** The stepper's {@link Ambient}, perhaps followed by an error to throw. */
        final SynchronousQueue<Object[]> steps = new SynchronousQueue<>();
        /** Whether run() has yielded, or what it has thrown. */
        final SynchronousQueue<Object> outcomes = new SynchronousQueue<>();
        private final JavaThread serial;

        Worker(JavaThread serial) {
            super(serial.getName());
            this.serial = serial;
            setDaemon(true);
        }

        @Override
        public void run() {
            Object outcome = Boolean.FALSE;
            try {
                awaitStep();
                serial.runnable().run();
            } catch (Throwable failure) {
                outcome = failure;
            }
            handOver(outcomes, outcome);
        }

        void awaitStep() {
            Object[] step = receive(steps, Long.MAX_VALUE);
            Ambient.borrow((Ambient) step[0]);
            if (step[1] != null) throw (Error) step[1];
        }

        /** An interrupt of either Java thread is kept for later, since two threads must never run at once. */
        <T> void handOver(SynchronousQueue<T> queue, T message) {
            try {
                queue.put(message);
            } catch (InterruptedException e) {
                handOver(queue, message);
                currentThread().interrupt();
            }
        }

        <T> T receive(SynchronousQueue<T> queue, long seconds) {
            try {
                return queue.poll(seconds, TimeUnit.SECONDS);
            } catch (InterruptedException e) {
                T message = receive(queue, seconds);
                currentThread().interrupt();
                return message;
            }
        }
    }

    @Override
    public boolean turn() {
        begin();
        try {
            return end(!isCancelled() && runToYield());
        } catch (Throwable failure) {
            throw Strand.<Error>rethrow(fail(failure));
        }
    }

    private boolean runToYield() {
        if (worker == null) {
            worker = new Worker(this);
            worker.start();
            state = 1;
        }
        Object[] step = {Ambient.get(), cancellation};
        cancellation = null;
        worker.handOver(worker.steps, step);
        Object outcome = awaitOutcome();
        if (outcome instanceof Throwable) throw Strand.<Error>rethrow(outcome);
        return (Boolean) outcome;
    }

    /** Another Java thread cannot use a class while this one initialises it, and would wait for ever. */
    private Object awaitOutcome() {
        Object outcome = worker.receive(worker.outcomes, SECONDS_IN_INITIALISER);
        if (outcome != null) return outcome;
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getMethodName().equals("<clinit>")) throw Faults.stuckInInitialiser(this, frame.getClassName());
        }
        return worker.receive(worker.outcomes, Long.MAX_VALUE);
    }

    @Override
    boolean aim(ThreadCancelledError error) {
        cancellation = error;
        return true;
    }

    /** A suspended Java thread cannot end without running its handlers, so it stays parked. */
    @Override
    protected void forget() {
        worker = null;
    }

    @Override
    public StackTraceElement[] getStackTrace() {
        StackTraceElement[] trace = worker == null ? new StackTraceElement[0] : worker.getStackTrace();
        for (int i = 0; i < trace.length; i++) {
            // The next frame is the interrupt, and the last is the worker's own.
            if (Lead.is(trace[i], JavaThread.class, "pause")) return Arrays.copyOfRange(trace, Math.min(i + 2, trace.length - 1), trace.length - 1);
        }
        return new StackTraceElement[0];
    }

    @Override
    public Strand another() {
        return new JavaThread(runnable());
    }

    @Override
    protected void trace(Trace trace) {
        throw new IllegalStateException("The thread " + getName() + " is a real Java thread, whose place cannot be saved or"
                + " restored. Rewrite with another strategy than `threads`.");
    }

    @Override
    Slots firstFrame() {
        return null;
    }

    @Override
    Slots makeFirstFrame() {
        return null;
    }
}
