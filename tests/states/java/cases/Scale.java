package cases;

import static kit.Check.*;

import java.io.IOException;
import org.serialthreads.state.SaveState;

/** {@code Scale NODES...}: takes a linked list of each length through a file, and prints the cost for each node. */
public final class Scale {
    static final class Node {
        int value;
        Node next;
    }

    private static long started;

    public static void main(String[] arguments) throws IOException {
        for (String count : arguments) measure(Integer.parseInt(count));
    }

    static void measure(int count) throws IOException {
        Node list = new Node(), loaded = new Node();
        Node last = list;
        for (int i = 1; i < count; i++) {
            last = last.next = new Node();
            last.value = i;
        }
        System.out.print(count + " nodes:");
        long used = usedBytes();
        started = System.nanoTime();
        SaveState state = SaveState.capture(list);
        lap("capture", count);
        System.out.print(" " + (usedBytes() - used) / count + " bytes,");
        last.value = -1;
        started = System.nanoTime();
        state.restore(list);
        lap("rewind", count);
        equal(count - 1, last.value, "the last value");
        byte[] file = bytes(state);
        lap("write", count);
        state = read(file);
        lap("read", count);
        state.restore(loaded);
        lap("restore", count);
        int length = 0;
        for (Node node = loaded; node != null; node = node.next) that(node.value == length++, "a value");
        equal(count, length, "the length");
        System.out.println(" " + file.length + " bytes in the file");
    }

    static void lap(String name, int count) {
        System.out.print(" " + name + " " + (System.nanoTime() - started) / count + " ns,");
        started = System.nanoTime();
    }

    static long usedBytes() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
