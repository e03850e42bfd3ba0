package org.serialthreads.context;

import org.serialthreads.runtime.Ambient;
import org.serialthreads.runtime.Portable;

/** Steps threads as {@link SerialThreadExecutor} does, and keeps {@link #getThread} up to date. */
public class SimpleSerialThreadManager extends SerialThreadManager implements Portable {
    private SerialThreadExecutor executor;

    /**
     * Makes a manager.
     *
     * @param runnables at least one, in the order of their turns
     * @throws IllegalStateException if the class of one of them has not been rewritten
     */
    public SimpleSerialThreadManager(IRunnable... runnables) {
        executor = new SerialThreadExecutor(runnables);
    }

    @Override
    public void execute() {
        Object outer = enter();
        try {
            executor.execute();
        } finally {
            Ambient.get().current = outer;
        }
    }

    @Override
    public void execute(int rounds) {
        Object outer = enter();
        try {
            executor.execute(rounds);
        } finally {
            Ambient.get().current = outer;
        }
    }

    /**
     * Does what {@link SerialThreadExecutor#add} does.
     *
     * @param runnable the thread's code
     * @return the thread
     */
    public SerialThread add(IRunnable runnable) {
        return executor.add(runnable);
    }

    /**
     * Does what {@link SerialThreadExecutor#remove} does.
     *
     * @param runnable the thread's code
     * @return whether it had a turn
     */
    public boolean remove(IRunnable runnable) {
        return executor.remove(runnable);
    }

    /**
     * Does what {@link SerialThreadExecutor#ended} does.
     *
     * @return the thread that has ended or thrown, or null
     */
    public SerialThread ended() {
        return executor.ended();
    }

    private Object enter() {
        Ambient ambient = Ambient.get();
        Object outer = ambient.current;
        ambient.current = executor;
        return outer;
    }

    @Override
    public final long[] tickweave$numbers() {
        return new long[0];
    }

    @Override
    public final Object[] tickweave$references() {
        return new Object[] {executor};
    }

    @Override
    public final void tickweave$check(long[] numbers, Object[] references) {
        if (references.length != 1 || !(references[0] instanceof SerialThreadExecutor)) {
            throw new IllegalStateException("the manager has no executor");
        }
    }

    @Override
    public final void tickweave$load(long[] numbers, Object[] references) {
        executor = (SerialThreadExecutor) references[0];
    }
}
