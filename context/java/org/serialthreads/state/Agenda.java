package org.serialthreads.state;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** What a restore has still to do once the fields, arrays and lists are filled. */
final class Agenda {
    enum Stage { KEYS, ITERATORS, THREADS, PORTABLES, HOOKS }

    /** Collections can be keys of collections, so a key's hash may be right only after another round. */
    private static final int MOST_ROUNDS = 8;

    private final Map<Stage, List<Task>> tasks = new EnumMap<>(Stage.class);

    private static final class Task {
        final int node;
        final Runnable action;
        final BooleanSupplier isDone;
        boolean hasThrown;

        Task(int node, Runnable action, BooleanSupplier isDone) {
            this.node = node;
            this.action = action;
            this.isDone = isDone;
        }
    }

    /** The action is repeated until {@code isDone}, unless that is null. */
    void add(Stage stage, int node, Runnable action, BooleanSupplier isDone) {
        tasks.computeIfAbsent(stage, key -> new ArrayList<>()).add(new Task(node, action, isDone));
    }

    /** Moves {@code node} to that of each task in turn. */
    void run(Node node) {
        for (List<Task> stage : tasks.values()) {
            // Backwards, so that what an object holds tends to come before it.
            stage.sort((first, second) -> second.node - first.node);
            List<Task> pending = stage;
            for (int round = 1; !pending.isEmpty(); round++) {
                for (Task task : pending) attempt(task, node, round);
                pending = new ArrayList<>();
                for (Task task : stage) {
                    if (task.isDone != null && !isDone(task, node, round)) pending.add(task);
                }
            }
        }
    }

    /** A comparator or a {@code hashCode} may throw for as long as another collection is not filled. */
    private static void attempt(Task task, Node node, int round) {
        node.at(task.node);
        try {
            task.action.run();
            task.hasThrown = false;
        } catch (RuntimeException e) {
            if (task.isDone == null || round == MOST_ROUNDS) throw e;
            task.hasThrown = true;
        }
    }

    private static boolean isDone(Task task, Node node, int round) {
        node.at(task.node);
        try {
            if (!task.hasThrown && task.isDone.getAsBoolean()) return true;
        } catch (RuntimeException e) {
            if (round == MOST_ROUNDS) throw e;
        }
        if (round == MOST_ROUNDS)
            throw new IllegalStateException("its keys are equal, or do not keep their hash or order");
        return false;
    }
}
