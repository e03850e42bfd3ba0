import java.io.*;
import java.nio.charset.StandardCharsets;

/** Runs several programs in one JVM. Arguments: the folder for their output, then their names. */
public class Recorder {
    public static void main(String[] arguments) throws Exception {
        for (int i = 1; i < arguments.length; i++) {
            OutputStream file = new BufferedOutputStream(new FileOutputStream(new File(arguments[0], arguments[i] + ".txt")));
            try (PrintStream out = new PrintStream(file, false, StandardCharsets.UTF_8)) {
                System.setOut(out);
                Class.forName(arguments[i]).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
            }
        }
    }
}
