package tickweave.c64;

/** The C64's address space as the processor sees it: RAM, ROMs and chips, switched by the 6510's port. */
final class Memory extends Bus {
    private static final int LORAM = 1, HIRAM = 2, CHAREN = 4;
    /** Port pins that resistors pull high, and those with nothing on them, which keep their charge. */
    private static final int PULLED_UP = 0x17, FLOATING = 0xC8;
    /** Test programs write their result here. */
    private static final int EXIT_REGISTER = 0xD7FF;

    final byte[] ram = new byte[0x10000];
    /** The three ROMs, each at its address: BASIC at $A000, the characters at $D000 and the KERNAL at $E000. */
    final byte[] rom = new byte[0x10000];
    final byte[] colourRam = new byte[0x400];
    /** What was written to the exit register, or -1. */
    int exitCode = -1;

    private final C64 machine;
    /** What answers a read in each 4 KiB: RAM, ROM, or null for the chips. */
    private final byte[][] banks = new byte[16][];
    private int portDirection, portData, portCharge;
    private int noise = 1;

    Memory(C64 machine) {
        this.machine = machine;
        for (int bank = 0; bank < banks.length; bank++) {
            banks[bank] = ram;
        }
        switchBanks();
    }

    @Override
    public int read(int address) {
        byte[] bank = banks[address >> 12];
        if (bank == null) {
            return readChip(address);
        }
        if (address > 1) {
            return bank[address] & 0xFF;
        }
        return address == 0 ? portDirection : portPins();
    }

    @Override
    public void write(int address, int value) {
        if (banks[address >> 12] == null) {
            writeChip(address, value);
        } else if (address > 1) {
            ram[address] = (byte) value;
        } else {
            writePort(address, value);
        }
    }

    private int portPins() {
        return portData & portDirection | (PULLED_UP | portCharge & FLOATING) & ~portDirection;
    }

    private void writePort(int address, int value) {
        if (address == 0) {
            portDirection = value;
        } else {
            portData = value;
        }
        portCharge = portPins();
        // The port is inside the 6510, so the RAM beneath it gets what the VIC left on the bus.
        ram[address] = (byte) machine.vic.lastFetch();
        switchBanks();
    }

    private void switchBanks() {
        int pins = portPins();
        int romLines = pins & (LORAM | HIRAM);
        banks[0xA] = banks[0xB] = romLines == (LORAM | HIRAM) ? rom : ram;
        banks[0xD] = romLines == 0 ? ram : (pins & CHAREN) == 0 ? rom : null;
        banks[0xE] = banks[0xF] = (pins & HIRAM) != 0 ? rom : ram;
    }

    private int readChip(int address) {
        return switch (address >> 8 & 0xF) {
            case 0x0, 0x1, 0x2, 0x3 -> machine.vic.read(address & 0x3F);
            case 0x4, 0x5, 0x6, 0x7 -> readSid(address & 0x1F);
            case 0x8, 0x9, 0xA, 0xB -> colourRam[address & 0x3FF] | machine.vic.lastFetch() & 0xF0;
            case 0xC -> machine.cia1.read(address & 0xF);
            case 0xD -> machine.cia2.read(address & 0xF);
            default -> machine.vic.lastFetch();
        };
    }

    private void writeChip(int address, int value) {
        switch (address >> 8 & 0xF) {
            case 0x0, 0x1, 0x2, 0x3 -> machine.vic.write(address & 0x3F, value);
            case 0x8, 0x9, 0xA, 0xB -> colourRam[address & 0x3FF] = (byte) (value & 0xF);
            case 0xC -> machine.cia1.write(address & 0xF, value);
            case 0xD -> machine.cia2.write(address & 0xF, value);
            default -> {
                if (address == EXIT_REGISTER) {
                    exitCode = value;
                    machine.cpu.stop();
                }
            }
        }
    }

    /** There is no sound chip, but programs read its paddles and take random numbers from its third voice. */
    private int readSid(int register) {
        if (register == 0x1B) {
            noise = noise * 1_664_525 + 1_013_904_223;
            return noise >>> 24;
        }
        return register == 0x19 || register == 0x1A ? 0xFF : 0;
    }
}
