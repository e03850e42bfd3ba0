package kernels;

/** Reads and writes a 4 MB array at random places. */
public class ArrayRandom extends Kernel {
    private final int[] values = new int[1 << 20];

    long round(int seed) {
        long sum = 0;
        for (int i = 0; i < 100_000; i++) {
            seed = next(seed);
            int index = seed & values.length - 1;
            sum += values[index];
            values[index] += i;
        }
        return sum;
    }
}
