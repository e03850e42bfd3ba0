package org.serialthreads.state;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.serialthreads.state.ClassFile.Variable;

/** The code still uses a field that has moved, so its value must not be dropped as a removed one's is. */
final class MovedStatics {
    private MovedStatics() {}

    /** Throws if a saved field is gone, and a static one of its name is new. So it does if one is static no more. */
    static void refuse(Matching matching, Capture target) {
        Graph saved = matching.saved;
        Map<String, List<Integer>> gone = new HashMap<>();
        Set<Shape> seen = new HashSet<>();
        for (int node = Graph.ROOTS; node < saved.size; node++) {
            Shape shape = saved.shapes[node];
            Binding binding = matching.bindings[node];
            if (binding == null && shape.codec != Codecs.STATICS || !seen.add(shape)) continue;
            for (int i = 0; i < shape.fields.length; i++) {
                if (binding != null && (binding.fields.length <= i || binding.fields[i] >= 0)) continue;
                gone.computeIfAbsent(shape.fields[i], name -> new ArrayList<>()).add(node);
            }
        }
        if (gone.isEmpty()) return;
        Set<String> known = new HashSet<>();
        for (Shape shape : seen) {
            for (int i = 0; i < shape.fields.length; i++) {
                String owner = shape.owners[i].isEmpty() ? shape.name : shape.owners[i];
                known.add(key(owner, shape.fields[i], shape.codec == Codecs.STATICS));
            }
        }
        Reach reach = Reach.of(target.classesWithCode());
        List<Variable> fields = new ArrayList<>(reach.statics);
        for (Class<?> type : target.classesWithCode()) {
            if (ClassFiles.of(type) != null) fields.addAll(ClassFiles.of(type).fields.values());
        }
        for (Variable field : fields) {
            if (!gone.containsKey(field.name) || field.is(Modifier.TRANSIENT | ClassFile.SYNTHETIC)) continue;
            Class<?> owner = field.owner.loaded();
            if (owner == null || !isState(field, reach)) continue;
            if (known.contains(key(Names.of(owner), field.name, field.is(Modifier.STATIC)))) continue;
            for (int node : gone.get(field.name)) check(matching, node, field, owner);
        }
    }

    private static String key(String owner, String field, boolean isStatic) {
        return owner + " " + field + " " + isStatic;
    }

    private static boolean isState(Variable field, Reach reach) {
        if (StateStores.isOne(field)) return false;
        if (!field.is(Modifier.FINAL) || !field.is(Modifier.STATIC)) return true;
        return reach.statics.contains(field) && reach.writes.changes(field);
    }

    private static void check(Matching matching, int node, Variable field, Class<?> owner) {
        Shape shape = matching.saved.shapes[node];
        boolean wasStatic = shape.codec == Codecs.STATICS, isSameClass = shape.name.equals(Names.of(owner));
        if (!(wasStatic && field.is(Modifier.STATIC) || isSameClass)) return;
        matching.current = node;
        String change = !isSameClass
                ? "the static field " + field.name + " has moved from " + shape + " to " + field.owner.name
                : "the field " + field + (wasStatic ? " is no longer static" : " has become static");
        throw new IllegalStateException(change + ". " + Binding.CURE);
    }
}
