package org.serialthreads.context;

import java.util.Collection;
import org.serialthreads.runtime.Strand;

/** A link in a ring of runnables, for schedulers of your own: {@code for (;;) link = link.run();}. */
public class ChainedRunnable {
    /** The runnable that this link steps. */
    public final ITransformedRunnable runnable;
    /** Its thread. */
    public final SerialThread thread;
    /** The link whose turn comes next. */
    public ChainedRunnable next;

    /** Makes a link with no runnable, for a subclass that overrides {@link #run}. */
    protected ChainedRunnable() {
        runnable = null;
        thread = null;
    }

    private ChainedRunnable(IRunnable runnable) {
        this.thread = Strand.of(runnable);
        this.runnable = (ITransformedRunnable) runnable;
    }

    /**
     * Makes a ring.
     *
     * @param runnables at least one, in the order of their turns
     * @return a link for each; the last leads to the first
     */
    public static ChainedRunnable[] chain(IRunnable... runnables) {
        if (runnables.length == 0) throw new IllegalArgumentException("a chain needs at least one runnable");
        ChainedRunnable[] links = new ChainedRunnable[runnables.length];
        for (int i = 0; i < links.length; i++) links[i] = new ChainedRunnable(runnables[i]);
        for (int i = 0; i < links.length; i++) links[i].next = links[(i + 1) % links.length];
        return links;
    }

    /**
     * Makes a ring.
     *
     * @param runnables at least one, in the order of their turns
     * @return a link for each; the last leads to the first
     */
    public static ChainedRunnable[] chain(Collection<? extends IRunnable> runnables) {
        return chain(runnables.toArray(new IRunnable[0]));
    }

    /**
     * Runs the runnable up to its next yield.
     *
     * @return {@link #next}
     * @throws ThreadFinishedException if the runnable has ended
     */
    public ChainedRunnable run() {
        ((Strand) thread).advance();
        return next;
    }
}
