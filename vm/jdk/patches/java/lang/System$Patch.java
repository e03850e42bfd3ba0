package java.lang;

import java.io.*;
import java.util.*;
import jdk.internal.misc.VM;

/** Starts the JDK's library. The VM initialises this class before any other. */
final class System$Patch {
    private static final String DEFAULTS = "sun.jnu.encoding=UTF-8,user.timezone=UTC,java.awt.headless=true,"
            + "java.util.prefs.PreferencesFactory=jdk.internal.util.MemoryPreferences,"
            + "java.util.concurrent.ForkJoinPool.common.parallelism=0";

    public static InputStream in;
    public static PrintStream out, err;
    private static Properties props;

    static {
        setJavaLangAccess();
        Class$Patch.find("java.lang.reflect.AccessibleObject", true);
        Map<String, String> initial = initialProperties();
        VM.saveProperties(initial);
        props = createProperties(initial);
        VM.initLevel(4);
        in = new BufferedInputStream(new FileInputStream(FileDescriptor.in));
        out = new PrintStream(new FileOutputStream(FileDescriptor.out));
        err = new PrintStream(new FileOutputStream(FileDescriptor.err));
    }

    private static Map<String, String> initialProperties() {
        Map<String, String> initial = new HashMap<>();
        VersionProps.init(initial);
        initial.put("java.vm.version", initial.get("java.runtime.version"));
        initial.put("java.vm.specification.version", initial.get("java.specification.version"));
        for (String pair : DEFAULTS.split(",")) initial.put(pair.substring(0, pair.indexOf('=')), pair.substring(pair.indexOf('=') + 1));
        String[] host = hostProperties().split("\0", -1);
        for (int i = 1; i < host.length; i += 2) initial.put(host[i - 1], host[i]);
        return initial;
    }

    private static native String hostProperties();
    private static native void setJavaLangAccess();
    private static native Properties createProperties(Map<String, String> initial);
    /** The core library's {@code exit}, which runs no hooks. */
    static native void halt(int status);

    public static String getProperty(String name) { return props.getProperty(checked(name)); }
    public static String getProperty(String name, String otherwise) { return props.getProperty(checked(name), otherwise); }
    public static String setProperty(String name, String value) { return (String) props.setProperty(checked(name), value); }
    public static String clearProperty(String name) { return (String) props.remove(checked(name)); }
    public static void setProperties(Properties all) { props = all != null ? all : createProperties(initialProperties()); }
    public static void setSecurityManager(SecurityManager manager) { throw new UnsupportedOperationException("the embedded VM has no security manager"); }
    public static String mapLibraryName(String name) { return "lib".concat(name).concat(".so"); }
    public static void exit(int status) { Shutdown.exit(status); }

    private static native void checkKey(String name);

    private static String checked(String name) {
        checkKey(name);
        return name;
    }
}
