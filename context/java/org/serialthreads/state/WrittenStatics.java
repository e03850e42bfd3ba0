package org.serialthreads.state;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.serialthreads.state.ClassFile.Variable;

/** Finds the static fields that a machine's code changes, in the classes that a capture has not met. */
final class WrittenStatics {
    private final Census census;
    /** How many classes the last search began with. */
    private int classCount;
    private final Set<Object> found = new HashSet<>();

    WrittenStatics(Census census) {
        this.census = census;
    }

    /** The layouts of those that it has not given yet, in a fixed order. */
    List<Layout> findMore(List<Class<?>> classes) throws ReflectiveOperationException {
        Map<String, Variable> fields = new TreeMap<>();
        if (classes.size() > classCount) {
            for (Variable field : changedBy(classes)) {
                if (found.add(field)) fields.put(field.toString(), field);
            }
        }
        classCount = classes.size();
        List<Layout> layouts = new ArrayList<>();
        for (Variable field : fields.values()) {
            Class<?> owner = field.owner.loaded();
            if (owner == null) continue;
            if (Internals.isUninitialised(owner) && !EarlyInitialisation.isHarmless(field.owner)) {
                if (found.add(owner)) layouts.add(Layout.ofUninitialised(owner));
                continue;
            }
            layouts.add(Layout.ofStatic(owner.getDeclaredField(field.name)));
        }
        return layouts;
    }

    /** The objects in the fields that are not saved may have code that changes more. */
    private List<Variable> changedBy(List<Class<?>> classes) throws ReflectiveOperationException {
        for (Set<Class<?>> known = Collections.emptySet(); ; ) {
            Reach reach = Reach.of(classes, known);
            Bystanders bystanders = new Bystanders(census, reach, known);
            List<Variable> changed = new ArrayList<>();
            for (Variable field : reach.statics) {
                if (census.classes.containsKey(field.owner.loaded())) continue;
                boolean isUnwatched = reach.writes.callsInto(field) && !bystanders.add(field);
                if (isUnwatched || reach.writes.changes(field)) changed.add(field);
            }
            for (Variable field : reach.transients) bystanders.addTransient(field);
            census.bystanders = bystanders;
            if (bystanders.classes.size() == known.size()) return changed;
            known = bystanders.classes;
        }
    }
}
