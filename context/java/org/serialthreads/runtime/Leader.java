package org.serialthreads.runtime;

import org.serialthreads.context.IRunnable;

/** A thread that has the code to lead. See {@link Lead}. */
public abstract class Leader extends FusedStrand {
    /** Not null while it is on the stack. */
    private Lead lead;

    /** Makes a thread that has not started. */
    protected Leader(IRunnable runnable) {
        super(runnable);
    }

    /** The one of two that gains more from leading. Either may be null, and the second any thread. */
    public static Leader better(Leader first, Strand second) {
        return second instanceof Leader && (first == null || ((Leader) second).rank() > first.rank()) ? (Leader) second : first;
    }

    /** The number of places where it can suspend. The more there are, the more it costs to find the right one. */
    protected abstract int rank();

    /** Goes on with run(), and returns when that does. */
    protected abstract void run(Lead lead) throws Lead.Unwind;

    /** Whether a counted wait takes this turn. If so, counts it. */
    public abstract boolean isIdle();

    /** Makes steps until run() ends or the lead does. */
    final void lead(Lead next) throws Lead.Unwind {
        begin();
        lead = next;
        next.isOnStack = true;
        try {
            while (isIdle()) next.rest();
            run(next);
            end(false);
        } catch (Lead.Unwind unwound) {
            throw unwound;
        } catch (Throwable failure) {
            throw Strand.<Error>rethrow(fail(failure));
        } finally {
            next.abandon();
        }
    }

    @Override
    final boolean isResting() {
        return lead != null && lead.turn != 0;
    }

    @Override
    final void detach() {
        lead.isOnStack = false;
        lead = null;
        end(true);
    }
}
