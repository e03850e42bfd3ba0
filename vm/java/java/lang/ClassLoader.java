package java.lang;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.*;

/** Stands for the VM's one class path. */
public class ClassLoader {
    private static final ClassLoader SYSTEM = new ClassLoader();

    private ClassLoader() {}

    /** The resource that comes after so many others of its name, or null. */
    private static native byte[] resource(String name, int skipped) throws IOException;

    public static ClassLoader getSystemClassLoader() { return SYSTEM; }
    public Class<?> loadClass(String name) throws ClassNotFoundException { return Class.forName(name, false, this); }
    public InputStream getResourceAsStream(String name) { return getSystemResourceAsStream(name); }
    public URL getResource(String name) { return getSystemResource(name); }
    public Enumeration<URL> getResources(String name) throws IOException { return getSystemResources(name); }
    public static URL getSystemResource(String name) { return URL.ofResource(name, 0); }
    public static InputStream getSystemResourceAsStream(String name) { return open(name, 0); }

    public static Enumeration<URL> getSystemResources(String name) throws IOException {
        List<URL> all = new ArrayList<>();
        for (URL next; (next = URL.ofResource(name, all.size())) != null;) all.add(next);
        return Collections.enumeration(all);
    }

    /** Not in the JDK. */
    public static InputStream open(String name, int skipped) {
        try {
            byte[] content = resource(name, skipped);
            return content == null ? null : new ByteArrayInputStream(content);
        } catch (IOException e) {
            // Null would say that there is no such resource.
            throw new java.io.UncheckedIOException(e.getMessage(), e);
        }
    }
}
