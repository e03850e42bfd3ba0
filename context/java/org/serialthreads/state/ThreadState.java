package org.serialthreads.state;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.serialthreads.context.IRunnable;
import org.serialthreads.runtime.SourceFrame;
import org.serialthreads.runtime.Strand;

/**
 * One suspended thread without the machine's data, for a program that saves that in its own way. It consists of bytes,
 * which have the frames and their numbers, and of the objects that the frames refer to. Those are not copied.
 */
public final class ThreadState implements Serializable {
    private static final long serialVersionUID = 1;
    /** The node of the thread in the bytes. */
    private static final int THREAD = Graph.ROOTS + 1;

    /** A save state with no roots, and a thread with no references. */
    private final byte[] bytes;
    /** Those of all its frames. */
    @SuppressWarnings("serial")
    private final Object[] references;

    private ThreadState(byte[] bytes, Object[] references) {
        this.bytes = bytes;
        this.references = references;
    }

    /**
     * Captures a runnable's thread, between its steps.
     *
     * @param runnable the thread's code
     * @return its state
     * @throws IllegalStateException if it is in a step, or on a clock
     */
    public static ThreadState capture(IRunnable runnable) {
        Strand thread = withoutClock(runnable);
        SourceFrame[] frames = thread.capture().clone();
        List<Object> references = new ArrayList<>();
        for (int i = 0; i < frames.length; i++) {
            Collections.addAll(references, frames[i].references);
            String className = Names.stable(frames[i].className, runnable.getClass().getClassLoader());
            frames[i] = ThreadCodec.with(frames[i], className, frames[i].references);
        }
        Graph graph = new Graph((Census) null);
        graph.end(graph.add(Codecs.ROOTS.layout));
        graph.add(Codecs.THREAD.layout);
        graph.addNumber(1);
        graph.addNumber(thread.status);
        graph.payloads[THREAD] = frames;
        graph.end(THREAD);
        return new ThreadState(StateWriter.toBytes(graph), references.toArray());
    }

    /**
     * Puts a state together again. {@link #restore} checks it.
     *
     * @param bytes what {@link #bytes} gave
     * @param references for each of the {@link #references}, what stands for it now
     * @return the state
     */
    public static ThreadState of(byte[] bytes, Object... references) {
        return new ThreadState(bytes.clone(), references.clone());
    }

    /**
     * Gives all of it but the references.
     *
     * @return bytes that any engine, strategy and later version can read
     */
    public byte[] bytes() {
        return bytes.clone();
    }

    /**
     * Gives the receivers and the other objects that the thread still needs.
     *
     * @return them in a fixed order. There may be nulls and strings among them, and the runnable itself
     */
    public Object[] references() {
        return references.clone();
    }

    /**
     * Makes a runnable's thread go on from here. The contents of the references may be restored before or after that.
     *
     * @param runnable what stands for the runnable that was captured
     * @throws IllegalStateException if the bytes are damaged, or the frames do not fit the code or the references.
     *         Nothing
     *     has then changed
     */
    public void restore(IRunnable runnable) {
        Strand thread = withoutClock(runnable);
        Graph graph = parse();
        byte status = ThreadCodec.status(graph.numberOf(THREAD, ThreadCodec.STATUS));
        SourceFrame[] saved = (SourceFrame[]) graph.payloads[THREAD];
        thread.prepare(ThreadCodec.frames(saved, references, runnable.getClass().getClassLoader())).run();
        thread.status = status;
    }

    private Graph parse() {
        try {
            Graph graph = StateReader.read(new ByteArrayInputStream(bytes), SaveState.DEFAULT_LIMIT);
            boolean isThread = graph.size == THREAD + 1 && graph.payloads[THREAD] instanceof SourceFrame[]
                    && graph.firstNumber[THREAD + 1] - graph.firstNumber[THREAD] > ThreadCodec.STATUS;
            if (!isThread)
                throw new IllegalStateException("These bytes are a SaveState, and not those of a ThreadState");
            return graph;
        } catch (IOException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    private static Strand withoutClock(IRunnable runnable) {
        Strand thread = Strand.of(runnable);
        if (!thread.isScheduled()) return thread;
        throw new IllegalStateException("The thread " + thread + " is on a clock, which has a part of its state. Use a"
                + " SaveState that has the scheduler");
    }
}
