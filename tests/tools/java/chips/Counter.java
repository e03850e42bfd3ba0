package chips;

import org.serialthreads.Interrupt;
import org.serialthreads.Interruptible;
import org.serialthreads.context.IRunnable;
import org.serialthreads.context.SerialThreadExecutor;

public class Counter implements IRunnable {
    private int count;

    @Interrupt
    public static void tick() {
        throw new IllegalStateException("not rewritten");
    }

    @Interruptible
    public int next() {
        tick();
        return 1;
    }

    @Override
    @Interruptible
    public void run() {
        while (true) {
            count += next();
        }
    }

    public void report() {
        new SerialThreadExecutor(this).execute(6);
        System.out.println(getClass().getName() + " counted " + count);
    }

    public static void main(String[] arguments) throws ClassNotFoundException {
        new Counter().report();
        for (String name : arguments) {
            Class.forName(name);
        }
    }
}
