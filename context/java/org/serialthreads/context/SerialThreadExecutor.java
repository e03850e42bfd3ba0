package org.serialthreads.context;

import static org.serialthreads.runtime.Host.stopRequested;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.serialthreads.runtime.Lead;
import org.serialthreads.runtime.Leader;
import org.serialthreads.runtime.Portable;
import org.serialthreads.runtime.Strand;

/**
 * Steps serial threads in turn, on the calling Java thread. Not safe for concurrent use.
 *
 * <p>An exception that leaves a thread comes out of {@code execute}. A thread that has ended or failed starts again
 * from the top on its next turn, and one that was cancelled is passed over. Each call goes on with the thread after the last
 * one that ran.
 */
public class SerialThreadExecutor implements Portable {
    /** Up to this many threads get a call site each, which lets the JIT inline them. */
    private static final int FEW = 8;
    /** As the last ticket of a round, it takes in the threads that are added on the way. */
    private static final long ALL = Long.MAX_VALUE;
    /** What a run of rounds gives in place of the number that it has not begun. */
    private static final int ENDED = -1;

    Turns turns;
    /** The first threads again, where a single round finds them with no set-up. */
    private Strand t0, t1, t2, t3, t4, t5, t6, t7;
    /** The number of threads, if those are all of them. 0 as soon as one is added or removed. */
    private int few;
    /** The position of the thread that is running, or that ran last. */
    private int current;
    /** The running thread, if that may have removed itself. */
    private Strand stepping;
    private Strand ended;
    /** Whether it returns early, between two steps, when the host of the embedded VM asks for a stop. */
    private final boolean hosted;
    /** The position of the thread that leads long runs, or -1, if the threads have not changed since that was chosen. */
    private int leader;
    private boolean isLeaderChosen;
    /** Not null while it leads. It then knows the current thread. */
    private LedRounds lead;
    /** Whether the last lead has lasted, so that the next need not wait to see if a thread ends soon. */
    private boolean hasLasted;
    private int knownMoves;
    /** Where to begin the search for a thread that has not been cancelled. */
    private int lastAlive;

    /**
     * Makes an executor.
     *
     * @param runnables at least one, in the order of their turns
     * @throws IllegalStateException if the class of one of them has not been rewritten
     */
    public SerialThreadExecutor(IRunnable... runnables) {
        this(false, runnables);
        if (runnables.length == 0) throw new IllegalArgumentException("an executor needs at least one runnable");
    }

    SerialThreadExecutor(boolean hosted, IRunnable... runnables) {
        this.hosted = hosted;
        Strand[] threads = new Strand[runnables.length];
        for (int i = 0; i < threads.length; i++) threads[i] = Strand.of(runnables[i]).forTurns();
        turns = new Turns(threads, 0);
        current = threads.length - 1;
        tidy();
    }

    /** Steps the threads until one of them ends, or none is left. */
    public void execute() {
        while (run(Integer.MAX_VALUE) && turns.size > turns.holes) {}
    }

    /**
     * Steps every thread a number of times, and stops early if one ends.
     *
     * @param rounds the steps for each thread, at least 1
     */
    public void execute(int rounds) {
        if (rounds <= 0) throw new IllegalArgumentException("rounds must be positive, but is " + rounds);
        run(rounds);
    }

    /**
     * Adds a thread, last in the order of turns. A running thread may call this.
     *
     * @param runnable the thread's code, which goes on from where it is suspended, if it is
     * @return the thread
     */
    public SerialThread add(IRunnable runnable) {
        Strand thread = Strand.of(runnable).forTurns();
        // Between rounds it is not the new thread's turn.
        boolean isBetweenRounds = lead == null && current >= turns.end - 1 && !isInStep();
        turns.add(thread);
        if (isBetweenRounds) current = turns.size - 1;
        noteChange();
        return thread;
    }

    /**
     * Takes a thread out of the turns, and leaves it suspended. A running thread may call this, for itself too.
     *
     * @param runnable the thread's code
     * @return whether it had a turn
     */
    public boolean remove(IRunnable runnable) {
        keepCurrent();
        boolean hadTurn = turns.remove(Strand.of(runnable));
        if (hadTurn) noteChange();
        return hadTurn;
    }

    /**
     * Tells why the last {@code execute} has stopped early.
     *
     * @return the thread that has ended or thrown, or null if every step was made
     */
    public SerialThread ended() {
        return ended;
    }

    /** Call this before a turn is removed. */
    final void keepCurrent() {
        if (isInStep()) stepping = (Strand) currentThread();
    }

    private boolean isInStep() {
        SerialThread thread = currentThread();
        return thread != null && thread.state() == SerialThread.State.RUNNING;
    }

    final void noteChange() {
        few = 0;
        isLeaderChosen = hasLasted = false;
        if (lead != null) lead.breakOff();
    }

    /** Closes the holes if that is worth it, and fills the call sites. */
    private void tidy() {
        int count = turns.size - turns.holes;
        if (turns.holes > 0 && (count <= FEW || turns.holes > count)) closeHoles();
        stepping = null;
        few = turns.size <= FEW ? turns.size : 0;
        t0 = at(0);
        t1 = at(1);
        t2 = at(2);
        t3 = at(3);
        t4 = at(4);
        t5 = at(5);
        t6 = at(6);
        t7 = at(7);
    }

    private void closeHoles() {
        long ticket = current < 0 ? -1 : turns.tickets[current];
        turns.closeHoles();
        current = turns.positionOf(ticket);
    }

    private Strand at(int position) {
        return position < few ? turns.threads[position] : null;
    }

    final SerialThread currentThread() {
        if (lead != null) return lead.running();
        Strand thread = current < 0 ? null : turns.threads[current];
        return thread != null ? thread : stepping;
    }

    final long currentTicket() {
        return current < 0 ? -1 : turns.tickets[lead == null ? current : lead.position()];
    }

    /** After the embedded VM has cut a step off. */
    final void resetCurrent() {
        Strand thread = (Strand) currentThread();
        Strand.abandonSteps();
        if (lead != null) lead.abandon();
        endLead();
        if (thread != null) thread.abandon();
    }

    /** Returns false if a thread has ended. */
    final boolean run(int rounds) {
        if (lead != null) return runFromStep(rounds);
        if (ended != null) ended = null;
        if (knownMoves != Strand.moves) checkUnscheduled();
        try {
            if (current + 1 != few || few == 0 || rounds >= Lead.WORTHWHILE_TURNS) return runAny(rounds);
            int left = roundsOfFew(rounds);
            return left == 0 && few != 0 || left != ENDED && runUpTo(left, ALL);
        } catch (Throwable failure) {
            ended = (Strand) currentThread();
            if (ended == null || !(failure instanceof ThreadFinishedException)) throw failure;
            ended.acceptEnd((ThreadFinishedException) failure);
            return false;
        }
    }

    private void checkUnscheduled() {
        for (int i = 0; i < turns.size; i++) {
            if (turns.threads[i] != null) turns.threads[i].unscheduled();
        }
        knownMoves = Strand.moves;
    }

    /** A thread has called its own executor, or the embedded VM has cut the last call off. */
    private boolean runFromStep(int rounds) {
        LedRounds outer = lead;
        endLead();
        try {
            return run(rounds);
        } finally {
            if (!outer.isCutOff()) lead = outer;
        }
    }

    private boolean runAny(int rounds) {
        if (current < 0 || current >= turns.end - 1) current = turns.size - 1;
        return runUpTo(rounds, current == turns.size - 1 ? ALL : turns.tickets[current]);
    }

    /** Goes on to the last thread, and then starts at the first so many times. The last of those ends at a ticket. */
    private boolean runUpTo(int passes, long last) {
        int unled = hasLasted ? 0 : Lead.WORTHWHILE_TURNS;
        for (;;) {
            if (!steps(passes == 0 ? last : ALL)) return false;
            if (passes == 0 || stopRequested() && hosted) return true;
            if (few == 0) tidy();
            if (turns.size == 0) return true;
            int whole = last == ALL ? passes : passes - 1;
            boolean mayLead = (!isLeaderChosen || leader >= 0) && passes - Math.max(unled, 0) >= Lead.WORTHWHILE_TURNS;
            int left;
            if (mayLead && unled <= 0 && chooseLeader()) {
                left = ledRounds(passes, last);
                unled = Lead.WORTHWHILE_TURNS;
            } else if (few != 0 && whole > 0) {
                int rounds = mayLead && unled > 0 ? Math.min(whole, unled) : whole;
                left = roundsOfFew(rounds);
                if (left != ENDED) left += passes - rounds;
                unled -= passes - left;
            } else {
                current = -1;
                left = passes - 1;
                unled--;
            }
            if (left == ENDED) return false;
            unled = Math.max(unled, 0);
            passes = left;
        }
    }

    private boolean chooseLeader() {
        if (isLeaderChosen) return leader >= 0;
        if (turns.holes > 0) closeHoles();
        Leader best = null;
        leader = -1;
        for (int i = 0; i < turns.size; i++) {
            Leader better = Leader.better(best, turns.threads[i]);
            if (better != best) leader = i;
            best = better;
        }
        isLeaderChosen = true;
        return leader >= 0;
    }

    /** Starts a pass, and leads as many rounds as there is room for. Gives the passes that it has not begun. */
    private int ledRounds(int passes, long last) {
        current = -1;
        passes--;
        if (leader > 0 && !steps(turns.tickets[leader - 1])) return ENDED;
        if (!isLeaderChosen || stopRequested() && hosted) return passes;
        int count = turns.size;
        int rounds = (int) (((long) passes * count + turns.positionOf(last) + 1 - leader) / count);
        LedRounds led = new LedRounds(turns.threads, count, leader, rounds, hosted);
        lead = led;
        boolean goesOn;
        try {
            goesOn = led.run();
        } finally {
            hasLasted = isLeaderChosen && led.round() >= Lead.WORTHWHILE_TURNS - 2;
            endLead();
        }
        return goesOn || !isEnd(led.running()) ? passes - led.passes() : ENDED;
    }

    private void endLead() {
        if (lead == null) return;
        current = lead.position();
        if (turns.threads[current] == null) stepping = lead.running();
        lead = null;
    }

    /** Steps the threads after the current one, up to a ticket. Returns false if one has ended. */
    private boolean steps(long last) {
        Turns order = turns;
        for (int i = current + 1; i < order.size && !(stopRequested() && hosted); i++) {
            Strand[] threads = order.threads;
            long[] tickets = order.tickets;
            if (last != ALL && tickets[i] > last) break;
            Strand thread = threads[i];
            current = i;
            if (thread != null && !thread.turn() && isEnd(thread)) return false;
            if (order.threads != threads) i = order.positionOf(tickets[i]);
        }
        return true;
    }

    /** For a thread whose turn has returned false. One that was cancelled is passed over, unless all are. */
    private boolean isEnd(Strand thread) {
        if (!thread.isCancelled()) {
            ended = thread;
            return true;
        }
        // The rest of the round goes the slow way.
        few = 0;
        for (int tries = 0; tries < turns.size; tries++, lastAlive++) {
            Strand other = turns.threads[lastAlive %= turns.size];
            if (other != null && !other.isCancelled()) return false;
        }
        return true;
    }

    /** Gives the rounds that it has not begun. It leaves a round as soon as the threads change. */
    private int roundsOfFew(int rounds) {
        boolean hosted = this.hosted;
        for (; rounds > 0 && few != 0 && !(stopRequested() && hosted); rounds--) {
            current = 0;
            if (!t0.turn()) return afterEnd(rounds);
            if (few <= 1 || stopRequested() && hosted) continue;
            current = 1;
            if (!t1.turn()) return afterEnd(rounds);
            if (few <= 2 || stopRequested() && hosted) continue;
            current = 2;
            if (!t2.turn()) return afterEnd(rounds);
            if (few <= 3 || stopRequested() && hosted) continue;
            current = 3;
            if (!t3.turn()) return afterEnd(rounds);
            if (few <= 4 || stopRequested() && hosted) continue;
            current = 4;
            if (!t4.turn()) return afterEnd(rounds);
            if (few <= 5 || stopRequested() && hosted) continue;
            current = 5;
            if (!t5.turn()) return afterEnd(rounds);
            if (few <= 6 || stopRequested() && hosted) continue;
            current = 6;
            if (!t6.turn()) return afterEnd(rounds);
            if (few <= 7 || stopRequested() && hosted) continue;
            current = 7;
            if (!t7.turn()) return afterEnd(rounds);
        }
        return rounds;
    }

    private int afterEnd(int rounds) {
        return isEnd((Strand) currentThread()) ? ENDED : rounds - 1;
    }

    /** The threads, and how many of them have had their turn in this round. */
    @Override
    public long[] tickweave$numbers() {
        int done = 0;
        for (int i = lead == null ? current : lead.position(); i >= 0; i--) done += turns.threads[i] == null ? 0 : 1;
        return new long[] {done};
    }

    @Override
    public Object[] tickweave$references() {
        List<Object> threads = new ArrayList<>();
        for (int i = 0; turns != null && i < turns.size; i++) {
            if (turns.threads[i] != null) threads.add(turns.threads[i]);
        }
        return threads.toArray();
    }

    @Override
    public void tickweave$check(long[] numbers, Object[] references) {
        boolean isValid = numbers.length == 1 && numbers[0] >= 0 && numbers[0] <= references.length;
        for (Object thread : references) isValid &= thread instanceof Strand;
        if (!isValid) throw new IllegalArgumentException("it has no valid order of turns");
    }

    @Override
    public void tickweave$load(long[] numbers, Object[] references) {
        Strand[] threads = new Strand[references.length];
        for (int i = 0; i < threads.length; i++) threads[i] = (Strand) references[i];
        // A host knows its threads by their tickets.
        if (turns == null) turns = new Turns(threads, 0);
        else if (!Arrays.equals(tickweave$references(), references)) turns = new Turns(threads, turns.nextTicket);
        else if (turns.holes > 0) turns.closeHoles();
        current = (int) numbers[0] - 1;
        ended = stepping = null;
        isLeaderChosen = false;
        tidy();
    }
}
