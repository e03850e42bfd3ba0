package org.serialthreads.state;

import java.util.HashMap;
import java.util.Map;

/** Pairs the keys and values of a saved map, or the elements of a saved set, with those of the target's. */
final class KeyPairing {
    private final Matching matching;
    private final Graph saved, target;
    private final int node, place, width;

    KeyPairing(Matching matching, int node, int place) {
        this.matching = matching;
        this.node = node;
        this.place = place;
        saved = matching.saved;
        target = matching.target;
        width = saved.shapes[node].codec.width();
    }

    /** What tells a text, a number or a constant from every other, in either graph. Null for any other object. */
    static String keyOf(Graph graph, int node) {
        if (node == 0) return "";
        Shape shape = graph.shapes[node];
        Object payload = graph.payloads[node];
        boolean isPlain = shape.codec == Codecs.ENUM || shape.codec instanceof ValueCodec;
        if (!isPlain || payload instanceof byte[]) return null;
        StringBuilder key = new StringBuilder(shape.toString()).append(' ').append(payload);
        for (int i = graph.firstNumber[node] + shape.numberCount(); i < graph.firstNumber[node + 1]; i++) {
            key.append(' ').append(graph.numbers[i]);
        }
        return key.toString();
    }

    /** Pairs the entries whose keys are values, and tells whether there are others. */
    boolean pairByValue(int level) {
        Map<String, Integer> edges = new HashMap<>();
        for (int edge = firstKey(target, place); edge < target.firstEdge[place + 1]; edge += width) {
            edges.put(keyOf(target, target.references[edge]), edge);
        }
        boolean hasObjects = false;
        for (int edge = firstKey(saved, node); edge + width <= saved.firstEdge[node + 1]; edge += width) {
            String key = keyOf(saved, saved.references[edge]);
            if (key == null) hasObjects = true;
            else pairEntry(edge, edges.get(key), level);
        }
        return hasObjects;
    }

    /** Pairs the others: by the places that their keys have found elsewhere, or else in their order. */
    void pairByPlace() {
        Map<Integer, Integer> edges = new HashMap<>();
        Ints spare = new Ints();
        for (int edge = firstKey(target, place); edge < target.firstEdge[place + 1]; edge += width) {
            int key = target.references[edge];
            if (matching.taken.get(key)) edges.put(key, edge);
            else if (keyOf(target, key) == null) spare.add(edge);
        }
        for (int edge = firstKey(saved, node); edge + width <= saved.firstEdge[node + 1]; edge += width) {
            int key = saved.references[edge];
            if (keyOf(saved, key) != null) continue;
            int found = matching.places[key];
            if (found != 0 || spare.isEmpty()) pairEntry(edge, edges.get(found), Matching.ELEMENT);
            else pairEntry(edge, spare.removeFirst(), Matching.ELEMENT);
        }
    }

    private static int firstKey(Graph graph, int node) {
        return graph.firstItem(node) + CollectionCodec.FIRST_ELEMENT;
    }

    private void pairEntry(int edge, Integer there, int level) {
        for (int i = 0; i < width; i++) {
            matching.linkFrom(place, edge + i, there == null ? 0 : target.references[there + i], level);
        }
    }
}
