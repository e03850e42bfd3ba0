package org.serialthreads.state;

import java.lang.reflect.Array;
import java.util.Objects;

/** An array. One of primitives has a copy as its payload. */
final class ArrayCodec extends Codec {
    ArrayCodec(String kind, Nature nature) {
        super(kind, nature);
    }

    @Override
    void save(Object array, Recorder out) {
        if (array instanceof Object[]) out.references((Object[]) array);
        else out.payload(sharedCopyOf(array, out.lastPayloadOf(array)));
    }

    /** States share an array that has not changed, such as a ROM. */
    private static Object sharedCopyOf(Object array, Object lastCopy) {
        // Their equality does not tell one NaN from another.
        boolean isFloating = array instanceof float[] || array instanceof double[];
        return lastCopy != null && !isFloating && Objects.deepEquals(array, lastCopy) ? lastCopy : copyOf(array);
    }

    private static Object copyOf(Object array) {
        // A clone is not zeroed first.
        if (array instanceof byte[]) return ((byte[]) array).clone();
        if (array instanceof int[]) return ((int[]) array).clone();
        int length = Array.getLength(array);
        Object copy = Array.newInstance(array.getClass().getComponentType(), length);
        System.arraycopy(array, 0, copy, 0, length);
        return copy;
    }

    @Override
    void pair(int node, int place, Matching matching) {
        matching.pairItems(node, place, 0, Matching.ELEMENT);
    }

    @Override
    Object make(Node node, Object old) {
        Class<?> type = node.requireType();
        Class<?> element = type.getComponentType();
        int length = element.isPrimitive() ? Array.getLength(node.payload(type)) : node.referenceCount();
        return old != null && Array.getLength(old) == length ? old : Array.newInstance(element, length);
    }

    @Override
    void fill(Node node, Object array) {
        if (!(array instanceof Object[])) {
            System.arraycopy(node.payload(Object.class), 0, array, 0, Array.getLength(array));
            return;
        }
        Object[] elements = (Object[]) array;
        Object[] saved = node.references(0);
        if (!CollectionCodec.areSame(saved, elements)) System.arraycopy(saved, 0, elements, 0, elements.length);
    }
}
