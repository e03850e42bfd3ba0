import java.io.*;
import java.util.*;
import java.util.stream.*;

/** The parts of java.lang that the sweep cannot reach. */
public class Language {
    enum Mode {
        PLAIN,
        SPECIAL {
            public String toString() { return "special"; }
        }
    }

    record Point(int x, double y, String name) {}

    public static class Made {
        public String toString() { return "made"; }
    }

    static void fail(int depth) {
        try (AutoCloseable resource = () -> { throw new IOException("on close"); }) {
            if (depth == 0) throw new IllegalStateException("inner");
            fail(depth - 1);
        } catch (Exception e) {
            throw new RuntimeException("level " + depth, e);
        }
    }

    public static void main(String[] arguments) throws Exception {
        try {
            fail(1);
        } catch (RuntimeException e) {
            StringWriter trace = new StringWriter();
            e.printStackTrace(new PrintWriter(trace));
            // Frames below main, and with them the counts, belong to the launcher.
            trace.toString().lines().filter(line -> !line.contains("\tat ") || line.contains("at Language.")).map(line -> line.replaceAll("\\d+ more", "more")).forEach(System.out::println);
        }
        class Local {}
        for (Class<?> type : List.of(Mode.class, Mode.SPECIAL.getClass(), Point.class, Local.class, Local[].class, Made[][].class, new Object() {}.getClass())) {
            System.out.println(List.of(type, type.getSimpleName(), "" + type.getCanonicalName(), type.isEnum(), type.isRecord(), type.isAnonymousClass()));
        }
        System.out.println(Mode.valueOf("SPECIAL") + " " + Mode.SPECIAL.getDeclaringClass() + " " + Mode.SPECIAL.compareTo(Mode.PLAIN));
        System.out.println(new Point(1, -0.0, null) + " " + new Point(1, 2, "a").equals(new Point(1, 2, "a")));
        System.out.println(Class.forName("Language$Made").getDeclaredConstructor().newInstance());
        try (DataInputStream own = new DataInputStream(Language.class.getResourceAsStream("Language.class"))) {
            System.out.println(Integer.toHexString(own.readInt()) + " " + Language.class.getResourceAsStream("/absent"));
        }
        System.out.println(System.setProperty("k", "v") + System.getProperty("k") + System.clearProperty("k") + System.getProperty("k", "gone"));
        System.out.println(Thread.currentThread().getName() + " " + Thread.currentThread().getStackTrace()[1].getMethodName());
        Thread.currentThread().interrupt();
        try {
            Thread.sleep(1000);
        } catch (InterruptedException e) {
            System.out.println(e + " " + Thread.interrupted());
        }
        long start = System.nanoTime();
        Thread.sleep(12);
        System.out.println(System.nanoTime() - start >= 12_000_000);
        System.out.println((Integer.valueOf(127) == Integer.valueOf(127)) + " " + (new String("a") == "a") + " " + (new String("a").intern() == "a"));
        Properties settings = new Properties();
        settings.load(new StringReader("# note \\\n clock = 985248 \r\nname:C\\u0036\\\n   4\\t\\\\\n\n! x\na\\ b  = =c\nbare\nlast x\\"));
        System.out.println(new TreeMap<>(settings) + " " + new Properties(settings).getProperty("clock") + settings.getProperty("x", "none"));
        byte[] memory = new byte[1000];
        for (int at : new int[] {0, 255, 256, 700, 999}) {
            byte[] other = memory.clone();
            System.out.println(Arrays.equals(memory, other) + " " + ++other[at] + " " + Arrays.mismatch(memory, other) + " " + Arrays.mismatch(memory, 9, 909, other, 1, 901));
        }
        System.out.println(Arrays.deepToString(new Object[] {new int[][] {{1}, {}}, null, new char[] {'c'}}));
        System.out.println(Stream.iterate(1, n -> n + 1).peek(System.out::print).flatMap(n -> Stream.of(n, -n)).filter(n -> n < -2).findFirst());
        Map<Integer, String> byLength = Stream.of("b", "aa", "c").collect(Collectors.groupingBy(String::length, TreeMap::new, Collectors.joining()));
        System.out.println(byLength);
    }
}
