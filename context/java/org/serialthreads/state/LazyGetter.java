package org.serialthreads.state;

import java.lang.reflect.Modifier;
import java.util.List;
import org.serialthreads.state.ClassFile.Variable;

/** Recognises the getter of a singleton that is made on its first use. What that does then is initialisation. */
final class LazyGetter {
    private LazyGetter() {}

    /** The static field that a method gives, and fills if it is null. Null if the method does anything else. */
    static Variable fieldOf(Routine method) {
        if (!method.is(Modifier.STATIC) || !method.descriptor.startsWith("()L") || method.references().isEmpty()) return null;
        Variable field = method.references().get(0).field();
        if (field == null || field.owner != method.owner || !method.descriptor.equals("()" + field.descriptor)) return null;
        List<Instruction> code = method.code();
        if (code.get(0).opcode != Instruction.GET_STATIC) return null;
        int position = 1;
        while (onlyMoves(code.get(position))) position++;
        Instruction test = code.get(position);
        if (test.opcode != Instruction.IF_NULL && test.opcode != Instruction.IF_NOT_NULL) return null;
        boolean isFilled = false;
        for (Instruction each : method.references()) {
            boolean runsIfNull = test.opcode == Instruction.IF_NULL ? each.offset >= test.targets[0]
                    : each.offset > test.offset && each.offset < test.targets[0];
            if (each.opcode == Instruction.PUT_STATIC && each.field() != field) return null;
            if (!runsIfNull && (each.opcode != Instruction.GET_STATIC || each.field() != field)) return null;
            isFilled |= each.opcode == Instruction.PUT_STATIC;
        }
        return isFilled ? field : null;
    }

    private static boolean onlyMoves(Instruction each) {
        return each.opcode == Instruction.STORE_REFERENCE || each.opcode == Instruction.LOAD_REFERENCE
                || each.opcode == Instruction.DUP;
    }
}
