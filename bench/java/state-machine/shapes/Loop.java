package shapes;

import java.util.function.LongSupplier;
import org.serialthreads.context.IRunnable;

public class Loop implements IRunnable, LongSupplier {
    private int i;
    private long sum;

    public void run() {
        sum += i++;
    }

    public long getAsLong() {
        return sum;
    }
}
