package org.serialthreads.state;

import java.lang.reflect.Field;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.serialthreads.state.Codec.Nature;

/**
 * Finds for each saved node its place: the node of the target that stands for the same thing. It follows both graphs
 * from the roots, the firmest references first. So a chip is found through the final field that owns it, and not
 * through a variable that happens to point to it.
 */
final class Matching {
    // The levels of references, from the firmest on.
    /** A root, or a final field of a class or an enum. A restore never writes it. */
    static final int PINNED = 0;
    static final int FINAL = 1;
    /** From an executor or a scheduler to what it runs. */
    static final int HOSTED = 2;
    /** From an array or a collection. */
    static final int ELEMENT = 3;
    static final int MUTABLE = 4;
    /** For a collection whose keys are objects, which must find their places first. */
    private static final int BY_KEY = 5;
    /** The target has nothing there. */
    static final int NO_PLACE = 6;

    final Graph saved, target;
    final Program program;
    final Tables tables;
    /** Each node's place, or 0. */
    final int[] places;
    /** The target's nodes that are a place. */
    final BitSet taken = new BitSet();
    /** Set for the nodes that are to be restored. */
    final Binding[] bindings;
    /** The object of each node for which that is settled. */
    final Object[] objects;
    /** The nodes whose objects must be the target's. */
    final BitSet pinned = new BitSet();
    /** The target's wiring, by the edge in whose place it stays. */
    final Map<Integer, Object> kept = new HashMap<>();
    /** The node that is being looked at. */
    int current = Graph.ROOTS;

    private final Capture capture;
    private final Outsiders outsiders;
    private final TablePairing tablePairing;
    private final Map<Shape, Binding> known = new IdentityHashMap<>();
    /** For each level, pairs of a node and a place. */
    private final Ints[] queues = new Ints[NO_PLACE + 1];
    /** Whether only references have been followed so far that are the same at all times. */
    private boolean isFirm = true;
    private Map<String, Object> lambdas;

    Matching(Graph saved, Capture capture, Program program) {
        this.saved = saved;
        this.capture = capture;
        target = capture.graph;
        this.program = program;
        tables = new Tables(saved, target, program);
        tablePairing = new TablePairing(this);
        outsiders = new Outsiders(target);
        places = new int[saved.size];
        bindings = new Binding[saved.size];
        objects = new Object[saved.size];
        for (int level = 0; level < queues.length; level++) queues[level] = new Ints();
    }

    void run() {
        outsiders.findConstants();
        tables.findEdits();
        pairRoots();
        for (current = Graph.ROOTS; current < saved.size; current++) {
            if (saved.shapes[current].codec == Codecs.STATICS) pairStatics(current);
            if (saved.shapes[current].codec == Codecs.UNINITIALISED) pairUninitialised(current);
        }
        for (int level = firmestPending(); level <= NO_PLACE; level = firmestPending()) {
            isFirm &= level <= HOSTED;
            current = queues[level].removeFirst();
            int place = queues[level].removeFirst();
            if (level == BY_KEY) new KeyPairing(this, current, place).pairByPlace();
            else visit(current, place, level);
        }
        tablePairing.refuseLostState();
        if (saved.isFromFile()) MovedStatics.refuse(this, capture);
        new SpareWiring(this).connect();
        outsiders.refuseLostThreads(this);
    }

    private int firmestPending() {
        int level = PINNED;
        while (level <= NO_PLACE && queues[level].isEmpty()) level++;
        return level;
    }

    private void pairRoots() {
        int count = saved.itemCount(Graph.ROOTS), given = target.itemCount(Graph.ROOTS);
        if (count != given) {
            throw new IllegalStateException("the state has " + count + " objects as roots, not " + given);
        }
        for (int edge = 0; edge < count; edge++) {
            Shape was = saved.shapes[saved.references[edge]], is = target.shapes[target.references[edge]];
            if (!is.isLike(was)) {
                throw new IllegalStateException("root " + edge + " was a " + was + ", and is now a " + is);
            }
            link(edge, target.references[edge], PINNED);
        }
    }

    private void pairStatics(int node) {
        Shape shape = saved.shapes[node];
        Class<?> type = shape instanceof Layout ? ((Layout) shape).type : program.find(shape.name);
        if (type == null || Kinds.isLibrary(type)) return;
        capture.meet(type);
        capture.finish();
        objects[node] = type;
        expand(node, target.census.classes.get(type), Layout.ofStatics(type));
    }

    private void pairUninitialised(int node) {
        objects[node] = saved.isFromFile() ? program.find(saved.shapes[node].name) : saved.original(node);
        if (objects[node] != null) bindings[node] = bind(saved.shapes[node], Codecs.UNINITIALISED.layout);
    }

    /** Whether no other object can take the place of the node's. */
    boolean mustStay(int node) {
        return pinned.get(node) || tables.held.get(places[node]);
    }

    /**
     * Links an edge of a node that is placed at {@code holder}. A variable does not own a constant that it points to.
     */
    void linkFrom(int holder, int edge, int place, int level) {
        if (tables.frozen.get(holder)) {
            linkFixed(holder, edge, place, ELEMENT);
            return;
        }
        boolean isBorrowed = level >= ELEMENT && (tables.parts.get(place)
                || outsiders.isConstant(place) && (level == MUTABLE || !outsiders.isConstant(holder)));
        boolean isWiring = place != 0 && target.shapes[place].codec == Codecs.WIRING;
        link(edge, isBorrowed && !isWiring ? 0 : place, level);
    }

    /** Links an edge where the target keeps what it has, so that only the state in there is restored. */
    private void linkFixed(int holder, int edge, int there, int level) {
        int node = saved.references[edge];
        Codec codec = node == 0 ? null : saved.shapes[node].codec;
        if (codec == null || codec.nature == Nature.VALUE || bindings[node] != null) return;
        int place = codec.nature == Nature.CONSTANT ? 0 : tablePairing.placeOf(node, holder, there);
        if (codec.nature == Nature.CONSTANT) enqueue(node, 0, PINNED);
        else if (place != 0 && saved.shapes[node].isLike(target.shapes[place])) enqueue(node, place, level);
        else if (place != 0 && (codec == Codecs.WIRING || !taken.get(place))) take(node, place, false);
    }

    /** Proposes a place for the node that an edge leads to. */
    void link(int edge, int place, int level) {
        int node = saved.references[edge];
        if (level == FINAL && place != 0 && keepsWiring(node, place)) {
            keep(edge, node, place);
        } else if (node != 0 && (level == PINNED || bindings[node] == null)) {
            enqueue(node, place, place == 0 && level != PINNED ? NO_PLACE : level);
        }
    }

    private void enqueue(int node, int place, int level) {
        queues[level].add(node);
        queues[level].add(place);
    }

    private boolean keepsWiring(int node, int place) {
        Shape was = saved.shapes[node], is = target.shapes[place];
        if (was != null && was.codec == Codecs.WIRING && is.codec == Codecs.WIRING) return true;
        return isFirm && (isWiring(was) || isWiring(is)) && !is.isLike(was);
    }

    private static boolean isWiring(Shape shape) {
        return shape != null && (shape.codec == Codecs.WIRING || shape.codec == Codecs.LAMBDA);
    }

    private void keep(int edge, int node, int place) {
        kept.put(edge, target.original(place));
        Shape was = saved.shapes[node], is = target.shapes[place];
        if (!isWiring(was) || bindings[node] != null) return;
        if (was.codec == is.codec && Renaming.isLost(was) && !taken.get(place)) {
            // An edit has made it another, which takes over what it has captured.
            kept.remove(edge);
            take(node, place, false);
            return;
        }
        objects[node] = target.original(place);
        bindings[node] = Codecs.WIRING.layout.binding;
        if (was.codec != is.codec || was.referenceCount() != is.referenceCount()) return;
        // The target has another lambda there. What both have captured is data all the same.
        for (int i = 0; i < was.referenceCount(); i++) {
            link(saved.firstEdge[node] + i, target.references[target.firstEdge[place] + i], FINAL);
        }
    }

    private void visit(int node, int place, int level) {
        Shape shape = saved.shapes[node];
        if (shape.codec == null) throw new IllegalStateException("this runtime does not know the kind " + shape.kind);
        Nature nature = shape.codec.nature;
        boolean isSettled = bindings[node] != null;
        if (nature == Nature.CONSTANT) {
            if (!isSettled) visitConstant(node, level);
            return;
        }
        if (!isSettled && level == MUTABLE && takesRow(node, place)) return;
        boolean fits = isSettled ? places[node] == place : place != 0 && !taken.get(place) && fits(node, place, level);
        if (level == PINNED && !fits) {
            // A constant that cannot change belongs to the code, and may be another in this build.
            if (nature != Nature.MUTABLE) return;
            throw new IllegalStateException("this build has something else there, which cannot be replaced");
        }
        if (isSettled) return;
        if (fits) take(node, place, level == PINNED);
        else if (level == NO_PLACE) expand(node, 0, layoutOf(shape));
        else enqueue(node, 0, NO_PLACE);
    }

    private void take(int node, int place, boolean isPinned) {
        Nature nature = saved.shapes[node].codec.nature;
        taken.set(place, nature != Nature.WIRING);
        pinned.set(node, isPinned);
        boolean isAsItIs = nature == Nature.WIRING || isPinned && nature == Nature.IMMUTABLE;
        if (isAsItIs || tables.frozen.get(place)) objects[node] = target.original(place);
        expand(node, place, (Layout) target.shapes[place]);
    }

    /** A variable that points into a transient table, such as that of the ROM banks, gets the row that it had. */
    private boolean takesRow(int node, int place) {
        if (saved.shapes[node].codec != Codecs.ARRAY || !saved.shapes[node].isLike(target.shapes[place])) return false;
        objects[node] = outsiders.rowLike(place, saved.payloads[node]);
        // As wiring, it is used as it is.
        if (objects[node] != null) bindings[node] = Codecs.WIRING.layout.binding;
        return objects[node] != null;
    }

    private boolean fits(int node, int place, int level) {
        Shape shape = saved.shapes[node], there = target.shapes[place];
        if (shape.codec == Codecs.WIRING) {
            // Nothing tells whether a variable still has the same one of the library's lambdas.
            return there.codec == Codecs.WIRING && !(level == MUTABLE && shape.name.equals(Layout.LIBRARY_LAMBDA));
        }
        if (shape.codec.nature == Nature.VALUE || !shape.isLike(there)) return false;
        return isFirm || tables.parts.get(place) || !isAnotherValue(node, place);
    }

    /** An object with only final fields may be shared as a constant, so it is not turned into a different one. */
    private boolean isAnotherValue(int node, int place) {
        Layout layout = (Layout) target.shapes[place];
        if (layout.codec != Codecs.OBJECT || layout.hasVariables()) return false;
        int[] fields = bind(saved.shapes[node], layout).fields;
        for (int i = 0; i < fields.length; i++) {
            if (fields[i] >= 0 && hasAnotherValue(node, i, place, fields[i])) return true;
        }
        return false;
    }

    private boolean hasAnotherValue(int node, int savedField, int place, int field) {
        if (savedField < saved.shapes[node].numberCount()) {
            return saved.numberOf(node, savedField) != target.numberOf(place, field);
        }
        String was = KeyPairing.keyOf(saved, saved.references[saved.edgeOf(node, savedField)]);
        return was != null && !was.equals(KeyPairing.keyOf(target, fieldOf(place, field)));
    }

    private void visitConstant(int node, int level) {
        Shape shape = saved.shapes[node];
        Object constant = saved.original(node);
        if (saved.isFromFile()) constant = EnumCodec.constant(program.find(shape.name), saved.payloads[node]);
        if (constant == null && level == PINNED) return;
        if (constant == null) {
            throw new IllegalStateException("this build has no constant " + shape + "." + saved.payloads[node]);
        }
        objects[node] = constant;
        int place = capture.nodeOf(constant, 0);
        capture.finish();
        expand(node, place, (Layout) target.shapes[place]);
    }

    /** The layout of a node that has no place. */
    private Layout layoutOf(Shape shape) {
        if (shape instanceof Layout) return (Layout) shape;
        if (Renaming.isLost(shape)) throw Renaming.notFound(shape);
        if (known.containsKey(shape)) return known.get(shape).layout;
        if (shape.codec == Codecs.WIRING || shape.name.isEmpty()) return shape.codec.layout;
        Class<?> type = shape.codec == Codecs.LAMBDA ? lambda(shape).getClass() : program.require(shape.name);
        Layout layout = Layout.of(type);
        if (!layout.isLike(shape)) {
            throw new IllegalStateException(shape + " was saved as " + shape.kind + ", and is now " + layout.kind);
        }
        return layout;
    }

    /** An object of the same lambda, from anywhere in the target or from its class. */
    Object lambda(Shape shape) {
        if (lambdas == null) {
            lambdas = new HashMap<>();
            for (int place = Graph.ROOTS; place < target.size; place++) {
                Shape there = target.shapes[place];
                if (there.codec == Codecs.LAMBDA) lambdas.put(there.name, target.original(place));
            }
        }
        Object like = lambdas.computeIfAbsent(shape.name, name -> program.sampleOf(shape));
        if (like != null) return like;
        throw new IllegalStateException("the lambda " + shape + " is wiring, and the target has none like it."
                + " Make it a class or interruptible, or make the field transient");
    }

    private Binding bind(Shape shape, Layout layout) {
        if (shape == layout) return layout.binding;
        Binding binding = known.get(shape);
        if (binding == null || binding.layout != layout) {
            binding = new Binding(shape, layout);
            known.put(shape, binding);
        }
        return binding;
    }

    private void expand(int node, int place, Layout layout) {
        Shape shape = saved.shapes[node];
        places[node] = place;
        bindings[node] = bind(shape, layout);
        tables.look(node, place, bindings[node], isFirm);
        BitSet fixed = tables.fixedFields(place);
        int[] fields = bindings[node].fields;
        for (int i = shape.numberCount(); i < fields.length; i++) {
            if (fields[i] < 0) continue;
            int edge = saved.edgeOf(node, i), there = place == 0 ? 0 : fieldOf(place, fields[i]);
            int level = layout.levels[fields[i]];
            Field member = layout.members[fields[i]];
            if (member != null) level = within(node, level);
            if (level == MUTABLE && there != 0 && holdsLibraryLambdaForGood(edge, member)) level = FINAL;
            if (fixed == null || !fixed.get(fields[i])) linkFrom(place, edge, there, level);
            else linkFixed(place, edge, there, tables.parts.get(place) ? ELEMENT : FINAL);
        }
        if (place == 0) pairItems(node, 0, 0, NO_PLACE);
        else shape.codec.pair(node, place, this);
    }

    /** A field that only an initialiser assigns is as good as a final one. */
    private boolean holdsLibraryLambdaForGood(int edge, Field member) {
        Shape held = saved.shapes[saved.references[edge]];
        if (held == null || held.codec != Codecs.WIRING || !held.name.equals(Layout.LIBRARY_LAMBDA)) return false;
        return ClassFiles.of(member) != null && program.setup().isFixed(ClassFiles.of(member));
    }

    private int fieldOf(int place, int field) {
        return target.references[target.edgeOf(place, field)];
    }

    /** What an immutable object holds is pinned if that is. */
    private int within(int node, int level) {
        return pinned.get(node) && bindings[node].layout.isBuilt() ? PINNED : level;
    }

    /** Pairs one of the references that the codec has added. */
    void pairItem(int node, int place, int item, int level) {
        if (item >= saved.itemCount(node)) return;
        boolean exists = place != 0 && item < target.itemCount(place);
        int there = exists ? target.references[target.firstItem(place) + item] : 0;
        linkFrom(place, saved.firstItem(node) + item, there, within(node, level));
    }

    /** Pairs them by their index, from one on. Those of a table go by what they are. */
    void pairItems(int node, int place, int from, int level) {
        TableAlignment table = tables.frozen.get(place) ? new TableAlignment(this, node, place) : null;
        for (int item = from, count = saved.itemCount(node); item < count; item++) {
            if (table == null) pairItem(node, place, item, level);
            else linkFixed(place, saved.firstItem(node) + item, table.placeOf(item), ELEMENT);
        }
    }

    /**
     * Pairs the keys and values of a map, or the elements of a set. Keys that are objects wait until they have places.
     */
    void pairKeys(int node, int place) {
        if (new KeyPairing(this, node, place).pairByValue(within(node, ELEMENT))) enqueue(node, place, BY_KEY);
    }
}
