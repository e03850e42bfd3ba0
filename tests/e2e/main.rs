//! The rewriter as users call it, with its output run on HotSpot.

mod archives;
mod as_the_source;
mod bad_input;
mod class_paths;
mod debugging;
mod diagnostics;
mod explain;
mod generators;
mod guards;
mod language;
mod leading;
mod libraries;
mod library_api;
mod manual;
mod modules;
mod passes;
mod runtime;
mod shapes;
mod splitting;
#[path = "../support/mod.rs"]
mod support;
mod threads;
mod time;

use support::Project;
use tickweave::{Builtin, Strategy};

/// `T.tick()` yields, and `T.drive(runnable)` steps a runnable to its end, printing `|` after each yield.
const T: (&str, &str) = (
    "t/T",
    "public class T {
        @Interrupt public static void tick() {}
        public static void say(Object text) { System.out.print(text + \" \"); }
        @Executor public static void drive(IRunnable runnable) {
            try { for (;;) { runnable.run(); say('|'); } } catch (ThreadFinishedException e) {}
        }
    }",
);

/// A runnable that prints `1 | 2 `.
const HELLO: (&str, &str) = (
    "app/Main",
    "public class Main implements IRunnable {
        @Interruptible public void run() { t.T.say(1); t.T.tick(); t.T.say(2); }
        public static void main(String[] args) { t.T.drive(new Main()); }
    }",
);

fn hello() -> Project {
    let project = Project::new();
    project.compile("classes", &[], &[T, HELLO]);
    project
}

/// A project with these sources and `T` in `classes`, and their default rewrite in `out.jar`.
fn set_up(sources: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.compile("classes", &[], &[sources, &[T]].concat());
    project.succeeds("rewrite classes -o out.jar");
    project
}

fn strategies() -> impl Iterator<Item = String> {
    Builtin::all().into_iter().map(|strategy| format!("--strategy {}", strategy.name()))
}

/// Checks what the first class prints under every strategy.
#[track_caller]
fn check_with(options: &[&str], sources: &[(&str, &str)], expected: &str) {
    let project = Project::new();
    project.compile_with(options, "classes", &[], &[sources, &[T]].concat());
    for strategy in strategies() {
        project.succeeds(&format!("rewrite classes -o out.jar {strategy}"));
        assert_eq!(project.java(&["out.jar"], &[&sources[0].0.replace('/', ".")]).trim_end(), expected, "{strategy}");
    }
}

#[track_caller]
fn check(sources: &[(&str, &str)], expected: &str) {
    check_with(&["-g"], sources, expected);
}
