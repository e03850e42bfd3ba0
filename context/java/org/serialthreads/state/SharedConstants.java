package org.serialthreads.state;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the constants of classes that a capture has not met, if they hold one of the objects that it has. */
final class SharedConstants {
    /** How many levels of arrays and collections it looks into. */
    private static final int DEPTH = 2;

    private final Graph graph;
    private final Set<Class<?>> classesOfObjects;
    private final Set<Field> found = new HashSet<>();

    SharedConstants(Graph graph, Set<Class<?>> classesOfObjects) {
        this.graph = graph;
        this.classesOfObjects = classesOfObjects;
    }

    /** Those that it has not given yet, in a fixed order. */
    List<Field> findMore() throws IllegalAccessException {
        List<Field> more = new ArrayList<>();
        for (Class<?> user : graph.census.classes.keySet()) {
            for (Field field : UsedConstants.of(user)) {
                if (!found.contains(field) && isShared(field) && found.add(field)) more.add(field);
            }
        }
        more.sort((first, second) -> first.toString().compareTo(second.toString()));
        return more;
    }

    private boolean isShared(Field field) throws IllegalAccessException {
        Class<?> owner = field.getDeclaringClass();
        // Reading it would initialise its class.
        if (graph.census.classes.containsKey(owner) || !mayHoldAnObject(field.getType())
                || Internals.isUninitialised(owner)) {
            return false;
        }
        try {
            field.setAccessible(true);
        } catch (RuntimeException ofAClosedModule) {
            return false;
        }
        return holdsAnObject(field.get(null), DEPTH);
    }

    private boolean mayHoldAnObject(Class<?> declared) {
        if (Collection.class.isAssignableFrom(declared) || Map.class.isAssignableFrom(declared)) return true;
        for (Class<?> type : classesOfObjects) {
            if (declared.isAssignableFrom(type)) return true;
        }
        return declared.isArray() && mayHoldAnObject(declared.getComponentType());
    }

    private boolean holdsAnObject(Object value, int depth) {
        int node = graph.census.find(value);
        if (node != 0) {
            Codec.Nature nature = graph.shapes[node].codec.nature;
            return nature == Codec.Nature.MUTABLE || nature == Codec.Nature.IMMUTABLE;
        }
        if (depth == 0) return false;
        for (Object element : elementsOf(value)) {
            if (holdsAnObject(element, depth - 1)) return true;
        }
        return false;
    }

    private static Object[] elementsOf(Object value) {
        if (value instanceof Object[]) return (Object[]) value;
        boolean isCollection = value instanceof Collection || value instanceof Map;
        return isCollection && Kinds.isLibrary(value.getClass()) ? CollectionCodec.items(value) : new Object[0];
    }
}
