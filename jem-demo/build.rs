//! Assembles the demo program, and compiles the C64 with it.

#[path = "src/assembler/mod.rs"]
mod assembler;

use std::{env, error::Error, fs, path::Path};

use javac::Javac;

const PROGRAM: &str = "program/demo.s";

fn main() {
    javac::build_script(|| -> Result<(), Box<dyn Error>> {
        println!("cargo::rerun-if-changed={PROGRAM}");
        let program =
            assembler::assemble(&fs::read_to_string(PROGRAM)?).map_err(|error| format!("{PROGRAM}: {error}"))?;
        let hex: String = program[2..].iter().map(|byte| format!("{byte:02x}")).collect();
        let generated = Path::new(&env::var("OUT_DIR")?).join("generated");
        fs::create_dir_all(&generated)?;
        fs::write(
            generated.join("DemoProgram.java"),
            format!("package tickweave.c64; final class DemoProgram {{ static final String HEX = \"{hex}\"; }}"),
        )?;
        // It is not given as a source, because watching a file that this script writes would make it rerun every time.
        let classes = Javac::new()
            .source("java")
            .options([generated.join("DemoProgram.java")])
            .class_path(env::var("DEP_TICKWEAVE_CONTEXT_CLASSES")?)
            .options(["--release", "17", "-g"])
            .linted()
            .compile_in_build("classes")?;
        Ok(javac::embed(&classes)?)
    });
}
