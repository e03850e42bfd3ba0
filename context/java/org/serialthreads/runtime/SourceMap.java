package org.serialthreads.runtime;

import java.util.ArrayList;
import java.util.List;

/**
 * Leads from a generated method back to the source: from a line to the frames that were flattened there.
 *
 * <p>A map is a string constant, which costs nothing until it is used. It is a run of fields, each ended by
 * {@code \1}. The first is the generated method's name. The rest make up records, which refer to each other by offset:
 *
 * <ul>
 *   <li>A method is its class, its name and its file. A class in the map's own package is a dot and its simple name.
 *   <li>A frame is a method, a line, and the frame of its caller or nothing.
 *   <li>A row is {@code \2} and a key, and then a value. For a line, that is the innermost frame or nothing.
 *       For a line, a colon and the hash of what a {@link NullPointerException} says has failed, it is the message
 *       that the source would have given.
 * </ul>
 */
public final class SourceMap {
    private static final char END = '\1';
    private static final char ROW = '\2';
    /** Causes can form a cycle. */
    private static final int MAX_CAUSES = 8;

    private final Class<?> owner;
    private final String text;
    private int position;

    private SourceMap(Class<?> owner, String text) {
        this.owner = owner;
        this.text = text;
    }

    /** Gives an exception the source's frames in place of a generated method's. The result is to be used for it. */
    public static Throwable restore(Throwable failure, Class<?> owner, String map) {
        if (failure == Lead.Unwind.INSTANCE) return failure;
        SourceMap reader = new SourceMap(owner, map);
        Throwable result = failure.getClass() == NullPointerException.class ? reader.withSourceMessage(failure) : failure;
        reader.restore(result, MAX_CAUSES);
        return result;
    }

    /** The same for an exception that cannot be replaced. */
    public static void restoreFrames(Throwable failure, Class<?> owner, String map) {
        new SourceMap(owner, map).restore(failure, MAX_CAUSES);
    }

    /** The same for a trace. It gives the trace itself if there is nothing to change. */
    public static StackTraceElement[] restore(StackTraceElement[] trace, Class<?> owner, String map) {
        return new SourceMap(owner, map).restore(Lead.withoutLeaders(trace));
    }

    private void restore(Throwable failure, int causes) {
        StackTraceElement[] trace = failure.getStackTrace();
        StackTraceElement[] restored = restore(Lead.withoutLeaders(trace));
        if (restored != trace) failure.setStackTrace(restored);
        if (causes == 0) return;
        Throwable cause = failure.getCause();
        if (cause != null) restore(cause, causes - 1);
        for (Throwable suppressed : failure.getSuppressed()) restore(suppressed, causes / 2);
    }

    private StackTraceElement[] restore(StackTraceElement[] trace) {
        List<StackTraceElement> restored = null;
        for (int i = 0; i < trace.length; i++) {
            String row = isOwn(trace[i]) ? row(Integer.toString(trace[i].getLineNumber())) : null;
            if (row != null && restored == null) {
                restored = new ArrayList<>();
                for (int earlier = 0; earlier < i; earlier++) restored.add(trace[earlier]);
            }
            if (row != null) addFrames(row, restored);
            else if (restored != null) restored.add(trace[i]);
        }
        return restored == null ? trace : restored.toArray(new StackTraceElement[0]);
    }

    private Throwable withSourceMessage(Throwable failure) {
        StackTraceElement[] trace = failure.getStackTrace();
        String message = trace.length > 0 && isOwn(trace[0]) ? failure.getMessage() : null;
        if (message == null) return failure;
        int reason = message.indexOf(" because ");
        String source = row(trace[0].getLineNumber() + ":" + (reason < 0 ? message : message.substring(0, reason)).hashCode());
        if (source == null || source.equals(message)) return failure;
        Throwable result = new NullPointerException(source);
        result.setStackTrace(trace);
        return result;
    }

    private boolean isOwn(StackTraceElement frame) {
        String method = frame.getMethodName();
        return text.startsWith(method) && text.charAt(method.length()) == END && frame.getClassName().equals(owner.getName());
    }

    /** The value for a key, or null. */
    private String row(String key) {
        String start = ROW + key + END;
        int found = text.indexOf(start);
        if (found < 0) return null;
        position = found + start.length();
        return field();
    }

    /** Adds a frame and its callers. */
    private void addFrames(String frame, List<StackTraceElement> frames) {
        while (!frame.isEmpty()) {
            position = Integer.parseInt(frame);
            int method = Integer.parseInt(field());
            int line = Integer.parseInt(field());
            frame = field();
            position = method;
            String type = field();
            String name = field();
            String file = field();
            if (type.startsWith(".")) type = owner.getName().substring(0, owner.getName().lastIndexOf('.') + 1) + type.substring(1);
            frames.add(new StackTraceElement(type, name, file.isEmpty() ? null : file, line == 0 ? -1 : line));
        }
    }

    private String field() {
        int start = position;
        position = text.indexOf(END, start) + 1;
        return text.substring(start, position - 1);
    }
}
