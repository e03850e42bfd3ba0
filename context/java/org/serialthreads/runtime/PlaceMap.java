package org.serialthreads.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Leads from each state of a generated method to the source's frames and values, and back.
 *
 * <p>It is parsed from a string constant when it is first used. That is a run of fields, each ended by {@code \1}: those
 * of this class, and then records. A record is {@code M}, {@code L} or {@code R}, and the fields of a {@link Method}, a
 * {@link Level} or a {@link Row}, in the order in which the constructors read them. Records refer to earlier ones by their
 * index. A class in the map's own package is a dot and its simple name.
 */
final class PlaceMap {
    private static final ClassValue<Map<List<String>, PlaceMap>> PARSED = new ClassValue<Map<List<String>, PlaceMap>>() {
        @Override
        protected Map<List<String>, PlaceMap> computeValue(Class<?> type) {
            return new ConcurrentHashMap<>();
        }
    };

    final Class<?> owner;
    /** Whether the method's frame is the thread, has a state, is its callee's too, and has its receiver. */
    final boolean isThread, hasState, sharesFrame, storesOwner;
    /** The room that it needs beyond a frame's fields. */
    final int extraNumbers, extraReferences;
    /** How many values the trace form can give. The constants come first. */
    final int givenCount, constantCount;
    /** By state. */
    final List<Row> rows = new ArrayList<>();

    private final String[] fields;
    private int position;
    private final List<Method> methods = new ArrayList<>();
    private final List<Level> levels = new ArrayList<>();

    static PlaceMap of(Class<?> owner, List<String> text) {
        Map<List<String>, PlaceMap> parsed = PARSED.get(owner);
        PlaceMap map = parsed.get(text);
        if (map == null) parsed.put(text, map = new PlaceMap(owner, String.join("", text)));
        return map;
    }

    private PlaceMap(Class<?> owner, String text) {
        this.owner = owner;
        fields = text.split("\1", -1);
        String flags = field();
        isThread = flags.contains("t");
        hasState = flags.contains("s");
        sharesFrame = flags.contains("f");
        storesOwner = flags.contains("o");
        extraNumbers = number();
        extraReferences = number();
        givenCount = number();
        constantCount = number();
        for (String sort; !(sort = field()).isEmpty(); ) {
            if (sort.equals("M")) methods.add(new Method());
            else if (sort.equals("L")) levels.add(new Level());
            else rows.add(new Row());
        }
    }

    /** The rows of a state. Those of a run of yields are in the order of the source. */
    List<Row> rowsOf(int state) {
        int start = 0;
        for (int end = rows.size(); start < end; ) {
            int middle = start + end >>> 1;
            if (rows.get(middle).state < state) start = middle + 1;
            else end = middle;
        }
        int end = start;
        while (end < rows.size() && rows.get(end).state == state) end++;
        return rows.subList(start, end);
    }

    private String field() {
        return fields[position++];
    }

    /** -1 for an empty field. */
    private int number() {
        String field = field();
        return field.isEmpty() ? -1 : Integer.parseInt(field);
    }

    private String[] words() {
        String field = field();
        return field.isEmpty() ? new String[0] : field.split(" ");
    }

    private String className() {
        String name = field();
        return name.startsWith(".") ? owner.getName().substring(0, owner.getName().lastIndexOf('.') + 1) + name.substring(1) : name;
    }

    /** A method of the source. */
    final class Method {
        final String className = className();
        final String name = field();
        /** Its name and descriptor in a save state. */
        final String signature = field();
        final String file = field();
    }

    /** A frame of the source, or the half of one that waits while a part of its method runs. */
    final class Level {
        private final int caller = number();
        final Method method = methods.get(number());
        final int line = number();
        private final String hash = field();
        final boolean callsPart = hash.isEmpty();
        final long place = callsPart ? 0 : Long.parseUnsignedLong(hash, 16);
        private final String flags = field();
        final boolean isHidden = flags.contains("h");
        final boolean hasReceiver = flags.contains("i");
        final boolean needsReceiver = flags.contains("n");
        /** Whether the class of the next frame's receiver has selected its method. */
        final boolean callsVirtually = flags.contains("v");
        /** Whether all that is left to do is to return the callee's result, or to return without it. */
        final boolean passesResult = flags.contains("p"), dropsResult = flags.contains("d");
        /** The class that the receiver is known to have, or nothing. */
        final String exactClass = className();
        final Location receiver = new Location(field());
        /** A class whose objects can stand in for a receiver that is not needed. */
        final String standIn = className();
        /** For each value its kind, the source's local or else -1 less the depth of the operand, and where it is. */
        final String kinds = field();
        final int[] slots = new int[kinds.length()];
        final Location[] values = new Location[kinds.length()];

        Level() {
            String[] words = words();
            for (int i = 0; i < values.length; i++) {
                slots[i] = Integer.parseInt(words[2 * i]);
                values[i] = new Location(words[2 * i + 1]);
            }
        }

        /** The index of the value that has this slot in the source, or -1. */
        int indexOf(int slot) {
            for (int i = 0; i < slots.length; i++) {
                if (slots[i] == slot) return i;
            }
            return -1;
        }

        StackTraceElement element() {
            return new StackTraceElement(method.className, method.name, method.file.isEmpty() ? null : method.file, line == 0 ? -1 : line);
        }
    }

    /** A yield point. A run of yields that has become one has a row for each. */
    final class Row {
        final int state = number();
        private final int innermost = number();
        /** Whether it is inside a {@code try} block. */
        final boolean isGuarded = !field().isEmpty();
        /** The number of its callee in the trace form, or 0 for a yield. */
        final int callee = number();
        final Location receiver = new Location(field());
        final String standIn = className();
        /** For a run of yields: the counter, and what it has at this one. */
        final Location counter = new Location(field());
        final int count = number();
        /** The boxes that a resume expects to find, even for a value that is not needed. */
        final List<Location> boxes = new ArrayList<>();
        /** The outermost first. */
        final Level[] chain;

        Row() {
            for (String word : words()) boxes.add(new Location(word));
            int depth = 0;
            for (int i = innermost; i >= 0; i = levels.get(i).caller) depth++;
            chain = new Level[depth];
            for (int i = innermost; i >= 0; i = levels.get(i).caller) chain[--depth] = levels.get(i);
        }
    }
}
