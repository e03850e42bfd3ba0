package shapes;

import java.util.function.LongSupplier;
import org.serialthreads.Interruptible;
import org.serialthreads.context.IRunnable;

/** One yield in one loop. */
public class Loop implements IRunnable, LongSupplier {
    private long sum;

    @Interruptible
    public void run() {
        for (int i = 0; ; i++) {
            sum += i;
            Tick.next();
        }
    }

    public long getAsLong() {
        return sum;
    }
}
