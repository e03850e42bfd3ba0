package org.serialthreads.state;

import java.util.function.BooleanSupplier;

/** What a codec sees of the node that it restores: the numbers and references that it has added. */
final class Node {
    private final Restore restore;
    private final Graph graph;
    int index;

    Node(Restore restore, Graph graph) {
        this.restore = restore;
        this.graph = graph;
    }

    Node at(int index) {
        this.index = index;
        return this;
    }

    private int firstNumber() {
        return graph.firstNumber[index] + graph.shapes[index].numberCount();
    }

    int numberCount() {
        return graph.firstNumber[index + 1] - firstNumber();
    }

    int referenceCount() {
        return graph.itemCount(index);
    }

    long number(int item) {
        require(item < numberCount());
        return graph.numbers[firstNumber() + item];
    }

    Object reference(int item) {
        require(item < referenceCount());
        return restore.objectAt(graph.firstItem(index) + item);
    }

    long[] numbers() {
        long[] numbers = new long[numberCount()];
        System.arraycopy(graph.numbers, firstNumber(), numbers, 0, numbers.length);
        return numbers;
    }

    Object[] references(int from) {
        require(from <= referenceCount());
        Object[] references = new Object[referenceCount() - from];
        int first = graph.firstItem(index) + from;
        for (int i = 0; i < references.length; i++) references[i] = restore.objectAt(first + i);
        return references;
    }

    <T> T payload(Class<T> type) {
        require(type.isInstance(graph.payloads[index]));
        return type.cast(graph.payloads[index]);
    }

    boolean hasPayload() {
        return graph.payloads[index] != null;
    }

    Shape shape() {
        return graph.shapes[index];
    }

    /** The class to make, or null if it is the codec's own. */
    Class<?> type() {
        return restore.binding(index).layout.type;
    }

    Class<?> requireType() {
        require(type() != null);
        return type();
    }

    /** The object that was captured, or null if the state is from a file. */
    Object original() {
        return graph.original(index);
    }

    /** Null unless the state is from a file. */
    Program program() {
        return restore.program;
    }

    /** Accounts for memory or work that is out of proportion to the node's size. */
    void spend(long amount) {
        restore.budget.spend(amount);
    }

    /** Has something done at a later stage of the restore. */
    void later(Agenda.Stage stage, Runnable task) {
        later(stage, task, null);
    }

    /** The same for a task that is repeated until it has had its effect. */
    void later(Agenda.Stage stage, Runnable task, BooleanSupplier isDone) {
        restore.agenda.add(stage, index, task, isDone);
    }

    static void require(boolean isValid) {
        if (!isValid) throw malformed();
    }

    static IllegalStateException malformed() {
        return new IllegalStateException("the state is malformed");
    }
}
