package sun.nio.fs;

import static java.nio.file.StandardOpenOption.*;

import java.io.*;
import java.net.URI;
import java.nio.channels.*;
import java.nio.file.*;
import java.nio.file.FileSystem;
import java.nio.file.attribute.*;
import java.util.*;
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

    private void initialize(Path made, FileAttribute<?>[] attributes) throws IOException {
        for (FileAttribute<?> attribute : attributes) setAttribute(made, attribute.name(), attribute.value());
    }

    public String getScheme() { return "file"; }
    public FileSystem getFileSystem(URI uri) { return HostFileSystem.ONLY; }
    public FileSystem newFileSystem(URI uri, Map<String, ?> settings) { throw new FileSystemAlreadyExistsException(); }
    public Path getPath(URI uri) { return new File(uri).toPath(); }
    public FileStore getFileStore(Path path) throws IOException { return new HostStore(path.toRealPath()); }
    public boolean isHidden(Path path) { return path.toFile().isHidden(); }
    public boolean isSameFile(Path a, Path b) throws IOException { return a.equals(b) || b instanceof HostPath && a.toRealPath().equals(b.toRealPath()); }
    public void delete(Path path) throws IOException { change(path, HostFile::delete); }

    public void createLink(Path link, Path file) throws IOException { change(link, place -> HostFile.link(HostPath.of(file).place(), place)); }

    /** Such a link could lead the host's own code out of the folder. Programs expect this failure of some disks. */
    public void createSymbolicLink(Path link, Path target, FileAttribute<?>... attributes) throws IOException {
        throw new FileSystemException(link.toString(), null, "the embedded VM makes no symbolic link");
    }

    public Path readSymbolicLink(Path path) throws IOException {
        if (!readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS).isSymbolicLink()) throw new NotLinkException(path.toString());
        return Path.of(ask(path, HostFile::readLink));
    }

    public void createDirectory(Path path, FileAttribute<?>... attributes) throws IOException {
        change(path, HostFile::makeFolder);
        initialize(path, attributes);
    }

    public SeekableByteChannel newByteChannel(Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes) throws IOException {
        return newFileChannel(path, options, attributes);
    }

    public FileChannel newFileChannel(Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes) throws IOException {
        boolean appends = options.contains(APPEND), writes = appends || options.contains(WRITE);
        if (appends && options.contains(READ)) throw new IllegalArgumentException("READ + APPEND not allowed");
        if (appends && options.contains(TRUNCATE_EXISTING)) throw new IllegalArgumentException("APPEND + TRUNCATE_EXISTING not allowed");
        if (options.contains(LinkOption.NOFOLLOW_LINKS) && Files.isSymbolicLink(path)) throw new FileSystemException(path.toString(), null, "It is a link");
        int mode = !writes ? HostFile.READ | HostFile.FOLDER : HostFile.WRITE | (appends ? HostFile.APPEND : 0) | (options.contains(READ) ? HostFile.READ : 0)
                | (options.contains(TRUNCATE_EXISTING) ? HostFile.TRUNCATE : 0) | (options.contains(CREATE) ? HostFile.CREATE : 0)
                | (options.contains(CREATE_NEW) ? HostFile.CREATE_NEW : 0);
        boolean isNew = attributes.length > 0 && !Files.exists(path);
        HostFile file = ask(path, place -> new HostFile(place, mode));
        if (isNew) initialize(path, attributes);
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
        PosixFileAttributes status = readAttributes(source, PosixFileAttributes.class);
        if (!mayTake(source, target, List.of(options))) return;
        try (InputStream in = status.isDirectory() ? null : newInputStream(source)) {
            deleteIfExists(target);
            if (in == null) createDirectory(target);
            else Files.copy(in, target);
        }
        if (List.of(options).contains(StandardCopyOption.COPY_ATTRIBUTES)) Files.setLastModifiedTime(target, status.lastModifiedTime());
        try {
            Files.setPosixFilePermissions(target, status.permissions());
        } catch (AccessDeniedException e) {
            // The target's disk has no permissions.
        }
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
            boolean isAllowed = mode == AccessMode.READ || (mode == AccessMode.WRITE ? status[HostFile.WRITABLE] != 0 : (status[HostFile.PERMISSIONS] & 0111) != 0);
            if (!isAllowed) throw new AccessDeniedException(path.toString());
        }
    }

    public <V extends FileAttributeView> V getFileAttributeView(Path path, Class<V> type, LinkOption... options) {
        return type.isAssignableFrom(HostAttributes.class) ? type.cast(new HostAttributes(path, Util.followLinks(options))) : null;
    }

    public <A extends BasicFileAttributes> A readAttributes(Path path, Class<A> type, LinkOption... options) throws IOException {
        if (!type.isAssignableFrom(HostAttributes.Status.class)) throw new UnsupportedOperationException();
        return type.cast(new HostAttributes(path, Util.followLinks(options)).readAttributes());
    }

    public Map<String, Object> readAttributes(Path path, String names, LinkOption... options) throws IOException {
        return new HostAttributes(path, Util.followLinks(options)).readAttributes(names);
    }

    public void setAttribute(Path path, String name, Object value, LinkOption... options) throws IOException {
        new HostAttributes(path, Util.followLinks(options)).set(name, value);
    }
}
