package sun.reflect;

import java.lang.reflect.Constructor;

/** Declares for other patches what the core library's class has. */
public final class ReflectionFactory$Patch {
    public static native ReflectionFactory$Patch getReflectionFactory();
    public native Constructor<?> newConstructorForSerialization(Class<?> type, Constructor<?> ofSuperclass);
}
