package tickweave.c64;

/** The VIC draws eight pixels a cycle. They are kept in one int, four bits each, with the leftmost on top. */
final class Pixels {
    /** A colour times this is eight pixels of it. */
    static final int EIGHT = 0x11111111;
    /** Masks. */
    static final int ALL = -1, FIRST = 0xF0000000, LAST = 0xF;
    /** For each byte, the mask of the pixels whose bits are set. */
    static final int[] MASKS = new int[256];

    static {
        for (int bits = 1; bits < MASKS.length; bits++) {
            MASKS[bits] = MASKS[bits >> 1] << 4 | (bits & 1) * LAST;
        }
    }

    private Pixels() {}
}
