package java.lang;

import java.util.stream.IntStream;

public interface CharSequence {
    int length();
    char charAt(int index);
    CharSequence subSequence(int start, int end);
    String toString();

    default boolean isEmpty() { return length() == 0; }
    default IntStream chars() { return IntStream.range(0, length()).map(this::charAt); }

    default IntStream codePoints() {
        return IntStream.iterate(0, i -> i < length(), i -> i + Character.charCount(Character.codePointAt(this, i)))
                .map(i -> Character.codePointAt(this, i));
    }

    static int compare(CharSequence a, CharSequence b) { return a.toString().compareTo(b.toString()); }
}
