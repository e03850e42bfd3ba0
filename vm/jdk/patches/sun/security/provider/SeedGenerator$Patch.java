package sun.security.provider;

final class SeedGenerator$Patch {
    private static native void fillWithEntropy(byte[] bytes);

    public static void generateSeed(byte[] seed) { fillWithEntropy(seed); }

    static byte[] getSystemEntropy() {
        byte[] seed = new byte[20];
        fillWithEntropy(seed);
        return seed;
    }
}
