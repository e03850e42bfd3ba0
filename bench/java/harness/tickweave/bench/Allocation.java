package tickweave.bench;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.function.LongSupplier;

/** Counts the bytes that have been allocated. */
final class Allocation {
    private static final String EMBEDDED = "tickweave.allocated";

    private Allocation() {}

    static LongSupplier counter() {
        if (System.getProperty(EMBEDDED) == null) return new OnHotSpot();
        return () -> Long.parseLong(System.getProperty(EMBEDDED));
    }

    private static final class OnHotSpot implements LongSupplier {
        private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

        public long getAsLong() {
            long sum = 0;
            for (long bytes : threads.getThreadAllocatedBytes(threads.getAllThreadIds())) sum += Math.max(0, bytes);
            return sum;
        }
    }
}
