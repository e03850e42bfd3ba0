//! Other people's test programs. The Lorenz suite runs over four billion cycles.

use std::{env, fs, path::PathBuf};

use jem_demo::{C64, FlatMachine, Halt, Program, Roms};
use libtest_mimic::Trial;

use crate::{trial_with, vm};

const LORENZ: &str = "TICKWEAVE_LORENZ";

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![trial_with("c64::suites::dormann", "TICKWEAVE_DORMANN", dormann)];
    let Some(folder) = env::var_os(LORENZ) else {
        trials.push(trial_with("c64::suites::lorenz", LORENZ, lorenz));
        return trials;
    };
    let mut names: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    // The rest are for other machines and the later CIA, or are not tests.
    let skipped = ["-dtv", "-plus4", "new", "128", "nextdisk", "finish", "template"];
    for name in names.iter().filter_map(|name| name.to_str()?.strip_suffix(".prg")) {
        if !skipped.iter().any(|part| name.contains(part)) {
            let file = format!("{name}.prg");
            trials
                .push(trial_with(&format!("c64::suites::lorenz::{name}"), LORENZ, |folder| lorenz(folder.join(file))));
        }
    }
    trials
}

fn dormann(image: PathBuf) {
    let mut machine = FlatMachine::new(vm(), &Program::read_image(&image).unwrap(), 0x400).unwrap();
    assert_eq!(machine.run(100_000_000).unwrap(), Some(Halt::Trapped(0x3469)));
}

fn lorenz(program: PathBuf) {
    let roms = env::var_os("TICKWEAVE_C64_ROMS").map_or(Roms::OPEN_ROMS.into(), PathBuf::from);
    let mut c64 =
        C64::with_roms(vm(), &Roms::read(&roms).unwrap(), Some(Program::read_prg(&program).unwrap())).unwrap();
    c64.run(200_000_000).unwrap();
    assert_eq!(c64.exit_code(), Some(0));
}
