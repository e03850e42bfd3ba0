package shapes;

import java.util.function.LongSupplier;
import org.serialthreads.context.IRunnable;

/** The yield falls on the last call of each tree, so this is the shape's own code, unrewritten. */
public class Rare implements IRunnable, LongSupplier {
    private int budget = 987;
    private int result;
    private long sum;

    public void run() {
        sum = sum * 31 + result;
        result = fibonacci(15);
    }

    private int fibonacci(int n) {
        if (n > 1) return fibonacci(n - 1) + fibonacci(n - 2);
        if (--budget == 0) budget = 987;
        return n;
    }

    public long getAsLong() {
        return sum;
    }
}
