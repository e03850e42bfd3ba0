package shapes;

import java.util.function.LongSupplier;
import org.serialthreads.Interruptible;
import org.serialthreads.context.IRunnable;

/** A loop at the bottom of 24 recursive frames, which return after every 1,000 yields. */
public class Deep implements IRunnable, LongSupplier {
    private long sum;

    @Interruptible
    public void run() {
        while (true) {
            int result = descend(24);
            sum ^= result;
        }
    }

    @Interruptible
    private int descend(int depth) {
        if (depth > 1) {
            int below = descend(depth - 1);
            return below * 3 + depth;
        }
        for (int i = 0; i < 1000; i++) {
            sum += i;
            Tick.next();
        }
        return (int) sum;
    }

    public long getAsLong() {
        return sum;
    }
}
