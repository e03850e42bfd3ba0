package org.serialthreads.state;

import org.serialthreads.runtime.Blanks;

/**
 * Saves and restores one kind of object, apart from the fields that the program has declared. This class itself is the
 * codec of the kinds that have nothing but those.
 */
class Codec {
    /** What a restore can do with such an object. */
    enum Nature {
        /** It refers to nothing, and an equal one is as good. */
        VALUE,
        /** It exists once, and is found by its name. */
        CONSTANT,
        /** The target's is used if it has the same parts. */
        IMMUTABLE,
        /** The target's is overwritten. */
        MUTABLE,
        /** It cannot be made, so the target's is used as it is. */
        WIRING
    }

    /** Its name in files. That of a library class has no package. */
    final String kind;
    final Nature nature;
    /** The layout of the objects that have no class or field of the program's. */
    final Layout layout;

    Codec(String kind, Nature nature) {
        this.kind = kind;
        this.nature = nature;
        layout = new Layout(this, "");
    }

    /** The codec for one object of its class. */
    Codec forObject(Object object) throws ReflectiveOperationException {
        return this;
    }

    /** Gives the numbers, references and payload of an object to {@code out}. */
    void save(Object object, Recorder out) throws ReflectiveOperationException {}

    /** Tells {@code matching} which references of a saved node stand for which of a node of the target. */
    void pair(int node, int place, Matching matching) {
        matching.pairItems(node, place, 0, Matching.FINAL);
    }

    /** How many of its first references {@link #make} needs. */
    int parts(Node node) {
        return 0;
    }

    /** Gives {@code old}, which is the target's or null, if that can be used, or else a new one. It changes nothing. */
    Object make(Node node, Object old) throws ReflectiveOperationException {
        throw Node.malformed();
    }

    /** Throws if the object cannot take on its state. All objects have been made, and nothing has changed yet. */
    void check(Node node, Object object) {}

    /** Overwrites the object. */
    void fill(Node node, Object object) throws ReflectiveOperationException {}

    /** The references for each element of a collection: two if it is a map. */
    int width() {
        return 1;
    }

    /** Whether a restore calls {@code hashCode} on its keys. */
    boolean hashesKeys() {
        return false;
    }

    /** How a path shows one of its references. */
    String step(int item, Object payload) {
        return "[" + item + "]";
    }

    /** A new object of the library as one of the node's class, which may be a subclass of the program's. */
    static Object asType(Node node, Object model) throws ReflectiveOperationException {
        if (node.type() == null) return model;
        Object object = Blanks.of(node.type());
        Internals.copy(model, object);
        return object;
    }
}
