package sun.misc;

/** Lets the JDK's methods for addresses work. The core library has all those that reach a field. */
final class Unsafe$Patch {
    private static jdk.internal.misc.Unsafe theInternalUnsafe() { return jdk.internal.misc.Unsafe.getUnsafe(); }
}
