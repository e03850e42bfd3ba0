package jdk.internal.ref;

import java.lang.ref.Cleaner;

/** With no thread of its own, a cleaner runs an action only when that is asked for. */
public final class CleanerImpl$Patch {
    private CleanerImpl$Patch() {}

    /** Those of the library's own objects that have died. */
    public static void runPending() {
        var queue = CleanerImpl.getCleanerImpl(CleanerFactory.cleaner()).queue;
        for (Object dead; (dead = queue.poll()) != null;) ((Cleaner.Cleanable) dead).clean();
    }
}
