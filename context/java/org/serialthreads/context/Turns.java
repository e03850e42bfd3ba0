package org.serialthreads.context;

import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;
import org.serialthreads.runtime.Strand;

/**
 * The order of an executor's turns. A thread is added at the end, and leaves a hole when it is removed.
 *
 * <p>Each turn has a <i>ticket</i>, a number that grows along the order and stays the same when holes are closed.
 */
final class Turns {
    /** Replaced as a whole when positions change, so that a loop over the old arrays can find its place again. */
    Strand[] threads;
    long[] tickets;
    /** The positions in use, with the holes. */
    int size;
    int holes;
    /** The position after the last thread. */
    int end;
    long nextTicket;
    /** The ticket of each thread's latest turn. Made when it is first needed. */
    private Map<Strand, Long> index;
    /** The threads that have several turns. Made with the index. */
    private Map<Strand, Long> repeated;

    Turns(Strand[] first, long firstTicket) {
        threads = first;
        size = end = first.length;
        tickets = new long[size];
        nextTicket = firstTicket;
        for (int i = 0; i < size; i++) tickets[i] = nextTicket++;
    }

    /** Gives the ticket. */
    long add(Strand thread) {
        if (size == threads.length) {
            threads = Arrays.copyOf(threads, 2 * size + 8);
            tickets = Arrays.copyOf(tickets, threads.length);
        }
        threads[size] = thread;
        tickets[size++] = nextTicket;
        end = size;
        if (index != null) addToIndex(thread, nextTicket);
        return nextTicket++;
    }

    private void addToIndex(Strand thread, long ticket) {
        if (index.put(thread, ticket) != null) repeated.put(thread, ticket);
    }

    /** Removes every turn of a thread, and tells whether it had any. */
    boolean remove(Strand thread) {
        if (index == null) {
            index = new IdentityHashMap<>();
            repeated = new IdentityHashMap<>();
            for (int i = 0; i < size; i++) {
                if (threads[i] != null) addToIndex(threads[i], tickets[i]);
            }
        }
        Long ticket = index.get(thread);
        if (ticket == null) return false;
        int last = positionOf(ticket);
        for (int i = repeated.remove(thread) != null ? 0 : last; i <= last; i++) {
            if (threads[i] == thread) removeAt(i);
        }
        return true;
    }

    void removeAt(int position) {
        if (index != null) index.remove(threads[position]);
        threads[position] = null;
        holes++;
        while (end > 0 && threads[end - 1] == null) end--;
    }

    /** The position of the last turn whose ticket is not above this one, or -1. */
    int positionOf(long ticket) {
        int found = Arrays.binarySearch(tickets, 0, size, ticket);
        return found >= 0 ? found : -found - 2;
    }

    void closeHoles() {
        Strand[] old = threads;
        long[] oldTickets = tickets;
        int oldSize = size;
        threads = new Strand[size - holes];
        tickets = new long[threads.length];
        size = holes = 0;
        for (int i = 0; i < oldSize; i++) {
            if (old[i] == null) continue;
            threads[size] = old[i];
            tickets[size++] = oldTickets[i];
        }
        end = size;
    }
}
