package tickweave.c64;

/** Turns the bytes that the VIC has fetched into the pixels of text and bitmaps. */
final class Graphics {
    /** Bits of the mode. */
    private static final int TEXT = 0, MULTICOLOUR = 1, BITMAP = 2, EXTENDED = 4;
    private static final long CELL = 0xFFFFFFFFL;

    int mode;
    /** The horizontal scrolling, in bits of packed pixels. */
    int shift;
    int lastCell;

    private final int[] colours;
    /**
     * The pixels that are not in the first background colour, their colours, and those that hide sprites. Each has two
     * cells, the newer in the low half, because scrolling shows a part of both.
     */
    private long inked, inks, foregrounds;

    Graphics(Colours colours) {
        this.colours = colours.pixels;
    }

    /** Takes the next cell (from the top: colour RAM, video matrix, pattern), and gives the next eight pixels. */
    int draw(int cell) {
        lastCell = cell;
        if (mode == TEXT) {
            long set = Pixels.MASKS[cell & 0xFF] & CELL;
            foregrounds = foregrounds << 32 | set;
            inked = inked << 32 | set;
            inks = inks << 32 | set & (cell >> 16) * Pixels.EIGHT;
        } else {
            takeInOtherMode(cell);
        }
        return (int) (inks >> shift) | ~(int) (inked >> shift) & colours[Colours.BACKGROUND];
    }

    private void takeInOtherMode(int cell) {
        int pattern = cell & 0xFF;
        int colour = (cell >> 16) * Pixels.EIGHT;
        int high = (cell >> 12 & 0xF) * Pixels.EIGHT;
        int low = (cell >> 8 & 0xF) * Pixels.EIGHT;
        int foreground, covered, ink;
        if ((mode & MULTICOLOUR) != 0 && ((mode & BITMAP) != 0 || cell >> 16 >= 8)) {
            foreground = Pixels.MASKS[(pattern >> 1 & 0x55) * 3];
            int odd = Pixels.MASKS[(pattern & 0x55) * 3];
            if (mode == MULTICOLOUR) {
                high = colours[Colours.BACKGROUND + 1];
                low = colours[Colours.BACKGROUND + 2];
                colour &= 7 * Pixels.EIGHT;
            }
            covered = foreground | odd;
            ink = odd & ~foreground & high | foreground & (~odd & low | odd & colour);
        } else {
            foreground = Pixels.MASKS[pattern];
            covered = Pixels.ALL;
            if (mode == BITMAP) {
                ink = foreground & high | ~foreground & low;
            } else if (mode == EXTENDED && (cell & 0xC000) != 0) {
                ink = foreground & colour | ~foreground & colours[Colours.BACKGROUND + (cell >> 14 & 3)];
            } else {
                covered = foreground;
                ink = foreground & colour;
            }
        }
        // The invalid modes are black, but still collide with sprites.
        boolean invalid = mode > EXTENDED;
        foregrounds = foregrounds << 32 | foreground & CELL;
        inked = inked << 32 | (invalid ? CELL : covered & CELL);
        inks = inks << 32 | (invalid ? 0 : ink & CELL);
    }

    /** The mask of the foreground among the pixels just drawn. */
    int foreground() {
        return (int) (foregrounds >> shift);
    }
}
