package org.serialthreads.time;

import java.util.Arrays;

/**
 * Finds the earliest of many keys without a branch. With many busy clocks, no processor predicts their order.
 *
 * <p>It is a binary tree in an array, and each node has the least key below it.
 */
final class Tournament {
    private final long[] nodes;
    private int leaves;

    Tournament(int mostKeys) {
        nodes = new long[2 * mostKeys];
    }

    /** Keys are not negative, so this cannot overflow. */
    static long min(long first, long second) {
        long difference = first - second;
        return second + (difference & difference >> 63);
    }

    void start(Clock[] members, int count) {
        leaves = Integer.highestOneBit(2 * count - 1);
        Arrays.fill(nodes, leaves + count, 2 * leaves, Long.MAX_VALUE);
        for (int rank = 0; rank < count; rank++) nodes[leaves + rank] = members[rank].key;
        for (int node = leaves - 1; node > 0; node--) nodes[node] = min(nodes[2 * node], nodes[2 * node + 1]);
    }

    /** Changes the key of a rank, and gives the least key. */
    long replace(int rank, long key) {
        long[] tree = nodes;
        for (int node = leaves + rank; node > 1; node >>= 1) {
            tree[node] = key;
            key = min(key, tree[node ^ 1]);
        }
        return key;
    }
}
