//! What the rewriter says about programs that break the rules.

use crate::{Project, T};

#[test]
fn every_error_has_its_place_its_cause_and_its_cure() {
    let main = "public class Main {
        @Interruptible void slow() { t.T.tick(); }
        void plain() {
            slow();
        }
        @Interruptible native void outside();
        static class Base { void work() {} }
        static class Sub extends Base { @Interruptible void work() { t.T.tick(); } }
        Runnable reference = this::slow;
    }";
    let project = Project::new();
    project.compile("classes", &[], &[T, ("app/Main", main)]);
    let expected = "\
app/Main.java: error: app.Main.outside: a native method or an initialiser cannot be interruptible
  help: remove @Interruptible, and yield in a method that calls it
app/Main.java:4: error: app.Main.plain: it calls app.Main.slow, which can yield, but is not interruptible
  help: annotate it with @Interruptible, or leave this class out with --exclude
app/Main.java:8: error: app.Main$Sub.work: it can yield, but overrides the plain method app.Main$Base.work, whose callers do not expect that
  help: annotate app.Main$Base.work with @Interruptible
app/Main.java:9: error: app.Main.<init>: the reference to app.Main.slow can yield, but stands for the plain method java.lang.Runnable.run
  help: use a functional interface whose method has @Interruptible, or leave this class out with --exclude
4 errors
";
    assert_eq!(project.refuses("rewrite classes -o out.jar", &[]).replace("\r\n", "\n"), expected);
    assert!(!project.path("out.jar").exists());
}

#[test]
fn a_missing_class_matters_only_where_it_could_yield() {
    let project = Project::new();
    project.compile("lib", &[], &[("lib/Log", "public class Log { public static void say() {} }")]);
    let plain = ("app/Plain", "class Plain extends lib.Log { void f() { lib.Log.say(); } }");
    project.compile(
        "classes",
        &["lib"],
        &[
            T,
            plain,
            ("app/Main", "class Main { void plain() { lib.Log.say(); } @Interruptible void f() { t.T.tick(); } }"),
        ],
    );
    project.succeeds("rewrite classes -o out.jar");
    project.compile("classes", &["lib"], &[("app/Main", "class Main {\n@Interruptible void f() { lib.Log.say(); } }")]);
    project.refuses(
        "rewrite classes -o out.jar",
        &["app/Main.java:2: error: app.Main.f", "lib.Log is missing", "--classpath"],
    );
    project.succeeds("rewrite classes -o out.jar --classpath absent.jar --classpath lib");
}

#[test]
fn excluded_classes_are_neither_checked_nor_changed() {
    let project = Project::new();
    let clock = "class Clock { void run(IRunnable chip) { chip.run(); } class Inner { void f() { t.T.tick(); } } }";
    project.compile("classes", &[], &[T, ("app/threads/Clock", clock)]);
    project.refuses("rewrite classes -o out --exclude app.other.*", &["@Executor", "2 errors"]);
    for pattern in [
        "app.threads.*",
        "app/threads/**",
        "**/threads/**",
        "*Clock",
        "app.threads",
        "app.threads.Clock",
        "**/Clock*.class",
    ] {
        project.succeeds(&format!("rewrite classes -o out --exclude {pattern}"));
        assert_eq!(project.read("out/app/threads/Clock.class"), project.read("classes/app/threads/Clock.class"));
    }
}

#[test]
fn inference_finds_the_interruptible_methods() {
    let main = "public class Main implements IRunnable {
        interface Step { int take(int value); }
        static class Base { int work() { return 1; } }
        static class Sub extends Base { int work() { t.T.tick(); return 2; } }
        static int all(Base[] parts, Step step) { int sum = 0; for (Base part : parts) sum += step.take(part.work()); return sum; }
        static int untouched() { return 5; }
        public void run() { t.T.say(all(new Base[] {new Base(), new Sub()}, value -> { t.T.tick(); return value * 10; })); }
        public static void main(String[] args) { t.T.say(untouched()); t.T.drive(new Main()); }
    }";
    let project = Project::new();
    project.compile("classes", &[], &[T, ("app/Main", main)]);
    project.refuses("rewrite classes -o out.jar", &["app.Main$Sub.work"]);
    project.succeeds("rewrite classes -o out.jar --infer");
    assert_eq!(project.java(&["out.jar"], &["app.Main"]), "5 | | | 30 ");
}

#[test]
fn inference_prints_the_chain_that_it_cannot_extend() {
    let main = "class Main { void leaf() { t.T.tick(); } void middle() { leaf(); } void top() { middle(); } Main() { top(); } }";
    let project = Project::new();
    project.compile("classes", &[], &[T, ("app/Main", main)]);
    project.refuses(
        "rewrite classes -o out.jar --infer",
        &["app.Main.<init>: it calls app.Main.top", "app.Main.middle -> app.Main.leaf -> t.T.tick"],
    );
}
