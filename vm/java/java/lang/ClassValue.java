package java.lang;

public abstract class ClassValue<T> {
    /** A link in a class's list of values. */
    static final class Entry {
        ClassValue<?> key;
        Object value;
        Entry next;
    }

    protected ClassValue() {}

    protected abstract T computeValue(Class<?> type);

    @SuppressWarnings("unchecked")
    public T get(Class<?> type) {
        for (Entry entry = type.values; entry != null; entry = entry.next) {
            if (entry.key == this) return (T) entry.value;
        }
        Entry entry = new Entry();
        entry.key = this;
        entry.value = computeValue(type);
        entry.next = type.values;
        type.values = entry;
        return (T) entry.value;
    }

    public void remove(Class<?> type) {
        Entry before = null;
        for (Entry entry = type.values; entry != null; entry = entry.next) {
            if (entry.key != this) before = entry;
            else if (before == null) type.values = entry.next;
            else before.next = entry.next;
        }
    }
}
