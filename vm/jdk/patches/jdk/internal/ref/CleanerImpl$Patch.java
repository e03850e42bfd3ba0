package jdk.internal.ref;

/** With no thread of its own, a cleaner runs an action only when that is asked for. */
final class CleanerImpl$Patch {
    public void start(java.lang.ref.Cleaner cleaner, java.util.concurrent.ThreadFactory threads) {}
}
