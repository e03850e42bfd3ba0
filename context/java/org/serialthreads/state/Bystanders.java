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
 * The objects that a machine calls through fields which are not saved. Code that is not the machine's may have put them
 * there, so only they themselves tell which methods run.
 */
final class Bystanders {
    /** A field that leads to more is saved, which is quicker than to watch it. */
    private static final int MOST_OBJECTS = 10_000;
    /** Those of a class's objects. Null for wiring. */
    private static final ClassValue<List<Field>> FIELDS = new ClassValue<List<Field>>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            for (Class<?> owner = type; !Kinds.isLibrary(owner); owner = owner.getSuperclass()) {
                for (Field field : owner.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers())) fields.add(field);
                }
            }
            return Kinds.isWiring(type) ? null : fields;
        }
    };

    /** The program's classes among them. */
    final Set<Class<?>> classes;

    private final Census census;
    private final Reach reach;
    private final List<Slot> slots = new ArrayList<>(), transients = new ArrayList<>();
    private final Set<Class<?>> uninitialised = new LinkedHashSet<>();

    /** A field, or else a container, and what it held. */
    private static final class Slot {
        final Object holder;
        final Field field;
        final Object[] contents;

        Slot(Object holder, Field field) throws IllegalAccessException {
            this.holder = holder;
            this.field = field;
            if (field != null) field.setAccessible(true);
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

    Bystanders(Census census, Reach reach, Set<Class<?>> known) {
        this.census = census;
        this.reach = reach;
        classes = new LinkedHashSet<>(known);
    }

    /** Looks at what a static field holds. False if it has to be saved after all. */
    boolean add(Variable variable) throws ReflectiveOperationException {
        Field field = reflect(variable);
        if (field == null) return true;
        List<Slot> met = new ArrayList<>();
        if (!walk(null, field, met, newIdentitySet())) return false;
        slots.addAll(met);
        return true;
    }

    /** Looks at it in all of the machine's objects. It may be a cache that changes all the time, so only it is watched. */
    void addTransient(Variable variable) throws ReflectiveOperationException {
        Field field = reflect(variable);
        if (field == null) return;
        Set<Object> seen = newIdentitySet();
        for (Object holder : variable.is(Modifier.STATIC) ? new Object[1] : census.objects) {
            if (!variable.is(Modifier.STATIC) && !field.getDeclaringClass().isInstance(holder)) continue;
            List<Slot> met = new ArrayList<>();
            walk(holder, field, met, seen);
            if (!met.isEmpty() && field.equals(met.get(0).field)) transients.add(met.get(0));
        }
    }

    private static Set<Object> newIdentitySet() {
        return Collections.newSetFromMap(new IdentityHashMap<>());
    }

    /** Null if reading it would initialise its class. */
    private Field reflect(Variable variable) throws NoSuchFieldException {
        Class<?> owner = variable.owner.loaded();
        if (owner == null || variable.is(Modifier.STATIC) && uninitialised.contains(owner)) return null;
        if (!variable.is(Modifier.STATIC) || !Internals.isUninitialised(owner)) return owner.getDeclaredField(variable.name);
        uninitialised.add(owner);
        return null;
    }

    /** Gathers the slots that can change. False if it cannot see all, or the machine changes what a lambda has. */
    private boolean walk(Object holder, Field start, List<Slot> met, Set<Object> seen) throws IllegalAccessException {
        ArrayDeque<Object> pending = new ArrayDeque<>();
        boolean isUnchanged = true;
        try {
            for (open(new Slot(holder, start), met, pending); !pending.isEmpty(); ) {
                Object object = pending.remove();
                if (census.find(object) != 0 || !seen.add(object)) continue;
                if (seen.size() > MOST_OBJECTS) return false;
                if (isContainer(object)) open(new Slot(object, null), met, pending);
                else if (FIELDS.get(object.getClass()) != null) isUnchanged &= openFields(object, met, pending);
            }
            return isUnchanged;
        } catch (RuntimeException ofAClosedModuleOrAnotherThread) {
            return false;
        }
    }

    private boolean openFields(Object object, List<Slot> met, ArrayDeque<Object> pending) throws IllegalAccessException {
        Class<?> type = object.getClass();
        boolean isKnown = !classes.add(type), isLambda = Reach.isLambda(type);
        List<Field> fields = FIELDS.get(type);
        for (Field field : fields) {
            if (field.getType().isPrimitive() || !isLambda && !reach.named.contains(ClassFiles.of(field))) continue;
            open(new Slot(object, field), met, pending);
        }
        return !isKnown || !isLambda || !reach.writes.changesCaptured(type, fields.size());
    }

    private static void open(Slot slot, List<Slot> met, ArrayDeque<Object> pending) {
        if (slot.field == null || !Modifier.isFinal(slot.field.getModifiers())) met.add(slot);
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
        for (Class<?> type : uninitialised) {
            if (!Internals.isUninitialised(type)) return true;
        }
        for (Slot slot : transients) {
            Object before = slot.contents[0], now = slot.field.get(slot.holder);
            if (now == before || !mayHaveCode(now) || before != null && before.getClass() == now.getClass()) continue;
            if (!classes.contains(now.getClass()) && census.find(now) == 0) return true;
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
