package org.serialthreads.state;

/** Room for the fields of one object after another, each at its index in the {@link Layout}. */
final class FieldValues {
    private static final int FIRST_LENGTH = 64;

    long[] numbers = new long[FIRST_LENGTH];
    Object[] references = new Object[FIRST_LENGTH];

    void read(Layout layout, Object object) throws IllegalAccessException {
        int count = layout.members.length;
        if (count > numbers.length) {
            numbers = new long[count];
            references = new Object[count];
        }
        if (count > 0) layout.reader.read(object, numbers, references);
    }
}
