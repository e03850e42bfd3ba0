import java.util.Objects;

/** Loops with a few turns that are known beforehand, which compiled code does without. */
public class FewTurns {
    interface Loop { long run(int n); }

    static final int[] DATA = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8};
    static int effects;
    static Object kept;

    static int next() { return ++effects; }
    static long bits(int from, int size) { long bits = 0; for (int i = 0; i < size; i++) bits = bits << 8 | DATA[from + i]; return bits; }

    static final Loop[] LOOPS = {
        n -> bits(n % 3, 2) + bits(n % 4, 8) + bits(n, 0) + bits(n / 5, 4),
        n -> { int i = 7, sum = 0; for (; i >= 0; i -= 3) sum = sum * n + i; return sum * 100L + i; },
        n -> { int i = 1, a = n, b = 1; for (; i <= 8; i += 2) { int old = a; a = b; b += old; } return a * 1000L + b + i; },
        n -> { int sum = 0; for (int i = 5; i > 0; i--) { if ((n >> i & 1) == 0) continue; sum += i * next(); } return sum; },
        n -> { for (int i = 0; i < 6; i++) if (DATA[i] == n % 11) return i + next(); return -1; },
        n -> { int i = 0; for (; i < 6; i++) if (DATA[i] == n % 11) break; return i; },
        n -> { long sum = 0; for (int i = 0; i < 3; i++) for (int j = 0; j < 2; j++) sum = sum * 7 + DATA[i * 2 + j] * n; return sum; },
        n -> { long sum = 0; for (int i = 0; i < 3; i++) for (int j = i; j < n % 5; j++) sum = sum * 7 + j; return sum; },
        n -> { int[] small = new int[4]; for (int i = 0; i < 4; i++) small[i] = 60 / (n - 45 + i); for (int x : small) n += x; return n; },
        n -> { Integer sum = n; for (int i = 0; i < 4; i++) { sum += 100; if (n > 50) kept = sum; } return sum + (kept == sum ? 1 : 0); },
        n -> { int turns = 0; for (int i = Integer.MAX_VALUE - 3; i < Integer.MAX_VALUE; i += 2) if (++turns > n) return -turns; return turns; },
        n -> { int turns = 0; for (int i = Integer.MIN_VALUE + 2; i >= Integer.MIN_VALUE; i--) if (++turns > n) return -turns; return turns; },
        n -> { int sum = 0; for (int i = 0; next() > 0 & i < 3; i++) sum += effects; return sum; },
        n -> { int sum = 0; for (int i = 0; i < 4; i++) switch ((n + i) % 4) { case 0 -> sum += 3; case 1 -> sum *= 5; case 3 -> sum ^= n; default -> { } } return sum; },
        n -> { int sum = 0; for (int i = 0; i < 4; i++) try { sum += DATA[n % 9 + 2 * i]; } catch (IndexOutOfBoundsException e) { sum *= 2; } return sum; },
        n -> Objects.hash(n, "text", null, n * 1000L),
    };

    public static void main(String[] args) {
        for (Loop loop : LOOPS) {
            long sum = 0;
            for (int n = 0; n < 60; n++) {
                try {
                    sum = sum * 31 + loop.run(n);
                } catch (RuntimeException e) {
                    sum = sum * 37 + e.getMessage().hashCode();
                }
            }
            System.out.println(sum + " " + effects);
        }
    }
}
