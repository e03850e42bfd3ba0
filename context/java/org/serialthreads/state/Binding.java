package org.serialthreads.state;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Which field of a loaded class each saved field has become. */
final class Binding {
    static final String CURE = "Rename it, if it may keep the value that a new machine has";
    private static final String VARIABLE = "val$";

    final Layout layout;
    /** For each saved field, its index in the layout, or -1 if it is gone. */
    final int[] fields;
    /** The indices of the layout's reference fields that were not saved. */
    final List<Integer> addedReferences = new ArrayList<>();
    /** A field for an enclosing object or a captured variable that was not saved, or null. */
    private String lacking;

    Binding(Shape saved, Layout layout) {
        this.layout = layout;
        fields = new int[saved.fields.length];
        if (saved == layout) {
            for (int i = 0; i < fields.length; i++) fields[i] = i;
            return;
        }
        Map<String, Integer> before = index(saved), now = index(layout);
        int[] captured = saved instanceof Layout ? null : Captures.bind(saved, layout);
        for (int i = 0; i < fields.length; i++) {
            fields[i] = captured != null && i < captured.length ? captured[i] : find(saved, i, before, now);
        }
        bindRenamedVariables(saved);
        for (int i = 0; i < fields.length; i++) {
            if (fields[i] < 0 || saved.descriptor(i) == layout.descriptor(fields[i])) continue;
            throw new IllegalStateException(
                    "the field " + saved.fields[i] + " of " + saved + " has changed its type. " + CURE);
        }
        BitSet bound = new BitSet();
        for (int field : fields) {
            if (field >= 0) bound.set(field);
        }
        for (int field = 0; field < layout.members.length; field++) {
            boolean isCaptured = layout.members[field] != null
                    && (layout.codec == Codecs.LAMBDA || layout.members[field].isSynthetic());
            if (isCaptured && !bound.get(field)) lacking = layout.fields[field];
        }
        for (int field = layout.numberCount(); field < layout.members.length; field++) {
            if (!bound.get(field) && layout.members[field] != null) addedReferences.add(field);
        }
    }

    /** Throws if a new object would lack its enclosing object, or a variable that it now captures. */
    void checkCanBeMade() {
        if (lacking == null) return;
        throw new IllegalStateException("its class now uses " + lacking + ", which the state lacks");
    }

    /** An anonymous or local class has a field for each variable that it captures, and that may have been renamed. */
    private void bindRenamedVariables(Shape saved) {
        List<Integer> gone = new ArrayList<>(), added = new ArrayList<>();
        for (int field = 0; field < layout.fields.length; field++) {
            if (layout.fields[field].startsWith(VARIABLE)) added.add(field);
        }
        for (int i = 0; i < fields.length; i++) {
            if (fields[i] < 0 && saved.fields[i].startsWith(VARIABLE)) gone.add(i);
            added.remove((Integer) fields[i]);
        }
        if (gone.isEmpty() || added.isEmpty()) return;
        boolean hasSameCode = saved.marks().length > Numbered.CODE && layout.marks().length > Numbered.CODE
                && saved.marks()[Numbered.CODE] == layout.marks()[Numbered.CODE];
        if (gone.size() > 1 || added.size() > 1 || !hasSameCode && layout.marks().length > Numbered.CODE) {
            throw new IllegalStateException(saved + " has captured " + saved.fields[gone.get(0)] + ", and may now call"
                    + " that " + layout.fields[added.get(0)] + ". Give its variables their old names");
        }
        fields[gone.get(0)] = added.get(0);
    }

    /** A field may have moved to a superclass or a subclass, as long as no other has its name. */
    private static int find(Shape saved, int field, Map<String, Integer> before, Map<String, Integer> now) {
        String name = saved.fields[field];
        Integer exact = now.get(saved.owners[field] + " " + name);
        return exact != null ? exact : before.get(name) < 0 ? -1 : now.getOrDefault(name, -1);
    }

    /** The fields by class and name, and by name alone. That gives -1 if there are several. */
    private static Map<String, Integer> index(Shape shape) {
        Map<String, Integer> index = new HashMap<>();
        for (int i = 0; i < shape.fields.length; i++) {
            index.put(shape.owners[i] + " " + shape.fields[i], i);
            index.put(shape.fields[i], index.containsKey(shape.fields[i]) ? -1 : i);
        }
        return index;
    }
}
