package org.serialthreads.context;

import static org.serialthreads.runtime.Host.stopRequested;

import org.serialthreads.runtime.Lead;
import org.serialthreads.runtime.Leader;
import org.serialthreads.runtime.Strand;

/** Rounds of a {@link SerialThreadExecutor} that start with the leader. A turn is a position in such a round. */
final class LedRounds extends Lead {
    private final Strand[] threads;
    /** The first of the others again. Each has a call site of its own, which lets the JIT inline it. */
    private final Strand t1, t2, t3, t4, t5, t6, t7;
    /** The leader's position in the executor. */
    private final int first;
    private final boolean hosted;
    /** The number of threads, or 0 once they have changed. */
    private int count;
    private int round, rounds;
    private boolean hasEnded;

    LedRounds(Strand[] inOrder, int count, int first, int rounds, boolean hosted) {
        super((Leader) inOrder[first]);
        this.count = count;
        this.first = first;
        this.rounds = rounds;
        this.hosted = hosted;
        threads = new Strand[count];
        for (int i = 0; i < count; i++) threads[i] = inOrder[(first + i) % count];
        t1 = threads[1 % count];
        t2 = threads[2 % count];
        t3 = threads[3 % count];
        t4 = threads[4 % count];
        t5 = threads[5 % count];
        t6 = threads[6 % count];
        t7 = threads[7 % count];
    }

    /** Returns false if a thread has ended. */
    boolean run() {
        drive(true);
        return !hasEnded;
    }

    /** Makes it return after the step that is under way. */
    void breakOff() {
        count = rounds = 0;
    }

    /** The thread that is running, or that ran last. */
    Strand running() {
        return threads[turn];
    }

    /** Its position in the executor. */
    int position() {
        return (first + turn) % threads.length;
    }

    /** The number of the round, from 0. */
    int round() {
        return round;
    }

    /** How often it has gone on from the executor's last thread to its first. */
    int passes() {
        return round + (first + turn) / threads.length;
    }

    @Override
    protected boolean others() {
        if (count > 1) {
            if (!startTurn(1) || !goesOn(t1.turn())) return false;
            if (count > 2 && !fromThird()) return false;
        }
        if (round + 1 >= rounds || stopRequested() && hosted) return false;
        round++;
        return true;
    }

    private boolean fromThird() {
        if (!startTurn(2) || !goesOn(t2.turn())) return false;
        if (count <= 3) return true;
        if (!startTurn(3) || !goesOn(t3.turn())) return false;
        if (count <= 4) return true;
        if (!startTurn(4) || !goesOn(t4.turn())) return false;
        if (count <= 5) return true;
        if (!startTurn(5) || !goesOn(t5.turn())) return false;
        if (count <= 6) return true;
        if (!startTurn(6) || !goesOn(t6.turn())) return false;
        if (count <= 7) return true;
        if (!startTurn(7) || !goesOn(t7.turn())) return false;
        for (int i = 8; i < count; i++) {
            if (!startTurn(i) || !goesOn(threads[i].turn())) return false;
        }
        return true;
    }

    private boolean startTurn(int position) {
        if (stopRequested() && hosted) return false;
        turn = position;
        return true;
    }

    private boolean goesOn(boolean hasYielded) {
        if (!hasYielded) hasEnded = true;
        return hasYielded;
    }

    @Override
    protected boolean leaderEnded(Throwable thrown) {
        return goesOn(false);
    }
}
