package tickweave.c64;

/** The 16 KiB that the VIC sees. */
final class VideoMemory {
    private final byte[] ram, rom;
    private int bank;

    VideoMemory(Memory memory) {
        ram = memory.ram;
        rom = memory.rom;
    }

    void selectBank(int number) {
        bank = number << 14;
    }

    /** The character ROM appears at $1000 and $9000. */
    int read(int offset) {
        int address = bank | offset;
        return ((address & 0x7000) == 0x1000 ? rom[address | 0xD000] : ram[address]) & 0xFF;
    }
}
