package org.serialthreads.state;

import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.serialthreads.state.ClassFile.Variable;
import org.serialthreads.state.Value.Role;

/** Tells which static fields the code of a {@link Reach} changes. */
final class StaticWrites {
    /** The library's classes that compute something, and have forgotten all after {@code reset}. */
    private static final String[] SCRATCH = {"Ljava/util/zip/", "Ljava/util/regex/Matcher;"};

    /** What the machine does to an object and to all that this holds. What it calls may be overridden, or abstract. */
    private enum Use { READS, CALLS, CALLS_UNSEEN, WRITES }

    private final Reach reach;
    /** By field, by enum, and by the class of a lambda. */
    private final Map<Object, Use> uses = new HashMap<>();
    private Flow flow;
    private StateStores stores;

    StaticWrites(Reach reach) {
        this.reach = reach;
    }

    /** Whether it assigns a field, or writes to anything that this holds. */
    synchronized boolean changes(Variable field) {
        return useOf(field).compareTo(Use.CALLS) > 0;
    }

    /** Whether that depends on the classes of the objects which the field holds. */
    synchronized boolean callsInto(Variable field) {
        return useOf(field) == Use.CALLS || useOf(field) == Use.CALLS_UNSEEN;
    }

    /** Whether a lambda writes to one of the so many variables that it has captured. */
    synchronized boolean changesCaptured(Class<?> lambda, int count) {
        if (!uses.containsKey(lambda)) {
            // One that calls the library has no code to tell.
            boolean writes = count > 0 && Lambdas.targetsOf(lambda).isEmpty();
            for (Routine target : Lambdas.targetsOf(lambda)) {
                for (int i = 0; i < count; i++) {
                    Value captured = flow().parameter(i == 0 ? target : target.key(), i);
                    writes |= !target.hasCode() || useOf(captured).compareTo(Use.CALLS) > 0;
                }
            }
            uses.put(lambda, writes ? Use.WRITES : Use.READS);
        }
        return uses.get(lambda) == Use.WRITES;
    }

    private Flow flow() {
        if (flow == null) flow = new Flow(reach.all);
        return flow;
    }

    private boolean holdsStates(Variable field) {
        if (stores == null) stores = new StateStores(reach.all);
        return stores.has(field);
    }

    private Use useOf(Variable field) {
        if (!uses.containsKey(field)) {
            Use use = findUse(field);
            uses.put(field, use != Use.READS && holdsStates(field) ? Use.READS : use);
        }
        return uses.get(field);
    }

    private Use findUse(Variable field) {
        if (reach.assigned.contains(field) || reach.lazy.contains(field) && reach.named.contains(field)) return Use.WRITES;
        if (!field.mayHoldData() || isScratch(field)) return Use.READS;
        if (field.descriptor.endsWith("Iterator;") && reach.named.contains(field)) return Use.WRITES;
        return field.is(ClassFile.ENUM) ? useOfEnum(field.owner) : useOf(flow().field(field));
    }

    /** Its constants can be had without naming them, as from {@code values}. */
    private Use useOfEnum(ClassFile type) {
        if (!uses.containsKey(type)) {
            uses.put(type, Use.READS);
            for (Variable field : reach.named) {
                if (field.is(Modifier.STATIC | Modifier.TRANSIENT) || !field.owner.isSubclassOf(type)) continue;
                if (useOf(field).compareTo(uses.get(type)) > 0) uses.put(type, useOf(field));
            }
        }
        return uses.get(type);
    }

    private Use useOf(Value start) {
        Use found = Use.READS;
        Set<Value> met = new HashSet<>();
        ArrayDeque<Value> pending = new ArrayDeque<>();
        for (pending.add(start); !pending.isEmpty(); ) {
            Value part = pending.remove();
            if (met.contains(part) || cannotChange(part)) continue;
            Aliases aliases = new Aliases(flow, part, 0);
            if (aliases.isLost) return Use.WRITES;
            for (Value write : aliases.writes) {
                if (!write.isLasting && (!runs(write) || Setup.isFresh(write))) continue;
                if (write.at.method() == null || write.at.method().hasCode()) return Use.WRITES;
                found = Use.CALLS_UNSEEN;
            }
            for (Value use : aliases.uses) {
                if (!met.add(use)) continue;
                for (Value assignment : use.linked(Role.ASSIGNMENT)) {
                    if (runs(assignment)) return Use.WRITES;
                }
                for (Value call : use.linked(Role.DISPATCH)) {
                    if (found == Use.READS && (runs(call) || call.at.opcode == Instruction.LAMBDA)) found = Use.CALLS;
                }
                pending.addAll(use.linked(Role.ELEMENT));
                pending.addAll(use.linked(Role.MEMBER));
            }
        }
        return found;
    }

    private boolean runs(Value value) {
        return reach.runs(value.method);
    }

    /** A number goes to too many places to be followed. */
    private boolean cannotChange(Value part) {
        Instruction at = part.at;
        if (at == null || at.isCall()) return false;
        if (at.field() != null) return !at.field().mayHoldData() || holdsStates(at.field());
        if (at.isFieldAccess()) return LibraryMethods.isValue(at.descriptor);
        return at.opcode != Instruction.LOAD_ELEMENT + Instruction.LOAD_REFERENCE - Instruction.LOAD;
    }

    /** Whether each method that uses it resets it first, and keeps it to itself. */
    private boolean isScratch(Variable field) {
        if (!Kinds.startsWith(field.descriptor, SCRATCH)) return false;
        Aliases aliases = new Aliases(flow(), flow().field(field), 0);
        Map<Routine, Integer> resets = new HashMap<>();
        for (Value write : aliases.writes) {
            if (write.sort == Value.Sort.ESCAPE) return false;
            boolean isReset = "reset".equals(write.at.name) && flow.of(write.method).conditionsOf(write.at).isEmpty();
            if (isReset) resets.merge(write.method, write.at.offset, Math::min);
        }
        Set<Routine> begun = new HashSet<>();
        for (Value use : aliases.uses) {
            if (use.at == null || !runs(use)) continue;
            if (!resets.containsKey(use.method)) return false;
            // Only the read for the reset itself comes before that.
            if (use.at.field() == field && use.at.offset < resets.get(use.method) && !begun.add(use.method)) return false;
        }
        return true;
    }
}
