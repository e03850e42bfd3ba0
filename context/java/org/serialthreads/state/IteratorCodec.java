package org.serialthreads.state;

import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.serialthreads.runtime.Blanks;

/**
 * The library's iterators, as a suspended loop holds them. One is saved as its collection and its position in that,
 * which is found by running a copy of it to the end.
 */
final class IteratorCodec extends Codec {
    /** Its numbers. */
    static final int VIEW = 0, POSITION = 1, WENT_BACK = 2;
    /** The views: what it gives. A stale iterator only throws. */
    static final int KEYS = 0, VALUES = 1, ENTRIES = 2, ELEMENTS = 3, STALE = 4;
    /** These draw on something that a copy would share, or go backwards. */
    private static final String[] UNSAVEABLE = {"Spliterator", "Service", "Scanner", "Descending", "Reverse"};

    IteratorCodec() {
        super("Iterator", Nature.IMMUTABLE);
    }

    @Override
    void save(Object iterator, Recorder out) throws ReflectiveOperationException {
        out.graph.hasCursors = true;
        if (iterator instanceof RestoredIterator) ((RestoredIterator) iterator).save(out);
        else saveOwn((Iterator<?>) iterator, out);
    }

    static void saveOwn(Iterator<?> iterator, Recorder out) throws ReflectiveOperationException {
        List<Object> rest = new ArrayList<>();
        try {
            Iterator<?> copy = copyOf(iterator);
            while (copy.hasNext()) rest.add(copy.next());
        } catch (ConcurrentModificationException e) {
            out.numbers(STALE, 0, 0);
            return;
        }
        Iterator<?> innermost = innermost(iterator);
        Object source = sourceOf(innermost);
        Object[] keys = source == null ? new Object[0] : RestoredIterator.keysOf(source).toArray();
        int position = keys.length - rest.size();
        int view = source == null || position < 0 ? STALE : viewOf(innermost, source, position, rest);
        if (view == STALE) {
            if (!mayLagBehind(source)) throw new Unsaveable("it does not go through a whole collection from the front");
            out.numbers(ELEMENTS, 0, 0);
            out.reference(Arrays.asList(rest.toArray()));
            return;
        }
        out.numbers(view, position, wentBack(innermost) ? 1 : 0);
        out.referenceLater(() -> out.owners.setOn(source));
        if (source instanceof List) return;
        // The order of a hashed collection may be another in the next process.
        out.reference(position == 0 ? null : keys[position - 1]);
        out.references(Arrays.copyOfRange(keys, position, keys.length));
    }

    /** Whether its iterators go on with what it had when they were made. */
    private static boolean mayLagBehind(Object source) {
        return source == null || source instanceof EnumSet || source.getClass().getName().contains(".concurrent.");
    }

    private static Iterator<?> copyOf(Iterator<?> iterator) throws ReflectiveOperationException {
        if (!isOfCollection(iterator.getClass().getName())) throw new Unsaveable(iterator.getClass());
        Object copy = Blanks.of(iterator.getClass());
        for (Field field : Internals.fields(iterator)) {
            Object value = field.get(iterator);
            if (value instanceof Iterator && field.getType() != Object.class) {
                value = copyOf((Iterator<?>) value);
            } else if (value instanceof ArrayDeque && field.getName().equals("forgetMeNot")) {
                // A priority queue's iterator takes from this as it goes.
                value = ((ArrayDeque<?>) value).clone();
            }
            field.set(copy, value);
        }
        return (Iterator<?>) copy;
    }

    private static boolean isOfCollection(String className) {
        for (String word : UNSAVEABLE) {
            if (className.contains(word)) return false;
        }
        String packageName = className.substring(0, className.lastIndexOf('.') + 1);
        return packageName.equals("java.util.") || packageName.equals("java.util.concurrent.");
    }

    /** An iterator of a view wraps that of the collection. */
    private static Iterator<?> innermost(Iterator<?> iterator) throws IllegalAccessException {
        Iterator<?> inner = Internals.find(iterator, Iterator.class);
        return inner == null ? iterator : innermost(inner);
    }

    private static Object sourceOf(Iterator<?> iterator) throws IllegalAccessException {
        Object source = Internals.find(iterator, Map.class);
        if (source == null) source = Internals.find(iterator, Collection.class);
        if (source != null) return source;
        Object[] array = Internals.find(iterator, Object[].class);
        return array == null ? null : Arrays.asList(array);
    }

    /** The view whose elements from {@code position} on are {@code rest}, or else STALE. */
    private static int viewOf(Iterator<?> iterator, Object source, int position, List<Object> rest)
            throws IllegalAccessException {
        Object[] items = CollectionCodec.items(source);
        int[] views = source instanceof Map ? new int[] {KEYS, VALUES, ENTRIES} : new int[] {ELEMENTS};
        for (int view : views) {
            // Keys and values may be the same objects.
            if (view == KEYS && givesValues(iterator, (Map<?, ?>) source)) continue;
            int matched = 0;
            while (matched < rest.size() && gives(view, items, position + matched, rest.get(matched))) matched++;
            if (matched == rest.size()) return view;
        }
        return STALE;
    }

    private static boolean givesValues(Iterator<?> iterator, Map<?, ?> map) throws IllegalAccessException {
        Iterator<?> ofValues = innermost(map.values().iterator()), ofKeys = innermost(map.keySet().iterator());
        if (iterator.getClass() != ofValues.getClass()) return false;
        if (ofValues.getClass() != ofKeys.getClass()) return true;
        // A Hashtable has one class for all its iterators.
        return Internals.get(iterator, "type").equals(Internals.get(ofValues, "type"));
    }

    private static boolean gives(int view, Object[] items, int index, Object given) {
        switch (view) {
            case KEYS: return given == items[2 * index];
            case VALUES: return given == items[2 * index + 1];
            case ENTRIES: return given instanceof Map.Entry && ((Map.Entry<?, ?>) given).getKey() == items[2 * index];
            // A list of the program's may box its elements anew each time.
            default: return Objects.equals(given, items[index]);
        }
    }

    /** Whether the last move of a list's iterator was {@code previous()}: what it gave last then comes next. */
    private static boolean wentBack(Iterator<?> iterator) throws IllegalAccessException {
        Field last = Internals.field(iterator, "lastRet", "lastReturned", "returned");
        Field next = Internals.field(iterator, "cursor", "next", "upcoming");
        if (last == null || next == null || last.getType() != next.getType()) return false;
        if (last.getType() == int.class) return last.getInt(iterator) == next.getInt(iterator);
        return last.get(iterator) != null && last.get(iterator) == next.get(iterator);
    }

    @Override
    void pair(int node, int place, Matching matching) {
        matching.pairItems(node, 0, 0, Matching.NO_PLACE);
    }

    @Override
    Object make(Node node, Object old) {
        return new RestoredIterator();
    }

    @Override
    void check(Node node, Object iterator) {
        if (!(iterator instanceof RestoredIterator)) throw Restore.irreplaceable();
    }

    @Override
    void fill(Node node, Object iterator) {
        if (node.number(VIEW) == STALE) return;
        node.later(Agenda.Stage.ITERATORS, () -> ((RestoredIterator) iterator).bind(node));
    }

    @Override
    String step(int item, Object payload) {
        return ".collection";
    }
}
