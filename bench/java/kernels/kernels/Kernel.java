package kernels;

import java.util.function.IntToLongFunction;

/** A piece of plain computation, repeated. Each round starts from the result of the one before. */
abstract class Kernel implements IntToLongFunction {
    private long checksum = 1;

    abstract long round(int seed);

    public final long applyAsLong(int rounds) {
        for (int i = 0; i < rounds; i++) checksum = checksum * 31 + round(Long.hashCode(checksum) | 1);
        return checksum;
    }

    /** Marsaglia's xorshift. */
    static int next(int random) {
        random ^= random << 13;
        random ^= random >>> 17;
        return random ^ random << 5;
    }
}
