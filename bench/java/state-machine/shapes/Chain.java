package shapes;

import java.util.function.LongSupplier;
import org.serialthreads.context.IRunnable;

public class Chain implements IRunnable, LongSupplier {
    private int state;
    private int address;
    private int value;
    private int opcode;
    private int operand;
    private long sum;

    public void run() {
        switch (state) {
            case 1 -> opcode = value;
            case 2 -> opcode |= value << 8;
            case 3 -> operand = value;
            case 4 -> sum = sum * 31 + (opcode ^ (value << 8 | operand) << 3);
            default -> {}
        }
        state = (state & 3) + 1;
        value = address++ * 167 >> 3 & 0xff;
    }

    public long getAsLong() {
        return sum;
    }
}
