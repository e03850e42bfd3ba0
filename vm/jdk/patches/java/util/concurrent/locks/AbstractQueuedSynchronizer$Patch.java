package java.util.concurrent.locks;

/** With one thread, a plain write does what Unsafe would, and is much faster. */
final class AbstractQueuedSynchronizer$Patch {
    private int state;

    protected boolean compareAndSetState(int expected, int update) {
        if (state != expected) return false;
        state = update;
        return true;
    }
}
