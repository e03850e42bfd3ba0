//! The Java API.

use classfile::{Class, Insn};

use crate::{Project, T, check, hello, strategies};

#[test]
fn an_executor_method_steps_restarts_and_goes_on_after_an_exception() {
    let main = "public class Main {
        interface Clock { @Interrupt void tick(); }
        static class Chip implements IRunnable, Cloneable {
            Clock neverSet;
            int passes;
            public void run() { t.T.say(\"top\"); neverSet.tick(); if (passes++ == 0) throw new IllegalStateException(\"failed\"); }
            Chip copy() throws Exception { return (Chip) clone(); }
        }
        @Executor static void step(Chip chip) { try { chip.run(); } catch (RuntimeException e) { t.T.say(e.getMessage()); } }
        public static void main(String[] args) throws Exception {
            Chip chip = new Chip();
            for (int i = 0; i < 5; i++) step(chip);
            step(chip.copy());
            step(chip);
        }
    }";
    check(&[("app/Main", main)], "top failed top Chip top top Chip");
}

#[test]
fn managers_and_chains() {
    let main = "import java.util.List; public class Main {
        static class A implements IRunnable { public void run() { for (int i = 0; i < 2; i++) { t.T.say(SerialThreadManager.getThread()); t.T.tick(); } } }
        static class B extends A {}
        public static void main(String[] args) {
            IRunnable a = new A();
            t.T.say(((ITransformedRunnable) a).getThread().getName());
            try (SerialThreadManager manager = new SimpleSerialThreadManager(a, new B())) { manager.execute(1); manager.execute(); }
            ChainedRunnable[] ring = ChainedRunnable.chain(List.of(a, new B()));
            t.T.say(ring[0].runnable == a && ring[1].next == ring[0]);
            try {
                for (ChainedRunnable link = ring[0]; ; link = link.run()) SerialThreadManager.setThread(link.thread);
            } catch (ThreadFinishedException e) { t.T.say(\"end\" + e.getMessage()); }
        }
    }";
    check(&[("app/Main", main)], "A A B A B true A B A B endA");
}

#[test]
fn every_number_of_threads_takes_turns_across_a_finish() {
    let main = "public class Main {
        static StringBuilder log;
        public static void main(String[] args) {
            for (int count = 1; count <= 11; count++) {
                log = new StringBuilder();
                IRunnable[] all = new IRunnable[count];
                for (int i = 0; i < count; i++) {
                    char name = (char) ('a' + i);
                    boolean[] endsOnce = {i == count / 2};
                    all[i] = () -> { for (;;) { log.append(name); if (endsOnce[0]) { endsOnce[0] = false; return; } t.T.tick(); } };
                }
                SerialThreadExecutor executor = new SerialThreadExecutor(all);
                executor.execute(9);
                executor.execute(3);
                t.T.say(log.toString().equals(\"abcdefghijk\".substring(0, count).repeat(4).substring(0, 3 * count + count / 2 + 1)));
            }
        }
    }";
    check(&[("app/Main", main)], &["true"; 11].join(" "));
}

#[test]
fn a_warmed_switch_allocates_nothing_and_a_finished_thread_holds_nothing() {
    let main = "import java.lang.ref.WeakReference; public class Main implements IRunnable {
        static WeakReference<Object> watched;
        static boolean stop;
        @Interruptible static Object dive(Object a, Object b, Object c, long d, double e, int depth) {
            t.T.tick();
            Object result = depth == 0 ? a : dive(a, b, c, d + 1, e * 2, depth - 1);
            return d + e > depth && b != c ? result : c;
        }
        @Interruptible public void run() {
            Object[] held = {new Object[1]};
            watched = new WeakReference<>(held[0]);
            while (!stop) dive(held[0], held, held[0], 1, 2, 20);
        }
        public static void main(String[] args) {
            var threads = (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();
            SerialThreadExecutor executor = new SerialThreadExecutor(new Main());
            executor.execute(10_000);
            threads.getCurrentThreadAllocatedBytes();
            long before = threads.getCurrentThreadAllocatedBytes();
            executor.execute(100_000);
            t.T.say((threads.getCurrentThreadAllocatedBytes() - before) / 10_000);
            stop = true;
            executor.execute();
            System.gc();
            t.T.say(watched.get() == null && executor != null);
            java.lang.ref.Reference.reachabilityFence(executor);
        }
    }";
    check(&[("app/Main", main)], "0 true");
}

/// Prints the message of what `statement` throws.
fn failure_of(project: &Project, class_path: &[&str], declarations: &str, statement: &str) -> String {
    let source = format!(
        "public class Try {{ {declarations} public static void main(String[] args) {{ try {{ {statement}; }} catch (IllegalStateException e) {{ System.out.print(e.getMessage()); }} }} }}"
    );
    project.compile("try", class_path, &[("Try", &source)]);
    project.java(&[&["try"], class_path].concat(), &["Try"])
}

#[test]
fn code_that_was_not_rewritten_fails_with_the_cure() {
    let project = hello();
    project.succeeds("rewrite classes -o out.jar");
    let subclass = "static class Sub extends app.Main { public void run() { t.T.tick(); } }";
    for (class_path, declarations, statement, expected) in [
        ("classes", "", "new SerialThreadExecutor(new app.Main())", "app.Main has not been rewritten"),
        ("out.jar", "", "new app.Main().run()", "t.T.tick is a yield"),
        ("out.jar", subclass, "new SerialThreadExecutor(new Sub()).execute()", "t.T.tick is a yield"),
        ("out.jar", "", "t.T.drive(() -> {})", "has not been rewritten"),
    ] {
        let message = failure_of(&project, &[class_path], declarations, statement);
        assert!(message.contains(expected) && message.contains("tickweave rewrite"), "{message}");
    }
    // A subclass that overrides nothing interruptible needs no rewriting.
    assert_eq!(
        failure_of(
            &project,
            &["out.jar"],
            "",
            "t.T.drive(new app.Main() { public String toString() { return \"\"; } })"
        ),
        "1 | 2 "
    );
}

#[test]
fn a_runnable_for_another_runtime_version_fails_with_the_cure() {
    let project = hello();
    project.succeeds("rewrite classes -o out");
    let original = Class::parse(&project.read("out/app/Main.class")).unwrap();
    let mut class = original.clone();
    let method = class.methods.iter_mut().find(|method| method.name == "tickweave$strand").unwrap();
    let mut body = original.body(method).unwrap().unwrap();
    body.code.iter_mut().find(|op| matches!(op.insn, Insn::Const(classfile::Constant::Int(_)))).unwrap().insn =
        Insn::int(99);
    method.set_body(&original.name, &mut class.pool, &body).unwrap();
    project.write("out/app/Main.class", class.encode().unwrap());
    let message = failure_of(&project, &["out"], "", "new SerialThreadExecutor(new app.Main())");
    assert!(message.contains("runtime version 99") && message.contains("tickweave runtime"), "{message}");
}

#[test]
fn depth_is_limited_only_by_the_jvm() {
    let main = "public class Main implements IRunnable {
        @Interruptible static int down(int depth) { if (depth == 0) { t.T.tick(); return 0; } return 1 + down(depth - 1); }
        @Interruptible public void run() { t.T.say(down(200_000)); }
        public static void main(String[] args) { new Thread(null, () -> t.T.drive(new Main()), \"deep\", 1 << 28).start(); }
    }";
    let project = Project::new();
    project.compile("classes", &[], &[T, ("app/Main", main)]);
    for strategy in strategies() {
        project.succeeds(&format!("rewrite classes -o out.jar {strategy}"));
        assert_eq!(project.java(&["out.jar"], &["app.Main"]), "| 200000 ");
    }
}
