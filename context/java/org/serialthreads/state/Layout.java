package org.serialthreads.state;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.serialthreads.runtime.Woven;

/** The shape of a loaded class, with the means to read and write its fields. */
final class Layout extends Shape {
    /** Stand among the fields for a runnable's thread, and for what a hook has saved. */
    static final String THREAD = "<thread>", HOOK = "<hook>";
    /** The name of every lambda that the library has made. */
    static final String LIBRARY_LAMBDA = "lambda";
    private static final String PRIMITIVES = "ZBCSIJFD";
    private static final List<Class<?>> PRIMITIVE_TYPES = Arrays.asList(
            boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class);

    private static final ClassValue<Layout> OF_OBJECTS = new ClassValue<Layout>() {
        @Override
        protected Layout computeValue(Class<?> type) {
            return describe(type);
        }
    };
    private static final ClassValue<Layout> OF_STATICS = new ClassValue<Layout>() {
        @Override
        protected Layout computeValue(Class<?> type) {
            return create(Codecs.STATICS, Names.of(type), type, declared(type, true), new ArrayList<>());
        }
    };
    private static final ClassValue<Map<String, Layout>> OF_SINGLE_STATICS = new ClassValue<Map<String, Layout>>() {
        @Override
        protected Map<String, Layout> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    /** Null if the codec knows it. */
    final Class<?> type;
    /** The fields, in the order of the shape. They are null for the thread and the hook. */
    final Field[] members;
    /** How firmly each field holds its value, as a level of {@link Matching}. */
    final int[] levels;
    /** The index of the hook among the fields, or -1. */
    final int hook;
    /** Whether all that is saved of one of its objects is the same at all times. */
    final boolean neverChanges;
    final Binding binding;
    final FieldReader reader;
    /** For a runnable: the classes that its frames have named. */
    private final Map<String, Class<?>> frameClasses = new ConcurrentHashMap<>();
    /** They take time, and only a file needs them. */
    private volatile long[] marks;

    /** A layout with no fields. */
    Layout(Codec codec, String name) {
        this(codec, name, null, new Field[0], new String[0], new String[0], "");
    }

    private Layout(Codec codec, String name, Class<?> type, Field[] members, String[] owners, String[] fields,
            String primitives) {
        super(codec.kind, name, codec, owners, fields, primitives);
        this.type = type;
        this.members = members;
        levels = new int[members.length];
        for (int i = 0; i < levels.length; i++) {
            if (members[i] == null) levels[i] = fields[i].equals(THREAD) ? Matching.FINAL : Matching.MUTABLE;
            else if (isPinned(members[i])) levels[i] = Matching.PINNED;
            else if (isBuilt() || Modifier.isFinal(members[i].getModifiers())) levels[i] = Matching.FINAL;
            else levels[i] = Matching.MUTABLE;
        }
        hook = Arrays.asList(fields).indexOf(HOOK);
        boolean isSealed = codec == Codecs.LAMBDA || codec == Codecs.RECORD
                || codec == Codecs.ENUM && fields.length == 0;
        neverChanges = codec.nature == Codec.Nature.VALUE || type != null && isSealed && hook < 0;
        binding = new Binding(this, this);
        reader = new FieldReader(members, primitives);
    }

    /** Throws {@link Unsaveable} for a class that is neither data nor wiring. */
    static Layout of(Class<?> type) {
        return OF_OBJECTS.get(type);
    }

    static Layout ofStatics(Class<?> type) {
        return OF_STATICS.get(type);
    }

    /** That of a node with just one of a class's static fields. */
    static Layout ofStatic(Field field) {
        Class<?> owner = field.getDeclaringClass();
        Map<String, Layout> known = OF_SINGLE_STATICS.get(owner);
        if (!known.containsKey(field.getName())) {
            List<Field> fields = new ArrayList<>(Arrays.asList(open(field)));
            known.put(field.getName(), create(Codecs.STATICS, Names.of(owner), owner, fields, new ArrayList<>()));
        }
        return known.get(field.getName());
    }

    static Layout ofUninitialised(Class<?> type) {
        return create(Codecs.UNINITIALISED, Names.of(type), type, new ArrayList<>(), new ArrayList<>());
    }

    @Override
    long[] marks() {
        if (marks == null) marks = findMarks();
        return marks;
    }

    @Override
    long literal(int field) {
        ClassFile.Variable variable = field < numberCount() ? null : ClassFiles.of(members[field]);
        return variable == null ? 0 : variable.literal();
    }

    private long[] findMarks() {
        if (type == null || type.isArray() || Kinds.isLibrary(type)) return new long[0];
        Numbered numbered = codec.nature == Codec.Nature.CONSTANT ? null : Numbered.of(type);
        if (numbered != null && !numbered.hasFile()) return new long[0];
        boolean hasReferences = referenceCount() > 0 && members[numberCount()] != null;
        ClassFile file = hasReferences && !type.isSynthetic() ? ClassFiles.of(type) : null;
        long[] found = numbered != null ? numbered.marks(this) : new long[file == null ? 0 : 1];
        if (file != null) found[SETUP] = CodeHash.ofSetup(file, codec == Codecs.STATICS);
        return found;
    }

    /** The class of a frame on this runnable's thread, or null if its loader does not know that. */
    Class<?> classOfFrame(String className) {
        Class<?> known = frameClasses.get(className);
        if (known != null) return known;
        Class<?> found = Names.load(className, type.getClassLoader());
        if (found != null) frameClasses.put(className, found);
        return found;
    }

    /** Whether its fields are set only when the object is made. */
    boolean isBuilt() {
        return codec.nature == Codec.Nature.IMMUTABLE;
    }

    /** Whether any of its fields can change. */
    boolean hasVariables() {
        for (int level : levels) {
            if (level == Matching.MUTABLE) return true;
        }
        return false;
    }

    boolean isWritable(int field) {
        return members[field] != null && levels[field] != Matching.PINNED;
    }

    private static Layout describe(Class<?> type) {
        Codec codec = Kinds.of(type);
        if (codec == Codecs.WIRING) return new Layout(codec, Lambdas.isLambda(type) ? LIBRARY_LAMBDA : type.getName());
        if (Kinds.isLibrary(type)) {
            // A subclass that the runtime keeps to itself is saved as the class that users know.
            if (codec == Codecs.PORTABLE && Kinds.of(type.getSuperclass()) == codec) return of(type.getSuperclass());
            boolean isNamed = codec == Codecs.OBJECT || codec == Codecs.ENUM || codec == Codecs.PORTABLE
                    || Throwable.class.isAssignableFrom(type);
            if (!isNamed) return codec.layout;
        }
        if (codec == Codecs.THREAD) return codec.layout;
        List<Field> fields = new ArrayList<>();
        if (codec != Codecs.ARRAY) {
            for (Class<?> owner = type; !Kinds.isLibrary(owner); owner = owner.getSuperclass()) {
                fields.addAll(0, declared(owner, false));
            }
        }
        List<String> extras = new ArrayList<>();
        if (Woven.class.isAssignableFrom(type)) extras.add(THREAD);
        if (StateHook.class.isAssignableFrom(type)) extras.add(HOOK);
        Class<?> named = codec == Codecs.ENUM && !type.isEnum() ? type.getSuperclass() : type;
        return create(codec, codec == Codecs.LAMBDA ? Lambdas.nameOf(type) : Names.of(named), type, fields, extras);
    }

    /** The fields to save, in an order that does not depend on the compiler or the engine. */
    private static List<Field> declared(Class<?> owner, boolean isStatic) {
        List<Field> fields = new ArrayList<>();
        for (Field field : owner.getDeclaredFields()) {
            int modifiers = field.getModifiers();
            if (Modifier.isStatic(modifiers) != isStatic || Modifier.isTransient(modifiers)) continue;
            if (field.getName().equals("tickweave$serial")) continue;
            // The one object of an interruptible lambda is the only generated static field that is not a cache.
            if (isStatic && field.isSynthetic() && !field.getName().equals("INSTANCE")) continue;
            if (isPinned(field) && (field.getType().isPrimitive() || field.getType() == String.class)) continue;
            if (isStatic && StateStores.isOne(ClassFiles.of(field))) continue;
            fields.add(open(field));
        }
        if (Lambdas.isLambda(owner)) return fields;
        Map<String, Field> byName = new TreeMap<>();
        for (Field field : fields) byName.put(field.getName(), field);
        return new ArrayList<>(byName.values());
    }

    private static Field open(Field field) {
        try {
            field.setAccessible(true);
            return field;
        } catch (RuntimeException e) {
            throw new IllegalStateException("the module of " + field.getDeclaringClass().getName() + " does not"
                    + " open its package. Add `opens` to its module-info.java", e);
        }
    }

    /** Whether the field belongs to the code, so that a restore never writes it. */
    private static boolean isPinned(Field field) {
        int modifiers = field.getModifiers();
        return Modifier.isFinal(modifiers)
                && (Modifier.isStatic(modifiers) || Enum.class.isAssignableFrom(field.getDeclaringClass()));
    }

    private static Layout create(Codec codec, String name, Class<?> type, List<Field> fields, List<String> extras) {
        for (int i = 0, numbers = 0; i < fields.size(); i++) {
            if (fields.get(i).getType().isPrimitive()) fields.add(numbers++, fields.remove(i));
        }
        int count = fields.size() + extras.size();
        String[] owners = new String[count], names = new String[count];
        StringBuilder primitives = new StringBuilder();
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            owners[i] = field.getDeclaringClass() == type ? "" : Names.of(field.getDeclaringClass());
            // Each JVM has its own names for these.
            names[i] = codec == Codecs.LAMBDA ? "captured" + i : field.getName();
            if (field.getType().isPrimitive()) {
                primitives.append(PRIMITIVES.charAt(PRIMITIVE_TYPES.indexOf(field.getType())));
            }
        }
        for (int i = fields.size(); i < count; i++) {
            owners[i] = "";
            names[i] = extras.get(i - fields.size());
        }
        return new Layout(codec, name, type, fields.toArray(new Field[count]), owners, names, primitives.toString());
    }

    /** The primitive type of this name, or null. */
    static Class<?> primitive(String name) {
        for (Class<?> type : PRIMITIVE_TYPES) {
            if (type.getName().equals(name)) return type;
        }
        return name.equals("void") ? void.class : null;
    }

    /** A primitive field's value, from the number that a state holds. */
    Object box(int field, long number) {
        return ValueCodec.box(primitives.charAt(field), number);
    }

    void setNumber(int field, Object object, long number) throws IllegalAccessException {
        Field member = members[field];
        switch (primitives.charAt(field)) {
            case 'Z': member.setBoolean(object, number != 0); break;
            case 'I': member.setInt(object, (int) number); break;
            case 'J': member.setLong(object, number); break;
            default: member.set(object, box(field, number));
        }
    }
}
