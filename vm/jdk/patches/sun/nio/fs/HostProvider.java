package sun.nio.fs;

import static java.nio.file.StandardOpenOption.*;

import java.io.*;
import java.net.URI;
import java.nio.channels.*;
import java.nio.file.*;
import java.nio.file.FileSystem;
import java.nio.file.attribute.*;
import java.util.*;
import java.util.concurrent.TimeUnit;
import jdk.internal.misc.HostFile;

/** What {@code Files} does. */
final class HostProvider extends java.nio.file.spi.FileSystemProvider {
    interface Request<T> {
        T ask(String path) throws IOException;
    }

    interface Change {
        void make(String path) throws IOException;
    }

    /** Turns the host's reason for a failure into the exception that stands for it. */
    static <T> T ask(Path path, Request<T> request) throws IOException {
        try {
            return request.ask(HostPath.of(path).place());
        } catch (IOException e) {
            String file = path.toString(), reason = e.getMessage();
            throw switch (reason) {
                case "No such file or directory" -> new NoSuchFileException(file);
                case "File exists" -> new FileAlreadyExistsException(file);
                case "Directory not empty" -> new DirectoryNotEmptyException(file);
                case "Permission denied" -> new AccessDeniedException(file);
                default -> reason.startsWith("Permission denied") ? new AccessDeniedException(file, null, reason) : new FileSystemException(file, null, reason);
            };
        }
    }

    static void change(Path path, Change change) throws IOException {
        ask(path, place -> {
            change.make(place);
            return null;
        });
    }

    private static void refuse(FileAttribute<?>[] attributes) {
        if (attributes.length > 0) throw new UnsupportedOperationException("'" + attributes[0].name() + "' not supported as initial attribute");
    }

    public String getScheme() { return "file"; }
    public FileSystem getFileSystem(URI uri) { return HostFileSystem.ONLY; }
    public FileSystem newFileSystem(URI uri, Map<String, ?> settings) { throw new FileSystemAlreadyExistsException(); }
    public Path getPath(URI uri) { return new File(uri).toPath(); }
    public FileStore getFileStore(Path path) { throw new UnsupportedOperationException("the embedded VM has no file stores"); }
    public boolean isHidden(Path path) { return path.toFile().isHidden(); }
    public boolean isSameFile(Path a, Path b) throws IOException { return a.equals(b) || b instanceof HostPath && a.toRealPath().equals(b.toRealPath()); }
    public void delete(Path path) throws IOException { change(path, HostFile::delete); }

    public void createDirectory(Path path, FileAttribute<?>... attributes) throws IOException {
        refuse(attributes);
        change(path, HostFile::makeFolder);
    }

    public SeekableByteChannel newByteChannel(Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes) throws IOException {
        return newFileChannel(path, options, attributes);
    }

    public FileChannel newFileChannel(Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes) throws IOException {
        refuse(attributes);
        boolean appends = options.contains(APPEND), writes = appends || options.contains(WRITE);
        if (appends && options.contains(READ)) throw new IllegalArgumentException("READ + APPEND not allowed");
        if (appends && options.contains(TRUNCATE_EXISTING)) throw new IllegalArgumentException("APPEND + TRUNCATE_EXISTING not allowed");
        if (options.contains(LinkOption.NOFOLLOW_LINKS) && Files.isSymbolicLink(path)) throw new FileSystemException(path.toString(), null, "It is a link");
        int mode = !writes ? HostFile.READ : HostFile.WRITE | (appends ? HostFile.APPEND : 0) | (options.contains(READ) ? HostFile.READ : 0)
                | (options.contains(TRUNCATE_EXISTING) ? HostFile.TRUNCATE : 0) | (options.contains(CREATE) ? HostFile.CREATE : 0)
                | (options.contains(CREATE_NEW) ? HostFile.CREATE_NEW : 0);
        HostFile file = ask(path, place -> new HostFile(place, mode));
        boolean isTemporary = options.contains(DELETE_ON_CLOSE);
        return new HostChannel(file, () -> {
            HostFile.close(file.id);
            if (isTemporary) deleteIfExists(path);
        });
    }

    public DirectoryStream<Path> newDirectoryStream(Path folder, DirectoryStream.Filter<? super Path> filter) throws IOException {
        if (Files.isRegularFile(folder)) throw new NotDirectoryException(folder.toString());
        List<Path> accepted = new ArrayList<>();
        for (String name : ask(folder, HostFile::list).split("/")) {
            if (!name.isEmpty() && filter.accept(folder.resolve(name))) accepted.add(folder.resolve(name));
        }
        return new DirectoryStream<>() {
            public Iterator<Path> iterator() { return Collections.unmodifiableList(accepted).iterator(); }
            public void close() {}
        };
    }

    /** Says whether the target is another file than the source. It is an error if it exists and is not to be replaced. */
    private boolean mayTake(Path source, Path target, List<CopyOption> options) throws IOException {
        if (!Files.exists(target, LinkOption.NOFOLLOW_LINKS)) return true;
        if (!Files.isSymbolicLink(target) && isSameFile(source, target)) return false;
        if (options.contains(StandardCopyOption.REPLACE_EXISTING) || options.contains(StandardCopyOption.ATOMIC_MOVE)) return true;
        throw new FileAlreadyExistsException(target.toString());
    }

    public void copy(Path source, Path target, CopyOption... options) throws IOException {
        BasicFileAttributes status = readAttributes(source, BasicFileAttributes.class);
        if (!mayTake(source, target, List.of(options))) return;
        try (InputStream in = status.isDirectory() ? null : newInputStream(source)) {
            deleteIfExists(target);
            if (in == null) createDirectory(target);
            else Files.copy(in, target);
        }
        if (List.of(options).contains(StandardCopyOption.COPY_ATTRIBUTES)) Files.setLastModifiedTime(target, status.lastModifiedTime());
    }

    public void move(Path source, Path target, CopyOption... options) throws IOException {
        boolean isFolder = readAttributes(source, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS).isDirectory();
        if (!mayTake(source, target, List.of(options))) return;
        if (isFolder != Files.isDirectory(target, LinkOption.NOFOLLOW_LINKS) && Files.isWritable(source)) deleteIfExists(target);
        try {
            change(source, place -> HostFile.rename(place, HostPath.of(target).place()));
        } catch (FileSystemException e) {
            if (!"Invalid cross-device link".equals(e.getReason())) throw e;
            if (List.of(options).contains(StandardCopyOption.ATOMIC_MOVE)) throw new AtomicMoveNotSupportedException(source.toString(), target.toString(), e.getReason());
            if (isFolder && !HostFile.list(HostPath.of(source).place()).isEmpty()) throw new DirectoryNotEmptyException(source.toString());
            copy(source, target, StandardCopyOption.REPLACE_EXISTING, StandardCopyOption.COPY_ATTRIBUTES);
            delete(source);
        }
    }

    public void checkAccess(Path path, AccessMode... modes) throws IOException {
        long[] status = ask(path, place -> HostFile.status(place, true));
        for (AccessMode mode : modes) {
            boolean isAllowed = mode == AccessMode.READ || (mode == AccessMode.WRITE ? status[HostFile.WRITABLE] != 0 : status[HostFile.KIND] == HostFile.DIRECTORY);
            if (!isAllowed) throw new AccessDeniedException(path.toString());
        }
    }

    public <V extends FileAttributeView> V getFileAttributeView(Path path, Class<V> type, LinkOption... options) {
        return type.isAssignableFrom(View.class) ? type.cast(new View(path, Util.followLinks(options))) : null;
    }

    public <A extends BasicFileAttributes> A readAttributes(Path path, Class<A> type, LinkOption... options) throws IOException {
        if (!type.isAssignableFrom(Status.class)) throw new UnsupportedOperationException();
        return type.cast(new View(path, Util.followLinks(options)).readAttributes());
    }

    public Map<String, Object> readAttributes(Path path, String names, LinkOption... options) throws IOException {
        return new View(path, Util.followLinks(options)).readAttributes(basic(names).split(","));
    }

    public void setAttribute(Path path, String name, Object value, LinkOption... options) throws IOException {
        new View(path, Util.followLinks(options)).setAttribute(basic(name), value);
    }

    private static String basic(String names) {
        if (names.contains(":") && !names.startsWith("basic:")) throw new UnsupportedOperationException("View '" + names.split(":")[0] + "' not available");
        return names.substring(names.indexOf(':') + 1);
    }

    /** Libraries need either that of DOS or that of POSIX to make a file writable. */
    private static final class View extends AbstractBasicFileAttributeView implements DosFileAttributeView {
        private final Path path;
        private final boolean followsLinks;

        View(Path path, boolean followsLinks) {
            this.path = path;
            this.followsLinks = followsLinks;
        }

        public DosFileAttributes readAttributes() throws IOException {
            long[] status = ask(path, place -> HostFile.status(place, followsLinks));
            // Walking a tree finds a cycle of links by comparing real paths, if there is no key.
            return new Status(status[HostFile.KIND], status[HostFile.WRITABLE] == 0,
                    status[HostFile.SIZE], time(status[HostFile.MODIFIED]), time(status[HostFile.ACCESSED]), time(status[HostFile.CREATED]), null);
        }

        private static FileTime time(long nanos) { return FileTime.from(nanos, TimeUnit.NANOSECONDS); }

        public void setReadOnly(boolean value) throws IOException { change(path, place -> HostFile.setWritable(place, !value)); }
        public void setHidden(boolean value) { throw new UnsupportedOperationException(); }
        public void setSystem(boolean value) { throw new UnsupportedOperationException(); }
        public void setArchive(boolean value) { throw new UnsupportedOperationException(); }

        public void setTimes(FileTime modified, FileTime accessed, FileTime created) throws IOException {
            if (modified != null) change(path, place -> HostFile.setModified(place, modified.to(TimeUnit.NANOSECONDS)));
        }
    }

    private record Status(long kind, boolean isReadOnly, long size, FileTime lastModifiedTime, FileTime lastAccessTime, FileTime creationTime, Object fileKey)
            implements DosFileAttributes {
        public boolean isHidden() { return false; }
        public boolean isSystem() { return false; }
        public boolean isArchive() { return false; }
        public boolean isRegularFile() { return kind == HostFile.REGULAR; }
        public boolean isDirectory() { return kind == HostFile.DIRECTORY; }
        public boolean isSymbolicLink() { return kind == HostFile.LINK; }
        public boolean isOther() { return kind == HostFile.OTHER; }
    }
}
