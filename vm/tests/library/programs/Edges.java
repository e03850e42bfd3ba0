import java.io.*;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;

/** Behaviour that calling each method once with sample arguments does not reach. */
public class Edges {
    protected static class Nested {}

    static void check(String subject, Callable<Object> code) {
        Object result;
        try {
            result = code.call();
        } catch (Exception e) {
            result = e.getClass().getName();
        }
        System.out.println(subject + " " + result);
    }

    static String comparisons(int length, java.util.function.IntUnaryOperator element) {
        List<Integer> list = new ArrayList<>();
        for (int i = 0; i < length; i++) list.add(element.applyAsInt(i));
        StringBuilder log = new StringBuilder();
        list.sort((a, b) -> {
            log.append(a).append('?').append(b).append(' ');
            return Integer.compare(a / 2, b / 2);
        });
        return log + list.toString();
    }

    static List<String> linesWhileReady(Reader source) throws IOException {
        List<String> lines = new ArrayList<>();
        for (var reader = new BufferedReader(source); reader.ready(); ) lines.add(reader.readLine());
        return lines;
    }

    public static void main(String[] arguments) {
        for (List<Integer> list : List.of(List.of(1, 2), new ArrayList<>(List.of(1, 2)), new LinkedList<>(List.of(1, 2)))) {
            List<Integer> view = Collections.unmodifiableList(list);
            check("random-access", () -> List.of(list, view, list.subList(0, 1), view.subList(0, 1)).stream().map(RandomAccess.class::isInstance).toList());
        }
        for (int length : new int[] {0, 1, 2, 7, 31}) check("short-sort", () -> comparisons(length, i -> i * 37 % 23));
        check("rising-sort", () -> comparisons(70, i -> i));
        check("falling-sort", () -> comparisons(70, i -> 500 - 2 * i));
        for (long[] skips : new long[][] {{3, -2}, {1, -9}, {2, 9}, {9, -1}}) {
            Reader reader = new StringReader("abcde");
            check("skip", () -> reader.skip(skips[0]) + " " + reader.skip(skips[1]) + " " + reader.read());
        }
        for (String text : List.of("a\r\nb\r\n", "a\r", "a\r\r\n\n", "a\r\nb", "x".repeat(8191) + "\r\n")) {
            check("ready", () -> linesWhileReady(new InputStreamReader(new ByteArrayInputStream(text.getBytes()))).stream().map(String::length).toList());
        }
        check("printers", () -> {
            StringWriter text = new StringWriter();
            new PrintWriter(text) {
                public void print(int number) { print('#'); }
                public void println() { print(';'); }
            }.append("w").println(5);
            new PrintStream(new ByteArrayOutputStream()) {
                public void print(long number) { text.write("long"); }
                public void println() { text.write("never"); }
            }.println(5L);
            return text;
        });
        for (String delimiters : List.of("\uD83D\uDE00", "\uD83D", "\uDE00 ")) {
            check("tokens", () -> new StringTokenizer("a\uD83Db\uD83D\uDE00c\uDE00d", delimiters).countTokens());
        }
        for (String number : List.of("0x1p99999999999", "-0x1.8p-99999999999", "0x0p99999999999999999999999", "0x1p", "0x1p+-1")) {
            check("hexadecimal", () -> Double.parseDouble(number));
        }
        check("bits", () -> {
            BitSet bits = new BitSet();
            bits.set(3);
            bits.set(Integer.MAX_VALUE);
            return bits + " " + bits.stream().count();
        });
        check("hashtable", () -> {
            Hashtable<Object, Object> table = new Hashtable<>(Map.of(1, 2));
            table.put("list", List.of(table));
            return table.hashCode() + " " + table.hashCode();
        });
        check("modifiers", () -> List.of(Nested[][].class.getModifiers(), int[].class.getModifiers(), Map.Entry[].class.getModifiers()));
        for (int priority : new int[] {0, 1, 10, 11}) {
            check("priority", () -> {
                new Thread().setPriority(priority);
                return priority;
            });
        }
        check("sublist", () -> new CopyOnWriteArrayList<>(List.of(1, 2, 3)).subList(2, 1));
        check("changed-key", () -> {
            Hashtable<Object, Object> table = new Hashtable<>();
            table.put(table, "itself");
            return table.toString();
        });
        check("sign-of-nan", () -> StrictMath.copySign(1.0, Double.longBitsToDouble(-1)));
        check("own-update", () -> {
            java.util.zip.CRC32 sum = new java.util.zip.CRC32() {
                @Override public void update(int value) { update(new byte[] {(byte) value, 1}); }
            };
            sum.update(7);
            return sum.getValue();
        });
        for (int size : new int[] {0, 2, 5}) {
            Collection<Integer> guessing = new AbstractCollection<>() {
                public int size() { return size; }
                public Iterator<Integer> iterator() { return List.of(1, 2, 3).iterator(); }
            };
            check("wrong-size", () -> Arrays.toString(guessing.toArray()) + Arrays.toString(guessing.toArray(new Integer[] {9, 9, 9, 9, 9})));
        }
        InputStream closedStream = new BufferedInputStream(new ByteArrayInputStream(new byte[1]));
        Reader closedReader = new StringReader("");
        check("closed-stream", () -> { closedStream.close(); return closedStream.available(); });
        check("closed-reader", () -> { closedReader.close(); return closedReader.ready(); });
        check("supplier", () -> {
            try {
                return Objects.requireNonNullElseGet(null, null);
            } catch (NullPointerException e) {
                return e.getMessage();
            }
        });
    }
}
