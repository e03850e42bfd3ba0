import java.io.*;
import java.lang.annotation.*;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.net.URL;
import java.util.*;
import java.util.function.Supplier;

/** Class loaders with classes of the same names, where things come from, and the management beans. */
public class Loaded {
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Part { Class<?> value(); }

    /** Defines the plug-in's classes itself. Like some real loaders, it can give each only once. */
    static class Own extends ClassLoader {
        private final Set<String> left = new HashSet<>(Set.of("Loaded$Plugin", "Loaded$Chip", "Loaded$Timer", "Loaded$Part"));

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!left.remove(name)) return super.loadClass(name, resolve);
            try (InputStream file = getResourceAsStream(name + ".class")) {
                byte[] bytes = file.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    public static class Chip {
        static int made;

        public static Chip[] make() { return new Chip[] {new Timer()}; }
    }

    public static class Timer extends Chip {
        Timer() { made++; }
    }

    @Part(Timer.class)
    public static class Plugin implements Supplier<String> {
        public String get() {
            Supplier<Chip[]> chips = copy((Supplier<Chip[]> & Serializable) Chip::make);
            return chips.get().getClass().getName() + " " + Chip.made + " LLoaded$Chip; " + new Throwable().getStackTrace()[0].getClassName();
        }

        @SuppressWarnings("unchecked")
        static <T> T copy(T object) {
            try {
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                new ObjectOutputStream(bytes).writeObject(object);
                return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
            } catch (IOException | ClassNotFoundException e) {
                throw new AssertionError(e);
            }
        }

        public static Class<?> byName() throws ClassNotFoundException { return Class.forName("[LLoaded$Chip;").getComponentType(); }
    }

    public static void main(String[] arguments) throws Exception {
        for (ClassLoader loader : List.of(new Own(), Loaded.class.getClassLoader(), new Own())) {
            Class<?> plugin = Class.forName("Loaded$Plugin", true, loader), chip = (Class<?>) plugin.getMethod("byName").invoke(null);
            Method make = chip.getMethod("make");
            System.out.println(((Supplier<?>) plugin.getConstructor().newInstance()).get() + " " + make + " " + plugin.getAnnotations()[0].annotationType().getName());
            System.out.println((chip.getClassLoader() == loader) + " " + (chip == Chip.class) + " " + (make.getReturnType() == chip.arrayType()));
        }
        try {
            new ClassLoader(null) {}.loadClass("Loaded");
        } catch (ClassNotFoundException e) {
            System.out.println(e);
        }

        URL source = Loaded.class.getProtectionDomain().getCodeSource().getLocation(), file = Loaded.class.getResource("Loaded.class");
        System.out.println(new File(source.toURI()).getName() + " " + file.toString().substring(source.toString().length()) + " " + source.equals(Loaded.class.getResource("/")));
        System.out.println(new URL(file, "META-INF/services/Everyday$Codec").openStream().readAllBytes().length + " " + String.class.getProtectionDomain().getCodeSource());

        System.out.println((ManagementFactory.getRuntimeMXBean().getUptime() >= 0) + " " + (ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getMax() > 0)
                + " " + ManagementFactory.getThreadMXBean().findDeadlockedThreads() + " " + ProcessHandle.current().isAlive());
    }
}
