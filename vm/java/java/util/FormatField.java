package java.util;

/** One specifier of a format string, such as {@code %08.3f}. */
final class FormatField {
    private static final String FLAGS = "-#+ 0,(<";

    private final String format;
    private final int start;
    private final int width;
    private final int precision;
    private final char conversion;
    private final boolean upperCase;
    /** A bit for each flag, at its character's code modulo 32. */
    private int flags;
    int position;
    int end;

    FormatField(String format, int start) {
        this.format = format;
        this.start = start;
        end = start + 1;
        position = number();
        if (position <= 0 || !skip('$')) {
            position = 0;
            end = start + 1;
        }
        for (; peek() < '?' && FLAGS.indexOf(peek()) >= 0; end++) {
            if (has(peek())) throw new DuplicateFormatFlagsException("Flags = '" + peek() + "'");
            flags |= 1 << peek();
        }
        width = number();
        boolean dot = skip('.');
        precision = dot ? number() : -1;
        char letter = peek();
        if (!Character.isLetter(letter) && letter != '%' || dot && precision < 0) {
            throw unknown(format.charAt(Math.min(start + 1, format.length() - 1)));
        }
        end++;
        conversion = Character.toLowerCase(letter);
        upperCase = letter != conversion;
        if ("dsxXfn%cbBhHSCoeEgG".indexOf(letter) < 0) throw unknown(letter);
        check();
    }

    private static RuntimeException unknown(char conversion) {
        return new UnknownFormatConversionException("Conversion = '" + conversion + "'");
    }

    private char peek() { return end < format.length() ? format.charAt(end) : 0; }
    boolean has(char flag) { return (flags >> flag & 1) != 0; }
    boolean takesArgument() { return conversion != '%' && conversion != 'n'; }
    public String toString() { return format.substring(start, end); }

    private boolean skip(char c) {
        boolean found = peek() == c;
        if (found) end++;
        return found;
    }

    private int number() {
        int value = -1;
        for (; peek() >= '0' && peek() <= '9'; end++) value = Math.addExact(Math.multiplyExact(Math.max(value, 0), 10), peek() - '0');
        return value;
    }

    private void check() {
        if (precision >= 0 && "cdox%n".indexOf(conversion) >= 0) throw new IllegalFormatPrecisionException(Integer.toString(precision));
        if (flags == 0) return;
        if (width < 0 && (has('-') || has('0'))) throw new MissingFormatWidthException(toString());
        if (has('+') && has(' ') || has('-') && has('0')) {
            StringBuilder given = new StringBuilder();
            FLAGS.chars().filter(flag -> has((char) flag)).forEach(given::appendCodePoint);
            throw new IllegalFormatFlagsException("Flags = '" + given + "'");
        }
        refuse(switch (conversion) {
            case 'f' -> "";
            case 'd', 'g' -> "#";
            case 'e' -> ",";
            case 'o', 'x' -> ",";
            default -> "#+ 0,(";
        });
    }

    private void refuse(String refused) {
        for (int i = 0; i < refused.length(); i++) {
            char flag = refused.charAt(i);
            if (has(flag)) throw new FormatFlagsConversionMismatchException("Conversion = " + conversion + ", Flags = " + flag);
        }
    }

    String apply(Object argument) {
        String text = switch (conversion) {
            case 'n' -> "\n";
            case '%' -> "%";
            case 'b' -> cut(String.valueOf(argument instanceof Boolean ? argument : argument != null));
            case 's' -> cut(String.valueOf(argument));
            case 'h' -> cut(argument == null ? "null" : Integer.toHexString(argument.hashCode()));
            case 'c' -> argument == null ? "null" : character(argument);
            case 'd', 'o', 'x' -> argument == null ? "null" : integer(argument);
            default -> argument == null ? cut("null") : real(argument);
        };
        if (upperCase) text = text.toUpperCase();
        if (text.length() >= width) return text;
        String padding = " ".repeat(width - text.length());
        return has('-') ? text.concat(padding) : padding.concat(text);
    }

    private String cut(String text) {
        return precision >= 0 && precision < text.length() ? text.substring(0, precision) : text;
    }

    private RuntimeException unfit(Object argument) {
        return new IllegalFormatConversionException(conversion + " != " + argument.getClass().getName());
    }

    private String character(Object argument) {
        if (argument instanceof Character) return argument.toString();
        if (bits(argument) == 64) throw unfit(argument);
        return Character.toString(((Number) argument).intValue());
    }

    private int bits(Object argument) {
        if (argument instanceof Integer) return 32;
        if (argument instanceof Long) return 64;
        if (argument instanceof Byte) return 8;
        if (argument instanceof Short) return 16;
        throw unfit(argument);
    }

    private String integer(Object argument) {
        if (argument instanceof java.math.BigInteger big) {
            String digits = grouped(big.abs().toString(conversion == 'd' ? 10 : conversion == 'x' ? 16 : 8));
            return signed(big.signum() < 0, has('#') ? (conversion == 'x' ? "0x" : "0") + digits : digits, true);
        }
        long mask = -1L >>> 64 - bits(argument);
        long value = ((Number) argument).longValue();
        if (conversion == 'd') return signed(value < 0, grouped(Long.toString(value).substring(value < 0 ? 1 : 0)), true);
        refuse("(+ ");
        if (conversion == 'x') return zeroFilled(has('#') ? "0x" : "", Long.toHexString(value & mask), "");
        return zeroFilled(has('#') ? "0" : "", Long.toOctalString(value & mask), "");
    }

    private String real(Object argument) {
        if (!(argument instanceof Double || argument instanceof Float)) throw unfit(argument);
        double value = ((Number) argument).doubleValue();
        if (value != value) return "NaN";
        boolean negative = Double.compare(value, 0) < 0;
        if (Double.isInfinite(value)) return signed(negative, "Infinity", false);
        Decimal number = new Decimal(Math.abs(value));
        int places = precision < 0 ? 6 : precision;
        boolean scientific = conversion == 'e';
        if (conversion == 'g') {
            int significant = Math.max(places, 1);
            number.round(significant);
            scientific = number.point < -3 || number.point > significant;
            places = significant - (scientific ? 1 : number.point);
        }
        number.round((scientific ? 1 : number.point) + places);
        int point = scientific ? 1 : number.point;
        String text = point > 0 ? grouped(number.digits(0, point)) : "0";
        if (places > 0 || has('#')) text = text.concat(".").concat(number.digits(point, point + places));
        int exponent = Math.abs(number.point - 1);
        if (scientific) text += (number.point > 0 ? "e+" : "e-") + (exponent < 10 ? "0" : "") + exponent;
        return signed(negative, text, true);
    }

    private String grouped(String digits) {
        if (!has(',')) return digits;
        StringBuilder text = new StringBuilder(digits);
        for (int at = digits.length() - 3; at > 0; at -= 3) text.insert(at, ',');
        return text.toString();
    }

    private String signed(boolean negative, String magnitude, boolean fill) {
        String prefix = negative ? has('(') ? "(" : "-" : has('+') ? "+" : has(' ') ? " " : "";
        String suffix = negative && has('(') ? ")" : "";
        return fill ? zeroFilled(prefix, magnitude, suffix) : prefix + magnitude + suffix;
    }

    private String zeroFilled(String prefix, String digits, String suffix) {
        int zeros = has('0') ? width - prefix.length() - digits.length() - suffix.length() : 0;
        return prefix.concat(zeros > 0 ? "0".repeat(zeros) : "").concat(digits).concat(suffix);
    }

    /** The digits of {@code Double.toString}, which is what Java rounds, and the number of them before the point. */
    private static final class Decimal {
        private final StringBuilder digits = new StringBuilder(24);
        int point;

        Decimal(double value) {
            String text = Double.toString(value);
            int e = text.indexOf('E');
            point = text.indexOf('.');
            digits.append(text, 0, e < 0 ? text.length() : e).deleteCharAt(point);
            if (e >= 0) point += Integer.parseInt(text.substring(e + 1));
            for (; value != 0 && digits.charAt(0) == '0'; point--) digits.deleteCharAt(0);
        }

        void round(int kept) {
            if (kept >= digits.length()) return;
            boolean up = kept >= 0 && digits.charAt(kept) >= '5';
            while (up && kept > 0 && digits.charAt(kept - 1) == '9') kept--;
            digits.setLength(Math.max(kept, 0));
            if (up && kept > 0) {
                digits.setCharAt(kept - 1, (char) (digits.charAt(kept - 1) + 1));
            } else if (up) {
                digits.append('1');
                point++;
            }
        }

        String digits(int from, int to) {
            char[] text = new char[to - from];
            for (int i = from; i < to; i++) text[i - from] = i >= 0 && i < digits.length() ? digits.charAt(i) : '0';
            return String.valueOf(text);
        }
    }
}
