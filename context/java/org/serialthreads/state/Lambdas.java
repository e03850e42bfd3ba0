package org.serialthreads.state;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The lambdas that the JVM makes classes for, and the classes that the rewriter makes of interruptible ones. */
final class Lambdas {
    /** In the name of such a class, and in that of the method through which it calls. A tag follows both. */
    static final String WOVEN = "$$Woven$", ACCESSOR = "lambda$woven$";
    private static final int TAG_LENGTH = 8;
    private static final String MARK = "$$Lambda";
    private static final ClassValue<String> TARGETS = new ClassValue<String>() {
        @Override
        protected String computeValue(Class<?> type) {
            return Internals.targetOfLambda(type);
        }
    };

    private Lambdas() {}

    static boolean isLambda(Class<?> type) {
        return type.isSynthetic() && type.getName().contains(MARK);
    }

    static boolean isWoven(Class<?> type) {
        return type.isSynthetic() && isWoven(type.getName());
    }

    static boolean isWoven(String name) {
        return name.startsWith(WOVEN, name.length() - TAG_LENGTH - WOVEN.length());
    }

    /** A name that every engine gives it, such as {@code a.Cia::irq as java.lang.Runnable with 1}. */
    static String nameOf(Class<?> type) {
        int captured = 0;
        for (Field field : type.getDeclaredFields()) {
            if (!Modifier.isStatic(field.getModifiers())) captured++;
        }
        Numbered numbered = Numbered.of(type);
        // Compilers differ in which class they name for a receiver's method.
        String target = numbered != null ? numbered.name : captured > 0 ? methodOf(type) : TARGETS.get(type);
        String host = Names.stable(hostOf(type), type.getClassLoader());
        return host + "::" + target + " as " + type.getInterfaces()[0].getName() + " with " + captured;
    }

    /** The compiler's name of the class in which it is written. */
    static String hostOf(Class<?> type) {
        return type.getName().substring(0, type.getName().lastIndexOf(isWoven(type) ? WOVEN : MARK));
    }

    /** The stable name of the class in which the plain lambda of this name is written. */
    static String hostOf(String name) {
        int end = name.indexOf("::");
        return end < 0 ? name : name.substring(0, end);
    }

    /** The name of the method that it calls. */
    static String methodOf(Class<?> type) {
        String target = TARGETS.get(type);
        return target.substring(target.lastIndexOf('.') + 1);
    }

    /** The methods of that name. */
    static List<Routine> targetsOf(Class<?> type) {
        String target = TARGETS.get(type), owner = target.substring(0, Math.max(target.lastIndexOf('.'), 0));
        return methodsNamed(ClassFiles.find(owner.replace('/', '.'), type), methodOf(type));
    }

    /** The class may be null. */
    static List<Routine> methodsNamed(ClassFile type, String name) {
        List<Routine> named = new ArrayList<>();
        for (; type != null && named.isEmpty(); type = type.parent()) {
            for (Routine method : type.methods.values()) {
                if (method.name.equals(name)) named.add(method);
            }
        }
        return named;
    }

    /** The names of the classes of a host's interruptible lambdas, by the methods that they call. */
    static Map<String, String> wovenClasses(Class<?> host) {
        Map<String, String> classes = new HashMap<>();
        for (Method method : host.getDeclaredMethods()) {
            String name = method.getName();
            if (!name.startsWith(ACCESSOR) || name.length() != ACCESSOR.length() + TAG_LENGTH) continue;
            String tag = name.substring(ACCESSOR.length());
            Class<?> type = Names.load(host.getName() + WOVEN + tag, host.getClassLoader());
            if (type != null) classes.put(methodOf(type), type.getName());
        }
        return classes;
    }
}
