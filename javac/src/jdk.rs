use std::{
    env, fs,
    path::{Path, PathBuf},
};

use crate::Error;

/// An installed JDK or JRE.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Jdk {
    home: PathBuf,
}

impl Jdk {
    /// The installation in this folder.
    pub fn at(home: impl Into<PathBuf>) -> Self {
        Self { home: home.into() }
    }

    /// The installation that `JAVA_HOME` names, or else the one whose `java` is on `PATH`.
    pub fn find() -> Result<Self, Error> {
        if let Some(home) = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
            let jdk = Self::at(home);
            if !jdk.tool("java").is_file() {
                return Err(Error::NoJdk(format!("JAVA_HOME ({}) has no bin/java", jdk.home.display())));
            }
            return Ok(jdk);
        }
        env::split_paths(&env::var_os("PATH").unwrap_or_default())
            .filter_map(|folder| fs::canonicalize(folder.join(executable("java"))).ok())
            .find_map(|java| Some(Self::at(java.parent()?.parent()?)))
            .ok_or_else(|| Error::NoJdk("none was found".into()))
    }

    /// The installation's folder.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The path of a program in its `bin` folder, such as `java`.
    pub fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(executable(name))
    }

    /// The feature release, such as 17, if the installation states it.
    pub fn version(&self) -> Option<u32> {
        let release = fs::read_to_string(self.home.join("release")).ok()?;
        let version = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=\""))?;
        version.trim_start_matches("1.").split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    }
}

fn executable(name: &str) -> String {
    format!("{name}{}", env::consts::EXE_SUFFIX)
}
