package java.security;

/** There is no security manager. */
final class AccessController$Patch {
    public static <T> T doPrivileged(PrivilegedAction<T> action) { return action.run(); }
}
