//! Single instructions, bus cycle by bus cycle.

use std::{collections::BTreeSet, fs, iter, path::PathBuf, sync::LazyLock};

use context::{Executor, Status};
use javac::Javac;
use libtest_mimic::Trial;
use serde::Deserialize;
use strategies::Builtin;
use transformer::{Files, Rewriter};
use vm::{Array, Builder, Jit, Object, Vm};

use crate::{trial_with, trials};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![absolute_nops_read_their_operand, unstable_stores_change_the_page, jams_stop_fetching];
    trials.push(trial_with("c64::cpu::single_step_vectors", "TICKWEAVE_6502_VECTORS", single_step_vectors));
    trials
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
struct State {
    pc: i32,
    s: i32,
    a: i32,
    x: i32,
    y: i32,
    p: i32,
    ram: Vec<(usize, u8)>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Access {
    Read,
    Write,
}
use Access::{Read, Write};

type Cycle = (u16, u8, Access);

#[derive(Deserialize)]
struct Vector {
    name: String,
    initial: State,
    r#final: State,
    cycles: Vec<Cycle>,
}

/// The C64's classes and `Probe`, not yet rewritten.
static CLASSES: LazyLock<Files> = LazyLock::new(|| {
    let (libraries, output) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    for (name, bytes) in jem_demo::CLASSES.iter().chain(context::RUNTIME_CLASSES) {
        let path = libraries.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let javac = Javac::new().source(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/java")).class_path(libraries.path());
    javac.options(["--release", "17"]).compile(output.path()).unwrap();
    let probe = ("Probe.class".into(), fs::read(output.path().join("Probe.class")).unwrap().into());
    jem_demo::class_files().into_iter().chain([probe]).collect()
});

struct Probe {
    executor: Executor,
    object: Object,
    ram: Array<u8>,
}

impl Probe {
    fn new() -> Self {
        Self::on(Vm::builder(), Builtin::default())
    }

    fn on(vm: Builder, strategy: Builtin) -> Self {
        let rewriter = Rewriter::new(context::RUNTIME_CLASSES, vm::CORE_LIBRARY).without_jdk().strategy(strategy);
        let classes = rewriter.rewrite_files(CLASSES.clone()).unwrap();
        let mut executor = Executor::new(vm.files(classes)).unwrap();
        let object = executor.new_object("Probe", ()).unwrap();
        executor.spawn(&object).unwrap();
        let ram = executor.call(&object, "ram", ()).unwrap();
        Self { executor, object, ram }
    }

    /// Runs one instruction, and gives the access of each tick.
    fn step(&mut self, state: &State) -> Vec<Cycle> {
        let Self { executor, object, ram } = self;
        for &(address, value) in &state.ram {
            executor.slice_mut(ram).unwrap()[address] = value;
        }
        executor.call::<()>(object, "setRegisters", (state.pc, state.s, state.a, state.x, state.y, state.p)).unwrap();
        let mut cycles = Vec::new();
        loop {
            let status = executor.tick().unwrap();
            let access: i32 = executor.call(object, "takeAccess", ()).unwrap();
            assert_eq!(status == Status::Running, access != 0, "a cycle is one access, then one yield");
            if access == 0 {
                return cycles;
            }
            cycles.push((access as u16, (access >> 16) as u8, if access >> 24 == 1 { Read } else { Write }));
        }
    }

    fn state(&mut self, addresses: impl Iterator<Item = usize>) -> State {
        let registers: Vec<i32> = self.executor.call(&self.object, "registers", ()).unwrap();
        let [pc, s, a, x, y, p] = registers.try_into().unwrap();
        let ram = self.executor.slice(&self.ram).unwrap();
        State { pc, s, a, x, y, p, ram: addresses.map(|address| (address, ram[address])).collect() }
    }
}

fn single_step_vectors(path: PathBuf) {
    let text = fs::read_to_string(if path.is_dir() { path.join("cases.jsonl") } else { path }).unwrap();
    let vectors: Vec<Vector> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let opcodes: BTreeSet<_> = vectors.iter().map(|vector| vector.cycles[0].1).collect();
    assert!(opcodes.len() >= 243, "the vectors cover only {} opcodes", opcodes.len());
    let engines = [Jit::Off, Jit::On, Jit::Eager].into_iter().flat_map(|jit| [(jit, false), (jit, true)]);
    // The default strategy meets every engine, and the others take turns.
    let others = Builtin::all().into_iter().filter(|strategy| *strategy != Builtin::default());
    for (strategy, (jit, stress)) in
        iter::repeat(Builtin::default()).zip(engines.clone()).chain(others.zip(engines.rev()))
    {
        // Otherwise the vectors would be done before most of the code is hot.
        let vm = Vm::builder().jit(jit).stress_collector(stress).compile_after(100).compile_in_background(false);
        let (mut probe, what) = (Probe::on(vm, strategy), format!("{strategy:?}, jit {jit:?}, stress {stress}"));
        for Vector { name, initial, r#final, cycles } in &vectors {
            assert_eq!(&probe.step(initial), cycles, "{name} with {what}");
            // The processor has no break flag: that bit exists only on the stack.
            let expected = State { p: r#final.p & !0x10 | 0x20, ..r#final.clone() };
            let addresses = expected.ram.iter().map(|&(address, _)| address);
            assert_eq!(probe.state(addresses), expected, "{name} with {what}");
        }
    }
}

/// An instruction at $0200, with the pointer $12F0 at $80, and both index registers at $23.
fn instruction(bytes: [u8; 3]) -> State {
    let ram = (0x200..).zip(bytes).chain([(0x80, 0xF0), (0x81, 0x12)]).collect();
    State { pc: 0x200, s: 0xFD, a: 0x32, x: 0x23, y: 0x23, p: 0x20, ram }
}

fn absolute_nops_read_their_operand() {
    let mut probe = Probe::new();
    assert_eq!(probe.step(&instruction([0x0C, 0xF0, 0x12]))[3..], [(0x12F0, 0, Read)]);
    for opcode in [0x1C, 0x3C, 0x5C, 0x7C, 0xDC, 0xFC] {
        assert_eq!(probe.step(&instruction([opcode, 0xF0, 0x12]))[3..], [(0x1213, 0, Read), (0x1313, 0, Read)]);
    }
}

fn unstable_stores_change_the_page() {
    let mut probe = Probe::new();
    // The register is ANDed with $13, one more than the page. A and X together are $22.
    for (bytes, value) in [
        ([0x93, 0x80, 0x00], 0x02),
        ([0x9F, 0xF0, 0x12], 0x02),
        ([0x9C, 0xF0, 0x12], 0x03),
        ([0x9E, 0xF0, 0x12], 0x03),
        ([0x9B, 0xF0, 0x12], 0x02),
    ] {
        let cycles = probe.step(&instruction(bytes));
        assert_eq!(cycles.len(), if bytes[0] == 0x93 { 6 } else { 5 });
        assert!(cycles.ends_with(&[(0x1213, 0, Read), (u16::from(value) << 8 | 0x13, value, Write)]), "{cycles:x?}");
    }
    assert_eq!(probe.state([].into_iter()).s, 0x22);
}

fn jams_stop_fetching() {
    let mut probe = Probe::new();
    for opcode in [0x02, 0x12, 0x22, 0x32, 0x42, 0x52, 0x62, 0x72, 0x92, 0xB2, 0xD2, 0xF2] {
        let addresses: Vec<_> = probe.step(&instruction([opcode, 0, 0])).iter().map(|cycle| cycle.0).collect();
        assert_eq!(addresses, [0x200, 0x201, 0xFFFF, 0xFFFE, 0xFFFE]);
    }
    // Not even an NMI ends it.
    let mut c64 = crate::machine(&(crate::pokes(&[(0xDD0D, 0x81), (0xDD05, 1), (0xDD0E, 1)]) + ".byte $02"));
    c64.run(5_000).unwrap();
    assert_eq!((c64.exit_code(), c64.jammed_at().unwrap()), (None, Some(0xC01A)));
}
