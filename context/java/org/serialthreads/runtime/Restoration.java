package org.serialthreads.runtime;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.serialthreads.runtime.PlaceMap.Level;
import org.serialthreads.runtime.PlaceMap.Row;

/**
 * Finds the states of generated methods that stand for the source's frames. Running it then puts a thread there.
 *
 * <p>A resume goes through the receiver of each call, even one that the source has no more use for, and that a build which
 * inlines the call has therefore lost. A blank object of the right class stands in for such a one.
 */
final class Restoration extends Trace implements Runnable {
    /** How well a value is known: not at all or by its declared type, by its class, or itself. */
    private static final int GUESSED = 0, OF_CLASS = 1, SAVED = 2;

    private final Strand thread;
    private final SourceFrame[] frames;
    private final Object[][] values;
    private final Map<String, Object> standIns = new HashMap<>();
    /** The generated methods that have been matched, the outermost first. */
    private final List<Search> searches = new ArrayList<>();
    /** Each change to a cell, as the cell and then a copy from before, so that a failed match can be undone. */
    private final List<Cell> trail = new ArrayList<>();
    /** Whether the method that was visited last has no row that fits, and whether all frames have their place. */
    private boolean hasFailed, isComplete;
    /** For a refusal: the most frames that have fitted, that have had a place, and that lie outside one with another constant. */
    private int fitted, placed, misfit = -1;
    private final List<Placement> placements = new ArrayList<>();

    /** A value that is to be written, perhaps to several homes. */
    static final class Cell {
        Object value;
        int certainty;
    }

    /** Throws if the frames do not fit the thread's code. */
    Restoration(Strand thread, SourceFrame[] frames) {
        this.thread = thread;
        this.frames = frames;
        values = new Object[frames.length][];
        for (int i = 0; i < frames.length; i++) values[i] = frames[i].values();
        if (frames.length == 0) return;
        try {
            walk(thread);
        } catch (ClassCastException | IncompatibleClassChangeError wrongReceiver) {
            throw (IllegalStateException) refusal("its receiver is of another class than it was").initCause(wrongReceiver);
        }
        if (!isComplete && misfit >= fitted) {
            fitted = misfit;
            throw refusal("one of its values is not the constant or the receiver that the code has there now");
        }
        fitted = Math.max(fitted, placed);
        if (!isComplete) throw refusal("the code that would run from there has changed since it was saved, or that of the call to it");
        for (Search search : searches) placements.add(new Placement(thread, search.map, search.row, search.trampoline, search.self, search.homes));
    }

    private IllegalStateException refusal(String cause) {
        return new IllegalStateException("The thread " + thread.getName() + " cannot go on in " + frames[Math.min(fitted, frames.length - 1)]
                + ": " + cause + ". Restore it with the build that saved it, and with the runnable that its frames refer to.");
    }

    @Override
    public void run() {
        thread.abandon();
        Slots frame = null;
        boolean staysInFrame = false;
        for (Placement placement : placements) {
            if (!placement.map.isThread && !staysInFrame) frame = frame == null ? thread.makeFirstFrame() : frame.makeFollowing();
            // A thread without a state machine of its own tells only whether it has started.
            if (thread.state == 0) thread.state = 1;
            placement.write(frame);
            staysInFrame = placement.map.sharesFrame;
        }
    }

    @Override
    Visit visit(PlaceMap map, Object self, Object frame, Resumer trampoline) {
        return new Search(map, trampoline, searches.isEmpty() ? null : searches.get(searches.size() - 1));
    }

    /** A level of a generated method that waits for a part, whose own row will tell which values it has to have. */
    private static final class Half {
        final Search search;
        final Level level;

        Half(Search search, Level level) {
            this.search = search;
            this.level = level;
        }
    }

    /** The search for a row of one generated method. */
    private final class Search extends Visit {
        final PlaceMap map;
        final Resumer trampoline;
        private final Search caller;
        final Cell self;
        final Map<Location, Cell> homes = new HashMap<>();
        private final Object[] constants;
        private int asked;
        private final int trailStart = trail.size(), depth = searches.size();
        /** Each row is tried twice, first only if its lines are the same too. */
        private int tries;

        Row row;
        /** The frames that are matched up to and with the row, and the halves of the next one. */
        private int end;
        private List<Half> halves;
        private boolean isResultDropped;
        private Cell receiver;

        Search(PlaceMap map, Resumer trampoline, Search caller) {
            this.map = map;
            this.trampoline = trampoline;
            this.caller = caller;
            constants = new Object[map.constantCount];
            self = caller != null ? caller.receiver : new Cell();
            if (caller == null) {
                self.value = thread.runnable();
                self.certainty = SAVED;
            }
        }

        @Override
        public boolean needs(int number) {
            return (asked = number) < constants.length;
        }

        @Override
        public void give(Object value) {
            constants[asked] = value;
        }

        @Override
        public int nextCall() {
            // Only a part may fail where another would not: two of them can have places that are alike.
            if (row != null && !(hasFailed && !halves.isEmpty())) return 0;
            for (int count = map.rows.size(); tries < 2 * count; ) {
                undo();
                row = map.rows.get(tries % count);
                if (!matches(tries++ < count)) continue;
                searches.add(this);
                hasFailed = false;
                isComplete = row.callee == 0;
                return row.callee;
            }
            undo();
            hasFailed = true;
            return 0;
        }

        private void undo() {
            while (searches.size() > depth) searches.remove(searches.size() - 1);
            while (trail.size() > trailStart) {
                Cell before = trail.remove(trail.size() - 1);
                Cell cell = trail.remove(trail.size() - 1);
                cell.value = before.value;
                cell.certainty = before.certainty;
            }
            if (!homes.isEmpty()) homes.clear();
        }

        @Override
        public Object receiver() {
            return receiver.value;
        }

        @Override
        public Object frame() {
            return null;
        }

        private boolean matches(boolean withLines) {
            end = caller == null ? 0 : caller.end;
            if (!hasPlaces(withLines)) return false;
            halves = caller == null || caller.halves.isEmpty() ? Collections.<Half>emptyList() : caller.halves;
            isResultDropped = caller != null && caller.isResultDropped;
            for (Level level : row.chain) {
                fitted = Math.max(fitted, end);
                if (level.hasReceiver && !takesReceiver(level)) {
                    if (level.exactClass.isEmpty() || caller == null && end == 0) misfit = Math.max(misfit, end);
                    return false;
                }
                if (level.callsPart) {
                    halves = new ArrayList<>(halves);
                    halves.add(new Half(this, level));
                    continue;
                }
                if (!(isResultDropped && level.dropsResult) && !takesValues(level)) {
                    misfit = Math.max(misfit, end);
                    return false;
                }
                isResultDropped = level.dropsResult || level.passesResult && isResultDropped;
                halves = Collections.emptyList();
                end++;
            }
            if (row.callee == 0 != (end == frames.length)) return false;
            fitted = Math.max(fitted, end);
            if (row.receiver.sort == Location.ABSENT) {
                receiver = new Cell();
                return true;
            }
            receiver = cellOf(row.receiver);
            return frames[end].kinds.startsWith("L") && values[end] != null && setReceiver(receiver, savedReceiver(), row.standIn);
        }

        private boolean hasPlaces(boolean withLines) {
            int index = end;
            for (Level level : row.chain) {
                if (index == frames.length) return false;
                SourceFrame frame = frames[index];
                placed = Math.max(placed, index);
                if (!level.callsPart && (frame.place != level.place || withLines && frame.line != level.line)) return false;
                if (!frame.method.equals(level.method.signature) || !frame.className.equals(level.method.className)) return false;
                if (values[index] == null || level.hasReceiver && !frame.kinds.startsWith("L")) return false;
                if (level.callsPart) continue;
                if (!frame.kinds.substring(level.hasReceiver ? 1 : 0).equals(level.kinds)) return false;
                index++;
            }
            return true;
        }

        /** That of the next frame, or the name of its class, or null. */
        private Object savedReceiver() {
            return "".equals(values[end][0]) ? frames[end].className : values[end][0];
        }

        private boolean takesReceiver(Level level) {
            Object saved = savedReceiver();
            if (level.needsReceiver && (saved == null || saved instanceof String)) return false;
            if (!level.exactClass.isEmpty() && saved != null) {
                String name = saved instanceof String ? (String) saved : saved.getClass().getName();
                if (!name.equals(level.exactClass)) return false;
            }
            boolean isKept = level.receiver.isHome() || level.receiver.sort == Location.THIS;
            return !isKept || setReceiver(cellOf(level.receiver), saved, level.standIn);
        }

        private boolean setReceiver(Cell cell, Object saved, String standIn) {
            if (saved != null && !(saved instanceof String)) return set(cell, saved, SAVED, true);
            if (saved != null && cell.certainty < OF_CLASS) return set(cell, standIn((String) saved), OF_CLASS, true);
            if (cell.value != null && hasSupertype(cell.value.getClass(), frames[end].className)) {
                return saved == null || saved.equals(cell.value.getClass().getName());
            }
            return cell.certainty == GUESSED && set(cell, standIn(standIn), GUESSED, true);
        }

        private boolean takesValues(Level level) {
            Object[] saved = values[end];
            for (int i = 0; i < level.values.length; i++) {
                Object value = saved[saved.length - level.values.length + i];
                char kind = level.kinds.charAt(i);
                if (!takes(level.values[i], kind, value)) return false;
                // A value that the part has changed is an old one in its caller, and is replaced there on the way out.
                boolean isOwn = level.values[i].sort != Location.ABSENT;
                for (Half half : halves) {
                    int found = half.level.indexOf(level.slots[i]);
                    if (found < 0 || half.level.kinds.charAt(found) != kind) continue;
                    if (!half.search.takesForPart(half.level.values[found], kind, value, isOwn)) return false;
                }
            }
            return true;
        }

        private boolean takesForPart(Location location, char kind, Object value, boolean mayBeOld) {
            if (!mayBeOld) return takes(location, kind, value);
            if (location.isHome() && cellOf(location).certainty != SAVED) set(cellOf(location), value, OF_CLASS, kind == 'L');
            return true;
        }

        private boolean takes(Location location, char kind, Object value) {
            switch (location.sort) {
                case Location.ABSENT:
                case Location.CAPTURED:
                    return true;
                case Location.NULL:
                    return value == null;
                case Location.LITERAL:
                    return value.equals(location.index);
                case Location.CONSTANT:
                    return constants[location.given].equals(value);
                default:
                    return set(cellOf(location), value, SAVED, kind == 'L');
            }
        }

        private Cell cellOf(Location location) {
            if (location.sort == Location.THIS) return self;
            if (!location.isHome()) return new Cell();
            Cell cell = homes.get(location);
            if (cell == null) homes.put(location, cell = new Cell());
            return cell;
        }

        /** Returns false if the cell has another value already. */
        private boolean set(Cell cell, Object value, int certainty, boolean isReference) {
            if (cell.certainty == SAVED) {
                return cell.value == value || (!isReference || value instanceof String) && value.equals(cell.value);
            }
            Cell before = new Cell();
            before.value = cell.value;
            before.certainty = cell.certainty;
            trail.add(cell);
            trail.add(before);
            cell.value = value;
            cell.certainty = certainty;
            return true;
        }

        private Object standIn(String className) {
            Object known = standIns.get(className);
            if (known != null) return known;
            try {
                ClassLoader loader = thread.runnable().getClass().getClassLoader();
                Class<?> type = Class.forName(className, false, loader);
                // The name may be from any file, so nothing is initialised that the frame's own code would not be run on.
                if (!hasSupertype(type, frames[end].className)) throw new ClassNotFoundException(className);
                standIns.put(className, known = Blanks.of(type));
                return known;
            } catch (ReflectiveOperationException | LinkageError e) {
                fitted = end;
                throw (IllegalStateException) refusal("no object of its class can be made").initCause(e);
            }
        }
    }

    private static boolean hasSupertype(Class<?> type, String name) {
        if (type == null || type.getName().equals(name)) return type != null;
        for (Class<?> parent : type.getInterfaces()) {
            if (hasSupertype(parent, name)) return true;
        }
        return hasSupertype(type.getSuperclass(), name);
    }
}
