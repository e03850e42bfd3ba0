//! Compiles the Java runtime.

use javac::{Javac, build_script, embed};

fn main() {
    build_script(|| {
        // Java 8 bytecode, so that rewritten programs run wherever their originals do.
        let javac = Javac::new().source("java").options(["--release", "8", "-Xlint:-options"]).linted();
        let classes = javac.compile_in_build("classes")?;
        println!("cargo::metadata=classes={}", classes.display());
        embed(&classes)
    });
}
