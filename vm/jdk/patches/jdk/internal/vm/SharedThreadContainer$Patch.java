package jdk.internal.vm;

final class SharedThreadContainer$Patch {
    /** That throws, and says why. */
    public void start(Thread thread) { thread.start(); }
}
