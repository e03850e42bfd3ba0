//! The command line. Each subcommand has a module with its arguments and a `run`.

mod bench;
mod completions;
mod demo;
mod options;
mod overlay;
mod rewrite;
mod runtime;

use std::{error::Error, process::ExitCode};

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
    Demo(demo::Demo),
    Bench(bench::Bench),
    Completions(completions::Completions),
    #[command(hide = true)]
    Overlay(overlay::Overlay),
}

impl Cli {
    pub fn run(self) -> Status {
        match self.command {
            Command::Runtime(command) => command.run(),
            Command::Rewrite(command) => command.run(),
            Command::Demo(command) => command.run(),
            Command::Bench(command) => command.run(),
            Command::Completions(command) => command.run(),
            Command::Overlay(command) => command.run(),
        }
    }
}
