import java.io.Serializable;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.Callable;

/** Fields, methods, constructors, arrays and proxies. */
public class Reflective {
    interface Named {
        String KIND = "named";

        String name();
        default int size(long more) throws Exception { return name().length() + (int) more; }
        static String none() { return "none"; }
        private String secret() { return "secret"; }
    }

    static class Base {
        public int shown = 1;
        protected Base() { shown = 2; }
        public Object self() { return this; }
    }

    public static class Chip extends Base implements Named, Serializable {
        static final int[] TABLE = {1, 2};
        static long count = 5;
        private final int[] ram;
        private final int mask;
        transient byte small;
        char letter = 'a';
        double ratio;
        boolean flag;

        Chip(int size, String... unused) { ram = new int[size]; mask = size - 1; }
        public String name() { return "chip"; }
        public Chip self() { return this; }
        private static double scale(double by, short more) { return by * 2 + more; }
        void fail() throws java.io.IOException { throw new java.io.IOException("broken"); }
    }

    static class Broken { static int value = Integer.parseInt("x"); static void run() {} }
    record Point(int x, List<String> names) {}
    enum Mode { ON }
    sealed interface Shape permits Square {}
    final class Square implements Shape {}

    static void show(Callable<?> action) {
        try {
            Object result = action.call();
            System.out.println(result instanceof Object[] all ? Arrays.deepToString(all) : result);
        } catch (Throwable thrown) {
            System.out.println(thrown.getClass().getName() + (thrown.getCause() == null ? "" : " from " + thrown.getCause().getClass()));
        }
    }

    static Object sorted(Object[] all) { return Arrays.stream(all).map(Object::toString).filter(text -> !text.contains("java.lang.Object.")).sorted().toList(); }

    static <T extends AccessibleObject> T open(T member) {
        member.setAccessible(true);
        return member;
    }

    public static void main(String[] arguments) throws Exception {
        declarations();
        fields();
        calls();
        arrays();
        proxies();
        finalFieldsInHotCode();
    }

    static void declarations() {
        class Local {}
        for (Class<?> type : List.of(Chip.class, Named.class, Point.class, Mode.class, Shape.class, Local.class, new Base() {}.getClass(), Chip[].class, int.class)) {
            show(() -> new Object[] {type.getCanonicalName(), type.descriptorString(), type.getDeclaringClass(), type.getEnclosingClass(), type.getNestHost(),
                type.isLocalClass(), type.isMemberClass(), type.getPermittedSubclasses(), type.getRecordComponents(), type.getDeclaredFields(), type.getFields()});
            show(() -> List.of(sorted(type.getDeclaredMethods()), sorted(type.getDeclaredConstructors()), sorted(type.getConstructors())));
            if (type != Mode.class) show(() -> sorted(type.getMethods()));
        }
        show(() -> sorted(Reflective.class.getDeclaredClasses()));
        show(() -> Chip.class.getMethod("self"));
        show(() -> Chip.class.getMethod("none"));
        show(() -> Chip.class.getMethod("<init>"));
        show(() -> Chip.class.getField("ratio"));
        show(() -> Point.class.getRecordComponents()[0].getAccessor().invoke(new Point(7, null)));
    }

    static void fields() {
        Chip chip = new Chip(4);
        for (Field field : Chip.class.getDeclaredFields()) {
            for (Object value : Arrays.asList(true, (byte) -3, 'c', (short) 9, 70000, (1L << 24) + 1, 0.5f, 0.1, "text", null, new int[1])) {
                show(() -> { field.set(chip, value); return field.get(chip) instanceof int[] all ? all.length : field.get(chip); });
            }
            show(() -> field.getLong(chip));
            show(() -> field.getChar(chip));
            show(() -> { open(field).setShort(chip, (short) 3); return field.getDouble(chip); });
        }
        show(() -> Base.class.getField("shown").get("other"));
        show(() -> Base.class.getField("shown").get(null));
        show(() -> { open(Point.class.getDeclaredField("x")).set(new Point(1, null), 2); return null; });
        show(() -> Secretive.class.getDeclaredField("hidden").get(null));
        show(() -> open(Secretive.class.getDeclaredField("hidden")).get(null));
        show(() -> open(Integer.class.getDeclaredField("value")));
        show(() -> Integer.class.getDeclaredField("value").get(5));
        show(() -> Integer.class.getField("MAX_VALUE").get(null));
    }

    static void calls() {
        Chip chip = new Chip(4);
        show(() -> Chip.class.getDeclaredMethod("scale", double.class, short.class).invoke(null, 'a', (byte) 1));
        show(() -> Chip.class.getDeclaredMethod("scale", double.class, short.class).invoke(null, 1, 1));
        show(() -> Chip.class.getDeclaredMethod("scale", double.class, short.class).invoke(null, 1));
        show(() -> Chip.class.getDeclaredMethod("fail").invoke(chip));
        show(() -> Named.class.getMethod("size", long.class).invoke(chip, 2));
        show(() -> Named.class.getMethod("none").invoke(null));
        show(() -> Named.class.getDeclaredMethod("secret").invoke(chip));
        show(() -> Named.class.getMethod("name").invoke("other"));
        show(() -> Broken.class.getDeclaredMethod("run").invoke(null));
        show(() -> String.class.getMethod("length").invoke("four"));
        show(() -> String.class.getConstructor(char[].class).newInstance(new char[] {'h', 'i'}));
        show(() -> Chip.class.getDeclaredConstructor(int.class, String[].class).newInstance(8, null).mask);
        show(() -> Chip.class.getDeclaredConstructor(int.class, String[].class).newInstance(-1, null));
        show(() -> open(Mode.class.getDeclaredConstructors()[0]).newInstance("OFF", 1));
        show(() -> Secretive.class.getDeclaredConstructor().newInstance());
        show(() -> Number.class.getConstructor().newInstance());
        show(() -> {
            Chip made = (Chip) sun.reflect.ReflectionFactory.getReflectionFactory().newConstructorForSerialization(Chip.class).newInstance();
            return made.shown + " " + made.ram + " " + (int) made.letter;
        });
    }

    static void arrays() {
        show(() -> Array.newInstance(String.class, 2, 1));
        show(() -> Array.newInstance(int.class, new int[0]));
        for (Object array : List.of(new long[1], new char[1], new Integer[1], "text")) {
            show(() -> { Array.setChar(array, 0, 'x'); return Array.getDouble(array, 0); });
            show(() -> { Array.set(array, 0, 7); return Array.get(array, 0); });
            show(() -> Array.getInt(array, 0));
            show(() -> Array.get(array, 1));
        }
    }

    static void proxies() {
        for (Object answer : Arrays.asList(3, 3L, null, "text", new Exception())) {
            Named named = (Named) Proxy.newProxyInstance(Named.class.getClassLoader(), new Class<?>[] {Named.class, Runnable.class}, (self, method, values) -> {
                System.out.println(method + " " + Arrays.toString(values));
                if (answer instanceof Exception failure) throw failure;
                return answer;
            });
            show(() -> named.size(4));
            show(named::name);
            show(named::hashCode);
            show(() -> { ((Runnable) named).run(); return Proxy.isProxyClass(named.getClass()); });
        }
        show(() -> Proxy.newProxyInstance(Named.class.getClassLoader(), new Class<?>[] {Base.class}, (self, method, values) -> null));
    }

    static void finalFieldsInHotCode() throws Exception {
        Hot hot = new Hot();
        Field limit = open(Hot.class.getDeclaredField("limit"));
        long sum = 0;
        for (int i = 0; i < 3000; i++) {
            int round = i;
            sum = sum * 3 + hot.around(() -> {
                try {
                    if (round > 2000) limit.setInt(hot, round);
                } catch (IllegalAccessException e) {
                    throw new AssertionError(e);
                }
                return null;
            });
        }
        System.out.println(sum);
    }

    static class Hot {
        final int limit = Integer.parseInt("1");

        int around(Callable<?> action) throws Exception {
            int before = limit;
            action.call();
            return before * 31 + limit;
        }
    }
}

class Secretive {
    private static String hidden = "hidden";

    private Secretive() {}
}
