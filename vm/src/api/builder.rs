use std::{
    env,
    hash::{BuildHasher, RandomState},
    io::{self, Read, Write},
    path::PathBuf,
    time::SystemTime,
};

use classpath::{ClassLibrary, ClassPath, NEEDS_JDK, NEWEST_RELEASE};

use super::{Error, Result, Vm};
use crate::{
    jit::{self, Jit},
    link::{Embedded, Source},
    machine::Settings,
    runtime::{self, Access, Clock, Host},
};

/// The settings of a [`Vm`]. Classes and resources are looked for in the order in which their sources were added.
#[must_use]
pub struct Builder {
    sources: Vec<Source>,
    library: Option<Box<dyn ClassLibrary>>,
    folders: Vec<(PathBuf, Access)>,
    settings: Settings,
    host: Host,
}

const MB: usize = 1 << 20;

impl Default for Builder {
    fn default() -> Self {
        Self {
            sources: Vec::new(),
            library: None,
            folders: Vec::new(),
            settings: Settings {
                runtime: runtime::Settings { heap_limit: 1024 * MB, stack_limit: 4 * MB, stress: false },
                jit: jit::Settings { mode: Jit::On, hot: 1500, in_background: true },
                stop_query: None,
            },
            host: Host {
                stdin: (Box::new(io::empty()) as Box<dyn Read + Send>).into(),
                stdout: (Box::new(io::stdout()) as Box<dyn Write + Send>).into(),
                stderr: (Box::new(io::stderr()) as Box<dyn Write + Send>).into(),
                files: Default::default(),
                properties: Default::default(),
                clock: Clock::new(),
                has_assertions: false,
                states: Default::default(),
                seed: RandomState::new().hash_one(0),
            },
        }
    }
}

impl Builder {
    /// Adds jars and class folders, written as for `java -classpath`. As there, a missing or damaged one is passed over.
    pub fn class_path(self, path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        // A single jar or folder may have the separator in its name.
        let paths = if path.exists() { vec![path] } else { env::split_paths(&path).collect() };
        self.opened(ClassPath::open(paths, NEWEST_RELEASE))
    }

    /// Adds a class path that is open already.
    pub fn opened(mut self, class_path: ClassPath) -> Self {
        self.sources.push(Source::ClassPath(class_path));
        self
    }

    /// Makes loading these class files, such as `p/Main.class`, throw a `NoClassDefFoundError` with the given message.
    pub fn refuse(mut self, files: impl IntoIterator<Item = (String, String)>) -> Self {
        self.sources.push(Source::Refused(files.into_iter().collect()));
        self
    }

    /// Adds files that a build script has compiled into the program.
    pub fn embedded(mut self, files: Embedded) -> Self {
        if !files.is_sorted_by_key(|file| file.0) {
            return self.files(files.iter().copied());
        }
        self.sources.push(Source::Embedded(files));
        self
    }

    /// Runs on this class library in place of the core library: that of `include_jdk!`, or a `tickweave::JdkLibrary`.
    pub fn library(mut self, library: impl ClassLibrary + 'static) -> Self {
        self.library = Some(Box::new(library));
        self
    }

    /// Lets the guest use the files below a folder, under the paths that they have for the host. It can reach no others.
    ///
    /// The classes for files are a JDK's: see [`Builder::library`].
    pub fn dir(mut self, folder: impl Into<PathBuf>, access: Access) -> Self {
        self.folders.push((folder.into(), access));
        self
    }

    /// Like [`Builder::embedded`], but ahead of every other source.
    pub fn embedded_first(mut self, files: Embedded) -> Self {
        self = self.embedded(files);
        self.sources.rotate_right(1);
        self
    }

    /// Adds files from memory, with names such as `p/Main.class`.
    pub fn files(mut self, files: impl IntoIterator<Item = (impl Into<String>, impl Into<Vec<u8>>)>) -> Self {
        let files = files.into_iter().map(|(name, bytes)| (name.into(), bytes.into())).collect();
        self.sources.push(Source::Memory(files));
        self
    }

    /// The most bytes that the guest's objects may take before it gets an `OutOfMemoryError`. The default is 1 GB.
    ///
    /// A collection needs room for a second copy of the live objects, apart from large arrays.
    pub fn heap_limit(mut self, bytes: usize) -> Self {
        self.settings.runtime.heap_limit = bytes;
        self
    }

    /// The most bytes that each tier's frames may take before the guest gets a `StackOverflowError`. The default is 4 MB.
    pub fn stack_limit(mut self, bytes: usize) -> Self {
        self.settings.runtime.stack_limit = bytes;
        self
    }

    /// When to compile. The default is [`Jit::On`].
    pub fn jit(mut self, jit: Jit) -> Self {
        self.settings.jit.mode = jit;
        self
    }

    /// Under [`Jit::On`], the calls after which a method is compiled. The default is 1500.
    pub fn compile_after(mut self, calls: u32) -> Self {
        self.settings.jit.hot = calls;
        self
    }

    /// Under [`Jit::On`], whether the guest goes on while a thread compiles, which is the default. Otherwise it waits,
    /// and no compiler thread is started.
    pub fn compile_in_background(mut self, in_background: bool) -> Self {
        self.settings.jit.in_background = in_background;
        self
    }

    /// Collects at every allocation, and overwrites what was freed. This is for tests, and very slow.
    pub fn stress_collector(mut self, stress: bool) -> Self {
        self.settings.runtime.stress = stress;
        self
    }

    /// Names a `static boolean` method without parameters. In place of calling it, the guest is told whether a stop has
    /// been requested: see [`Vm::with_grace`].
    pub fn stop_query(mut self, class: &str, method: &str) -> Self {
        self.settings.stop_query = Some((class.replace('.', "/"), method.into()));
        self
    }

    /// Where `System.in` reads from. By default it is empty.
    pub fn stdin(mut self, input: impl Read + Send + 'static) -> Self {
        *self.host.stdin.get_mut() = Box::new(input);
        self
    }

    /// Where `System.out` writes to. The default is the process's standard output.
    pub fn stdout(mut self, output: impl Write + Send + 'static) -> Self {
        *self.host.stdout.get_mut() = Box::new(output);
        self
    }

    /// Where `System.err` writes to. The default is the process's standard error.
    pub fn stderr(mut self, output: impl Write + Send + 'static) -> Self {
        *self.host.stderr.get_mut() = Box::new(output);
        self
    }

    /// Sets what `System.getProperty` gives.
    pub fn property(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.host.properties.insert(name.into(), value.into());
        self
    }

    /// Whether `assert` is checked in the guest's classes, as with `java -ea`. By default it is not.
    pub fn assertions(mut self, enabled: bool) -> Self {
        self.host.has_assertions = enabled;
        self
    }

    /// Gives the guest a clock that stands still at this time, which is not before 1970, in place of the system's.
    ///
    /// Only [`Guest::set_clock`](crate::Guest::set_clock), [`Guest::advance_clock`](crate::Guest::advance_clock) and
    /// the guest's sleeping move it, and sleeping then takes no real time. A snapshot has its reading.
    pub fn clock(self, time: SystemTime) -> Self {
        self.host.clock.set(time);
        self
    }

    /// Where the guest's unseeded random numbers start, such as `Math.random()`'s. By default it is random.
    pub fn seed(mut self, seed: u64) -> Self {
        self.host.seed = seed;
        self
    }

    /// Makes the VM. None of the guest's own code runs. It is an error if its only sources are class paths that are
    /// all unreadable.
    pub fn build(self) -> Result<Vm> {
        let Self { mut sources, library, folders, mut settings, mut host } = self;
        for (folder, access) in folders {
            let refused = |error| Error::Usage(format!("cannot grant the folder {}: {error}", folder.display()));
            host.files.get_mut().grant(&folder, access).map_err(refused)?;
        }
        for (what, bytes, least, most) in [
            ("heap", settings.runtime.heap_limit, MB, 1u64 << 40),
            ("stack", settings.runtime.stack_limit, 64 << 10, 1 << 32),
        ] {
            if bytes < least || bytes as u64 > most {
                return Err(Error::Usage(format!(
                    "the {what} limit is {bytes} bytes, and must be from {least} to {most}"
                )));
            }
        }
        settings.runtime.stack_limit = settings.runtime.stack_limit.next_multiple_of(16);
        if sources.iter().all(|source| matches!(source, Source::ClassPath(class_path) if class_path.is_empty()))
            && let Some(Source::ClassPath(class_path)) = sources.first()
            && let Some(skipped) = class_path.skipped().first()
        {
            let source = io::Error::new(skipped.source.kind(), skipped.source.to_string());
            return Err(Error::ClassPath { path: skipped.path.clone(), source });
        }
        let needs_jdk =
            |source: &Source| matches!(source, Source::Embedded(_)) && !source.origins(NEEDS_JDK).is_empty();
        if library.is_none() && sources.iter().any(needs_jdk) {
            return Err(Error::Usage(
                "the guest has been built with Java::jdk_library. Add .library(include_jdk!()) to the builder".into(),
            ));
        }
        sources.splice(..0, library.map(Source::Library));
        Vm::boot(settings, sources, host)
    }
}
