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
import org.serialthreads.state.Value.Sort;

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
            Value value = pending.remove();
            if (!met.add(value) || cannotChange(value)) continue;
            if (value.hasAssignedField) return true;
            for (Value write : value.linked(Role.WRITE)) {
                // That one only stands for the making of what the library gives.
                if (write.sort != Sort.COPY || write.at != value.at) return true;
            }
            for (Role role : new Role[] {Role.SINK, Role.ELEMENT, Role.MEMBER}) pending.addAll(flow.linked(value, role));
        }
        return false;
    }

    /** A number goes to too many places to be followed, and what a field of the machine holds is saved anyway. */
    private static boolean cannotChange(Value value) {
        if (value.sort == Sort.FIELD) return !((Variable) value.key).is(Modifier.STATIC);
        Instruction at = value.at;
        if (at == null || value.sort == Sort.PLAIN && value.linked(Role.CONTAINER).isEmpty()) return false;
        if (at.opcode >= Instruction.LOAD_ELEMENT && at.opcode < Instruction.STORE) {
            return at.opcode != Instruction.LOAD_ELEMENT + Instruction.LOAD_REFERENCE - Instruction.LOAD;
        }
        String type = at.isFieldAccess() ? at.descriptor : at.isCall() ? Descriptors.result(at.descriptor) : "[";
        return value.method.owner.holdsImmutable(type, DEPTH);
    }

    /** Whether initialising a class early makes no difference, since that concerns only its own fields. */
    static boolean initialisesAlone(ClassFile type) {
        if (type.parent() != null && !initialisesAlone(type.parent())) return false;
        List<Routine> methods = new ArrayList<>();
        if (type.methods.containsKey("<clinit>()V")) methods.add(type.methods.get("<clinit>()V"));
        for (int i = 0; i < methods.size(); i++) {
            for (Instruction each : methods.get(i).code()) {
                if (hasFurtherEffect(each, type)) return false;
                Routine called = each.opcode == Instruction.LAMBDA ? null : each.method();
                if (called == null || methods.contains(called)) continue;
                if (!called.hasCode() || called.owner != type && called.owner.methods.containsKey("<clinit>()V")) {
                    return false;
                }
                methods.add(called);
            }
        }
        return true;
    }

    private static boolean hasFurtherEffect(Instruction each, ClassFile type) {
        if (each.opcode == Instruction.THROW || each.opcode == Instruction.DIVIDE) return true;
        if (each.opcode == Instruction.GET_STATIC || each.opcode == Instruction.PUT_STATIC) {
            return each.field() == null || each.field().owner != type;
        }
        if (!each.isCall() || each.method() != null) return false;
        return !each.owner.startsWith("java.") && !each.owner.startsWith("[") || LibraryCall.isOutside(each);
    }
}
