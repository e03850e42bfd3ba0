package org.serialthreads.context;

/** What the harness is compiled against, and the executor of state machines: each call of run() is one step. */
public final class SerialThreadExecutor {
    private final IRunnable[] machines;

    public SerialThreadExecutor(IRunnable... machines) {
        this.machines = machines;
    }

    public void execute(int rounds) {
        for (int round = 0; round < rounds; round++) {
            for (IRunnable machine : machines) machine.run();
        }
    }
}
