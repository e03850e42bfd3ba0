package java.util;

/** The links of any number of red-black trees whose nodes are slots. Slot 0 is the black leaf. */
class RedBlackTrees implements Cloneable {
    int[] left = SlotMap.NO_SLOTS;
    int[] right = SlotMap.NO_SLOTS;
    int[] parent = SlotMap.NO_SLOTS;
    private boolean[] red = {false};
    /** The root of the tree that is being changed. */
    private int root;

    void reserve(int length) {
        left = Arrays.copyOf(left, length);
        right = Arrays.copyOf(right, length);
        parent = Arrays.copyOf(parent, length);
        red = Arrays.copyOf(red, length);
    }

    final RedBlackTrees resized(int length) {
        RedBlackTrees copy = (RedBlackTrees) clone();
        copy.reserve(length);
        return copy;
    }

    final int[] side(boolean isLeft) { return isLeft ? left : right; }

    final int outermost(int node, boolean isLeft) {
        for (int[] side = side(isLeft); side[node] != 0;) node = side[node];
        return node;
    }

    /** The node just before or after this one, or 0. */
    final int neighbour(int node, boolean isLeft) {
        int[] side = side(isLeft);
        if (side[node] != 0) return outermost(side[node], !isLeft);
        while (parent[node] != 0 && side[parent[node]] == node) node = parent[node];
        return parent[node];
    }

    /** Hangs a new node under {@code above}, which is 0 in an empty tree. Returns the root. */
    final int attach(int oldRoot, int above, boolean isLeft, int node) {
        root = above == 0 ? node : oldRoot;
        if (above != 0) side(isLeft)[above] = node;
        left[node] = right[node] = 0;
        parent[node] = above;
        red[node] = true;
        while (red[above = parent[node]]) {
            int top = parent[above];
            boolean onLeft = left[top] == above;
            int uncle = side(!onLeft)[top];
            red[top] = true;
            if (red[uncle]) {
                red[uncle] = red[above] = false;
                node = top;
            } else {
                if (side(!onLeft)[above] == node) rotate(above, onLeft);
                red[rotate(top, !onLeft)] = false;
                break;
            }
        }
        red[root] = false;
        return root;
    }

    /** Takes a node out, and returns the root. */
    final int detach(int oldRoot, int node) {
        root = oldRoot;
        // A node with two children gives its place to its successor, so the gap opens there.
        int gap = left[node] != 0 && right[node] != 0 ? outermost(right[node], true) : node;
        int child = left[gap] != 0 ? left[gap] : right[gap];
        int above = parent[gap] == node ? gap : parent[gap];
        boolean lostBlack = !red[gap];
        replace(gap, child);
        if (gap != node) {
            replace(node, gap);
            adopt(gap, true, left[node]);
            adopt(gap, false, right[node]);
            red[gap] = red[node];
        }
        if (lostBlack) restoreBlack(child, above);
        return root;
    }

    private void restoreBlack(int node, int above) {
        while (node != root && !red[node]) {
            boolean onLeft = left[above] == node;
            int[] near = side(onLeft);
            int[] far = side(!onLeft);
            if (red[far[above]]) {
                red[above] = true;
                red[rotate(above, onLeft)] = false;
            }
            int sibling = far[above];
            red[sibling] = true;
            if (red[near[sibling]] || red[far[sibling]]) {
                if (!red[far[sibling]]) sibling = rotate(sibling, !onLeft);
                red[sibling] = red[above];
                red[above] = red[far[sibling]] = false;
                rotate(above, onLeft);
                return;
            }
            node = above;
            above = parent[node];
        }
        red[node] = false;
    }

    /** Moves the node down to one side, and returns the child that takes its place. */
    private int rotate(int node, boolean toLeft) {
        int rising = side(!toLeft)[node];
        replace(node, rising);
        adopt(node, !toLeft, side(toLeft)[rising]);
        adopt(rising, toLeft, node);
        return rising;
    }

    private void replace(int old, int node) {
        int above = parent[old];
        if (above != 0) adopt(above, left[above] == old, node);
        else parent[root = node] = 0;
    }

    private void adopt(int above, boolean isLeft, int child) {
        side(isLeft)[above] = child;
        if (child != 0) parent[child] = above;
    }
}
