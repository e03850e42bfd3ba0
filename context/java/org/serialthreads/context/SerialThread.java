package org.serialthreads.context;

/** The state of one runnable between its steps. */
public interface SerialThread {
    /**
     * Names the thread.
     *
     * @return the name of its runnable's class, without the package or an enclosing class
     */
    String getName();
}
