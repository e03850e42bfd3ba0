package cases;

import java.io.PrintStream;
import java.math.BigInteger;
import java.nio.*;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.function.*;
import kit.Case;
import org.serialthreads.state.StateHook;

/** Each kind of data. The sample files hold these objects, so fields can be added here, but not changed. */
public final class Data {
    static class Base extends Case {
        private int shadowed;

        protected String step() {
            return "" + shadowed++;
        }
    }

    public static final class Primitives extends Base {
        static long counter;
        static final int[] TABLE = new int[2];
        private int shadowed = 100;
        boolean z;
        byte b;
        char c;
        short s;
        int i;
        long j;
        float f;
        double d = -0.0;
        final boolean[] zs = new boolean[3];
        final byte[] bs = new byte[3];
        final char[] cs = new char[3];
        final short[] ss = new short[3];
        final long[] js = new long[3];
        final float[] fs = new float[3];
        final double[] ds = new double[3];
        int[][] grid = {};
        final Object[] values = new Object[16];
        String literal = "", text = "";

        protected String step() {
            String seen = super.step()
                    + Arrays.deepToString(new Object[] {shadowed++, counter++, TABLE[1]++, z, b, (int) c, s, i, j, f, d,
                            zs, bs, cs, ss, js, fs, ds, grid, values, literal == "yes", text, text == "x\ud800\0é",
                            grid.length > 1 && grid[0] == grid[1]});
            int n = steps % 3;
            zs[n] = z ^= true;
            bs[n] = b -= 100;
            cs[n] = c -= 3;
            ss[n] = s -= 20000;
            i += 0x7000_0001;
            js[n] = j += Long.MIN_VALUE / 3;
            fs[n] = f += 0.1f;
            ds[n] = d = steps == 0 ? Double.NaN : steps / -7.0;
            Arrays.fill(grid = new int[steps][], new int[] {steps});
            literal = "yes";
            text = new String("x\ud800\0é");
            Object[] next = {z, b, c, s, i, j, f, d, BigInteger.valueOf(j).pow(3), Duration.ofNanos(j),
                    Instant.ofEpochMilli(i), Optional.of(text), OptionalInt.of(i), OptionalDouble.empty(), int[].class,
                    TimeUnit.values()[n]};
            System.arraycopy(next, 0, values, 0, next.length);
            return seen;
        }
    }

    enum Voice {
        LOW,
        HIGH {
            int twice;
            int play() {
                return twice += 2;
            }
        };

        final int[] registers = new int[1];
        int volume;

        int play() {
            return volume++ + registers[0]++;
        }
    }

    record Point(int x, double y, List<Point> near, int[] cell) {
        Point {
            near = new ArrayList<>(near);
        }
    }

    static final class Link {
        final int value;
        Link next, previous;

        Link(int value) {
            this.value = value;
        }
    }

    public static final class Objects extends Case {
        Voice voice = Voice.LOW;
        Point point = new Point(0, 0, List.of(), new int[1]);
        Link ring = new Link(0);
        final Object lock = new Object();
        Object token;
        Inner inner;
        IntSupplier local = () -> 0;

        final class Inner {
            int get() {
                return steps;
            }
        }

        { ring.next = ring.previous = ring; }

        protected String step() {
            String seen = voice + " " + voice.play() + " " + point.x + point.y + point.near.size() + point.cell[0]++
                    + (token == lock) + (point.near.isEmpty() || point.near.get(0).cell == point.cell)
                    + (inner != null ? inner.get() : -1) + local.getAsInt();
            for (Link link = ring.next; link != ring; link = link.next)
                seen += " " + link.value + (link.next.previous == link);
            voice = Voice.values()[steps % 2];
            point = new Point(steps, steps / 2.0, List.of(point), point.cell);
            Link link = new Link(steps);
            link.next = ring.next;
            link.previous = ring;
            ring = ring.next = ring.next.previous = link;
            token = steps % 2 == 0 ? lock : new Object();
            inner = new Inner();
            int captured = steps;
            local = steps % 2 == 0 ? new IntSupplier() {
                public int getAsInt() {
                    return captured + steps;
                }
            } : new IntSupplier() {
                public int getAsInt() {
                    return -captured;
                }
            };
            return seen;
        }
    }

    static final class Key {
        final List<Integer> parts = new ArrayList<>();
        final Set<String> names = new HashSet<>();

        Key(int n) {
            parts.add(n);
            names.add("n" + n);
        }
        public int hashCode() {
            return parts.hashCode() + names.hashCode();
        }
        public boolean equals(Object other) {
            return other instanceof Key key && parts.equals(key.parts) && names.equals(key.names);
        }
        public String toString() {
            return parts + "" + names;
        }
    }

    static final class Recent extends LinkedHashMap<Integer, String> {
        final int most;

        Recent(int most) {
            super(16, 0.75f, true);
            this.most = most;
        }
        protected boolean removeEldestEntry(Map.Entry<Integer, String> eldest) {
            return size() > most;
        }
    }

    static final class ByRest implements Comparator<Integer> {
        int divisor = 3;

        public int compare(Integer a, Integer b) {
            return a % divisor - b % divisor;
        }
    }

    public static final class Containers extends Case {
        final List<Collection<Integer>> all = List.of(new ArrayList<>(), new LinkedList<>(), new Vector<>(),
                new Stack<>(), new ArrayDeque<>(), new PriorityQueue<>(new ByRest()),
                new PriorityQueue<>(Comparator.comparing(n -> - n)), new HashSet<>(), new HashSet<>(1000),
                new LinkedHashSet<>(), new TreeSet<>(Comparator.reverseOrder()), new CopyOnWriteArrayList<>(),
                new ConcurrentLinkedQueue<>(), new ArrayBlockingQueue<>(99), new LinkedBlockingQueue<>(),
                Collections.newSetFromMap(new TreeMap<>()));
        final List<Map<Integer, String>> maps = List.of(
                new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>(), new Recent(4));
        final List<Map<Integer, String>> unordered = List.of(new Hashtable<>(), new ConcurrentHashMap<>());
        final Map<Integer, Integer> shrunk = new HashMap<>(), computed = new HashMap<>(4);
        final EnumSet<TimeUnit> units = EnumSet.noneOf(TimeUnit.class);
        final Map<Object, Integer> byIdentity = new IdentityHashMap<>();
        final Map<Key, Set<Key>> byKey = new HashMap<>();
        EnumMap<TimeUnit, Integer> byUnit;
        TreeMap<Integer, Integer> byRest;
        Recent made;
        final Properties settings = new Properties();
        final Map.Entry<String, Integer> pair = new AbstractMap.SimpleEntry<>("pair", 0);

        protected String step() {
            String seen = "" + settings.setProperty("step", "" + steps) + pair.setValue(steps) + all + maps + shrunk
                    + computed + units + byIdentity.get(this) + byUnit + byRest + made + new TreeMap<>(unordered.get(0))
                    + new TreeMap<>(unordered.get(1)) + byKey + byKey.get(new Key(1));
            for (int n : new int[] {steps * 37 + 100, steps * 16, 7}) {
                all.forEach(each -> each.add(n));
                for (Map<Integer, String> map : maps) map.put(n, "v" + steps);
                for (Map<Integer, String> map : unordered) map.put(n, "v" + steps);
            }
            // The order of these two depends on how large their tables have become.
            for (int n = 0; n < 20 << steps; n++) shrunk.put(n * 21, n);
            shrunk.keySet().removeIf(key -> key > 150);
            for (int n = 0; n < 2 - steps / 2; n++) computed.merge(13 - 5 * computed.size(), n, Integer::sum);
            units.add(TimeUnit.values()[steps % 7]);
            byIdentity.put(this, steps);
            byKey.put(new Key(steps), new HashSet<>(byKey.keySet()));
            byUnit = new EnumMap<>(Map.of(TimeUnit.DAYS, steps));
            if (byRest == null) byRest = new TreeMap<>(new ByRest());
            byRest.put(steps * 5, steps);
            if (made == null) made = new Recent(2);
            made.put(steps % 3, "m");
            return seen;
        }
    }

    public static final class Views extends Case {
        final List<Integer> list = new ArrayList<>();
        final Map<String, Integer> map = new LinkedHashMap<>();
        final Integer[] array = {0, 0};
        final List<Integer> shown = Collections.unmodifiableList(list);
        List<Object> made = List.of();
        Set<Key> fixed = Set.of();

        protected String step() {
            list.add(steps);
            map.put("k" + steps, steps);
            array[0] = steps;
            String seen = "" + shown + made + fixed.contains(new Key(steps - 1));
            made = List.of(Collections.unmodifiableList(list), Collections.unmodifiableMap(map),
                    Collections.synchronizedList(list), Collections.unmodifiableSet(map.keySet()), map.values(),
                    map.entrySet(), Arrays.asList(array), Map.of(steps, list), Collections.emptyList(),
                    Collections.nCopies(2, list), Collections.singleton(steps), Map.entry(steps, list));
            fixed = Set.of(new Key(steps));
            return seen;
        }
    }

    static final class Fault extends RuntimeException {
        final int code;

        Fault(int code) {
            super("fault", new ArithmeticException("inner"));
            this.code = code;
        }
        public String getMessage() {
            return super.getMessage() + " " + code;
        }
    }

    static final class Dice extends Random {
        int throwsMade;

        Dice() {
            super(5);
        }
        protected int next(int bits) {
            throwsMade++;
            return super.next(bits);
        }
    }

    public static final class Holders extends Case {
        final AtomicBoolean flag = new AtomicBoolean();
        final AtomicInteger small = new AtomicInteger();
        final AtomicLong large = new AtomicLong();
        final AtomicReference<String> reference = new AtomicReference<>();
        final AtomicIntegerArray smalls = new AtomicIntegerArray(2);
        final AtomicReferenceArray<Object> references = new AtomicReferenceArray<>(2);
        final LongAdder sum = new LongAdder();
        final StringBuilder text = new StringBuilder();
        final BitSet bits = new BitSet();
        final Random random = new Random(1);
        final SplittableRandom split = new SplittableRandom(2).split();
        final byte[] memory = new byte[64];
        final ByteBuffer direct = ByteBuffer.allocateDirect(32);
        ByteBuffer window, reader;
        Dice dice;
        Throwable thrown;

        protected String step() {
            if (window == null) {
                window = ByteBuffer.wrap(memory, 8, 40).slice().order(ByteOrder.LITTLE_ENDIAN);
                reader = window.asReadOnlyBuffer().mark();
                dice = new Dice();
            }
            window.putShort((short) (steps + 1));
            direct.put((byte) steps);
            bits.flip(steps * 33);
            sum.add(steps);
            String seen = "" + flag.getAndSet(steps % 2 == 0) + small.incrementAndGet() + large.addAndGet(1L << 40)
                    + reference.getAndSet("r" + steps) + smalls.addAndGet(1, 3) + references.getAndSet(1, steps) + sum
                    + text.append(steps) + bits + random.nextInt() + (float) random.nextGaussian() + random.nextInt(2)
                    + split.nextLong() + dice.nextInt() + dice.throwsMade + Arrays.toString(memory) + direct.position()
                    + direct.get(1) + reader.get() + reader.duplicate().reset().position() + reader.isReadOnly();
            if (steps == 0) random.nextGaussian();
            if (thrown != null)
                seen += thrown + " " + thrown.getCause() + Arrays.toString(thrown.getSuppressed())
                        + thrown.getStackTrace()[0].getMethodName();
            thrown = new Fault(steps);
            thrown.addSuppressed(new IllegalStateException());
            return seen;
        }
    }

    public static final class Iterators extends Case {
        final List<Iterable<?>> sources = new ArrayList<>();
        final List<Iterator<?>> removing = new ArrayList<>(), reading = new ArrayList<>();
        final Map<Integer, Integer> map = new LinkedHashMap<>(16, 0.75f, true);
        final List<Integer> backwards = new LinkedList<>(), changed = new ArrayList<>(List.of(1, 2));
        Iterator<Map.Entry<Integer, Integer>> entries;
        Map.Entry<Integer, Integer> entry;
        ListIterator<Integer> back;
        Iterator<Integer> stale;

        void start() {
            List<Integer> ten = List.of(40, 1, 22, 3, 64, 5, 16, 7, 8, 99);
            ten.forEach(n -> map.put(n, -n));
            sources.addAll(List.of(new ArrayList<>(ten), new LinkedList<>(ten), new Vector<>(ten),
                    new ArrayDeque<>(ten), new HashSet<>(ten), new LinkedHashSet<>(ten), new TreeSet<>(ten),
                    new HashMap<>(map).values(), new TreeMap<>(map).keySet(), new HashMap<>(map).entrySet()));
            for (Iterable<?> source : sources) removing.add(source.iterator());
            for (Iterable<?> source : List.of(ten, Arrays.asList(ten.toArray()),
                         Collections.unmodifiableList(new ArrayList<>(ten)), new CopyOnWriteArrayList<>(ten),
                         new PriorityQueue<>(ten), EnumSet.allOf(TimeUnit.class), Collections.singleton(1))) {
                reading.add(source.iterator());
            }
            entries = map.entrySet().iterator();
            backwards.addAll(ten);
            back = backwards.listIterator(ten.size());
            stale = changed.iterator();
            changed.add(3);
        }

        protected String step() {
            if (steps == 0) start();
            String seen = "";
            for (Iterator<?> iterator : removing) {
                if (steps > 0 && steps % 2 == 0) iterator.remove();
                seen += iterator.next() + ",";
            }
            for (Iterator<?> iterator : reading) seen += iterator.hasNext() ? iterator.next() + "," : "end,";
            if (steps > 0) {
                entry.setValue(entry.getValue() * 10);
                back.set(steps);
            }
            entry = entries.next();
            try {
                seen += stale.next();
            } catch (ConcurrentModificationException e) {
                seen += "stale";
            }
            return seen + sources + map + back.previous() + backwards;
        }
    }

    static final class Port {
        final List<IntConsumer> listeners = new ArrayList<>();
        final Map<Port, Runnable> peers = new HashMap<>();
    }

    public static final class Wiring extends Case {
        final Port first = new Port(), second = new Port();
        final PrintStream log = new PrintStream(new java.io.ByteArrayOutputStream());
        final IntSupplier hidden, up = () -> steps, down = () -> - steps;
        IntSupplier chosen;
        PrintStream console;
        int heard;

        {
            int[] onlyCaptured = {0};
            hidden = () -> onlyCaptured[0]++;
            first.listeners.add(value -> heard += value);
            first.listeners.add(this::scale);
            first.peers.put(second, () -> heard++);
            first.peers.put(first, () -> heard--);
            chosen = up;
        }

        void scale(int value) {
            heard *= 2;
        }

        protected String step() {
            String seen = hidden.getAsInt() + " " + chosen.getAsInt() + " " + heard + (console == System.out);
            for (IntConsumer listener : first.listeners) listener.accept(steps);
            first.peers.get(second).run();
            Collections.reverse(first.listeners);
            if (steps == 0) first.listeners.remove(0);
            if (steps == 0) first.listeners.add(this::scale);
            chosen = steps % 2 == 0 ? up : down;
            console = System.out;
            return seen;
        }
    }

    public static final class Hooks extends Case implements StateHook {
        int base;
        transient int square;
        transient List<Integer> own = new ArrayList<>();

        public Object saveState() {
            return own.stream().mapToInt(n -> n).toArray();
        }

        public void restoreState(Object saved) {
            square = base * base;
            own = new ArrayList<>();
            for (int n : (int[]) saved) own.add(n);
        }

        protected String step() {
            String seen = square + " " + own;
            own.add(square = ++base * base);
            return seen;
        }
    }
}
