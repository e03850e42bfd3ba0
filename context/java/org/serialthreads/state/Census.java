package org.serialthreads.state;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/** The objects that a capture has met, by their nodes and the other way round. */
final class Census {
    private static final int FIRST_LENGTH = 128;

    /** As they were given, with the classes among them. */
    final Object[] roots;
    /** The classes met, each with the node of its static fields, or 0 if it has none. */
    final Map<Class<?>, Integer> classes = new LinkedHashMap<>();
    /** The loader of the roots' classes, or else of the first of the program's that was met. */
    ClassLoader loader;
    /** What the fields that are not saved held. */
    Bystanders bystanders;
    Object[] objects = new Object[FIRST_LENGTH];
    /** The node through which each was first reached, or 0. */
    int[] parents = new int[FIRST_LENGTH];

    /** The nodes by their objects' identity hashes, with open addressing. That saves a box for each. */
    private int[] table = new int[2 * FIRST_LENGTH];
    private int[] hashes = new int[FIRST_LENGTH];

    Census(Object[] roots) {
        this.roots = roots.clone();
        loader = loaderOf(roots);
    }

    /** That of the first root which is the program's, or null. */
    static ClassLoader loaderOf(Object... roots) {
        for (Object root : roots) {
            if (root == null) throw new NullPointerException("a root is null");
            Class<?> type = root instanceof Class ? (Class<?>) root : root.getClass();
            if (!Kinds.isLibrary(type) && type.getClassLoader() != null) return type.getClassLoader();
        }
        return null;
    }

    /** The node of an object, or 0. */
    int find(Object object) {
        int hash = System.identityHashCode(object);
        for (int slot = slot(hash); ; slot = nextSlot(slot)) {
            int node = table[slot];
            if (node == 0 || hashes[node] == hash && objects[node] == object) return node;
        }
    }

    /** Notes the next node, without making it one that can be found. That is for the roots and for static fields. */
    void note(int node, Object object) {
        if (node == objects.length) {
            objects = Arrays.copyOf(objects, Graph.grown(node));
            parents = Arrays.copyOf(parents, objects.length);
            hashes = Arrays.copyOf(hashes, objects.length);
            growTable();
        }
        objects[node] = object;
    }

    /** Notes the next node. */
    void add(int node, Object object, int parent) {
        note(node, object);
        parents[node] = parent;
        hashes[node] = System.identityHashCode(object);
        insert(node);
    }

    private void growTable() {
        int[] old = table;
        table = new int[2 * old.length];
        for (int node : old) {
            if (node != 0) insert(node);
        }
    }

    private void insert(int node) {
        int slot = slot(hashes[node]);
        while (table[slot] != 0) slot = nextSlot(slot);
        table[slot] = node;
    }

    private int slot(int hash) {
        return hash * 0x9E3779B9 >>> Integer.numberOfLeadingZeros(table.length - 1);
    }

    private int nextSlot(int slot) {
        return slot + 1 & table.length - 1;
    }
}
