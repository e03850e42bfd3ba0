package jdk.internal.perf;

import java.nio.ByteBuffer;

final class Perf$Patch {
    public ByteBuffer createLong(String name, int variability, int units, long value) { return ByteBuffer.allocate(8); }
}
