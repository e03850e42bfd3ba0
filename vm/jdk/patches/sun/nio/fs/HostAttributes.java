package sun.nio.fs;

import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.*;
import java.util.*;
import java.util.concurrent.TimeUnit;
import jdk.internal.misc.HostFile;

/** Every view of a file's attributes. Libraries choose that of DOS or that of POSIX by the name of the system. */
final class HostAttributes extends AbstractBasicFileAttributeView implements DosFileAttributeView, PosixFileAttributeView {
    private final Path path;
    private final boolean followsLinks;

    HostAttributes(Path path, boolean followsLinks) {
        this.path = path;
        this.followsLinks = followsLinks;
    }

    public Status readAttributes() throws IOException { return new Status(HostProvider.ask(path, place -> HostFile.status(place, followsLinks))); }
    public UserPrincipal getOwner() throws IOException { return readAttributes().owner(); }
    public void setPermissions(Set<PosixFilePermission> all) throws IOException { permit(all.stream().mapToInt(HostAttributes::bit).sum()); }
    public void setReadOnly(boolean value) throws IOException { permit(value ? readAttributes().bits() & ~0222 : readAttributes().bits() | 0200); }
    private void permit(int bits) throws IOException { HostProvider.change(path, place -> HostFile.setPermissions(place, bits)); }
    private static int bit(PosixFilePermission permission) { return 0400 >> permission.ordinal(); }
    public void setOwner(UserPrincipal owner) { throw new UnsupportedOperationException(); }
    public void setGroup(GroupPrincipal group) { throw new UnsupportedOperationException(); }
    public void setHidden(boolean value) { throw new UnsupportedOperationException(); }
    public void setSystem(boolean value) { throw new UnsupportedOperationException(); }
    public void setArchive(boolean value) { throw new UnsupportedOperationException(); }

    public void setTimes(FileTime modified, FileTime accessed, FileTime created) throws IOException {
        if (modified != null) HostProvider.change(path, place -> HostFile.setModified(place, modified.to(TimeUnit.NANOSECONDS)));
    }

    Map<String, Object> readAttributes(String names) throws IOException {
        if (!names.startsWith("posix:")) return readAttributes(basic(names).split(","));
        Map<String, Object> all = new HashMap<>(readAttributes("*"));
        all.putAll(Map.of("permissions", readAttributes().permissions(), "owner", getOwner(), "group", getOwner()));
        if (!names.contains("*")) all.keySet().retainAll(List.of(names.split("[:,]")));
        return all;
    }

    @SuppressWarnings("unchecked")
    void set(String name, Object value) throws IOException {
        if (name.equals("posix:permissions")) setPermissions((Set<PosixFilePermission>) value);
        else setAttribute(basic(name), value);
    }

    private static String basic(String names) {
        if (names.contains(":") && !names.startsWith("basic:")) throw new UnsupportedOperationException("View '" + names.split(":")[0] + "' not available");
        return names.substring(names.indexOf(':') + 1);
    }

    private record Owner(String getName) implements GroupPrincipal {}

    record Status(long[] all) implements DosFileAttributes, PosixFileAttributes {
        private FileTime time(int which) { return FileTime.from(all[which], TimeUnit.NANOSECONDS); }
        private int bits() { return (int) all[HostFile.PERMISSIONS]; }
        public FileTime lastModifiedTime() { return time(HostFile.MODIFIED); }
        public FileTime lastAccessTime() { return time(HostFile.ACCESSED); }
        public FileTime creationTime() { return time(HostFile.CREATED); }
        public long size() { return all[HostFile.SIZE]; }
        /** Walking a tree then finds a cycle of links by comparing real paths. */
        public Object fileKey() { return null; }
        public UserPrincipal owner() { return group(); }
        public GroupPrincipal group() { return new Owner(jdk.internal.util.StaticProperty.userName()); }
        public boolean isReadOnly() { return all[HostFile.WRITABLE] == 0; }
        public boolean isHidden() { return false; }
        public boolean isSystem() { return false; }
        public boolean isArchive() { return false; }
        public boolean isRegularFile() { return all[HostFile.KIND] == HostFile.REGULAR; }
        public boolean isDirectory() { return all[HostFile.KIND] == HostFile.DIRECTORY; }
        public boolean isSymbolicLink() { return all[HostFile.KIND] == HostFile.LINK; }
        public boolean isOther() { return all[HostFile.KIND] == HostFile.OTHER; }

        public Set<PosixFilePermission> permissions() {
            Set<PosixFilePermission> given = EnumSet.allOf(PosixFilePermission.class);
            given.removeIf(permission -> (bits() & bit(permission)) == 0);
            return given;
        }
    }
}
