package chips;

import org.serialthreads.Interrupt;
import org.serialthreads.Interruptible;

/** Memory that takes one clock cycle for each access. */
public class Bus {
    final byte[] memory = new byte[256];

    @Interruptible
    int read(int address) {
        tick();
        return memory[address] & 0xff;
    }

    @Interruptible
    void write(int address, int value) {
        tick();
        memory[address] = (byte) value;
    }

    @Interrupt
    void tick() {}
}
