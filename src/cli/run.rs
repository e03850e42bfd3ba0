use std::{env, ffi::OsString, io, mem::ManuallyDrop, path::PathBuf, process::ExitCode};

use clap::Args;
use jdk_library::Needs;
use tickweave::{
    ClassPath, JdkLibrary, NEWEST_RELEASE, RUNTIME_CLASSES,
    vm::{Access, Builder, Error, Jit, Vm, guest_path},
};

use super::{
    Status,
    options::{StrategyOptions, split_class_path},
};

/// Runs a class on the embedded VM, after rewriting in memory whatever needs it
#[derive(Args)]
pub struct Run {
    /// The jars and class folders of the program, as for java [default: CLASSPATH, or else .]
    #[arg(long, visible_alias = "class-path", alias = "cp", value_name = "CP")]
    classpath: Vec<OsString>,
    #[command(flatten)]
    strategy: StrategyOptions,
    /// Leaves matching classes unchanged and unchecked, such as 'com.example.threads.*'
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Lets the program read and write the files below a folder
    #[arg(long, value_name = "FOLDER")]
    dir: Vec<PathBuf>,
    /// Lets the program read the files below a folder
    #[arg(long, value_name = "FOLDER")]
    read_dir: Vec<PathBuf>,
    /// The class library to run on [default: core, or jdk if the program names something that core lacks]
    #[arg(long, value_name = "NAME")]
    library: Option<Library>,
    /// When to compile to machine code: on (once hot), off, or eager (before the first call)
    #[arg(long, value_name = "MODE", default_value = "on")]
    jit: Jit,
    /// The heap's limit, such as 512m
    #[arg(long, value_name = "SIZE", default_value = "1g", value_parser = size)]
    heap: usize,
    /// The stack's limit
    #[arg(long, value_name = "SIZE", default_value = "4m", value_parser = size)]
    stack: usize,
    /// Sets a system property
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    properties: Vec<String>,
    /// Checks assert statements; also -ea
    #[arg(long)]
    enable_assertions: bool,
    /// Collects at every allocation, to test the VM
    #[arg(long, hide = true)]
    stress_collector: bool,
    /// The class with the main method, and the arguments for it
    #[arg(value_names = ["MAIN", "ARG"], required = true, num_args = 1.., trailing_var_arg = true)]
    pub command: Vec<String>,
}

/// What the embedded VM can run on.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Library {
    /// The VM's own, which is small and starts at once
    Core,
    /// That of the JDK in JAVA_HOME or on PATH
    Jdk,
}

/// Bytes, with `java -Xmx`'s suffixes.
fn size(text: &str) -> Result<usize, String> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = ["", "k", "m", "g"].iter().position(|unit| text[digits.len()..].eq_ignore_ascii_case(unit));
    let bytes = unit.and_then(|unit| digits.parse::<usize>().ok()?.checked_mul(1 << (10 * unit)));
    bytes.ok_or_else(|| "expected a whole number, followed by k, m, g or nothing".into())
}

/// The core library knows only `en_US`.
fn changes_the_locale(property: &str) -> bool {
    let starts = ["user.language", "user.country", "user.region", "user.script", "user.variant", "user.extensions"];
    starts.iter().any(|start| property.starts_with(start))
        && !["user.language=en", "user.country=US"].contains(&property)
}

fn not_found(main: &str, searched: &str, class_path: &ClassPath) -> String {
    let describe = |skipped: &classpath::Error| match skipped.path.exists() {
        true => format!("; {skipped}"),
        false => format!("; {} does not exist", skipped.path.display()),
    };
    let skipped: String = class_path.skipped().iter().map(describe).collect();
    let searched = if searched.is_empty() { "the working folder" } else { searched };
    format!("the class {main} is not in {searched}{skipped}. Name it with its package, such as com.example.Main")
}

impl Run {
    /// `None` stands for the core library.
    fn choose_library(&self, class_path: &ClassPath) -> Result<Option<JdkLibrary>, tickweave::OpenError> {
        let needs = Needs { class_path, main: &self.command[0].replace('.', "/") };
        match self.library {
            Some(Library::Jdk) => JdkLibrary::find().map(Some),
            None if self.properties.iter().any(|property| changes_the_locale(property)) => JdkLibrary::find().map(Some),
            // What is missing may never be used, so the program gets its chance without a JDK too.
            None if needs.exceed_the_core() => Ok(JdkLibrary::find().ok().filter(|jdk| !needs.are_too_new_for(jdk))),
            None | Some(Library::Core) => Ok(None),
        }
    }

    pub fn run(self) -> Status {
        let paths =
            if self.classpath.is_empty() { classpath::default_paths() } else { split_class_path(&self.classpath) };
        let searched = env::join_paths(&paths)?.to_string_lossy().into_owned();
        let mut class_path = ClassPath::open(&paths, NEWEST_RELEASE);
        let library = self.choose_library(&class_path)?;
        // A multi-release jar has to give the classes for that JDK.
        if let Some(release) = library.as_ref().map(JdkLibrary::release).filter(|&release| release < NEWEST_RELEASE)
            && class_path.entries().iter().flat_map(|entry| &entry.jar).any(|jar| jar.manifest.is_multi_release())
        {
            class_path = ClassPath::open(&paths, release);
        }
        let overlay = self.strategy.rewriter().without_jdk().exclude(&self.exclude).overlay(&class_path)?;

        let (main, arguments) = (&self.command[0], self.command[1..].iter().map(String::as_str));
        if let Some(refusal) = overlay.refused.get(main.replace('.', "/").as_str()) {
            return Err(refusal.clone().into());
        }
        let not_found = not_found(main, &searched, &class_path);
        let mut builder = Vm::builder()
            .embedded(RUNTIME_CLASSES)
            .files(overlay.classes.into_iter().map(|(class, bytes)| (format!("{class}.class"), bytes)))
            .refuse(overlay.refused.iter().map(|(class, refusal)| (format!("{class}.class"), refusal.to_string())))
            .opened(class_path)
            .property("java.class.path", searched)
            .assertions(self.enable_assertions)
            .stdin(io::stdin());
        for (name, folder) in [("user.dir", env::current_dir().ok()), ("user.home", env::home_dir())] {
            builder = folder.into_iter().fold(builder, |builder, folder| builder.property(name, guest_path(&folder)));
        }
        for property in &self.properties {
            let (name, value) = property.split_once('=').unwrap_or((property, ""));
            builder = builder.property(name, value);
        }
        for (folders, access) in [(&self.dir, Access::ReadWrite), (&self.read_dir, Access::ReadOnly)] {
            builder = folders.iter().fold(builder, |builder, folder| builder.dir(folder, access));
        }
        let has_shutdown_hooks = library.is_some();
        let builder = library.into_iter().fold(builder, Builder::library);
        let builder = builder.jit(self.jit).heap_limit(self.heap).stack_limit(self.stack);
        // The process is about to end, and dropping would wait for the compiler.
        let mut vm = ManuallyDrop::new(builder.stress_collector(self.stress_collector).build()?);

        if !vm.has_class(main) {
            return Err(not_found.into());
        }
        let status = match vm.run_main(main, &arguments.collect::<Vec<_>>()) {
            Ok(()) => 0,
            Err(Error::Exit(status)) => return Ok(ExitCode::from(status as u8)),
            Err(Error::Exception(exception)) => {
                eprint!("Exception in thread \"main\" ");
                if exception.object.as_ref().is_none_or(|object| vm.call::<()>(object, "printStackTrace", ()).is_err())
                {
                    eprintln!("{exception}");
                }
                1
            }
            Err(other) => return Err(other.into()),
        };
        match has_shutdown_hooks.then(|| vm.call_static::<()>("java.lang.System", "exit", (status,))) {
            Some(Err(Error::Exit(status))) => Ok(ExitCode::from(status as u8)),
            _ => Ok(ExitCode::from(status as u8)),
        }
    }
}
