package java.security;

/** There is no security manager. */
final class AccessController$Patch {
    private static AccessControlContext getStackAccessControlContext() { return null; }
    private static ProtectionDomain getProtectionDomain(Class<?> caller) { return null; }
    private static void ensureMaterializedForStackWalk(Object context) {}
    static AccessControlContext getInheritedAccessControlContext() { return null; }
    public static <T> T doPrivileged(PrivilegedAction<T> action) { return action.run(); }
}
