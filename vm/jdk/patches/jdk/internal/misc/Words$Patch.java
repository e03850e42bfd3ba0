package jdk.internal.misc;

/** Lets other patches call the core library's. */
final class Words$Patch {
    static native long load(byte[] bytes, int index, int size);
    static native void store(byte[] bytes, int index, int size, long bits);
}
