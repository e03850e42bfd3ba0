package jdk.internal.ref;

import java.lang.ref.Cleaner;

final class CleanerFactory$Patch {
    private static Cleaner commonCleaner;

    /** The library's cleaner has no thread, so whoever is about to give it more work does what is due. */
    public static Cleaner cleaner() {
        var queue = CleanerImpl.getCleanerImpl(commonCleaner).queue;
        for (Object dead; (dead = queue.poll()) != null;) ((Cleaner.Cleanable) dead).clean();
        return commonCleaner;
    }
}
