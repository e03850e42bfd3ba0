package tickweave.bench;

import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;
import org.serialthreads.context.IRunnable;
import org.serialthreads.context.SerialThreadExecutor;

/** Instances of one runnable class in an executor. */
final class Threads implements IntToLongFunction {
    private final IRunnable[] threads;
    private final SerialThreadExecutor executor;

    Threads(Class<?> type, int count) throws ReflectiveOperationException {
        if (!IRunnable.class.isAssignableFrom(type)) {
            throw new IllegalArgumentException(type.getName() + " must implement IRunnable or IntToLongFunction");
        }
        threads = new IRunnable[count];
        for (int i = 0; i < count; i++) threads[i] = (IRunnable) type.getDeclaredConstructor().newInstance();
        executor = new SerialThreadExecutor(threads);
    }

    void step(int rounds) {
        executor.execute(rounds);
    }

    public long applyAsLong(int rounds) {
        step(rounds);
        long checksum = 0;
        for (IRunnable thread : threads) {
            if (thread instanceof LongSupplier state) checksum = checksum * 1_000_003 + state.getAsLong();
        }
        return checksum;
    }
}
