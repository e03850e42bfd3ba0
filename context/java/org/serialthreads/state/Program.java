package org.serialthreads.state;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.serialthreads.context.ChainedRunnable;

/**
 * The classes that a file may name: rewritten ones, and those in the domain of a class that the target of the restore
 * has or declares a field of. So a file cannot reach into the other libraries on the class path.
 */
final class Program {
    /** What Kotlin's compiler puts into local variables. */
    private static final String[] KOTLIN = {"kotlin.jvm.internal.Ref$", "kotlin.ranges.", "kotlin.Unit", "kotlin.Pair"};
    private static final String[] LANGUAGES = {"kotlin.", "kotlinx.", "scala.", "groovy.", "clojure."};
    /** Parts of package names that many owners have, as those of one or two letters are. */
    private static final List<String> SHARED = Arrays.asList(
            "com", "org", "net", "edu", "gov", "dev", "info", "github", "gitlab");

    private final Set<ClassLoader> loaders = new LinkedHashSet<>();
    private final Set<String> domains = new HashSet<>();
    private final Capture target;
    private Setup setup;

    Program(Capture target) {
        this.target = target;
        Census census = target.graph.census;
        loaders.add(census.loader != null ? census.loader : Thread.currentThread().getContextClassLoader());
        addDomains();
    }

    private void addDomains() {
        for (Class<?> type : target.graph.census.classes.keySet()) {
            loaders.add(type.getClassLoader());
            domains.add(domain(type));
            addFieldTypes(Layout.ofStatics(type));
        }
        for (Layout layout : target.layouts.values()) addFieldTypes(layout);
    }

    /** Adds those of the classes whose static fields the target's code uses, and of what the restore has met since. */
    private void addFurtherDomains() {
        addDomains();
        Bystanders bystanders = target.graph.census.bystanders;
        Reach reach = Reach.of(target.classesWithCode(), bystanders == null ? Collections.emptySet() : bystanders.classes);
        for (ClassFile.Variable field : reach.statics) domains.add(domain(field.owner.name));
    }

    /** Whether the second class is the program's if the first is, and not that of a library which it uses. */
    static boolean areKin(String first, String second) {
        if (first.equals(second)) return true;
        return domain(first).equals(domain(second)) || !isPublished(second) && !isPublished(first);
    }

    private static boolean isPublished(String name) {
        return domain(name).indexOf('.') >= 0 || Kinds.startsWith(name, LANGUAGES);
    }

    /** That of the target's classes, and of those that have called for the restore. */
    Setup setup() {
        if (setup != null) return setup;
        List<ClassFile> known = new ArrayList<>();
        List<Class<?>> classes = target.classesWithCode();
        for (Class<?> type : classes) {
            String name = Reach.isLambda(type) ? Lambdas.hostOf(type) : type.getName();
            known.add(ClassFiles.find(name, type));
        }
        for (StackTraceElement caller : new Throwable().getStackTrace()) {
            for (Class<?> type : classes) {
                String name = caller.getClassName();
                if (areKin(type.getName(), name)) known.add(ClassFiles.find(name, type));
            }
        }
        known.removeAll(Collections.singleton(null));
        return setup = new Setup(known);
    }

    private void addFieldTypes(Layout layout) {
        for (Field field : layout.members) {
            if (field == null) continue;
            Class<?> type = element(field.getType());
            if (!Kinds.isWiring(type)) domains.add(domain(type));
        }
    }

    private static Class<?> element(Class<?> type) {
        while (type.isArray()) type = type.getComponentType();
        return type;
    }

    /** The package up to its first part that is one owner's: {@code nes} or {@code com.github.someone}. */
    private static String domain(Class<?> type) {
        return type.isPrimitive() || Kinds.isLibrary(type) ? "java" : domain(type.getName());
    }

    private static String domain(String name) {
        int start = 0;
        for (int end; (end = name.indexOf('.', start)) >= 0; start = end + 1) {
            if (end - start > 2 && !SHARED.contains(name.substring(start, end))) return name.substring(0, end);
        }
        return name.substring(0, start);
    }

    /** The class, not initialised, or null if there is none. */
    Class<?> find(String name) {
        Class<?> type = load(name);
        // An array runs no code.
        if (type == null || type.isPrimitive() || type.isArray() || isAllowed(type)) return type;
        throw new IllegalStateException("the state names " + name + ", which is not known as a class of this program."
                + " If it is one, give its Class as a further root");
    }

    /** Null too if it is not the program's. */
    Class<?> findIfAllowed(String name) {
        Class<?> type = load(name);
        return type != null && !type.isPrimitive() && !type.isArray() && isAllowed(type) ? type : null;
    }

    private Class<?> load(String name) {
        Class<?> type = Layout.primitive(name);
        for (ClassLoader each : loaders) {
            if (type == null) type = Names.load(Names.compiled(name, each), each);
        }
        return type;
    }

    Class<?> require(String name) {
        Class<?> type = find(name);
        if (type == null) throw new IllegalStateException("this build has no class " + name);
        return type;
    }

    /** An object of a plain lambda that an interruptible method makes, or null. Making one runs none of its code. */
    Object sampleOf(Shape lambda) {
        Class<?> host = find(Lambdas.hostOf(lambda.name));
        try {
            for (Method method : host == null ? new Method[0] : host.getDeclaredMethods()) {
                if (!method.getName().startsWith("tickweave$sample$")) continue;
                method.setAccessible(true);
                Object sample = method.invoke(null);
                if (Layout.of(sample.getClass()).isLike(lambda)) return sample;
            }
            return null;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private boolean isAllowed(Class<?> type) {
        String name = type.getName();
        // Which of these can be made is up to the codecs.
        if (name.startsWith("java.")) return !name.startsWith("java.awt.");
        if (Kinds.isLibrary(type)) return name.startsWith("org.serialthreads.");
        if (type == ChainedRunnable.class) return true;
        if (domains.contains(domain(type)) || Kinds.startsWith(name, KOTLIN) || isRewritten(type)) return true;
        addFurtherDomains();
        return domains.contains(domain(type));
    }

    private static boolean isRewritten(Class<?> type) {
        for (Method method : type.getDeclaredMethods()) {
            if (method.getName().contains("$resume")) return true;
        }
        return false;
    }
}
