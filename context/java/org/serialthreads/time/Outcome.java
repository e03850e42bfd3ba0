package org.serialthreads.time;

import org.serialthreads.context.SerialThread;

/** Why a {@link Scheduler} has returned. Compare it with the constants, or ask {@link #isDeadlock}. */
public final class Outcome {
    /** {@link Scheduler#stop} was called. */
    public static final Outcome STOPPED = new Outcome("stopped", null);
    /** The time that {@link Scheduler#runUntil} was given has come. */
    public static final Outcome REACHED = new Outcome("reached", null);
    /** Every thread has ended. */
    public static final Outcome FINISHED = new Outcome("finished", null);

    private final String name;
    private final Scheduler deadlocked;

    Outcome(String name, Scheduler deadlocked) {
        this.name = name;
        this.deadlocked = deadlocked;
    }

    /**
     * Tells a deadlock from the constants.
     *
     * @return whether every thread that is left awaits a signal
     */
    public boolean isDeadlock() {
        return deadlocked != null;
    }

    /** For a deadlock, this has a line for each thread that is {@link Scheduler#waiting waiting}, with its place in the source. */
    @Override
    public String toString() {
        if (deadlocked == null) return name;
        StringBuilder text = new StringBuilder(name);
        for (SerialThread thread : deadlocked.waiting()) {
            StackTraceElement[] trace = thread.getStackTrace();
            text.append("\n    ").append(thread.getName()).append(" waits");
            for (int i = 0; i < trace.length; i++) text.append(i == 0 ? " at " : ", called from ").append(trace[i]);
        }
        return text.toString();
    }
}
