package org.serialthreads.context;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;

/** Runs each thread on a virtual thread, which hands a token straight to the next one. */
public final class SerialThreadExecutor {
    private static SerialThreadExecutor running;
    private static volatile Thread token;

    private final Thread[] ring;
    private final Thread caller = Thread.currentThread();
    private int turn;
    private int roundsLeft;

    public SerialThreadExecutor(IRunnable... threads) throws ReflectiveOperationException {
        // Reflection lets this compile on JDK 17.
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        ThreadFactory factory = (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
        ring = new Thread[threads.length];
        for (int i = 0; i < ring.length; i++) {
            IRunnable thread = threads[i];
            ring[i] = factory.newThread(() -> {
                awaitToken();
                thread.run();
            });
            ring[i].start();
        }
    }

    public void execute(int rounds) {
        running = this;
        roundsLeft = rounds;
        handTo(ring[0]);
    }

    public static void pause() {
        handTo(running.successor());
    }

    private Thread successor() {
        turn = (turn + 1) % ring.length;
        return turn == 0 && --roundsLeft == 0 ? caller : ring[turn];
    }

    private static void handTo(Thread next) {
        token = next;
        LockSupport.unpark(next);
        awaitToken();
    }

    private static void awaitToken() {
        while (token != Thread.currentThread()) LockSupport.park();
    }
}
