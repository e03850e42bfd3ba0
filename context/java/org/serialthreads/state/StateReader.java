package org.serialthreads.state;

import static org.serialthreads.state.StateWriter.CHECKSUM_BYTES;
import static org.serialthreads.state.StateWriter.HEADER_BYTES;
import static org.serialthreads.state.StateWriter.MAGIC;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.serialthreads.runtime.SourceFrame;

/** Reads a graph from a file that it does not trust. No length is believed before the bytes for it have been seen. */
final class StateReader {
    private static final int FIRST_BYTES = 1 << 18, MOST_SHAPES = 1 << 16, MOST_FIELDS = 1 << 16;

    private final Graph graph = new Graph((Census) null);
    private final byte[] bytes;
    private int next;

    private StateReader(byte[] bytes) {
        this.bytes = bytes;
    }

    static Graph read(InputStream in, int limit) throws IOException {
        byte[] header = readUpTo(in, HEADER_BYTES);
        int seen = Math.min(header.length, MAGIC.length);
        if (!Arrays.equals(Arrays.copyOf(header, seen), Arrays.copyOf(MAGIC, seen))) {
            throw new IOException("This is not a save state");
        }
        if (header.length < HEADER_BYTES) throw truncated();
        ByteBuffer fields = ByteBuffer.wrap(header, MAGIC.length, HEADER_BYTES - MAGIC.length);
        int version = fields.getInt(), unpacked = fields.getInt(), packed = fields.getInt();
        if (version > StateWriter.VERSION) {
            throw new IOException("The save state has version " + version + " of the format, and this runtime reads"
                    + " up to version " + StateWriter.VERSION + ". Use a newer tickweave");
        }
        // Deflate adds only a few bytes to each block that it cannot pack.
        long mostPacked = unpacked + unpacked / 4L + 64;
        require(version > 0 && unpacked >= 0 && packed >= 0 && packed <= mostPacked, "its header is wrong");
        if (unpacked > limit) {
            throw new IOException("The save state has " + unpacked + " bytes when unpacked, and the limit is " + limit);
        }
        try {
            byte[] body = readUpTo(in, packed), trailer = readUpTo(in, CHECKSUM_BYTES);
            if (body.length < packed || trailer.length < CHECKSUM_BYTES) throw truncated();
            CRC32 checksum = new CRC32();
            checksum.update(header, 0, header.length);
            checksum.update(body, 0, body.length);
            require((int) checksum.getValue() == ByteBuffer.wrap(trailer).getInt(), "its checksum is wrong");
            return new StateReader(inflate(body, unpacked)).readBody();
        } catch (OutOfMemoryError e) {
            throw new IOException("The save state does not fit into the heap", e);
        }
    }

    private static IOException truncated() {
        return new EOFException("The save state is truncated");
    }

    private static void require(boolean isValid, String problem) throws IOException {
        if (!isValid) throw new IOException("The save state is damaged: " + problem);
    }

    private static byte[] readUpTo(InputStream in, int count) throws IOException {
        byte[] bytes = new byte[Math.min(count, FIRST_BYTES)];
        for (int size = 0; size < count; ) {
            if (size == bytes.length) bytes = Arrays.copyOf(bytes, (int) Math.min(count, 2L * size));
            int read = in.read(bytes, size, bytes.length - size);
            if (read < 0) return Arrays.copyOf(bytes, size);
            size += read;
        }
        return bytes;
    }

    private static byte[] inflate(byte[] packed, int count) throws IOException {
        Inflater inflater = new Inflater(true);
        try {
            inflater.setInput(packed);
            byte[] bytes = new byte[Math.min(count, FIRST_BYTES)];
            for (int size = 0; size < count; ) {
                if (size == bytes.length) bytes = Arrays.copyOf(bytes, (int) Math.min(count, 2L * size));
                int made = inflater.inflate(bytes, size, bytes.length - size);
                require(made > 0, "it is shorter than its header says");
                size += made;
            }
            require(inflater.inflate(new byte[1]) == 0 && inflater.finished(), "it is longer than its header says");
            return bytes;
        } catch (DataFormatException e) {
            throw new IOException("The save state is damaged: it cannot be unpacked", e);
        } finally {
            inflater.end();
        }
    }

    private Graph readBody() throws IOException {
        Shape[] shapes = new Shape[count(MOST_SHAPES)];
        for (int i = 0; i < shapes.length; i++) shapes[i] = readShape();
        int nodes = count(Integer.MAX_VALUE);
        for (int i = 0; i < nodes; i++) {
            long shape = unsigned();
            require(shape >= 0 && shape < shapes.length, "an object has no class");
            readNode(graph.add(shapes[(int) shape]), nodes);
        }
        Shape roots = graph.shapes[Graph.ROOTS];
        require(roots != null && roots.codec == Codecs.ROOTS && roots.fields.length == 0, "it has no roots");
        require(next == bytes.length, "there is more behind its last object");
        return graph;
    }

    private Shape readShape() throws IOException {
        String kind = text(), name = text(), primitives = text();
        int count = count(MOST_FIELDS);
        require(primitives.length() <= count && consistsOf(primitives, "ZBCSIJFD"), "a field has no type");
        String[] owners = new String[count], fields = new String[count];
        long[] literals = new long[count];
        for (int i = 0; i < count; i++) {
            owners[i] = text();
            fields[i] = text();
            literals[i] = signed();
        }
        long[] marks = new long[count(MOST_FIELDS)];
        for (int i = 0; i < marks.length; i++) marks[i] = signed();
        return new Shape(kind, name, Codecs.named(kind), owners, fields, primitives).with(marks, literals);
    }

    private static boolean consistsOf(String text, String letters) {
        for (int i = 0; i < text.length(); i++) {
            if (letters.indexOf(text.charAt(i)) < 0) return false;
        }
        return true;
    }

    private void readNode(int node, int nodes) throws IOException {
        int numbers = count(Integer.MAX_VALUE);
        for (int i = 0; i < numbers; i++) graph.addNumber(signed());
        int references = count(Integer.MAX_VALUE);
        for (int i = 0; i < references; i++) {
            long distance = unsigned(), target = distance == 0 ? 0 : node + unzigzag(distance - 1);
            require(distance == 0 || target > Graph.ROOTS && target <= nodes, "a reference leads nowhere");
            graph.addReference((int) target);
        }
        graph.end(node);
        Shape shape = graph.shapes[node];
        require(numbers >= shape.numberCount() && references >= shape.referenceCount(), "an object lacks a field");
        long tag = unsigned();
        if (tag == StateWriter.TEXT) graph.payloads[node] = text();
        else if (tag == StateWriter.LITERAL) graph.payloads[node] = text().intern();
        else if (tag == StateWriter.FRAMES) graph.payloads[node] = readFrames();
        else if (tag != StateWriter.NOTHING) graph.payloads[node] = readArray(tag == (char) tag ? (char) tag : 0);
    }

    private SourceFrame[] readFrames() throws IOException {
        SourceFrame[] frames = new SourceFrame[count(Integer.MAX_VALUE)];
        for (int i = 0; i < frames.length; i++) {
            String className = text(), method = text();
            long place = signed(), line = signed();
            String kinds = text();
            require(consistsOf(kinds, "IJFDL"), "a frame has a value of no type");
            long[] numbers = new long[kinds.replace("L", "").length()];
            for (int j = 0; j < numbers.length; j++) numbers[j] = signed();
            Object[] references = new Object[kinds.length() - numbers.length];
            frames[i] = new SourceFrame(className, method, place, (int) line, kinds, numbers, references);
        }
        return frames;
    }

    private Object readArray(char element) throws IOException {
        require("ZBCSIJFD".indexOf(element) >= 0, "an object has contents of no known type");
        int length = count(Integer.MAX_VALUE), width = StateWriter.bytesOf(element);
        require(length <= (bytes.length - next) / width, "a length is too great");
        ByteBuffer data = ByteBuffer.wrap(bytes, next, length * width);
        next += length * width;
        switch (element) {
            case 'Z':
                boolean[] booleans = new boolean[length];
                for (int i = 0; i < length; i++) booleans[i] = data.get() != 0;
                return booleans;
            case 'B': return Arrays.copyOfRange(bytes, next - length, next);
            case 'C':
                char[] chars = new char[length];
                for (int i = 0; i < length; i++) chars[i] = data.getChar();
                return chars;
            case 'S': return ShortBuffer.allocate(length).put(data.asShortBuffer()).array();
            case 'I': return IntBuffer.allocate(length).put(data.asIntBuffer()).array();
            case 'J': return LongBuffer.allocate(length).put(data.asLongBuffer()).array();
            case 'F': return FloatBuffer.allocate(length).put(data.asFloatBuffer()).array();
            default: return DoubleBuffer.allocate(length).put(data.asDoubleBuffer()).array();
        }
    }

    private String text() throws IOException {
        char[] units = new char[count(Integer.MAX_VALUE)];
        for (int i = 0; i < units.length; i++) {
            long unit = unsigned();
            require(unit == (char) unit, "a text has a wrong character");
            units[i] = (char) unit;
        }
        return new String(units);
    }

    /** The number of things to come, each of at least one byte. */
    private int count(int most) throws IOException {
        long count = unsigned();
        require(count >= 0 && count <= Math.min(most, bytes.length - next), "a length is too great");
        return (int) count;
    }

    private static long unzigzag(long bits) {
        return bits >>> 1 ^ -(bits & 1);
    }

    private long signed() throws IOException {
        return unzigzag(unsigned());
    }

    private long unsigned() throws IOException {
        long number = 0;
        for (int shift = 0; ; shift += 7) {
            require(next < bytes.length && shift < 64, "a number does not end");
            byte part = bytes[next++];
            number |= (part & 0x7FL) << shift;
            if (part >= 0) return number;
        }
    }
}
