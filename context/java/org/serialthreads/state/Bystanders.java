package org.serialthreads.state;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.serialthreads.state.ClassFile.Variable;

/**
 * The objects that a machine calls through static fields which it does not seem to change. Code that is not the
 * machine's may have put them there, so only they themselves tell which overrides run.
 */
final class Bystanders {
    /** A field that leads to more is saved, which is quicker than to watch it. */
    private static final int MOST_OBJECTS = 10_000;

    /** The program's classes among them. */
    final Set<Class<?>> classes;

    private final Census census;
    private final List<Slot> slots = new ArrayList<>();
    private final List<Field> ofUninitialised = new ArrayList<>();

    /** A field, or else a container, and what it held. */
    private static final class Slot {
        final Object holder;
        final Field field;
        final Object[] contents;

        Slot(Object holder, Field field) throws IllegalAccessException {
            this.holder = holder;
            this.field = field;
            contents = read().clone();
        }

        Object[] read() throws IllegalAccessException {
            if (field != null) return new Object[] {field.get(holder)};
            if (holder instanceof Object[]) return (Object[]) holder;
            if (holder instanceof Optional) return new Object[] {((Optional<?>) holder).orElse(null)};
            if (holder instanceof AtomicReference) return new Object[] {((AtomicReference<?>) holder).get()};
            return CollectionCodec.items(holder);
        }
    }

    Bystanders(Census census, Set<Class<?>> known) {
        this.census = census;
        classes = new LinkedHashSet<>(known);
    }

    /** Looks at what a static field holds. False if it has to be saved after all. */
    boolean add(Variable variable, Reach reach) throws ReflectiveOperationException {
        Class<?> owner = variable.owner.loaded();
        if (owner == null) return true;
        Field field = owner.getDeclaredField(variable.name);
        if (Internals.isUninitialised(owner)) return ofUninitialised.add(field);
        int before = slots.size();
        if (watch(field, reach)) return true;
        slots.subList(before, slots.size()).clear();
        return false;
    }

    private boolean watch(Field start, Reach reach) throws IllegalAccessException {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        ArrayDeque<Object> pending = new ArrayDeque<>();
        try {
            for (watch(null, start, pending); !pending.isEmpty(); ) {
                Object object = pending.remove();
                if (census.find(object) != 0 || !seen.add(object)) continue;
                if (seen.size() > MOST_OBJECTS) return false;
                if (isContainer(object)) watch(object, null, pending);
                else if (!watchFields(object, reach, pending)) return false;
            }
            return true;
        } catch (RuntimeException ofAClosedModuleOrAnotherThread) {
            return false;
        }
    }

    private boolean watchFields(Object object, Reach reach, ArrayDeque<Object> pending) throws IllegalAccessException {
        Class<?> type = object.getClass();
        if (Kinds.isWiring(type)) return true;
        boolean isKnown = !classes.add(type);
        int count = 0;
        for (Class<?> owner = type; !Kinds.isLibrary(owner); owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers())) continue;
                count++;
                if (!field.getType().isPrimitive()) watch(object, field, pending);
            }
        }
        return !isKnown || !Reach.isLambda(type) || !reach.writes.changesCaptured(type, count);
    }

    private void watch(Object holder, Field field, ArrayDeque<Object> pending) throws IllegalAccessException {
        if (field != null) field.setAccessible(true);
        Slot slot = new Slot(holder, field);
        if (field == null || !Modifier.isFinal(field.getModifiers())) slots.add(slot);
        for (Object each : slot.contents) {
            if (mayHaveCode(each)) pending.add(each);
        }
    }

    private static boolean isContainer(Object object) {
        return object instanceof Object[] || Kinds.isLibrary(object.getClass()) && (object instanceof Collection
                || object instanceof Map || object instanceof Optional || object instanceof AtomicReference);
    }

    private static boolean mayHaveCode(Object object) {
        return object != null && (isContainer(object) || !object.getClass().isArray() && !Kinds.isLibrary(object.getClass()));
    }

    /** Whether another look might find other classes. */
    boolean haveChanged() throws IllegalAccessException {
        for (Field field : ofUninitialised) {
            if (!Internals.isUninitialised(field.getDeclaringClass())) return true;
        }
        for (Slot slot : slots) {
            Object[] now = slot.read();
            for (int i = 0; i < now.length; i++) {
                if ((i >= slot.contents.length || now[i] != slot.contents[i]) && mayHaveCode(now[i])) return true;
            }
        }
        return false;
    }
}
