package org.serialthreads.state;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads all saved fields of an object at once. For a class that is saved often it makes one method handle of them,
 * which HotSpot compiles as a whole. Reflection costs a call for each field.
 */
final class FieldReader {
    /** The embedded VM interprets combined handles, and is faster with reflection. */
    private static final int USES_BEFORE_HANDLE = "tickweave".equals(System.getProperty("java.vm.name")) ? 0 : 1000;

    private final Field[] members;
    private final String primitives;
    /** Java threads may race for these, which does no harm. */
    private int uses;
    private MethodHandle handle;

    /** The members are in the order of a {@link Layout}. */
    FieldReader(Field[] members, String primitives) {
        this.members = members;
        this.primitives = primitives;
    }

    /** Puts each field's value into one of the arrays, at the field's index. */
    void read(Object object, long[] numbers, Object[] references) throws IllegalAccessException {
        MethodHandle all = handle;
        if (all != null) {
            invoke(all, object, numbers, references);
            return;
        }
        for (int field = 0; field < members.length && members[field] != null; field++) {
            if (field < primitives.length()) numbers[field] = number(field, object);
            else references[field] = members[field].get(object);
        }
        if (uses < USES_BEFORE_HANDLE && ++uses == USES_BEFORE_HANDLE) handle = makeHandle();
    }

    /** A primitive field's value as a state holds it. */
    long number(int field, Object object) throws IllegalAccessException {
        Field member = members[field];
        switch (primitives.charAt(field)) {
            case 'Z': return member.getBoolean(object) ? 1 : 0;
            case 'I': return member.getInt(object);
            case 'F': return Float.floatToRawIntBits(member.getFloat(object));
            case 'D': return Double.doubleToRawLongBits(member.getDouble(object));
            default: return member.getLong(object);
        }
    }

    private static void invoke(MethodHandle all, Object object, long[] numbers, Object[] references) {
        try {
            all.invokeExact(object, numbers, references);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    /** Null if there is no field, or this JVM cannot combine handles. */
    private MethodHandle makeHandle() {
        try {
            List<MethodHandle> copiers = new ArrayList<>();
            for (int field = 0; field < members.length && members[field] != null; field++) copiers.add(copier(field));
            return copiers.isEmpty() ? null : inSequence(copiers);
        } catch (ReflectiveOperationException | LinkageError | UnsupportedOperationException e) {
            return null;
        }
    }

    /** What {@link #read} does for one field. */
    private MethodHandle copier(int field) throws ReflectiveOperationException {
        boolean isNumber = field < primitives.length();
        MethodHandle store = MethodHandles.arrayElementSetter(isNumber ? long[].class : Object[].class);
        MethodHandle getter = MethodHandles.explicitCastArguments(
                getter(members[field]), MethodType.methodType(isNumber ? long.class : Object.class, Object.class));
        MethodHandle copy = MethodHandles.filterArguments(MethodHandles.insertArguments(store, 1, field), 1, getter);
        MethodType ofRead = MethodType.methodType(void.class, Object.class, long[].class, Object[].class);
        return MethodHandles.permuteArguments(copy, ofRead, isNumber ? 1 : 2, 0);
    }

    private static MethodHandle getter(Field member) throws ReflectiveOperationException {
        MethodHandle getter = MethodHandles.lookup().unreflectGetter(member);
        if (Modifier.isStatic(member.getModifiers())) getter = MethodHandles.dropArguments(getter, 0, Object.class);
        if (member.getType() == float.class) return toBits(getter, Float.class, "floatToRawIntBits", int.class);
        if (member.getType() == double.class) return toBits(getter, Double.class, "doubleToRawLongBits", long.class);
        return getter;
    }

    private static MethodHandle toBits(MethodHandle getter, Class<?> box, String method, Class<?> bits)
            throws ReflectiveOperationException {
        MethodType type = MethodType.methodType(bits, getter.type().returnType());
        return MethodHandles.filterReturnValue(getter, MethodHandles.lookup().findStatic(box, method, type));
    }

    /** As a balanced tree, since the JIT inlines only so deep. */
    private static MethodHandle inSequence(List<MethodHandle> steps) {
        int half = steps.size() / 2;
        if (half == 0) return steps.get(0);
        return MethodHandles.foldArguments(
                inSequence(steps.subList(half, steps.size())), inSequence(steps.subList(0, half)));
    }
}
