package org.serialthreads.state;

/**
 * Lets a class take part in a {@link SaveState}. Its fields are saved as any others, so make those {@code transient}
 * that it saves or rebuilds itself.
 */
public interface StateHook {
    /**
     * Gives further data to save. A restore calls it too, so that it can undo itself.
     *
     * @return anything that a field could hold
     */
    default Object saveState() {
        return null;
    }

    /**
     * Is called at the end of a restore, when all fields and threads are in place. An exception undoes the restore.
     *
     * @param saved what {@link #saveState} gave, as it was then; null if the class had no hook yet
     */
    void restoreState(Object saved);
}
