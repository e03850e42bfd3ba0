package shapes;

import java.util.function.LongSupplier;
import org.serialthreads.Interruptible;
import org.serialthreads.context.IRunnable;

/** About 2,000 calls of methods that could yield for each one that does. */
public class Rare implements IRunnable, LongSupplier {
    private int budget = 987;
    private long sum;

    @Interruptible
    public void run() {
        while (true) {
            int result = fibonacci(15);
            sum = sum * 31 + result;
        }
    }

    /** Makes 1,973 calls for 15, of which 987 reach the bottom. */
    @Interruptible
    private int fibonacci(int n) {
        if (n > 1) {
            int first = fibonacci(n - 1);
            int second = fibonacci(n - 2);
            return first + second;
        }
        if (--budget == 0) {
            budget = 987;
            Tick.next();
        }
        return n;
    }

    public long getAsLong() {
        return sum;
    }
}
