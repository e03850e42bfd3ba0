package org.serialthreads.state;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.serialthreads.state.ClassFile.Variable;
import org.serialthreads.state.Value.Role;
import org.serialthreads.state.Value.Sort;

/**
 * Where values go in some methods of the program. A field has one value for all objects, and a parameter one for all
 * calls. A method is looked at only when a question gets to it.
 */
final class Flow {
    /** By field and by {@link Routine#key}, the methods that name it. */
    private final Map<Object, List<Routine>> users = new HashMap<>();
    /** By key, the methods that have code for it, or that make a lambda for it. */
    private final Map<Object, List<Routine>> bodies = new HashMap<>();
    /** By field its value, and by key the result and then the parameters. A receiver goes by its method. */
    private final Map<Object, List<Value>> shared = new HashMap<>();
    private final Map<Object, List<Value>> calls = new HashMap<>();
    private final Map<Routine, MethodFlow> methods = new HashMap<>();
    private final Set<Object> opened = new HashSet<>();
    /** The lambdas that only run before the library's method that gets them returns. */
    final Set<Value> runAtOnce = new HashSet<>();

    Flow(Collection<Routine> scope) {
        for (Routine method : scope) {
            if (method.hasCode()) add(bodies, method.key(), method);
            for (Instruction each : method.references()) {
                if (each.isCall()) add(users, each.key(), method);
                else if (each.field() != null) add(users, each.field(), method);
                if (each.implemented != null) add(bodies, each.implemented, method);
                if (!each.isCall() || !LibraryCall.takesFunction(each)) continue;
                for (String callback : LibraryCall.CALLBACKS) add(users, callback, method);
            }
        }
    }

    private static <T> void add(Map<Object, List<T>> map, Object key, T value) {
        List<T> values = map.get(key);
        if (values == null) map.put(key, values = new ArrayList<>());
        if (values.isEmpty() || values.get(values.size() - 1) != value) values.add(value);
    }

    private static <T> List<T> get(Map<Object, List<T>> map, Object key) {
        return map.getOrDefault(key, Collections.emptyList());
    }

    boolean hasCodeFor(Object key) {
        return bodies.containsKey(key);
    }

    /** The methods whose {@code this} the receiver of a call may be. */
    List<Routine> targetsOf(Instruction call) {
        List<Routine> targets = new ArrayList<>();
        for (Routine method : get(bodies, call.key())) {
            ClassFile named = method.owner.files.get(call.owner);
            // A subclass may implement an interface with a method that it inherits.
            boolean isRelated = named == null || Modifier.isInterface(named.access | method.owner.access)
                    || method.owner.isSubclassOf(named) || method == call.method();
            if (isRelated && !method.is(Modifier.STATIC) && method.key().equals(call.key())) targets.add(method);
        }
        return targets;
    }

    Value field(Variable field) {
        return shared(field, 0);
    }

    Value result(Object key) {
        return shared(key, 0);
    }

    Value parameter(Object key, int index) {
        return shared(key, index + 1);
    }

    private Value shared(Object key, int position) {
        for (int count = get(shared, key).size(); count <= position; count++) {
            Value value = new Value(key instanceof Variable ? Sort.FIELD : count == 0 ? Sort.RESULT : Sort.PARAMETER,
                    null, null);
            value.key = key;
            value.index = count - 1;
            add(shared, key, value);
        }
        return shared.get(key).get(position);
    }

    void addCall(Object key, Value site) {
        add(calls, key, site);
    }

    /** The places that call it, or make a lambda of it. */
    List<Value> calls(Object key) {
        open(key);
        return get(calls, key);
    }

    List<Value> linked(Value value, Role role) {
        if (value.key != null) open(value.key);
        return value.linked(role);
    }

    MethodFlow of(Routine method) {
        MethodFlow flow = methods.get(method);
        if (flow == null) methods.put(method, flow = new MethodFlow(this, method));
        return flow;
    }

    private void open(Object key) {
        if (!opened.add(key)) return;
        if (key instanceof Routine) open(((Routine) key).key());
        for (Routine method : get(users, key)) of(method);
        for (Routine method : get(bodies, key)) of(method);
    }
}
