package org.serialthreads.runtime;

import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Makes objects without running a constructor. */
public final class Blanks {
    private static final Object UNSAFE;
    private static final Method ALLOCATE;

    static {
        try {
            Class<?> type = Class.forName("sun.misc.Unsafe");
            Field instance = type.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            UNSAFE = instance.get(null);
            ALLOCATE = type.getMethod("allocateInstance", Class.class);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Restoring a state needs the module jdk.unsupported. Add it with --add-modules.", e);
        }
    }

    private Blanks() {}

    /** An object whose fields are all zero. Its class is initialised. */
    public static Object of(Class<?> type) throws ReflectiveOperationException {
        return ALLOCATE.invoke(UNSAFE, type);
    }
}
