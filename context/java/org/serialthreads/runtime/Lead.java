package org.serialthreads.runtime;

import java.util.ArrayList;
import java.util.List;

/**
 * Lets one thread stay on the Java stack from turn to turn. Where it would suspend, it calls {@link #rest}, which runs
 * the executor until the thread's turn comes again.
 *
 * <p>The leader saves its values before each such call. So to everyone else it is suspended, and to leave the stack it
 * has nothing to do but be unwound.
 */
public abstract class Lead {
    /** Unwinding takes microseconds, which a lead of fewer turns does not win back. Tests lower it. */
    public static final int WORTHWHILE_TURNS = Math.max(2, Integer.parseInt(System.getProperty("tickweave.lead.turns", "4096")));

    /** Takes the leader off the stack. Unlike a flag, it needs no branch at each yield that the JIT has never seen taken. */
    public static final class Unwind extends Throwable {
        private static final long serialVersionUID = 1;
        static final Unwind INSTANCE = new Unwind();

        private Unwind() {
            super(null, null, false, false);
        }
    }

    /** 0 during the leader's own step. */
    protected int turn;
    /** Whether the leader's Java frames are those of its thread. Not if something else has stepped it since. */
    boolean isOnStack;
    /** Null once it is forgotten. */
    Leader leader;
    private final short epoch = Strand.epoch;
    private boolean isOver;
    private Throwable failure;

    /** Makes the lead of a thread. */
    protected Lead(Leader leader) {
        this.leader = leader;
    }

    /** Runs the executor up to the leader's next turn, or to its end and returns false. Sets {@link #turn} first. */
    protected abstract boolean others();

    /** Takes note that the leader has thrown this, or has ended if it is null. Returns false if the executor does the same. */
    protected abstract boolean leaderEnded(Throwable thrown);

    /** The leader's yield. The build keeps HotSpot from inlining it. */
    public final void rest() throws Unwind {
        if (!proceed() || !isOnStack) throw Unwind.INSTANCE;
    }

    /** Runs up to the leader's next turn. What is thrown on the way must not meet the leader's handlers. */
    protected final boolean proceed() {
        try {
            if (others()) {
                turn = 0;
                return true;
            }
        } catch (Throwable thrown) {
            failure = thrown;
        }
        isOver = true;
        return false;
    }

    /** Runs the executor to its end, starting with the leader's turn or after it. */
    protected final void drive(boolean isLeadersTurn) {
        if (!isLeadersTurn) proceed();
        boolean leads = true;
        while (!isOver) {
            boolean hasYielded = false;
            Throwable thrown = null;
            try {
                if (leader == null) hasYielded = true;
                else if (leads) leader.lead(this);
                else hasYielded = leader.turn();
            } catch (Unwind unwound) {
                // If it has been stepped from elsewhere, that will happen again.
                leads = false;
                continue;
            } catch (Throwable own) {
                thrown = own;
            }
            if (hasYielded || leaderEnded(thrown)) {
                proceed();
            } else {
                isOver = true;
                failure = thrown;
            }
        }
        if (failure != null) {
            SourceMap.restoreFrames(failure, Lead.class, "");
            throw Strand.<Error>rethrow(failure);
        }
    }

    /** Whether the embedded VM has dropped its Java frames. */
    public final boolean isCutOff() {
        return epoch != Strand.epoch;
    }

    /** Makes the leader an ordinary suspended thread, if it is on the stack. */
    public final void abandon() {
        if (isOnStack) leader.detach();
    }

    /** A stack trace without the leaders that rest below the running thread. The trace itself if there are none. */
    static StackTraceElement[] withoutLeaders(StackTraceElement[] trace) {
        List<StackTraceElement> kept = new ArrayList<>();
        for (int i = 0; i < trace.length; i++) {
            int driver = is(trace[i], Lead.class, "proceed") ? driverBelow(trace, i) : -1;
            if (driver < 0) {
                kept.add(trace[i]);
            } else if (driver + 2 < trace.length && is(trace[driver + 1], Loop.class, "run")) {
                // The executor method is there twice: where it is now, and where it has handed over.
                kept.subList(Math.max(0, kept.size() - Loop.OWN_FRAMES), kept.size()).clear();
                i = driver + 2;
            } else {
                i = driver;
            }
        }
        return kept.size() == trace.length ? trace : kept.toArray(new StackTraceElement[0]);
    }

    private static int driverBelow(StackTraceElement[] trace, int start) {
        for (int i = start; i < trace.length; i++) {
            if (is(trace[i], Lead.class, "drive")) return i;
        }
        return -1;
    }

    static boolean is(StackTraceElement frame, Class<?> type, String method) {
        return frame.getMethodName().equals(method) && frame.getClassName().equals(type.getName());
    }
}
