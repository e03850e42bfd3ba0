package tickweave.c64;

import org.serialthreads.Interruptible;
import org.serialthreads.context.IRunnable;

/** The processor alone on 64 KiB of RAM. Its thread ends when an instruction jumps to itself. */
public final class FlatMachine extends Bus implements IRunnable {
    private final byte[] ram = new byte[0x10000];
    private final Cpu cpu = new Cpu(this);

    /** A machine that will start at this address. */
    public FlatMachine(int start) {
        cpu.pc = start;
        cpu.s = 0xFD;
        cpu.interruptDisable = true;
    }

    @Override
    @Interruptible
    public void run() {
        int start;
        do {
            start = cpu.pc;
            cpu.step();
        } while (cpu.pc != start);
    }

    @Override
    public int read(int address) {
        return ram[address] & 0xFF;
    }

    @Override
    public void write(int address, int value) {
        ram[address] = (byte) value;
    }

    /** The RAM. */
    public byte[] ram() {
        return ram;
    }

    /** The program counter. */
    public int pc() {
        return cpu.pc;
    }

    /** Whether the last instruction was a JAM. */
    public boolean jammed() {
        return cpu.jammed;
    }

    /** A hash of the RAM. */
    public long checksum() {
        return Checksum.of(Checksum.EMPTY, ram);
    }
}
