use std::{
    env,
    ffi::OsString,
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::Command,
};

use crate::{Error, Jdk, files_under};

/// One run of the Java compiler.
#[derive(Clone, Debug, Default)]
pub struct Javac {
    jdk: Option<Jdk>,
    sources: Vec<PathBuf>,
    class_path: Vec<PathBuf>,
    options: Vec<OsString>,
}

impl Javac {
    /// A run with no sources yet, on the JDK that [`Jdk::find`] gives.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses this JDK.
    pub fn jdk(mut self, jdk: &Jdk) -> Self {
        self.jdk = Some(jdk.clone());
        self
    }

    /// Adds a source file, or every `.java` file under a folder.
    pub fn source(mut self, path: impl Into<PathBuf>) -> Self {
        self.sources.push(path.into());
        self
    }

    /// Adds a jar or class folder to compile against.
    pub fn class_path(mut self, path: impl Into<PathBuf>) -> Self {
        self.class_path.push(path.into());
        self
    }

    /// Adds compiler options, such as `["--release", "17"]`.
    pub fn options(mut self, options: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.options.extend(options.into_iter().map(Into::into));
        self
    }

    /// Adds `-Xlint:all -Werror` when `TICKWEAVE_LINT_JAVA` is set. A newer JDK's new warning must not fail a user's build.
    pub fn linted(self) -> Self {
        println!("cargo::rerun-if-env-changed=TICKWEAVE_LINT_JAVA");
        if env::var_os("TICKWEAVE_LINT_JAVA").is_some() { self.options(["-Xlint:all", "-Werror"]) } else { self }
    }

    /// From a build script: compiles into the emptied folder `OUT_DIR/name`, and reruns when a source changes.
    pub fn compile_in_build(&self, name: &str) -> Result<PathBuf, Error> {
        for source in &self.sources {
            println!("cargo::rerun-if-changed={}", source.display());
        }
        let output = Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join(name);
        if output.exists() {
            fs::remove_dir_all(&output).map_err(Error::at(&output))?;
        }
        self.compile(&output)?;
        Ok(output)
    }

    /// Compiles into `output`, which is created if need be.
    pub fn compile(&self, output: &Path) -> Result<(), Error> {
        let jdk = self.jdk.clone().map_or_else(Jdk::find, Ok)?;
        if let Some(version) = jdk.version().filter(|&version| version < 17) {
            return Err(Error::NoJdk(format!("{} is version {version}", jdk.home().display())));
        }
        fs::create_dir_all(output).map_err(Error::at(output))?;
        let list = self.source_list()?;
        let mut list_argument = OsString::from("@");
        list_argument.push(list.path());
        // Naming the output keeps the CLASSPATH variable and the working folder off the class path.
        let class_path = env::join_paths(self.class_path.iter().map(PathBuf::as_path).chain([output]))
            .map_err(|error| Error::Refused(error.to_string()))?;
        let result = Command::new(jdk.tool("javac"))
            .args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-encoding", "UTF-8", "-proc:none", "-d"])
            .arg(output)
            .arg("-classpath")
            .arg(class_path)
            .args(&self.options)
            .arg(list_argument)
            .output()
            .map_err(|error| Error::NoJdk(format!("{} did not start ({error})", jdk.tool("javac").display())))?;
        if !result.status.success() {
            return Err(Error::Refused(String::from_utf8_lossy(&result.stderr).into_owned()));
        }
        Ok(())
    }

    /// An argument file, because Windows limits the length of a command line.
    fn source_list(&self) -> Result<tempfile::NamedTempFile, Error> {
        let mut list = tempfile::NamedTempFile::new().map_err(Error::at(env::temp_dir()))?;
        for source in &self.sources {
            for (_, path) in files_under(source)? {
                if path.extension().is_some_and(|extension| extension == "java") {
                    let escaped = path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"");
                    writeln!(list, "\"{escaped}\"").map_err(Error::at(env::temp_dir()))?;
                }
            }
        }
        Ok(list)
    }
}
