package tickweave.c64;

import org.serialthreads.context.IRunnable;

/** A PAL Commodore 64. An executor that steps each of its {@link #chips} once has run one cycle. */
public final class C64 {
    /** The cycles of one frame. */
    public static final int FRAME_CYCLES = Vic.LINES * Vic.CYCLES_PER_LINE;

    final Memory memory = new Memory(this);
    final Cpu cpu = new Cpu(memory);
    private final VideoMemory videoMemory = new VideoMemory(memory);
    final Vic vic = new Vic(cpu, memory, videoMemory);
    private final Keyboard keyboard = new Keyboard(vic);
    final Cia cia1 = new Cia(cpu, Cpu.CIA1, keyboard);
    final Cia cia2 = new Cia(cpu, Cpu.CIA2, new SerialPort(videoMemory));

    /** A machine with empty ROMs, about to be switched on. */
    public C64() {}

    /** The serial threads, in the order in which they act within a cycle. The processor's ends at a write to $D7FF. */
    public IRunnable[] chips() {
        return new IRunnable[] {vic, cia1, cia2, cpu};
    }

    /** The 64 KiB of RAM. */
    public byte[] ram() {
        return memory.ram;
    }

    /** 64 KiB that hold the ROMs at their addresses: BASIC at $A000, the characters at $D000, the KERNAL at $E000. */
    public byte[] rom() {
        return memory.rom;
    }

    /** An int for each cycle of the frame: eight pixels of four bits, with the leftmost on top. */
    public int[] screen() {
        return vic.screen;
    }

    /**
     * Sets what is held down. The key between pin A of port A and pin B of port B is bit 8 A + B of {@code keys}. A
     * joystick's bits are up, down, left, right and fire, from bit 0.
     */
    public void setInput(long keys, int joystick1, int joystick2, boolean restore) {
        keyboard.set(keys, joystick1, joystick2);
        cpu.request(Cpu.RESTORE_KEY, restore);
    }

    /** What the program wrote to $D7FF, or -1. */
    public int exitCode() {
        return memory.exitCode;
    }

    /** The address of the JAM opcode that locked the processor up, or -1. */
    public int jammedAt() {
        return cpu.jammed ? cpu.pc : -1;
    }

    /** A hash of the RAM, the colour RAM and the screen. */
    public long checksum() {
        return Checksum.of(Checksum.of(Checksum.of(Checksum.EMPTY, memory.ram), memory.colourRam), vic.screen);
    }
}
