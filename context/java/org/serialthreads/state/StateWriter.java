package org.serialthreads.state;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import org.serialthreads.runtime.SourceFrame;

/** Writes a graph in the format that the manual specifies. */
final class StateWriter {
    /** A transfer as text would change it. */
    static final byte[] MAGIC = {(byte) 0x89, 'T', 'W', 'S', '\r', '\n', 0x1A, '\n'};
    static final int VERSION = 1;
    static final int HEADER_BYTES = 20, CHECKSUM_BYTES = 4;
    /** The tags of payloads. That of an array is the descriptor of its elements. */
    static final char NOTHING = '-', TEXT = 'T', LITERAL = 'N', FRAMES = 'R';
    private static final int MOST_BYTES = Integer.MAX_VALUE - 64;

    private final Graph graph;
    private byte[] bytes = new byte[1 << 10];
    private int size;

    private StateWriter(Graph graph) {
        this.graph = graph;
    }

    static byte[] toBytes(Graph graph) {
        StateWriter body = new StateWriter(graph), file = new StateWriter(graph);
        body.writeBody();
        file.reserve(HEADER_BYTES);
        file.deflate(body);
        ByteBuffer.wrap(file.bytes).put(MAGIC).putInt(VERSION).putInt(body.size).putInt(file.size - HEADER_BYTES);
        CRC32 checksum = new CRC32();
        checksum.update(file.bytes, 0, file.size);
        file.reserve(CHECKSUM_BYTES).putInt((int) checksum.getValue());
        return Arrays.copyOf(file.bytes, file.size);
    }

    static int bytesOf(char element) {
        switch (element) {
            case 'Z':
            case 'B': return 1;
            case 'C':
            case 'S': return 2;
            case 'I':
            case 'F': return 4;
            default: return 8;
        }
    }

    private void deflate(StateWriter body) {
        Deflater deflater = new Deflater(Deflater.BEST_SPEED, true);
        try {
            deflater.setInput(body.bytes, 0, body.size);
            deflater.finish();
            while (!deflater.finished()) {
                ensure(1 << 12);
                size += deflater.deflate(bytes, size, bytes.length - size);
            }
        } finally {
            deflater.end();
        }
    }

    private void writeBody() {
        Map<Shape, Integer> indices = new IdentityHashMap<>();
        List<Shape> shapes = graph.distinctShapes();
        for (Shape shape : shapes) indices.put(shape, indices.size());
        unsigned(shapes.size());
        for (Shape shape : shapes) writeShape(shape);
        unsigned(graph.size - 1);
        for (int node = Graph.ROOTS; node < graph.size; node++) {
            unsigned(indices.get(graph.shapes[node]));
            writeNode(node);
        }
    }

    private void writeShape(Shape shape) {
        text(shape.kind);
        text(shape.name);
        text(shape.primitives);
        unsigned(shape.fields.length);
        for (int i = 0; i < shape.fields.length; i++) {
            text(shape.owners[i]);
            text(shape.fields[i]);
            signed(shape.literal(i));
        }
        unsigned(shape.marks().length);
        for (long mark : shape.marks()) signed(mark);
    }

    private void writeNode(int node) {
        unsigned(graph.firstNumber[node + 1] - graph.firstNumber[node]);
        for (int i = graph.firstNumber[node]; i < graph.firstNumber[node + 1]; i++) signed(graph.numbers[i]);
        unsigned(graph.firstEdge[node + 1] - graph.firstEdge[node]);
        for (int edge = graph.firstEdge[node]; edge < graph.firstEdge[node + 1]; edge++) {
            unsigned(graph.references[edge] == 0 ? 0 : 1 + zigzag(graph.references[edge] - node));
        }
        Object payload = graph.payloads[node];
        if (payload == null) {
            unsigned(NOTHING);
        } else if (payload instanceof String) {
            unsigned(graph.shapes[node].kind.equals("String") && isInterned((String) payload) ? LITERAL : TEXT);
            text((String) payload);
        } else if (payload instanceof SourceFrame[]) {
            writeFrames((SourceFrame[]) payload);
        } else {
            writeArray(payload);
        }
    }

    /** A copy is interned, so that asking does not make it true. */
    private static boolean isInterned(String text) {
        return new String(text).intern() == text;
    }

    private void writeFrames(SourceFrame[] frames) {
        unsigned(FRAMES);
        unsigned(frames.length);
        for (SourceFrame frame : frames) {
            text(graph.isFromFile() ? frame.className : Names.stable(frame.className, graph.census.loader));
            text(frame.method);
            signed(frame.place);
            signed(frame.line);
            text(frame.kinds);
            for (long number : frame.numbers) signed(number);
        }
    }

    private void writeArray(Object array) {
        char element = array.getClass().getName().charAt(1);
        int length = Array.getLength(array);
        unsigned(element);
        unsigned(length);
        ByteBuffer room = reserve((long) length * bytesOf(element));
        switch (element) {
            case 'Z': for (boolean value : (boolean[]) array) room.put((byte) (value ? 1 : 0)); break;
            case 'B': room.put((byte[]) array); break;
            case 'C': for (char value : (char[]) array) room.putChar(value); break;
            case 'S': room.asShortBuffer().put((short[]) array); break;
            case 'I': room.asIntBuffer().put((int[]) array); break;
            case 'J': room.asLongBuffer().put((long[]) array); break;
            case 'F': room.asFloatBuffer().put((float[]) array); break;
            default: room.asDoubleBuffer().put((double[]) array);
        }
    }

    private void text(String text) {
        unsigned(text.length());
        for (int i = 0; i < text.length(); i++) unsigned(text.charAt(i));
    }

    private static long zigzag(long number) {
        return number << 1 ^ number >> 63;
    }

    private void signed(long number) {
        unsigned(zigzag(number));
    }

    private void unsigned(long number) {
        ensure(10);
        for (; (number & ~0x7F) != 0; number >>>= 7) bytes[size++] = (byte) (number | 0x80);
        bytes[size++] = (byte) number;
    }

    private ByteBuffer reserve(long count) {
        ensure(count);
        size += (int) count;
        return ByteBuffer.wrap(bytes, size - (int) count, (int) count);
    }

    private void ensure(long count) {
        if (count <= bytes.length - size) return;
        if (size + count > MOST_BYTES) {
            throw new IllegalStateException("The state is too large for a file, which holds up to 2 GiB");
        }
        bytes = Arrays.copyOf(bytes, (int) Math.min(2 * (size + count), MOST_BYTES));
    }
}
