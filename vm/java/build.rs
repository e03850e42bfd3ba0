//! Compiles the core class library and embeds it as `OUT_DIR/core.rs`.

mod template;

use std::{env, error::Error, fs, path::Path};

use javac::Javac;

const ROOTS: [&str; 3] = ["java", "jdk", "sun"];

fn main() {
    javac::build_script(|| -> Result<(), Box<dyn Error>> {
        ROOTS.iter().chain(&["module-info.java"]).for_each(|path| println!("cargo::rerun-if-changed={path}"));
        let sources = Path::new(&env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?).join("core-sources");
        if sources.exists() {
            fs::remove_dir_all(&sources)?;
        }
        ROOTS.iter().try_for_each(|root| expand_templates(root, &sources))?;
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

fn expand_templates(root: &str, output: &Path) -> Result<(), Box<dyn Error>> {
    for (name, path) in javac::files_under(Path::new(root))? {
        let Some(java_name) = name.strip_suffix(".in") else { continue };
        let files = template::expand(&format!("{root}/{java_name}"), &fs::read_to_string(&path)?);
        for (name, text) in files.map_err(|problem| format!("{}: {problem}", path.display()))? {
            let target = output.join(name);
            fs::create_dir_all(target.parent().unwrap_or(output))?;
            fs::write(target, text)?;
        }
    }
    Ok(())
}
