package tickweave.c64;

/** What the processor's address and data pins are wired to. */
public abstract class Bus {
    /** For subclasses. */
    protected Bus() {}

    /** The byte, 0 to 255, at an address. */
    public abstract int read(int address);

    /** Stores a byte, 0 to 255, at an address. */
    public abstract void write(int address, int value);
}
