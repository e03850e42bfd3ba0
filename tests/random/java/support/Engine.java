package support;

import org.serialthreads.context.IRunnable;
import org.serialthreads.context.ITransformedRunnable;
import org.serialthreads.context.SerialThreadExecutor;

/** What rewritten code does in another way than the oracle. */
public class Engine {
    public SerialThreadExecutor executor(IRunnable... threads) {
        return new SerialThreadExecutor(threads);
    }

    /** The oracle's copy of a program calls this where the rewritten one has {@code thread.run()}. */
    public void step(IRunnable thread) {
        throw new AssertionError("only the oracle steps so");
    }

    public StackTraceElement[] trace(IRunnable suspended) {
        return ((ITransformedRunnable) suspended).getThread().getStackTrace();
    }

    /** Takes note of the program's outermost threads. */
    public void watch(IRunnable... threads) {}

    /** Called while none of them is in a step. */
    public void betweenSteps() {}

    /** Ends the threads that are left. */
    public void close() {}
}
