package java.util;

/** The 48-bit linear congruential generator that the Java SE specification prescribes. */
public class Random implements java.util.random.RandomGenerator, java.io.Serializable {
    private static final long MULTIPLIER = 0x5deece66dL;
    private static final long MASK = (1L << 48) - 1;

    private long state;
    /** Gaussians come in pairs. NaN if none is waiting. */
    private double spareGaussian = Double.NaN;

    public Random() { this(SplittableRandom.freshSeed()); }
    public Random(long seed) { setSeed(seed); }

    public void setSeed(long seed) {
        state = (seed ^ MULTIPLIER) & MASK;
        spareGaussian = Double.NaN;
    }

    protected int next(int bits) {
        state = state * MULTIPLIER + 11 & MASK;
        return (int) (state >>> 48 - bits);
    }

    public int nextInt() { return next(32); }
    public long nextLong() { return ((long) next(32) << 32) + next(32); }
    public boolean nextBoolean() { return next(1) != 0; }
    public float nextFloat() { return next(24) * 0x1p-24f; }
    public double nextDouble() { return (((long) next(26) << 27) + next(27)) * 0x1p-53; }

    public int nextInt(int bound) {
        if (bound <= 0) throw new IllegalArgumentException("bound must be positive");
        if ((bound & bound - 1) == 0) return (int) ((long) bound * next(31) >> 31);
        while (true) {
            int drawn = next(31);
            int rest = drawn % bound;
            if (drawn - rest + (bound - 1) >= 0) return rest;
        }
    }

    public void nextBytes(byte[] bytes) {
        int bits = 0;
        for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (bits = i % 4 == 0 ? nextInt() : bits >> 8);
    }

    public double nextGaussian() {
        double spare = spareGaussian;
        spareGaussian = Double.NaN;
        if (spare == spare) return spare;
        while (true) {
            double x = 2 * nextDouble() - 1;
            double y = 2 * nextDouble() - 1;
            double square = x * x + y * y;
            if (square >= 1 || square == 0) continue;
            double scale = Math.sqrt(-2 * StrictMath.log(square) / square);
            spareGaussian = y * scale;
            return x * scale;
        }
    }
}
