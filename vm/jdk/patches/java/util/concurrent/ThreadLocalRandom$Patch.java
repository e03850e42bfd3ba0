package java.util.concurrent;

import jdk.internal.misc.Unsafe;

final class ThreadLocalRandom$Patch {
    private static long SEED, PROBE;

    static void localInit() {
        Unsafe.getUnsafe().putLong(Thread.currentThread(), SEED, java.util.SplittableRandom$Patch.freshSeed());
        Unsafe.getUnsafe().putInt(Thread.currentThread(), PROBE, 1);
    }
}
