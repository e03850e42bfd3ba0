package tickweave.c64;

/** 64-bit FNV-1a, over bytes or whole ints. */
final class Checksum {
    static final long EMPTY = 0xCBF29CE484222325L;
    private static final long PRIME = 0x100000001B3L;

    private Checksum() {}

    static long of(long hash, byte[] values) {
        for (byte value : values) {
            hash = (hash ^ value & 0xFF) * PRIME;
        }
        return hash;
    }

    static long of(long hash, int[] values) {
        for (int value : values) {
            hash = (hash ^ value & 0xFFFFFFFFL) * PRIME;
        }
        return hash;
    }
}
