package java.util;

@SuppressWarnings("unchecked")
public class ArrayDeque<E> extends AbstractCollection<E> implements Deque<E>, Cloneable, java.io.Serializable {
    /** Its length is a power of two, and unused places are null. */
    private Object[] ring;
    private int head;
    private int size;
    private int changes;

    public ArrayDeque() { ring = new Object[16]; }
    public ArrayDeque(int capacity) { ring = new Object[Integer.highestOneBit(Math.clamp(capacity, 1, 1 << 29)) * 2]; }

    public ArrayDeque(Collection<? extends E> source) {
        this(source.size());
        for (E element : source) ring[size++] = Objects.requireNonNull(element);
    }

    private int place(int index) { return head + index & ring.length - 1; }
    public int size() { return size; }
    public boolean isEmpty() { return size == 0; }
    public E peekFirst() { return (E) ring[head]; }
    public E peekLast() { return (E) ring[place(size - 1)]; }
    public E getFirst() { return Checks.present(peekFirst()); }
    public E getLast() { return Checks.present(peekLast()); }
    public E removeFirst() { return Checks.present(pollFirst()); }
    public E removeLast() { return Checks.present(pollLast()); }
    public boolean add(E element) { return offerLast(element); }
    public boolean removeFirstOccurrence(Object element) { return remove(element); }
    public boolean removeLastOccurrence(Object element) { return removeNext(descendingIterator(), element); }
    public Iterator<E> iterator() { return new Cursor(0, 1); }
    public Iterator<E> descendingIterator() { return new Cursor(size - 1, -1); }

    public void addFirst(E element) {
        admit(element);
        ring[head = place(-1)] = element;
    }

    public void addLast(E element) {
        admit(element);
        ring[place(size - 1)] = element;
    }

    private void admit(E element) {
        Objects.requireNonNull(element);
        if (size == ring.length) grow();
        size++;
        changes++;
    }

    private void grow() {
        if (size == 1 << 30) throw new IllegalStateException("Sorry, deque too big");
        Object[] larger = new Object[size * 2];
        System.arraycopy(ring, head, larger, 0, size - head);
        System.arraycopy(ring, 0, larger, size - head, head);
        ring = larger;
        head = 0;
    }

    public E pollFirst() {
        if (size == 0) return null;
        int first = head;
        head = place(1);
        return take(first);
    }

    public E pollLast() { return size == 0 ? null : take(place(size - 1)); }

    private E take(int place) {
        Object element = ring[place];
        ring[place] = null;
        size--;
        changes++;
        return (E) element;
    }

    public void clear() {
        while (size > 0) take(place(size - 1));
    }

    public boolean removeIf(java.util.function.Predicate<? super E> unwanted) {
        List<E> kept = new ArrayList<>(this);
        if (!kept.removeIf(unwanted)) return false;
        clear();
        for (E element : kept) ring[place(size++)] = element;
        return true;
    }

    public ArrayDeque<E> clone() {
        ArrayDeque<E> copy = (ArrayDeque<E>) super.clone();
        copy.ring = ring.clone();
        return copy;
    }

    private void delete(int index) {
        if (index < size / 2) {
            for (int i = index; i > 0; i--) ring[place(i)] = ring[place(i - 1)];
            take(head);
            head = place(1);
        } else {
            for (int i = index + 1; i < size; i++) ring[place(i - 1)] = ring[place(i)];
            take(place(size - 1));
        }
    }

    private final class Cursor implements Iterator<E> {
        private final int step;
        private int next;
        private int remaining = size;
        private boolean removable;
        private int expected = changes;

        Cursor(int next, int step) {
            this.next = next;
            this.step = step;
        }

        public boolean hasNext() { return remaining > 0; }

        public E next() {
            remaining = Checks.last(remaining);
            Checks.unchanged(changes, expected);
            removable = true;
            next += step;
            return (E) ring[place(next - step)];
        }

        public void remove() {
            if (!removable) throw new IllegalStateException();
            Checks.unchanged(changes, expected++);
            delete(next - step);
            if (step > 0) next--;
            removable = false;
        }
    }
}
