package org.serialthreads.state;

import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.serialthreads.state.ClassFile.Variable;
import org.serialthreads.state.Value.Role;
import org.serialthreads.state.Value.Sort;

/** Tells from this build's code what constructors and static initialisers settle once and for all. */
final class Setup {
    enum Verdict {
        /** Code writes it later, or it has been given to the machine. */
        STATE,
        /** Only its initialiser writes it, and the same in every run. */
        TABLE,
        /** Only its initialiser is seen to write it, but it may differ from run to run. */
        UNSURE
    }

    /** Among the lengths of an array, it stands for those that are no constants. */
    static final Object COMPUTED = "one that is computed";
    /** What varies may depend on the whole program, and is followed only so far. */
    private static final int MOST_INPUTS = 500;

    /** What the arguments of a constructor are taken to be. */
    private enum Arguments { OF_THE_CALLS_SEEN, ANY, THE_SAME }

    private final Flow flow;
    private final Map<List<Object>, Inputs> inputs = new HashMap<>();
    /** For a method, the initialisers from which it runs. Null if anything else may call it. */
    private final Map<Routine, Set<Routine>> starts = new HashMap<>();

    /** It looks at these classes, and at all of the program's that they name. */
    Setup(Collection<ClassFile> known) {
        List<ClassFile> classes = new ArrayList<>(new LinkedHashSet<>(known));
        Set<Object> seen = new HashSet<>(classes);
        List<Routine> methods = new ArrayList<>();
        for (int i = 0; i < classes.size(); i++) {
            ClassFile user = classes.get(i);
            for (String name : user.namedClasses()) {
                ClassFile named = Program.areKin(user.name, name) ? user.files.get(name) : null;
                if (named != null && (named.access & ClassFile.SYNTHETIC) == 0 && seen.add(named)) classes.add(named);
            }
            for (Routine method : user.methods.values()) {
                if (method.isWritten() && seen.add(method)) methods.add(method);
            }
        }
        for (int i = 0; i < methods.size(); i++) {
            for (Instruction each : methods.get(i).references()) {
                Routine called = each.method();
                if (called != null && seen.contains(called.owner) && seen.add(called)) methods.add(called);
            }
        }
        flow = new Flow(methods);
    }

    /** Whether only the initialisers of its class assign it. */
    boolean isFixed(Variable field) {
        List<Value> assignments = flow.linked(flow.field(field), Role.SOURCE);
        if (field.is(Modifier.FINAL)) return true;
        for (Value assignment : assignments) {
            if (assignment.isForeign || !runsOnlyFor(field, assignment.method)) return false;
        }
        return !assignments.isEmpty();
    }

    /** What goes into a field. Unless {@code isFirm}, its object may be any of its class, made with any arguments. */
    Inputs inputs(Variable field, boolean isFirm) {
        return inputs(field, isFirm ? Arguments.OF_THE_CALLS_SEEN : Arguments.ANY);
    }

    /** Whether a field depends on nothing but the arguments of its object's constructor. */
    boolean isGiven(Variable field) {
        return !inputs(field, Arguments.THE_SAME).vary;
    }

    private Inputs inputs(Variable field, Arguments arguments) {
        List<Object> key = Arrays.asList(field, arguments);
        if (!inputs.containsKey(key)) inputs.put(key, new Inputs(flow.field(field), arguments));
        return inputs.get(key);
    }

    /** That of the array or collection which is so many elements deep in a fixed field. */
    Verdict judge(Variable field, int depth, Inputs inputs) {
        Aliases aliases = new Aliases(flow, flow.field(field), depth);
        boolean isStored = false, isCopied = false, isOpen = aliases.isGivenAway;
        for (Value write : aliases.writes) {
            if (write.sort == Sort.ESCAPE) return Verdict.STATE;
            isStored |= write.sort == Sort.STORE && startsOf(write.method) != null;
            isCopied |= write.sort != Sort.FILL;
            if (isFresh(write)) continue;
            if (!runsOnlyFor(field, write.method) || isForeign(field, write)) return Verdict.STATE;
            isOpen |= write.method.is(Modifier.PUBLIC) && !write.method.isInitialiser();
        }
        // If nothing fills it, then something that is not seen does.
        if (aliases.isLost || !isStored && !isCopied) return Verdict.STATE;
        return !inputs.vary && !isOpen ? Verdict.TABLE : isStored ? Verdict.UNSURE : Verdict.STATE;
    }

    /** Whether nothing writes to the arrays in a field once they are in there. */
    boolean isOnlyFilledAsMade(Variable field) {
        for (int depth = 0; field.descriptor.charAt(depth) == '['; depth++) {
            for (Value write : new Aliases(flow, flow.field(field), depth).writes) {
                if (!isFresh(write)) return false;
            }
        }
        return true;
    }

    /** The lengths that the array so many elements deep in a field is made with. Empty if no such code is seen. */
    Set<Object> lengths(Variable field, int depth) {
        Set<Object> lengths = new LinkedHashSet<>();
        boolean hasOthers = inputs(field, false).hasUnseenSource;
        for (Value origin : new Aliases(flow, flow.field(field), depth).origins) {
            if (origin.at.isCall() || origin.at.opcode == Instruction.NEW) {
                hasOthers = true;
                continue;
            }
            Value length = origin.linked(Role.INPUT).get(0);
            boolean isConstant = length.sort == Sort.PLAIN && length.at != null
                    && length.at.opcode == Instruction.CONSTANT && length.linked(Role.SOURCE).isEmpty();
            lengths.add(isConstant ? length.at.constant : COMPUTED);
        }
        if (hasOthers && !lengths.isEmpty()) lengths.add(COMPUTED);
        return lengths;
    }

    /** Whether it writes to what its method has just made. */
    static boolean isFresh(Value write) {
        for (Value origin : write.linked(Role.TARGET).get(0).localOrigins()) {
            if (origin.sort != Sort.MADE || !origin.linked(Role.SOURCE).isEmpty()) return false;
        }
        return true;
    }

    /** Whether a constructor writes to what another object of its class has. */
    private static boolean isForeign(Variable field, Value write) {
        for (Value origin : write.linked(Role.TARGET).get(0).localOrigins()) {
            if (origin.isForeign && origin.at.field() == field && write.method.isInitialiser()) return true;
        }
        return false;
    }

    private boolean runsOnlyFor(Variable field, Routine method) {
        Set<Routine> initialisers = startsOf(method);
        if (initialisers == null) return false;
        for (Routine start : initialisers) {
            boolean isOwn = field.is(Modifier.STATIC) ? start.name.equals("<clinit>") && start.owner == field.owner
                    : start.name.equals("<init>") && start.owner.isSubclassOf(field.owner);
            if (!isOwn) return false;
        }
        return true;
    }

    private Set<Routine> startsOf(Routine method) {
        if (!starts.containsKey(method)) starts.put(method, findStarts(method));
        return starts.get(method);
    }

    private Set<Routine> findStarts(Routine method) {
        Set<Routine> found = new HashSet<>(), seen = new HashSet<>();
        ArrayDeque<Routine> pending = new ArrayDeque<>();
        for (pending.add(method); !pending.isEmpty(); ) {
            Routine next = pending.remove();
            if (next.isInitialiser()) {
                found.add(next);
                continue;
            }
            if (flow.calls(next.key()).isEmpty()) return null;
            for (Value call : flow.calls(next.key())) {
                if (isCalledLater(call)) return null;
                if (seen.add(call.method)) pending.add(call.method);
            }
        }
        return found.isEmpty() ? null : found;
    }

    private static boolean isConstructor(Object key) {
        return key instanceof Routine && ((Routine) key).isInitialiser();
    }

    private boolean isCalledLater(Value call) {
        return call.sort == Sort.OBJECT && !flow.runAtOnce.contains(call);
    }

    /** All that a value is computed from. */
    final class Inputs {
        /** Whether it may differ between two runs of this build. */
        boolean vary;
        /** Whether it depends on what a constructor is given. */
        boolean hasArguments;
        /** Whether code that is not seen may be what gives it. */
        boolean hasUnseenSource;
        /** The classes whose objects are made for it. */
        final Set<String> made = new HashSet<>();

        private final Arguments arguments;
        /** What has been met, outside any call and inside one. There, the call's arguments stand for the parameters. */
        private final Set<Value> outside = new HashSet<>(), inside = new HashSet<>();
        private final ArrayDeque<Value> pendingOutside = new ArrayDeque<>(), pendingInside = new ArrayDeque<>();

        private Inputs(Value start, Arguments arguments) {
            this.arguments = arguments;
            add(start, false);
            while (!pendingOutside.isEmpty() || !pendingInside.isEmpty()) {
                if (vary && outside.size() + inside.size() > MOST_INPUTS) {
                    hasArguments = hasUnseenSource = true;
                    return;
                }
                boolean isInside = pendingOutside.isEmpty();
                visit((isInside ? pendingInside : pendingOutside).remove(), isInside);
            }
        }

        private void add(Value value, boolean isInside) {
            if ((isInside ? inside : outside).add(value)) (isInside ? pendingInside : pendingOutside).add(value);
        }

        private void addAll(List<Value> values, boolean isInside) {
            for (Value value : values) add(value, isInside);
        }

        private void visit(Value value, boolean isInside) {
            if (value.isThis || value.sort == Sort.PARAMETER && isInside) return;
            if (value.sort == Sort.PARAMETER && isConstructor(value.key) && arguments == Arguments.THE_SAME) return;
            if (value.sort == Sort.OUTSIDE || value.sort == Sort.ESCAPE) vary = true;
            if (value.sort == Sort.PARAMETER) checkCallers(value.key);
            if (value.sort == Sort.FIELD) checkAssignments(value);
            if (value.sort == Sort.OBJECT && value.at.opcode == Instruction.NEW) made.add(value.at.owner);
            if (value.sort == Sort.MADE && !vary) addWrites(value, isInside);
            if (value.at != null) addAll(flow.of(value.method).conditionsOf(value.at), isInside);
            boolean staysInside = value.sort == Sort.RESULT || isInside && value.sort != Sort.FIELD;
            for (Role role : new Role[] {Role.SOURCE, Role.INPUT, Role.CONTAINER, Role.STORED}) {
                addAll(flow.linked(value, role), staysInside);
            }
        }

        private void checkCallers(Object key) {
            hasArguments |= isConstructor(key);
            hasUnseenSource |= flow.calls(key).isEmpty() || isConstructor(key) && arguments == Arguments.ANY;
            vary |= hasUnseenSource;
            for (Value call : flow.calls(key)) vary |= isCalledLater(call) || startsOf(call.method) == null;
        }

        private void checkAssignments(Value field) {
            Variable variable = (Variable) field.key;
            hasUnseenSource |= flow.linked(field, Role.SOURCE).isEmpty() && !variable.is(Modifier.FINAL);
            vary |= !isFixed(variable);
        }

        private void addWrites(Value made, boolean isInside) {
            if (made.at.isCall() && Descriptors.result(made.at.descriptor).length() == 1) return;
            Aliases aliases = new Aliases(flow, made, 0);
            vary |= aliases.isLost;
            for (Value write : aliases.writes) {
                boolean isHere = write.method == made.method;
                if (!(isHere && isFresh(write)) && startsOf(write.method) == null) {
                    vary = true;
                    continue;
                }
                add(write, isInside && isHere);
                if (!isHere && !write.method.isInitialiser()) addAll(flow.calls(write.method.key()), false);
            }
        }
    }
}
