package org.serialthreads.state;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.serialthreads.state.Value.Role;
import org.serialthreads.state.Value.Sort;

/** Follows an array or a collection back to where it is made, and from there to all that is done with it. */
final class Aliases {
    /** Anything that lies deeper in containers counts as written. */
    static final int MOST_DEPTH = 6;
    /** The bits of a step, below its depth. A seeking one follows a container that the object is known to be in. */
    private static final int BACK = 1, SEEKING = 2, DEEPER = 4;

    final Set<Value> origins = new LinkedHashSet<>(), writes = new LinkedHashSet<>();
    /** The values that it may be. */
    final Set<Value> uses = new LinkedHashSet<>();
    /** Whether a method gives it to callers that are not known, and whether it could not be followed. */
    boolean isGivenAway, isLost;

    private final Flow flow;
    private final Map<Value, Integer> seen = new HashMap<>();
    private final ArrayDeque<Value> values = new ArrayDeque<>();
    private final Ints steps = new Ints();

    /** The object is so many elements deep in the value. */
    Aliases(Flow flow, Value start, int depth) {
        this.flow = flow;
        add(start, depth * DEEPER | BACK | SEEKING);
        while (!values.isEmpty()) {
            Value value = values.removeFirst();
            int step = steps.removeFirst();
            if ((step & BACK) != 0) back(value, step);
            else forward(value, step);
        }
    }

    private void add(Value value, int step) {
        isLost |= step / DEEPER > MOST_DEPTH;
        int before = seen.getOrDefault(value, 0);
        if (isLost || (before & 1 << step) != 0) return;
        seen.put(value, before | 1 << step);
        values.add(value);
        steps.add(step);
    }

    private void addAll(Value value, Role role, int step) {
        for (Value other : flow.linked(value, role)) add(other, step);
    }

    private void back(Value value, int step) {
        if (step < DEEPER && value.sort == Sort.MADE) origins.add(value);
        addAll(value, Role.SOURCE, step);
        addAll(value, Role.CONTAINER, step + DEEPER);
        add(value, step < DEEPER ? 0 : step & ~BACK);
    }

    private void forward(Value value, int step) {
        if (step < DEEPER) uses.add(value);
        addAll(value, Role.SINK, step);
        addAll(value, Role.HOLDER, (step + DEEPER | BACK) & ~SEEKING);
        if (step >= DEEPER) addAll(value, Role.ELEMENT, step - DEEPER);
        // A record has its accessors whether or not anything needs them.
        boolean mayBeReturned = value.method != null && !value.method.owner.superclass.equals("java.lang.Record");
        for (Value sink : value.linked(Role.SINK)) {
            isGivenAway |= mayBeReturned && sink.sort == Sort.RESULT && flow.calls(sink.key).isEmpty();
        }
        for (Value write : value.linked(Role.WRITE)) {
            if (step < DEEPER || write.sort == Sort.ESCAPE) writes.add(write);
            else if ((step & SEEKING) != 0) addAll(write, Role.STORED, step - DEEPER | BACK);
        }
    }
}
