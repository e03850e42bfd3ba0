package java.util;

public class LinkedList<E> extends AbstractList<E> implements Deque<E>, Cloneable, java.io.Serializable {
    /** Closes the ring: it comes before the first element and after the last. */
    private Link<E> ends = new Link<>(null);
    private int size;

    public LinkedList() {}

    public LinkedList(Collection<? extends E> source) {
        for (E element : source) insert(element, ends);
    }

    public int size() { return size; }
    public E get(int index) { return existing(index).element; }
    public E remove(int index) { return unlink(existing(index)); }
    public void add(int index, E element) { insert(element, at(Checks.position(index, size))); }
    public boolean addAll(Collection<? extends E> source) { return addAll(size(), source); }
    public void addFirst(E element) { insert(element, ends.next); }
    public void addLast(E element) { insert(element, ends); }
    public E getFirst() { return real(ends.next).element; }
    public E getLast() { return real(ends.previous).element; }
    public E removeFirst() { return unlink(real(ends.next)); }
    public E removeLast() { return unlink(real(ends.previous)); }
    public boolean removeFirstOccurrence(Object element) { return remove(element); }
    public boolean removeLastOccurrence(Object element) { return removeNext(descendingIterator(), element); }
    public ListIterator<E> listIterator(int index) { return new Cursor(Checks.position(index, size)); }
    public LinkedList<E> reversed() { return new Reversed<>(this); }

    public E set(int index, E element) {
        Link<E> link = existing(index);
        E old = link.element;
        link.element = element;
        return old;
    }

    public Iterator<E> descendingIterator() {
        ListIterator<E> place = listIterator(size());
        return new Iterator<>() {
            public boolean hasNext() { return place.hasPrevious(); }
            public E next() { return place.previous(); }
            public void remove() { place.remove(); }
        };
    }

    @SuppressWarnings("unchecked")
    public Object clone() {
        LinkedList<E> copy = (LinkedList<E>) super.clone();
        copy.ends = new Link<>(null);
        copy.size = 0;
        for (E element : this) copy.insert(element, copy.ends);
        return copy;
    }

    private Link<E> real(Link<E> link) {
        if (link == ends) throw new NoSuchElementException();
        return link;
    }

    private Link<E> existing(int index) {
        if (index < 0 || index >= size) throw Checks.outside(index, size);
        return at(index);
    }

    private Link<E> at(int index) {
        Link<E> link = ends;
        if (index < size / 2) {
            for (int i = -1; i < index; i++) link = link.next;
        } else {
            for (int i = size; i > index; i--) link = link.previous;
        }
        return link;
    }

    private void insert(E element, Link<E> before) {
        Link<E> link = new Link<>(element);
        link.next = before;
        link.previous = before.previous;
        link.previous.next = before.previous = link;
        size++;
        modCount++;
    }

    private E unlink(Link<E> link) {
        link.previous.next = link.next;
        link.next.previous = link.previous;
        size--;
        modCount++;
        return link.element;
    }

    private static final class Link<E> {
        E element;
        Link<E> previous = this;
        Link<E> next = this;

        Link(E element) { this.element = element; }
    }

    private final class Cursor implements ListIterator<E> {
        private int index;
        private Link<E> next;
        private Link<E> returned;
        private int expected = modCount;

        Cursor(int index) {
            this.index = index;
            next = at(index);
        }

        public boolean hasNext() { return index < size; }
        public boolean hasPrevious() { return index > 0; }
        public int nextIndex() { return index; }
        public int previousIndex() { return index - 1; }
        public void set(E element) { returned().element = element; }

        public E next() {
            Checks.unchanged(modCount, expected);
            returned = real(next);
            next = next.next;
            index++;
            return returned.element;
        }

        public E previous() {
            Checks.unchanged(modCount, expected);
            returned = next = real(next.previous);
            index--;
            return returned.element;
        }

        public void remove() {
            unlink(returned());
            if (returned == next) next = next.next;
            else index--;
            returned = null;
            expected++;
        }

        public void add(E element) {
            Checks.unchanged(modCount, expected++);
            insert(element, next);
            index++;
            returned = null;
        }

        private Link<E> returned() {
            Checks.unchanged(modCount, expected);
            if (returned == null) throw new IllegalStateException();
            return returned;
        }
    }

    private static final class Reversed<E> extends LinkedList<E> {
        private final LinkedList<E> forward;
        private final List<E> view;

        Reversed(LinkedList<E> forward) {
            this.forward = forward;
            view = new ListViews.Reversed<>(forward);
        }

        public int size() { return view.size(); }
        public E get(int index) { return view.get(index); }
        public E set(int index, E element) { return view.set(index, element); }
        public E remove(int index) { return view.remove(index); }
        public void add(int index, E element) { view.add(index, element); }
        public void addFirst(E element) { forward.addLast(element); }
        public void addLast(E element) { forward.addFirst(element); }
        public E getFirst() { return forward.getLast(); }
        public E getLast() { return forward.getFirst(); }
        public E removeFirst() { return forward.removeLast(); }
        public E removeLast() { return forward.removeFirst(); }
        public Iterator<E> iterator() { return forward.descendingIterator(); }
        public ListIterator<E> listIterator(int index) { return view.listIterator(index); }
        public LinkedList<E> reversed() { return forward; }
    }
}
