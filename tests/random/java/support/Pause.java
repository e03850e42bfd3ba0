package support;

import org.serialthreads.Interrupt;

/** The yield points. Code in a package cannot name the corpus's Tick. */
public class Pause {
    public static final Pause ANY = new Pause();
    public static Runnable handOff;

    @Interrupt
    public static void next() {
        handOff.run();
    }

    @Interrupt
    public static void nextWith(int number, long wide, Object reference) {
        handOff.run();
    }

    @Interrupt
    public void pause() {
        handOff.run();
    }
}
