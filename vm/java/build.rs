//! Compiles the core class library and embeds it as `OUT_DIR/core.rs`.

use std::{env, error::Error, fs, path::Path};

use javac::Javac;

const ROOTS: [&str; 3] = ["java", "jdk", "sun"];

fn main() {
    javac::build_script(|| -> Result<(), Box<dyn Error>> {
        ROOTS.iter().chain(&["module-info.java"]).for_each(|path| println!("cargo::rerun-if-changed={path}"));
        let sources = Path::new(&env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?).join("core-sources");
        javac::expand_templates(&ROOTS, &sources)?;
        let classes = sources.with_file_name("core");
        if classes.exists() {
            fs::remove_dir_all(&classes)?;
        }
        ROOTS
            .iter()
            .fold(Javac::new(), Javac::source)
            .source("module-info.java")
            .source(&sources)
            // Without the JDK's own classes, the library can only name what it defines.
            .options(["--system", "none", "-source", "17", "-target", "17", "-g:source,lines"])
            .options(["-XDstringConcat=inline"])
            .linted()
            // Serialisation and modules do not exist on this VM.
            .options(["-Xlint:-serial,-exports,-missing-explicit-ctor"])
            .compile(&classes)?;
        fs::remove_file(classes.join("module-info.class"))?;
        Ok(javac::embed(&classes)?)
    });
}
