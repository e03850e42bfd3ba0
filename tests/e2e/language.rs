//! Programs that need several files or packages, or that the oracle cannot run.

use crate::{Project, T, check, check_with};

#[test]
fn values_and_results_of_a_type_that_the_caller_may_not_name() {
    let library = "public class Lib {
        static class Hidden { int value = 7; }
        public static Hidden make() { return new Hidden(); }
        @Interruptible public static Hidden slowly(int depth) { t.T.tick(); return depth == 0 ? make() : slowly(depth - 1); }
        public static int use(Hidden hidden, int more) { return hidden.value + more; }
    }";
    let main = "import lib.Lib; public class Main {
        @Interruptible static int one() { t.T.tick(); return 1; }
        @Interruptible static void go(int depth) {
            t.T.say(Lib.use(Lib.make(), one()));
            t.T.say(Lib.use(Lib.slowly(1), one()));
            if (depth > 0) go(depth - 1);
        }
        public static void main(String[] args) { t.T.drive(() -> go(1)); }
    }";
    check(&[("app/Main", main), ("lib/Lib", library)], "| 8 | | | 8 | 8 | | | 8");
}

#[test]
fn an_exception_names_its_own_file_and_line() {
    let bus = "public final class Bus {
        public int[] memory = {1};
        @Interruptible public int word(int at) { t.T.tick();
            int low = memory[at];
            t.T.tick(); return low; }
        @Interruptible public int last(int at) {
            int value = memory[at]; t.T.tick(); return value; }
        @Interruptible public int first(int at) { t.T.tick();
            return memory[at]; }
    }";
    let main = "public class Main implements IRunnable {
        final Bus bus = new Bus();
        @Interruptible public void run() {
            for (int i = 0; i < 3; i++) {
                try { int value = i == 0 ? bus.word(5) : i == 1 ? bus.last(5) : bus.first(5); }
                catch (RuntimeException e) { StackTraceElement top = e.getStackTrace()[0]; t.T.say(top.getFileName() + ':' + top.getLineNumber()); }
            }
        }
        public static void main(String[] args) { t.T.drive(new Main()); }
    }";
    check(&[("app/Main", main), ("app/Bus", bus)], "| Bus.java:4 Bus.java:7 | Bus.java:9");
}

#[test]
fn inlining_keeps_class_initialisation_and_private_access_before_nestmates() {
    let main = "public class Main implements IRunnable {
        static class Late {
            static { t.T.say(\"init\"); }
            private static int count;
            @Interruptible static void twice() { t.T.tick(); t.T.say(\"a\"); t.T.tick(); }
            @Interruptible private static void secret() { t.T.tick(); t.T.say(++count); t.T.tick(); }
        }
        @Interruptible public void run() { t.T.say(\"start\"); Late.twice(); Late.secret(); }
        public static void main(String[] args) { t.T.drive(new Main()); }
    }";
    for options in [&["-g"][..], &["--release", "8", "-nowarn"]] {
        check_with(options, &[("app/Main", main)], "start init | a | | 1 |");
    }
}

#[test]
fn a_package_private_method_is_not_overridden_from_another_package() {
    let base = "public class Base {
        @Interruptible void part() { t.T.tick(); t.T.say(\"base\"); }
        @Interruptible public void whole() { part(); }
    }";
    let main = "public class Main extends lib.Base implements IRunnable {
        @Interruptible void part() { t.T.say(\"sub\"); t.T.tick(); }
        @Interruptible public void run() { whole(); part(); }
        public static void main(String[] args) { t.T.drive(new Main()); }
    }";
    check(&[("app/Main", main), ("lib/Base", base)], "| base sub |");
}

#[test]
fn overrides_without_the_annotation_and_plain_stand_ins() {
    let main = "import java.util.function.Supplier; public class Main implements IRunnable {
        interface Source<T> { @Interruptible T get(); }
        static class Silent implements Source<String> { public String get() { t.T.tick(); return \"silent\"; } }
        static class Both implements Source<String>, Supplier<String> { public String get() { return \"both\"; } }
        static class Plain { public Object get() { return \"inherited\"; } }
        static class Heir extends Plain implements Source<Object> {}
        interface Pause { @Interruptible void pause(); }
        static class Sharp implements Pause { @Interrupt public void pause() { t.T.say(\"never\"); } }
        public void run() {
            for (Source<?> source : new Source<?>[] {new Silent(), new Both(), new Heir()}) t.T.say(source.get());
            Pause pause = new Sharp();
            pause.pause();
        }
        public static void main(String[] args) {
            t.T.drive(new Main());
            t.T.say(((Supplier<String>) new Both()).get() + new Heir().get());
        }
    }";
    check(&[("app/Main", main)], "| silent both inherited | bothinherited");
}

#[test]
fn a_monitor_may_be_held_around_calls_that_cannot_yield() {
    let main = "public class Main implements IRunnable {
        @Interruptible private int quick(int n) { return n == 0 ? 0 : 1 + quick(n - 1); }
        @Interruptible synchronized boolean locked() { return quick(1) == 1 && Thread.holdsLock(this); }
        @Interruptible public void run() { synchronized (this) { t.T.say(quick(3)); } t.T.tick(); t.T.say(locked()); }
        public static void main(String[] args) { t.T.drive(new Main()); }
    }";
    check(&[("app/Main", main)], "3 | true");
}

#[test]
fn lambdas_keep_their_markers_and_can_be_serialised() {
    let main = "import java.io.*; public class Main {
        interface Job { @Interruptible void work(); }
        interface Marker {}
        public static void main(String[] args) throws Exception {
            int n = args.length + 4;
            Job job = (Job & Marker & Serializable) () -> { t.T.tick(); t.T.say(n); };
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            new ObjectOutputStream(bytes).writeObject(job);
            Job copy = (Job) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
            t.T.say(copy instanceof Marker);
            t.T.drive(copy::work);
        }
    }";
    check(&[("app/Main", main)], "true | 4");
}

#[test]
fn polymorphic_recursion_mixes_with_other_calls_and_exceptions() {
    let main = "public class Main implements IRunnable {
        interface Node { @Interruptible long sum(); }
        record Leaf(int value) implements Node { public long sum() { t.T.tick(); if (value < 0) throw new Error(); t.T.tick(); return value; } }
        record Pair(Node left, Node right) implements Node { public long sum() { return left.sum() + right.sum(); } }
        record Safe(Node inner) implements Node { public long sum() { try { return inner.sum(); } catch (Error e) { t.T.tick(); return 100; } } }
        @Interruptible public void run() {
            Node failing = new Pair(new Leaf(1), new Pair(new Leaf(-1), null));
            Node forwarding = new Pair(new Leaf(2), new Safe(failing))::sum;
            t.T.say(new Pair(forwarding, new Leaf(3)).sum());
        }
        public static void main(String[] args) { t.T.drive(new Main()); }
    }";
    check(&[("app/Main", main)], "| | | | | | | | 105");
}

#[test]
fn debug_tables_and_annotations_stay_true() {
    let main = "import java.lang.annotation.*; public class Main {
        @Target(ElementType.TYPE_USE) @Retention(RetentionPolicy.RUNTIME) @interface Mark {}
        @Deprecated @Interruptible public int work(Object thing) {
            java.util.List<@Mark String> names = java.util.List.of();
            t.T.tick();
            t.T.say((@Mark String) thing);
            t.T.tick();
            return names.size();
        }
    }";
    let project = Project::new();
    project.compile("classes", &[], &[T, ("app/Main", main)]);
    project.succeeds("rewrite classes -o out");
    let listing = project.tool("javap", &["-v", "-p", "out/app/Main.class"]);
    let (original, resume) =
        (listing.split("int work(").nth(1).unwrap(), listing.split("long work$resume").nth(1).unwrap());
    assert!(original.contains("java.lang.Deprecated") && original.contains("org.serialthreads.Interruptible"));
    assert!(resume.contains("ACC_SYNTHETIC") && resume.contains("names   Ljava/util/List<Ljava/lang/String;>;"));
    assert!(resume.contains("LOCAL_VARIABLE"));
    let offset = resume.split("CAST, offset=").nth(1).unwrap().split(',').next().unwrap();
    let annotated = resume.lines().find(|line| line.trim_start().starts_with(&format!("{offset}: "))).unwrap();
    assert!(annotated.contains("checkcast") && annotated.contains("java/lang/String"), "{annotated}");
}

#[test]
fn a_dead_parameter_may_have_a_narrower_type_at_a_yield() {
    let main = "public class Main implements IRunnable {
        @Interruptible static void narrow(Object value) { t.T.tick(); value = \"text\"; t.T.tick(); }
        @Interruptible public void run() { narrow(this); t.T.say(1); }
        public static void main(String[] args) { t.T.drive(new Main()); }
    }";
    let project = Project::new();
    project.compile("classes", &[], &[T, ("app/Main", main)]);
    project.succeeds("rewrite classes -o out.jar --strategy frequent3 --without split-resume");
    assert_eq!(project.java(&["out.jar"], &["app.Main"]).trim_end(), "| | 1");
}

#[test]
fn a_callee_that_has_become_static_or_stopped_being_so_is_not_inlined() {
    let main = "public class Main implements IRunnable {
        @Interruptible public void run() { new Chip().step(); }
        public static void main(String[] args) {
            try { t.T.drive(new Main()); } catch (IncompatibleClassChangeError e) { t.T.say(\"stale\"); }
        }
    }";
    let chip = |kind| format!("final class Chip {{ @Interruptible {kind} void step() {{ t.T.tick(); t.T.tick(); }} }}");
    for (before, after) in [("static", ""), ("", "static")] {
        let project = Project::new();
        project.compile("classes", &[], &[T, ("app/Main", main), ("app/Chip", &chip(before))]);
        project.compile("classes", &[], &[T, ("app/Chip", &chip(after))]);
        project.succeeds("rewrite classes -o out.jar");
        assert_eq!(project.java(&["out.jar"], &["app.Main"]).trim_end(), "stale");
    }
}

#[test]
fn a_lambdas_body_need_not_be_synthetic_as_in_kotlin() {
    let main = "public class Main {
        private static void main$lambda$0() { t.T.say(1); t.T.tick(); t.T.say(2); }
        public static void main(String[] args) { t.T.drive(Main::main$lambda$0); }
    }";
    check(&[("app/Main", main)], "1 | 2");
}
