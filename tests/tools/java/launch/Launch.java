package launch;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import org.serialthreads.agent.TransformingClassLoader;
import org.serialthreads.transformer.IStrategy;
import org.serialthreads.transformer.Strategies;

/** Launch LOADER MAIN ARGUMENT...: runs a main method in a class loader of some kind. */
public class Launch {
    public static void main(String[] arguments) throws Exception {
        ClassLoader parent = Launch.class.getClassLoader();
        ClassLoader loader;
        if (arguments[0].equals("child")) {
            loader = new URLClassLoader(new URL[] {new File("plugins").toURI().toURL()}, parent);
        } else if (arguments[0].equals("all")) {
            loader = new TransformingClassLoader(Strategies.DEFAULT);
        } else {
            IStrategy strategy = (IStrategy) Strategies.class.getField(arguments[0]).get(null);
            loader = new TransformingClassLoader(parent, strategy, "chips.", "broken");
        }
        Object rest = Arrays.copyOfRange(arguments, 2, arguments.length);
        loader.loadClass(arguments[1]).getMethod("main", String[].class).invoke(null, rest);
    }
}
