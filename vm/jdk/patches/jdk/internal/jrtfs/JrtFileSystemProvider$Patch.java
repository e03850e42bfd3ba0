package jdk.internal.jrtfs;

import java.io.IOException;
import java.nio.file.*;

final class JrtFileSystemProvider$Patch {
    /** Another JDK's image is read with that JDK's classes, whose package no guest may define. */
    private FileSystem newFileSystem(String home, java.net.URI uri, java.util.Map<String, ?> settings) throws IOException {
        if (!Files.isSameFile(Path.of(home), Path.of(System.getProperty("java.home")))) throw new IOException("the embedded VM reads only the JDK in java.home");
        return new JrtFileSystem((JrtFileSystemProvider) (Object) this, settings);
    }
}
