package org.serialthreads.state;

/** What a state knows of a class. */
class Shape {
    /** The first mark is the hash of the code that sets up the class. {@link Numbered} has the others. */
    static final int SETUP = 0;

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
    /** As a file has them. */
    private long[] marks, literals;

    Shape(String kind, String name, Codec codec, String[] owners, String[] fields, String primitives) {
        this.kind = kind;
        this.name = name;
        this.codec = codec;
        this.owners = owners;
        this.fields = fields;
        this.primitives = primitives;
        numberCount = primitives.length();
    }

    /** What tells another build whether its code is the same. There may be none. */
    long[] marks() {
        return marks;
    }

    /** The hash of the array literal that a field starts with, or 0. */
    long literal(int field) {
        return literals[field];
    }

    final Shape with(long[] marks, long[] literals) {
        this.marks = marks;
        this.literals = literals;
        return this;
    }

    /** That of a file, under another name. */
    final Shape named(String other) {
        return new Shape(kind, other, codec, owners, fields, primitives).with(marks, literals);
    }

    final char descriptor(int field) {
        return field < numberCount ? primitives.charAt(field) : 'L';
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
