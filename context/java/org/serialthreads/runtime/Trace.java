package org.serialthreads.runtime;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Collects the stack trace of a suspended thread. Each rewritten method adds its part, the outermost first. */
public final class Trace {
    private static final char END_OF_FIELD = '\1';
    private static final char END_OF_POINT = '\2';

    private final List<StackTraceElement> frames = new ArrayList<>();

    Trace() {}

    /**
     * Adds the frames of one yield point, if the table has it. For each point, the table gives the class, method, file
     * and line of every method that was flattened there.
     */
    public void add(String table, int point) {
        int at = 0;
        for (; point > 0 && at < table.length(); point--) at = table.indexOf(END_OF_POINT, at) + 1;
        while (point == 0 && at < table.length() && table.charAt(at) != END_OF_POINT) {
            String[] fields = new String[4];
            for (int i = 0; i < fields.length; i++) {
                int end = table.indexOf(END_OF_FIELD, at);
                fields[i] = table.substring(at, end);
                at = end + 1;
            }
            int line = Integer.parseInt(fields[3]);
            frames.add(new StackTraceElement(fields[0], fields[1], fields[2].isEmpty() ? null : fields[2], line == 0 ? -1 : line));
        }
    }

    StackTraceElement[] innermostFirst() {
        Collections.reverse(frames);
        return frames.toArray(new StackTraceElement[0]);
    }
}
