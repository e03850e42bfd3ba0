package org.serialthreads.state;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/** The lambdas that the JVM makes classes for. The rewriter has made ordinary classes of the interruptible ones. */
final class Lambdas {
    private static final String MARK = "$$Lambda";

    private Lambdas() {}

    static boolean isLambda(Class<?> type) {
        return type.isSynthetic() && type.getName().contains(MARK);
    }

    /** A name that every engine gives it, such as {@code a.Cia::irq as java.lang.Runnable with 1}. */
    static String nameOf(Class<?> type) {
        String host = type.getName().substring(0, type.getName().indexOf(MARK));
        String target = Internals.targetOfLambda(type);
        String method = target.substring(target.lastIndexOf('.') + 1);
        int captured = 0;
        for (Field field : type.getDeclaredFields()) {
            if (!Modifier.isStatic(field.getModifiers())) captured++;
        }
        if (method.contains("lambda") && Names.number(method) >= 0) {
            target = ranked(method, Names.load(host, type.getClassLoader()));
        } else if (captured > 0) {
            // Compilers differ in which class they name for a receiver's method.
            target = method;
        }
        String implemented = type.getInterfaces()[0].getName();
        return Names.stable(host, type.getClassLoader()) + "::" + target + " as " + implemented + " with " + captured;
    }

    /** The stable name of the class in which the lambda of this name is written. */
    static String hostOf(String name) {
        int end = name.indexOf("::");
        return end < 0 ? name : name.substring(0, end);
    }

    /** Turns {@code lambda$reset$7} into {@code lambda$reset$ 2/3}: the second of three with the same parameters. */
    private static String ranked(String name, Class<?> host) {
        String prefix = name.substring(0, name.lastIndexOf('$') + 1);
        Method[] methods = host == null ? new Method[0] : host.getDeclaredMethods();
        Class<?>[] parameters = null;
        for (Method method : methods) {
            if (method.getName().equals(name) && !isGenerated(method)) parameters = method.getParameterTypes();
        }
        int rank = 0, count = 0;
        for (Method method : methods) {
            int number = Names.number(method.getName());
            if (!method.getName().equals(prefix + number) || !Arrays.equals(method.getParameterTypes(), parameters)) {
                continue;
            }
            count++;
            if (number <= Names.number(name)) rank++;
        }
        return prefix + " " + rank + "/" + count;
    }

    /** The rewriter's forms of a method take a frame. */
    private static boolean isGenerated(Method method) {
        for (Class<?> parameter : method.getParameterTypes()) {
            if (parameter.getName().startsWith("org.serialthreads.runtime.")) return true;
        }
        return false;
    }
}
