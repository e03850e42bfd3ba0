package shapes;

import java.util.function.LongSupplier;
import org.serialthreads.context.IRunnable;

public class Deep implements IRunnable, LongSupplier {
    private int i;
    private long sum;

    public void run() {
        if (i == 1000) {
            int result = (int) sum;
            for (int depth = 2; depth <= 24; depth++) result = result * 3 + depth;
            sum ^= result;
            i = 0;
        }
        sum += i++;
    }

    public long getAsLong() {
        return sum;
    }
}
