package blink;

import org.serialthreads.Interruptible;
import org.serialthreads.context.IRunnable;
import org.serialthreads.context.SerialThreadExecutor;

public final class Lamp implements IRunnable {
    boolean on;

    @Override
    @Interruptible
    public void run() {
        while (true) {
            on = !on;
            Clock.pause();
        }
    }

    public static void main(String[] arguments) {
        Lamp lamp = new Lamp();
        SerialThreadExecutor executor = new SerialThreadExecutor(lamp);
        for (int cycle = 0; cycle < 12; cycle++) {
            executor.execute(1);
            System.out.print(lamp.on ? '#' : '.');
        }
        System.out.println();
    }
}
