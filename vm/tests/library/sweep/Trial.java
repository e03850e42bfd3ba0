import java.io.*;
import java.nio.*;
import java.util.*;
import java.util.function.*;
import java.util.regex.*;
import java.util.stream.*;
import java.util.zip.Checksum;

/** Calls methods with sample arguments, and prints what comes back and what becomes of the arguments. */
@SuppressWarnings({"rawtypes", "unchecked"})
abstract class Trial {
    private Object[] arguments;
    private String before;
    private static boolean anyOrder;
    private static boolean rounded;

    abstract Object call(int which) throws Throwable;

    void given(Object[] values) {
        arguments = values;
        before = show(values, false);
    }

    void repeat(int which, String label, int arity, boolean onlyValid) {
        Samples.seed = label.hashCode();
        // The JDK varies the order of these from run to run, and Math may be one unit in the last place off.
        anyOrder = label.matches("java.util.((Set|Map).(of|copyOf)|IdentityHashMap|Properties|concurrent.ConcurrentHashMap|.*toUnmodifiable).*");
        rounded = label.matches("java.lang.(Strict)?Math.(a?sinh?|a?cosh?|a?tanh?|exp.*|log.*|pow|cbrt|hypot|atan2)\\(.*");
        StringBuilder lines = new StringBuilder();
        for (int i = 0; i <= Math.min(arity, 3) * 12; i++) {
            String outcome;
            try {
                Object result = call(which);
                String after = show(arguments, false);
                outcome = show(result, true) + (after.equals(before) ? "" : " leaving " + after);
            } catch (Throwable thrown) {
                // HotSpot words these two from the calling code.
                boolean worded = !(thrown instanceof NullPointerException || thrown instanceof ClassCastException);
                outcome = onlyValid ? "invalid" : "throws " + thrown.getClass().getName() + (worded ? ": " + thrown.getMessage() : "");
            }
            lines.append(label).append(' ');
            for (char c : (before + " -> " + outcome).toCharArray()) {
                if (c >= ' ' && c <= '~') lines.append(c);
                else lines.append("\\u").append(Integer.toHexString(c));
            }
            lines.append('\n');
        }
        System.out.print(lines);
    }

    private static String all(Iterator<?> elements, boolean useUp) {
        List<String> shown = new ArrayList<>();
        while (shown.size() < 80 && elements.hasNext()) shown.add(show(elements.next(), useUp));
        if (anyOrder) Collections.sort(shown);
        return shown.toString();
    }

    static String show(Object value, boolean useUp) {
        if (value == null) return "null";
        if (value instanceof Double number && rounded && number != 0 && Double.isFinite(number)) return String.format("%.11e", number);
        if (value instanceof CharSequence || value instanceof Character) return "'" + value + "'";
        if (value instanceof Number || value instanceof Boolean || value instanceof java.util.concurrent.TimeUnit) return value.toString();
        if (value.getClass().isArray()) {
            return all(IntStream.range(0, java.lang.reflect.Array.getLength(value)).mapToObj(i -> java.lang.reflect.Array.get(value, i)).iterator(), useUp);
        }
        if (value instanceof Collection<?> elements) return all(elements.iterator(), useUp);
        if (value instanceof Map<?, ?> map) return all(map.entrySet().iterator(), useUp);
        if (value instanceof Throwable thrown) return thrown + " from " + thrown.getCause() + Arrays.toString(thrown.getSuppressed());
        if (value instanceof ByteBuffer buffer) return buffer + " " + buffer.order() + buffer.duplicate().clear().hashCode();
        if (value instanceof IntBuffer buffer) return buffer.position() + "/" + buffer.limit() + " " + buffer.duplicate().clear().hashCode();
        if (value instanceof Buffer buffer) return buffer.position() + "/" + buffer.limit() + " " + buffer.hashCode();
        if (value instanceof Checksum sum) return "" + sum.getValue();
        if (value instanceof OutputStream || value instanceof Writer) return Samples.written(value);
        if (value instanceof MatchResult match) return match.hasMatch() ? match.start() + "-" + match.end() : "no match";
        String name = value.getClass().getName();
        if (value instanceof Comparator) name = "";
        if (value instanceof Map.Entry || value instanceof Class || value instanceof java.nio.charset.Charset
                || name.matches("java.*(Duration|Instant|Optional|BitSet|Joiner|Statistics|Atomic|Pattern|Formatter|Locale|Order|Element)[A-Za-z]*")) {
            return value.toString();
        }
        try {
            return useUp ? usedUp(value) : "_";
        } catch (IOException | RuntimeException e) {
            return "use throws " + e.getClass().getName();
        }
    }

    private static String usedUp(Object value) throws IOException {
        if (value instanceof HexFormat format) return format.formatHex(new byte[] {1, -2});
        if (value instanceof Iterator<?> elements) return all(elements, true);
        if (value instanceof Enumeration<?> elements) return show(Collections.list(elements), true);
        if (value instanceof BaseStream<?, ?> stream) return all(stream.iterator(), true);
        if (value instanceof InputStream stream) return show(stream.readAllBytes(), true);
        if (value instanceof Reader reader) return new BufferedReader(reader).lines().toList().toString();
        if (value instanceof Collector collector) return show(Stream.of("b", "a", "cc", "a").collect(collector), true);
        if (value instanceof Comparator order) return order.compare("a", "bb") + " " + order.compare("b", "a") + " " + order.compare("a", "a");
        if (value instanceof Function function) return show(function.apply("a"), true);
        if (value instanceof BiFunction function) return show(function.apply("a", "b"), true);
        if (value instanceof Predicate test) return test.test("a") + " " + test.test("b");
        if (value instanceof IntPredicate test) return test.test(1) + " " + test.test(2);
        if (value instanceof IntUnaryOperator operator) return "" + operator.applyAsInt(5);
        return "_";
    }
}
