import java.util.ArrayList;
import java.util.List;
import org.serialthreads.context.IRunnable;
import saving.Checkpoints;
import support.Engine;
import support.Log;
import support.Nest;

/** Prints two lines for each program: its log, and the states that it has saved. {@link Checkpoints#begin} has the arguments. */
public class SavingDriver extends Engine {
    private final List<IRunnable> threads = new ArrayList<>();

    @Override
    public void watch(IRunnable... made) {
        for (IRunnable thread : made) threads.add(thread);
    }

    @Override
    public void betweenSteps() {
        Checkpoints.reach(threads.toArray(new IRunnable[0]), Nest.class);
    }

    public static void main(String[] programs) {
        for (String program : programs) {
            System.out.println(Log.record(Checkpoints.begin(program), new SavingDriver()));
            System.out.println(Checkpoints.states());
        }
    }
}
