package java.util;

public abstract class AbstractQueue<E> extends AbstractCollection<E> implements Queue<E> {
    protected AbstractQueue() {}

    public E remove() { return Checks.present(poll()); }
    public E element() { return Checks.present(peek()); }

    public boolean add(E element) {
        if (!offer(element)) throw new IllegalStateException("Queue full");
        return true;
    }

    public void clear() {
        while (poll() != null) continue;
    }
}
