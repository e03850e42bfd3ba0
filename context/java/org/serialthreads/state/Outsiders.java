package org.serialthreads.state;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntPredicate;

/**
 * What a target has outside the state, in constants, transient tables and added fields. A restore must not spoil it.
 */
final class Outsiders {
    private final Graph target;
    /** What the target's constants hold. */
    private final BitSet inConstants = new BitSet();
    /** For an array of primitives in a transient table: that table. */
    private final Map<Object, Object[]> tables = new IdentityHashMap<>();

    Outsiders(Graph target) {
        this.target = target;
        Map<Shape, Field[]> tableFields = new IdentityHashMap<>();
        for (int place = Graph.ROOTS + 1; place < target.size; place++) {
            Layout layout = (Layout) target.shapes[place];
            if (layout.codec != Codecs.OBJECT) continue;
            for (Field field : tableFields.computeIfAbsent(layout, key -> tableFieldsOf(layout.type)))
                noteTable(field, place);
        }
    }

    private static Field[] tableFieldsOf(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        for (; !Kinds.isLibrary(type); type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isTransient(field.getModifiers()) || !Object[].class.isAssignableFrom(field.getType()))
                    continue;
                field.setAccessible(true);
                fields.add(field);
            }
        }
        return fields.toArray(new Field[0]);
    }

    private void noteTable(Field field, int place) {
        try {
            Object[] table = (Object[]) field.get(target.original(place));
            for (Object row : table == null ? new Object[0] : table) {
                if (row != null && row.getClass().isArray() && !(row instanceof Object[])) tables.put(row, table);
            }
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Takes note of what the static final fields hold, through anything but variables. */
    void findConstants() {
        for (int place = Graph.ROOTS + 1; place < target.size; place++) {
            if (target.shapes[place].codec == Codecs.STATICS) mark(place, inConstants, false, held -> true);
        }
    }

    boolean isConstant(int place) {
        return inConstants.get(place);
    }

    /** The row with these contents of the transient table that a place is in. Null if it is in none. */
    Object rowLike(int place, Object contents) {
        Object present = target.original(place);
        Object[] table = tables.get(present);
        if (table == null) return null;
        if (Objects.deepEquals(present, contents)) return present;
        for (Object row : table) {
            if (Objects.deepEquals(row, contents)) return row;
        }
        throw new IllegalStateException("the target has a row of a transient table there, and no row has the saved"
                + " contents. Save the table too, or keep the row's index in place of the reference");
    }

    /** Throws if an added field holds a thread or a clock that its executor or scheduler is about to lose. */
    void refuseLostThreads(Matching matching) {
        BitSet hosted = new BitSet();
        for (int place = Graph.ROOTS + 1; place < target.size; place++) {
            if (target.shapes[place].codec != Codecs.PORTABLE || !matching.taken.get(place)) continue;
            for (int edge = target.firstItem(place); edge < target.firstEdge[place + 1]; edge++) {
                int held = target.references[edge];
                if (held != 0 && !matching.taken.get(held)) hosted.set(held);
            }
        }
        BitSet staying = new BitSet();
        for (int node = Graph.ROOTS + 1; node < matching.saved.size && !hosted.isEmpty(); node++) {
            if (!matching.tables.frozen.get(matching.places[node])) continue;
            mark(matching.places[node], staying, true, other -> !matching.taken.get(other));
            if (!staying.intersects(hosted)) continue;
            matching.current = node;
            throw new IllegalStateException("this build has a thread in that table that the state lacks, and that would"
                    + " never run. Start that thread after the restore");
        }
        for (int node = Graph.ROOTS + 1; node < matching.saved.size && !hosted.isEmpty(); node++) {
            int place = matching.places[node];
            if (place == 0) continue;
            for (int field : matching.bindings[node].addedReferences) {
                int held = target.references[target.edgeOf(place, field)];
                if (held == 0 || matching.taken.get(held) || staying.get(held)) continue;
                mark(held, staying, true, other -> !matching.taken.get(other));
                if (!staying.intersects(hosted)) continue;
                matching.current = node;
                throw new IllegalStateException("its new field " + target.shapes[place].fields[field] + " has a thread"
                        + " that the state lacks, and that would never run. Start that thread after the restore");
            }
        }
    }

    private void mark(int first, BitSet marked, boolean throughVariables, IntPredicate mayEnter) {
        Ints pending = new Ints();
        marked.set(first);
        pending.add(first);
        while (!pending.isEmpty()) {
            int place = pending.removeLast();
            Layout layout = (Layout) target.shapes[place];
            int field = layout.numberCount();
            for (int edge = target.firstEdge[place]; edge < target.firstEdge[place + 1]; edge++, field++) {
                int held = target.references[edge];
                boolean isVariable = field < layout.levels.length ? layout.levels[field] == Matching.MUTABLE
                        : layout.codec == Codecs.THREAD;
                if (held == 0 || marked.get(held) || isVariable && !throughVariables || !mayEnter.test(held)) continue;
                marked.set(held);
                pending.add(held);
            }
        }
    }
}
