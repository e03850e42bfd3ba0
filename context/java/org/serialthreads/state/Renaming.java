package org.serialthreads.state;

import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.serialthreads.runtime.SourceFrame;
import org.serialthreads.state.Numbered.Sort;

/** Gives the lambdas and anonymous classes of a file the names that they have in this build. */
final class Renaming {
    /** Ends the name of one that is not found, so that it is like nothing here. */
    private static final String LOST = " (as it was saved)";

    private final Program program;
    private final Map<String, String> names = new HashMap<>();

    private Renaming(Program program) {
        this.program = program;
    }

    /** The same graph if no name has changed. */
    static Graph of(Graph file, Program program) {
        Map<Shape, Shape> shapes = new IdentityHashMap<>();
        Renaming renaming = new Renaming(program);
        List<Shape> hostsFirst = file.distinctShapes();
        hostsFirst.sort((first, second) -> first.name.length() - second.name.length());
        for (Shape shape : hostsFirst) {
            String name = shape.marks().length < Numbered.ORIGINS ? shape.name : renaming.nameOf(shape);
            if (name.equals(shape.name)) continue;
            renaming.names.put(shape.name, name);
            shapes.put(shape, shape.named(name));
        }
        if (renaming.names.isEmpty()) return file;
        for (Shape shape : hostsFirst) {
            String name = renaming.names.get(shape.name);
            if (name != null && shape.codec == Codecs.STATICS) shapes.put(shape, shape.named(name));
        }
        Graph graph = file.copy();
        for (int node = Graph.ROOTS; node < graph.size; node++) {
            if (shapes.get(graph.shapes[node]) != null) graph.shapes[node] = shapes.get(graph.shapes[node]);
            if (graph.payloads[node] instanceof SourceFrame[]) {
                graph.payloads[node] = renaming.frames((SourceFrame[]) graph.payloads[node]);
            }
        }
        return graph;
    }

    static boolean isLost(Shape shape) {
        return shape.name.endsWith(LOST);
    }

    static IllegalStateException notFound(Shape shape) {
        return new IllegalStateException(shape + " is gone, or has been edited along with others like it, so that it"
                + " could be any of them. Undo the edit, or make it a class with a name");
    }

    private String nameOf(Shape shape) {
        String name = shape.name;
        Sort sort = shape.codec == Codecs.LAMBDA ? Sort.PLAIN : Lambdas.isWoven(name) ? Sort.WOVEN
                : Names.localName(name) != null ? Sort.LOCAL : Sort.ANONYMOUS;
        int end = sort == Sort.PLAIN ? name.indexOf("::")
                : name.lastIndexOf(sort == Sort.WOVEN ? Lambdas.WOVEN : sort == Sort.LOCAL ? "$" : "${");
        if (end < 0 || sort == Sort.PLAIN && !name.contains(" as ")) return name;
        String outer = names.getOrDefault(name.substring(0, end), name.substring(0, end));
        Class<?> host = program.findIfAllowed(outer);
        if (host == null || ClassFiles.of(host) == null) return name;
        Numbered found = Numbered.find(host, sort, shape);
        if (found == null) return name + LOST;
        // A lambda in a finally block has a class for each copy of the block.
        Class<?> same = sort == Sort.WOVEN ? program.findIfAllowed(name) : null;
        if (same != null && Numbered.of(same) == found) return name;
        return sort == Sort.PLAIN ? outer + "::" + found.name + name.substring(name.lastIndexOf(" as ")) : found.name;
    }

    /** A frame of a class that is not found has its place to check it. */
    private SourceFrame[] frames(SourceFrame[] saved) {
        SourceFrame[] frames = Arrays.copyOf(saved, saved.length);
        for (int i = 0; i < frames.length; i++) {
            String name = names.get(frames[i].className);
            if (name != null && !name.endsWith(LOST)) frames[i] = ThreadCodec.with(saved[i], name, saved[i].references);
        }
        return frames;
    }
}
