package org.serialthreads.state;

import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A class file of the program. Constants and code are decoded when they are asked for. Names have dots. */
final class ClassFile {
    static final int BRIDGE = 0x40, SYNTHETIC = 0x1000, ENUM = 0x4000;
    /** How many classes inside each other are looked into, to see that a constant cannot change. */
    static final int DEPTH = 3;
    private static final int MAGIC = 0xCAFEBABE, POOL = 8;
    private static final int TEXT = 1, INT = 3, FLOAT = 4, LONG = 5, DOUBLE = 6, CLASS = 7, STRING = 8, FIELD = 9;
    private static final int HANDLE = 15, METHOD_TYPE = 16, DYNAMIC = 17, CALL_SITE = 18, MODULE = 19, PACKAGE = 20;

    /** A field as a class declares it. */
    static final class Variable {
        final ClassFile owner;
        final String name, descriptor;
        /** Its descriptor, with the type arguments if it has any. */
        final String genericType;
        final int access;
        private volatile Long literal;

        Variable(ClassFile owner, String name, String descriptor, int access, int signature) {
            this.owner = owner;
            this.name = name;
            this.descriptor = descriptor;
            this.access = access;
            genericType = signature == 0 ? descriptor : owner.text(owner.u2(signature));
        }

        boolean is(int flags) {
            return (access & flags) != 0;
        }

        boolean mayHoldData() {
            return !owner.holdsImmutable(descriptor, DEPTH);
        }

        long literal() {
            if (literal == null) literal = descriptor.startsWith("[") ? CodeHash.ofLiteral(this) : 0;
            return literal;
        }

        @Override
        public String toString() {
            return owner.name + "." + name;
        }
    }

    final ClassFiles files;
    final String name, superclass;
    final int access;
    /** The superclass, and then the interfaces. */
    final List<String> supertypes = new ArrayList<>();
    final Map<String, Variable> fields = new LinkedHashMap<>();
    /** By name and descriptor. */
    final Map<String, Routine> methods = new LinkedHashMap<>();

    private final byte[] bytes;
    /** Where each constant begins, behind its tag. */
    private final int[] constants;
    private final String[] texts;
    private int[] bootstraps;
    private volatile Class<?> loaded;
    private volatile Boolean usesStates;
    /** By the method of each lambda, what that captures. */
    private Map<Routine, Value[]> captures;
    private int next = POOL;

    static boolean isOne(byte[] bytes) {
        return bytes.length > POOL && ByteBuffer.wrap(bytes).getInt() == MAGIC;
    }

    ClassFile(ClassFiles files, byte[] bytes) {
        this.files = files;
        this.bytes = bytes;
        constants = new int[take()];
        texts = new String[constants.length];
        findConstants();
        access = take();
        name = className(take());
        superclass = className(take());
        supertypes.add(superclass);
        for (int count = take(); count > 0; count--) supertypes.add(className(take()));
        for (int count = take(); count > 0; count--) {
            int flags = take();
            Variable field = new Variable(this, text(take()), text(take()), flags, takeAttributes("Signature"));
            fields.put(field.name, field);
        }
        for (int count = take(); count > 0; count--) {
            int flags = take();
            Routine method = new Routine(this, flags, text(take()), text(take()), takeAttributes("Code"));
            if (!Routine.isGenerated(flags, method.name, method.descriptor)) methods.put(method.signature, method);
        }
        findBootstraps(takeAttributes("BootstrapMethods"));
    }

    private void findConstants() {
        for (int i = 1; i < constants.length; i++) {
            int tag = bytes[next++];
            constants[i] = next;
            switch (tag) {
                case TEXT: next += 2 + u2(next); break;
                case LONG:
                case DOUBLE:
                    next += 8;
                    i++;
                    break;
                case CLASS:
                case STRING:
                case METHOD_TYPE:
                case MODULE:
                case PACKAGE: next += 2; break;
                case HANDLE: next += 3; break;
                default: next += 4;
            }
        }
    }

    private void findBootstraps(int attribute) {
        bootstraps = new int[attribute == 0 ? 0 : u2(attribute)];
        for (int i = 0, at = attribute + 2; i < bootstraps.length; at += 4 + 2 * u2(at + 2)) bootstraps[i++] = at;
    }

    private int take() {
        next += 2;
        return u2(next - 2);
    }

    /** Where the contents of the wanted one begin, or 0. */
    private int takeAttributes(String wanted) {
        int found = 0;
        for (int count = take(); count > 0; count--) {
            if (text(take()).equals(wanted)) found = next + 4;
            next += 4 + s4(next);
        }
        return found;
    }

    int u1(int at) {
        return bytes[at] & 0xFF;
    }

    int u2(int at) {
        return (bytes[at] & 0xFF) << 8 | bytes[at + 1] & 0xFF;
    }

    int s4(int at) {
        return u2(at) << 16 | u2(at + 2);
    }

    private int tag(int index) {
        return constants[index] == 0 ? 0 : bytes[constants[index] - 1];
    }

    private String text(int index) {
        if (texts[index] != null) return texts[index];
        int at = constants[index] + 2, end = at + u2(at - 2), length = 0;
        char[] units = new char[end - at];
        while (at < end) {
            int unit = bytes[at++];
            if (unit < 0) {
                boolean hasThree = (unit & 0x20) != 0;
                unit = (unit & 0x1F) << 6 | bytes[at++] & 0x3F;
                if (hasThree) unit = unit << 6 | bytes[at++] & 0x3F;
            }
            units[length++] = (char) unit;
        }
        return texts[index] = new String(units, 0, length);
    }

    String className(int index) {
        if (index != 0 && texts[index] == null) texts[index] = text(u2(constants[index])).replace('/', '.');
        return texts[index];
    }

    /** The class, name and descriptor of a member, or of a handle's. A call site has no class. */
    String[] member(int index) {
        if (tag(index) == HANDLE) return member(u2(constants[index] + 1));
        int nameAndType = constants[u2(constants[index] + 2)];
        String owner = tag(index) == CALL_SITE || tag(index) == DYNAMIC ? "" : className(u2(constants[index]));
        return new String[] {owner, text(u2(nameAndType)), text(u2(nameAndType + 2))};
    }

    /** The constants of a call site's bootstrap method and of its arguments. */
    int[] bootstrap(int site) {
        int at = bootstraps[u2(constants[site])];
        int[] all = new int[1 + u2(at + 2)];
        for (int i = 0; i < all.length; i++) all[i] = u2(i == 0 ? at : at + 2 + 2 * i);
        return all;
    }

    /** An {@code Integer}, or a text that tells the constant from any other. */
    Object constant(int index) {
        int at = constants[index];
        switch (tag(index)) {
            case INT: return s4(at);
            case FLOAT: return "F" + s4(at);
            case LONG:
            case DOUBLE: return tag(index) + " " + s4(at) + " " + s4(at + 4);
            case STRING: return '"' + text(u2(at));
            case CLASS:
            case METHOD_TYPE: return text(u2(at));
            default: return String.join(" ", member(index));
        }
    }

    /** The classes that it names. */
    List<String> namedClasses() {
        List<String> names = new ArrayList<>();
        for (int i = 1; i < constants.length; i++) {
            if (tag(i) == CLASS) names.add(className(i));
        }
        return names;
    }

    boolean usesStates() {
        if (usesStates == null) usesStates = namedClasses().contains(SaveState.class.getName());
        return usesStates;
    }

    /** The fields that it names, each as a {@link #member}. */
    List<String[]> namedFields() {
        List<String[]> members = new ArrayList<>();
        for (int i = 1; i < constants.length; i++) {
            if (tag(i) == FIELD) members.add(member(i));
        }
        return members;
    }

    /** Its own or an inherited field, or null. */
    Variable field(String fieldName) {
        Variable field = fields.get(fieldName);
        for (int i = supertypes.size() - 1; field == null && i >= 0; i--) {
            ClassFile parent = files.get(supertypes.get(i));
            if (parent != null) field = parent.field(fieldName);
        }
        return field;
    }

    /** Its own or an inherited method, or null. */
    Routine method(String signature) {
        Routine method = methods.get(signature);
        for (int i = 0; method == null && i < supertypes.size(); i++) {
            ClassFile parent = files.get(supertypes.get(i));
            if (parent != null) method = parent.method(signature);
        }
        return method;
    }

    /** The class, not initialised, or null. */
    Class<?> loaded() {
        if (loaded == null) loaded = files.load(name);
        return loaded;
    }

    /** What the lambda with this method captures where it is made, or null. */
    synchronized Value[] capturesOf(Routine body) {
        if (captures == null) captures = new HashMap<>();
        for (Routine method : methods.values()) {
            if (captures.containsKey(body) || !method.isWritten() && !method.isLambdaBody()) continue;
            for (Instruction each : method.references()) {
                if (each.opcode != Instruction.LAMBDA || each.method() != body) continue;
                Map<Instruction, Value[]> sites = new Flow(Collections.emptyList()).of(method).captures;
                for (Instruction site : method.code()) {
                    if (sites.containsKey(site)) captures.putIfAbsent(site.method(), sites.get(site));
                }
                break;
            }
        }
        return captures.get(body);
    }

    /** Null if that is the library's. */
    ClassFile parent() {
        return files.get(superclass);
    }

    boolean isSubclassOf(ClassFile other) {
        return this == other || parent() != null && parent().isSubclassOf(other);
    }

    /** Of the library's types, it knows those that the program's name as their supertypes. */
    boolean isSubtypeOf(String other) {
        if (name.equals(other)) return true;
        for (String supertype : supertypes) {
            ClassFile parent = files.get(supertype);
            if (parent != null ? parent.isSubtypeOf(other) : other.equals(supertype)) return true;
        }
        return false;
    }

    /** Whether a variable of another type may hold one of its objects. */
    boolean mayBe(String other) {
        if (files.get(other) != null || other.equals("java.lang.Object")) return isSubtypeOf(other);
        for (String supertype : supertypes) {
            ClassFile parent = files.get(supertype);
            if (parent != null ? parent.mayBe(other) : !supertype.equals("java.lang.Object")) return true;
        }
        return false;
    }

    /** Whether its objects never change, to judge by its fields. */
    boolean isImmutable(int depth) {
        if (depth == 0 || !Modifier.isFinal(access) || !superclass.startsWith("java.lang.")) return false;
        for (Variable field : fields.values()) {
            if (field.is(Modifier.STATIC)) continue;
            if (!field.is(Modifier.FINAL) || !holdsImmutable(field.descriptor, depth - 1)) return false;
        }
        return true;
    }

    /** The same for any type. It looks into so many classes inside each other. */
    boolean holdsImmutable(String descriptor, int depth) {
        if (LibraryMethods.isValue(descriptor)) return true;
        ClassFile type = files.get(Descriptors.className(descriptor));
        return type != null && type.isImmutable(depth);
    }
}
