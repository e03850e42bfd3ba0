package chips;

import org.serialthreads.Interruptible;
import org.serialthreads.context.IRunnable;

/** Copies a text in upper case to the terminal's register, and ends. */
public class Copier implements IRunnable {
    private final Bus bus;
    int copied;

    public Copier(Bus bus) {
        this.bus = bus;
    }

    @Interruptible
    public void run() {
        for (int value; (value = bus.read(copied)) != 0; copied++) {
            bus.write(Terminal.REGISTER, Character.toUpperCase(value));
        }
    }
}
