package org.serialthreads.state;

import java.util.Arrays;

/** A queue or a stack of ints. */
final class Ints {
    private int[] values = new int[16];
    private int first, end;

    boolean isEmpty() {
        return first == end;
    }

    void add(int value) {
        if (isEmpty()) first = end = 0;
        if (end == values.length) values = Arrays.copyOf(values, Graph.grown(end));
        values[end++] = value;
    }

    int removeFirst() {
        return values[first++];
    }

    int removeLast() {
        return values[--end];
    }
}
