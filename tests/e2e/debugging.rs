//! Stack traces of suspended threads, and a debugger after a resume.

use std::{
    io::{Read, Write},
    process::{Command, Stdio},
};

use tickweave::{Executor, vm::Vm};

use crate::{Project, T, strategies};

const BUS: (&str, &str) = (
    "app/Bus",
    "public final class Bus {
        private int reads;
        @Interruptible int read() { reads++; t.T.tick(); return reads; }
        @Interruptible int word() { int low = read();
            return low + read(); }
    }",
);

const MAIN: (&str, &str) = (
    "app/Main",
    "public class Main implements IRunnable {
        interface Part { @Interruptible void work(); }
        final Bus bus = new Bus();
        Part[] parts = {() -> {}, () -> {}, () -> dive(1)};
        @Interruptible private void dive(int depth) { if (depth > 0) dive(depth - 1);
            else bus.word(); }
        public void run() {
            t.T.tick();
            for (Part part : parts) part.work();
        }
        public static void main(String[] args) {
            IRunnable main = new Main();
            SerialThreadExecutor executor = new SerialThreadExecutor(main);
            for (int i = 0; i < 5; i++, executor.execute(1)) {
                for (StackTraceElement frame : ((ITransformedRunnable) main).getThread().getStackTrace()) t.T.say(frame);
                System.out.println();
            }
        }
    }",
);

fn expected_traces() -> [String; 5] {
    let deep = |line: u8| {
        format!(
            "app.Bus.read(Bus.java:3) app.Bus.word(Bus.java:{line}) app.Main.dive(Main.java:6) app.Main.dive(Main.java:5) "
        ) + "app.Main.lambda$new$2(Main.java:4) app.Main.run(Main.java:9) "
    };
    [String::new(), "app.Main.run(Main.java:8) ".into(), deep(4), deep(5), String::new()]
}

#[test]
fn a_suspended_thread_has_a_stack_trace_with_its_flattened_callees() {
    let project = Project::new();
    project.compile("classes", &[], &[T, BUS, MAIN]);
    for strategy in strategies().chain(["--debug".into()]) {
        project.succeeds(&format!("rewrite classes -o out.jar {strategy}"));
        assert_eq!(project.java(&["out.jar"], &["app.Main"]), expected_traces().join("\n") + "\n", "{strategy}");

        let mut executor = Executor::new(Vm::builder().class_path(project.path("out.jar"))).unwrap();
        let thread = executor.spawn_new("app.Main", ()).unwrap();
        for expected in expected_traces() {
            assert_eq!(
                executor.stack_trace(thread).unwrap().iter().map(|frame| format!("{frame} ")).collect::<String>(),
                expected
            );
            executor.tick().unwrap();
        }
    }
}

/// Runs `jdb`, and gives it each command once it has printed the text before.
fn debug(project: &Project, dialogue: &[(&str, &str)]) -> String {
    let mut jdb = Command::new(project.jdk.tool("jdb"));
    jdb.args(["-J-Duser.language=en", "-classpath", "out.jar", "app.Main"]).current_dir(project.path("."));
    let mut jdb = jdb.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (jdb.stdin.take().unwrap(), jdb.stdout.take().unwrap());
    let mut printed = Vec::new();
    for (awaited, command) in dialogue {
        let start = printed.len();
        while !printed[start..].ends_with(awaited.as_bytes()) {
            let mut byte = [0];
            output
                .read_exact(&mut byte)
                .unwrap_or_else(|_| panic!("no {awaited:?} in:\n{}", String::from_utf8_lossy(&printed)));
            printed.push(byte[0]);
        }
        writeln!(input, "{command}").unwrap();
    }
    // The input stays open until jdb ends with the program, which it would otherwise leave suspended.
    output.read_to_end(&mut printed).unwrap();
    jdb.wait().unwrap();
    String::from_utf8(printed).unwrap()
}

#[test]
fn breakpoints_and_named_locals_work_after_a_resume() {
    let main = "public class Main implements IRunnable {
        public void run() {
            int seen = Integer.parseInt(\"41\");
            String unused = \"kept\" + seen;
            t.T.tick();
            t.T.say(seen);
        }
        public static void main(String[] args) { t.T.drive(new Main()); }
    }";
    let project = Project::new();
    project.compile("classes", &[], &[T, ("app/Main", main)]);
    for (options, shows_dead_locals) in [("", false), ("--debug", true)] {
        project.succeeds(&format!("rewrite classes -o out.jar --bundle-runtime {options}"));
        let dialogue = [
            ("> ", "stop at app.Main:6"),
            ("> ", "run"),
            ("line=6", ""),
            ("main[1] ", "locals"),
            ("Local variables:", "cont"),
        ];
        let printed = debug(&project, &dialogue);
        assert!(printed.contains("seen = 41"), "{printed}");
        assert_eq!(printed.contains("unused = \"kept41\""), shows_dead_locals, "{printed}");
    }
}

#[test]
fn an_exception_that_leaves_a_step_has_its_suspended_callers() {
    let main = "public class Main implements IRunnable {
        @Interruptible int via(int depth) { return down(depth); }
        @Interruptible int down(int depth) { if (depth > 0) return other(depth - 1) + 1;
            t.T.tick(); throw new Error(); }
        @Interruptible static int other(int depth) { return new Main().via(depth) + 2; }
        public void run() { down(2); }
        public static void main(String[] args) {
            try { t.T.drive(new Main()); } catch (Error e) {
                for (StackTraceElement frame : e.getStackTrace()) {
                    t.T.say(frame.getMethodName() + frame.getLineNumber());
                    if (frame.getMethodName().equals(\"run\")) break;
                }
            }
        }
    }";
    crate::check(&[("app/Main", main)], "| down4 via2 other5 down3 via2 other5 down3 run6");
}
