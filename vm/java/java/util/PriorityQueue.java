package java.util;

import java.util.function.Predicate;

/** A binary heap. Equal elements leave in the same order as on the JDK, on which a simulation's results depend. */
@SuppressWarnings("unchecked")
public class PriorityQueue<E> extends AbstractQueue<E> implements java.io.Serializable {
    private final Comparator<? super E> order;
    private Object[] heap;
    private int size;
    private int changes;

    public PriorityQueue() { this(11, null); }
    public PriorityQueue(int capacity) { this(capacity, null); }
    public PriorityQueue(Comparator<? super E> order) { this(11, order); }
    public PriorityQueue(PriorityQueue<? extends E> source) { this((Collection<? extends E>) source); }
    public PriorityQueue(SortedSet<? extends E> source) { this((Collection<? extends E>) source); }

    public PriorityQueue(int capacity, Comparator<? super E> order) {
        if (capacity < 1) throw new IllegalArgumentException();
        this.order = order;
        heap = new Object[capacity];
    }

    public PriorityQueue(Collection<? extends E> source) {
        this(source.size() + 1, (Comparator<? super E>) (source instanceof SortedSet<?> set ? set.comparator()
                : source instanceof PriorityQueue<?> queue ? queue.order : null));
        refill(source);
    }

    private void refill(Collection<? extends E> source) {
        for (E element : source) heap[size++] = Objects.requireNonNull(element);
        for (int i = size / 2 - 1; i >= 0; i--) sink(i, heap[i]);
    }

    public int size() { return size; }
    public Comparator<? super E> comparator() { return order; }
    public E peek() { return (E) heap[0]; }
    public Iterator<E> iterator() { return new Cursor(); }

    public boolean offer(E element) {
        Objects.requireNonNull(element);
        if (size == heap.length) heap = Arrays.copyOf(heap, Checks.grown(size, size + 1));
        // The first element meets no other, but must be comparable all the same.
        rise(size, order == null ? (Comparable<?>) element : element);
        size++;
        changes++;
        return true;
    }

    public E poll() {
        Object first = heap[0];
        if (first != null) delete(0);
        return (E) first;
    }

    public void clear() {
        while (size > 0) heap[--size] = null;
        changes++;
    }

    public boolean removeIf(Predicate<? super E> unwanted) {
        List<E> kept = new ArrayList<>(this);
        if (!kept.removeIf(unwanted)) return false;
        clear();
        refill(kept);
        return true;
    }

    /** Fills the gap with the last element, and returns that if it ends up before the gap. */
    private Object delete(int index) {
        Object last = heap[--size];
        heap[size] = null;
        changes++;
        return index < size && sink(index, last) == index && rise(index, last) < index ? last : null;
    }

    private int rise(int index, Object element) {
        for (int parent; index > 0 && Checks.compare(order, element, heap[parent = index - 1 >> 1]) < 0; index = parent) {
            heap[index] = heap[parent];
        }
        heap[index] = element;
        return index;
    }

    private int sink(int index, Object element) {
        for (int child; index < size >> 1; index = child) {
            child = 2 * index + 1;
            if (child + 1 < size && Checks.compare(order, heap[child], heap[child + 1]) > 0) child++;
            if (Checks.compare(order, element, heap[child]) <= 0) break;
            heap[index] = heap[child];
        }
        heap[index] = element;
        return index;
    }

    private final class Cursor implements Iterator<E> {
        /** Elements that a removal moved behind the cursor. They come last. */
        private ArrayDeque<Object> overtaken;
        private int next;
        private Object returned;
        private boolean inPlace;
        private int expected = changes;

        public boolean hasNext() { return next < size || overtaken != null && !overtaken.isEmpty(); }

        public E next() {
            Checks.unchanged(changes, expected);
            if (!hasNext()) throw new NoSuchElementException();
            inPlace = next < size;
            return (E) (returned = inPlace ? heap[next++] : overtaken.poll());
        }

        public void remove() {
            if (returned == null) throw new IllegalStateException();
            Checks.unchanged(changes, expected++);
            int index = inPlace ? next - 1 : 0;
            while (heap[index] != returned) index++;
            returned = null;
            Object moved = delete(index);
            if (inPlace && moved == null) {
                next--;
            } else if (inPlace) {
                if (overtaken == null) overtaken = new ArrayDeque<>();
                overtaken.add(moved);
            }
        }
    }
}
