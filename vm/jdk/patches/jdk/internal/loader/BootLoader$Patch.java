package jdk.internal.loader;

import java.io.InputStream;
import java.net.URL;
import java.util.*;

/** The system class loader has all the resources. */
final class BootLoader$Patch {
    private static String[] getSystemPackageNames() { return new String[0]; }
    public static Enumeration<URL> findResources(String name) { return Collections.emptyEnumeration(); }
    public static InputStream findResourceAsStream(String module, String name) { return ClassLoader.getSystemResourceAsStream(name); }
}
