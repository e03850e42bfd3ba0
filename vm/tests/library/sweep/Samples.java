import java.io.*;
import java.lang.ref.*;
import java.math.BigInteger;
import java.nio.*;
import java.nio.charset.*;
import java.time.*;
import java.time.temporal.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.function.*;
import java.util.random.RandomGenerator;
import java.util.regex.*;
import java.util.stream.*;
import java.util.zip.*;

/** Fresh values of each type. A method is swept when there are samples for its receiver and all its parameters. */
@SuppressWarnings({"rawtypes", "unchecked"})
class Samples {
    static long seed;
    private static Object lastWriter;
    private static ByteArrayOutputStream sink;

    static int pick(int count) {
        seed = seed * 6364136223846793005L + 1442695040888963407L;
        return (int) ((seed >>> 33) % count);
    }

    static <T> T of(T... choices) { return choices[pick(choices.length)]; }
    static String word() { return of("a", "b", "cc", "d", "Ee", "", "ff", "g"); }

    static <C extends Collection> C filled(C collection) {
        for (int count = of(0, 1, 3, 6, 9); count > 0; count--) collection.add(word());
        return collection;
    }

    static <M extends Map> M filled(M map) {
        for (Object key : a_List()) map.put(key, word());
        return map;
    }

    static <T> T onSink(Function<ByteArrayOutputStream, T> wrap) {
        T writer = wrap.apply(sink = new ByteArrayOutputStream());
        lastWriter = writer;
        return writer;
    }

    static String written(Object writer) {
        if (writer instanceof ByteArrayOutputStream bytes) return Arrays.toString(bytes.toByteArray());
        if (writer != lastWriter) return writer instanceof StringWriter ? writer.toString() : "_";
        try {
            ((Flushable) writer).flush();
        } catch (IOException e) {
            return "closed";
        }
        return written(sink);
    }

    static boolean a_boolean() { return pick(2) == 0; }
    static byte a_byte() { return (byte) any_int(); }
    static short a_short() { return (short) any_int(); }

    static char a_char() {
        return "abzAZ09 ,\t\n_$\u00df\u00e9\u0130\u03a3\u0663\u00a0\u2003\ud83d\ude00\uffff\0".charAt(pick(24));
    }

    static int a_int() { return of(-1, 0, 0, 1, 1, 2, 2, 3, 5, 8, 70); }
    static long a_long() { return a_int(); }

    static int any_int() {
        return of(a_int(), a_int(), 10, 16, 36, -7, 128, (int) a_char(), 0x1f600, Integer.MIN_VALUE, Integer.MAX_VALUE, (int) (seed >> 20));
    }

    static long any_long() {
        return of((long) any_int(), (long) any_int(), Long.MIN_VALUE, Long.MAX_VALUE, 1L << 32, seed, seed >> 20);
    }

    static float a_float() {
        return of((float) a_double(), (float) a_double(), Float.MAX_VALUE, Float.MIN_VALUE, 0.49999997f);
    }

    static double a_double() {
        return of(0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 1.5, 0.75, 1e7, 0.001, 0.49999999999999994, Double.NaN, Double.MIN_VALUE, Double.MAX_VALUE,
                Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, (seed >> 11) / 1e14, (seed >> 11) / 1e16);
    }

    static String a_String() {
        return of(word(), word(), "a,b,,cc,,", " a b\t\n", "one\r\ntwo\rthree\n", "abcabc", "Stra\u00dfe \u03a3\u03a3", "\ud83d\ude00a\ud83d", ",", "UTF-8");
    }

    static String any_String() {
        return of("" + any_long(), "" + any_int(), "" + a_double(), "", "-", "+7", "-0x80", "#fF", "017", "0x-1", "zz", " 1 ", "1e3f", "1.2.3",
                "4294967296", "18446744073709551615", "18446744073709551616", "0x1.8p-1074", "0x1.000001p0", ".5", "1e", "\u0663", null);
    }

    static Object a_Object() { return of(word(), word(), word(), word(), word(), null); }
    static Object[] a_Objects() { return a_boolean() ? a_List().toArray() : a_List().toArray(new String[0]); }
    static CharSequence a_CharSequence() { return of(a_String(), a_StringBuilder()); }
    static CharSequence[] a_CharSequences() { return (CharSequence[]) a_List().toArray(new String[0]); }
    static StringBuilder a_StringBuilder() { return new StringBuilder(a_String()); }
    static StringBuffer a_StringBuffer() { return new StringBuffer(a_String()); }

    static StringJoiner a_StringJoiner() {
        return of(new StringJoiner("-"), new StringJoiner(", ", "<", ">").add("a").add("b"));
    }

    static StringTokenizer a_StringTokenizer() {
        return new StringTokenizer(a_String(), of(",", " \t", "b"), a_boolean());
    }

    static Boolean a_Boolean() { return a_boolean(); }
    static Byte a_Byte() { return a_byte(); }
    static Short a_Short() { return a_short(); }
    static Character a_Character() { return a_char(); }
    static Integer a_Integer() { return any_int(); }
    static Long a_Long() { return any_long(); }
    static Float a_Float() { return a_float(); }
    static Double a_Double() { return a_double(); }
    static Throwable a_Throwable() { return of(new Error("e"), new RuntimeException("outer", new IOException())); }
    static IOException a_IOException() { return new IOException(word()); }

    static Class a_Class() {
        return of(String.class, int.class, int[][].class, Map.Entry.class, TimeUnit.class, Object.class, void.class, Samples.class);
    }

    static StackTraceElement a_StackTraceElement() {
        return new StackTraceElement("p.C", "m", of("C.java", null), of(-2, -1, 7));
    }

    static TimeUnit a_TimeUnit() { return of(TimeUnit.values()); }
    static Enum a_Enum() { return a_TimeUnit(); }
    static Locale a_Locale() { return of(Locale.ROOT, Locale.US); }

    static Charset a_Charset() {
        return Charset.forName(of("UTF-8", "latin1", "US-ASCII", "UTF-16", "UTF-16LE", "UTF-16BE"));
    }

    static ThreadLocal a_ThreadLocal() { return of(new ThreadLocal(), ThreadLocal.withInitial(() -> 1)); }

    static boolean[] a_booleans() { return of(new boolean[0], new boolean[] {true, false, a_boolean()}); }

    static byte[] a_bytes() {
        return of(a_String().getBytes(StandardCharsets.UTF_8), new byte[] {0, 2, -61, -87, a_byte(), 127, -128, 9, 1, 2, 3});
    }

    static char[] a_chars() { return a_String().toCharArray(); }
    static short[] a_shorts() { return of(new short[0], new short[] {1, 2, 3}, new short[] {5, a_short(), -3, 1}); }
    static int[] a_ints() { return IntStream.range(0, of(0, 1, 3, 9, 75)).map(i -> a_int()).toArray(); }
    static long[] a_longs() { return IntStream.of(a_ints()).mapToLong(i -> i * 0x100000001L).toArray(); }
    static float[] a_floats() { return of(new float[0], new float[] {a_float(), 0, Float.NaN, -0f, a_float()}); }
    static double[] a_doubles() { return IntStream.range(0, of(0, 1, 3, 9)).mapToDouble(i -> a_double()).toArray(); }

    static Iterable a_Iterable() { return a_Collection(); }
    static Collection a_Collection() { return of(a_List(), a_TreeSet(), a_ArrayDeque(), a_TreeMap().values()); }
    static List a_List() { return a_boolean() ? a_ArrayList() : a_LinkedList(); }

    static AbstractList a_AbstractList() {
        return (AbstractList) filled(new ArrayList(List.of("x", "y"))).subList(1, 2);
    }

    static SequencedCollection a_SequencedCollection() {
        return of(a_List().reversed(), a_ArrayDeque().reversed(), a_LinkedHashSet().reversed());
    }

    static ArrayList a_ArrayList() { return filled(new ArrayList()); }
    static LinkedList a_LinkedList() { return filled(new LinkedList()); }
    static Stack a_Stack() { return filled(new Stack()); }
    static CopyOnWriteArrayList a_CopyOnWriteArrayList() { return filled(new CopyOnWriteArrayList()); }
    static ArrayDeque a_ArrayDeque() { return filled(new ArrayDeque()); }
    static Deque a_Deque() { return a_ArrayDeque().reversed(); }
    static PriorityQueue a_PriorityQueue() { return filled(new PriorityQueue()); }
    static ConcurrentLinkedQueue a_ConcurrentLinkedQueue() { return filled(new ConcurrentLinkedQueue()); }
    static Set a_Set() { return of(a_HashSet(), a_HashMap().keySet(), Collections.unmodifiableSet(a_HashSet())); }
    static HashSet a_HashSet() { return filled(new HashSet()); }
    static LinkedHashSet a_LinkedHashSet() { return filled(new LinkedHashSet()); }
    static TreeSet a_TreeSet() { return filled(new TreeSet()); }
    static SortedSet a_SortedSet() { return a_NavigableSet(); }

    static NavigableSet a_NavigableSet() {
        return of(a_TreeSet().descendingSet(), a_TreeSet().subSet("a", false, "ff", true), a_TreeMap().navigableKeySet());
    }

    static EnumSet a_EnumSet() { return EnumSet.of(a_TimeUnit(), a_TimeUnit(), a_TimeUnit()); }

    static BitSet a_BitSet() {
        return BitSet.valueOf(of(new long[0], new long[] {-1, 5}, new long[] {seed, 0, 0}, new long[] {6}));
    }

    static Map a_Map() { return of(a_HashMap(), a_TreeMap(), Collections.unmodifiableMap(a_HashMap())); }
    static HashMap a_HashMap() { return filled(new HashMap()); }
    static LinkedHashMap a_LinkedHashMap() { return filled(new LinkedHashMap(4, 1, a_boolean())); }
    static SequencedMap a_SequencedMap() { return filled(new LinkedHashMap()).reversed(); }
    static TreeMap a_TreeMap() { return filled(new TreeMap()); }
    static SortedMap a_SortedMap() { return a_NavigableMap(); }

    static NavigableMap a_NavigableMap() {
        return of(a_TreeMap().descendingMap(), a_TreeMap().descendingMap().subMap("ff", true, "a", false), a_TreeMap().headMap("d", true));
    }

    static Hashtable a_Hashtable() { return filled(new Hashtable()); }
    static IdentityHashMap a_IdentityHashMap() { return filled(new IdentityHashMap()); }
    static ConcurrentHashMap a_ConcurrentHashMap() { return filled(new ConcurrentHashMap()); }
    static EnumMap a_EnumMap() { return new EnumMap(Map.of(a_TimeUnit(), word())); }
    static Map.Entry a_Entry() { return of(Map.entry(word(), word()), new AbstractMap.SimpleEntry(word(), null)); }
    static Map.Entry[] a_Entrys() { return new Map.Entry[] {a_Entry(), a_Entry()}; }
    static Iterator a_Iterator() { return a_Collection().iterator(); }

    static ListIterator a_ListIterator() {
        return filled(of(new ArrayList(List.of("x")), (List) new LinkedList(List.of("x")))).listIterator(1);
    }

    static Enumeration a_Enumeration() { return Collections.enumeration(a_List()); }

    static Optional a_Optional() { return Optional.ofNullable(of("a", "b", null)); }
    static OptionalInt a_OptionalInt() { return a_IntStream().findFirst(); }
    static OptionalLong a_OptionalLong() { return a_LongStream().findFirst(); }
    static OptionalDouble a_OptionalDouble() { return a_DoubleStream().findFirst(); }
    static Stream a_Stream() { return a_List().stream(); }
    static IntStream a_IntStream() { return IntStream.of(a_ints()); }
    static LongStream a_LongStream() { return LongStream.of(a_longs()); }
    static DoubleStream a_DoubleStream() { return DoubleStream.of(a_doubles()); }

    static Collector a_Collector() {
        return of((Collector) Collectors.toList(), Collectors.counting(), Collectors.joining("+"));
    }

    static IntSummaryStatistics a_IntSummaryStatistics() { return a_IntStream().summaryStatistics(); }
    static LongSummaryStatistics a_LongSummaryStatistics() { return a_LongStream().summaryStatistics(); }
    static DoubleSummaryStatistics a_DoubleSummaryStatistics() { return a_DoubleStream().summaryStatistics(); }

    static Comparator a_Comparator() {
        return of(Comparator.<String>reverseOrder(), Comparator.comparing(String::length), String.CASE_INSENSITIVE_ORDER);
    }

    static Function a_Function() { return Samples.<Function>of(x -> x + "!", x -> "" + ("" + x).length()); }
    static UnaryOperator a_UnaryOperator() { return x -> x + "!"; }

    static BiFunction a_BiFunction() {
        return Samples.<BiFunction>of((a, b) -> a + "&" + b, (a, b) -> a + "&" + b, (a, b) -> null);
    }

    static BinaryOperator a_BinaryOperator() { return (a, b) -> a + "&" + b; }
    static Predicate a_Predicate() { return Samples.<Predicate>of(x -> ("" + x).length() == 1, "a"::equals); }
    static Supplier a_Supplier() { return () -> "supplied"; }
    static Consumer a_Consumer() { return x -> {}; }
    static ToIntFunction a_ToIntFunction() { return Objects::hashCode; }
    static ToLongFunction a_ToLongFunction() { return Objects::hashCode; }
    static ToDoubleFunction a_ToDoubleFunction() { return x -> Objects.hashCode(x) / 10.0; }
    static IntFunction a_IntFunction() { return i -> "#" + i; }
    static IntPredicate a_IntPredicate() { return x -> x < 2; }
    static LongPredicate a_LongPredicate() { return x -> x < 2; }
    static DoublePredicate a_DoublePredicate() { return x -> x < 2; }
    static IntUnaryOperator a_IntUnaryOperator() { return x -> x * 3 + 1; }
    static LongUnaryOperator a_LongUnaryOperator() { return x -> x * 3 + 1; }
    static DoubleUnaryOperator a_DoubleUnaryOperator() { return x -> x * 3 + 1; }
    static IntBinaryOperator a_IntBinaryOperator() { return (a, b) -> a * 3 - b; }
    static LongBinaryOperator a_LongBinaryOperator() { return (a, b) -> a * 3 - b; }
    static DoubleBinaryOperator a_DoubleBinaryOperator() { return (a, b) -> a * 3 - b; }
    static IntToLongFunction a_IntToLongFunction() { return x -> x * 5L; }
    static IntToDoubleFunction a_IntToDoubleFunction() { return x -> x / 4.0; }

    static Random a_Random() { return new Random(any_long()); }

    static SplittableRandom a_SplittableRandom() {
        return of(new SplittableRandom(any_long()), new SplittableRandom(any_long()).split());
    }

    static RandomGenerator a_RandomGenerator() { return a_SplittableRandom(); }
    static AtomicBoolean a_AtomicBoolean() { return new AtomicBoolean(a_boolean()); }
    static AtomicInteger a_AtomicInteger() { return new AtomicInteger(a_int()); }
    static AtomicLong a_AtomicLong() { return new AtomicLong(a_int()); }
    static AtomicReference a_AtomicReference() { return new AtomicReference(word()); }
    static AtomicIntegerArray a_AtomicIntegerArray() { return new AtomicIntegerArray(a_ints()); }
    static AtomicLongArray a_AtomicLongArray() { return new AtomicLongArray(a_longs()); }
    static AtomicReferenceArray a_AtomicReferenceArray() { return new AtomicReferenceArray(a_Objects()); }
    static LongAdder a_LongAdder() { return new LongAdder(); }
    static DoubleAdder a_DoubleAdder() { return new DoubleAdder(); }
    static Lock a_Lock() { return new ReentrantLock(); }
    static Checksum a_Checksum() { return of(new CRC32(), new CRC32C(), new Adler32()); }
    static Pattern a_Pattern() { return Pattern.compile(of(",", "(a)(b)?", "\\s*", "[a-c]+")); }

    static Matcher a_Matcher() {
        return Stream.of(a_Pattern().matcher(a_String())).peek(Matcher::find).findFirst().get();
    }

    static BigInteger a_BigInteger() { return BigInteger.valueOf(any_long()).pow(of(1, 1, 1, 3)); }
    static Duration a_Duration() { return Duration.ofNanos(any_long()).plusMinutes(a_int()); }
    static Instant a_Instant() { return Instant.ofEpochMilli(any_int() * of(1L, 1000L, 20_000L)); }
    static Temporal a_Temporal() { return a_Instant(); }
    static TemporalAmount a_TemporalAmount() { return a_Duration(); }

    static HexFormat a_HexFormat() {
        return of(HexFormat.of(), HexFormat.ofDelimiter(" ").withPrefix("$").withUpperCase());
    }

    static Base64.Encoder a_Encoder() { return of(Base64.getEncoder(), Base64.getUrlEncoder().withoutPadding()); }
    static Base64.Decoder a_Decoder() { return of(Base64.getDecoder(), Base64.getMimeDecoder()); }

    static Scanner a_Scanner() {
        return new Scanner(of(a_String(), " 12 x", "-1,234\r\n5", "2.5e3", "1f", "TRUE", "300", "\n\n"));
    }

    static Reference a_Reference() { return of(new WeakReference("a"), new SoftReference("b")); }
    static LinkedBlockingQueue a_LinkedBlockingQueue() { return filled(new LinkedBlockingQueue(9)); }
    static ArrayBlockingQueue a_ArrayBlockingQueue() { return filled(new ArrayBlockingQueue(9)); }

    static ByteOrder a_ByteOrder() { return of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN); }

    static ByteBuffer a_ByteBuffer() {
        return ByteBuffer.wrap("0123456789abcdefghijklmn".getBytes()).position(1).slice().position(pick(4)).limit(of(4, 12, 23)).order(a_ByteOrder());
    }

    static ShortBuffer a_ShortBuffer() { return ShortBuffer.wrap(a_shorts()); }
    static IntBuffer a_IntBuffer() { return of(IntBuffer.wrap(a_ints()), a_ByteBuffer().asIntBuffer()); }
    static LongBuffer a_LongBuffer() { return LongBuffer.wrap(a_longs()); }
    static FloatBuffer a_FloatBuffer() { return FloatBuffer.wrap(new float[] {1, 2.5f, -3}); }
    static DoubleBuffer a_DoubleBuffer() { return DoubleBuffer.wrap(new double[] {1, 2.5, -3}); }

    static InputStream a_InputStream() { return a_ByteArrayInputStream(); }
    static ByteArrayInputStream a_ByteArrayInputStream() { return new ByteArrayInputStream(a_bytes()); }
    static BufferedInputStream a_BufferedInputStream() { return new BufferedInputStream(a_InputStream(), of(2, 100)); }
    static DataInputStream a_DataInputStream() { return new DataInputStream(a_InputStream()); }
    static OutputStream a_OutputStream() { return a_ByteArrayOutputStream(); }

    static ByteArrayOutputStream a_ByteArrayOutputStream() {
        return Stream.of(new ByteArrayOutputStream(1)).peek(out -> out.writeBytes(word().getBytes())).findFirst().get();
    }

    static BufferedOutputStream a_BufferedOutputStream() { return onSink(out -> new BufferedOutputStream(out, 4)); }
    static DataOutputStream a_DataOutputStream() { return onSink(DataOutputStream::new); }
    static PrintStream a_PrintStream() { return onSink(PrintStream::new); }
    static PrintWriter a_PrintWriter() { return onSink(PrintWriter::new); }
    static Writer a_Writer() { return new StringWriter(); }
    static StringWriter a_StringWriter() { return new StringWriter(); }
    static OutputStreamWriter a_OutputStreamWriter() { return onSink(out -> new OutputStreamWriter(out, a_Charset())); }
    static BufferedWriter a_BufferedWriter() { return onSink(out -> new BufferedWriter(new OutputStreamWriter(out))); }
    static Reader a_Reader() { return new StringReader(a_String()); }
    static InputStreamReader a_InputStreamReader() { return new InputStreamReader(a_InputStream()); }
    static BufferedReader a_BufferedReader() { return new BufferedReader(a_Reader()); }
}
