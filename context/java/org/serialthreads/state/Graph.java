package org.serialthreads.state;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The objects of a state, as numbered nodes in flat arrays. A node has a shape, numbers, references and perhaps a
 * payload. Its fields come first among the numbers and references, and then what its codec adds. Node 0 is null.
 */
final class Graph {
    /** The node that refers to the roots. */
    static final int ROOTS = 1;
    private static final int FIRST_LENGTH = 128, SPARE = 32, MOST_STEPS_SHOWN = 24;

    /** The objects themselves, or null if the graph is from a file. */
    final Census census;
    int size;
    Shape[] shapes;
    /** A text, an array of primitives or a thread's frames. */
    Object[] payloads;
    /** Whether a restore into the originals runs code of the program, which can fail. */
    boolean runsProgramCode;
    /** Whether it has iterators or entries, which no restore can use again. */
    boolean hasCursors;

    /** Where each node's share begins, and so where that of the node before it ends. */
    int[] firstNumber, firstEdge;
    long[] numbers;
    /** The node that each reference leads to. An index in here is an edge. */
    int[] references;
    int numberCount, edgeCount;

    /** An empty graph. */
    Graph(Census census) {
        this.census = census;
        size = ROOTS;
        shapes = new Shape[FIRST_LENGTH];
        payloads = new Object[FIRST_LENGTH];
        firstNumber = new int[FIRST_LENGTH + 1];
        firstEdge = new int[FIRST_LENGTH + 1];
        numbers = new long[FIRST_LENGTH];
        references = new int[FIRST_LENGTH];
    }

    /** A graph with the nodes of another, which have no numbers or references yet. */
    Graph(Graph like) {
        census = like.census;
        size = like.size;
        shapes = like.shapes;
        payloads = Arrays.copyOf(like.payloads, size);
        runsProgramCode = like.runsProgramCode;
        firstNumber = new int[size + 1];
        firstEdge = new int[size + 1];
        numbers = new long[like.numberCount + SPARE];
        references = new int[like.edgeCount + SPARE];
    }

    /** A graph from a file, with the same numbers and references. */
    Graph copy() {
        Graph copy = new Graph((Census) null);
        copy.size = size;
        copy.shapes = shapes.clone();
        copy.payloads = payloads.clone();
        copy.firstNumber = firstNumber;
        copy.firstEdge = firstEdge;
        copy.numbers = numbers;
        copy.references = references;
        copy.numberCount = numberCount;
        copy.edgeCount = edgeCount;
        return copy;
    }

    /** In the order of their first nodes. */
    List<Shape> distinctShapes() {
        Set<Shape> distinct = new LinkedHashSet<>();
        for (int node = ROOTS; node < size; node++) {
            if (shapes[node] != shapes[node - 1]) distinct.add(shapes[node]);
        }
        return new ArrayList<>(distinct);
    }

    boolean isFromFile() {
        return census == null;
    }

    /** The object that a node was made of, or null if the graph is from a file. */
    Object original(int node) {
        return census == null ? null : census.objects[node];
    }

    /** Adds a node. Nodes get their numbers and references one after the other, each up to its {@link #end}. */
    int add(Shape shape) {
        if (size == shapes.length) {
            int length = grown(size);
            shapes = Arrays.copyOf(shapes, length);
            payloads = Arrays.copyOf(payloads, length);
            firstNumber = Arrays.copyOf(firstNumber, length + 1);
            firstEdge = Arrays.copyOf(firstEdge, length + 1);
        }
        shapes[size] = shape;
        return size++;
    }

    void addNumber(long number) {
        if (numberCount == numbers.length) numbers = Arrays.copyOf(numbers, grown(numberCount));
        numbers[numberCount++] = number;
    }

    void addReference(int node) {
        if (edgeCount == references.length) references = Arrays.copyOf(references, grown(edgeCount));
        references[edgeCount++] = node;
    }

    void end(int node) {
        firstNumber[node + 1] = numberCount;
        firstEdge[node + 1] = edgeCount;
    }

    static int grown(int length) {
        return (int) Math.min(2L * length, Integer.MAX_VALUE - 16);
    }

    /** A node's primitive field, by its index in the shape. */
    long numberOf(int node, int field) {
        return numbers[firstNumber[node] + field];
    }

    /** The edge of any other field. */
    int edgeOf(int node, int field) {
        return firstEdge[node] + field - shapes[node].numberCount();
    }

    /** The first edge of a node that is not a field. */
    int firstItem(int node) {
        return firstEdge[node] + shapes[node].referenceCount();
    }

    int itemCount(int node) {
        return firstEdge[node + 1] - firstItem(node);
    }

    /** The way to a node, such as {@code C64.chips[2].timer}. It works on a graph that is not finished, too. */
    String path(int node) {
        int[] parents = new int[node + 1], edges = new int[node + 1];
        for (int parent = node - 1; parent >= ROOTS; parent--) {
            for (int edge = firstEdge[parent + 1] - 1; edge >= firstEdge[parent]; edge--) {
                int child = references[edge];
                if (child <= parent || child > node) continue;
                parents[child] = parent;
                edges[child] = edge;
            }
        }
        ArrayDeque<String> steps = new ArrayDeque<>();
        for (; parents[node] > ROOTS; node = parents[node]) {
            if (steps.size() < MOST_STEPS_SHOWN) steps.push(step(parents[node], edges[node]));
            else if (steps.size() == MOST_STEPS_SHOWN) steps.push("(...)");
        }
        return shapes[node] + String.join("", steps);
    }

    /** How a path shows an edge of a node. */
    String step(int node, int edge) {
        Shape shape = shapes[node];
        if (edge < firstItem(node)) return "." + shape.fields[shape.numberCount() + edge - firstEdge[node]];
        int item = edge - firstItem(node);
        return shape.codec == null ? "[" + item + "]" : shape.codec.step(item, payloads[node]);
    }
}
