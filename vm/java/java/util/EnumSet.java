package java.util;

public class EnumSet<E extends Enum<E>> extends AbstractSet<E> implements Cloneable, java.io.Serializable {
    private final Class<E> type;
    private final E[] constants;
    private final BitSet members;

    private EnumSet(Class<E> type, E[] constants, BitSet members) {
        this.type = type;
        this.constants = constants;
        this.members = members;
    }

    public static <E extends Enum<E>> EnumSet<E> noneOf(Class<E> type) {
        E[] constants = type.getEnumConstants();
        if (constants == null) throw new ClassCastException(type + " not an enum");
        return new EnumSet<>(type, constants, new BitSet(constants.length));
    }

    public static <E extends Enum<E>> EnumSet<E> allOf(Class<E> type) { return complementOf(noneOf(type)); }
    public static <E extends Enum<E>> EnumSet<E> copyOf(EnumSet<E> source) { return source.clone(); }
    public static <E extends Enum<E>> EnumSet<E> of(E a) { return noneOf(a.getDeclaringClass()).with(a); }
    public static <E extends Enum<E>> EnumSet<E> of(E a, E b) { return of(a).with(b); }
    public static <E extends Enum<E>> EnumSet<E> of(E a, E b, E c) { return of(a, b).with(c); }
    public static <E extends Enum<E>> EnumSet<E> of(E a, E b, E c, E d) { return of(a, b, c).with(d); }
    public static <E extends Enum<E>> EnumSet<E> of(E a, E b, E c, E d, E e) { return of(a, b, c, d).with(e); }

    @SafeVarargs
    public static <E extends Enum<E>> EnumSet<E> of(E first, E... rest) {
        EnumSet<E> set = of(first);
        for (E element : rest) set.add(element);
        return set;
    }

    public static <E extends Enum<E>> EnumSet<E> copyOf(Collection<E> source) {
        if (source instanceof EnumSet<E> set) return set.clone();
        if (source.isEmpty()) throw new IllegalArgumentException("Collection is empty");
        EnumSet<E> set = of(source.iterator().next());
        set.addAll(source);
        return set;
    }

    public static <E extends Enum<E>> EnumSet<E> complementOf(EnumSet<E> source) {
        EnumSet<E> set = source.clone();
        set.members.flip(0, set.constants.length);
        return set;
    }

    public static <E extends Enum<E>> EnumSet<E> range(E from, E to) {
        if (from.compareTo(to) > 0) throw new IllegalArgumentException(from + " > " + to);
        EnumSet<E> set = of(from);
        set.members.set(from.ordinal(), to.ordinal() + 1);
        return set;
    }

    private static boolean isAmong(Enum<?>[] constants, Enum<?> constant) {
        return constant.ordinal() < constants.length && constants[constant.ordinal()] == constant;
    }

    static int ordinalIn(Enum<?>[] constants, Class<?> type, Enum<?> constant) {
        if (!isAmong(constants, constant)) throw new ClassCastException(constant.getClass() + " != " + type);
        return constant.ordinal();
    }

    private EnumSet<E> with(E element) {
        members.set(ordinalIn(constants, type, element));
        return this;
    }

    public int size() { return members.cardinality(); }
    public void clear() { members.clear(); }
    public boolean add(E element) { return !contains(element) && with(element) != null; }
    public EnumSet<E> clone() { return new EnumSet<>(type, constants, (BitSet) members.clone()); }

    public boolean contains(Object element) {
        return element instanceof Enum<?> constant && isAmong(constants, constant) && members.get(constant.ordinal());
    }

    public boolean remove(Object element) {
        boolean present = contains(element);
        if (present) members.clear(((Enum<?>) element).ordinal());
        return present;
    }

    public Iterator<E> iterator() {
        BitSet unseen = (BitSet) members.clone();
        return new Iterator<>() {
            private int next = unseen.nextSetBit(0);
            private int returned = -1;

            public boolean hasNext() { return next >= 0; }

            public E next() {
                if (next < 0) throw new NoSuchElementException();
                returned = next;
                next = unseen.nextSetBit(next + 1);
                return constants[returned];
            }

            public void remove() {
                if (returned < 0) throw new IllegalStateException();
                members.clear(returned);
                returned = -1;
            }
        };
    }
}
