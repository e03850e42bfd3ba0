package chips;

import org.serialthreads.Interruptible;
import org.serialthreads.context.IRunnable;

/** Hands each byte in its register to the host. */
public class Terminal implements IRunnable {
    static final int REGISTER = 255;
    private final Bus bus;

    public Terminal(Bus bus) {
        this.bus = bus;
    }

    @Interruptible
    public void run() {
        while (true) {
            int value = bus.read(REGISTER);
            bus.memory[REGISTER] = 0;
            if (value != 0) show((char) value);
        }
    }

    private static native void show(char character);
}
