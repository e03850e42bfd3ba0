package sun.nio.fs;

import java.io.*;
import java.nio.*;
import java.nio.channels.*;
import jdk.internal.misc.HostFile;

public final class HostChannel extends FileChannel {
    private final HostFile file;
    private final Closeable owner;
    private FileLock lock;

    public HostChannel(HostFile file, Closeable owner) {
        this.file = file;
        this.owner = owner;
    }

    private HostFile open(int need) throws IOException {
        if (!isOpen()) throw new ClosedChannelException();
        if ((file.mode & need) != need) throw need == HostFile.READ ? new NonReadableChannelException() : new NonWritableChannelException();
        return file;
    }

    /** A channel on the same file, with a position of its own. */
    private FileChannel at(long place) throws IOException { return new HostChannel(new HostFile(open(0).id, file.mode), null).position(place); }

    protected void implCloseChannel() throws IOException { owner.close(); }
    public long size() throws IOException { return open(0).size(); }
    public long position() throws IOException { return (file.mode & HostFile.APPEND) != 0 ? size() : open(0).position; }
    public void force(boolean metadata) throws IOException { HostFile.sync(open(0).id); }
    public int read(ByteBuffer target, long place) throws IOException { return at(place).read(target); }
    public int write(ByteBuffer source, long place) throws IOException { return at(place).write(source); }
    public long transferTo(long place, long count, WritableByteChannel target) throws IOException { return transfer(at(place), target, count); }
    public long transferFrom(ReadableByteChannel source, long place, long count) throws IOException { return transfer(source, at(place), count); }

    /** Waiting for another process could not be stopped, so this only tries. */
    public FileLock lock(long place, long size, boolean shared) throws IOException {
        FileLock taken = tryLock(place, size, shared);
        if (taken == null) throw new IOException("the file is locked, and the embedded VM waits for no lock");
        return taken;
    }

    /** It locks the whole file. */
    public FileLock tryLock(long place, long size, boolean shared) throws IOException {
        if (lock != null) throw new OverlappingFileLockException();
        if (!HostFile.lock(open(shared ? HostFile.READ : HostFile.WRITE).id, shared)) return null;
        return lock = new FileLock(this, place, size, shared) {
            public boolean isValid() { return lock == this && isOpen(); }

            public void release() throws IOException {
                if (lock != this) return;
                HostFile.unlock(open(0).id);
                lock = null;
            }
        };
    }

    public FileChannel position(long place) throws IOException {
        if (place < 0) throw new IllegalArgumentException("Negative position");
        open(0).seek(place);
        return this;
    }

    public FileChannel truncate(long size) throws IOException {
        if (size < 0) throw new IllegalArgumentException("Negative size");
        if (size < open(HostFile.WRITE).size()) HostFile.resize(file.id, size);
        return position(Math.min(size, file.position));
    }

    public int read(ByteBuffer target) throws IOException {
        if (target.isReadOnly()) throw new IllegalArgumentException("Read-only buffer");
        byte[] bytes = target.hasArray() ? target.array() : new byte[target.remaining()];
        int count = open(HostFile.READ).read(bytes, target.hasArray() ? target.arrayOffset() + target.position() : 0, target.remaining());
        if (count > 0 && target.hasArray()) target.position(target.position() + count);
        else if (count > 0) target.put(bytes, 0, count);
        return count;
    }

    public int write(ByteBuffer source) throws IOException {
        byte[] bytes = new byte[source.remaining()];
        source.duplicate().get(bytes);
        open(HostFile.WRITE).write(bytes, 0, bytes.length);
        source.position(source.limit());
        return bytes.length;
    }

    public long read(ByteBuffer[] targets, int from, int count) throws IOException {
        long done = 0;
        for (int i = java.util.Objects.checkFromIndexSize(from, count, targets.length); i < from + count; i++) {
            int more = read(targets[i]);
            if (more < 0) return done > 0 ? done : -1;
            done += more;
        }
        return done;
    }

    public long write(ByteBuffer[] sources, int from, int count) throws IOException {
        long done = 0;
        for (int i = java.util.Objects.checkFromIndexSize(from, count, sources.length); i < from + count; i++) done += write(sources[i]);
        return done;
    }

    private static long transfer(ReadableByteChannel source, WritableByteChannel target, long count) throws IOException {
        if (count < 0) throw new IllegalArgumentException("Negative count");
        ByteBuffer piece = ByteBuffer.allocate((int) Math.min(count, 1 << 16));
        long done = 0;
        while (done < count && source.read(piece.clear().limit((int) Math.min(piece.capacity(), count - done))) > 0) {
            for (piece.flip(); piece.hasRemaining();) done += target.write(piece);
        }
        return done;
    }

    /** It gives a copy, which later changes of the file do not reach. */
    public MappedByteBuffer map(MapMode mode, long place, long size) throws IOException {
        if (mode == MapMode.READ_WRITE) throw new UnsupportedOperationException("the embedded VM maps no file for writing: write a buffer to it");
        if (place < 0 || size < 0 || size > Integer.MAX_VALUE) throw new IllegalArgumentException("Negative position or size, or too large a size");
        if (size > open(HostFile.READ).size() - place) throw new IOException("Channel not open for writing - cannot extend file to required size");
        ByteBuffer copy = ByteBuffer.allocateDirect((int) size);
        while (copy.hasRemaining() && read(copy, place + copy.position()) > 0) continue;
        return (MappedByteBuffer) (mode == MapMode.READ_ONLY ? copy.asReadOnlyBuffer() : copy).clear();
    }
}
