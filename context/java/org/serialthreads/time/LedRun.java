package org.serialthreads.time;

import static org.serialthreads.runtime.Host.stopRequested;

import org.serialthreads.runtime.Lead;
import org.serialthreads.runtime.Leader;

/** A part of a {@link Scheduler}'s run in which one thread stays on the stack. It starts with that thread's turn. */
final class LedRun extends Lead {
    private final Scheduler scheduler;
    private final Window window;
    private final Clock clock;

    LedRun(Scheduler scheduler, Clock clock) {
        super((Leader) clock.thread);
        this.scheduler = scheduler;
        this.clock = clock;
        window = scheduler.window;
    }

    /** Returns between two steps. */
    void run() {
        drive(true);
    }

    @Override
    protected boolean others() {
        turn = 1;
        int status = Window.YIELDED;
        if (window.current >= 0 && !scheduler.wantsAttention && !(stopRequested() && scheduler.isHosted)) {
            status = window.runAfter(clock.endTurn(), clock);
            if (status == Window.LEADERS_TURN) return true;
        }
        scheduler.endStep(status);
        return scheduler.runOthers(clock);
    }

    @Override
    protected boolean leaderEnded(Throwable thrown) {
        if (thrown == null) scheduler.endStep(Window.ENDED);
        return false;
    }
}
