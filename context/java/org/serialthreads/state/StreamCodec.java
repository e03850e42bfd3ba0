package org.serialthreads.state;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Field;
import java.util.Arrays;

/** The streams over memory, such as a tape, and the data streams around those. */
final class StreamCodec extends Codec {
    static final String INPUT = "ByteArrayInputStream", OUTPUT = "ByteArrayOutputStream", TEXT = "StringWriter";
    static final String DATA_INPUT = "DataInputStream", DATA_OUTPUT = "DataOutputStream";
    static final String[] KINDS = {INPUT, OUTPUT, TEXT, DATA_INPUT, DATA_OUTPUT};
    private static final String[] OTHERS_IN_MEMORY = {"java.io.StringReader", "java.io.CharArray"};
    /** The numbers of an input stream. */
    private static final String[] POSITIONS = {"pos", "mark", "count"};
    private static final int MOST_WRAPPERS = 8;

    StreamCodec(String kind) {
        super(kind, Nature.MUTABLE);
    }

    /** The codec for a class of the library that always is data, or null. */
    static Codec of(Class<?> base) {
        boolean isData = base == ByteArrayInputStream.class || base == ByteArrayOutputStream.class
                || base == StringWriter.class;
        return isData ? Codecs.named(base.getSimpleName()) : null;
    }

    /** That for any other stream, which is wiring unless it leads to memory. What is printed is only output. */
    static Codec around(Object stream) throws IllegalAccessException {
        if (stream == System.in || stream instanceof PrintStream || stream instanceof PrintWriter) return Codecs.WIRING;
        Object inner = stream;
        for (int wrappers = 0; inner != null && wrappers < MOST_WRAPPERS; wrappers++, inner = behind(inner)) {
            Class<?> base = Kinds.base(inner.getClass());
            if (of(base) == null && !Kinds.startsWith(base.getName(), OTHERS_IN_MEMORY)) continue;
            if (wrappers == 1 && stream.getClass() == DataInputStream.class) return Codecs.named(DATA_INPUT);
            if (wrappers == 1 && stream.getClass() == DataOutputStream.class) return Codecs.named(DATA_OUTPUT);
            throw new Unsaveable("the position of a " + stream.getClass().getName() + " in memory cannot be saved, as"
                    + " that of a byte array stream or of a data stream around one can");
        }
        return Codecs.WIRING;
    }

    private static Object behind(Object stream) throws IllegalAccessException {
        try {
            Field field = Internals.field(stream, "in", "out", "sd", "se");
            Object inner = field == null ? null : field.get(stream);
            return inner instanceof Closeable ? inner : null;
        } catch (Unsaveable inAClosedJdk) {
            return null;
        }
    }

    @Override
    void save(Object stream, Recorder out) throws IllegalAccessException {
        switch (kind) {
            case INPUT:
                out.reference(Internals.get(stream, "buf"));
                for (String name : POSITIONS) out.number((Integer) Internals.get(stream, name));
                break;
            case OUTPUT:
                int count = (Integer) Internals.get(stream, "count");
                out.payload(Arrays.copyOf((byte[]) Internals.get(stream, "buf"), count));
                break;
            case TEXT: out.payload(Internals.require(stream, StringBuffer.class).toString()); break;
            default:
                out.reference(behind(stream));
                if (kind.equals(DATA_OUTPUT)) out.number(((DataOutputStream) stream).size());
        }
    }

    @Override
    void pair(int node, int place, Matching matching) {
        // The target's may read from an array that is not the machine's to overwrite.
        matching.pairItems(node, kind.equals(INPUT) ? 0 : place, 0, Matching.FINAL);
    }

    @Override
    int parts(Node node) {
        return kind.startsWith("Data") ? 1 : 0;
    }

    @Override
    Object make(Node node, Object old) throws ReflectiveOperationException {
        if (old != null && (parts(node) == 0 || behind(old) == node.reference(0))) return old;
        switch (kind) {
            case INPUT: return asType(node, new ByteArrayInputStream(new byte[0]));
            case OUTPUT: return asType(node, new ByteArrayOutputStream());
            case TEXT: return asType(node, new StringWriter());
            case DATA_INPUT: return new DataInputStream((InputStream) node.reference(0));
            default: return new DataOutputStream((OutputStream) node.reference(0));
        }
    }

    @Override
    void check(Node node, Object stream) {
        if (!kind.equals(INPUT)) return;
        Node.require(node.reference(0) instanceof byte[] && node.numberCount() == POSITIONS.length);
    }

    /** It goes by the fields, since a subclass may override the methods. */
    @Override
    void fill(Node node, Object stream) throws IllegalAccessException {
        if (kind.equals(INPUT)) {
            Internals.field(stream, "buf").set(stream, node.reference(0));
            for (int i = 0; i < POSITIONS.length; i++) {
                Internals.field(stream, POSITIONS[i]).setInt(stream, (int) node.number(i));
            }
        } else if (kind.equals(OUTPUT)) {
            byte[] bytes = node.payload(byte[].class).clone();
            Internals.field(stream, "buf").set(stream, bytes);
            Internals.field(stream, "count").setInt(stream, bytes.length);
        } else if (kind.equals(TEXT)) {
            Internals.require(stream, StringBuffer.class).replace(0, Integer.MAX_VALUE, node.payload(String.class));
        } else if (kind.equals(DATA_OUTPUT)) {
            Internals.field(stream, "written").setInt(stream, (int) node.number(0));
        }
    }

    @Override
    String step(int item, Object payload) {
        return "";
    }
}
