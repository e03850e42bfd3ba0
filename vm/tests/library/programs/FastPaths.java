import java.math.BigInteger;
import java.util.*;
import java.util.zip.CRC32;

/** Values on both sides of each limit at which the library changes its method. */
public class FastPaths {
    public static void main(String[] args) {
        List<BigInteger> numbers = new ArrayList<>();
        for (int bits : new int[] {0, 31, 32, 62, 63, 64}) {
            for (int off = -1; off <= 1; off++) {
                BigInteger number = BigInteger.ONE.shiftLeft(bits).add(BigInteger.valueOf(off));
                numbers.addAll(List.of(number, number.negate()));
            }
        }
        for (BigInteger a : numbers) {
            for (BigInteger b : numbers) {
                System.out.println(List.of(a.add(b), a.subtract(b), a.multiply(b), a.and(b), a.or(b), a.xor(b)));
                if (b.signum() != 0) System.out.println(a.divide(b) + " " + a.remainder(b));
            }
        }
        for (int length : new int[] {63, 64, 65, 96, 128, 129, 200}) {
            String plain = "ab".repeat(100).substring(0, length);
            for (int at = 0; at < length; at++) {
                String marked = plain.substring(0, at) + '\u0161' + plain.substring(at + 1);
                String part = marked.substring(Math.max(0, at - 3), Math.min(length, at + 2));
                System.out.println(List.of(marked.equals(plain), marked.compareTo(plain), marked.equals(new String(marked)),
                        ("x" + marked).startsWith(marked, 1), marked.indexOf('\u0161'), marked.indexOf('\u0161', at / 2 + 9),
                        marked.indexOf(part), plain.indexOf(part), marked.indexOf("", at), marked.lastIndexOf('\u0161', 100),
                        new StringBuilder(marked).append("tail").delete(length, 999).indexOf("tail")));
            }
        }
        byte[] bytes = new byte[300];
        new Random(1).nextBytes(bytes);
        CRC32 checksum = new CRC32();
        for (int count = 0; count < 200; count++) {
            checksum.update(bytes, count % 7, count);
            System.out.println(checksum.getValue() + " " + Arrays.hashCode(Arrays.copyOf(bytes, count)));
        }
    }
}
