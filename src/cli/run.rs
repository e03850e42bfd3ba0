use std::{collections::BTreeMap, env, ffi::OsString, io, mem::ManuallyDrop, process::ExitCode};

use clap::Args;
use tickweave::{
    RUNTIME_CLASSES, expand_class_path,
    vm::{Error, Jit, Vm},
};

use super::{
    Status,
    options::{StrategyOptions, split_class_path},
};

/// Runs a class on the embedded VM, after rewriting in memory whatever needs it
#[derive(Args)]
pub struct Run {
    /// The jars and class folders of the program, as for java
    #[arg(long, visible_alias = "class-path", alias = "cp", value_name = "CP", required = true)]
    classpath: Vec<OsString>,
    #[command(flatten)]
    strategy: StrategyOptions,
    /// Leaves matching classes unchanged and unchecked, such as 'com.example.threads.*'
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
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
    /// Collects at every allocation, to test the VM
    #[arg(long, hide = true)]
    stress_collector: bool,
    /// The class with the main method, and the arguments for it
    #[arg(value_names = ["MAIN", "ARG"], required = true, num_args = 1.., trailing_var_arg = true)]
    command: Vec<String>,
}

/// Bytes, with `java -Xmx`'s suffixes.
fn size(text: &str) -> Result<usize, String> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = ["", "k", "m", "g"].iter().position(|unit| text[digits.len()..].eq_ignore_ascii_case(unit));
    let bytes = unit.and_then(|unit| digits.parse::<usize>().ok()?.checked_mul(1 << (10 * unit)));
    bytes.ok_or_else(|| "expected a whole number, followed by k, m, g or nothing".into())
}

impl Run {
    pub fn run(self) -> Status {
        let entries = split_class_path(&self.classpath);
        let paths = expand_class_path(&entries);
        let mut changes = self.strategy.rewriter().without_jdk().exclude(&self.exclude).changes(&paths)?.changes;
        // Of a class in a multi-release jar, the newest that the VM supports counts.
        changes.retain(|change| change.release <= 25);
        changes.sort_by_key(|change| change.release);
        let changed: BTreeMap<_, _> =
            changes.into_iter().map(|change| (format!("{}.class", change.class), change.bytes)).collect();

        let mut builder = Vm::builder().embedded(RUNTIME_CLASSES).files(changed).stdin(io::stdin());
        builder = paths.iter().fold(builder, |builder, path| builder.class_path(path));
        for property in &self.properties {
            let (name, value) = property.split_once('=').unwrap_or((property, ""));
            builder = builder.property(name, value);
        }
        let builder = builder.jit(self.jit).heap_limit(self.heap).stack_limit(self.stack);
        // The process is about to end, and dropping would wait for the compiler.
        let mut vm = ManuallyDrop::new(builder.stress_collector(self.stress_collector).build()?);

        let (main, arguments) = (&self.command[0], self.command[1..].iter().map(String::as_str));
        if !vm.has_class(main) {
            let searched = env::join_paths(&entries)?;
            let missing = entries
                .iter()
                .filter(|entry| !entry.ends_with("*") && !entry.as_os_str().is_empty() && !entry.exists());
            let missing: String = missing.map(|entry| format!("; {} does not exist", entry.display())).collect();
            let cure = "Name it with its package, such as com.example.Main";
            return Err(format!("the class {main} is not in {}{missing}. {cure}", searched.display()).into());
        }
        match vm.run_main(main, &arguments.collect::<Vec<_>>()) {
            Ok(()) => Ok(ExitCode::SUCCESS),
            Err(Error::Exit(status)) => Ok(ExitCode::from(status as u8)),
            Err(Error::Exception(exception)) => {
                eprint!("Exception in thread \"main\" ");
                if exception.object.as_ref().is_none_or(|object| vm.call::<()>(object, "printStackTrace", ()).is_err())
                {
                    eprintln!("{exception}");
                }
                Ok(ExitCode::FAILURE)
            }
            Err(other) => Err(other.into()),
        }
    }
}
