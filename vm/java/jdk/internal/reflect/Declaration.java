package jdk.internal.reflect;

import java.lang.reflect.Modifier;

/** A class, field, method or record component, as its class file declares it. Guests cannot name this package. */
public final class Declaration {
    public static final int CLASS = 0, FIELD = 1, METHOD = 2, COMPONENT = 3, DIRECT = 4;

    public final Class<?> owner;
    public final String name, descriptor;
    public final int modifiers;
    /** For the JDK's library. */
    public Object root;
    private final int kind, index;
    private Class<?>[] types;
    private Accessor accessor;
    private boolean isWritable;

    Declaration(Class<?> owner, int kind, int index) {
        this.owner = owner;
        this.kind = kind;
        this.index = index;
        name = text(owner, kind, index, false).intern();
        descriptor = text(owner, kind, index, true);
        modifiers = flags(owner, kind, index);
    }

    static native int count(Class<?> owner, int kind);
    public static native Class<?>[] typesIn(String descriptor);
    private static native String text(Class<?> owner, int kind, int index, boolean descriptor);
    private static native int flags(Class<?> owner, int kind, int index);
    private static native byte[] attribute(Class<?> owner, int kind, int index, String name);
    private static native Class<?>[] classes(Class<?> owner, int kind, int index, String relation);
    private static native Accessor accessor(Class<?> owner, int kind, int index, Class<?> made);
    private static native void open(Class<?> owner, int index);

    public boolean is(int modifier) { return (modifiers & modifier) != 0; }
    public byte[] attribute(String name) { return attribute(owner, kind, index, name); }
    /** Those that an attribute lists, or for a class its "Declaring" or "Enclosing" class or its "Members". */
    public Class<?>[] classes(String relation) { return classes(owner, kind, index, relation); }
    /** The parameters, and then the result or the field's type. */
    public Class<?>[] types() { return types != null ? types : (types = typesIn(descriptor)); }
    public Class<?> type() { return types()[types.length - 1]; }
    /** The first call initialises the class, if the member needs that. */
    public Accessor accessor() { return accessor != null ? accessor : (accessor = accessorMaking(owner)); }
    /** It calls this very method, and no override. */
    public Accessor directAccessor() { return accessor(owner, DIRECT, index, owner); }
    public Accessor accessorMaking(Class<?> subclass) { return accessor(owner, kind, index, subclass); }

    /** Sets a field, even a final one of an instance. */
    public void set(Object target, Object value) {
        if (!isWritable) open(owner, index);
        isWritable = true;
        accessor().set(target, value);
    }

    /** The rules of the language. A null caller has only what is public, and the target's class is null if there is none. */
    public boolean isAccessibleFrom(Class<?> caller, Class<?> target) {
        if (!Reflection.isExported(owner) && !Reflection.isCore(caller)) return false;
        boolean isNear = caller != null && caller.getPackageName().equals(owner.getPackageName());
        if (is(Modifier.PRIVATE)) return isNear && caller.isNestmateOf(owner);
        if (isNear || !Members.of(owner).self.is(Modifier.PUBLIC)) return isNear;
        boolean isHeir = caller != null && owner.isAssignableFrom(caller) && (target == null || caller.isAssignableFrom(target));
        return is(Modifier.PUBLIC) || is(Modifier.PROTECTED) && isHeir;
    }
}
