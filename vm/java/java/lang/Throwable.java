package java.lang;

import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.*;
import java.util.function.Consumer;

/** The VM raises its own exceptions without a constructor, so zero is a valid value of every field. */
public class Throwable implements java.io.Serializable {
    String detailMessage;
    Throwable cause;
    /** Pairs of method id and line, innermost first. */
    int[] backtrace;
    private StackTraceElement[] stackTrace;
    private List<Throwable> suppressed;
    private boolean causeSet;
    private boolean noSuppression;
    private boolean noStackTrace;

    public Throwable() { fillInStackTrace(); }
    public Throwable(Throwable cause) { this(cause == null ? null : cause.toString(), cause); }
    public Throwable(String message, Throwable cause) { this(message, cause, true, true); }

    public Throwable(String message) {
        fillInStackTrace();
        detailMessage = message;
    }

    protected Throwable(String message, Throwable cause, boolean suppression, boolean stackTrace) {
        if (stackTrace) fillInStackTrace();
        detailMessage = message;
        this.cause = cause;
        causeSet = true;
        noSuppression = !suppression;
        noStackTrace = !stackTrace;
    }

    static native int[] capture(Throwable thrown);
    static native String describe(int methodId, int what);

    public String getMessage() { return detailMessage; }
    public String getLocalizedMessage() { return getMessage(); }
    public Throwable getCause() { return cause; }

    public Throwable[] getSuppressed() {
        return suppressed == null ? new Throwable[0] : suppressed.toArray(new Throwable[0]);
    }

    public String toString() {
        String message = getLocalizedMessage();
        return message == null ? getClass().getName() : getClass().getName() + ": " + message;
    }

    public Throwable initCause(Throwable newCause) {
        if (causeSet || cause != null) {
            throw new IllegalStateException("Can't overwrite cause with " + Objects.toString(newCause, "a null"), this);
        }
        if (newCause == this) throw new IllegalArgumentException("Self-causation not permitted", this);
        cause = newCause;
        causeSet = true;
        return this;
    }

    public final void addSuppressed(Throwable other) {
        if (other == this) throw new IllegalArgumentException("Self-suppression not permitted", other);
        Objects.requireNonNull(other, "Cannot suppress a null exception.");
        if (noSuppression) return;
        if (suppressed == null) suppressed = new ArrayList<>();
        suppressed.add(other);
    }

    public Throwable fillInStackTrace() {
        if (!noStackTrace) {
            backtrace = capture(this);
            stackTrace = null;
        }
        return this;
    }

    public StackTraceElement[] getStackTrace() {
        if (stackTrace != null) return stackTrace.clone();
        StackTraceElement[] frames = new StackTraceElement[backtrace == null ? 0 : backtrace.length / 2];
        for (int i = 0; i < frames.length; i++) {
            int method = backtrace[2 * i];
            frames[i] = new StackTraceElement(describe(method, 0), describe(method, 1), describe(method, 2), backtrace[2 * i + 1]);
        }
        return frames;
    }

    public void setStackTrace(StackTraceElement[] frames) {
        for (StackTraceElement frame : frames) Objects.requireNonNull(frame);
        if (!noStackTrace) stackTrace = frames.clone();
    }

    public void printStackTrace() { printStackTrace(System.err); }

    public void printStackTrace(PrintStream out) {
        print(out::println, "", "", new StackTraceElement[0], new IdentityHashMap<>());
    }

    public void printStackTrace(PrintWriter out) {
        print(out::println, "", "", new StackTraceElement[0], new IdentityHashMap<>());
    }

    private void print(Consumer<String> out, String indent, String role, StackTraceElement[] outer, Map<Throwable, String> seen) {
        if (seen.put(this, role) != null) {
            out.accept(indent + role + "[CIRCULAR REFERENCE: " + this + "]");
            return;
        }
        out.accept(indent + role + this);
        StackTraceElement[] frames = getStackTrace();
        int own = frames.length;
        for (int i = outer.length - 1; i >= 0 && own > 0 && frames[own - 1].equals(outer[i]); i--) own--;
        for (int i = 0; i < own; i++) out.accept(indent + "\tat " + frames[i]);
        if (own < frames.length) out.accept(indent + "\t... " + (frames.length - own) + " more");
        for (Throwable other : getSuppressed()) other.print(out, indent + "\t", "Suppressed: ", frames, seen);
        if (getCause() != null) getCause().print(out, indent, "Caused by: ", frames, seen);
    }
}
