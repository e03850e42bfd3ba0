package sun.reflect;

import java.io.Serializable;
import java.lang.reflect.*;
import jdk.internal.reflect.*;

public class ReflectionFactory {
    private ReflectionFactory() {}

    public static ReflectionFactory getReflectionFactory() { return new ReflectionFactory(); }

    /** It makes an instance of the type, and runs only the constructor of a superclass on it. */
    public Constructor<?> newConstructorForSerialization(Class<?> type, Constructor<?> constructor) {
        Constructor<?> copy = new Constructor<>(Members.behind(constructor), type);
        copy.setAccessible(true);
        return copy;
    }

    public final Constructor<?> newConstructorForSerialization(Class<?> type) {
        Class<?> base = type;
        while (base != null && Serializable.class.isAssignableFrom(base)) base = base.getSuperclass();
        Declaration found = base == null ? null : Members.find(Members.of(base).declared(Declaration.METHOD), "<init>", "()");
        return found == null || found.is(Modifier.PRIVATE) ? null : newConstructorForSerialization(type, new Constructor<>(found, base));
    }
}
