package org.serialthreads.context;

import org.serialthreads.Interruptible;

public interface IRunnable {
    @Interruptible
    void run();
}
