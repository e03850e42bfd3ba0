//! The scheduler, the handle on a thread, and the examples that use them, on both engines.

use std::fs;

use crate::{Project, strategies, support::repository};

/// Short runs are led too.
const EARLY_LEAD: &str = "tickweave.lead.turns=8";

fn compiled(folders: &[&str]) -> Project {
    let project = Project::new();
    let javac =
        folders.iter().fold(project.javac().options(["-g"]), |javac, folder| javac.source(repository().join(folder)));
    javac.compile(&project.path("classes")).unwrap();
    project
}

fn on_hotspot(project: &Project, arguments: &str) -> String {
    let lead = format!("-D{EARLY_LEAD}");
    project.java(&["out.jar"], &[lead.as_str()].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>())
}

fn on_the_vm(project: &Project, arguments: &str) -> String {
    project.succeeds(&format!("run -D {EARLY_LEAD} --classpath out.jar {arguments}"))
}

#[test]
fn random_machines_have_the_order_of_the_reference_scheduler() {
    let project = compiled(&["tests/time"]);
    let seeds = std::env::var("TICKWEAVE_MACHINES").unwrap_or("0 100".into());
    project.succeeds("rewrite classes -o out.jar");
    let expected = on_hotspot(&project, &format!("Machine reference {seeds}"));
    assert!(expected.split(' ').next().unwrap().parse::<u64>().unwrap() > 100_000, "{expected}");
    assert_eq!(on_the_vm(&project, &format!("Machine alone {seeds}")), expected);
    // These raise a signal, or stop, far ahead of the run's end.
    for seeds in ["945 946", "1528 1529"] {
        on_hotspot(&project, &format!("Machine reference {seeds}"));
    }
    for strategy in ["frequent3", "trampoline", "threads"] {
        project.succeeds(&format!("rewrite classes -o out.jar --strategy {strategy}"));
        on_hotspot(&project, "Machine reference 0 10");
    }
}

#[test]
fn threads_can_be_controlled_and_misuse_is_an_error() {
    let project = compiled(&["tests/time"]);
    for options in ["--strategy threads".into(), "--debug".into()].into_iter().chain(strategies()) {
        project.succeeds(&format!("rewrite classes -o out.jar {options}"));
        assert_eq!(on_hotspot(&project, "Control"), "ok\n", "{options}");
    }
    assert_eq!(on_the_vm(&project, "Control"), "ok\n");
}

#[test]
fn the_examples_run_and_the_recipes_quote_them() {
    let project = compiled(&["examples/machine", "examples/queueing"]);
    // The interrupt comes after 240 lines of 341 dots, and a cycle of the CPU has three dots.
    let machine = "frame 0: work done on line 43\nframe 0: interrupt in cycle 27280\nframe 1: work done on line 21\n\
        frame 1: interrupt in cycle 57061\non line 261\nframe 0: work done on line 44\n";
    let expected = [
        ("Machine", machine),
        ("RoundRobin", "SfffSfff\n"),
        ("Bank", "finished: 253 served, 32 gave up, 2 sent out\n"),
    ];
    for strategy in ["threads", "fused"] {
        project.succeeds(&format!("rewrite classes -o out.jar --strategy {strategy}"));
        expected.iter().for_each(|(main, output)| assert_eq!(on_hotspot(&project, main), *output));
    }
    expected.iter().for_each(|(main, output)| assert_eq!(on_the_vm(&project, main), *output));

    let words = |path: &str| {
        fs::read_to_string(repository().join(path)).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let sources =
        ["machine/Machine", "machine/RoundRobin", "queueing/Bank"].map(|name| words(&format!("examples/{name}.java")));
    for quote in words("docs/recipes.md").split("```java").skip(1).map(|rest| rest.split("```").next().unwrap().trim())
    {
        assert!(sources.iter().any(|source| source.contains(quote)), "{quote}");
    }
}

#[test]
fn on_real_threads_a_step_that_waits_for_its_initialiser_is_an_error() {
    let project = Project::new();
    let main = "public class Main implements IRunnable {
        static int count;
        static { try { SerialThread.of(new Main()).step(); } catch (IllegalStateException e) { t.T.say(e.getMessage()); } }
        public void run() { count++; }
        public static void main(String[] args) {}
    }";
    project.compile("classes", &[], &[("app/Main", main), crate::T]);
    project.succeeds("rewrite classes -o out.jar --strategy threads");
    let said = on_hotspot(&project, "app.Main");
    assert!(said.contains("Main is stepped by the static initialiser of app.Main"), "{said}");
}

#[test]
fn on_real_threads_plain_code_can_yield() {
    let project = Project::new();
    let main = "public class Main implements IRunnable {
        interface Line { @Interrupt void pulse(); }
        Line line;
        Main absent;
        @Interrupt void tick() {}
        @Interruptible public void work() { t.T.say(1); tick(); line.pulse(); absent.tick(); t.T.say(2); }
        public void run() { try { Main.class.getMethod(\"work\").invoke(this); } catch (Exception e) { t.T.say(e); } java.util.List.of(3).forEach(n -> tick()); }
        public static void main(String[] args) { t.T.drive(new Main()); }
    }";
    project.compile("classes", &[], &[("app/Main", main), crate::T]);
    project.succeeds("rewrite classes -o out.jar --strategy threads");
    assert_eq!(on_hotspot(&project, "app.Main"), "1 | | | 2 | ");
}
