import java.io.PrintStream;
import java.nio.file.Path;

/** Runs many main classes in one JVM, each with its output in FOLDER/Name.out. Arguments: FOLDER Name... */
public class RunAll {
    public static void main(String[] args) throws Exception {
        for (int i = 1; i < args.length; i++) {
            try (PrintStream out = new PrintStream(Path.of(args[0], args[i] + ".out").toFile(), "UTF-8")) {
                System.setOut(out);
                try {
                    Class.forName(args[i]).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
                } catch (Throwable failure) {
                    failure.printStackTrace(out);
                }
            }
        }
    }
}
