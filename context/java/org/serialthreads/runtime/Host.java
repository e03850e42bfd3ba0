package org.serialthreads.runtime;

/** What the runtime asks of the Rust program that embeds it. */
public final class Host {
    private Host() {}

    /**
     * Whether the host wants its executor to return between two steps. The embedded VM answers this call itself, and
     * its compiler asks only where time may have passed. On a JVM it costs nothing.
     */
    public static boolean stopRequested() {
        return false;
    }
}
