package shapes;

import java.util.function.LongSupplier;
import org.serialthreads.Interruptible;
import org.serialthreads.context.IRunnable;

/** Five frames that return values, like a processor that fetches an operand through a bus. */
public class Chain implements IRunnable, LongSupplier {
    private int address;
    private long sum;

    @Interruptible
    public void run() {
        while (true) {
            int result = instruction();
            sum = sum * 31 + result;
        }
    }

    @Interruptible
    private int instruction() {
        int opcode = word();
        int operand = word();
        return opcode ^ operand << 3;
    }

    @Interruptible
    private int word() {
        int low = fetch();
        int high = fetch();
        return high << 8 | low;
    }

    @Interruptible
    private int fetch() {
        int value = read(address);
        address++;
        return value;
    }

    @Interruptible
    private int read(int from) {
        int value = from * 167 >> 3 & 0xff;
        Tick.next();
        return value;
    }

    public long getAsLong() {
        return sum;
    }
}
