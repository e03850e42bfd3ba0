package java.lang;

/** Prints and parses floats and doubles. A float travels as the double of the same value. */
final class FloatText {
    private FloatText() {}

    /** The fewest digits that tell the value from its neighbours, laid out as {@code Double.toString} specifies. */
    static native String shortest(double value, boolean isFloat);

    /** The nearest value to a decimal or hexadecimal literal with no sign or suffix, or NaN for anything else. */
    private static native double nearest(String literal, boolean isFloat);

    static double parse(String text, boolean isFloat) {
        String trimmed = text.trim();
        if (trimmed.isEmpty()) throw new NumberFormatException("empty String");
        boolean negative = trimmed.charAt(0) == '-';
        String literal = trimmed.substring(negative || trimmed.charAt(0) == '+' ? 1 : 0);
        if (literal.equals("NaN")) return Double.NaN;
        double value = Double.POSITIVE_INFINITY;
        if (!literal.equals("Infinity")) {
            boolean suffix = "fFdD".indexOf(trimmed.charAt(trimmed.length() - 1)) >= 0;
            value = nearest(suffix ? literal.substring(0, literal.length() - 1) : literal, isFloat);
        }
        if (value == value) return negative ? -value : value;
        if (literal.indexOf('.') != literal.lastIndexOf('.')) throw new NumberFormatException("multiple points");
        throw IntegerText.malformed(trimmed, 10);
    }
}
