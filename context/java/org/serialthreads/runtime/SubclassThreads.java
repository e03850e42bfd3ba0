package org.serialthreads.runtime;

/**
 * Threads for a runnable whose own class was not rewritten, though a superclass was. The superclass's thread is
 * flattened for exactly that class, so these call run() as any other method.
 */
public final class SubclassThreads {
    private static final String RUN = "run()";

    private SubclassThreads() {}

    /** A thread of the fused convention. */
    public static Strand fused(Woven runnable) {
        return new Fused(runnable);
    }

    /** A thread of a convention whose methods take the thread, or take only a frame. */
    public static Strand carried(Woven runnable, boolean passesThread) {
        return new Carried(runnable, passesThread);
    }

    /** Runs an override of run() that cannot yield, and tells whether there is one. */
    private static boolean runsPlainly(Woven runnable) {
        if (!Overrides.isPlain(Mocks.classOf(runnable), RUN)) return false;
        runnable.run();
        return true;
    }

    private static final class Fused extends FusedStrand {
        private final Woven runnable;

        Fused(Woven runnable) {
            super(runnable);
            this.runnable = runnable;
        }

        @Override
        public boolean turn() {
            begin();
            try {
                if (state != 0) return end(runnable.run$resume(next));
                state = 1;
                return end(!isCancelled() && !runsPlainly(runnable) && runnable.run(next()));
            } catch (Throwable failure) {
                throw Strand.<Error>rethrow(fail(failure));
            }
        }

        @Override
        public Strand another() {
            return new Fused(runnable);
        }

        @Override
        protected void trace(Trace trace) {
            runnable.run$trace(trace, next());
        }
    }

    private static final class Carried extends Carrier {
        private final Woven runnable;
        private final boolean passesThread;

        Carried(Woven runnable, boolean passesThread) {
            super(runnable);
            this.runnable = runnable;
            this.passesThread = passesThread;
        }

        @Override
        public boolean turn() {
            begin();
            try {
                if (state != 0) return end(passesThread ? runnable.run$resume(this, next) : runnable.run$resume(next));
                state = 1;
                return end(!isCancelled() && !runsPlainly(runnable) && (passesThread ? runnable.run(this, next()) : runnable.run(next())));
            } catch (Throwable failure) {
                throw Strand.<Error>rethrow(fail(failure));
            }
        }

        @Override
        public Strand another() {
            return new Carried(runnable, passesThread);
        }

        @Override
        protected void trace(Trace trace) {
            runnable.run$trace(trace, next());
        }
    }
}
