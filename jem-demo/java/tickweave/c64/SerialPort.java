package tickweave.c64;

/** What CIA 2's ports are wired to: the VIC's top address lines, and a serial bus with no drive on it. */
final class SerialPort implements Cia.Wiring {
    private final VideoMemory videoMemory;
    private int driven = 0xFFFF;

    SerialPort(VideoMemory videoMemory) {
        this.videoMemory = videoMemory;
    }

    @Override
    public void drive(int pins) {
        driven = pins;
        videoMemory.selectBank(~pins & 3);
    }

    /** Pins 4 and 5 pull the bus's clock and data lines low, and pins 6 and 7 read them back. */
    @Override
    public int sense() {
        return driven & ~((driven & 0x30) << 2);
    }
}
