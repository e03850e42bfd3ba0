package jdk.internal.misc;

/** Numbers of 1, 2, 4 or 8 bytes at any index of an array. With a constant size, each access is one instruction. */
public final class Words {
    /** Little-endian, and without a sign. */
    public static native long load(byte[] bytes, int index, int size);
    public static native void store(byte[] bytes, int index, int size, long bits);

    /** To or from the other order of bytes, if that is wanted. */
    public static long ordered(long bits, int size, boolean isBig) { return isBig ? Long.reverseBytes(bits) >>> 64 - 8 * size : bits; }
}
