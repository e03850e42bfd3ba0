package kernels;

/** Hoare's quicksort over random ints. */
public class Quicksort extends Kernel {
    private final int[] values = new int[20_000];

    long round(int seed) {
        for (int i = 0; i < values.length; i++) values[i] = seed = next(seed);
        sort(values, 0, values.length - 1);
        long sum = 0;
        for (int i = 0; i < values.length; i += 97) sum = sum * 31 + values[i];
        return sum;
    }

    private static void sort(int[] a, int low, int high) {
        int pivot = a[low + high >>> 1];
        int i = low;
        int j = high;
        while (i <= j) {
            while (a[i] < pivot) i++;
            while (a[j] > pivot) j--;
            if (i <= j) {
                int swapped = a[i];
                a[i++] = a[j];
                a[j--] = swapped;
            }
        }
        if (low < j) sort(a, low, j);
        if (i < high) sort(a, i, high);
    }
}
