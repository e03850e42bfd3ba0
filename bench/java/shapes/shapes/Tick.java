package shapes;

import org.serialthreads.Interrupt;

/** The yield point. The baselines that run the shapes unrewritten replace this class. */
public final class Tick {
    private Tick() {}

    @Interrupt
    public static void next() {
        throw new IllegalStateException("the workload was not rewritten");
    }
}
