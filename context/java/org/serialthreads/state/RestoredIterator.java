package org.serialthreads.state;

import static org.serialthreads.state.IteratorCodec.ELEMENTS;
import static org.serialthreads.state.IteratorCodec.ENTRIES;
import static org.serialthreads.state.IteratorCodec.POSITION;
import static org.serialthreads.state.IteratorCodec.STALE;
import static org.serialthreads.state.IteratorCodec.VALUES;
import static org.serialthreads.state.IteratorCodec.VIEW;
import static org.serialthreads.state.IteratorCodec.WENT_BACK;

import java.util.Arrays;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.Iterator;
import java.util.List;
import java.util.ListIterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;

/**
 * Fields and frames must have an iterator before its collection is filled, so this stands in for the collection's own.
 * If that collection now has another order, it goes through the keys that were still to come.
 */
@SuppressWarnings("unchecked")
final class RestoredIterator implements ListIterator<Object> {
    /** The position of one that has only its keys to go by. */
    private static final int OUT_OF_ORDER = -1;

    /** The collection's own iterator, or null. */
    private Iterator<Object> own;
    /** Null if it is stale. */
    private Object source;
    private int view = STALE;
    /** The last key that it has given, and those to come. */
    private Object[] keys;
    private int last;

    static Collection<?> keysOf(Object source) {
        return source instanceof Map ? ((Map<?, ?>) source).keySet() : (Collection<?>) source;
    }

    /** Goes to the saved position, once the collection is filled. */
    void bind(Node node) {
        source = node.reference(0);
        view = source instanceof Map ? (int) node.number(VIEW) : ELEMENTS;
        int position = (int) node.number(POSITION);
        if (source instanceof List) {
            node.spend(position);
            bindToList(position, node.number(WENT_BACK) != 0);
            return;
        }
        Object[] all = keysOf(source).toArray();
        node.spend(all.length);
        keys = node.references(1);
        if (!isInOrder(all, position)) return;
        Object shown = source instanceof Map ? ViewCodec.around(ViewCodec.OF_MAPS.get(view), source) : source;
        own = ((Collection<Object>) shown).iterator();
        for (int i = 0; i < position; i++) own.next();
    }

    /** It repeats its last move, so that remove() and set() work. */
    private void bindToList(int position, boolean wentBack) {
        own = ((List<Object>) source).listIterator(wentBack ? position + 1 : Math.max(position - 1, 0));
        if (wentBack) previous();
        else if (position > 0) next();
    }

    private boolean isInOrder(Object[] all, int position) {
        if (position + keys.length - 1 != all.length || position == OUT_OF_ORDER) return false;
        for (int i = position == 0 ? 1 : 0; i < keys.length; i++) {
            if (!Objects.equals(keys[i], all[position - 1 + i])) return false;
        }
        return true;
    }

    void save(Recorder out) throws ReflectiveOperationException {
        if (own != null) {
            IteratorCodec.saveOwn(own, out);
            return;
        }
        out.numbers(view, source == null ? 0 : OUT_OF_ORDER, 0);
        if (source == null) return;
        out.reference(source);
        out.references(Arrays.copyOfRange(keys, last, keys.length));
    }

    @Override
    public boolean hasNext() {
        return own != null ? own.hasNext() : source == null || last + 1 < keys.length;
    }

    @Override
    public Object next() {
        if (own != null) return own.next();
        if (source == null) throw new ConcurrentModificationException();
        if (!hasNext()) throw new NoSuchElementException();
        Object key = keys[++last];
        if (view != VALUES && view != ENTRIES) return key;
        Map<?, ?> map = (Map<?, ?>) source;
        return view == VALUES ? map.get(key) : new RestoredEntry(map, key, map.get(key));
    }

    @Override
    public void remove() {
        if (own != null) own.remove();
        else if (source == null) throw new ConcurrentModificationException();
        else keysOf(source).remove(keys[last]);
    }

    private ListIterator<Object> ofList() {
        if (own == null) throw new ConcurrentModificationException();
        return (ListIterator<Object>) own;
    }

    @Override
    public boolean hasPrevious() {
        return ofList().hasPrevious();
    }

    @Override
    public Object previous() {
        return ofList().previous();
    }

    @Override
    public int nextIndex() {
        return ofList().nextIndex();
    }

    @Override
    public int previousIndex() {
        return ofList().previousIndex();
    }

    @Override
    public void set(Object element) {
        ofList().set(element);
    }

    @Override
    public void add(Object element) {
        ofList().add(element);
    }
}
