package org.serialthreads.state;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** A method of a class file. */
final class Routine {
    private static final String GUARD = "cannotYield";
    /** Where the parts of a Code attribute are. */
    private static final int MAX_LOCALS = 2, LENGTH = 4, CODE = 8;

    final ClassFile owner;
    final String name, descriptor, signature;
    private final int access;
    /** Where its Code attribute is, or 0. */
    private final int attribute;
    private volatile List<Instruction> code, references;
    private volatile Long hash;

    Routine(ClassFile owner, int access, String name, String descriptor, int attribute) {
        this.owner = owner;
        this.access = access;
        this.name = name;
        this.descriptor = descriptor;
        this.attribute = attribute;
        signature = name.concat(descriptor);
    }

    boolean is(int flags) {
        return (access & flags) != 0;
    }

    boolean hasCode() {
        return attribute != 0;
    }

    boolean isInitialiser() {
        return name.startsWith("<");
    }

    /** Whether the source has it, or calls of a supertype's method come through it. */
    boolean isWritten() {
        return !is(ClassFile.SYNTHETIC) || is(ClassFile.BRIDGE);
    }

    boolean isLambdaBody() {
        return name.contains("lambda") && Names.number(name) >= 0;
    }

    /**
     * Whether a method depends on the strategy. A form takes a frame or a thread, a hoisted body has a prefix, and an
     * instruction that has stayed behind has its method's name and a marker among its parameters.
     */
    static boolean isGenerated(int access, String name, String parameters) {
        return parameters.contains("org/serialthreads/runtime/") || parameters.contains("$$Thread") || name.startsWith("body$")
                || Modifier.isPublic(access) && (access & ClassFile.SYNTHETIC) != 0 && parameters.contains("[[[[[");
    }

    /** Whether it captures, restores, reads or writes a state. */
    boolean callsSaveState() {
        if (!owner.usesStates()) return false;
        for (Instruction each : references()) {
            if (each.isCall() && each.owner.equals(SaveState.class.getName())) return true;
        }
        return false;
    }

    long hash() {
        if (hash == null) hash = CodeHash.of(this);
        return hash;
    }

    /** What its calls go by. All methods that could override each other have the same. */
    Object key() {
        return is(Modifier.STATIC | Modifier.PRIVATE) || isInitialiser() ? this : signature;
    }

    int localCount() {
        return owner.u2(attribute + MAX_LOCALS);
    }

    List<Instruction> code() {
        if (code == null) code = decode(false);
        return code;
    }

    /** The instructions that name a member or make an object. */
    List<Instruction> references() {
        if (references == null) references = decode(true);
        return references;
    }

    private List<Instruction> decode(boolean onlyReferences) {
        List<Instruction> all = new ArrayList<>();
        int start = attribute + CODE, length = hasCode() ? owner.s4(attribute + LENGTH) : 0;
        for (int offset = 0; offset < length; offset += Instruction.length(owner, start, offset)) {
            int opcode = owner.u1(start + offset);
            boolean isReference = opcode >= Instruction.GET_STATIC && opcode <= Instruction.NEW;
            if (isReference || !onlyReferences) all.add(new Instruction(owner, start, offset));
            // The rewriter may put this call, with its message, in front of the original code.
            if (opcode == Instruction.CALL_STATIC && all.size() <= 2 && GUARD.equals(all.get(all.size() - 1).name)) all.clear();
        }
        return all;
    }

    /** The start, end and target of each exception handler. */
    List<int[]> handlers() {
        List<int[]> handlers = new ArrayList<>();
        int table = attribute + CODE + owner.s4(attribute + LENGTH);
        for (int count = owner.u2(table), at = table + 2; count > 0; count--, at += 8) {
            handlers.add(new int[] {owner.u2(at), owner.u2(at + 2), owner.u2(at + 4)});
        }
        return handlers;
    }
}
