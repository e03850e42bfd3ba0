package broken;

import org.serialthreads.Interruptible;

public class Broken {
    public static void plain() {
        chips.Counter.tick();
    }

    @Interruptible
    public static void fine() {
        chips.Counter.tick();
    }

    public static class Dependant {
        @Interruptible
        void call() {
            fine();
        }
    }
}
