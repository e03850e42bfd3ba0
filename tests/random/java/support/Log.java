package support;

import org.serialthreads.context.IRunnable;
import org.serialthreads.context.ThreadFinishedException;

/** Records all that a program does, and gives it values that depend on the order of events. */
public final class Log {
    private static final int ROUNDS = 24;
    private static final int FUEL = 60;

    public static Engine engine;
    private static String program;
    private static StringBuilder text;
    private static int longest;
    private static int count;
    private static int fuel;
    private static int round;
    private static boolean refuels, showsTopFrames, showsExactMethodNames, showsNullMessages;

    private Log() {}

    public static String record(String name, Engine used) {
        program = name;
        engine = used;
        text = new StringBuilder();
        longest = 20_000;
        count = round = Pause.shared = 0;
        fuel = FUEL;
        refuels = showsTopFrames = showsExactMethodNames = showsNullMessages = false;
        Nest.reset();
        Writes.reset();
        try {
            ((Runnable) create("app.Main")).run();
        } catch (Throwable e) {
            ended(e);
        }
        String recorded = text.toString();
        fuel = 0;
        Nest.close();
        engine.close();
        return recorded;
    }

    /** An object of a class that the caller, and so the rewriter, need not know. */
    public static Object create(String name) {
        try {
            return Class.forName(program + "." + name).getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw e.getCause() instanceof Error error ? error : new AssertionError(e);
        }
    }

    public static void allowLongRuns() {
        longest = 300_000;
        refuels = true;
    }

    public static void showTopFrames() {
        showsTopFrames = true;
    }

    public static void showExactMethodNames() {
        showsTopFrames = showsExactMethodNames = true;
    }

    public static void showNullMessages() {
        showsNullMessages = true;
    }

    /** An executor inside a serial thread. */
    public static void nest(IRunnable thread) {
        engine.executor(thread).execute(3);
    }

    public static boolean nextRound() {
        text.append("| ");
        if (refuels) fuel = FUEL;
        Writes.makeSome();
        if (!Nest.entered) engine.betweenSteps();
        return round++ < ROUNDS;
    }

    /** Errors other than a failed initialiser's come from a broken class, and their messages tell why. */
    public static void ended(Throwable e) {
        if (e instanceof ThreadFinishedException || text.length() > longest) return;
        boolean expected = e instanceof RuntimeException || e instanceof ExceptionInInitializerError || e instanceof NoClassDefFoundError;
        text.append(expected ? describe(e) : e.toString().replace('\n', ' ')).append(' ');
    }

    public static void caught(Throwable e) {
        value(describe(e));
    }

    private static String describe(Throwable e) {
        if (e instanceof ThreadFinishedException) return "finished";
        boolean hasMessage = showsNullMessages && e instanceof NullPointerException;
        return e.getClass().getSimpleName() + place(e) + (hasMessage ? "(" + e.getMessage() + ")" : "");
    }

    /** Inlining may merge frames, but the innermost file and line must stay. */
    private static String place(Throwable e) {
        StackTraceElement frame = e.getStackTrace()[0];
        if (!frame.getClassName().startsWith(program)) return "@elsewhere";
        return "@" + (showsTopFrames ? method(frame) + "/" : "") + frame.getFileName() + ":" + frame.getLineNumber();
    }

    private static String method(StackTraceElement frame) {
        String name = frame.getMethodName();
        int end = showsExactMethodNames ? -1 : name.indexOf('$');
        return frame.getClassName().substring(program.length() + 1) + "." + (end < 0 ? name : name.substring(0, end));
    }

    /** The program's methods in which these threads wait. Lines are left out, as yields that are merged share one. */
    public static void traces(IRunnable[] suspended) {
        for (IRunnable thread : suspended) {
            StringBuilder trace = new StringBuilder("[");
            for (StackTraceElement frame : engine.trace(thread)) {
                String type = frame.getClassName();
                if (type.startsWith(program) && !type.contains("$$")) trace.append(method(frame)).append('<');
            }
            value(trace + "]");
        }
    }

    public static int line(Throwable probe) {
        value(place(probe));
        return count;
    }

    public static void value(Object value) {
        if (text.length() > longest) throw new AssertionError("the log is full");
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

    public static int pick(int choices) {
        return (count() * 0x9e3779b9 >>> 8) % choices;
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
