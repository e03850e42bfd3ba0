package kit;

import java.io.*;
import java.util.Objects;
import org.serialthreads.state.SaveState;

public final class Check {
    public interface Action {
        void run() throws Exception;
    }

    public static void equal(Object expected, Object actual, String what) {
        if (!Objects.equals(expected, actual))
            throw new AssertionError(what + "\nexpected " + expected + "\n but got " + actual);
    }

    public static void that(boolean holds, String what) {
        if (!holds) throw new AssertionError(what);
    }

    public static void fails(Action action, String... words) {
        try {
            action.run();
        } catch (IllegalStateException | IllegalArgumentException | IOException e) {
            for (String word : words)
                if (!e.getMessage().contains(word)) throw new AssertionError("no \"" + word + "\" in " + e, e);
            return;
        } catch (Exception e) {
            throw new AssertionError(e);
        }
        throw new AssertionError("no failure with " + String.join(", ", words));
    }

    public static byte[] bytes(SaveState state) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        state.write(out);
        return out.toByteArray();
    }

    public static SaveState read(byte[] bytes) throws IOException {
        return SaveState.read(new ByteArrayInputStream(bytes));
    }

    /** A state that has been through a file. */
    public static SaveState stored(Object... roots) throws IOException {
        return read(bytes(SaveState.capture(roots)));
    }
}
