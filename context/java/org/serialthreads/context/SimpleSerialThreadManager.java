package org.serialthreads.context;

/** Steps threads as {@link SerialThreadExecutor} does, and keeps {@link #getThread} up to date. */
public class SimpleSerialThreadManager extends SerialThreadManager {
    private final SerialThreadExecutor executor;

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
            CURRENT.set(outer);
        }
    }

    @Override
    public void execute(int rounds) {
        Object outer = enter();
        try {
            executor.execute(rounds);
        } finally {
            CURRENT.set(outer);
        }
    }

    private Object enter() {
        Object outer = CURRENT.get();
        CURRENT.set(executor);
        return outer;
    }
}
