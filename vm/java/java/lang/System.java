package java.lang;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

public final class System {
    public static InputStream in = new HostInput();
    public static PrintStream out = new PrintStream(new HostOutput(1));
    public static PrintStream err = new PrintStream(new HostOutput(2));

    /** What the guest has set or cleared, over the host's properties. */
    private static Map<String, String> changedProperties;

    private System() {}

    public static native void arraycopy(Object source, int from, Object target, int to, int count);
    public static native int identityHashCode(Object object);
    public static native void gc();
    public static void exit(int status) { halt(status); }
    static native void halt(int status);
    public static native long nanoTime();
    public static native long currentTimeMillis();
    static native void copyChars(char[] source, int from, char[] target, int to, int count);
    static native long memory(int which);
    private static native String hostProperty(String name);
    private static native void hostWrite(int stream, byte[] bytes, int from, int count) throws IOException;
    private static native int hostRead(byte[] bytes, int from, int count) throws IOException;

    public static void setIn(InputStream stream) { in = stream; }
    public static void setOut(PrintStream stream) { out = stream; }
    public static void setErr(PrintStream stream) { err = stream; }
    public static String lineSeparator() { return "\n"; }
    public static String getenv(String name) { return null; }
    public static Map<String, String> getenv() { return Map.of(); }
    public static String getProperty(String name) { return getProperty(name, null); }

    public static String setProperty(String name, String value) {
        return changeProperty(name, Objects.requireNonNull(value));
    }

    public static String clearProperty(String name) { return changeProperty(name, null); }

    public static String getProperty(String name, String otherwise) {
        if (name == null) throw new NullPointerException("key can't be null");
        if (name.isEmpty()) throw new IllegalArgumentException("key can't be empty");
        if (name.equals("tickweave.allocated")) return Long.toString(memory(3));
        String value = changedProperties != null && changedProperties.containsKey(name) ? changedProperties.get(name) : hostProperty(name);
        return value != null ? value : otherwise;
    }

    private static String changeProperty(String name, String value) {
        String old = getProperty(name);
        if (changedProperties == null) changedProperties = new HashMap<>();
        changedProperties.put(name, value);
        return old;
    }

    private static final class HostOutput extends OutputStream {
        private final int stream;

        HostOutput(int stream) { this.stream = stream; }

        public void write(int value) throws IOException { write(new byte[] {(byte) value}, 0, 1); }

        public void write(byte[] bytes, int from, int count) throws IOException {
            hostWrite(stream, bytes, from, count);
        }
    }

    private static final class HostInput extends InputStream {
        public int read(byte[] bytes, int from, int count) throws IOException { return hostRead(bytes, from, count); }

        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }
    }
}
