package org.serialthreads.context;

import org.serialthreads.Interruptible;

/** The code of a serial thread. Each object has one thread, whichever executor steps it. */
public interface IRunnable {
    /** Runs the thread. After it returns or throws, the next step starts it again from the top. */
    @Interruptible
    void run();
}
