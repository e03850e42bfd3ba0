//! For a `build.rs`: compiles a folder of Java sources, rewrites it, and embeds the result in the program.
//!
//! ```no_run
//! // build.rs
//! # mod tickweave { pub use host_build as build; }
//! tickweave::build::Java::new("java").build();
//! ```
//!
//! The program then gets the classes from `include_java!`, and any of the JDK's from `include_jdk!`.

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
};

use classpath::{ClassPath, NEEDS_JDK, NEWEST_RELEASE};
use context::RUNTIME_CLASSES;
use core_library::CORE_LIBRARY;
use javac::{Javac, Jdk};
use jdk_library::JdkLibrary;
use transformer::{Rewriter, runtime_files, write_files};

/// So many of the things that the VM lacks are shown. A file has them all.
const MAX_WARNINGS: usize = 20;

/// The Java part of a crate.
#[must_use]
pub struct Java {
    folder: PathBuf,
    name: String,
    libraries: Vec<PathBuf>,
    options: Vec<String>,
    rewriter: Rewriter<'static>,
    /// The further classes to take from the JDK, if its library is to be embedded.
    of_jdk: Option<Vec<String>>,
}

impl Java {
    /// The sources in a folder, relative to the crate. Its other files become resources.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            name: "java".into(),
            libraries: Vec::new(),
            options: Vec::new(),
            rewriter: Rewriter::new(RUNTIME_CLASSES, CORE_LIBRARY),
            of_jdk: None,
        }
    }

    /// What `include_java!` calls the result. A crate with several needs a name for each.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Adds a jar or class folder to compile against. It is rewritten and embedded too.
    pub fn library(mut self, path: impl Into<PathBuf>) -> Self {
        self.libraries.push(path.into());
        self
    }

    /// Embeds the part of the JDK's class library that the guest may reach. It runs on that in place of the core
    /// library, once the host has passed `include_jdk!()` to `Builder::library`. Those classes come under the JDK's licence.
    pub fn jdk_library(mut self) -> Self {
        self.of_jdk.get_or_insert_default();
        self
    }

    /// Like [`Java::jdk_library`], and adds the JDK's classes that match a pattern such as `java.util.Tree*`. That is for
    /// those that only the host names, or whose names the guest works out.
    pub fn jdk_classes(mut self, pattern: impl Into<String>) -> Self {
        self.of_jdk.get_or_insert_default().push(pattern.into());
        self
    }

    /// Adds options for `javac`, such as `["-Xlint:all"]`.
    pub fn javac_options(mut self, options: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.extend(options.into_iter().map(Into::into));
        self
    }

    /// Rewrites with other settings than those of `tickweave::rewriter()`.
    pub fn rewriter(self, rewriter: Rewriter<'static>) -> Self {
        Self { rewriter, ..self }
    }

    /// Does it all, again whenever a source changes. An error fails the build with the compiler's or the rewriter's message.
    pub fn build(self) {
        javac::build_script(|| self.build_in(Path::new(&env::var_os("OUT_DIR").ok_or("this is not a build script")?)));
    }

    fn build_in(self, out_dir: &Path) -> Result<(), Box<dyn Error>> {
        let [output, work, of_jdk] = ["", "-work", "-jdk"].map(|suffix| out_dir.join(self.name.clone() + suffix));
        let (runtime, classes) = (work.join("runtime.jar"), work.join("classes"));
        for folder in [&work, &output, &of_jdk].into_iter().filter(|folder| folder.exists()) {
            fs::remove_dir_all(folder)?;
        }
        fs::create_dir_all(&classes)?;
        fs::create_dir_all(&output)?;
        write_files(runtime_files(RUNTIME_CLASSES), &runtime)?;
        self.libraries
            .iter()
            .chain([&self.folder])
            .for_each(|path| println!("cargo::rerun-if-changed={}", path.display()));

        let jdk = Jdk::find()?;
        let mut javac = Javac::new().jdk(&jdk).source(&self.folder).class_path(runtime);
        if jdk.version() > Some(NEWEST_RELEASE.into())
            && !self.options.iter().any(|option| option.starts_with("--release"))
        {
            javac = javac.options([format!("--release={NEWEST_RELEASE}")]);
        }
        self.libraries.iter().fold(javac, Javac::class_path).options(self.options).compile(&classes)?;
        for (name, source) in javac::files_under(&self.folder)?.into_iter().filter(|file| !file.0.ends_with(".java")) {
            let target = classes.join(name);
            fs::create_dir_all(target.parent().unwrap_or(&classes))?;
            fs::copy(source, target)?;
        }
        self.rewriter.without_jdk().rewrite(&[vec![classes], self.libraries].concat(), &output)?;
        fs::remove_file(output.join(transformer::RECORD))?;
        let guest = ClassPath::open([&output, &work.join("runtime.jar")], NEWEST_RELEASE);
        let library = self.of_jdk.as_ref().map(|_| JdkLibrary::open(jdk.home())).transpose()?;
        report_gaps(&guest, library.as_ref(), &work.join("missing.txt"))?;
        if let Some((library, further)) = library.zip(self.of_jdk) {
            println!("cargo::rerun-if-env-changed=JAVA_HOME");
            println!("cargo::rerun-if-changed={}", jdk.home().join("release").display());
            for (name, bytes) in jdk_library::bundle(&guest, &library, &further)? {
                let target = of_jdk.join(name);
                fs::create_dir_all(target.parent().unwrap_or(&of_jdk))?;
                fs::write(target, bytes)?;
            }
            javac::embed(&of_jdk)?;
            fs::create_dir_all(output.join("META-INF"))?;
            fs::write(output.join(NEEDS_JDK), "")?;
        } else {
            let refusal = r#"compile_error!("include_jdk! needs Java::jdk_library() in build.rs")"#;
            fs::write(of_jdk.with_extension("rs"), refusal)?;
        }
        Ok(javac::embed(&output)?)
    }
}

/// Warns of what the guest names and the VM lacks. The file also lists what the library's own code may miss.
fn report_gaps(guest: &ClassPath, library: Option<&JdkLibrary>, file: &Path) -> std::io::Result<()> {
    let gaps = jdk_library::gaps(guest, library);
    fs::write(file, gaps.iter().map(|gap| format!("{gap}\n")).collect::<String>())?;
    let named: Vec<_> = gaps.iter().filter(|gap| gap.through.is_none()).collect();
    named.iter().take(MAX_WARNINGS).for_each(|gap| println!("cargo::warning=the embedded VM lacks {gap}"));
    if !named.is_empty() {
        let cure = if library.is_none() { ". Java::jdk_library() embeds classes of the JDK" } else { "" };
        println!("cargo::warning=each fails only if it is used, and {} lists all {}{cure}", file.display(), gaps.len());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn embeds_only_what_the_guest_reaches_of_the_jdk() {
        let folder = tempfile::tempdir().unwrap();
        let (sources, out) = (folder.path().join("sources"), folder.path());
        fs::create_dir(&sources).unwrap();
        fs::write(sources.join("Price.java"), "class Price { Object one() { return java.math.BigDecimal.ONE; } }")
            .unwrap();
        let missing = || fs::read_to_string(out.join("java-work/missing.txt")).unwrap();
        let has = |class: &str| out.join(format!("java-jdk/{class}.class")).exists();

        Java::new(&sources).build_in(out).unwrap();
        assert_eq!(missing(), "java.math.BigDecimal, used by Price.one\n");
        assert!(!has("java/math/BigDecimal"));

        Java::new(&sources).jdk_classes("java.util.Observ*").build_in(out).unwrap();
        assert!(!missing().contains("used by Price.one\n"));
        assert!(has("java/math/BigDecimal") && has("java/util/Observable") && !has("javax/swing/JButton"));
    }
}
