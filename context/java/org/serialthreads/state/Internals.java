package org.serialthreads.state;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/**
 * What no public API offers, such as the position of an iterator, what is behind a view, or the method that a lambda
 * calls. Nothing else in this package looks into the library, and a class is opened only when one of its objects is
 * met. Where a JDK does not allow that, or has other fields, the object is unsaveable.
 */
final class Internals {
    private static final ClassValue<Field[]> LIBRARY_FIELDS = new ClassValue<Field[]>() {
        @Override
        protected Field[] computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            for (Class<?> owner = Kinds.base(type); owner != Object.class; owner = owner.getSuperclass()) {
                if (owner != Throwable.class && Throwable.class.isAssignableFrom(owner)) continue;
                for (Field field : owner.getDeclaredFields()) {
                    // An exception's backtrace is the JVM's own, and is not used once it has a stack trace.
                    if (Modifier.isStatic(field.getModifiers()) || field.getName().equals("backtrace")) continue;
                    fields.add(open(field));
                }
            }
            return fields.toArray(new Field[0]);
        }
    };
    private static final ClassValue<MethodHandle[]> SETTERS = new ClassValue<MethodHandle[]>() {
        @Override
        protected MethodHandle[] computeValue(Class<?> type) {
            return new MethodHandle[Layout.of(type).members.length];
        }
    };

    private Internals() {}

    /** The fields that an object has from the library. Of an exception, only those of {@code Throwable}. */
    static Field[] fields(Object object) {
        return LIBRARY_FIELDS.get(object.getClass());
    }

    /** The field of one of these names, which differ between class libraries, or null. */
    static Field field(Object object, String... names) {
        for (Field field : fields(object)) {
            for (String name : names) {
                if (field.getName().equals(name)) return field;
            }
        }
        return null;
    }

    static Object get(Object object, String... names) throws IllegalAccessException {
        Field field = field(object, names);
        if (field == null) {
            throw new Unsaveable("this JDK's " + object.getClass().getName() + " has no field " + names[0]);
        }
        return field.get(object);
    }

    /** The enclosing object if it has this type, or else the first other value that has it, or null. */
    static <T> T find(Object object, Class<T> type) throws IllegalAccessException {
        T first = null;
        for (Field field : fields(object)) {
            Object value = field.get(object);
            if (!type.isInstance(value) || value == object || field.getType() == Object.class) continue;
            if (field.getName().startsWith("this$")) return type.cast(value);
            if (first == null) first = type.cast(value);
        }
        return first;
    }

    /** The same for a value that it must have. */
    static <T> T require(Object object, Class<T> type) throws IllegalAccessException {
        T value = find(object, type);
        if (value == null) throw new Unsaveable("this JDK's " + object.getClass().getName() + " has other fields");
        return value;
    }

    /**
     * Gives {@code to} the library's fields of {@code from}. With a new object, that is like running its constructor.
     */
    static void copy(Object from, Object to) throws IllegalAccessException {
        for (Field field : fields(from)) {
            Object value = field.get(from);
            field.set(to, value == from ? to : value);
        }
    }

    /** Sets a field of a record or lambda that has just been allocated. */
    static void initialise(Layout layout, int index, Object object, Object value) throws ReflectiveOperationException {
        Field field = layout.members[index];
        if (Trusted.LOOKUP == null) {
            open(field).set(object, value);
            return;
        }
        MethodHandle[] setters = SETTERS.get(layout.type);
        if (setters[index] == null) {
            setters[index] = Trusted.LOOKUP.findSetter(layout.type, field.getName(), field.getType());
        }
        set(setters[index], object, value);
    }

    /** False if the JVM does not tell, as JDK 8 does not. */
    static boolean isUninitialised(Class<?> type) {
        try {
            // The embedded VM has this method.
            if (Trusted.LOOKUP == null) return !(Boolean) open(Class.class.getDeclaredMethod("isInitialized")).invoke(type);
            Class<?> unsafe = Class.forName("jdk.internal.misc.Unsafe");
            Object instance = open(unsafe.getMethod("getUnsafe")).invoke(null);
            return (Boolean) open(unsafe.getMethod("shouldBeInitialized", Class.class)).invoke(instance, type);
        } catch (ReflectiveOperationException e) {
            return false;
        }
    }

    /** The method that a lambda calls, as {@code a/Cia.irq}. */
    static String targetOfLambda(Class<?> type) {
        try {
            for (Field field : type.getDeclaredFields()) {
                if (!field.getName().equals("TARGET")) continue;
                // The embedded VM says so itself.
                field.setAccessible(true);
                return (String) field.get(null);
            }
            Object pool = open(Class.class.getDeclaredMethod("getConstantPool")).invoke(type);
            String conversion = "";
            for (String[] member : membersOf(pool)) {
                if (member[0].contains("$$Lambda") || member[0].startsWith("java/lang/invoke/")) continue;
                String name = member[0] + "." + member[1];
                boolean isOfLanguage = name.startsWith("java/lang/") && name.lastIndexOf('/') == "java/lang".length();
                if (isOfLanguage && isConversion(member[1])) conversion = name;
                else if (!name.equals("java/lang/Object.<init>")) return name;
            }
            return conversion;
        } catch (ReflectiveOperationException e) {
            throw new Unsaveable("this JDK does not tell what a lambda calls (" + e + ")");
        }
    }

    private static boolean isConversion(String method) {
        String type = method.endsWith("Value") ? method.substring(0, method.length() - "Value".length()) : "";
        return method.equals("valueOf") || Layout.primitive(type) != null;
    }

    private static List<String[]> membersOf(Object pool) throws ReflectiveOperationException {
        Method memberAt = open(pool.getClass().getMethod("getMemberRefInfoAt", int.class)), tagAt = null;
        // JDK 8 lacks it, and then throws for each constant that is no member.
        if (Trusted.LOOKUP != null) tagAt = open(pool.getClass().getMethod("getTagAt", int.class));
        List<String[]> members = new ArrayList<>();
        for (int i = 1, size = (Integer) open(pool.getClass().getMethod("getSize")).invoke(pool); i < size; i++) {
            try {
                if (tagAt == null || tagAt.invoke(pool, i).toString().endsWith("REF")) {
                    members.add((String[]) memberAt.invoke(pool, i));
                }
            } catch (InvocationTargetException anotherKindOfConstant) {
                continue;
            }
        }
        return members;
    }

    private static <T extends AccessibleObject> T open(T member) {
        try {
            if (Trusted.LOOKUP == null) member.setAccessible(true);
            else set(Trusted.OVERRIDE, member, true);
            return member;
        } catch (RuntimeException e) {
            throw new Unsaveable("this JDK does not open " + member + " without --add-opens");
        }
    }

    private static void set(MethodHandle setter, Object object, Object value) {
        try {
            setter.invoke(object, value);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    /** The JDK's own rights, on JDK 9 and later. JDK 8 and the embedded VM need none. */
    private static final class Trusted {
        private static final int ALL_MODES = -1;
        static final MethodHandles.Lookup LOOKUP;
        /** Does what {@code setAccessible} would. */
        static final MethodHandle OVERRIDE;

        static {
            MethodHandles.Lookup lookup;
            MethodHandle override;
            try {
                lookup = lookup();
                override = lookup.findSetter(AccessibleObject.class, "override", boolean.class);
            } catch (ReflectiveOperationException | RuntimeException e) {
                lookup = null;
                override = null;
            }
            LOOKUP = lookup;
            OVERRIDE = override;
        }

        private static MethodHandles.Lookup lookup() throws ReflectiveOperationException {
            Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
            Class<?> type = MethodHandles.Lookup.class;
            Constructor<?> own;
            Object[] arguments;
            try {
                own = type.getDeclaredConstructor(Class.class, Class.class, int.class);
                arguments = new Object[] {Object.class, null, ALL_MODES};
            } catch (NoSuchMethodException before14) {
                own = type.getDeclaredConstructor(Class.class, int.class);
                arguments = new Object[] {Object.class, ALL_MODES};
            }
            Object open = factory.getMethod("newConstructorForSerialization", Class.class, Constructor.class)
                    .invoke(factory.getMethod("getReflectionFactory").invoke(null), type, own);
            return (MethodHandles.Lookup) ((Constructor<?>) open).newInstance(arguments);
        }
    }
}
