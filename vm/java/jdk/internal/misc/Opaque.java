package jdk.internal.misc;

/** Holds a value of a native method, which bytecode cannot see. The VM gives it the layout of an array. */
public final class Opaque {
    private Opaque() {}
}
