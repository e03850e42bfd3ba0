package org.serialthreads.runtime;

import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.Field;
import org.serialthreads.context.IRunnable;
import org.serialthreads.state.ThreadState;

/** Takes a runnable's thread along through Java serialisation. A serialisable runnable has one in a field. */
public final class SerialForm implements Serializable {
    private static final long serialVersionUID = 1;

    private transient IRunnable runnable;
    /** What is written for a lambda, whose form this then stands for. Otherwise null. */
    private transient Object lambda;
    /** Not null from when it is read until the whole stream is. */
    private transient ThreadState state;
    private boolean standsForLambda;

    private SerialForm(IRunnable runnable, Object lambda) {
        this.runnable = runnable;
        this.lambda = lambda;
        standsForLambda = lambda != null;
    }

    /** For the field. */
    public static Object of(IRunnable runnable) {
        return new SerialForm(runnable, null);
    }

    /** What a lambda writes in its place, given what the JVM's own would. */
    public static Object ofLambda(Object lambda, Object self) {
        return isSuspended(self) ? new SerialForm((IRunnable) self, lambda) : lambda;
    }

    /** Ends a {@code writeExternal}. What a subclass or a format of the program's own has called is only a part. */
    public static void afterWriteExternal(Object self, Object out) throws IOException {
        if (!isSuspended(self)) return;
        StackTraceElement[] callers = new Throwable().getStackTrace();
        if (callers.length < 3 || callers[2].getClassName().equals("java.io.ObjectOutputStream")) append(self, out);
    }

    /** Ends a {@code writeObject} of {@code owner} that leaves out the field. A subclass has a field of its own. */
    public static void afterWriteObject(Object self, Object out, Class<?> owner) throws IOException {
        if (self.getClass() == owner && isSuspended(self)) append(self, out);
    }

    /** Ends a {@code writeReplace}. */
    public static Object replacement(Object written, Object self) throws IOException {
        if (written == self || written == null || !isSuspended(self)) return written;
        for (Field field : written.getClass().getDeclaredFields()) {
            if (field.getType() == ThreadState.class) return written;
        }
        throw refusal(self, "writeReplace leaves it behind");
    }

    /** The {@code writeReplace} of a class whose serial form has no room for a thread. */
    public static Object withoutThread(Object self) throws IOException {
        if (isSuspended(self)) throw refusal(self, "its serial form has no room for that");
        return self;
    }

    private static boolean isSuspended(Object self) {
        return self instanceof Woven && !Strand.of((IRunnable) self).isAtStart();
    }

    /** A stream reads the objects that a class's own code leaves unread, so the reading side needs no change. */
    private static void append(Object self, Object out) throws IOException {
        for (Object held : capture((IRunnable) self).references()) {
            if (held == null || held == self || isValue(held)) continue;
            // The class may have written its contents, and the thread would then go on with a copy.
            throw refusal(self, "holds a " + held.getClass().getTypeName() + ", while the class writes its own fields");
        }
        ((ObjectOutput) out).writeObject(new SerialForm((IRunnable) self, null));
    }

    private static boolean isValue(Object held) {
        boolean isBox = held instanceof Number && held.getClass().getName().startsWith("java.lang.");
        return isBox || held instanceof String || held instanceof Enum || held instanceof Boolean
                || held instanceof Character || held instanceof Class;
    }

    private static IOException refusal(Object self, String why) {
        return new NotSerializableException("The thread of " + self.getClass().getName() + " is suspended, and " + why
                + ". Let the class write ThreadState.capture(this) itself, or use a SaveState");
    }

    private static ThreadState capture(IRunnable runnable) throws IOException {
        try {
            return ThreadState.capture(runnable);
        } catch (IllegalStateException e) {
            throw (IOException) new NotSerializableException(e.getMessage()).initCause(e);
        }
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
        ThreadState captured = capture(runnable);
        out.defaultWriteObject();
        out.writeObject(standsForLambda ? lambda : runnable);
        out.writeObject(captured);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
        in.defaultReadObject();
        runnable = (IRunnable) in.readObject();
        state = (ThreadState) in.readObject();
        // The objects of its frames may not all have been read yet.
        in.registerValidation(this::restore, 0);
    }

    private Object readResolve() {
        return standsForLambda ? runnable : this;
    }

    private void restore() throws InvalidObjectException {
        try {
            state.restore(runnable);
            state = null;
        } catch (IllegalStateException e) {
            throw (InvalidObjectException) new InvalidObjectException(e.getMessage()).initCause(e);
        }
    }
}
