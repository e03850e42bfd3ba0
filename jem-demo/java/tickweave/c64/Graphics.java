package tickweave.c64;

/** Turns the bytes that the VIC has fetched into the pixels of text and bitmaps. */
final class Graphics {
    /** Bits of the mode. */
    static final int MULTICOLOUR = 1, BITMAP = 2, EXTENDED = 4;

    int mode;
    int scroll;
    int lastCell;

    private final int[] colours;
    /** Two cells each, the newer in the low half, because scrolling shows a part of both. */
    private long inks, backgrounds, foregrounds;

    Graphics(Colours colours) {
        this.colours = colours.pixels;
    }

    /** Takes the next cell (from the top: colour RAM, video matrix, pattern), and gives the next eight pixels. */
    int draw(int cell) {
        lastCell = cell;
        int pattern = cell & 0xFF;
        int colour = cell >> 16;
        // The pixels that are in front of sprites, those in the first background colour, and the colours of the rest.
        int foreground, background, ink;
        if ((mode & MULTICOLOUR) != 0 && ((mode & BITMAP) != 0 || colour >= 8)) {
            foreground = Pixels.MASKS[(pattern >> 1 & 0x55) * 3];
            int odd = Pixels.MASKS[(pattern & 0x55) * 3];
            background = ~(foreground | odd);
            if (mode == MULTICOLOUR) {
                ink = odd & ~foreground & colours[Colours.BACKGROUND + 1]
                        | foreground & (~odd & colours[Colours.BACKGROUND + 2] | odd & (colour & 7) * Pixels.EIGHT);
            } else {
                ink = odd & ~foreground & (cell >> 12 & 0xF) * Pixels.EIGHT
                        | foreground & (~odd & (cell >> 8 & 0xF) * Pixels.EIGHT | odd & colour * Pixels.EIGHT);
            }
        } else {
            foreground = Pixels.MASKS[pattern];
            background = ~foreground;
            ink = foreground & colour * Pixels.EIGHT;
            if (mode == BITMAP) {
                ink = foreground & (cell >> 12 & 0xF) * Pixels.EIGHT | background & (cell >> 8 & 0xF) * Pixels.EIGHT;
                background = 0;
            } else if (mode == EXTENDED && (cell & 0xC000) != 0) {
                ink |= background & colours[Colours.BACKGROUND + (cell >> 14 & 3)];
                background = 0;
            }
        }
        if (mode > EXTENDED) {
            // The invalid modes are black, but still collide with sprites.
            ink = background = 0;
        }
        inks = inks << 32 | ink & 0xFFFFFFFFL;
        backgrounds = backgrounds << 32 | background & 0xFFFFFFFFL;
        foregrounds = foregrounds << 32 | foreground & 0xFFFFFFFFL;
        int shift = 4 * scroll;
        return (int) (inks >> shift) | (int) (backgrounds >> shift) & colours[Colours.BACKGROUND];
    }

    /** The mask of the foreground among the pixels just drawn. */
    int foreground() {
        return (int) (foregrounds >> 4 * scroll);
    }
}
