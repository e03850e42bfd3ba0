package saving;

import org.serialthreads.context.IRunnable;

/** Stands in for the executor of a case of the corpus, and has a checkpoint before each round. */
public class SerialThreadExecutor extends org.serialthreads.context.SerialThreadExecutor {
    /** An inner executor's threads are part of the outer one's state. */
    private static int depth;

    private final IRunnable[] threads;

    public SerialThreadExecutor(IRunnable... threads) {
        super(threads);
        this.threads = threads;
    }

    @Override
    public void execute() {
        execute(Integer.MAX_VALUE);
    }

    @Override
    public void execute(int rounds) {
        depth++;
        try {
            do {
                if (depth == 1) Checkpoints.reach(threads, SerialThreadExecutor.class);
                super.execute(Math.min(rounds, 1));
            } while (--rounds > 0 && ended() == null);
        } finally {
            depth--;
        }
    }

    /** Runs cases, as {@link Checkpoints#begin} names them. After the output of each comes a line with # and its states. */
    public static void main(String[] cases) throws ReflectiveOperationException {
        for (String argument : cases) {
            Class.forName(Checkpoints.begin(argument)).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
            System.out.println("#" + Checkpoints.states());
        }
    }
}
