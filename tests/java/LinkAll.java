import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Has the JVM verify every class that a jar names, and prints each that fails. */
public class LinkAll {
    public static void main(String[] args) throws Exception {
        int verified = 0;
        try (ZipFile jar = new ZipFile(args[0])) {
            for (ZipEntry entry : Collections.list(jar.entries())) {
                String name = entry.getName();
                if (!name.endsWith(".class") || name.startsWith("META-INF/") || name.equals("module-info.class")) continue;
                try {
                    // Asking for members links the class, and does not initialise it.
                    Class.forName(name.substring(0, name.length() - 6).replace('/', '.'), false, LinkAll.class.getClassLoader())
                            .getDeclaredConstructors();
                    verified++;
                } catch (LinkageError failure) {
                    System.out.println(name + ": " + failure);
                }
            }
        }
        System.out.println(verified + " verified");
    }
}
