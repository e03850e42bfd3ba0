package org.serialthreads.state;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** Pairs what a saved table holds with what the target's does, which stays. So no state in there is lost. */
final class TablePairing {
    private final Matching matching;
    private final Graph saved, target;
    /** For a table of the target, its elements by their classes. That gives 0 where there are several. */
    private final Map<Integer, Map<String, Integer>> elements = new HashMap<>();
    /** What the saved tables hold. */
    private final Ints held = new Ints();

    TablePairing(Matching matching) {
        this.matching = matching;
        saved = matching.saved;
        target = matching.target;
    }

    /** The place for a node in a table or a fixed field, where the target has {@code there}. It may be 0. */
    int placeOf(int node, int holder, int there) {
        Shape was = saved.shapes[node], is = target.shapes[there];
        // The rows of a table of numbers have no state.
        if (!matching.tables.frozen.get(holder) || !isInTableOfTables(holder)) held.add(node);
        if (was.isLike(is) || there != 0 && was.codec == Codecs.WIRING && is.codec == was.codec) return there;
        int moved = target.shapes[holder].fields.length > 0 ? 0 : elementsOf(holder).getOrDefault(was.toString(), 0);
        if (moved != 0) return moved;
        // An edit has made it another, which takes over what it has captured.
        boolean isReplaced = Renaming.isLost(was) || target.shapes[holder].fields.length > 0;
        return isReplaced && Tables.isCode(was) && Tables.isCode(is) && was.codec == is.codec ? there : 0;
    }

    private boolean isInTableOfTables(int holder) {
        return elementsOf(holder).containsKey("");
    }

    /** It has the empty name too, if they are all tables of numbers. */
    private Map<String, Integer> elementsOf(int table) {
        Map<String, Integer> byClass = elements.get(table);
        if (byClass != null) return byClass;
        elements.put(table, byClass = new HashMap<>());
        boolean hasOnlyRows = target.itemCount(table) > 0;
        for (int edge = target.firstItem(table); edge < target.firstEdge[table + 1]; edge++) {
            int element = target.references[edge];
            if (element == 0) continue;
            hasOnlyRows &= matching.tables.frozen.get(element) && target.payloads[element] != null;
            String name = target.shapes[element].toString();
            byClass.put(name, byClass.getOrDefault(name, element) == element ? element : 0);
        }
        if (hasOnlyRows) byClass.put("", 0);
        return byClass;
    }

    /** Throws if something with state has been in a table, and has found no place. */
    void refuseLostState() {
        BitSet seen = new BitSet();
        while (!held.isEmpty()) {
            int node = held.removeLast();
            if (node == 0 || seen.get(node) || matching.places[node] != 0) continue;
            seen.set(node);
            Shape shape = saved.shapes[node];
            if (shape.codec == null || shape.codec.nature == Codec.Nature.CONSTANT) continue;
            if (shape.codec.nature == Codec.Nature.MUTABLE && mayChange(shape)) {
                matching.current = node;
                throw new IllegalStateException("it is in a table, and that of this build has no place for its state."
                        + " Put it back there, or let a field of its own hold it. Or rename the table's field, if it"
                        + " may keep what a new machine has");
            }
            for (int edge = saved.firstEdge[node]; edge < saved.firstEdge[node + 1]; edge++) {
                held.add(saved.references[edge]);
            }
        }
    }

    private boolean mayChange(Shape shape) {
        if (shape.codec != Codecs.OBJECT) return true;
        boolean hasOwnFields = false;
        for (String field : shape.fields) hasOwnFields |= !field.contains("$") && !field.startsWith("captured");
        Class<?> type = hasOwnFields ? matching.program.findIfAllowed(shape.name) : null;
        if (type == null || Kinds.isLibrary(type) || type.isInterface()) return hasOwnFields;
        return Layout.of(type).hasVariables() || Arrays.asList(shape.fields).contains(Layout.THREAD);
    }
}
