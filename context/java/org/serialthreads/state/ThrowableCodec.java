package org.serialthreads.state;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import org.serialthreads.runtime.Blanks;

/** Exceptions, as a {@code finally} block holds them while it yields. */
final class ThrowableCodec extends Codec {
    private static final int MESSAGE = 0, CAUSE = 1, SUPPRESSED = 2;
    /** Follows the class, the method and the file of each element of the trace. */
    private static final String END = "\n";

    ThrowableCodec() {
        super("Throwable", Nature.MUTABLE);
    }

    /** The codec, unless this class of the library adds state to {@code Throwable}. */
    static Codec of(Class<?> base) {
        for (Class<?> type = base; type != Throwable.class; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) throw new Unsaveable(base);
            }
        }
        return Codecs.THROWABLE;
    }

    @Override
    void save(Object object, Recorder out) throws IllegalAccessException {
        Throwable thrown = (Throwable) object;
        // The program's own getMessage() may add to the message, and the JDK's may work it out from the code.
        out.reference(
                Kinds.isLibrary(thrown.getClass()) ? thrown.getMessage() : Internals.get(thrown, "detailMessage"));
        out.reference(thrown.getCause());
        out.references(thrown.getSuppressed());
        StringBuilder trace = new StringBuilder();
        for (StackTraceElement element : thrown.getStackTrace()) {
            String file = element.getFileName() == null ? "" : element.getFileName();
            trace.append(element.getClassName() + END + element.getMethodName() + END + file + END);
            out.number(element.getLineNumber());
        }
        out.payload(trace.toString());
    }

    @Override
    void pair(int node, int place, Matching matching) {
        matching.pairItems(node, place, 0, Matching.MUTABLE);
    }

    @Override
    Object make(Node node, Object old) throws ReflectiveOperationException {
        return old != null ? old : Blanks.of(node.requireType());
    }

    @Override
    void fill(Node node, Object object) throws IllegalAccessException {
        Throwable model = new Throwable((String) node.reference(MESSAGE));
        if (node.reference(CAUSE) != null) model.initCause((Throwable) node.reference(CAUSE));
        for (Object suppressed : node.references(SUPPRESSED)) model.addSuppressed((Throwable) suppressed);
        String[] names = node.payload(String.class).split(END, -1);
        StackTraceElement[] trace = new StackTraceElement[node.numberCount()];
        for (int i = 0; i < trace.length; i++) {
            String file = names[3 * i + 2].isEmpty() ? null : names[3 * i + 2];
            trace[i] = new StackTraceElement(names[3 * i], names[3 * i + 1], file, (int) node.number(i));
        }
        model.setStackTrace(trace);
        Internals.copy(model, object);
    }

    @Override
    String step(int item, Object payload) {
        return item == CAUSE ? ".cause" : ".suppressed";
    }
}
