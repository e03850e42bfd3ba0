import org.serialthreads.Interruptible;
import org.serialthreads.context.SerialThread;
import org.serialthreads.time.Clock;
import org.serialthreads.time.Scheduler;
import org.serialthreads.time.Signal;

/** A CPU and a video chip on one crystal. The CPU runs ahead, and lets the video chip catch up when it has to. */
public final class Machine {
    private static final long CRYSTAL = 21_477_272;
    private static final int DOTS = 341, LINES = 262, VISIBLE_LINES = 240;

    private final Scheduler scheduler = new Scheduler();
    private final Clock cpu = scheduler.clock(CRYSTAL, 12);
    private final Clock video = scheduler.clock(CRYSTAL, 4);

    /** The interrupt line is a level, and a signal for its rise. */
    private boolean irq;
    private final Signal irqRise = scheduler.signal();

    private final int[] ram = new int[256];
    private int line;
    private SerialThread cpuThread;

    /** Nothing else sees the RAM, so the CPU need not wait for anyone. */
    private void writeRam(int address, int value) {
        ram[address] = value;
        cpu.advance(1);
    }

    /** The video chip has to be at the same time first. */
    @Interruptible
    private int readLine() {
        cpu.tick(1);
        return line;
    }

    @Interruptible
    private void halt() {
        cpu.sync();
        while (!irq) cpu.await(irqRise);
        irq = false;
    }

    @Interruptible
    private void runCpu() {
        for (int frame = 0; ; frame++) {
            for (int i = 0; i < 5000; i++) writeRam(i & 0xFF, frame);
            System.out.println("frame " + frame + ": work done on line " + readLine());
            halt();
            System.out.println("frame " + frame + ": interrupt in cycle " + cpu.cycles());
        }
    }

    @Interruptible
    private void runVideo() {
        for (; ; line = (line + 1) % LINES) {
            if (line == VISIBLE_LINES) {
                irq = true;
                irqRise.raise();
            }
            video.tick(DOTS);
        }
    }

    void pressReset() {
        cpuThread.reset();
    }

    int currentLine() {
        return SerialThread.runToEnd(() -> readLine());
    }

    public static void main(String[] arguments) {
        Machine machine = new Machine();
        machine.cpuThread = machine.cpu.start(machine::runCpu);
        machine.video.start(machine::runVideo);
        machine.scheduler.runUntil(machine.video, 2 * DOTS * LINES);
        System.out.println("on line " + machine.currentLine());
        machine.pressReset();
        machine.scheduler.runUntil(machine.video, 2 * DOTS * LINES + 50 * DOTS);
    }
}
