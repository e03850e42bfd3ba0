package org.serialthreads.runtime;

import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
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
        boolean isSuspended = self instanceof Woven && !Strand.of((IRunnable) self).isAtStart();
        return isSuspended ? new SerialForm((IRunnable) self, lambda) : lambda;
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
        ThreadState captured;
        try {
            captured = ThreadState.capture(runnable);
        } catch (IllegalStateException e) {
            throw (IOException) new NotSerializableException(e.getMessage()).initCause(e);
        }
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
