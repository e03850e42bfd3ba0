package sun.nio.fs;

import java.io.IOException;
import java.net.URI;
import java.nio.file.*;
import java.util.*;
import jdk.internal.misc.HostFile;

/** The empty path has no names here, and one for its users. */
record HostPath(boolean isAbsolute, List<String> names) implements Path {
    static HostPath of(Path path) {
        if (Objects.requireNonNull(path) instanceof HostPath own) return own;
        throw new ProviderMismatchException();
    }

    /** What the host is asked for. */
    String place() { return toAbsolutePath().toString(); }

    private boolean isEmpty() { return !isAbsolute && names.isEmpty(); }
    public FileSystem getFileSystem() { return HostFileSystem.ONLY; }
    public String toString() { return (isAbsolute ? "/" : "") + String.join("/", names); }
    public int compareTo(Path other) { return toString().compareTo(((HostPath) other).toString()); }
    public Path getRoot() { return isAbsolute ? new HostPath(true, List.of()) : null; }
    public int getNameCount() { return isEmpty() ? 1 : names.size(); }
    public Path getName(int index) { return subpath(index, index + 1); }
    public Path getFileName() { return getNameCount() == 0 ? null : getName(getNameCount() - 1); }
    public Path getParent() { return names.size() < (isAbsolute ? 1 : 2) ? null : new HostPath(isAbsolute, names.subList(0, names.size() - 1)); }
    public Path toAbsolutePath() { return isAbsolute ? this : Path.of(HostFile.absolute(toString())); }
    public URI toUri() { return URI.create("file://" + toFile().toURI().getRawPath()); }
    public WatchKey register(WatchService watcher, WatchEvent.Kind<?>[] events, WatchEvent.Modifier... modifiers) { throw new ProviderMismatchException(); }

    public Path subpath(int from, int to) {
        if (from < 0 || from >= to || to > getNameCount()) throw new IllegalArgumentException();
        return isEmpty() ? this : new HostPath(false, names.subList(from, to));
    }

    public boolean startsWith(Path path) {
        if (!(Objects.requireNonNull(path) instanceof HostPath other) || other.isAbsolute != isAbsolute || other.names.size() > names.size()) return false;
        return other.isEmpty() ? isEmpty() : names.subList(0, other.names.size()).equals(other.names);
    }

    public boolean endsWith(Path path) {
        if (!(Objects.requireNonNull(path) instanceof HostPath other) || other.names.size() > names.size()) return false;
        return other.isAbsolute || other.isEmpty() ? equals(other) : names.subList(names.size() - other.names.size(), names.size()).equals(other.names);
    }

    public Path normalize() {
        List<String> kept = new ArrayList<>();
        for (String name : names) {
            boolean goesUp = name.equals("..");
            if (goesUp && !kept.isEmpty() && !kept.get(kept.size() - 1).equals("..")) kept.remove(kept.size() - 1);
            else if (goesUp ? !isAbsolute : !name.equals(".")) kept.add(name);
        }
        return new HostPath(isAbsolute, kept);
    }

    public Path resolve(Path other) {
        if (of(other).isAbsolute) return other;
        List<String> both = new ArrayList<>(names);
        both.addAll(of(other).names);
        return new HostPath(isAbsolute, both);
    }

    public Path relativize(Path other) {
        if (of(other).isAbsolute != isAbsolute) throw new IllegalArgumentException("'other' is different type of Path");
        if (isEmpty()) return other;
        List<String> from = of(normalize()).names, to = of(other.normalize()).names;
        int common = 0;
        while (common < Math.min(from.size(), to.size()) && from.get(common).equals(to.get(common))) common++;
        if (from.lastIndexOf("..") >= common) throw new IllegalArgumentException("Unable to compute relative path from " + this + " to " + other);
        List<String> way = new ArrayList<>(Collections.nCopies(from.size() - common, ".."));
        way.addAll(to.subList(common, to.size()));
        return new HostPath(false, way);
    }

    public Path toRealPath(LinkOption... options) throws IOException {
        Path absolute = toAbsolutePath();
        String real = HostProvider.ask(this, path -> HostFile.realPath(absolute.toString()));
        return Util.followLinks(options) ? Path.of(real) : absolute.normalize();
    }
}
