package java.nio.file;

final class FileSystems$Patch {
    public static FileSystem getDefault() { return sun.nio.fs.HostFileSystem.ONLY; }
}
