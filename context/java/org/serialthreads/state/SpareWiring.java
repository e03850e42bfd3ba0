package org.serialthreads.state;

import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;

/**
 * Finds the wiring of an object that has no place in the target, such as the logger of an event that is somewhere else
 * in its queue. It is what the target's objects of that class have in that field, if only one such thing is left over.
 */
final class SpareWiring {
    private final Matching matching;
    private final Graph saved, target;
    /** The target's wiring that stands for some of the saved. */
    private final Map<Object, Object> used = new IdentityHashMap<>();
    /** By class and field, the one object that is left over, or null. */
    private final Map<String, Object> spares = new HashMap<>();

    SpareWiring(Matching matching) {
        this.matching = matching;
        saved = matching.saved;
        target = matching.target;
    }

    /** Does nothing for wiring that it cannot find. Making that will fail. */
    void connect() {
        for (int node = Graph.ROOTS; node < saved.size; node++) {
            if (saved.shapes[node].codec == Codecs.WIRING) used.put(matching.objects[node], this);
        }
        for (int node = Graph.ROOTS; node < saved.size; node++) {
            Binding binding = matching.bindings[node];
            if (binding != null && binding.layout.codec != Codecs.WIRING && matching.places[node] == 0) {
                connectFields(node);
            }
        }
    }

    private void connectFields(int node) {
        Binding binding = matching.bindings[node];
        for (int i = saved.shapes[node].numberCount(); i < binding.fields.length; i++) {
            int held = saved.references[saved.edgeOf(node, i)], field = binding.fields[i];
            if (field < 0 || !isLooseWiring(held)) continue;
            String key = binding.layout + " " + field;
            if (!spares.containsKey(key)) spares.put(key, spare(binding.layout, field));
            Object spare = spares.get(key);
            if (used.put(spare, this) == null) matching.objects[held] = spare;
        }
    }

    /** A standard stream is found by its name. */
    private boolean isLooseWiring(int node) {
        return node != 0 && saved.shapes[node].codec == Codecs.WIRING && matching.objects[node] == null
                && saved.payloads[node] == null;
    }

    private Object spare(Layout layout, int field) {
        Set<Integer> found = new HashSet<>();
        for (int place = Graph.ROOTS; place < target.size; place++) {
            int held = target.shapes[place] == layout ? target.references[target.edgeOf(place, field)] : 0;
            boolean isWiring = held != 0 && target.shapes[held].codec == Codecs.WIRING;
            if (isWiring && !used.containsKey(target.original(held))) found.add(held);
        }
        return found.size() == 1 ? target.original(found.iterator().next()) : null;
    }
}
