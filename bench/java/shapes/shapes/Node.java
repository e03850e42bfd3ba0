package shapes;

/** A node of the tree that {@link Tree} walks. */
public final class Node {
    public final Node left;
    public final Node right;
    public final int value;

    /** A tree with this many leaves, split unevenly so that they lie at different depths. */
    public Node(int first, int leaves) {
        int onLeft = Math.max(1, leaves * (3 + first % 5) / 10);
        left = leaves == 1 ? null : new Node(first, onLeft);
        right = leaves == 1 ? null : new Node(first + onLeft, leaves - onLeft);
        value = first;
    }
}
