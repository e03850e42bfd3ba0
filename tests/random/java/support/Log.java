package support;

import java.util.IdentityHashMap;
import java.util.Map;
import org.serialthreads.context.IRunnable;
import org.serialthreads.context.SerialThreadExecutor;
import org.serialthreads.context.ThreadFinishedException;

/** Records all that a program does, and gives it values that depend on the order of events. */
public final class Log {
    private static final int ROUNDS = 24;
    private static final int LONGEST = 20_000;

    private static boolean onOracle;
    private static StringBuilder text;
    private static int count;
    private static int fuel;
    private static int round;
    private static int threadCount;
    private static final Map<IRunnable, SerialThreadExecutor> EXECUTORS = new IdentityHashMap<>();

    private Log() {}

    public static String record(String program, boolean oracle, Runnable handOff) {
        onOracle = oracle;
        Pause.handOff = handOff;
        text = new StringBuilder();
        count = round = 0;
        threadCount = 1;
        fuel = 60;
        try {
            ((Runnable) Class.forName(program + ".Main").getDeclaredConstructor().newInstance()).run();
        } catch (Throwable e) {
            ended(e);
        }
        String recorded = text.toString();
        if (oracle) endThreads();
        EXECUTORS.clear();
        return recorded;
    }

    /** Each of the oracle's real threads runs on to its next yield, and fails there. */
    private static void endThreads() {
        Pause.handOff = () -> {
            throw new AssertionError("over");
        };
        fuel = 0;
        for (SerialThreadExecutor executor : EXECUTORS.values().toArray(new SerialThreadExecutor[0])) {
            for (int i = 0; i < threadCount; i++) {
                try {
                    executor.execute(1);
                } catch (Throwable expected) {
                    continue;
                }
            }
        }
    }

    public static void execute(IRunnable... threads) {
        SerialThreadExecutor executor = new SerialThreadExecutor(threads);
        EXECUTORS.put(threads[0], executor);
        threadCount = threads.length;
        while (nextRound()) {
            try {
                executor.execute(round % 5 == 0 ? 3 : 1);
            } catch (Throwable e) {
                ended(e);
            }
        }
    }

    /** An executor inside a serial thread. */
    public static void nest(IRunnable thread) {
        EXECUTORS.computeIfAbsent(thread, SerialThreadExecutor::new).execute(3);
    }

    public static boolean stepOnOracle(IRunnable thread) {
        if (onOracle) EXECUTORS.computeIfAbsent(thread, SerialThreadExecutor::new).execute(1);
        return onOracle;
    }

    public static boolean nextRound() {
        text.append("| ");
        return round++ < ROUNDS;
    }

    /** Errors other than a failed initialiser's come from a broken class, and their messages tell why. */
    public static void ended(Throwable e) {
        if (e instanceof ThreadFinishedException || text.length() > LONGEST) return;
        boolean expected = e instanceof RuntimeException || e instanceof ExceptionInInitializerError || e instanceof NoClassDefFoundError;
        text.append(expected ? describe(e) : e.toString().replace('\n', ' ')).append(' ');
    }

    public static void caught(Throwable e) {
        value(describe(e));
    }

    private static String describe(Throwable e) {
        return e.getClass().getSimpleName() + place(e);
    }

    /** Inlining may merge frames and rename methods, but the innermost file and line must stay. */
    private static String place(Throwable e) {
        StackTraceElement frame = e.getStackTrace()[0];
        return frame.getClassName().startsWith("p") ? "@" + frame.getFileName() + ":" + frame.getLineNumber() : "@elsewhere";
    }

    public static int line(Throwable probe) {
        value(place(probe));
        return count;
    }

    public static void value(Object value) {
        if (text.length() > LONGEST) throw new AssertionError("the log is full");
        if (value instanceof Double || value instanceof Float) value = Double.doubleToLongBits(((Number) value).doubleValue());
        if (value instanceof Character c) value = (int) c;
        if (value instanceof int[] ints) value = java.util.Arrays.toString(ints);
        boolean plain = value == null || value instanceof Number || value instanceof String || value instanceof Boolean;
        text.append(plain ? value : value.getClass().getName().contains("$$") ? "step" : value.getClass().getSimpleName()).append(' ');
    }

    public static int echo(int value) {
        value(value);
        return value;
    }

    public static int count() {
        return ++count;
    }

    public static boolean toss() {
        return count() * 0x9e3779b9 < 0;
    }

    public static boolean more() {
        return fuel-- > 0 && count() % 5 != 0;
    }

    public static String cut(String value) {
        return value.substring(Math.max(0, value.length() - 24));
    }

    public static final class Resource implements AutoCloseable {
        private final int id;

        public Resource(int id) {
            this.id = id;
        }

        public void close() {
            value("closed" + id);
        }
    }
}
