package java.util;

/** Argument checks that several collections share. */
final class Checks {
    private Checks() {}

    static int first(int size) { return Math.min(0, last(size)); }

    /** The last index of a collection that must not be empty. */
    static int last(int size) {
        if (size == 0) throw new NoSuchElementException();
        return size - 1;
    }

    static <T> T present(T element) {
        if (element == null) throw new NoSuchElementException();
        return element;
    }

    /** An index between elements, or at either end. */
    static int position(int index, int size) {
        if (index < 0 || index > size) throw outside(index, size);
        return index;
    }

    static IndexOutOfBoundsException outside(int index, int size) {
        return new IndexOutOfBoundsException("Index: " + index + ", Size: " + size);
    }

    static void arrayRange(int from, int to, int length) {
        if (from > to) throw backwards(from, to);
        if (from < 0 || to > length) throw new ArrayIndexOutOfBoundsException(from < 0 ? from : to);
    }

    static void listRange(int from, int to, int size) {
        if (from < 0) throw new IndexOutOfBoundsException("fromIndex = " + from);
        if (to > size) throw new IndexOutOfBoundsException("toIndex = " + to);
        if (from > to) throw backwards(from, to);
    }

    private static IllegalArgumentException backwards(int from, int to) {
        return new IllegalArgumentException("fromIndex(" + from + ") > toIndex(" + to + ")");
    }

    static void unchanged(int changes, int expected) {
        if (changes != expected) throw new ConcurrentModificationException();
    }

    /** Compares by the order, or naturally if that is null. */
    @SuppressWarnings("unchecked")
    static <T> int compare(Comparator<? super T> order, Object a, Object b) {
        return order == null ? ((Comparable<Object>) a).compareTo(b) : order.compare((T) a, (T) b);
    }

    /** A larger length for a full array. */
    static int grown(int length, int needed) {
        if (needed < 0) throw new OutOfMemoryError("Required array length is too large");
        return Math.max(needed, (int) Math.min(length * 3L / 2 + 8, Integer.MAX_VALUE - 8));
    }
}
