package org.serialthreads.state;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.InvalidMarkException;

/**
 * {@code ByteBuffer}. One on the heap refers to its array, which it may share. A direct one has its bytes as payload.
 */
final class BufferCodec extends Codec {
    private static final int OFFSET = 0, CAPACITY = 1, LIMIT = 2, POSITION = 3, MARK = 4;
    private static final int IS_LITTLE_ENDIAN = 5, IS_READ_ONLY = 6;

    BufferCodec() {
        super("ByteBuffer", Nature.MUTABLE);
    }

    @Override
    void save(Object object, Recorder out) throws IllegalAccessException {
        ByteBuffer buffer = (ByteBuffer) object;
        out.numbers(offset(buffer), buffer.capacity(), buffer.limit(), buffer.position(), mark(buffer),
                buffer.order() == ByteOrder.LITTLE_ENDIAN ? 1 : 0, buffer.isReadOnly() ? 1 : 0);
        out.reference(array(buffer));
        if (!buffer.isDirect()) return;
        if (buffer.isReadOnly() || isView(buffer)) throw new Unsaveable("it is a view of another direct buffer");
        byte[] bytes = new byte[buffer.capacity()];
        all(buffer).get(bytes);
        out.payload(bytes);
    }

    /** The embedded VM keeps a direct buffer's bytes in an array. */
    private static boolean isView(ByteBuffer direct) throws IllegalAccessException {
        byte[] memory = Internals.find(direct, byte[].class);
        return memory != null ? memory.length != direct.capacity() : Internals.get(direct, "att") != null;
    }

    private static byte[] array(ByteBuffer buffer) throws IllegalAccessException {
        if (buffer.isDirect()) return null;
        return buffer.hasArray() ? buffer.array() : Internals.require(buffer, byte[].class);
    }

    private static int offset(ByteBuffer buffer) throws IllegalAccessException {
        if (buffer.isDirect()) return 0;
        return buffer.hasArray() ? buffer.arrayOffset() : (Integer) Internals.get(buffer, "offset");
    }

    private static int mark(ByteBuffer buffer) {
        try {
            return buffer.duplicate().reset().position();
        } catch (InvalidMarkException none) {
            return -1;
        }
    }

    private static ByteBuffer all(ByteBuffer buffer) {
        ByteBuffer all = buffer.duplicate();
        all.clear();
        return all;
    }

    @Override
    int parts(Node node) {
        return 1;
    }

    @Override
    Object make(Node node, Object object) throws IllegalAccessException {
        ByteBuffer old = (ByteBuffer) object;
        byte[] array = (byte[]) node.reference(0);
        int offset = (int) node.number(OFFSET);
        int capacity = array == null ? node.payload(byte[].class).length : (int) node.number(CAPACITY);
        boolean isReadOnly = node.number(IS_READ_ONLY) != 0;
        boolean hasSameMemory = old != null && array(old) == array && offset(old) == offset;
        if (hasSameMemory && old.capacity() == capacity && old.isReadOnly() == isReadOnly) return old;
        if (array == null) return ByteBuffer.allocateDirect(capacity);
        ByteBuffer buffer = ByteBuffer.wrap(array, offset, capacity).slice();
        return isReadOnly ? buffer.asReadOnlyBuffer() : buffer;
    }

    @Override
    void fill(Node node, Object object) {
        ByteBuffer buffer = (ByteBuffer) object;
        if (buffer.isDirect()) all(buffer).put(node.payload(byte[].class));
        buffer.clear().limit((int) node.number(LIMIT));
        if (node.number(MARK) >= 0) buffer.position((int) node.number(MARK)).mark();
        buffer.position((int) node.number(POSITION));
        buffer.order(node.number(IS_LITTLE_ENDIAN) != 0 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
    }
}
