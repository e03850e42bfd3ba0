package org.serialthreads.state;

import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.serialthreads.state.ClassFile.Variable;
import org.serialthreads.state.Value.Role;
import org.serialthreads.state.Value.Sort;

/** Finds the fields in which a front end keeps save states or their bytes. They are no part of a machine. */
final class StateStores {
    private static final String STATE = SaveState.class.getName();

    private final Set<Variable> filled = new HashSet<>();
    private final Set<Value> states = new HashSet<>();
    private final ArrayDeque<Value> pending = new ArrayDeque<>();

    /** It looks at the classes of these methods, and at those that have called for the capture. */
    StateStores(Collection<Routine> methods) {
        Set<ClassFile> classes = new LinkedHashSet<>();
        for (Routine method : methods) classes.add(method.owner);
        if (classes.isEmpty()) return;
        ClassFile first = classes.iterator().next();
        for (StackTraceElement caller : new Throwable().getStackTrace()) {
            if (Program.areKin(first.name, caller.getClassName())) classes.add(first.files.get(caller.getClassName()));
        }
        search(classes);
    }

    private StateStores(ClassFile type) {
        search(Collections.singleton(type));
    }

    /** As far as its own class tells. The field may be null. */
    static boolean isOne(Variable field) {
        return field != null && field.mayHoldData() && new StateStores(field.owner).has(field);
    }

    boolean has(Variable field) {
        return hasStateType(field, ClassFile.DEPTH);
    }

    /** Whether it is declared with states, or with a class that has nothing but those and plain values. */
    private boolean hasStateType(Variable field, int depth) {
        if (filled.contains(field)) return true;
        boolean hasStates = false;
        for (String part : field.genericType.replace('<', ';').split(";")) {
            int start = part.indexOf('L');
            if (start < 0) continue;
            String name = part.substring(start + 1).replace('/', '.');
            if (name.startsWith("java.util.function.")) return false;
            ClassFile type = field.owner.files.get(name);
            hasStates |= name.equals(STATE) || type != null && depth > 0 && isStore(type, depth - 1);
        }
        return hasStates;
    }

    private boolean isStore(ClassFile type, int depth) {
        boolean hasStates = false;
        for (Variable field : type.fields.values()) {
            if (field.is(Modifier.STATIC | Modifier.TRANSIENT) || !field.mayHoldData()) continue;
            if (!hasStateType(field, depth)) return false;
            hasStates = true;
        }
        return hasStates && type.parent() == null;
    }

    private void search(Collection<ClassFile> classes) {
        Set<Routine> scope = new LinkedHashSet<>();
        List<Routine> users = new ArrayList<>();
        for (ClassFile type : classes) {
            if (type == null || !type.usesStates()) continue;
            for (Routine method : type.methods.values()) {
                scope.add(method);
                for (Instruction each : method.references()) {
                    if (each.method() != null) scope.add(each.method());
                }
                if (method.callsSaveState()) users.add(method);
            }
        }
        if (users.isEmpty()) return;
        Flow flow = new Flow(scope);
        for (Routine user : users) {
            for (Value call : flow.of(user).libraryCalls) {
                if (call.at.owner.equals(STATE)) begin(call, flow);
            }
        }
        while (!pending.isEmpty()) follow(pending.remove(), flow);
    }

    private void begin(Value call, Flow flow) {
        if (!Descriptors.result(call.at.descriptor).equals("V")) add(call);
        if (!call.at.name.equals("write")) return;
        for (Value argument : call.linked(Role.INPUT)) addStream(argument, flow);
    }

    /** A stream that is made here, and those that it is made around. */
    private void addStream(Value stream, Flow flow) {
        for (Value origin : stream.localOrigins()) {
            if (origin.sort != Sort.MADE || !add(origin)) continue;
            for (Value call : flow.of(origin.method).libraryCalls) {
                List<Value> arguments = call.linked(Role.INPUT);
                if (!call.at.name.equals("<init>") || !call.at.owner.endsWith("OutputStream")) continue;
                for (int i = 0; i < arguments.size() && arguments.contains(origin); i++) addStream(arguments.get(i), flow);
            }
        }
    }

    private boolean add(Value value) {
        return states.add(value) && pending.add(value);
    }

    private void follow(Value value, Flow flow) {
        if (value.sort == Sort.FIELD) filled.add((Variable) value.key);
        for (Value sink : flow.linked(value, Role.SINK)) add(sink);
        for (Value holder : value.linked(Role.HOLDER)) {
            for (Value origin : holder.localOrigins()) {
                if (origin.at != null && origin.at.field() != null) filled.add(origin.at.field());
            }
        }
        if (value.method == null) return;
        for (Value call : flow.of(value.method).libraryCalls) {
            if (call.at.name.equals("toByteArray") && call.linked(Role.INPUT).contains(value)) add(call);
        }
    }
}
