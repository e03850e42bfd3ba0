package org.serialthreads.context;

import java.util.IdentityHashMap;
import java.util.Map;

/** All that the Rust {@code Executor} uses of the Java one. It knows each turn by its ticket. */
final class HostedExecutor extends SerialThreadExecutor {
    /** The tickets of the threads that are on clocks, and so have no turn. */
    private Map<IRunnable, Long> onClocks;

    /** Makes an executor with no threads. */
    public HostedExecutor() {
        super(true);
    }

    /** Adds a thread, and gives its ticket. */
    public long spawn(IRunnable runnable) {
        add(runnable);
        return turns.tickets[turns.size - 1];
    }

    /** Gives a thread that has no turn a ticket, unless it has one. */
    public long ticketOnClock(IRunnable runnable) {
        if (onClocks == null) onClocks = new IdentityHashMap<>();
        Long ticket = onClocks.get(runnable);
        if (ticket == null) onClocks.put(runnable, ticket = turns.nextTicket++);
        return ticket;
    }

    /** Takes a ticket back. */
    public void forget(long ticket, IRunnable runnable) {
        if (onClocks != null && Long.valueOf(ticket).equals(onClocks.get(runnable))) onClocks.remove(runnable);
        int position = turns.positionOf(ticket);
        if (position < 0 || turns.tickets[position] != ticket || turns.threads[position] == null) return;
        keepCurrent();
        turns.removeAt(position);
        noteChange();
    }

    /** The tickets of the turns, in their order. */
    public long[] tickets() {
        long[] tickets = new long[turns.size - turns.holes];
        for (int position = 0, count = 0; position < turns.size; position++) {
            if (turns.threads[position] != null) tickets[count++] = turns.tickets[position];
        }
        return tickets;
    }

    /** The runnable of one of those. */
    public IRunnable runnableOf(long ticket) {
        return turns.threads[turns.positionOf(ticket)].runnable();
    }

    /** Makes so many rounds, or fewer if the host asks for a stop. Returns false if a thread has ended. */
    public boolean runRounds(int rounds) {
        return run(rounds);
    }

    /** The ticket of the thread that ran last, or -1. */
    public long lastTicket() {
        return currentTicket();
    }

    /** Resets the thread that ran last, after the VM has cut its step off without running any handler. */
    public void abandonStep() {
        resetCurrent();
    }
}
