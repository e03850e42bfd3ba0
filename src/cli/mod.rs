//! The command line. Each subcommand has a module with its arguments and a `run`.

mod bench;
mod check;
mod completions;
mod demo;
mod explain;
mod options;
mod overlay;
mod rewrite;
mod run;
mod runtime;

use std::{
    env,
    error::Error,
    io::{self, Write},
    process::ExitCode,
};

use clap::{Parser, Subcommand};

/// An error is printed, and the exit status is 1.
pub type Status = Result<ExitCode, Box<dyn Error>>;

/// Rewrites Java bytecode into continuations that switch tens of millions of times a second.
#[derive(Parser)]
#[command(name = "tickweave", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Runtime(runtime::Runtime),
    Rewrite(rewrite::Rewrite),
    Check(check::Check),
    Explain(explain::Explain),
    Run(run::Run),
    Demo(demo::Demo),
    Bench(bench::Bench),
    Completions(completions::Completions),
    #[command(hide = true)]
    Overlay(overlay::Overlay),
}

impl Cli {
    /// Parses the process's arguments. They may spell `-cp` and `-ea` as `java` does, which clap cannot.
    pub fn from_arguments() -> Self {
        let arguments: Vec<_> = env::args_os().collect();
        let respelt = arguments.iter().map(|argument| match argument.to_str() {
            Some("-cp" | "-classpath") => "--classpath".as_ref(),
            Some("-ea" | "-enableassertions") => "--enable-assertions".as_ref(),
            _ => argument.as_os_str(),
        });
        let mut cli = Self::parse_from(respelt);
        // The guest's own arguments, which come last, stay as they were typed.
        if let Command::Run(run) = &mut cli.command {
            let typed = &arguments[arguments.len() - run.command.len()..];
            run.command.iter_mut().zip(typed).for_each(|(parsed, typed)| *parsed = typed.to_string_lossy().into());
        }
        cli
    }

    pub fn run(self) -> Status {
        match self.command {
            Command::Runtime(command) => command.run(),
            Command::Rewrite(command) => command.run(),
            Command::Check(command) => command.run(),
            Command::Explain(command) => command.run(),
            Command::Run(command) => command.run(),
            Command::Demo(command) => command.run(),
            Command::Bench(command) => command.run(),
            Command::Completions(command) => command.run(),
            Command::Overlay(command) => command.run(),
        }
    }
}

/// Writes to the standard output. A reader that has seen enough, such as `head`, is no error.
fn print(text: &str) -> io::Result<()> {
    io::stdout()
        .write_all(text.as_bytes())
        .or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

fn warn(warnings: &[tickweave::Diagnostic]) {
    warnings.iter().for_each(|warning| eprintln!("{}", warning.as_warning()));
}
