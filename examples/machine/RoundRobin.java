import org.serialthreads.Interrupt;
import org.serialthreads.context.SerialThread;

/** Two threads and a scheduler that is written by hand. */
public final class RoundRobin {
    @Interrupt
    private static void tick() {}

    private static SerialThread printing(String text, int times) {
        return SerialThread.of(() -> {
            for (int i = 0; i < times; i++) {
                System.out.print(text);
                tick();
            }
        });
    }

    public static void main(String[] arguments) {
        SerialThread slow = printing("S", 2), fast = printing("f", 100);
        while (slow.step()) {
            for (int turn = 0; turn < 3; turn++) fast.step();
        }
        System.out.println();
    }
}
