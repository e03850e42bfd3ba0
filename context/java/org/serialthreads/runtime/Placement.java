package org.serialthreads.runtime;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.serialthreads.runtime.PlaceMap.Row;
import org.serialthreads.runtime.Restoration.Cell;

/** What a {@link Restoration} writes for one generated method. All that can fail is done when it is made. */
final class Placement {
    final PlaceMap map;
    private final Strand thread;
    private final Row row;
    private final Resumer trampoline;
    private final Object self;
    private final Map<Location, Object> cells = new HashMap<>();
    private final Map<Field, Object> fields = new HashMap<>();

    Placement(Strand thread, PlaceMap map, Row row, Resumer trampoline, Cell self, Map<Location, Cell> homes) {
        this.thread = thread;
        this.map = map;
        this.row = row;
        this.trampoline = trampoline;
        this.self = self.value;
        Location home = null;
        try {
            for (Location box : row.boxes) add(box, null);
            for (Map.Entry<Location, Cell> entry : homes.entrySet()) add(home = entry.getKey(), entry.getValue().value);
            if (row.counter.sort != Location.ABSENT) add(row.counter, (long) row.count);
        } catch (ReflectiveOperationException | RuntimeException e) {
            throw new IllegalStateException("The thread " + thread.getName() + " cannot go on in " + methodWith(home) + ": a value does"
                    + " not fit its variable, or the module does not open that package to org.serialthreads.", e);
        }
    }

    /** The innermost method of the source that has a value there. */
    private String methodWith(Location home) {
        String name = map.owner.getName();
        for (PlaceMap.Level level : row.chain) {
            boolean hasIt = level.receiver.equals(home) || Arrays.asList(level.values).contains(home);
            if (hasIt || level == row.chain[0]) name = level.method.className + "." + level.method.name;
        }
        return name;
    }

    private void add(Location home, Object value) throws ReflectiveOperationException {
        if (home.sort == Location.FIELD || home.sort == Location.COUNTER) {
            Field field = thread.getClass().getDeclaredField((home.sort == Location.FIELD ? "value" : "idle") + home.index);
            field.setAccessible(true);
            fields.put(field, converted(value, field.getType()));
        } else {
            cells.put(home, home.sort == Location.BOXED ? box(home, value) : value);
        }
    }

    private static Object converted(Object value, Class<?> type) {
        if (!type.isPrimitive()) return type.cast(value);
        long bits = value == null ? 0 : (Long) value;
        if (type == long.class) return bits;
        if (type == int.class) return (int) bits;
        return type == float.class ? (Object) Float.intBitsToFloat((int) bits) : (Object) Double.longBitsToDouble(bits);
    }

    private Object box(Location home, Object value) throws ReflectiveOperationException {
        String name = map.owner.getName() + "$$Box$" + Long.toHexString(1L << 32 | home.boxTag).substring(1);
        for (Method method : Class.forName(name, true, map.owner.getClassLoader()).getDeclaredMethods()) {
            method.setAccessible(true);
            if (method.getName().equals("put")) return method.invoke(null, value, null);
        }
        throw new NoSuchMethodException(name + ".put");
    }

    /** {@code frame} is not used if the method's frame is the thread. */
    void write(Slots frame) {
        if (map.isThread) {
            writeThread();
            return;
        }
        if (map.hasState) frame.state = (short) row.state;
        if (map.extraNumbers + map.extraReferences > 0) frame.reserve(map.extraNumbers, map.extraReferences);
        if (map.storesOwner) frame.reference0 = self;
        if (trampoline != null) ((Frame) frame).park(trampoline);
        for (Map.Entry<Location, Object> cell : cells.entrySet()) {
            Location home = cell.getKey();
            if (home.sort == Location.REFERENCE || home.sort == Location.BOXED) frame.setReferenceCell((int) home.index, cell.getValue());
            else if (cell.getValue() != null) frame.setCell((int) home.index, home.sort == Location.WIDE, (Long) cell.getValue());
        }
    }

    private void writeThread() {
        thread.state = (short) row.state;
        try {
            for (Map.Entry<Field, Object> field : fields.entrySet()) field.getKey().set(thread, field.getValue());
        } catch (IllegalAccessException impossible) {
            throw new AssertionError(impossible);
        }
    }
}
