package shapes;

import java.util.function.LongSupplier;
import org.serialthreads.context.IRunnable;

public class Tree implements IRunnable, LongSupplier {
    private final Node root = new Node(0, 1000);
    private final Node[] pending = new Node[64];
    private int count;
    private long sum;

    public void run() {
        Node node = count == 0 ? root : pending[--count];
        for (; node.left != null; node = node.left) pending[count++] = node.right;
        sum = sum * 31 + node.value;
    }

    public long getAsLong() {
        return sum;
    }
}
