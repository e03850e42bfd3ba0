package org.serialthreads.state;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.serialthreads.runtime.Portable;

/** What the Rust {@code Executor} uses of save states. Its executor and its scheduler may each be a further root. */
final class HostedStates {
    private HostedStates() {}

    static byte[] save(Object[] given, Portable executor, Object scheduler) {
        return StateWriter.toBytes(
                SaveState.capture(roots(given, hasThreads(executor) ? executor : null, scheduler)).graph);
    }

    /** An executor with no threads takes on those of the file. */
    static void load(byte[] file, Object[] given, Portable executor, Object scheduler) throws IOException {
        SaveState state = SaveState.read(new ByteArrayInputStream(file));
        Object[] all = roots(given, executor, scheduler);
        boolean fileHasExecutor = state.graph.itemCount(Graph.ROOTS) == Capture.objectsOf(all).length;
        state.restore(fileHasExecutor || hasThreads(executor) ? all : roots(given, null, scheduler));
    }

    private static boolean hasThreads(Portable executor) {
        return executor.tickweave$references().length > 0;
    }

    private static Object[] roots(Object[] given, Object executor, Object scheduler) {
        List<Object> roots = new ArrayList<>(Arrays.asList(given));
        if (executor != null) roots.add(executor);
        if (scheduler != null) roots.add(scheduler);
        return roots.toArray();
    }
}
