package java.lang;

import java.io.*;
import java.util.*;

/** Is serialised as the JDK's is, which has other fields. */
final class Throwable$Patch {
    private static final ObjectStreamField[] serialPersistentFields = {
        new ObjectStreamField("detailMessage", String.class), new ObjectStreamField("cause", Throwable.class),
        new ObjectStreamField("stackTrace", StackTraceElement[].class), new ObjectStreamField("suppressedExceptions", List.class)};

    static boolean jfrTracing;
    String detailMessage;
    Throwable cause;
    private StackTraceElement[] stackTrace;
    private List<Throwable> suppressed;
    private boolean causeSet, noSuppression, noStackTrace;

    /** Stands for a stack trace that cannot be set. */
    private static StackTraceElement fixed() { return new StackTraceElement("", "", null, Integer.MIN_VALUE); }
    void setCause(Throwable newCause) { cause = newCause; }

    private void writeObject(ObjectOutputStream out) throws IOException {
        ObjectOutputStream.PutField fields = out.putFields();
        fields.put("detailMessage", detailMessage);
        fields.put("cause", cause != null || causeSet ? cause : this);
        fields.put("stackTrace", noStackTrace ? new StackTraceElement[] {fixed()} : ((Throwable) (Object) this).getStackTrace());
        fields.put("suppressedExceptions", noSuppression ? null : suppressed != null ? suppressed : List.of());
        out.writeFields();
    }

    @SuppressWarnings("unchecked")
    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
        ObjectInputStream.GetField fields = in.readFields();
        detailMessage = (String) fields.get("detailMessage", null);
        causeSet = fields.get("cause", this) != this;
        cause = causeSet ? (Throwable) fields.get("cause", null) : null;
        stackTrace = (StackTraceElement[]) fields.get("stackTrace", null);
        noStackTrace = stackTrace != null && stackTrace.length == 1 && fixed().equals(stackTrace[0]);
        if (noStackTrace) stackTrace = null;
        List<Throwable> others = (List<Throwable>) fields.get("suppressedExceptions", null);
        noSuppression = others == null;
        suppressed = noSuppression ? null : new ArrayList<>(others);
    }
}
