import org.serialthreads.Interruptible;
import org.serialthreads.context.IRunnable;
import tickweave.c64.Bus;
import tickweave.c64.Cpu;

/** A processor on flat RAM that notes its bus cycles. Its thread runs one instruction, and ends. */
public final class Probe extends Bus implements IRunnable {
    private final byte[] ram = new byte[0x10000];
    private final Cpu cpu = new Cpu(this);
    private int access;

    public void setRegisters(int pc, int s, int a, int x, int y, int p) {
        cpu.pc = pc;
        cpu.s = s;
        cpu.a = a;
        cpu.x = x;
        cpu.y = y;
        cpu.setStatus(p);
    }

    public int[] registers() {
        return new int[] {cpu.pc, cpu.s, cpu.a, cpu.x, cpu.y, cpu.status()};
    }

    public byte[] ram() {
        return ram;
    }

    /** The one access since the last call: 1 for a read or 2 for a write, the value and the address. */
    public int takeAccess() {
        int taken = access;
        access = 0;
        return taken;
    }

    @Override
    @Interruptible
    public void run() {
        cpu.step();
    }

    @Override
    public int read(int address) {
        note(1, address);
        return ram[address] & 0xFF;
    }

    @Override
    public void write(int address, int value) {
        ram[address] = (byte) value;
        note(2, address);
    }

    private void note(int kind, int address) {
        if (access != 0) {
            throw new IllegalStateException("two accesses in one cycle");
        }
        access = kind << 24 | (ram[address] & 0xFF) << 16 | address;
    }
}
