package org.serialthreads.state;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Hashes of code, without its lines, its names of locals and the numbers of its lambdas and anonymous classes. Files
 * hold them, so nothing here may change its result.
 */
final class CodeHash {
    /** How many lambdas or anonymous classes inside each other are told apart by their code. */
    private static final int MOST_NESTING = 3;

    private CodeHash() {}

    /** The finaliser of SplitMix64, over both values. */
    static long mix(long hash, long value) {
        long bits = Long.rotateLeft(hash, 23) + 0x9E3779B97F4A7C15L ^ value;
        bits = (bits ^ bits >>> 30) * 0xBF58476D1CE4E5B9L;
        bits = (bits ^ bits >>> 27) * 0x94D049BB133111EBL;
        return bits ^ bits >>> 31;
    }

    static long of(String text) {
        long hash = 0xCBF29CE484222325L;
        for (int i = 0; i < text.length(); i++) hash = (hash ^ text.charAt(i)) * 0x100000001B3L;
        return hash;
    }

    /** Without its slot, its targets and the code that it names. */
    static long of(Instruction each) {
        long hash = each.opcode;
        if (each.constant instanceof Integer) hash = mix(hash, (Integer) each.constant);
        else if (each.constant != null) hash = mix(hash, of(each.constant.toString()));
        // Compilers differ in which class they name for a member of an object.
        boolean namesClass = each.name == null || each.name.equals("<init>") || each.opcode == Instruction.CALL_STATIC
                || each.opcode == Instruction.GET_STATIC || each.opcode == Instruction.PUT_STATIC;
        if (each.owner != null && namesClass) hash = mix(hash, of(Descriptors.unnumbered(each.owner)));
        if (each.name == null || each.name.startsWith("val$")) return hash;
        return mix(mix(hash, of(Descriptors.unnumbered(each.name))), of(Descriptors.unnumbered(each.descriptor)));
    }

    static long of(Routine method) {
        return of(method, 0);
    }

    private static long of(Routine method, int nesting) {
        List<Instruction> code = method.code();
        Map<Integer, Integer> positions = new HashMap<>();
        for (int i = 0; i < code.size(); i++) positions.put(code.get(i).offset, i);
        long hash = 0;
        for (Instruction each : code) {
            hash = mix(mix(hash, of(each)), each.operand);
            for (int target : each.targets) hash = mix(hash, positions.get(target));
            if (nesting == MOST_NESTING) continue;
            if (each.opcode == Instruction.NEW && Names.number(each.owner) >= 0) {
                hash = mix(hash, ofAnonymous(method.owner.files.get(each.owner), nesting + 1));
            } else if (each.method() != null && Names.number(each.name) >= 0) {
                hash = mix(hash, of(each.method(), nesting + 1));
            }
        }
        return hash;
    }

    /** Its methods and its own fields. Compilers differ in the constructor, so only the constants of that count. */
    static long ofAnonymous(ClassFile type, int nesting) {
        if (type == null) return 0;
        long hash = 0;
        for (ClassFile.Variable field : new TreeMap<>(type.fields).values()) {
            if (!field.is(ClassFile.SYNTHETIC)) hash = mix(hash, of(field.name));
        }
        for (Routine method : new TreeMap<>(type.methods).values()) {
            if (method.is(ClassFile.SYNTHETIC)) continue;
            if (!method.isInitialiser()) hash = mix(mix(hash, of(method.name)), of(method, nesting));
            for (int i = 0; method.isInitialiser() && i < method.code().size(); i++) {
                if (method.code().get(i).constant != null) hash = mix(hash, of(method.code().get(i)));
            }
        }
        return hash;
    }

    /**
     * All that sets up the objects of a class, or else its static fields: the initialisers, what those call, the
     * initialisers of the static fields that they read, and the methods that give a field another array.
     */
    static long ofSetup(ClassFile type, boolean isStatic) {
        List<Routine> methods = new ArrayList<>();
        Set<Routine> seen = new HashSet<>();
        long hash = 0;
        for (ClassFile owner = type; owner != null; owner = isStatic ? null : owner.parent()) {
            for (Routine method : owner.methods.values()) {
                if (method.is(ClassFile.SYNTHETIC)) continue;
                if (method.name.equals(isStatic ? "<clinit>" : "<init>") && seen.add(method)) methods.add(method);
                else if (replacesArray(method, isStatic)) hash += method.hash();
            }
        }
        for (int i = 0; i < methods.size(); i++) {
            Routine method = methods.get(i);
            // A sum, since the order of the methods is of no account.
            hash += method.hash();
            for (Instruction each : method.references()) {
                Routine used = usedBy(each, type);
                if (used != null && Program.areKin(type.name, used.owner.name) && seen.add(used)) methods.add(used);
            }
        }
        return hash;
    }

    /** The array of constants that an initialiser gives a field, or 0 if it gives it anything else. */
    static long ofLiteral(ClassFile.Variable field) {
        long hash = 0;
        for (Routine method : field.owner.methods.values()) {
            for (int i = 0; method.isInitialiser() && i < method.code().size(); i++) {
                Instruction each = method.code().get(i);
                boolean assigns = each.opcode == Instruction.PUT_STATIC || each.opcode == Instruction.PUT_FIELD;
                if (!assigns || each.field() != field) continue;
                long literal = ofLiteralBefore(method.code(), i);
                if (literal == 0) return 0;
                hash += literal;
            }
        }
        return hash;
    }

    private static long ofLiteralBefore(List<Instruction> code, int end) {
        long hash = 0;
        // Each of its elements is the copy of its array, an index, a value and a store.
        for (int i = end - 1, openElements = 0; i > 0; i--) {
            int opcode = code.get(i).opcode;
            hash = mix(hash, of(code.get(i)));
            if (opcode >= Instruction.STORE_ELEMENT && opcode < Instruction.POP) {
                openElements++;
            } else if (opcode == Instruction.DUP) {
                openElements--;
            } else if (opcode == Instruction.NEW_ARRAY || opcode == Instruction.NEW_REFERENCES) {
                if (openElements == 0) return i == end - 1 ? 0 : hash;
            } else if (opcode > Instruction.WIDE_CONSTANT) {
                return 0;
            }
        }
        return 0;
    }

    private static Routine usedBy(Instruction each, ClassFile type) {
        if (each.opcode == Instruction.GET_STATIC && each.field() != null) {
            return each.field().owner.methods.get("<clinit>()V");
        }
        if (each.method() == null) return null;
        Routine override = each.method().key() instanceof String ? type.method(each.method().signature) : null;
        return override != null && type.isSubclassOf(each.method().owner) ? override : each.method();
    }

    private static boolean replacesArray(Routine method, boolean isStatic) {
        for (Instruction each : method.references()) {
            int opcode = isStatic ? Instruction.PUT_STATIC : Instruction.PUT_FIELD;
            if (each.opcode == opcode && each.descriptor.startsWith("[")) return true;
        }
        return false;
    }
}
