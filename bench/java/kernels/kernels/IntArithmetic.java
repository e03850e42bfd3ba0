package kernels;

/** A chain of dependent int operations, with division by constants. */
public class IntArithmetic extends Kernel {
    long round(int seed) {
        int a = seed;
        int b = 0x9e3779b9;
        for (int i = 0; i < 100_000; i++) {
            a = a * 1_103_515_245 + 12_345;
            b ^= (a >>> 7) + i;
            b += (b << 3) - a / 7;
            if ((b & 0xff) == 0) a += b % 1_000;
        }
        return a ^ b;
    }
}
