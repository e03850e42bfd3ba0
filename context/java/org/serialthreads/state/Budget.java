package org.serialthreads.state;

/** Bounds the memory and the work that a file can ask for beyond its size. */
final class Budget {
    private static final long FREE = 1 << 24, PER_NODE_OR_EDGE = 16;

    private final Graph graph;
    private long left;

    Budget(Graph graph) {
        this.graph = graph;
        left = graph.isFromFile() ? FREE + PER_NODE_OR_EDGE * ((long) graph.size + graph.edgeCount) : Long.MAX_VALUE;
    }

    void spend(long amount) {
        Node.require(amount >= 0);
        left -= amount;
        if (left < 0) throw new IllegalStateException("the state asks for too much work for its size");
    }

    /** Hashing collections that share their elements can take exponential time. */
    void spendOnKeys(int collection) {
        Ints pending = new Ints();
        int first = graph.firstItem(collection) + CollectionCodec.FIRST_ELEMENT;
        for (int edge = first; edge < graph.firstEdge[collection + 1]; edge += graph.shapes[collection].codec.width()) {
            pending.add(graph.references[edge]);
        }
        while (!pending.isEmpty()) {
            int part = pending.removeLast();
            if (part == 0 || !hashesItsParts(graph.shapes[part].codec)) continue;
            spend(graph.firstEdge[part + 1] - graph.firstEdge[part]);
            for (int edge = graph.firstEdge[part]; edge < graph.firstEdge[part + 1]; edge++) {
                pending.add(graph.references[edge]);
            }
        }
    }

    private static boolean hashesItsParts(Codec codec) {
        return codec instanceof CollectionCodec || codec instanceof FixedCodec || codec instanceof ViewCodec
                || codec == Codecs.ENTRY || codec == Codecs.RECORD;
    }
}
