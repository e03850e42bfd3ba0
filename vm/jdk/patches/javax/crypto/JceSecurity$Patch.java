package javax.crypto;

/** Has the JDK's default policy, which limits nothing, without the folder that says so. */
final class JceSecurity$Patch {
    private static CryptoPermissions defaultPolicy;

    private static void setupJurisdictionPolicies() {
        defaultPolicy = new CryptoPermissions();
        defaultPolicy.add(CryptoAllPermission.INSTANCE);
    }
}
