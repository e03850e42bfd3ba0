package tickweave.c64;

import java.io.IOException;
import org.serialthreads.context.SerialThreadExecutor;

/** The demo program on a machine without ROMs. */
public final class Demo {
    private static final int LOAD_ADDRESS = 0x0801, ENTRY = 2061, RESET_VECTOR = 0xFFFC;

    private Demo() {}

    /** A machine that has the program in its RAM, and starts it on reset. */
    public static C64 machine() {
        C64 machine = new C64();
        String hex = DemoProgram.HEX;
        for (int i = 0; i < hex.length() / 2; i++) {
            machine.ram()[LOAD_ADDRESS + i] = (byte) (digit(hex.charAt(2 * i)) << 4 | digit(hex.charAt(2 * i + 1)));
        }
        machine.rom()[RESET_VECTOR] = (byte) ENTRY;
        machine.rom()[RESET_VECTOR + 1] = (byte) (ENTRY >> 8);
        return machine;
    }

    private static int digit(char hex) {
        return hex <= '9' ? hex - '0' : hex - 'a' + 10;
    }

    /**
     * Runs the program for a number of cycles, or 20 million, and prints the speed and the checksum. The arguments are
     * {@code [CYCLES] [--load-state FILE] [--save-state FILE]}.
     */
    public static void main(String[] arguments) throws IOException {
        int cycles = 20_000_000;
        String load = null, save = null;
        for (int i = 0; i < arguments.length; i++) {
            boolean hasValue = i + 1 < arguments.length;
            if (hasValue && arguments[i].equals("--load-state")) load = arguments[++i];
            else if (hasValue && arguments[i].equals("--save-state")) save = arguments[++i];
            else cycles = Integer.parseInt(arguments[i]);
        }
        Session session = new Session();
        C64 machine = machine();
        SerialThreadExecutor executor = new SerialThreadExecutor(machine.chips());
        if (load != null) StateFiles.load(load, session, machine, executor);
        long start = System.nanoTime();
        executor.execute(cycles);
        long hundredths = cycles * 100_000L / Math.max(System.nanoTime() - start, 1);
        session.cycles += cycles;
        if (save != null) StateFiles.save(save, session, machine, executor);
        String checksum = Long.toHexString(machine.checksum());
        System.out.println("cycles: " + session.cycles);
        System.out.println("speed: " + hundredths / 100 + "." + hundredths / 10 % 10 + hundredths % 10 + " MHz");
        System.out.println("checksum: " + "0".repeat(16 - checksum.length()) + checksum);
    }
}
