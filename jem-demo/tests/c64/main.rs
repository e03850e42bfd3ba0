//! The C64, rewritten and on the embedded VM. Tests whose outside data is missing show as ignored.

mod chips;
mod cpu;
mod machine;
mod suites;
mod video;

use std::{env, path::PathBuf};

use jem_demo::{C64, CYCLES_PER_FRAME, Program, assembler::assemble};
use libtest_mimic::{Arguments, Trial};
use strategies::Builtin;

fn main() {
    let trials = [cpu::trials(), chips::trials(), video::trials(), machine::trials(), suites::trials()];
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().flatten().collect()).exit();
}

/// A trial for each function.
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        vec![$($crate::trial(format!("{}::{}", module_path!(), stringify!($test)), $test)),*]
    };
}
pub(crate) use trials;

fn trial(name: impl Into<String>, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

/// A trial of the file or folder that an environment variable names.
fn trial_with(name: &str, variable: &str, test: impl FnOnce(PathBuf) + Send + 'static) -> Trial {
    let path = env::var_os(variable).map(PathBuf::from);
    let missing = path.is_none();
    trial(format!("{name} (needs {variable})"), || test(path.unwrap_or_default())).with_ignored_flag(missing)
}

fn vm() -> vm::Builder {
    jem_demo::vm(Builtin::default()).unwrap()
}

/// A machine without ROMs that is about to run `source`, which must end with `jmp done` or loop for ever.
/// Its labels `irq` and `nmi`, if there are any, are the handlers.
fn machine(source: &str) -> C64 {
    let vector = |label: &str| if source.contains(&format!("{label}:")) { label.into() } else { "done".to_string() };
    let (irq, nmi) = (vector("irq"), vector("nmi"));
    let program = assemble(&format!(
        "* = $c000
         ldx #$ff\n txs\n lda #$35\n sta $01\n lda #$2f\n sta $00
         {source}
         done: sta $d7ff
         * = $fffa
         .word {nmi}, 0, {irq}"
    ));
    C64::without_roms(vm(), &Program::from_prg(&program.unwrap()).unwrap()).unwrap()
}

/// Runs `source` to its end, and gives the bytes from address 2 on.
fn results<const N: usize>(source: &str) -> [u8; N] {
    let mut c64 = machine(source);
    c64.run(20 * CYCLES_PER_FRAME).unwrap();
    assert!(c64.exit_code().is_some(), "the program did not end");
    c64.ram().unwrap()[2..][..N].try_into().unwrap()
}

/// Source that writes these values.
fn pokes(writes: &[(u16, u8)]) -> String {
    writes.iter().map(|(address, value)| format!("lda #{value}\n sta {address}\n")).collect()
}

/// Source that waits until a line below 256 has just begun.
fn wait_for_line(line: u8) -> String {
    format!("lda #{line}\n cmp $d012\n bne * - 3\n bit $d011\n bmi * - 8\n")
}
