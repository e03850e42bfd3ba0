//! Finds the JDK and compiles Java sources, mostly from build scripts.

mod compile;
mod embed;
mod jdk;
mod template;

use std::{io, path::PathBuf};

pub use compile::Javac;
pub use embed::{build_script, embed, files_under};
pub use jdk::Jdk;
pub use template::expand_templates;

/// Files compiled into a program: entry names such as `java/lang/Object.class`, sorted, with their contents.
pub type Embedded = &'static [(&'static str, &'static [u8])];

/// Why Java sources could not be compiled.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is no usable compiler.
    #[error("a JDK 17 or later is needed, but {0}. Install one, and set JAVA_HOME or put its bin folder on PATH")]
    NoJdk(String),
    /// The compiler refused the sources. Holds its messages.
    #[error("javac failed:\n{0}")]
    Refused(String),
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
}

impl Error {
    fn at(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.into(), source }
    }
}
