package org.serialthreads.state;

import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.serialthreads.state.ClassFile.Variable;
import org.serialthreads.state.Value.Role;

/** The code that the objects of a class can run, and the static fields that this uses. */
final class Reach {
    private static final ClassValue<Reach> OF_CLASSES = new ClassValue<Reach>() {
        @Override
        protected Reach computeValue(Class<?> type) {
            return new Reach(type);
        }
    };
    /** How many classes inside each other are looked into, to see that a constant cannot change. */
    private static final int DEPTH = 3;

    /** Those that it reads or assigns. */
    final Set<Variable> statics = new LinkedHashSet<>();

    private final String name;
    private final List<Routine> methods = new ArrayList<>();
    private final Set<Object> seen = new HashSet<>();
    private final Map<Variable, Boolean> changed = new HashMap<>();
    private Flow flow;

    private Reach(Class<?> type) {
        name = type.getName();
        if (Lambdas.isLambda(type) || Lambdas.isWoven(type)) {
            for (Routine target : Lambdas.targetsOf(type)) add(target);
        } else {
            addMethods(ClassFiles.of(type), true);
        }
        for (int i = 0; i < methods.size(); i++) follow(methods.get(i));
    }

    static Reach of(Class<?> type) {
        return OF_CLASSES.get(type);
    }

    private void addMethods(ClassFile type, boolean withStatic) {
        if (type == null || !seen.add(type)) return;
        for (Routine method : type.methods.values()) {
            boolean isEntry = !method.is(Modifier.STATIC) || withStatic && !method.name.equals("main");
            if (isEntry && method.isWritten() && !method.isInitialiser() && !method.is(Modifier.PRIVATE)) add(method);
        }
        for (String parent : type.supertypes) addMethods(type.files.get(parent), false);
    }

    private void add(Routine method) {
        if (method == null || !Program.areKin(name, method.owner.name) || !seen.add(method)) return;
        // What saves and loads the machine is no part of it.
        for (Instruction each : method.references()) {
            if (each.owner.equals(SaveState.class.getName())) return;
        }
        methods.add(method);
    }

    private void follow(Routine method) {
        for (Instruction each : method.references()) {
            if (each.isCall()) add(each.method());
            if ("<init>".equals(each.name)) addMethods(method.owner.files.get(each.owner), false);
            if (each.opcode != Instruction.GET_STATIC && each.opcode != Instruction.PUT_STATIC) continue;
            Variable field = each.field();
            if (field == null || field.is(Modifier.TRANSIENT | ClassFile.SYNTHETIC)) continue;
            if (!Program.areKin(name, field.owner.name) || Kinds.holdsOnlyWiring(field.descriptor)) continue;
            statics.add(field);
            if (each.opcode == Instruction.PUT_STATIC) changed.put(field, true);
        }
    }

    /** Whether it assigns one of its {@link #statics}, or writes to anything that this holds. */
    synchronized boolean changes(Variable field) {
        if (!changed.containsKey(field)) changed.put(field, mayHoldData(field) && writesThrough(field));
        return changed.get(field);
    }

    private static boolean mayHoldData(Variable field) {
        return !field.owner.holdsImmutable(field.descriptor, DEPTH);
    }

    private boolean writesThrough(Variable field) {
        if (flow == null) flow = new Flow(methods);
        Set<Value> met = new HashSet<>();
        ArrayDeque<Value> pending = new ArrayDeque<>();
        for (pending.add(flow.field(field)); !pending.isEmpty(); ) {
            Value part = pending.remove();
            if (met.contains(part) || cannotChange(part)) continue;
            Aliases aliases = new Aliases(flow, part, 0);
            if (aliases.isLost) return true;
            for (Value write : aliases.writes) {
                if (!Setup.isFresh(write)) return true;
            }
            for (Value use : aliases.uses) {
                if (!met.add(use)) continue;
                if (use.hasAssignedField) return true;
                pending.addAll(use.linked(Role.ELEMENT));
                pending.addAll(use.linked(Role.MEMBER));
            }
        }
        return false;
    }

    /** A number goes to too many places to be followed. */
    private static boolean cannotChange(Value part) {
        Instruction at = part.at;
        if (at == null || at.isCall()) return false;
        if (at.isFieldAccess()) return part.method.owner.holdsImmutable(at.descriptor, DEPTH);
        return at.opcode != Instruction.LOAD_ELEMENT + Instruction.LOAD_REFERENCE - Instruction.LOAD;
    }

    /** Whether initialising a class early makes no difference, since that concerns only its own fields. */
    static boolean initialisesAlone(ClassFile type) {
        return initialisesAlone(type, new HashSet<>());
    }

    private static boolean initialisesAlone(ClassFile type, Set<ClassFile> begun) {
        if (type == null || !begun.add(type)) return true;
        List<Routine> methods = new ArrayList<>();
        if (type.methods.containsKey("<clinit>()V")) methods.add(type.methods.get("<clinit>()V"));
        for (int i = 0; i < methods.size(); i++) {
            for (Instruction each : methods.get(i).code()) {
                if (hasFurtherEffect(each, type)) return false;
                Routine called = each.opcode == Instruction.LAMBDA ? null : each.method();
                ClassFile used = called != null ? called.owner : each.field() != null ? each.field().owner : null;
                if (called != null && !called.hasCode() || !initialisesAlone(used, begun)) return false;
                if (called != null && !methods.contains(called)) methods.add(called);
            }
        }
        return initialisesAlone(type.parent(), begun);
    }

    private static boolean hasFurtherEffect(Instruction each, ClassFile type) {
        if (each.opcode == Instruction.THROW || each.opcode == Instruction.DIVIDE) return true;
        if (each.opcode == Instruction.GET_STATIC || each.opcode == Instruction.PUT_STATIC) {
            Variable field = each.field();
            if (field == null) return each.owner.equals("java.lang.System");
            return field.owner != type && (!field.is(Modifier.FINAL) || mayHoldData(field));
        }
        if (!each.isCall() || each.method() != null) return false;
        return !each.owner.startsWith("java.") && !each.owner.startsWith("[") || LibraryCall.isOutside(each);
    }
}
