package plugin;

import org.serialthreads.Interruptible;

public class Doubler extends chips.Counter {
    @Override
    @Interruptible
    public int next() {
        return 2 * super.next();
    }

    public static void main(String[] arguments) {
        new Doubler().report();
    }
}
