package java.lang;

public class Object {
    public Object() {}

    public final native Class<?> getClass();
    public native int hashCode();

    /** Throws CloneNotSupportedException. Leaving that undeclared spares the library's callers a handler. */
    protected native Object clone();

    public boolean equals(Object other) { return this == other; }
    public String toString() { return getClass().getName() + "@" + Integer.toHexString(hashCode()); }
    public final void notify() { notifyAll(); }
    public final void wait() throws InterruptedException { wait(0); }

    public final void wait(long millis, int nanos) throws InterruptedException {
        wait(nanos > 0 ? millis + 1 : millis);
    }

    public final void notifyAll() {
        if (!Thread.holdsLock(this)) throw new IllegalMonitorStateException("current thread is not owner");
    }

    public final void wait(long millis) throws InterruptedException {
        notifyAll();
        if (millis == 0 && !Thread.currentThread().isInterrupted()) {
            throw new UnsupportedOperationException("wait() would never end: the embedded VM has one thread");
        }
        Thread.sleep(millis);
    }
}
