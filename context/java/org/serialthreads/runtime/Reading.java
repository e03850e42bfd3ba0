package org.serialthreads.runtime;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.serialthreads.runtime.PlaceMap.Level;
import org.serialthreads.runtime.PlaceMap.Row;

/** Where a thread is suspended: the row of each generated method, and from those the source's frames. */
final class Reading extends Trace {
    /** The outermost first. */
    final List<Position> positions = new ArrayList<>();

    Reading(Strand thread) {
        if (thread.state != 0) walk(thread);
    }

    /** Only the trampolined methods from {@code first} to just before {@code end}. */
    Reading(Frame first, Frame end) {
        defer(first.resumer, first.reference0, first);
        walkDeferred(end);
    }

    /** A generated method that is suspended. */
    static final class Position extends Visit {
        private final PlaceMap map;
        private final Object self;
        /** Its frame or its thread. */
        final Object frame;
        /** The rows of its state. Which one it is at may depend on a value that has yet to be given. */
        private final List<Row> rows;
        Row row;
        private final boolean[] needed;
        private final Object[] given;
        private int asked;

        Position(PlaceMap map, Object self, Object frame) {
            this.map = map;
            this.self = self;
            this.frame = frame;
            rows = map.rowsOf(!map.hasState ? 0 : map.isThread ? ((Strand) frame).state : ((Slots) frame).state);
            needed = new boolean[map.givenCount];
            given = new Object[map.givenCount];
            for (int i = 0; i < rows.size() && needed.length > 0; i++) need(rows.get(i));
        }

        private void need(Row candidate) {
            need(candidate.receiver);
            need(candidate.counter);
            for (Level level : candidate.chain) {
                need(level.receiver);
                for (Location value : level.values) need(value);
            }
        }

        private void need(Location location) {
            if (location.given >= 0) needed[location.given] = true;
            if (location.givenCounter >= 0) needed[location.givenCounter] = true;
        }

        @Override
        public boolean needs(int number) {
            return needed[asked = number];
        }

        @Override
        public void give(Object value) {
            given[asked] = value;
        }

        @Override
        public int nextCall() {
            if (row != null) return 0;
            row = rows.get(rows.size() == 1 ? 0 : rows.size() - 1 - (int) (long) (Long) read(rows.get(0).counter));
            return row.callee;
        }

        @Override
        public Object receiver() {
            return read(row.receiver);
        }

        @Override
        public Object frame() {
            return map.isThread ? ((Strand) frame).firstFrame() : map.sharesFrame ? frame : ((Slots) frame).following();
        }

        /** A number comes as a {@code Long}. */
        Object read(Location location) {
            switch (location.sort) {
                case Location.ABSENT:
                case Location.NULL:
                    return null;
                case Location.THIS:
                    return self;
                case Location.LITERAL:
                    return location.index;
                case Location.NARROW:
                case Location.WIDE:
                    return ((Slots) frame).cell((int) location.index, location.sort == Location.WIDE);
                case Location.REFERENCE:
                    return ((Slots) frame).referenceCell((int) location.index);
                case Location.IN_CALLEE:
                    return ((Slots) frame()).reference0;
                default:
                    if (location.givenCounter < 0) return given[location.given];
                    return (long) (int) ((Long) given[location.given] - location.direction * (Long) given[location.givenCounter]);
            }
        }
    }

    @Override
    Visit visit(PlaceMap map, Object self, Object frame, Resumer trampoline) {
        Position position = new Position(map, self, frame);
        positions.add(position);
        return position;
    }

    /** The innermost first. */
    StackTraceElement[] stackTrace() {
        List<StackTraceElement> elements = new ArrayList<>();
        for (Position position : positions) {
            for (Level level : position.row.chain) {
                if (!level.callsPart && !level.isHidden) elements.add(level.element());
            }
        }
        Collections.reverse(elements);
        return elements.toArray(new StackTraceElement[0]);
    }

    /** The outermost first. */
    SourceFrame[] frames() {
        List<SourceFrame> frames = new ArrayList<>();
        // The pieces of one frame: the halves that call a part, and then the one that is suspended.
        List<Level> pieces = new ArrayList<>();
        List<Position> holders = new ArrayList<>();
        Level caller = null;
        boolean isResultDropped = false;
        for (Position position : positions) {
            for (Level level : position.row.chain) {
                pieces.add(level);
                holders.add(position);
                if (level.callsPart) continue;
                int first = level.hasReceiver ? 1 : 0;
                Object[] values = new Object[first + level.values.length];
                if (level.hasReceiver) values[0] = receiverOf(pieces, holders, caller != null && caller.callsVirtually);
                for (int i = 0; i < level.values.length && !(isResultDropped && level.dropsResult); i++) {
                    values[first + i] = valueOf(pieces, holders, i);
                }
                frames.add(new SourceFrame(level, level.hasReceiver ? "L" + level.kinds : level.kinds, values));
                isResultDropped = level.dropsResult || level.passesResult && isResultDropped;
                caller = level;
                pieces.clear();
                holders.clear();
            }
        }
        return frames.toArray(new SourceFrame[0]);
    }

    private static Object receiverOf(List<Level> pieces, List<Position> holders, boolean isSelected) {
        int last = pieces.size() - 1;
        Object receiver = holders.get(last).read(pieces.get(last).receiver);
        if (pieces.get(last).needsReceiver) return receiver;
        if (!isSelected) return null;
        if (receiver == null) receiver = holders.get(0).read(pieces.get(0).receiver);
        String name = receiver != null ? receiver.getClass().getName() : pieces.get(0).exactClass;
        if (name.isEmpty()) return null;
        return name.equals(pieces.get(0).method.className) ? "" : name;
    }

    /** A part has the newest value of whatever it has at all. */
    private static Object valueOf(List<Level> pieces, List<Position> holders, int index) {
        int last = pieces.size() - 1;
        Level level = pieces.get(last);
        Location location = level.values[index];
        Position holder = holders.get(last);
        for (int piece = 0; piece < last && level.values[index].sort == Location.ABSENT; piece++) {
            int found = pieces.get(piece).indexOf(level.slots[index]);
            if (found < 0 || pieces.get(piece).values[found].sort == Location.ABSENT) continue;
            location = pieces.get(piece).values[found];
            holder = holders.get(piece);
        }
        return holder.read(location);
    }
}
