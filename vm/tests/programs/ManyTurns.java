import java.util.Arrays;

/** Loops with so many turns that they are unrolled, or use the widest vectors. Each also runs with fewer. */
public class ManyTurns {
    interface Loop { double run(int from, int to); }

    static final int SIZE = 600;
    static byte[] bytes = new byte[SIZE];
    static short[] shorts = new short[SIZE];
    static char[] chars = new char[SIZE];
    static int[] ints = new int[SIZE], others = new int[SIZE];
    static long[] longs = new long[SIZE];
    static float[] floats = new float[SIZE];
    static double[] doubles = new double[SIZE];
    static int state = 1;

    static final Loop[] LOOPS = {
        (from, to) -> { int seed = to; for (int i = from; i < to; i++) ints[i] = seed = seed * 1103515245 + 12345; return seed; },
        (from, to) -> { long seed = to; for (int i = to - 1; i >= from; i--) longs[i] = seed = seed * 6364136223846793005L - 11; return seed >> 20; },
        (from, to) -> { for (int i = from; i <= to; i += 3) { state = (state * 69069 + 1) * 3; others[i] = state >>> 4; } return state; },
        (from, to) -> { int a = 1, b = 2; for (int i = to; i > from; i -= 2) { int sum = a + b + i; a = b; b = sum; } return a * 0.5 + b; },
        (from, to) -> { int hash = 0; for (int i = from - 3; i < to - 3; i++) hash = hash * 31 + bytes[i + 3]; return hash; },
        (from, to) -> { int at = 0; for (int i = from; i < to; i++) state += at = ints[(at & 0x1ff) + (i & 63) + (to & 64)]; return at; },
        (from, to) -> { Long sum = 0L; for (int i = from; i < to; i++) sum += 1000 / (i - 333 + (to & 1) * 1000); return sum; },
        (from, to) -> { int[] pair = {1, 2}; for (int i = from; i < to; i++) pair[0] += pair[1] += others[i * 2 % (to + 1)]; return pair[0]; },
        (from, to) -> { for (int i = from; i < to; i++) ints[i] = (others[i] - i) * to ^ -ints[i] >>> to | ints[i] << 35 & others[i] >> from; return 0; },
        (from, to) -> { for (int i = from; i < to; i++) { bytes[i] = (byte) ints[i]; shorts[i] = (short) (ints[i] >> 3); chars[i] += bytes[i]; } return 0; },
        (from, to) -> { for (int i = from; i < to; i++) others[i] = bytes[i] + shorts[i] * chars[i] + (byte) ints[i] - (char) ints[i] + (short) i; return 0; },
        (from, to) -> { for (int i = from; i < to; i++) longs[i] = (-longs[i] * 77 + ints[i] << to) - (longs[i] >>> 40 & i | from) ^ 1L << 62; return 0; },
        (from, to) -> { for (int i = from; i < to; i++) floats[i] = Math.abs(floats[i] - ints[i]) / 3 * -floats[i] / 1e9f + i; return 0; },
        (from, to) -> { for (int i = from; i < to; i++) doubles[i] = -Math.sqrt(Math.abs(doubles[i] - others[i])) / 7 * to + i; return 0; },
        (from, to) -> { for (int i = from; i < to; i++) others[i] = ints[i] < others[i] ? i : bytes[i]; return 0; },
        (from, to) -> { int even = 0; for (int i = from; i < to; i++) even += (ints[i] & 1) == 0 ? 1 : 0; return even; },
        (from, to) -> { int least = 5, most = -9; for (int i = from; i < to; i++) { least = Math.min(least, ints[i]); most = Math.max(most, shorts[i]); } return least * 3.0 + most; },
        (from, to) -> { long sum = 3, mixed = 9; for (int i = from; i < to; i++) { sum += ints[i]; mixed ^= longs[i]; } return (int) (sum >> 9) + (double) Long.hashCode(mixed); },
        (from, to) -> { int all = -2, any = 64; for (int i = from; i < to; i++) { all &= ints[i] | 0x7f0; any |= chars[i] & 0x333; } return all + any; },
        (from, to) -> { for (int i = 0; i < to - from; i++) bytes[i + from] = (byte) to; return 0; },
        (from, to) -> { double sum = 0.1; for (int i = from; i < to; i++) sum += Math.sqrt(Math.abs(doubles[i])); return sum; },
        (from, to) -> { float sum = -0f; int count = 0; for (int i = from; i < to; i++) { sum += floats[i] / 3; count += bytes[i]; } return sum * 1e3 + count; },
        (from, to) -> { double sum = 0; for (int i = from; i < to; i++) sum += 1.0 / i; return sum; },
        (from, to) -> { double sum = 0; for (int i = from; i < to; i++) sum += doubles[i] % (i * 0.1) + floats[i] % -0.3f + i * 0.1 % 0.1; return sum; },
        (from, to) -> {
            for (int i = from; i < to; i++) {
                double x = doubles[i] * 1e-9;
                doubles[i] = ((((((x + 1) * x + 2) * x + 3) * x + 4) * x + 5) * x + 6) * x + 7 + ints[i];
            }
            return 0;
        },
    };

    static long attempt(Loop loop, int from, int to) {
        try {
            return Double.doubleToLongBits(loop.run(from, to));
        } catch (RuntimeException e) {
            return e.getMessage().hashCode() + state;
        }
    }

    static void remainders() {
        double[] numbers = {0, 1, 0.1, 0.3, 3, 1e15, 0x1p52, 0x1p53 - 1, 1e300, Double.MIN_VALUE, 1e-310, Double.MAX_VALUE, 1 / 0.0, Double.NaN};
        long hash = 0;
        for (int signs = 0; signs < 4; signs++) {
            for (double a : numbers) {
                for (double b : numbers) {
                    double x = signs % 2 == 0 ? a : -a, y = signs < 2 ? b : -b;
                    hash = hash * 31 + Double.hashCode(x % y) + Double.hashCode(x * 3 % y) * 7 + Float.hashCode((float) x % (float) y);
                }
            }
        }
        System.out.println(hash);
    }

    public static void main(String[] args) {
        int least = Integer.MIN_VALUE, most = Integer.MAX_VALUE;
        int[][] ranges = {{5, 4}, {7, 7}, {-1, 90}, {500, SIZE + 1}, {least, least + 4}, {least + 4, least + 50}, {most - 50, most - 4}};
        for (Loop loop : LOOPS) {
            long sum = 0;
            for (int round = 0; round < 12; round++) sum = sum * 31 + attempt(loop, round % 3, SIZE - 1 - round);
            for (int count = 1; count < 35; count++) sum = sum * 31 + attempt(loop, count, 2 * count);
            for (int[] range : ranges) sum = sum * 31 + attempt(loop, range[0], range[1]);
            Object[] arrays = {bytes, shorts, chars, ints, others, longs, floats, doubles};
            System.out.println(sum + " " + Arrays.deepHashCode(arrays));
        }
        remainders();
    }
}
