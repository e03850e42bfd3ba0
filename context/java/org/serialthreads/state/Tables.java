package org.serialthreads.state;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.serialthreads.state.ClassFile.Variable;
import org.serialthreads.state.Setup.Inputs;
import org.serialthreads.state.Setup.Verdict;

/**
 * Finds what the target has from its code, so that the state of another build does not overwrite it. As long as the
 * code that sets up the classes is as it was, there is nothing to find.
 */
final class Tables {
    /** The target's tables and what else of them is left as it is, and their objects that have a fixed field. */
    final BitSet frozen = new BitSet(), parts = new BitSet();
    /** What a table or a fixed field holds. It may have state, but no other object can take its place. */
    final BitSet held = new BitSet();

    private final Graph saved, target;
    private final Program program;
    private final Map<Shape, Boolean> edited = new IdentityHashMap<>();
    private final Map<Integer, BitSet> fixedFields = new HashMap<>();
    /** The places that have one object for the life of the machine, and the arrays that may or may not be tables. */
    private final BitSet firm = new BitSet(), unsure = new BitSet();
    /** The saved arrays whose lengths have been checked. */
    private final BitSet measured = new BitSet();
    private final Map<List<Object>, Verdict> verdicts = new HashMap<>();
    private final Map<List<Object>, Set<Object>> lengths = new HashMap<>();
    private boolean hasEdits;

    /** A place that is so many elements deep in a field. */
    private static final class Spot {
        final int place, depth;
        /** Null for what a lambda has captured. */
        final Variable field;
        final Inputs inputs;

        Spot(int place, Variable field, int depth, Inputs inputs) {
            this.place = place;
            this.field = field;
            this.depth = depth;
            this.inputs = inputs;
        }
    }

    Tables(Graph saved, Graph target, Program program) {
        this.saved = saved;
        this.target = target;
        this.program = program;
    }

    void findEdits() {
        if (!saved.isFromFile()) return;
        Map<String, Shape> byName = new HashMap<>();
        for (Shape shape : saved.distinctShapes()) byName.put(shape.kind + shape.name, shape);
        for (Shape layout : target.distinctShapes()) {
            Shape shape = byName.get(layout.kind + layout.name);
            hasEdits |= shape != null && isEdited(shape, (Layout) layout);
        }
    }

    private boolean isEdited(Shape shape, Layout layout) {
        if (shape.marks().length == 0 || layout.marks().length == 0) return false;
        if (!edited.containsKey(shape)) edited.put(shape, shape.marks()[Shape.SETUP] != layout.marks()[Shape.SETUP]);
        return edited.get(shape);
    }

    /** The fields of a place that keep the target's values, or null. */
    BitSet fixedFields(int place) {
        return fixedFields.isEmpty() ? null : fixedFields.get(place);
    }

    /** Looks at the fields of a node whose place is settled, and may be 0. Throws if they cannot be restored. */
    void look(int node, int place, Binding binding, boolean isFirm) {
        Shape shape = saved.shapes[node];
        Layout layout = binding.layout;
        if (!saved.isFromFile()) return;
        if (unsure.get(place) && differs(node, place)) {
            throw new IllegalStateException("the target's table has other contents, which may be a fix in this build or"
                    + " may come from what it was made of. Make the field transient if the target's is to stay, or"
                    + " save it with a StateHook");
        }
        boolean isEdited = isEdited(shape, layout);
        isFirm = place != 0 && (isFirm || firm.get(place) || layout.codec.nature == Codec.Nature.CONSTANT);
        if (!isEdited && !(hasEdits && isFirm)) return;
        for (int i = shape.numberCount(); i < binding.fields.length; i++) {
            int index = binding.fields[i];
            Variable field = index < 0 ? null : ClassFiles.of(layout.members[index]);
            if (field == null) continue;
            int child = saved.references[saved.edgeOf(node, i)];
            int there = place == 0 ? 0 : target.references[target.edgeOf(place, index)];
            boolean isFixed = program.setup().isFixed(field);
            if (isFixed && isFirm && there != 0) firm.set(there);
            boolean isConstant = field.is(Modifier.STATIC) && field.is(Modifier.FINAL);
            if (!isTableLike(saved, child) && !isTableLike(target, there) && !isConstant) continue;
            Inputs inputs = program.setup().inputs(field, isFirm);
            if (!isEdited && !inputs.hasArguments) continue;
            // If such an array differs, then code that is not seen has written to it.
            boolean hasSameLiteral = shape.literal(i) != 0 && shape.literal(i) == field.literal();
            if (hasSameLiteral && isFixed && program.setup().isOnlyFilledAsMade(field)) continue;
            Spot spot = new Spot(there, field, 0, inputs);
            if (isFixed && place == 0 && isContainer(saved, child) && verdictOn(spot) == Verdict.TABLE) {
                throw new IllegalStateException("this build may have another table " + field + ", and the target has no"
                        + " such object in its place to take it from. Make the table static");
            }
            if (isFixed && there != 0) mark(place, index, spot, isFirm);
            checkLength(child, spot, isFixed && isFirm);
        }
    }

    private static boolean isContainer(Graph graph, int node) {
        Codec codec = node == 0 ? null : graph.shapes[node].codec;
        return codec == Codecs.ARRAY || codec instanceof CollectionCodec || codec instanceof FixedCodec
                || codec instanceof ViewCodec;
    }

    /** Whether it is a lambda or of an anonymous class, and no runnable. */
    static boolean isCode(Shape shape) {
        if (shape == null || Arrays.asList(shape.fields).contains(Layout.THREAD)) return false;
        boolean isNumbered = shape.marks().length >= Numbered.ORIGINS && Names.localName(shape.name) == null;
        return isNumbered || shape.codec == Codecs.LAMBDA || Lambdas.isWoven(shape.name);
    }

    private static boolean isTableLike(Graph graph, int node) {
        return isContainer(graph, node) || isCode(graph.shapes[node]);
    }

    private Verdict verdictOn(Spot spot) {
        if (spot.field == null) return Verdict.STATE;
        List<Object> key = Arrays.asList(spot.field, spot.depth, spot.inputs);
        if (!verdicts.containsKey(key)) verdicts.put(key, program.setup().judge(spot.field, spot.depth, spot.inputs));
        return verdicts.get(key);
    }

    private void mark(int holder, int index, Spot root, boolean isFirm) {
        boolean isContainer = isContainer(target, root.place);
        if (isContainer && isFirm && verdictOn(root) == Verdict.UNSURE) unsure.set(root.place);
        if (isContainer ? verdictOn(root) != Verdict.TABLE : root.inputs.vary) return;
        fix(holder, index);
        ArrayDeque<Spot> pending = new ArrayDeque<>(Collections.singleton(root));
        while (!pending.isEmpty()) {
            Spot spot = pending.remove();
            if (spot.place == 0 || parts.get(spot.place)) continue;
            held.set(spot.place);
            if (isFirm) firm.set(spot.place);
            if (isContainer(target, spot.place)) markElements(spot, pending);
            else markFields(spot, root.inputs.made, pending);
        }
    }

    private void fix(int place, int field) {
        if (!fixedFields.containsKey(place)) fixedFields.put(place, new BitSet());
        fixedFields.get(place).set(field);
    }

    private void markElements(Spot spot, ArrayDeque<Spot> pending) {
        if (verdictOn(spot) == Verdict.UNSURE && firm.get(spot.place)) unsure.set(spot.place);
        if (verdictOn(spot) != Verdict.TABLE) return;
        frozen.set(spot.place);
        parts.set(spot.place);
        int depth = spot.depth + (target.shapes[spot.place].codec instanceof ViewCodec ? 0 : 1);
        for (int edge = target.firstItem(spot.place); edge < target.firstEdge[spot.place + 1]; edge++) {
            pending.add(new Spot(target.references[edge], spot.field, depth, spot.inputs));
        }
    }

    /** An object that has been made for a table is a part of it, but for the fields that change. */
    private void markFields(Spot spot, Set<String> made, ArrayDeque<Spot> pending) {
        Layout layout = (Layout) target.shapes[spot.place];
        if (layout.type == null || layout.codec == Codecs.ENUM) return;
        boolean isLambda = layout.codec == Codecs.LAMBDA || Lambdas.isWoven(layout.type);
        if (!isLambda && !made.contains(layout.type.getName())) return;
        parts.set(spot.place);
        if (layout.isBuilt()) frozen.set(spot.place);
        for (int index = 0; index < layout.members.length; index++) {
            Field member = layout.members[index];
            Variable field = isLambda ? null : ClassFiles.of(member);
            boolean isFixed = layout.isBuilt() || isLambda || field != null && program.setup().isGiven(field);
            if (member == null || !isFixed) continue;
            fix(spot.place, index);
            if (index < layout.numberCount()) continue;
            int there = target.references[target.edgeOf(spot.place, index)];
            boolean isJudged = field != null && isContainer(target, there);
            pending.add(new Spot(there, field, 0, isJudged ? program.setup().inputs(field, true) : null));
        }
    }

    /** An array with state must have a length that this build's code gives it. */
    private void checkLength(int node, Spot spot, boolean isFirm) {
        if (node == 0 || saved.shapes[node].codec != Codecs.ARRAY || spot.depth > Aliases.MOST_DEPTH) return;
        if (spot.depth > 0 && measured.get(node)) return;
        measured.set(node);
        boolean isPaired = spot.place != 0 && target.shapes[spot.place].codec == Codecs.ARRAY;
        int length = length(saved, node);
        if (!frozen.get(spot.place) && (!isPaired || length != length(target, spot.place))) {
            List<Object> key = Arrays.asList(spot.field, spot.depth);
            if (!lengths.containsKey(key)) lengths.put(key, program.setup().lengths(spot.field, spot.depth));
            Set<Object> known = lengths.get(key);
            boolean isRefused = known.contains(Setup.COMPUTED) ? isPaired && isFirm
                    : !known.isEmpty() && !known.contains(length);
            if (isRefused) {
                Object now = isPaired ? length(target, spot.place) : known;
                throw new IllegalStateException("the array in " + spot.field + " had the length " + length
                        + ", and this build gives it " + now + ". " + Binding.CURE);
            }
        }
        for (int item = 0; item < saved.itemCount(node); item++) {
            boolean exists = isPaired && item < target.itemCount(spot.place);
            int there = exists ? target.references[target.firstItem(spot.place) + item] : 0;
            if (frozen.get(spot.place) && !exists) continue;
            checkLength(saved.references[saved.firstItem(node) + item],
                    new Spot(there, spot.field, spot.depth + 1, spot.inputs), isFirm && isFixedInside(spot));
        }
    }

    private boolean isFixedInside(Spot spot) {
        return frozen.get(spot.place) || unsure.get(spot.place);
    }

    private static int length(Graph graph, int array) {
        Object payload = graph.payloads[array];
        return payload != null && payload.getClass().isArray() ? Array.getLength(payload) : graph.itemCount(array);
    }

    /** Whether a container has other elements, or one that cannot change has other numbers. */
    private boolean differs(int node, int place) {
        if (!contents(saved, node).equals(contents(target, place))) return true;
        for (int item = 0; item < saved.itemCount(node) && !saved.shapes[node].codec.hashesKeys(); item++) {
            int was = saved.references[saved.firstItem(node) + item];
            int is = target.references[target.firstItem(place) + item];
            Layout layout = (Layout) target.shapes[is];
            if (was == 0 || is == 0 || layout.hasVariables()) continue;
            if (!Arrays.equals(saved.shapes[was].fields, layout.fields)) continue;
            for (int field = 0; field < layout.numberCount(); field++) {
                if (saved.numberOf(was, field) != target.numberOf(is, field)) return true;
            }
        }
        return false;
    }

    /** What a container has, as far as two graphs can be compared. */
    private static List<String> contents(Graph graph, int node) {
        List<String> contents = new ArrayList<>();
        contents.add(Arrays.deepToString(new Object[] {graph.payloads[node]}));
        for (int edge = graph.firstItem(node); edge < graph.firstEdge[node + 1]; edge++) {
            int item = graph.references[edge];
            contents.add(Objects.toString(KeyPairing.keyOf(graph, item), String.valueOf(graph.shapes[item])));
        }
        if (graph.shapes[node].codec.hashesKeys()) Collections.sort(contents);
        return contents;
    }
}
