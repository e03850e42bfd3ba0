package kernels;

/** A chain of dependent long operations, with division by constants. */
public class LongArithmetic extends Kernel {
    long round(int seed) {
        long a = seed;
        long b = 0;
        for (int i = 0; i < 100_000; i++) {
            a = a * 6_364_136_223_846_793_005L + 1_442_695_040_888_963_407L;
            b = Long.rotateLeft(b ^ a >>> 29, 11) + i;
            b += a % 1_000_003;
        }
        return a ^ b;
    }
}
