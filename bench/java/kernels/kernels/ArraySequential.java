package kernels;

/** Writes and sums an int array from end to end. */
public class ArraySequential extends Kernel {
    private final int[] values = new int[250_000];

    long round(int seed) {
        int[] values = this.values;
        for (int i = 0; i < values.length; i++) values[i] = i * 3 + seed;
        long sum = 0;
        for (int value : values) sum += value;
        return sum;
    }
}
