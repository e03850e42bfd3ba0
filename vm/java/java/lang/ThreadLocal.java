package java.lang;

import java.util.function.Supplier;

/** With one thread, a lazily initialised variable. */
public class ThreadLocal<T> {
    private T value;
    private boolean present;

    public static <S> ThreadLocal<S> withInitial(Supplier<? extends S> initial) {
        return new ThreadLocal<>() {
            protected S initialValue() { return initial.get(); }
        };
    }

    protected T initialValue() { return null; }

    public T get() {
        if (!present) {
            value = initialValue();
            present = true;
        }
        return value;
    }

    public void set(T newValue) {
        value = newValue;
        present = true;
    }

    public void remove() {
        value = null;
        present = false;
    }
}
