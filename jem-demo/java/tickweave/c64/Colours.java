package tickweave.c64;

/** The VIC's colour registers, $D020 to $D02E, as eight pixels each. */
final class Colours {
    static final int BORDER = 0, BACKGROUND = 1, SPRITE_SHARED = 5, SPRITE = 7;

    final int[] pixels = new int[15];
    private int changing;

    int read(int index) {
        return pixels[index] & Pixels.LAST;
    }

    /** A new colour is one pixel late. */
    void write(int index, int colour) {
        changing = index;
        pixels[index] = pixels[index] & Pixels.FIRST | colour * Pixels.EIGHT & ~Pixels.FIRST;
    }

    /** Ends the change, once that pixel has been drawn. */
    void settle() {
        pixels[changing] = read(changing) * Pixels.EIGHT;
    }
}
