package org.serialthreads.state;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.serialthreads.state.ClassFile.Variable;

/** Tells whether initialising a class early makes no difference, since that concerns only its own fields. */
final class EarlyInitialisation {
    private EarlyInitialisation() {}

    static boolean isHarmless(ClassFile type) {
        return isHarmless(type, new HashSet<>());
    }

    private static boolean isHarmless(ClassFile type, Set<ClassFile> begun) {
        if (type == null || !begun.add(type)) return true;
        List<Routine> methods = new ArrayList<>();
        if (type.methods.containsKey("<clinit>()V")) methods.add(type.methods.get("<clinit>()V"));
        for (int i = 0; i < methods.size(); i++) {
            for (Instruction each : methods.get(i).code()) {
                if (hasFurtherEffect(each, type)) return false;
                Routine called = each.opcode == Instruction.LAMBDA ? null : each.method();
                ClassFile used = called != null ? called.owner : each.field() != null ? each.field().owner : null;
                if (called != null && !called.hasCode() || !isHarmless(used, begun)) return false;
                if (called != null && !methods.contains(called)) methods.add(called);
            }
        }
        return isHarmless(type.parent(), begun);
    }

    private static boolean hasFurtherEffect(Instruction each, ClassFile type) {
        if (each.opcode == Instruction.THROW || each.opcode == Instruction.DIVIDE) return true;
        if (each.opcode == Instruction.GET_STATIC || each.opcode == Instruction.PUT_STATIC) {
            Variable field = each.field();
            if (field == null) return each.owner.equals("java.lang.System");
            return field.owner != type && (!field.is(Modifier.FINAL) || field.mayHoldData());
        }
        if (!each.isCall() || each.method() != null) return false;
        return !each.owner.startsWith("java.") && !each.owner.startsWith("[") || LibraryMethods.isOutside(each);
    }
}
