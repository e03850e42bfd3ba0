package jdk.internal.misc;

import java.io.IOException;
import java.util.Objects;
import jdk.internal.util.StaticProperty;

/** An open file or standard stream of the host. The native methods take absolute paths, and enforce what it has granted. */
public final class HostFile {
    public static final int READ = 1, WRITE = 2, APPEND = 4, TRUNCATE = 8, CREATE = 16, CREATE_NEW = 32;
    /** A folder may be opened too, to force its entries to the disk. */
    public static final int FOLDER = 64;
    /** The places in a status. Times are in nanoseconds. */
    public static final int KIND = 0, SIZE = 1, WRITABLE = 2, MODIFIED = 3, ACCESSED = 4, CREATED = 5, PERMISSIONS = 6;
    public static final int REGULAR = 0, DIRECTORY = 1, LINK = 2, OTHER = 3;

    public final int id;
    public final int mode;
    public long position;

    /** The ids 0 to 2 are the standard streams. */
    public HostFile(int id, int mode) {
        this.id = id;
        this.mode = mode;
    }

    /** The file is closed some time after nothing refers to this any more. */
    public HostFile(String path, int mode) throws IOException {
        if (isTableFull()) System.gc();
        var cleaner = jdk.internal.ref.CleanerFactory.cleaner();
        int opened = id = open(absolute(path), mode);
        this.mode = mode;
        cleaner.register(this, () -> close(opened));
    }

    public static String absolute(String path) { return path.startsWith("/") ? path : StaticProperty.userDir() + "/" + path; }

    public static native long[] status(String path, boolean followsLinks) throws IOException;
    /** Each name is followed by a slash. */
    public static native String list(String path) throws IOException;
    public static native String realPath(String path) throws IOException;
    public static native String readLink(String path) throws IOException;
    /** The total, the free and the usable bytes. */
    public static native long[] space(String path) throws IOException;
    public static native void makeFolder(String path) throws IOException;
    public static native void delete(String path) throws IOException;
    public static native void rename(String path, String target) throws IOException;
    public static native void link(String path, String further) throws IOException;
    public static native void setModified(String path, long nanos) throws IOException;
    public static native void setPermissions(String path, int bits) throws IOException;
    public static native void resize(int id, long size) throws IOException;
    public static native void sync(int id) throws IOException;
    public static native void close(int id);
    public static native boolean lock(int id, boolean isShared) throws IOException;
    public static native void unlock(int id) throws IOException;
    private static native boolean isTableFull();
    private static native int open(String path, int mode) throws IOException;
    private static native long sizeOf(int id) throws IOException;
    private static native int readAt(int id, long position, byte[] bytes, int from, int count) throws IOException;
    private static native void writeAt(int id, long position, byte[] bytes, int from, int count) throws IOException;
    private static native int readInput(byte[] bytes, int from, int count) throws IOException;
    private static native void writeOutput(int id, byte[] bytes, int from, int count) throws IOException;

    public boolean isStream() { return id <= 2; }
    public long size() throws IOException { return isStream() ? 0 : sizeOf(id); }

    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    public int read(byte[] bytes, int from, int count) throws IOException {
        Objects.checkFromIndexSize(from, count, bytes.length);
        int done = id == 0 ? readInput(bytes, from, count) : readAt(id, position, bytes, from, count);
        position += Math.max(done, 0);
        return done;
    }

    public void write(byte[] bytes, int from, int count) throws IOException {
        Objects.checkFromIndexSize(from, count, bytes.length);
        if (id == 1 || id == 2) writeOutput(id, bytes, from, count);
        else writeAt(id, position, bytes, from, count);
        position += count;
    }

    public void seek(long place) throws IOException {
        if (isStream() || place < 0) throw new IOException(isStream() ? "Illegal seek" : "Invalid argument");
        position = place;
    }
}
