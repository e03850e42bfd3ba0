import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Clones, arrays of any class, and words in arrays of bytes, which compiled code handles without a native call. */
public class Copies {
    abstract static class Page {
        int[] keys = {1, 2};
        long count;

        Object copy() throws CloneNotSupportedException { return super.clone(); }
    }

    static class Leaf extends Page implements Cloneable { String name = "leaf"; }
    static class Sealed extends Page {}

    static final Class<?>[] COMPONENTS = {String.class, int.class, Leaf.class, long[].class, null, void.class, Runnable.class};
    static final Object[] MIXED = {"a", null, "b", 7, "c"};

    static String clones(Page page, int turn) throws CloneNotSupportedException {
        int hash = page.hashCode();
        page.count = turn;
        Leaf copy = (Leaf) page.copy();
        page.count = -1;
        return copy.name + copy.count + (copy.keys == page.keys) + (copy.hashCode() == hash);
    }

    static String arrays(int turn) {
        Object made = Array.newInstance(COMPONENTS[turn % COMPONENTS.length], turn % 29 == 0 ? 40_000 : turn % 5 - 1);
        return made.getClass().getName() + Array.getLength(made) + Array.get(made, 0);
    }

    static String narrows(int turn) {
        String[] target = new String[4];
        try {
            System.arraycopy(MIXED, turn % 3, target, turn % 2, turn % 5 - 1);
        } catch (ArrayStoreException e) {
            return "part " + Arrays.toString(target);
        }
        return Arrays.toString(target) + Arrays.copyOf(target, turn % 6).getClass();
    }

    /** Reads and writes of bytes and of words must see each other. */
    static String words(byte[] bytes, int turn) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes, 3, 20).slice().order(turn % 3 == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        long sum = 0;
        for (int i = 0; i < 20; i++) {
            sum = sum * 31 + bytes[8] + buffer.getInt(4);
            buffer.putShort(5, (short) (turn * i * 977));
            sum = sum * 31 + bytes[8] + buffer.getInt(4);
            bytes[9] -= 77;
            sum = sum * 31 + buffer.getLong(2) + buffer.getChar(6) + buffer.getShort(6);
        }
        return sum + " " + Float.floatToIntBits(buffer.putLong(turn % 15 - 1, sum).getFloat(turn % 18));
    }

    static String text(int turn) {
        String text = "ab" + (char) (turn * turn * 5) + turn / 8.0 + " " + 1e-3f * turn + " " + 1e5 * turn + " " + 1e-5 * turn;
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return Arrays.hashCode(bytes) + " " + new String(bytes, StandardCharsets.UTF_8).hashCode() + Character.getType(2 * turn);
    }

    static int malformed() {
        byte[] some = {'A', (byte) 0x80, (byte) 0x9f, (byte) 0xa0, (byte) 0xc2, (byte) 0xe0, (byte) 0xed, (byte) 0xf0, (byte) 0xf4};
        int hash = 0;
        for (int n = 0; n < 729; n++) {
            byte[] bytes = {some[n / 81], some[n / 9 % 9], some[n % 9], some[n % 4]};
            hash = hash * 31 + new String(bytes, 0, 2 + n % 7 / 3, StandardCharsets.UTF_8).hashCode() + new String(bytes, StandardCharsets.UTF_8).hashCode();
        }
        return hash;
    }

    public static void main(String[] args) {
        System.out.println(malformed());
        byte[] bytes = new byte[24];
        Page[] pages = {new Leaf(), new Leaf(), new Sealed()};
        for (int turn = 0; turn < 650; turn++) {
            int n = turn / 5;
            try {
                System.out.println(switch (turn % 5) {
                    case 0 -> clones(pages[n % 3], n);
                    case 1 -> arrays(n);
                    case 2 -> narrows(n);
                    case 3 -> words(bytes, n);
                    default -> text(n);
                });
            } catch (CloneNotSupportedException | RuntimeException e) {
                System.out.println(e.getClass());
            }
        }
    }
}
