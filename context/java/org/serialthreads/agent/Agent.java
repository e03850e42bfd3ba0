package org.serialthreads.agent;

import static java.util.Collections.emptyList;
import static java.util.Collections.emptyMap;
import static java.util.Collections.emptySet;
import static java.util.Collections.singleton;
import static java.util.Collections.singletonMap;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.jar.JarFile;
import org.serialthreads.transformer.IStrategy;
import org.serialthreads.transformer.NotTransformableException;
import org.serialthreads.transformer.Strategies;

/**
 * Rewrites classes as they load: {@code java -javaagent:tickweave-runtime.jar[=STRATEGY]}.
 *
 * <p>It runs the {@code tickweave} program, from {@code PATH} or the system property {@code tickweave.binary}. Loading
 * a class that cannot be rewritten prints the reason, and ends the JVM with status 1.
 */
public final class Agent implements ClassFileTransformer {
    /** Occurs in every class that has been rewritten. */
    private static final String REWRITTEN = "org.serialthreads.Rewritten";

    /** What one class loader has. */
    private static final class Layer {
        /** Its overlay and class path, and those of its ancestors: what a child's classes are rewritten against. */
        final List<File> libraries = new ArrayList<>();
        /** Null if its class path is unknown. */
        Overlay overlay;
    }

    private final IStrategy strategy;
    private final Instrumentation instrumentation;
    private final Map<ClassLoader, Layer> layers = new WeakHashMap<>();
    private final List<File> savedJars = new ArrayList<>();

    private Agent(IStrategy strategy, Instrumentation instrumentation) {
        this.strategy = strategy;
        this.instrumentation = instrumentation;
    }

    /**
     * Starts the agent. The JVM calls this.
     *
     * @param argument the name of a strategy, or null for the default
     * @param instrumentation the JVM's services
     */
    public static void premain(String argument, Instrumentation instrumentation) {
        IStrategy strategy = argument == null || argument.isEmpty() ? Strategies.DEFAULT : () -> argument;
        Agent agent = new Agent(strategy, instrumentation);
        try {
            agent.layer(ClassLoader.getSystemClassLoader());
        } catch (IOException | ReflectiveOperationException | RuntimeException e) {
            agent.stop(e);
        }
        instrumentation.addTransformer(agent);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        // A debugger's new version of a class must not be replaced by the old one.
        if (loader == null || name == null || old != null || name.startsWith("org/serialthreads/")
                || loader instanceof TransformingClassLoader) {
            return null;
        }
        try {
            Layer layer = layer(loader);
            byte[] rewritten = layer.overlay == null ? null : layer.overlay.find(name);
            if (rewritten == null && needsRewriting(bytes) && !wasConsidered(layer, loader, name + ".class")) {
                throw new NotTransformableException("cannot rewrite " + name.replace('/', '.') + " as it loads: it is "
                        + "not on the class path of its loader, a " + loader.getClass().getName()
                        + ". Rewrite it at build time, with `tickweave rewrite`");
            }
            return rewritten;
        } catch (IOException | ReflectiveOperationException | RuntimeException e) {
            stop(e);
            return null;
        }
    }

    private static boolean wasConsidered(Layer layer, ClassLoader loader, String entry) throws IOException {
        URL resource = loader.getResource(entry);
        // A class without a file, such as a mock, has only copied the annotations.
        return layer.overlay != null && (resource == null || layer.libraries.contains(ClassPath.rootOf(resource, entry)));
    }

    private static boolean needsRewriting(byte[] bytes) {
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        return (text.contains("Lorg/serialthreads/Interruptible;") || text.contains("Lorg/serialthreads/Executor;"))
                && !text.contains(REWRITTEN);
    }

    private synchronized Layer layer(ClassLoader loader) throws IOException, ReflectiveOperationException {
        Layer layer = layers.get(loader);
        if (layer != null) {
            return layer;
        }
        layer = new Layer();
        if (loader.getParent() != null) {
            layer.libraries.addAll(layer(loader.getParent()).libraries);
        }
        Set<File> classPath = ClassPath.of(loader);
        if (!classPath.isEmpty()) {
            layer.overlay = new Overlay(strategy, classPath, layer.libraries, emptyList());
            if (!layer.overlay.isEmpty()) {
                File jar = layer.overlay.save();
                savedJars.add(jar);
                append(loader, jar);
                layer.libraries.add(jar);
            }
            layer.libraries.addAll(classPath);
        }
        layers.put(loader, layer);
        return layer;
    }

    /** Lets a loader find the classes that the rewriter added. */
    private void append(ClassLoader loader, File jar) throws IOException, ReflectiveOperationException {
        if (!(loader instanceof URLClassLoader)) {
            try (JarFile opened = new JarFile(jar)) {
                instrumentation.appendToSystemClassLoaderSearch(opened);
            }
            return;
        }
        openJavaNet();
        Method addUrl = URLClassLoader.class.getDeclaredMethod("addURL", URL.class);
        addUrl.setAccessible(true);
        addUrl.invoke(loader, jar.toURI().toURL());
    }

    /** By reflection, because Java 8 has no modules, and needs no opening. */
    private void openJavaNet() throws ReflectiveOperationException {
        for (Method method : Instrumentation.class.getMethods()) {
            if (method.getName().equals("redefineModule")) {
                Method getModule = Class.class.getMethod("getModule");
                Object opens = singletonMap("java.net", singleton(getModule.invoke(Agent.class)));
                Object javaBase = getModule.invoke(URL.class);
                method.invoke(instrumentation, javaBase, emptySet(), emptyMap(), opens, emptySet(), emptyMap());
            }
        }
    }

    /** The JVM ignores a transformer's exceptions, and shutdown hooks could wait forever for the class being loaded. */
    private synchronized void stop(Exception cause) {
        System.out.flush();
        System.err.println("tickweave: " + (cause instanceof NotTransformableException ? cause.getMessage() : cause));
        for (File jar : savedJars) {
            jar.delete();
        }
        Runtime.getRuntime().halt(1);
    }
}
