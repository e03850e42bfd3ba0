package java.util;

public abstract class AbstractCollection<E> implements Collection<E> {
    protected AbstractCollection() {}

    public abstract Iterator<E> iterator();
    public abstract int size();

    public boolean isEmpty() { return size() == 0; }
    public boolean add(E element) { throw new UnsupportedOperationException(); }
    public boolean contains(Object element) { return seek(iterator(), element); }
    public boolean remove(Object element) { return removeNext(iterator(), element); }
    public boolean removeAll(Collection<?> elements) { return removeIf(elements::contains); }
    public boolean retainAll(Collection<?> elements) { return removeIf(element -> !elements.contains(element)); }
    public void clear() { removeIf(element -> true); }
    public Object[] toArray() { return copyInto(new Object[size()], null); }

    /** Advances just past the next occurrence, if there is one. */
    static boolean seek(Iterator<?> elements, Object wanted) {
        while (elements.hasNext()) {
            if (Objects.equals(wanted, elements.next())) return true;
        }
        return false;
    }

    static boolean removeNext(Iterator<?> elements, Object unwanted) {
        boolean found = seek(elements, unwanted);
        if (found) elements.remove();
        return found;
    }

    public boolean containsAll(Collection<?> elements) {
        for (Object element : elements) {
            if (!contains(element)) return false;
        }
        return true;
    }

    public boolean addAll(Collection<? extends E> elements) {
        boolean changed = false;
        for (E element : elements) changed |= add(element);
        return changed;
    }

    public <T> T[] toArray(T[] array) {
        int size = size();
        return copyInto(array.length < size ? Arrays.copyOf(array, size) : array, array);
    }

    /** The size was only a hint. The result is the given array if all fits in that. */
    @SuppressWarnings("unchecked")
    private <T> T[] copyInto(T[] array, T[] given) {
        int count = 0;
        for (E element : this) {
            if (count == array.length) array = Arrays.copyOf(array, Checks.grown(count, count + 1));
            array[count++] = (T) element;
        }
        if (given == null || count > given.length) return count == array.length ? array : Arrays.copyOf(array, count);
        if (array != given) System.arraycopy(array, 0, given, 0, count);
        if (count < given.length) given[count] = null;
        return given;
    }

    public String toString() {
        StringJoiner text = new StringJoiner(", ", "[", "]");
        for (E element : this) text.add(element == this ? "(this Collection)" : String.valueOf(element));
        return text.toString();
    }
}
