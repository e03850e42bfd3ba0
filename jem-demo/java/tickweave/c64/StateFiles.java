package tickweave.c64;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.serialthreads.state.SaveState;

/** Save states on disk, for a JVM. The Rust driver reads and writes the same files. */
final class StateFiles {
    private StateFiles() {}

    static void load(String name, Object... roots) throws IOException {
        try (InputStream in = Files.newInputStream(Path.of(name))) {
            SaveState.read(in).restore(roots);
        }
    }

    /** Writes the file whole or not at all. */
    static void save(String name, Object... roots) throws IOException {
        SaveState state = SaveState.capture(roots);
        Path file = Path.of(name).toAbsolutePath();
        Path partial = Files.createTempFile(file.getParent(), "state", null);
        try {
            try (OutputStream out = Files.newOutputStream(partial)) {
                state.write(out);
            }
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }
}
