package org.serialthreads.runtime;

/**
 * A class of the runtime that says what a save state holds of it, so that its private fields stay out of the file
 * format. What it gives is part of that format. The arrays that it gives and gets are not kept.
 */
public interface Portable {
    /**
     * Its numbers.
     *
     * @return a new array
     */
    long[] tickweave$numbers();

    /**
     * The objects that it refers to, which are saved in turn. A restore pairs them with the target's by their index.
     *
     * @return a new array
     */
    Object[] tickweave$references();

    /**
     * Throws a {@code RuntimeException} if these, which may be from any file, are no valid state. It changes nothing.
     * The references have their classes and identities, and a thread has its runnable, but their contents come later.
     *
     * @param numbers its numbers
     * @param references its objects
     */
    void tickweave$check(long[] numbers, Object[] references);

    /**
     * Takes on a state that has passed the check. All data and threads are in place, though other portable objects may
     * not be. The object may have been made without a constructor.
     *
     * @param numbers its numbers
     * @param references its objects
     */
    void tickweave$load(long[] numbers, Object[] references);
}
