package tickweave.c64;

/** One sprite's position, its place in its data, and the row that it is drawing. */
final class Sprite {
    /** Its bit in the registers that all sprites share. */
    final int bit;
    int x, y;
    /** The offset of the next byte of its data, and of the current row. */
    int offset, rowOffset;
    /** The 24 bits that were fetched last. */
    int row;
    /** The two bits of each pixel that is still to be drawn, with the next pixel on top. */
    long highBits, lowBits;
    /** The mask of its pixels in the last cycle in which it drew. */
    int opaque;

    Sprite(int number) {
        bit = 1 << number;
    }

    /** Fetches one of the three bytes of a row. */
    void load(VideoMemory memory, int dataAddress) {
        row = (row << 8 | memory.read(dataAddress | offset)) & 0xFFFFFF;
        offset = offset + 1 & 63;
    }

    /** Starts to draw the fetched row, within the eight pixels that hold the sprite's position. */
    void start(boolean multicolour, boolean wide) {
        highBits = align(multicolour ? (row >> 1 & 0x555555) * 3 : row, wide);
        lowBits = multicolour ? align((row & 0x555555) * 3, wide) : 0;
    }

    private long align(long bits, boolean wide) {
        if (!wide) {
            return bits << 40 - (x & 7);
        }
        bits = (bits | bits << 16) & 0x0000FFFF0000FFFFL;
        bits = (bits | bits << 8) & 0x00FF00FF00FF00FFL;
        bits = (bits | bits << 4) & 0x0F0F0F0F0F0F0F0FL;
        bits = (bits | bits << 2) & 0x3333333333333333L;
        bits = (bits | bits << 1) & 0x5555555555555555L;
        return bits * 3 << 16 - (x & 7);
    }
}
