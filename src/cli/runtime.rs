use std::{path::PathBuf, process::ExitCode};

use clap::Args;

use super::Status;

/// Writes the jar to compile against and run with
#[derive(Args)]
pub struct Runtime {
    /// The jar to write
    #[arg(short, long, value_name = "FILE.jar")]
    output: PathBuf,
}

impl Runtime {
    pub fn run(self) -> Status {
        tickweave::write_files(tickweave::runtime_files(), &self.output)?;
        Ok(ExitCode::SUCCESS)
    }
}
