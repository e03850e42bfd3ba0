package org.serialthreads.state;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.serialthreads.context.ChainedRunnable;
import org.serialthreads.runtime.Portable;
import org.serialthreads.runtime.Strand;

/** Decides what is data, what is wiring, and what cannot be saved. */
final class Kinds {
    private static final String[] LIBRARY = {"java.", "javax.", "jdk.", "sun.", "com.sun.",
            "org.serialthreads.context.", "org.serialthreads.runtime.", "org.serialthreads.state.",
            "org.serialthreads.time."};
    /** These classes and their subclasses are wiring. */
    private static final String[] WIRING = {
        "java.awt.", "javax.", "java.io.", "java.lang.ClassLoader", "java.lang.ThreadLocal", "java.lang.ClassValue",
        "java.lang.ref.", "java.lang.reflect.", "java.util.logging.", "java.util.Scanner", "java.security.",
        "java.util.concurrent.ThreadLocalRandom", "javafx.", "android.", "org.lwjgl.",
        "org.slf4j.", "ch.qos.logback.", "org.apache.log4j.", "org.apache.logging.", "org.apache.commons.logging."
    };
    /** A variable of one of these types may hold data all the same. */
    private static final String[] AWT_DATA = {
        ImageCodec.CLASS, "java.awt.Image", "java.awt.Color", "java.awt.Point", "java.awt.Dimension", "java.awt.Rectangle",
        "java.awt.Insets", "java.awt.geom."
    };
    /** Any other class of these packages is data. If it has no codec, it is refused, and not left out unnoticed. */
    private static final String[] DATA = {
        "java.util.", "java.time.", "java.math.", "jdk.random.", "jdk.internal.random.", "org.serialthreads.state."
    };
    /** But these and their subclasses hold nothing of a machine. */
    private static final String[] TOOLS = {
        "java.util.Collections$ReverseComparator", "java.util.Comparators", "java.util.Currency",
        "java.util.EventObject", "java.util.Formatter", "java.util.HexFormat", "java.util.Locale",
        "java.util.Observable", "java.util.ResourceBundle", "java.util.ServiceLoader",
        "java.util.Timer", "java.util.TimeZone", "java.util.Base64", "java.util.regex.Pattern", "java.util.prefs.",
        "java.util.jar.", "java.util.zip.Zip", "java.util.zip.Deflater", "java.util.zip.Inflater",
        "java.util.concurrent.locks.", "java.util.concurrent.AbstractExecutorService", "java.util.concurrent.Executors",
        "java.util.concurrent.ThreadPerTask", "java.util.concurrent.CompletableFuture", "java.util.concurrent.Future",
        "java.util.concurrent.ForkJoin", "java.util.concurrent.CountDownLatch", "java.util.concurrent.CyclicBarrier",
        "java.util.concurrent.Exchanger", "java.util.concurrent.Phaser", "java.util.concurrent.Semaphore",
        "java.util.concurrent.SynchronousQueue", "java.util.concurrent.atomic.AtomicIntegerFieldUpdater",
        "java.util.concurrent.atomic.AtomicLongFieldUpdater", "java.util.concurrent.atomic.AtomicReferenceFieldUpdater",
        "java.time.Clock", "java.time.ZoneId", "java.time.format.", "java.math.MathContext"
    };
    /** What {@link CollectionCodec} calls. A subclass that overrides one could hide or change the elements. */
    private static final List<String> CONTAINER_METHODS = Arrays.asList(
            "add", "addAll", "offer", "put", "clear", "size", "contains", "iterator", "toArray", "entrySet", "keySet");

    private Kinds() {}

    /** Whether the class is the JDK's or the runtime's, so that its fields are nobody's business. */
    static boolean isLibrary(Class<?> type) {
        return startsWith(type.getName(), LIBRARY) && type != ChainedRunnable.class;
    }

    static boolean isLibrary(String name) {
        return startsWith(name, LIBRARY);
    }

    /** Whether a field with this descriptor cannot hold data. */
    static boolean holdsOnlyWiring(String descriptor) {
        String name = Descriptors.className(descriptor);
        if (name == null || name.startsWith("java.io.Print")) return name != null;
        return startsWith(name, WIRING) && !name.startsWith("java.io.") && !startsWith(name, AWT_DATA);
    }

    static boolean startsWith(String name, String[] prefixes) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) return true;
        }
        return false;
    }

    /** The first of a class and its superclasses that is the library's. */
    static Class<?> base(Class<?> type) {
        while (!isLibrary(type)) type = type.getSuperclass();
        return type;
    }

    /** Throws {@link Unsaveable} for a class that is neither data nor wiring. */
    static Codec of(Class<?> type) {
        if (type.isArray()) return Codecs.ARRAY;
        if (type.isInterface() || type.isPrimitive()) throw new Unsaveable(type);
        if (Lambdas.isLambda(type)) return isLibrary(type) ? Codecs.WIRING : Codecs.LAMBDA;
        if (Enum.class.isAssignableFrom(type)) return extendsOneOf(type, TOOLS) ? Codecs.WIRING : Codecs.ENUM;
        if (Strand.class.isAssignableFrom(type)) return Codecs.THREAD;
        Class<?> base = base(type);
        if (Portable.class.isAssignableFrom(base)) return Codecs.PORTABLE;
        if (Throwable.class.isAssignableFrom(type)) return ThrowableCodec.of(base);
        if (base.getName().equals("java.lang.Record")) return Codecs.RECORD;
        if (Codecs.of(type) instanceof AwtCodec || Codecs.of(type) instanceof ImageCodec) return Codecs.of(type);
        if (StreamCodec.of(base) != null) return StreamCodec.of(base);
        boolean hasHook = StateHook.class.isAssignableFrom(type);
        if (Codecs.of(base) instanceof ImageCodec && !hasHook) throw new Unsaveable(type);
        if (type.getName().startsWith("java.awt.geom.")) throw new Unsaveable(type);
        if (isWiring(type) && !hasHook) return Codecs.WIRING;
        return type == base ? ofLibraryClass(type) : ofProgramClass(type, base);
    }

    private static Codec ofLibraryClass(Class<?> type) {
        if (type == Object.class) return Codecs.OBJECT;
        if (extendsOneOf(type, TOOLS)) return Codecs.WIRING;
        Codec codec = Codecs.of(type);
        if (codec == null) codec = ofHiddenClass(type);
        if (codec == null && isData(type)) throw new Unsaveable(type);
        return codec == null ? Codecs.WIRING : codec;
    }

    private static Codec ofProgramClass(Class<?> type, Class<?> base) {
        Codec codec = Codecs.of(base);
        if (codec instanceof ValueCodec || codec instanceof AwtCodec) throw new Unsaveable(type);
        if (codec instanceof CollectionCodec) refuseOverrides(type);
        if (codec != null && !(codec instanceof ImageCodec)) return codec;
        boolean losesData = !isStateless(base) && isData(base) && !extendsOneOf(base, TOOLS);
        if (losesData && !StateHook.class.isAssignableFrom(type)) throw new Unsaveable(type);
        return Codecs.OBJECT;
    }

    /** Whether an object of a subclass is whole although no constructor of this library class has run. */
    static boolean isStateless(Class<?> base) {
        return base == Object.class || base == Number.class || base.getName().startsWith("org.serialthreads.")
                || base.getName().startsWith("java.util.Abstract") && Modifier.isAbstract(base.getModifiers());
    }

    /** For the classes that the library has behind its interfaces. */
    private static Codec ofHiddenClass(Class<?> type) {
        if (EnumSet.class.isAssignableFrom(type)) return Codecs.named("EnumSet");
        if (ByteBuffer.class.isAssignableFrom(type)) return Codecs.BUFFER;
        if (type == Optional.class) return Codecs.named("Optional");
        if (Iterator.class.isAssignableFrom(type)) return Codecs.ITERATOR;
        if (Map.Entry.class.isAssignableFrom(type)) return Codecs.ENTRY;
        return Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type) ? ViewCodec.of(type) : null;
    }

    static boolean isWiring(Class<?> type) {
        return extendsOneOf(type, WIRING);
    }

    private static boolean extendsOneOf(Class<?> type, String[] prefixes) {
        return type != null && (startsWith(type.getName(), prefixes) || extendsOneOf(type.getSuperclass(), prefixes));
    }

    private static boolean isData(Class<?> base) {
        for (Class<?> data : new Class<?>[] {Collection.class, Map.class, Number.class, Buffer.class}) {
            if (data.isAssignableFrom(base)) return true;
        }
        return extendsOneOf(base, DATA);
    }

    private static void refuseOverrides(Class<?> type) {
        for (; !isLibrary(type); type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                if (CONTAINER_METHODS.contains(method.getName()) && overrides(method)) {
                    throw new Unsaveable(
                            type.getName() + " overrides " + method.getName() + " of a library collection");
                }
            }
        }
    }

    private static boolean overrides(Method method) {
        try {
            return base(method.getDeclaringClass()).getMethod(method.getName(), method.getParameterTypes()) != null;
        } catch (NoSuchMethodException e) {
            return false;
        }
    }
}
