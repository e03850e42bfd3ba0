package org.serialthreads.runtime;

/** The errors for code that has not been rewritten as it should have been. */
public final class Faults {
    private static final String REWRITE = "Run its class through `tickweave rewrite`, and put the result on the class path.";

    private Faults() {}

    /** Thrown by what remains under the original signature of an interruptible method. */
    public static RuntimeException plainCall(String method) {
        return new IllegalStateException(method + " is interruptible, and was called from code that has not been"
                + " rewritten. Annotate the caller with @Interruptible, or with @Executor to step a runnable. " + REWRITE);
    }

    static RuntimeException notRewritten(Class<?> type) {
        return new IllegalStateException("The runnable " + type.getName() + " has not been rewritten. " + REWRITE);
    }

    static RuntimeException overrideNotRewritten(Class<?> type, Class<?> owner, String method) {
        return new IllegalStateException("The class " + type.getName() + " has not been rewritten, but "
                + owner.getName() + "." + method + " overrides an interruptible method in it. " + REWRITE
                + " Give that command the libraries that the class extends with --classpath.");
    }

    static RuntimeException wrongVersion(Class<?> type, int version) {
        return new IllegalStateException("The runnable " + type.getName() + " was rewritten for runtime version "
                + version + ", but this is version " + Strand.VERSION + ". Use the jar from `tickweave runtime` of the"
                + " tickweave that rewrote it, or rewrite the original classes again.");
    }

    static RuntimeException otherConvention(Class<?> type) {
        return new IllegalStateException("The runnable " + type.getName() + " has not been rewritten with the strategy"
                + " of its caller. Use one --strategy in every `tickweave rewrite` of the program.");
    }
}
