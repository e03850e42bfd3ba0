package tickweave.c64;

import org.serialthreads.Interrupt;

/** The system clock, which every chip waits for. */
public final class Clock {
    /** Cycles a second in a PAL machine. */
    public static final int FREQUENCY = 985_248;

    private Clock() {}

    /** Ends the calling chip's cycle, and returns when its next one begins. */
    @Interrupt
    public static void tick() {
        throw new IllegalStateException("the C64's classes were not rewritten");
    }
}
