//! Each thread's own state: what it holds, and who may step it.

use crate::{check, set_up};

#[test]
fn a_thread_that_never_ends_holds_nothing_dead() {
    let main = "import java.lang.ref.*; import java.util.*; public class Main {
        static final Map<String, Reference<Object>> watched = new TreeMap<>();
        static <T> T watch(String name, T value) { watched.put(name, new WeakReference<>(value)); return value; }
        static Object make(String name) { return watch(name, new Object()); }
        interface Job { @Interruptible Object work(Object value); }
        @Interruptible static void idle() { for (;;) t.T.tick(); }
        @Interruptible static Object dive(Object value, int depth) { t.T.tick(); if (depth > 0) dive(value, depth - 1); t.T.tick(); return value; }
        @Interruptible static void fails(Object value, int depth) { t.T.tick(); if (depth == 0) throw new Error(); fails(value, depth - 1); value.hashCode(); }
        @Interruptible static void many(int again) {
            Object a = make(\"a\"), b = make(\"b\"), c = make(\"c\"), d = make(\"d\");
            t.T.tick();
            Objects.hash(a, b, c, d);
            if (again > 0) many(0); else idle();
        }
        static class Device implements Cloneable {
            public Device copy() { try { return (Device) super.clone(); } catch (CloneNotSupportedException e) { throw new Error(e); } }
        }
        static class Chip extends Device implements IRunnable {
            public void run() { idle(); }
            Object twin() throws Exception { return clone(); }
        }
        static class Listing extends ArrayList<String> implements IRunnable { public void run() { idle(); } }
        static <T extends IRunnable> T started(String name, T runnable) { new SerialThreadExecutor(runnable).execute(2); return watch(name, runnable); }
        static Job[] jobs = {value -> { t.T.tick(); return value; }, value -> null, value -> value};
        public static void main(String[] args) throws Exception {
            Object[] copies = {started(\"twin\", new Chip()).twin(), started(\"copy\", new Chip()).copy(), started(\"list\", new Listing()).clone()};
            SerialThreadExecutor executor = new SerialThreadExecutor(
                () -> { Object local = make(\"local\"); t.T.tick(); local.hashCode(); idle(); },
                () -> { Object local = make(\"branch\"); t.T.tick(); if (args.length > 0) { t.T.tick(); local.hashCode(); } idle(); },
                () -> { Objects.equals(make(\"operand\"), dive(make(\"result\"), 3)); idle(); },
                () -> { try { fails(make(\"thrown through\"), 3); } catch (Error e) { watch(\"caught\", e); } idle(); },
                () -> { Object local = make(\"handler\"); try { fails(null, 1); } catch (Error e) { local.hashCode(); } idle(); },
                () -> { jobs[0].work(make(\"virtual\")); idle(); },
                () -> { Object held = make(\"receiver\"); Job job = value -> dive(held, 1); job.work(null); idle(); },
                () -> { for (int i = 0; i < 2; i++) { Object local = make(\"loop\"); t.T.tick(); local.hashCode(); } jobs[0].work(null); idle(); },
                () -> many(1),
                () -> { Object local = make(\"alive\"); for (;;) { t.T.tick(); local.hashCode(); } });
            executor.execute(40);
            System.gc();
            watched.forEach((name, value) -> { if (value.get() != null) t.T.say(name); });
            Reference.reachabilityFence(executor);
            Reference.reachabilityFence(copies);
        }
    }";
    let project = set_up(&[("app/Main", main)]);
    assert_eq!(project.java(&["out.jar"], &["app.Main"]), "alive ");
    project.succeeds("rewrite classes -o out.jar --strategy frequent3");
    assert_eq!(project.java(&["out.jar"], &["app.Main"]), "alive ");
}

#[test]
fn threads_do_not_get_in_each_others_way() {
    let main = "import java.util.*; import java.util.concurrent.*; public class Main {
        @org.serialthreads.Executor static void step(IRunnable runnable) { runnable.run(); }
        static class Counter implements IRunnable, Cloneable {
            Runnable hook = () -> {};
            public void run() { for (int i = 0; i < 3; i++) { t.T.say(i); hook.run(); t.T.tick(); } }
            Counter copy() throws Exception {
                Counter copy = new Counter();
                for (java.lang.reflect.Field field : Counter.class.getDeclaredFields()) field.set(copy, field.get(this));
                return copy;
            }
        }
        static class Meeting extends Generator<String> {
            final CyclicBarrier barrier = new CyclicBarrier(2);
            void meet() { try { barrier.await(); } catch (Exception e) { throw new Error(e); } }
            public void run() { for (int i = 0; i < 2; i++) { meet(); emit(Thread.currentThread().getName() + i); } }
        }
        public static void main(String[] args) throws Exception {
            Counter first = new Counter(), second = new Counter();
            first.hook = () -> step(second);
            second.hook = () -> step(first);
            try { step(first); } catch (IllegalStateException e) { t.T.say(e.getMessage().contains(\"while it is in one\")); }
            System.out.println();

            first.hook = () -> {};
            step(first);
            step(first);
            Counter copy = first.copy();
            step(copy);
            step(first);
            step(copy);
            System.out.println();

            IRunnable inner = () -> {};
            Counter outer = new Counter();
            outer.hook = () -> step(inner);
            try { new SerialThreadExecutor(outer).execute(); } catch (ThreadFinishedException e) {
                t.T.say(e.getThread() == ((ITransformedRunnable) inner).getThread());
            }
            System.out.println();

            Meeting meeting = new Meeting();
            FutureTask<String> other = new FutureTask<>(() -> String.join(\",\", meeting));
            new Thread(other, \"other\").start();
            t.T.say(String.join(\",\", meeting) + ' ' + other.get());
        }
    }";
    let output = set_up(&[("app/Main", main)]).java(&["out.jar"], &["app.Main"]);
    assert_eq!(output, "0 0 true \n0 1 0 2 1 \n0 true \nmain0,main1 other0,other1 ");
}

#[test]
fn yields_of_different_methods_do_not_become_one() {
    let main = "public class Main implements IRunnable {
        boolean odd;
        @Interruptible void first() { t.T.tick(); }
        @Interruptible void second() { t.T.tick(); }
        @Interruptible void either() { if (odd) first(); else second(); }
        @Interruptible public void run() { first(); second(); t.T.tick(); either(); }
        public static void main(String[] args) {
            IRunnable main = new Main();
            SerialThreadExecutor executor = new SerialThreadExecutor(main);
            for (int i = 0; i < 4; i++) {
                executor.execute(1);
                t.T.say(((ITransformedRunnable) main).getThread().getStackTrace()[0].getMethodName());
            }
        }
    }";
    crate::check(&[("Main", main)], "first second run second");
}

#[test]
fn a_serialised_runnable_takes_its_thread_along() {
    let main = "import java.io.*; public class Main {
        static class Base implements IRunnable {
            @Interruptible void count(StringBuilder text) { for (int i = 0; i < 3; i++) { t.T.say(text.append(i)); t.T.tick(); } }
            public void run() { count(new StringBuilder()); t.T.say(this instanceof Serializable); }
        }
        static class Chip extends Base implements Serializable, Cloneable {
            Chip twin() throws Exception { return (Chip) clone(); }
        }
        static IRunnable copy(IRunnable runnable) throws Exception {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            new ObjectOutputStream(bytes).writeObject(runnable);
            return (IRunnable) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        }
        public static void main(String[] args) throws Exception {
            Chip chip = new Chip();
            IRunnable lambda = (IRunnable & Serializable) () -> chip.count(new StringBuilder(\"L\"));
            for (IRunnable runnable : new IRunnable[] {chip, lambda}) {
                SerialThread.of(runnable).step();
                IRunnable copy = copy(runnable);
                SerialThread.of(copy).step();
                t.T.drive(copy(copy));
            }
            SerialThread.of(copy(chip.twin())).step();
            IRunnable holding = (IRunnable & Serializable) () -> { Object lock = new Object(); t.T.tick(); lock.hashCode(); };
            SerialThread.of(holding).step();
            try { copy(holding); } catch (NotSerializableException e) { t.T.say(e.getMessage()); }
        }
    }";
    check(&[("app/Main", main)], "0 01 012 | true L0 L01 L012 | 0 java.lang.Object");
}

#[test]
fn a_state_never_goes_on_in_other_code_that_looks_alike() {
    let main = "import java.nio.file.*; import org.serialthreads.state.*; public class Main implements IRunnable {
        enum Mode { A, B }
        /*first*/
        static void run(Runnable action) { action.run(); }
        @Interruptible static void pick(int op) {
            if (op == 0) { t.T.tick(); run(() -> t.T.say(0)); }
            else if (op == 1) { t.T.tick(); run(() -> t.T.say(1)); }
            else if (op == 2) { t.T.tick(); run(new Runnable() { public void run() { t.T.say(2); } }); }
            else { t.T.tick(); run(new Runnable() { public void run() { t.T.say(3); } }); }
        }
        @Interruptible static void choose(Mode mode) { t.T.tick(); switch (mode) { case A: t.T.say('a'); break; case B: t.T.say('b'); } }
        @Interruptible static void execute(int op) { switch (op) { case 0: t.T.tick(); break; case 1: t.T.tick(); /*fix*/ break; } }
        public void run() { for (int op = 0; op < 4; op++) pick(op); choose(Mode.valueOf(\"B\")); execute(1); }
        public static void main(String[] args) throws Exception {
            Main main = new Main();
            for (int step = 0; step < 6; step++) {
                Path file = Path.of(\"state\" + step);
                try {
                    if (args.length > 0) SaveState.read(Files.newInputStream(file)).restore(main);
                    SerialThread.of(main).step();
                    if (args.length == 0) SaveState.capture(main).write(Files.newOutputStream(file));
                } catch (IllegalStateException e) { t.T.say(e.getMessage().contains(\"Main.execute\")); }
            }
        }
    }";
    let project = set_up(&[("Main", main)]);
    project.java(&["out.jar"], &["Main"]);
    let first =
        "\n static int other(Mode mode) { run(() -> {}); switch (mode) { case B: return 1; default: return 0; } }";
    project.compile(
        "edited",
        &[],
        &[("Main", &main.replace("/*first*/", first).replace("/*fix*/", "t.T.say(9);")), crate::T],
    );
    project.succeeds("rewrite edited -o edited.jar");
    assert_eq!(project.java(&["edited.jar"], &["Main", "load"]), "0 1 2 3 b true ");
}
