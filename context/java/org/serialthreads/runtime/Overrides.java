package org.serialthreads.runtime;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds a class that was never rewritten and overrides a method that was. Rewritten callers use only the method's
 * entry, so the overridden code would silently run in its place.
 */
public final class Overrides {
    /** The length of the tag that some conventions add to an entry's name, with its {@code $}. */
    private static final int TAG_LENGTH = 9;

    private Overrides() {}

    /** Throws if an override in {@code actual} would be passed over. {@code rewritten} is known to be sound, or null. */
    public static void check(Class<?> actual, Class<?> rewritten) {
        if (actual != rewritten) Examined.CLASSES.get(actual);
    }

    /** Loaded only when there is a class to examine. A class that fails is examined again each time. */
    private static final class Examined extends ClassValue<Boolean> {
        static final Examined CLASSES = new Examined();

        @Override
        protected Boolean computeValue(Class<?> type) {
            List<Method> methods = new ArrayList<>();
            collect(type, new HashSet<>(), methods);
            Map<String, List<Method>> generated = new HashMap<>();
            for (Method method : methods) generated.put(stem(method), new ArrayList<>());
            for (Method method : methods) {
                if (method.isSynthetic()) generated.get(stem(method)).add(method);
            }
            for (Method method : methods) {
                if (!Modifier.isAbstract(method.getModifiers()) && isPassedOver(method, generated.get(stem(method)))) {
                    throw Faults.overrideNotRewritten(type, method.getDeclaringClass(), method.getName());
                }
            }
            return true;
        }
    }

    /** Adds the virtual methods of a type and its supertypes. */
    private static void collect(Class<?> type, Set<Class<?>> seen, List<Method> methods) {
        if (type == null || type.getName().startsWith("java.") || !seen.add(type)) return;
        try {
            for (Method method : type.getDeclaredMethods()) {
                if ((method.getModifiers() & (Modifier.STATIC | Modifier.PRIVATE)) == 0) methods.add(method);
            }
        } catch (NoClassDefFoundError e) {
            // A signature names an optional class that is absent. The JVM then tells of no method, yet runs the class.
        }
        collect(type.getSuperclass(), seen, methods);
        for (Class<?> parent : type.getInterfaces()) collect(parent, seen, methods);
    }

    /** Whether the method wins over one that has an entry, and no entry was made for it. */
    private static boolean isPassedOver(Method method, List<Method> entries) {
        Class<?> owner = method.getDeclaringClass();
        boolean overrides = false;
        for (Method entry : entries) {
            if (!isEntryOf(entry, method)) continue;
            Class<?> other = entry.getDeclaringClass();
            if (owner.isAssignableFrom(other) || owner.isInterface() && !other.isInterface()) return false;
            boolean open = (entry.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0;
            overrides |= open || packageOf(owner).equals(packageOf(other));
        }
        return overrides;
    }

    /** An entry has its method's name and parameters, then perhaps the thread, and then a frame. */
    private static boolean isEntryOf(Method entry, Method method) {
        String name = method.getName();
        boolean tagged = entry.getName().length() == name.length() + TAG_LENGTH && entry.getName().startsWith(name + "$");
        if (!tagged && !entry.getName().equals(name)) return false;
        Class<?>[] parameters = entry.getParameterTypes();
        int count = parameters.length - 1;
        if (count < 0 || !Slots.class.isAssignableFrom(parameters[count])) return false;
        if (count > 0 && parameters[count - 1] == Carrier.class) count--;
        return Arrays.equals(Arrays.copyOf(parameters, count), method.getParameterTypes());
    }

    /** The part of the name that a method shares with its generated forms. */
    private static String stem(Method method) {
        int end = method.getName().indexOf('$');
        return end < 0 ? method.getName() : method.getName().substring(0, end);
    }

    private static String packageOf(Class<?> type) {
        return type.getName().substring(0, type.getName().lastIndexOf('.') + 1);
    }
}
