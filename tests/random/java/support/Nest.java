package support;

import java.util.HashMap;
import java.util.Map;
import org.serialthreads.context.IRunnable;
import org.serialthreads.context.SerialThreadExecutor;

/** Keeps the threads that serial threads step, by the place in the program that does so. */
public final class Nest {
    private static final Map<String, IRunnable[]> THREADS = new HashMap<>();
    private static final Map<String, SerialThreadExecutor> EXECUTORS = new HashMap<>();
    static boolean entered;
    private static int roundsLeft;

    private Nest() {}

    static void reset() {
        THREADS.clear();
        EXECUTORS.clear();
        entered = false;
        roundsLeft = 600;
    }

    static void close() {
        roundsLeft = 0;
    }

    /** One at a time, so that no thread is stepped while it runs. */
    public static boolean enter(int rounds) {
        if (entered || rounds > roundsLeft) return false;
        roundsLeft -= rounds;
        return entered = true;
    }

    public static void leave() {
        entered = false;
    }

    public static IRunnable[] threads(String site, IRunnable[] atFirst) {
        return THREADS.computeIfAbsent(site, unused -> atFirst);
    }

    public static SerialThreadExecutor executor(String site, IRunnable[] atFirst) {
        return EXECUTORS.computeIfAbsent(site, unused -> Log.engine.executor(atFirst));
    }
}
