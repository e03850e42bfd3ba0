import java.util.Arrays;

/** Native methods and divisions that compiled code does in line. */
public class Shortcuts {
    static class Holder {
        byte[] bytes = new byte[9];
        boolean[] flags = new boolean[9];
        long[][] rows = {{1, 2, 3, 4, 5}, {6, 7, 8, 9, 10}, null};
    }

    static final Object[] THINGS = {"text", null, 7, new int[1], new Holder(), new String[0], java.util.concurrent.TimeUnit.DAYS};
    static final Class<?>[] TYPES = {int.class, void.class, String.class, int[].class, Holder.class, Holder[].class};

    static int tests(Object thing, Class<?> type) {
        boolean[] answers = {
            String.class.isInstance(thing), Comparable.class.isInstance(thing), Object[].class.isInstance(thing),
            int.class.isInstance(thing), Object.class.isInstance(thing), type.isInstance(thing), type.isPrimitive(),
            type.getClassLoader() == null,
        };
        return Arrays.hashCode(answers) + (thing == null || thing.hashCode() == System.identityHashCode(thing) ? 0 : 1);
    }

    static boolean hashes(Object thing) {
        Object fresh = new Object();
        int hash = fresh.hashCode(), ofThing = System.identityHashCode(thing);
        Object[] moved = {fresh, new byte[100]};
        return hash != 0 && hash == System.identityHashCode(moved[0]) && (ofThing == 0) == (thing == null);
    }

    static void copy(byte[] source, Object target, int count) { System.arraycopy(source, 1, target, 0, count); }

    static int copies(Holder holder, int turn) {
        holder.bytes[turn % 9] = (byte) (turn * 37);
        holder.flags[turn % 9] = turn % 4 == 0;
        try {
            copy(holder.bytes, turn % 13 == 12 ? holder.flags : holder.bytes, turn % 10);
            System.arraycopy(holder.rows[turn % 2], turn % 2, holder.rows[turn % 11 / 5], 1, 4);
        } catch (ArrayStoreException | IndexOutOfBoundsException | NullPointerException e) {
            return e.getClass().getName().hashCode();
        }
        return Arrays.hashCode(holder.bytes) + Arrays.hashCode(holder.flags) + Arrays.deepHashCode(holder.rows);
    }

    static long divisions() {
        int[] numbers = {0, 1, 2, 3, 5, 6, 7, 1 << 30, (1 << 30) + 1, Integer.MAX_VALUE - 1, Integer.MAX_VALUE};
        long hash = 0;
        for (int signs = 0; signs < 4; signs++) {
            for (int a : numbers) {
                for (int b : numbers) {
                    int x = signs % 2 == 0 ? a : ~a, y = signs < 2 ? b : ~b;
                    if (y != 0) hash = ((hash * 31 + x / y) * 31 + x % y) * 31 + (x & 15) % ((y & 7) + 1) + ((long) x << 32) / y;
                }
            }
        }
        return hash;
    }

    public static void main(String[] args) {
        Holder holder = new Holder();
        long sum = 0;
        for (int turn = 0; turn < 130; turn++) {
            Object thing = THINGS[turn % THINGS.length];
            sum = sum * 31 + tests(thing, TYPES[turn % TYPES.length]) + copies(holder, turn) + (hashes(thing) ? 1 : 0);
        }
        System.out.println(sum + " " + divisions());
    }
}
