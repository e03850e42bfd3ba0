//! Compiles the patches against the JDK's `java.base`, and embeds them as `OUT_DIR/patches.rs`.

use std::{env, error::Error, fs, path::Path};

use classfile::Pool;
use javac::Javac;

/// With this after its name, a patch does not hide its class from the compiler. A topic may follow.
const SUFFIX: &str = "$Patch";

fn main() {
    javac::build_script(|| -> Result<(), Box<dyn Error>> {
        println!("cargo::rerun-if-changed=patches");
        let classes = Path::new(&env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?).join("patches");
        let (sources, expanded) = (Path::new("patches"), classes.with_file_name("patch-sources"));
        javac::expand_templates(&["patches"], &expanded)?;
        write_core_classes(&expanded)?;
        if classes.exists() {
            fs::remove_dir_all(&classes)?;
        }
        let mut module = std::ffi::OsString::from("--patch-module=java.base=");
        module.push(env::join_paths([sources, &expanded])?);
        Javac::new()
            .source(sources)
            .source(&expanded)
            .options([module])
            .options(["--add-modules=java.prefs,java.management", "--add-reads=java.base=java.prefs,java.management"])
            .options([
                "-source",
                "17",
                "-target",
                "17",
                "-g:source,lines",
                "-XDstringConcat=inline",
                "-XDignore.symbol.file",
            ])
            .linted()
            // A patch declares only a part of its class, and some of that for older JDKs.
            .options(["-Xlint:-options,-serial,-exports,-missing-explicit-ctor,-removal,-deprecation,-overrides"])
            .compile(&classes)?;
        for (name, path) in javac::files_under(&classes)? {
            let (class, rest) =
                name.trim_end_matches(".class").split_once(SUFFIX).unwrap_or((name.trim_end_matches(".class"), ""));
            if rest.contains('$') {
                return Err(
                    format!("{name} would clash with the JDK's nested classes. Give it a file of its own").into()
                );
            }
            let renamed = Pool::map_texts(&fs::read(&path)?, rename)?;
            fs::remove_file(path)?;
            fs::write(classes.join(format!("{class}.class{rest}")), renamed)?;
        }
        Ok(javac::embed(&classes)?)
    });
}

fn rename(text: &str) -> String {
    let mut parts = text.split(SUFFIX);
    let start = parts.next().unwrap_or_default().to_owned();
    let renamed = parts.fold(start, |done, part| done + part.trim_start_matches(char::is_alphabetic));
    // The bodies of lambdas must not replace those of the JDK.
    renamed.replace("lambda$", "patch$")
}

/// Shows the compiler the core library's own classes for reflection.
fn write_core_classes(folder: &Path) -> std::io::Result<()> {
    let is_shown = |name: &str| name.starts_with("jdk/internal/reflect/") && !name.ends_with("/Reflection.class");
    for (name, bytes) in core_library::CORE_LIBRARY.iter().filter(|(name, _)| is_shown(name)) {
        fs::write(folder.join(name), bytes)?;
    }
    Ok(())
}
