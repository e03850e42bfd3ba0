package org.serialthreads.state;

import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;

/**
 * Finds among the captured objects the set that is built on a map, and the map that has an entry. Neither knows
 * itself.
 */
final class Owners {
    private final Graph graph;
    private final Map<Object, Object> owners = new IdentityHashMap<>(2);
    /** How far the graph has been searched. */
    private int sets = Graph.ROOTS, maps = Graph.ROOTS;

    Owners(Graph graph) {
        this.graph = graph;
    }

    /** The set that keeps its elements in this map, or else the same object. */
    Object setOn(Object map) {
        for (; sets < graph.size && map instanceof Map; sets++) {
            if (!(graph.original(sets) instanceof Set) || !isContainer(sets)) continue;
            try {
                owners.put(Internals.find(graph.original(sets), Map.class), graph.original(sets));
            } catch (IllegalAccessException e) {
                throw new IllegalStateException(e);
            }
        }
        return map == null ? null : owners.getOrDefault(map, map);
    }

    /** The map that has this very entry, or null. */
    Object mapWith(Object entry) {
        for (; maps < graph.size; maps++) {
            if (!(graph.original(maps) instanceof Map) || !isContainer(maps)) continue;
            for (Object each : ((Map<?, ?>) graph.original(maps)).entrySet()) owners.put(each, graph.original(maps));
        }
        return owners.get(entry);
    }

    private boolean isContainer(int node) {
        return graph.shapes[node].codec instanceof CollectionCodec;
    }
}
