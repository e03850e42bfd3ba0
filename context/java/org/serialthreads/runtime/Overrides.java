package org.serialthreads.runtime;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import org.serialthreads.Interruptible;

/** Finds out whether a subclass that was never rewritten replaces code that was. That code would silently win. */
final class Overrides {
    private Overrides() {}

    static void check(Class<?> actual, Class<?> rewritten) {
        for (Class<?> type = actual; type != rewritten; type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                boolean virtual = (method.getModifiers() & (Modifier.STATIC | Modifier.PRIVATE)) == 0;
                if (virtual && isInterruptible(type, method)) throw Faults.notRewritten(type);
            }
        }
    }

    private static boolean isInterruptible(Class<?> type, Method method) {
        if (type == null) return false;
        for (Method other : type.getDeclaredMethods()) {
            if (other.isAnnotationPresent(Interruptible.class)
                    && other.getName().equals(method.getName())
                    && Arrays.equals(other.getParameterTypes(), method.getParameterTypes())) {
                return true;
            }
        }
        for (Class<?> parent : type.getInterfaces()) {
            if (isInterruptible(parent, method)) return true;
        }
        return isInterruptible(type.getSuperclass(), method);
    }
}
