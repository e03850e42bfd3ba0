package blink;

import org.serialthreads.Interrupt;
import org.serialthreads.Interruptible;

final class Clock {
    @Interrupt
    static void tick() {
        throw new IllegalStateException("not rewritten");
    }

    @Interruptible
    static void pause() {
        for (int i = 0; i < 2; i++) {
            tick();
        }
    }
}
