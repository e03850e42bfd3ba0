package tickweave.c64;

import java.util.function.IntToLongFunction;
import org.serialthreads.context.SerialThreadExecutor;

/** The demo program as a benchmark. Each call runs that many more cycles, of four switches each. */
public final class Workload implements IntToLongFunction {
    private final C64 machine = Demo.machine();
    private final SerialThreadExecutor executor = new SerialThreadExecutor(machine.chips());

    /** Switches the machine on. */
    public Workload() {}

    /** Gives a checksum that is quick to take: the registers, the program's variables and a sample of the screen. */
    @Override
    public long applyAsLong(int cycles) {
        executor.execute(cycles);
        Cpu cpu = machine.cpu;
        long hash = Checksum.of(Checksum.EMPTY, new int[] {cpu.pc, cpu.a, cpu.x, cpu.y, cpu.s, cpu.status()});
        for (int i = 0; i < 128; i++) {
            hash = 31 * (31 * hash + machine.ram()[i]) + machine.screen()[151 * i];
        }
        return hash;
    }
}
