use std::{path::PathBuf, process::ExitCode};

use clap::Args;

use super::{Status, options::RewriteOptions, print};

/// Shows what a rewrite does to each interruptible method, and why
#[derive(Args)]
pub struct Explain {
    /// A jar or class folder that has not been rewritten
    input: PathBuf,
    /// Only this method or class, such as read, Cpu.read or com.example.Cpu
    method: Option<String>,
    /// Also lists the bytecode before and after
    #[arg(long)]
    bytecode: bool,
    #[command(flatten)]
    options: RewriteOptions,
}

impl Explain {
    pub fn run(self) -> Status {
        let mut reports = self.options.rewriter().explain(true).changes(&[&self.input])?.reports;
        let input = self.input.display();
        if reports.is_empty() {
            return Err(format!(
                "{input} has no interruptible method that is still to be rewritten; name the original classes"
            )
            .into());
        }
        if let Some(query) = &self.method {
            reports.retain(|report| report.matches(query));
            if reports.is_empty() {
                return Err(
                    format!("{input} has no interruptible method {query}; leave the name out to see them all").into()
                );
            }
        }
        let texts: Vec<_> = reports
            .iter()
            .map(|report| if self.bytecode { format!("{report:#}") } else { report.to_string() })
            .collect();
        // Names come from the input, and must not be able to steer a terminal.
        print(&texts.join("\n").replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}"))?;
        Ok(ExitCode::SUCCESS)
    }
}
