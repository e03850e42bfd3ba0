package org.serialthreads.state;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Which field of a loaded class each saved field has become. */
final class Binding {
    static final String CURE = "Rename it, if it may keep the value that a new machine has";

    final Layout layout;
    /** For each saved field, its index in the layout, or -1 if it is gone. */
    final int[] fields;
    /** The indices of the layout's reference fields that were not saved. */
    final List<Integer> addedReferences = new ArrayList<>();

    Binding(Shape saved, Layout layout) {
        this.layout = layout;
        fields = new int[saved.fields.length];
        if (saved == layout) {
            Arrays.setAll(fields, i -> i);
            return;
        }
        Map<String, Integer> before = index(saved), now = index(layout);
        for (int i = 0; i < fields.length; i++) {
            fields[i] = find(saved, i, before, now);
            if (fields[i] < 0 && saved.codec == Codecs.STATICS) checkIsNotInherited(saved.fields[i]);
            if (fields[i] < 0 || descriptor(saved, i) == descriptor(layout, fields[i])) continue;
            throw new IllegalStateException(
                    "the field " + saved.fields[i] + " of " + saved + " has changed its type. " + CURE);
        }
        BitSet bound = new BitSet();
        for (int field : fields) {
            if (field >= 0) bound.set(field);
        }
        for (int field = layout.numberCount(); field < layout.members.length; field++) {
            if (!bound.get(field) && layout.members[field] != null) addedReferences.add(field);
        }
    }

    /** Throws if a new object would lack its enclosing object, or a variable that it now captures. */
    void checkCanBeMade() {
        for (int field : addedReferences) {
            if (!layout.members[field].isSynthetic()) continue;
            throw new IllegalStateException("its class now uses " + layout.fields[field] + ", which the state lacks");
        }
    }

    /** The code still uses a static field that has moved up, so its value must not be dropped as a removed one's is. */
    private void checkIsNotInherited(String name) {
        Class<?> owner = layout.type.getSuperclass();
        for (; owner != null && !Kinds.isLibrary(owner); owner = owner.getSuperclass()) {
            if (!Arrays.asList(Layout.ofStatics(owner).fields).contains(name)) continue;
            throw new IllegalStateException("the static field " + name + " has moved from " + layout.type.getName()
                    + " to " + owner.getName() + ". " + CURE);
        }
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

    private static char descriptor(Shape shape, int field) {
        return field < shape.numberCount() ? shape.primitives.charAt(field) : 'L';
    }
}
