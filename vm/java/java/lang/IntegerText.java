package java.lang;

/** Prints and parses the four integer types. */
final class IntegerText {
    private static final long[] POWERS_OF_TEN = new long[19];

    static {
        for (int i = 0; i < POWERS_OF_TEN.length; i++) POWERS_OF_TEN[i] = i == 0 ? 1 : POWERS_OF_TEN[i - 1] * 10;
    }

    private IntegerText() {}

    static int decimalLength(long value) {
        // 1233 / 4096 is the logarithm of two, so this is the number of digits or one less.
        long magnitude = Math.abs(value) | 1;
        int digits = (64 - Long.numberOfLeadingZeros(magnitude)) * 1233 >>> 12;
        if (digits < 19 && magnitude >= POWERS_OF_TEN[digits]) digits++;
        return value < 0 ? digits + 1 : digits;
    }

    /** Writes the number so that it ends before {@code end}. */
    static void writeDecimal(long value, char[] target, int end) {
        // Negative numbers reach one further than positive ones.
        long rest = value < 0 ? value : -value;
        while (rest <= -10) {
            long hundreds = rest / 100;
            int pair = (int) (hundreds * 100 - rest);
            int tens = pair * 103 >> 10;
            target[--end] = (char) ('0' + pair - tens * 10);
            target[--end] = (char) ('0' + tens);
            rest = hundreds;
        }
        if (rest != 0 || value == 0) target[--end] = (char) ('0' - rest);
        if (value < 0) target[end - 1] = '-';
    }

    static String decimal(long value) {
        char[] text = new char[decimalLength(value)];
        writeDecimal(value, text, text.length);
        return String.adopt(text);
    }

    static String signed(long value, int radix) {
        return value < 0 ? "-".concat(unsigned(-value, radix)) : unsigned(value, radix);
    }

    static String unsigned(long value, int radix) {
        if (radix < Character.MIN_RADIX || radix > Character.MAX_RADIX) radix = 10;
        char[] text = new char[64];
        int start = text.length;
        do {
            long rest = Long.divideUnsigned(value, radix);
            text[--start] = Character.forDigit((int) (value - rest * radix), radix);
            value = rest;
        } while (value != 0);
        return String.valueOf(text, start, text.length - start);
    }

    static String bits(long value, int perDigit) {
        char[] text = new char[(63 - Long.numberOfLeadingZeros(value | 1)) / perDigit + 1];
        for (int i = text.length - 1; i >= 0; i--, value >>>= perDigit) {
            text[i] = Character.forDigit((int) value & (1 << perDigit) - 1, 16);
        }
        return String.adopt(text);
    }

    static long parse(String text, int radix, long max) {
        boolean negative = isNegative(text, radix);
        long magnitude = magnitude(text, radix, negative ? max + 1 : max, false);
        return negative ? -magnitude : magnitude;
    }

    static long parseUnsigned(String text, int radix, long max) {
        if (!isNegative(text, radix)) return magnitude(text, radix, max, true);
        throw new NumberFormatException("Illegal leading minus sign on unsigned string " + text + ".");
    }

    private static boolean isNegative(String text, int radix) {
        if (text == null) throw new NumberFormatException("Cannot parse null string");
        if (radix < 2) throw new NumberFormatException("radix " + radix + " less than Character.MIN_RADIX");
        if (radix > 36) throw new NumberFormatException("radix " + radix + " greater than Character.MAX_RADIX");
        return !text.isEmpty() && text.charAt(0) == '-';
    }

    private static long magnitude(String text, int radix, long max, boolean unsigned) {
        int start = signLength(text);
        if (start == text.length()) throw malformed(text, radix);
        long limit = max < 0 ? Long.divideUnsigned(max, radix) : radix == 10 ? max / 10 : radix == 16 ? max >> 4 : max / radix;
        long value = 0;
        for (int i = start; i < text.length(); i++) {
            int digit = Character.digit(text.charAt(i), radix);
            if (digit < 0) throw malformed(text, radix);
            if (value < 0 || value > limit || value == limit && digit > max - limit * radix) {
                if (!unsigned) throw malformed(text, radix);
                String type = max < 0 ? "long" : "int";
                throw new NumberFormatException("String value " + text + " exceeds range of unsigned " + type + ".");
            }
            value = value * radix + digit;
        }
        return value;
    }

    private static int signLength(String text) {
        return !text.isEmpty() && (text.charAt(0) == '-' || text.charAt(0) == '+') ? 1 : 0;
    }

    /** The radix that the prefix of a literal such as -0x1f names. */
    static int radixOf(String literal) {
        int start = signLength(literal);
        if (literal.regionMatches(true, start, "0x", 0, 2) || literal.startsWith("#", start)) return 16;
        return literal.startsWith("0", start) && literal.length() > start + 1 ? 8 : 10;
    }

    static String withoutRadixPrefix(String literal) {
        if (literal.isEmpty()) throw new NumberFormatException("Zero length string");
        int sign = signLength(literal);
        int radix = radixOf(literal);
        String digits = literal.substring(sign + (radix == 10 ? 0 : radix == 8 || literal.charAt(sign) == '#' ? 1 : 2));
        if (signLength(digits) > 0) throw new NumberFormatException("Sign character in wrong position");
        return literal.charAt(0) == '-' ? "-".concat(digits) : digits;
    }

    static NumberFormatException malformed(String text, int radix) {
        return new NumberFormatException("For input string: \"" + text + (radix == 10 ? "\"" : "\" under radix " + radix));
    }
}
