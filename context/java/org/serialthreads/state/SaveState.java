package org.serialthreads.state;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ref.WeakReference;

/**
 * A copy of a machine's data and suspended threads. It never changes, and can be restored any number of times.
 *
 * <p>It holds what the roots and their threads reach through fields that are not {@code transient}, and the static
 * fields of the classes met on the way. Lambdas, loggers, streams and windows are wiring: a restore takes them from the
 * machine that it restores into.
 */
public final class SaveState {
    static final int DEFAULT_LIMIT = 256 << 20;
    /** The next capture shares with it what has not changed. */
    private static volatile WeakReference<Graph> lastCapture = new WeakReference<>(null);

    final Graph graph;

    private SaveState(Graph graph) {
        this.graph = graph;
    }

    /**
     * Copies a machine, between the steps of its threads.
     *
     * @param roots the objects to start from, and any further classes whose static fields are part of the machine
     * @return the copy
     * @throws IllegalStateException if a thread is in a step, or something cannot be saved; it gives the path of fields
     */
    public static SaveState capture(Object... roots) {
        Graph last = lastCapture.get();
        Graph graph = Recapture.of(roots, last);
        if (graph == null) graph = Capture.of(roots, last);
        lastCapture = new WeakReference<>(graph);
        return new SaveState(graph);
    }

    /**
     * Puts a machine into this state, in place. That can be the machine that was captured, or a newly built one.
     *
     * @param roots its objects, in the order in which {@link #capture} got theirs
     * @throws IllegalStateException if the state does not fit; it names the method or the path of fields, and nothing
     *     has changed
     */
    public void restore(Object... roots) {
        Restore.run(graph, roots);
    }

    /**
     * Writes it in a form that any engine, strategy and later version can read.
     *
     * @param out the stream, which is flushed and left open
     * @throws IOException if the stream fails
     * @throws IllegalStateException if the state has more than 2 GiB
     */
    public void write(OutputStream out) throws IOException {
        out.write(StateWriter.toBytes(graph));
        out.flush();
    }

    /**
     * Reads a state of up to 256 MiB when unpacked. This loads no class, and runs none of the program's code.
     *
     * @param in the stream, which is left open just behind the state
     * @return the state
     * @throws IOException if the stream fails, or the state is truncated, damaged, too large or of a newer version
     */
    public static SaveState read(InputStream in) throws IOException {
        return read(in, DEFAULT_LIMIT);
    }

    /**
     * Reads a state with another limit.
     *
     * @param in the stream, which is left open just behind the state
     * @param limit the most bytes that the state may have when unpacked
     * @return the state
     * @throws IOException if the stream fails, or the state is truncated, damaged, too large or of a newer version
     */
    public static SaveState read(InputStream in, int limit) throws IOException {
        return new SaveState(StateReader.read(in, limit));
    }
}
