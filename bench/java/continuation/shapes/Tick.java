package shapes;

import org.serialthreads.context.SerialThreadExecutor;

public final class Tick {
    private Tick() {}

    public static void next() {
        SerialThreadExecutor.pause();
    }
}
