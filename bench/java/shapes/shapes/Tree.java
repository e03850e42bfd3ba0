package shapes;

import java.util.function.LongSupplier;
import org.serialthreads.Interruptible;
import org.serialthreads.context.IRunnable;

/** A recursive walk over a tree of 1,000 leaves, with a yield at each leaf. */
public class Tree implements IRunnable, LongSupplier {
    private final Node root = new Node(0, 1000);
    private long sum;

    @Interruptible
    public void run() {
        while (true) walk(root);
    }

    @Interruptible
    private void walk(Node node) {
        if (node.left == null) {
            sum = sum * 31 + node.value;
            Tick.next();
        } else {
            walk(node.left);
            walk(node.right);
        }
    }

    public long getAsLong() {
        return sum;
    }
}
