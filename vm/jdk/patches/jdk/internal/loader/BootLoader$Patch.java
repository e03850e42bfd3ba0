package jdk.internal.loader;

import java.io.InputStream;
import java.net.URL;
import java.util.*;

/** The system class loader has all the resources, and no native library is needed. */
final class BootLoader$Patch {
    private static void setBootLoaderUnnamedModule0(Module module) {}
    private static String[] getSystemPackageNames() { return new String[0]; }
    private static String getSystemPackageLocation(String name) { return null; }
    public static boolean hasClassPath() { return false; }
    public static void loadLibrary(String name) {}
    public static URL findResource(String name) { return null; }
    public static Enumeration<URL> findResources(String name) { return Collections.emptyEnumeration(); }
    public static InputStream findResourceAsStream(String module, String name) { return ClassLoader.getSystemResourceAsStream(name); }
}
