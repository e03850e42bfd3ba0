package org.serialthreads.state;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Finds where the elements of a saved table are in the target's, which may have them in another order. */
final class TableAlignment {
    /** How many tables inside an element help to tell it from the others. */
    private static final int MOST_DEPTH = 2;
    private static final int NOWHERE = -1;

    private final Graph saved, target;
    private final Tables tables;
    /** By the name of a class: the fields that its code gives it. The target's elements show which those are. */
    private final Map<String, Set<String>> fixedFields = new HashMap<>();
    /** The names of the classes whose contents are given too. */
    private final Set<String> fixedContents = new HashSet<>();
    /** For each saved element, its index in the target. */
    private final int[] indexes;
    private final int place;

    TableAlignment(Matching matching, int node, int place) {
        saved = matching.saved;
        target = matching.target;
        tables = matching.tables;
        this.place = place;
        learn(place, 0);
        indexes = align(node, signatures(saved, node), signatures(target, place));
    }

    /** The target's element for a saved one, or 0 if that is gone or in doubt. */
    int placeOf(int item) {
        return indexes[item] == NOWHERE ? 0 : target.references[target.firstItem(place) + indexes[item]];
    }

    private int[] align(int node, long[] was, long[] is) {
        int[] indexes = new int[was.length];
        Arrays.fill(indexes, NOWHERE);
        int same = 0;
        for (; same < Math.min(was.length, is.length) && was[same] == is[same]; same++) indexes[same] = same;

        Map<Long, ArrayDeque<Integer>> old = group(was, same), now = group(is, same);
        BitSet taken = new BitSet();
        for (Map.Entry<Long, ArrayDeque<Integer>> alike : old.entrySet()) {
            ArrayDeque<Integer> places = now.get(alike.getKey());
            if (places == null || places.size() != alike.getValue().size()) continue;
            for (int item : alike.getValue()) taken.set(indexes[item] = places.remove());
        }
        // Beside an insertion or a removal, a corrected element cannot be told from a new one. Code goes by its opcode.
        for (int item = same; item < Math.min(was.length, is.length); item++) {
            boolean isCode = Tables.isCode(saved.shapes[saved.references[saved.firstItem(node) + item]]);
            if (indexes[item] == NOWHERE && !taken.get(item) && (was.length == is.length || isCode)) indexes[item] = item;
        }
        return indexes;
    }

    private static Map<Long, ArrayDeque<Integer>> group(long[] signatures, int from) {
        Map<Long, ArrayDeque<Integer>> groups = new HashMap<>();
        for (int item = from; item < signatures.length; item++) {
            groups.computeIfAbsent(signatures[item], signature -> new ArrayDeque<>()).add(item);
        }
        return groups;
    }

    private void learn(int table, int depth) {
        for (int edge = target.firstItem(table); edge < target.firstEdge[table + 1]; edge++) {
            int element = target.references[edge];
            Shape shape = target.shapes[element];
            BitSet fixed = tables.fixedFields(element);
            if (fixed != null && !fixedFields.containsKey(shape.toString())) {
                Set<String> names = new HashSet<>();
                for (int i = fixed.nextSetBit(0); i >= 0; i = fixed.nextSetBit(i + 1)) names.add(shape.fields[i]);
                fixedFields.put(shape.toString(), names);
            }
            if (!tables.frozen.get(element) || depth == MOST_DEPTH) continue;
            fixedContents.add(shape.toString());
            learn(element, depth + 1);
        }
    }

    private long[] signatures(Graph graph, int table) {
        // An element that fills many entries is hashed once, so that a file cannot make this slow.
        Map<Long, Long> known = new HashMap<>();
        long[] signatures = new long[graph.itemCount(table)];
        for (int item = 0; item < signatures.length; item++) {
            signatures[item] = signature(graph, graph.references[graph.firstItem(table) + item], 0, known);
        }
        return signatures;
    }

    /** A hash of what an element has from the code, without its state. */
    private long signature(Graph graph, int node, int depth, Map<Long, Long> known) {
        if (node == 0) return 0;
        long key = (long) node * (MOST_DEPTH + 1) + depth;
        if (known.containsKey(key)) return known.get(key);
        Shape shape = graph.shapes[node];
        long hash = CodeHash.of(shape + " " + KeyPairing.keyOf(graph, node));
        Set<String> fixed = fixedFields.get(shape.toString());
        for (int field = 0; fixed != null && field < shape.fields.length; field++) {
            if (!fixed.contains(shape.fields[field])) continue;
            long value = field < shape.numberCount() ? graph.numberOf(node, field)
                    : CodeHash.of("" + KeyPairing.keyOf(graph, graph.references[graph.edgeOf(node, field)]));
            // A sum, since the order of the fields is of no account.
            hash += CodeHash.mix(CodeHash.of(shape.fields[field]), value);
        }
        if (fixedContents.contains(shape.toString()) && depth < MOST_DEPTH) {
            hash = CodeHash.mix(hash, CodeHash.of(Arrays.deepToString(new Object[] {graph.payloads[node]})));
            for (int edge = graph.firstItem(node); edge < graph.firstEdge[node + 1]; edge++) {
                hash = CodeHash.mix(hash, signature(graph, graph.references[edge], depth + 1, known));
            }
        }
        known.put(key, hash);
        return hash;
    }
}
