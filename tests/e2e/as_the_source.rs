//! Programs that print the same before and after their rewrite: moved code, exceptions, and what other tools see.

use crate::Project;

/// Runs a thread to its end. In the original classes, its yields do nothing.
const RUN: (&str, &str) = (
    "t/T",
    "public class T {
        @Interrupt public static void tick() {}
        public static void say(Object text) { System.out.println(text); }
        @Executor public static void run(IRunnable runnable) {
            try { do runnable.run(); while (runnable instanceof ITransformedRunnable); } catch (ThreadFinishedException e) {}
        }
    }",
);

/// Checks that `app.Main` prints so many lines, and the same ones after a rewrite with each set of options.
#[track_caller]
fn compare(project: &Project, options: &[&str], lines: usize) {
    let original = project.java(&["classes"], &["app.Main"]);
    assert_eq!(original.lines().count(), lines, "{original}");
    for options in options {
        project.succeeds(&format!("rewrite classes -o out.jar {options}"));
        let rewritten = project.java(&["out.jar"], &["app.Main"]);
        let differences: Vec<_> = original.lines().zip(rewritten.lines()).filter(|(old, new)| old != new).collect();
        assert!(original == rewritten, "{options}: {differences:#?}");
    }
}

fn compiled(sources: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.compile("classes", &[], &[sources, &[RUN]].concat());
    project
}

#[test]
fn exceptions_have_their_frames_and_messages() {
    let bus = "public class Bus {
        public static final class Port { @Interruptible public int read(int at) { t.T.tick(); t.T.tick(); return at; } }
        private int[][] banks = {null, {1}};
        public Bus next;
        @Interruptible public int last(int bank) { int value = banks[bank][0]; t.T.tick(); return value; }
        @Interruptible public int first(int bank) { t.T.tick(); return banks[bank][0]; }
        @Interruptible public int middle(int by) { t.T.tick(); int value = 6 / by; t.T.tick(); return next.banks.length; }
        @Interruptible public int deep(int depth) { t.T.tick(); return depth == 0 ? next.last(0) : 1 + deep(depth - 1); }
        @Interruptible public void wraps() {
            try { middle(0); } catch (ArithmeticException e) { t.T.tick(); throw new IllegalStateException(e); }
        }
        interface Reader { @Interruptible int read(int at); @Interruptible int read(long at); }
        public static class Wide implements Reader {
            static final Reader[] ALL = {new Wide() {}, new Wide() {}, new Wide()};
            public int read(int at) { return Inner.forward(at); }
            public int read(long at) { return Inner.divide(at); }
        }
        static class Inner {
            @Interruptible static int forward(int at) { return Wide.ALL[0].read((long) at) + 1; }
            @Interruptible static int divide(long at) { int value = (int) (1 / at); t.T.tick(); t.T.say(at); t.T.tick(); return value; }
        }
        @Interruptible public int overloads() { return Wide.ALL[1].read(0); }
        @Interruptible public Throwable makes() { t.T.tick(); Throwable made = new Error(); t.T.tick(); return made; }
    }";
    let main = "import lib.Bus; public class Main implements IRunnable {
        interface Job { @Interruptible void work() throws Throwable; }
        static Bus.Port port;
        Bus bus = new Bus(), none;
        Job job;
        static void show(Throwable e) {
            StringBuilder text = new StringBuilder(e.toString());
            for (StackTraceElement frame : e.getStackTrace()) {
                text.append(' ').append(frame);
                // The callers of a recursive method are not on the stack when it is resumed.
                if (frame.getMethodName().equals(\"run\") || frame.getMethodName().equals(\"deep\")) break;
            }
            t.T.say(text);
            if (e.getCause() != null) show(e.getCause());
        }
        @Interruptible void fail(int number, Bus absent, long[] wide) throws Throwable {
            switch (number) {
                case 0 -> bus.last(0);
                case 1 -> bus.first(0);
                case 2 -> bus.first(2);
                case 3 -> bus.middle(0);
                case 4 -> bus.middle(1);
                case 5 -> bus.deep(2);
                case 6 -> bus.wraps();
                case 7 -> throw bus.makes();
                case 8 -> none.last(1);
                case 9 -> absent.middle(bus.first(1));
                case 10 -> port.read(bus.last(1));
                case 11 -> wide[bus.last(1)] += bus.first(1);
                case 12 -> job.work();
                case 13 -> absent.next = new Bus() {{ hashCode(); }};
                case 14 -> { Integer boxed = bus.last(1) == 1 ? null : Integer.valueOf(1); t.T.tick(); port.read(boxed); }
                case 15 -> { Job lambda = () -> { t.T.tick(); absent.next.hashCode(); }; lambda.work(); }
                case 16 -> { Job reference = bus::wraps; reference.work(); }
                case 17 -> bus.overloads();
                default -> { try { bus.next.deep(1); } finally { t.T.tick(); } }
            }
        }
        public void run() {
            for (int number = 0; number < 19; number++) {
                try { fail(number, null, null); } catch (Throwable e) { show(e); }
            }
        }
        public static void main(String[] args) { t.T.run(new Main()); }
    }";
    compare(&compiled(&[("app/Main", main), ("lib/Bus", bus)]), &["", "--strategy hybrid"], 21);
}

#[test]
fn inlined_code_keeps_its_rights_and_is_seen_as_its_own_caller() {
    let base =
        "public class Base { protected int cycles = 3; protected static int made; protected int cost() { return 4; } }";
    let log = "public class Log {
        public static final class Sink { String where(int skip) { return new Throwable().getStackTrace()[skip].toString(); } }
        private final Sink sink = new Sink();
        public static String caller() { return StackWalker.getInstance().walk(frames -> frames.skip(1).findFirst()).get().toString(); }
        public String through() { return sink.where(2); }
    }";
    let chip = "import java.lang.invoke.*; import java.util.*; import java.util.logging.*;
        public final class Chip extends base.Base {
        public interface Trace { String where(); }
        static class Tracer implements Trace { public String where() { return new Throwable().getStackTrace()[1].toString(); } }
        public static final class Queue extends ArrayList<String> {
            @Interruptible public int trim() { t.T.tick(); add(\"a\"); removeRange(0, 1); t.T.tick(); return modCount; }
        }
        private final Logger logger = Logger.getAnonymousLogger();
        private final Trace trace = new Tracer(), lambda = () -> Thread.currentThread().getStackTrace()[2].toString();
        private int secret = 5;
        public Chip() {
            logger.setUseParentHandlers(false);
            logger.addHandler(new StreamHandler() {
                public void publish(LogRecord record) { t.T.say(record.getSourceClassName() + ' ' + record.getSourceMethodName()); }
            });
        }
        @Interruptible public int inherited() { t.T.tick(); cycles += cost() + super.cost() + ++made; t.T.tick(); return cycles; }
        @Interruptible public void looks() throws Exception {
            t.T.tick();
            t.T.say(MethodHandles.lookup().lookupClass());
            t.T.say(Chip.class.getDeclaredField(\"secret\").get(this));
            logger.info(\"\");
            t.T.say(base.Log.caller());
            t.T.tick();
        }
        @Interruptible public void looksThroughOthers() {
            t.T.tick();
            t.T.say(new base.Log().through());
            t.T.say(trace.where());
            t.T.say(lambda.where());
            t.T.tick();
        }
        @Interruptible public Class<?> asks() { t.T.tick(); return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass(); }
        @Interruptible public void asksHere() { t.T.tick(); t.T.say(asks()); looksThroughOthers(); }
    }";
    let main = "import lib.Chip; public class Main implements IRunnable {
        final Chip chip = new Chip();
        public void run() {
            t.T.say(chip.inherited() + \" \" + new Chip.Queue().trim());
            try { chip.looks(); } catch (Exception e) { throw new Error(e); }
            chip.looksThroughOthers();
            t.T.say(chip.asks());
            chip.asksHere();
        }
        public static void main(String[] args) { t.T.run(new Main()); }
    }";
    compare(&compiled(&[("app/Main", main), ("lib/Chip", chip), ("base/Base", base), ("base/Log", log)]), &[""], 13);
}

#[test]
fn code_for_an_absent_library_or_a_newer_java_stays_in_its_class() {
    let optional = [("opt/Sound", "public class Sound {}"), ("opt/Beep", "public class Beep extends Sound {}")];
    let mixer = "public final class Mixer {
        opt.Sound sound;
        @Interruptible public void mix() { t.T.tick(); sound = new opt.Beep(); t.T.tick(); }
    }";
    let newer = "public final class Newer {
        @Interruptible public static void greet(int n) { t.T.tick(); t.T.say(\"joined \" + n); t.T.tick(); }
    }";
    let older = "public class Older implements IRunnable {
        public void run() { t.T.tick(); if (Boolean.getBoolean(\"sound\")) new Mixer().mix(); Newer.greet(1); }
    }";
    let main = "public class Main { public static void main(String[] args) { t.T.run(new Older()); } }";
    let project = Project::new();
    let sources = [RUN, ("app/Mixer", mixer), ("app/Newer", newer), ("app/Older", older), ("app/Main", main)];
    project.compile("classes", &[], &[&optional[..], &sources].concat());
    std::fs::create_dir(project.path("optional")).unwrap();
    std::fs::rename(project.path("classes/opt"), project.path("optional/opt")).unwrap();
    let mut bytes = project.read("classes/app/Older.class");
    bytes[7] = 49;
    project.write("classes/app/Older.class", bytes);
    compare(&project, &["--classpath optional"], 1);
}

#[test]
fn serialisation_and_reflection_see_the_original_class() {
    let main = "import java.io.*; import java.lang.reflect.*; import java.util.*;
        public class Main {
        interface Job extends Serializable { @Interruptible int work(int by); }
        static class Memory implements Serializable {
            static int made = 1; protected long[] words; private transient int cached; volatile boolean dirty;
            private Memory(int size) {} Memory() {}
            @Interruptible synchronized int size() { return 0; }
            @Interruptible public long read(int at) { t.T.tick(); Job job = by -> by + at; return job.work(1); }
        }
        protected static final class Declared extends Memory { private static final long serialVersionUID = 7; public long read(int at) { return 0; } }
        public static class Register {
            @Interruptible public int getValue() { int value = getSecret(); return value + isSet().length(); }
            @Interruptible private int getSecret() { t.T.tick(); return 1; }
            @Interruptible String isSet() { t.T.tick(); return System.getLogger(\"\").getName(); }
        }
        static class Failure extends Exception { @Interrupt void pause() {} }
        public static class Chip<T extends Number> extends Memory implements Comparable<Chip<T>>, IRunnable, Cloneable {
            @Interruptible public int getLevel() { t.T.tick(); return 1; }
            @Interruptible private int getSecret() { t.T.tick(); return 1; }
            @Interruptible public <U extends T> List<U> pick(Map<String, U> all) throws IOException { t.T.tick(); return null; }
            public int compareTo(Chip<T> other) { return 0; }
            public void run() { getSecret(); getLevel(); new Register().getValue(); }
        }
        @SuppressWarnings(\"unchecked\") static <T> T copy(T value) throws Exception {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            new ObjectOutputStream(bytes).writeObject(value);
            // A runnable has a further field, for its thread.
            if (!(value instanceof IRunnable)) t.T.say(Arrays.hashCode(bytes.toByteArray()));
            return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        }
        public static void main(String[] args) throws Exception {
            for (Class<?> type : List.of(Memory.class, Declared.class, Failure.class, Chip.class)) t.T.say(ObjectStreamClass.lookup(type));
            Chip<Long> chip = new Chip<>();
            t.T.run(chip);
            t.T.run(copy(chip));
            long wide = args.length + 2;
            Job adds = copy(by -> { t.T.tick(); return by + (int) wide; }), doubles = copy(by -> { t.T.tick(); return by * (int) wide; });
            t.T.run(() -> t.T.say(adds.work(5) + \" \" + doubles.work(5)));
            t.T.say(Arrays.stream(Chip.class.getMethods()).filter(method -> !method.isSynthetic()).map(Method::getName).sorted().toList());
            for (var property : java.beans.Introspector.getBeanInfo(Register.class).getPropertyDescriptors()) t.T.say(property.getReadMethod());
            t.T.say(Chip.class.getMethod(\"pick\", Map.class).toGenericString());
            t.T.say(Chip.class.getGenericInterfaces()[0] + \" \" + (Chip.class.getGenericInterfaces().length - Chip.class.getInterfaces().length));
            t.T.say(Arrays.stream(Chip.class.getDeclaredMethods()).filter(method -> !method.isSynthetic()).map(Method::getName).sorted().toList());
        }
    }";
    compare(&compiled(&[("app/Main", main)]), &[""], 13);
}
