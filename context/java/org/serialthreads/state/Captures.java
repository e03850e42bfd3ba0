package org.serialthreads.state;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.serialthreads.state.Value.Role;
import org.serialthreads.state.Value.Sort;

/**
 * Tells apart the variables that a lambda has captured. A compiler orders them by their first use, and need not keep
 * their names. So each is known by its origin: a hash of what it is initialised with.
 */
final class Captures {
    /** Set in an origin that only a position tells from another: that of a parameter, or of a declaration. */
    private static final long BY_POSITION = 1;
    private static final int MOST_DEPTH = 4;

    private Captures() {}

    /** That of each captured field of the layout. Empty if the place that makes the lambda is not found. */
    static long[] origins(Layout layout, Routine body) {
        Value[] captured = body.owner.capturesOf(body);
        List<Field> fields = new ArrayList<>(Arrays.asList(layout.members));
        fields.removeAll(Collections.singleton(null));
        if (captured == null || captured.length != fields.size()) return new long[0];
        long[] origins = new long[captured.length];
        for (int i = 0; i < origins.length; i++) {
            int position = 0;
            for (Field other : fields) {
                if (numberOf(other) < numberOf(fields.get(i))) position++;
            }
            origins[i] = originOf(captured, position);
        }
        return origins;
    }

    private static int numberOf(Field field) {
        int number = 0;
        for (char unit : field.getName().toCharArray()) {
            if (Character.isDigit(unit)) number = 10 * number + unit - '0';
        }
        return number;
    }

    private static long originOf(Value[] captured, int position) {
        Value own = captured[position];
        long hash = hash(own, MOST_DEPTH);
        int rank = 0, alike = 0;
        for (Value other : captured) {
            if (hash(other, MOST_DEPTH) != hash) continue;
            alike++;
            if (declaredAt(other) < declaredAt(own)) rank++;
        }
        boolean isByPosition = alike > 1 || !own.isThis && own.localOrigins().get(0).sort == Sort.PARAMETER;
        return CodeHash.mix(hash, rank) << 1 | (isByPosition ? BY_POSITION : 0);
    }

    /** Where the variable gets its value. A copy of a variable is another one. */
    private static int declaredAt(Value value) {
        for (Value copy : value.localCopies()) {
            if (copy.isLocal) return copy.at.offset;
        }
        return -1;
    }

    private static long hash(Value value, int depth) {
        long sum = 0;
        for (Value origin : value.localOrigins()) {
            if (origin.at == null || origin.sort == Sort.OUTSIDE) {
                sum += CodeHash.mix(origin.sort == Sort.PARAMETER ? 1 : 0, origin.index);
                continue;
            }
            long hash = CodeHash.of(origin.at);
            for (Role role : depth == 0 ? new Role[0] : new Role[] {Role.INPUT, Role.CONTAINER}) {
                for (Value part : origin.linked(role)) hash = CodeHash.mix(hash, hash(part, depth - 1));
            }
            sum += hash;
        }
        return sum;
    }

    /** For each captured field of the saved lambda, that of the layout, or -1. Null if either has no origins. */
    static int[] bind(Shape saved, Layout layout) {
        if (saved.marks().length <= Numbered.ORIGINS || layout.marks().length <= Numbered.ORIGINS) return null;
        long[] before = Arrays.copyOfRange(saved.marks(), Numbered.ORIGINS, saved.marks().length);
        long[] now = Arrays.copyOfRange(layout.marks(), Numbered.ORIGINS, layout.marks().length);
        Node.require(before.length <= saved.fields.length);
        boolean hasSameCode = saved.marks()[Numbered.CODE] == layout.marks()[Numbered.CODE];
        int[] fields = new int[before.length];
        List<Integer> unbound = new ArrayList<>();
        for (int field = 0; field < now.length; field++) unbound.add(field);
        for (int i = 0; i < fields.length; i++) {
            fields[i] = -1;
            for (int field : unbound) {
                if (now[field] == before[i] && layout.descriptor(field) == saved.descriptor(i)) fields[i] = field;
            }
            unbound.remove((Integer) fields[i]);
            // The lambda may use them in another order, or they may be declared in another.
            if (hasSameCode && fields[i] >= 0 && fields[i] != i && (before[i] & BY_POSITION) != 0) throw unclear(saved);
        }
        bindEdited(saved, layout, fields, unbound);
        return fields;
    }

    /** A variable whose initialiser has been edited is known by its type. */
    private static void bindEdited(Shape saved, Layout layout, int[] fields, List<Integer> unbound) {
        for (int i = 0; i < fields.length; i++) {
            if (fields[i] >= 0) continue;
            List<Integer> fitting = new ArrayList<>();
            Set<Class<?>> types = new HashSet<>();
            for (int field : unbound) {
                if (layout.descriptor(field) != saved.descriptor(i)) continue;
                fitting.add(field);
                types.add(layout.members[field].getType());
            }
            if (fitting.isEmpty()) continue;
            int rivals = 0;
            for (int other = 0; other < fields.length; other++) {
                if (fields[other] < 0 && saved.descriptor(other) == saved.descriptor(i)) rivals++;
            }
            if (rivals != fitting.size() || types.size() != rivals) throw unclear(saved);
            fields[i] = fitting.get(0);
            unbound.remove(fitting.get(0));
        }
    }

    private static IllegalStateException unclear(Shape lambda) {
        return new IllegalStateException("an edit has left it unclear which variable of the lambda " + lambda
                + " is which. Undo the edit, or make the lambda a class with named fields");
    }
}
