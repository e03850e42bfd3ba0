package org.serialthreads.runtime;

/** The errors for misuse, and for code that has not been rewritten as it should have been. */
public final class Faults {
    private static final String REWRITE = "Run its class through `tickweave rewrite`, and put the result on the class path.";

    private Faults() {}

    /** What stands in for the body of an {@code @Interrupt} method, which only code that cannot yield ever calls. */
    public static RuntimeException lostYield(String interrupt) {
        return new IllegalStateException(interrupt + " is a yield, and was reached from code that cannot yield. Every"
                + " method on the way to it must be @Interruptible, and be called directly: not through reflection, a"
                + " method handle, a dynamic language, a spy or a proxy. If one has not been rewritten, run its class"
                + " through `tickweave rewrite`, with the libraries that it uses on --classpath.");
    }

    /** Starts the original code of a method that calls an interrupt whose own body would not throw. */
    public static void cannotYield(String interrupt) {
        throw lostYield(interrupt);
    }

    static RuntimeException running(Strand thread, String action) {
        return new IllegalStateException("The thread " + thread.getName() + " cannot " + action + " while it is in "
                + (action.endsWith("step") ? "one" : "a step") + ". Let it yield first, and do not do that from a thread that it is stepping.");
    }

    static RuntimeException scheduled(Strand thread) {
        return new IllegalStateException("The thread " + thread.getName() + " is on a clock, so only its scheduler can step"
                + " it. Call the scheduler's runUntil(), or do not start it on a clock.");
    }

    static RuntimeException survivesCancel(Strand thread) {
        return new IllegalStateException("The thread " + thread.getName() + " goes on yielding after it was cancelled. Throw"
                + " ThreadCancelledError on where it is caught, and let no finally block wait for another thread.");
    }

    static RuntimeException stuckInInitialiser(Strand thread, String type) {
        return new IllegalStateException("The thread " + thread.getName() + " is stepped by the static initialiser of " + type
                + ", and has not come back. Under the strategy `threads` it is another Java thread, which cannot use that"
                + " class yet. Step it after the initialiser, or rewrite with another strategy.");
    }

    static RuntimeException notRewritten(Class<?> type) {
        return new IllegalStateException("The runnable " + type.getName() + " has not been rewritten. " + REWRITE);
    }

    static RuntimeException forwardsThread(Class<?> type) {
        return new IllegalStateException("The runnable " + type.getName() + " is a proxy, whose advice cannot run"
                + " around a method that yields. Give the executor the proxy's target.");
    }

    static RuntimeException interruptOverridden(Class<?> type, String method) {
        return new IllegalStateException("The class " + type.getName() + " has not been rewritten, but overrides the"
                + " @Interrupt method " + method + ". Give it to `tickweave rewrite` together with its supertypes.");
    }

    static RuntimeException finalMocked(Class<?> type) {
        return new IllegalStateException("A mock of " + type.getName() + " cannot answer for an interruptible method"
                + " that is final or in a final class, since the call has been optimised. Mock an interface, remove"
                + " `final`, or give `tickweave rewrite` the option --debug for the tests.");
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
