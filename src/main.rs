//! The `tickweave` command.

mod cli;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    cli::Cli::parse().run().unwrap_or_else(|error| {
        if error.is::<tickweave::Refusal>() {
            eprintln!("{error}");
        } else {
            eprintln!("error: {error}");
        }
        ExitCode::FAILURE
    })
}
