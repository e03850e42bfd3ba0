package org.serialthreads.runtime;

/**
 * One suspended call in the source's terms, the same for every strategy. Nothing changes its arrays.
 *
 * <p>The first value of an instance method is its receiver. If the method has no more use for that, it is the name of the
 * receiver's class where that has selected the method, and otherwise null. The name is empty for the method's own class.
 */
public final class SourceFrame {
    /** As in {@code a.b.Cpu}. */
    public final String className;
    /** As in {@code fetch(I)I}. */
    public final String method;
    /** A hash of the code that can still run in the method. */
    public final long place;
    /** For messages, and to choose among places that are alike. */
    public final int line;
    /** One of I, J, F, D and L for each value. */
    public final String kinds;
    /** The bits of those that are not L. An I or an F is sign-extended. */
    public final long[] numbers;
    /** Those that are L. */
    public final Object[] references;

    /** Makes a frame. */
    public SourceFrame(String className, String method, long place, int line, String kinds, long[] numbers, Object[] references) {
        this.className = className;
        this.method = method;
        this.place = place;
        this.line = line;
        this.kinds = kinds;
        this.numbers = numbers;
        this.references = references;
    }

    /** A frame whose numbers are the {@code Long}s among its values. */
    SourceFrame(PlaceMap.Level level, String kinds, Object[] values) {
        this(level.method.className, level.method.signature, level.place, level.line, kinds,
                new long[kinds.length() - countReferences(kinds)], new Object[countReferences(kinds)]);
        for (int i = 0, number = 0, reference = 0; i < values.length; i++) {
            if (kinds.charAt(i) == 'L') references[reference++] = values[i];
            else numbers[number++] = values[i] == null ? 0 : (Long) values[i];
        }
    }

    private static int countReferences(String kinds) {
        int count = 0;
        for (int i = 0; i < kinds.length(); i++) count += kinds.charAt(i) == 'L' ? 1 : 0;
        return count;
    }

    /** The values in order, with each number as a {@code Long}. Null if the arrays do not fit the kinds. */
    Object[] values() {
        if (references.length != countReferences(kinds) || numbers.length != kinds.length() - references.length) return null;
        Object[] values = new Object[kinds.length()];
        for (int i = 0, number = 0, reference = 0; i < values.length; i++) {
            values[i] = kinds.charAt(i) == 'L' ? references[reference++] : (Object) numbers[number++];
        }
        return values;
    }

    @Override
    public String toString() {
        int parameters = method.indexOf('(');
        return className + "." + (parameters < 0 ? method : method.substring(0, parameters)) + (line > 0 ? " (line " + line + ")" : "");
    }
}
