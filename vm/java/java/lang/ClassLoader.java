package java.lang;

import java.io.ByteArrayInputStream;
import java.io.InputStream;

/** Stands for the VM's one class path. */
public class ClassLoader {
    private static final ClassLoader SYSTEM = new ClassLoader();

    private ClassLoader() {}

    private static native byte[] resource(String name);

    public static ClassLoader getSystemClassLoader() { return SYSTEM; }
    public Class<?> loadClass(String name) throws ClassNotFoundException { return Class.forName(name, false, this); }
    public InputStream getResourceAsStream(String name) { return getSystemResourceAsStream(name); }

    public static InputStream getSystemResourceAsStream(String name) {
        byte[] content = resource(name);
        return content == null ? null : new ByteArrayInputStream(content);
    }
}
