//! Each optimisation leaves its mark on the generated code, and only when it is switched on.

use std::cmp::Ordering::{self, Greater, Less};

use classfile::Class;
use tickweave::{Builtin, Optimisations};

use crate::{Project, T};

const SOURCE: &str = "class Cpu {
    static class Clock { @Interrupt void tick() {} }
    static class Bus { @Interruptible void open() { t.T.tick(); t.T.say(1); t.T.tick(); } }
    Clock clock;
    Bus bus;
    int cycles;
    static native void use(int value);
    static native void use(Object value);

    @Interruptible static void dead(int unused) { t.T.tick(); use(0); t.T.tick(); }
    @Interruptible static void twins(int first) { int second = first; t.T.tick(); use(first + second); }
    @Interruptible static void constant() { int five = 5; t.T.tick(); use(five); }
    @Interruptible static void tail(Bus bus) { dead(0); }
    @Interruptible static void held(Object value) { for (;;) { t.T.tick(); use(value); } }
    @Interruptible void receiver() { clock.tick(); }
    @Interruptible static void unchanged(int value) { for (;;) { t.T.tick(); use(value); } }
    @Interruptible static void last() { use(1); t.T.tick(); }
    @Interruptible static void callsLast() { last(); use(2); }
    @Interruptible static void callsDead() { dead(1); use(2); }
    @Interruptible void callsOpen() { bus.open(); use(2); }
    @Interruptible static int tree(int depth) { t.T.tick(); return depth == 0 ? 1 : tree(depth - 1) + tree(depth - 1); }
    @Executor static void step(Counts counts) { counts.run(); }
    class Inner { @Interruptible void outer() { cycles = tree(1); use(this); } }
}
class Holds implements IRunnable {
    final int[] table = new int[2];
    @Interruptible int read() { t.T.tick(); Cpu.use(0); t.T.tick(); Cpu.use(1); t.T.tick(); return 0; }
    @Interruptible int five() { return read() + read() + read() + read() + read(); }
    public void run() { for (;;) { table[0] = five() + five() + five(); t.T.tick(); } }
}
class Counts implements IRunnable { public void run() { for (int i = 0; i < 9; i++) t.T.tick(); } }
class CountsDown implements IRunnable { public void run() { int k = hashCode(); while (k-- > 0) t.T.tick(); } }
class CountsToField implements IRunnable { Cpu cpu; public void run() { for (int i = 0; i < cpu.cycles; i++) t.T.tick(); } }
class Repeats implements IRunnable { public void run() { t.T.tick(); t.T.tick(); t.T.tick(); t.T.tick(); } }";

/// The optimisation, a class, the start of its generated methods' names, and whether it gives them more or fewer
/// instructions with this text.
const MARKS: &[(Optimisations, &str, &str, Ordering, &str)] = &[
    (Optimisations::LIVENESS, "Cpu", "dead", Less, ".int0"),
    (Optimisations::ALIASES, "Cpu", "twins", Less, ".int1"),
    (Optimisations::REBUILD, "Cpu", "constant", Less, ".int0"),
    (Optimisations::REBUILD, "Cpu$Inner", "outer", Less, ".reference0"),
    (Optimisations::LEAD, "Holds", "run$lead", Greater, "Cpu.use"),
    (Optimisations::FRAME_ELISION, "Cpu", "tail", Less, ".next"),
    (Optimisations::OWNER_AT_CAPTURE, "Cpu", "receiver", Less, ".reference0"),
    (Optimisations::LAZY_CLEARING, "Cpu", "held", Less, "null"),
    (Optimisations::DEAD_RECEIVERS, "Cpu", "receiver", Less, "Cpu.clock"),
    (Optimisations::SAVE_CHANGED, "Cpu", "unchanged", Less, ".int0"),
    (Optimisations::SPLIT_RESUME, "Cpu", "unchanged$resume", Greater, "Cpu.use"),
    (Optimisations::HOIST, "Cpu", "callsLast", Greater, "body$last"),
    (Optimisations::FLATTEN, "Cpu", "callsDead", Less, "dead$resume"),
    (Optimisations::DEVIRTUALISE, "Cpu", "callsOpen", Greater, "T.say"),
    (Optimisations::DIRECT_STEPS, "Cpu", "step$", Greater, "Counts$$Thread"),
    (Optimisations::TRAMPOLINE, "Cpu", "tree", Greater, ".park"),
    (Optimisations::UNROLL, "Cpu", "tree", Greater, "Cpu.tree"),
    (Optimisations::IDLE_COUNTER, "Counts", "run", Greater, ".idle0"),
    (Optimisations::IDLE_COUNTER, "CountsDown", "run", Greater, ".idle0"),
    (Optimisations::IDLE_COUNTER, "CountsToField", "run", Greater, ".limit0"),
    (Optimisations::IDLE_COUNTER, "Repeats", "run", Greater, ".idle0"),
];

/// The instructions of the generated methods of `class` whose names start with `method`.
fn code(project: &Project, optimisations: Optimisations, class: &str, method: &str) -> Vec<String> {
    let output = format!("out{}", optimisations.bits());
    if !project.path(&output).exists() {
        let rewriter = tickweave::rewriter().strategy(Builtin::default().with_optimisations(optimisations));
        rewriter.rewrite(&[project.path("classes")], project.path(&output)).unwrap();
    }
    let class = Class::parse(&project.read(&format!("{output}/{class}.class"))).unwrap();
    let methods =
        class.methods.iter().filter(|other| other.name.starts_with(method) && !other.name.ends_with("$trace"));
    let code = methods.flat_map(|method| class.body(method).unwrap().unwrap().code);
    code.map(|op| op.insn.to_string()).collect()
}

#[test]
fn every_optimisation_does_its_work() {
    let project = Project::new();
    project.compile("classes", &[], &[T, ("Cpu", SOURCE)]);
    let mut failures = Vec::new();
    for (optimisation, class, method, change, text) in MARKS {
        // Inlining would hide what the local ones do.
        let with =
            if Optimisations::local().contains(*optimisation) { Optimisations::local() } else { Optimisations::all() };
        let [on, off] = [with, with - *optimisation].map(|used| code(&project, used, class, method));
        let count = |code: &[String]| code.iter().filter(|insn| insn.contains(text)).count();
        if count(&on).cmp(&count(&off)) != *change {
            failures.push(format!("{optimisation:?} in {class}.{method}, by {text:?}:\n{on:?}\n{off:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
