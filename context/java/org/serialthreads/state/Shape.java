package org.serialthreads.state;

/** What a state knows of a class. */
class Shape {
    /** The name of the {@link Codec}. */
    final String kind;
    /** The class, or "" if the kind says it all. */
    final String name;
    /** Null if a file names a kind that is unknown here. */
    final Codec codec;
    /** Each field's class and name. The fields of primitive types come first. */
    final String[] owners, fields;
    /** The descriptor of each primitive field. */
    final String primitives;
    private final int numberCount;

    Shape(String kind, String name, Codec codec, String[] owners, String[] fields, String primitives) {
        this.kind = kind;
        this.name = name;
        this.codec = codec;
        this.owners = owners;
        this.fields = fields;
        this.primitives = primitives;
        numberCount = primitives.length();
    }

    final int numberCount() {
        return numberCount;
    }

    final int referenceCount() {
        return fields.length - numberCount;
    }

    /** Whether both describe one class, perhaps in different builds. */
    final boolean isLike(Shape other) {
        return other == this || other != null && other.codec == codec && other.name.equals(name);
    }

    @Override
    public final String toString() {
        return name.isEmpty() ? kind : name;
    }
}
