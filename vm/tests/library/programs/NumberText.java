// java 25
import java.util.*;

/** Numbers print, parse and format as on JDK 25. */
public class NumberText {
    public static void main(String[] arguments) {
        Random random = new Random(1);
        for (int i = 0; i < 4000; i++) {
            double wide = i < 2100 ? Math.scalb(1.0, i - 1075) : Double.longBitsToDouble(random.nextLong() >> i % 64);
            float narrow = i < 280 ? Math.scalb(1f, i - 150) : Float.intBitsToFloat(random.nextInt() >> i % 32);
            double plain = random.nextInt(100_000) / Math.pow(10, i % 12 - 3);
            String hexadecimal = "0x" + Long.toHexString(random.nextLong()) + "." + random.nextInt(999) + "p" + (random.nextInt(2400) - 1300);
            System.out.println(wide + " " + narrow + " " + plain + " " + Double.parseDouble("" + wide) + " " + Float.parseFloat("" + wide)
                    + " " + Double.parseDouble(hexadecimal) + " " + Float.parseFloat(hexadecimal));
        }
        for (int i = 1; i < 300; i++) System.out.println(i * Double.MIN_VALUE + " " + i * Float.MIN_VALUE + " " + Double.parseDouble("2e" + i));
        for (long power = 1, i = 0; i < 64; i++, power *= 10) System.out.println(power + " " + (power - 1) + " " + -power + " " + (1L << i) + " " + ~(1L << i));
        Object[] values = {0, -1, 255, (byte) -2, (short) 300, Long.MIN_VALUE, 1234567L, 0.0, -0.0, 0.5, 2.5, 0.125, 1.005, 999.9996, -12345.678, 1e-5, 9.99999e-5, 1e21,
            0.1f, Double.NaN, Double.NEGATIVE_INFINITY, "text", 'c', true, null};
        for (String flags : new String[] {"", "-", "0", "+", " ", ",", "(", "#", "0,(", "+0", "-0", "--"}) {
            for (String size : new String[] {"", "12", ".0", ".2", "14.3"}) {
                for (char conversion : "dxXofeEgGsScbh".toCharArray()) {
                    StringBuilder line = new StringBuilder("%" + flags + size + conversion);
                    String format = line.toString();
                    for (Object value : values) {
                        try {
                            line.append('|').append(value instanceof Number && conversion == 'c' ? "" : String.format(format, value));
                        } catch (IllegalFormatException e) {
                            line.append("|refused");
                        }
                    }
                    System.out.println(line);
                }
            }
        }
        for (String format : new String[] {"%2$s %1$s %<s %s%n100%%", "%s %s %s", "%q", "%", "%.d", "%d", "%-s", "%.1d", "%+ d", "%#s", "%3$s", "%5%"}) {
            try {
                System.out.println(format.formatted("a", "b"));
            } catch (IllegalFormatException e) {
                System.out.println(e);
            }
        }
    }
}
