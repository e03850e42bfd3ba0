//! The whole machine, with the demo program and with Open ROMs.

use std::{fs, path::Path, process::Command};

use javac::Jdk;
use jem_demo::{C64, CYCLES_PER_FRAME, CYCLES_PER_SECOND, Error, Picture, Program, Roms, assembler::assemble};
use libtest_mimic::Trial;
use strategies::{Builtin, Strategy};
use vm::Jit;

use crate::{trial, trials, vm};

/// The demo program after 20 million cycles. The original serialthreads gives the same on HotSpot.
const CHECKSUM: u64 = 0x86b8_ff53_fc72_b935;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![the_demo_moves_and_keeps_its_raster_bars_straight, a_replay_repeats_the_run];
    for strategy in Builtin::all() {
        let name = |engine| format!("c64::machine::checksum::{}::{engine}", strategy.name());
        trials.push(trial(name("embedded"), move || checksum_on_the_vm(strategy, Jit::On)));
        trials.push(trial(name("hotspot"), move || checksum_on_hotspot(strategy)));
    }
    trials
        .push(trial("c64::machine::checksum::fused::interpreted", || checksum_on_the_vm(Builtin::default(), Jit::Off)));
    let with_roms = trials![basic_takes_typed_input, programs_start_with_run_or_sys, foreign_roms_time_out];
    trials.extend(with_roms.into_iter().map(|trial| trial.with_ignored_flag(!Path::new(Roms::OPEN_ROMS).exists())));
    trials
}

fn checksum_on_the_vm(strategy: Builtin, jit: Jit) {
    let mut c64 = C64::demo(jem_demo::vm(strategy).unwrap().jit(jit)).unwrap();
    c64.run(20_000_000).unwrap();
    assert_eq!(c64.checksum().unwrap(), CHECKSUM);
}

fn checksum_on_hotspot(strategy: Builtin) {
    let folder = tempfile::tempdir().unwrap();
    let runtime = context::RUNTIME_CLASSES.iter().map(|&(name, bytes)| (name.into(), bytes.into()));
    for (name, bytes) in runtime.chain(jem_demo::rewritten_classes(strategy).unwrap()) {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let mut java = Command::new(Jdk::find().unwrap().tool("java"));
    let output = java.arg("-cp").arg(folder.path()).arg("tickweave.c64.Demo").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains(&format!("checksum: {CHECKSUM:016x}")), "{output:?}");
}

fn the_demo_moves_and_keeps_its_raster_bars_straight() {
    let mut c64 = C64::demo(vm()).unwrap();
    c64.run(8 * CYCLES_PER_FRAME).unwrap();
    let mut before = c64.picture().unwrap();
    for _ in 0..64 {
        c64.run(CYCLES_PER_FRAME).unwrap();
        let picture = c64.picture().unwrap();
        assert!(picture != before);
        let bars: Vec<_> = picture.pixels.chunks(Picture::WIDTH).skip(203 - 16).collect();
        // Only the white scroller interrupts a line's colour.
        assert!(bars.iter().all(|line| line.iter().all(|&colour| colour == line[0] || colour == 1)));
        assert!(bars.iter().filter(|line| line[0] != 0).count() >= 14);
        before = picture;
    }
}

fn a_replay_repeats_the_run() {
    let mut c64 = C64::demo(vm()).unwrap();
    c64.run(123_457).unwrap();
    let (snapshot, start) = (c64.snapshot(), c64.checksum().unwrap());
    c64.run(200_000).unwrap();
    let end = c64.checksum().unwrap();
    assert_ne!(start, end);
    for _ in 0..2 {
        c64.restore(&snapshot).unwrap();
        assert_eq!((c64.cycles(), c64.checksum().unwrap()), (123_457, start));
        c64.run(77).unwrap();
        c64.run(200_000 - 77).unwrap();
        assert_eq!(c64.checksum().unwrap(), end);
    }
}

fn boot(program: Option<&str>) -> C64 {
    let program = program.map(|source| Program::from_prg(&assemble(source).unwrap()).unwrap());
    C64::with_roms(vm(), &Roms::read(Roms::OPEN_ROMS.as_ref()).unwrap(), program).unwrap()
}

fn basic_takes_typed_input() {
    let mut c64 = boot(None);
    c64.type_text("print \"Hello, (all) 64!\"\n").unwrap();
    c64.run(4 * CYCLES_PER_SECOND).unwrap();
    let letters =
        c64.ram().unwrap()[0x400..][..1000].iter().map(|&code| char::from(if code < 32 { code + 64 } else { code }));
    let rows: Vec<String> = letters.collect::<Vec<_>>().chunks(40).map(String::from_iter).collect();
    let rows: Vec<_> = rows.iter().map(|row| row.trim()).filter(|row| !row.is_empty()).collect();
    assert!(
        rows.windows(4).any(|rows| rows == ["READY.", "PRINT \"HELLO, (ALL) 64!\"", "HELLO, (ALL) 64!", "READY."]),
        "{rows:#?}"
    );
}

fn programs_start_with_run_or_sys() {
    for start in ["* = $0801\n.word end, 1\n.byte $9e, \"2061\", 0\nend: .word 0", "* = $c000"] {
        let mut c64 = boot(Some(&format!("{start}\n lda #42\n sta $d7ff")));
        c64.run(5 * CYCLES_PER_SECOND).unwrap();
        assert_eq!(c64.exit_code(), Some(42), "{start}");
    }
}

fn foreign_roms_time_out() {
    let folder = tempfile::tempdir().unwrap();
    for (name, size) in [("basic", 8192), ("kernal", 8192), ("chargen", 4096)] {
        fs::write(folder.path().join(name), vec![0x02; size]).unwrap();
    }
    let mut c64 = C64::with_roms(vm(), &Roms::read(folder.path()).unwrap(), None).unwrap();
    c64.type_text("a").unwrap();
    assert!(matches!(c64.run(11 * CYCLES_PER_SECOND), Err(Error::NeverReady(_))));
}
