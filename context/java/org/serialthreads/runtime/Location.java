package org.serialthreads.runtime;

/** Where a {@link PlaceMap} finds a value. It is written as a letter and then numbers, with commas between them. */
final class Location {
    /** Nowhere: the value is not needed, or it waits in the caller of a part. Written as {@code -} or nothing. */
    static final char ABSENT = '-';
    /** The generated method's receiver. */
    static final char THIS = 't';
    static final char NULL = 'n';
    /** A number, whose bits are the index. */
    static final char LITERAL = 'k';
    /** A number of one cell or two, or a reference, in the frame. */
    static final char NARROW = 'i', WIDE = 'j', REFERENCE = 'r';
    /** The receiver that a trampolined callee keeps in its own frame. */
    static final char IN_CALLEE = 'a';
    /** Given by the trace form: a constant, or what a captured field has. */
    static final char CONSTANT = 'c', CAPTURED = 'x';
    /** Given too: the thread's field or counter with that index, or a reference of the frame that is in a box. */
    static final char FIELD = 'f', COUNTER = 'w', BOXED = 'b';

    final char sort;
    final long index;
    /** The number under which the trace form gives it, or -1. */
    final int given;
    /** For the variable of a waiting loop: the number of the counter by which it is ahead, and its direction. */
    final int givenCounter, direction;
    /** What the name of a box's class ends with. */
    final long boxTag;

    Location(String text) {
        sort = text.isEmpty() ? ABSENT : text.charAt(0);
        String[] numbers = text.length() < 2 ? new String[0] : text.substring(1).split(",");
        index = numbers.length > 0 ? Long.parseLong(numbers[0]) : 0;
        given = sort == CONSTANT || sort == CAPTURED ? (int) index : numbers.length > 1 ? Integer.parseInt(numbers[1]) : -1;
        boolean isAhead = numbers.length == 4;
        givenCounter = isAhead ? Integer.parseInt(numbers[2]) : -1;
        direction = isAhead ? Integer.parseInt(numbers[3]) : 0;
        boxTag = sort == BOXED ? Long.parseLong(numbers[2], 16) : 0;
    }

    /** Equal locations are the same home. */
    @Override
    public boolean equals(Object other) {
        return other instanceof Location && ((Location) other).sort == sort && ((Location) other).index == index;
    }

    @Override
    public int hashCode() {
        return sort * 31 + (int) index;
    }

    /** Whether a restore has to write it. */
    boolean isHome() {
        return sort == NARROW || sort == WIDE || sort == REFERENCE || sort == FIELD || sort == COUNTER || sort == BOXED;
    }
}
