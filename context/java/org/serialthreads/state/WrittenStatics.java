package org.serialthreads.state;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.serialthreads.state.ClassFile.Variable;

/** Finds the static fields that a machine's code changes, in the classes that a capture has not met. */
final class WrittenStatics {
    private final Census census;
    private final Set<Class<?>> users = new HashSet<>();
    private final Set<Object> found = new HashSet<>();

    WrittenStatics(Census census) {
        this.census = census;
    }

    /** The layouts of those that it has not given yet, in a fixed order. */
    List<Layout> findMore(Collection<Class<?>> classes) throws ReflectiveOperationException {
        Map<String, Variable> fields = new TreeMap<>();
        for (Class<?> user : classes) {
            if (user.isArray() || Kinds.isLibrary(user) || !users.add(user)) continue;
            Reach reach = Reach.of(user);
            for (Variable field : reach.statics) {
                if (found.contains(field) || census.classes.containsKey(field.owner.loaded())) continue;
                if (reach.changes(field) && found.add(field)) fields.put(field.toString(), field);
            }
        }
        List<Layout> layouts = new ArrayList<>();
        for (Variable field : fields.values()) {
            Class<?> owner = field.owner.loaded();
            if (owner == null) continue;
            if (Internals.isUninitialised(owner) && !Reach.initialisesAlone(field.owner)) {
                if (found.add(owner)) layouts.add(Layout.ofUninitialised(owner));
                continue;
            }
            layouts.add(Layout.ofStatic(owner.getDeclaredField(field.name)));
        }
        return layouts;
    }
}
