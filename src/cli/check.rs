use std::{path::PathBuf, process::ExitCode};

use clap::Args;
use serde_json::json;
use tickweave::{ClassPath, Diagnostic, Gap, JdkLibrary, NEWEST_RELEASE, OpenError};

use super::{Status, options::RewriteOptions, print, run::Library, warn};

/// Reports what a rewrite would refuse in the classes, and writes nothing
#[derive(Args)]
pub struct Check {
    /// Jars or class folders, which are checked as one program
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    options: RewriteOptions,
    /// Also lists what the classes may reach and the embedded VM lacks, when it runs on this library
    #[arg(long, value_name = "NAME")]
    library: Option<Library>,
    /// Prints the errors and warnings as JSON on the standard output
    #[arg(long)]
    json: bool,
}

impl Check {
    fn gaps(&self) -> Result<Vec<Gap>, OpenError> {
        let library = match self.library {
            None => return Ok(Vec::new()),
            Some(Library::Core) => None,
            Some(Library::Jdk) => Some(JdkLibrary::find()?),
        };
        let release = library.as_ref().map_or(NEWEST_RELEASE, JdkLibrary::release);
        let class_path = ClassPath::open(self.inputs.iter().chain(&self.options.class_path()), release);
        Ok(tickweave::gaps(&class_path, library.as_ref()))
    }

    pub fn run(self) -> Status {
        let result = self.options.rewriter().changes(&self.inputs);
        let gaps = self.gaps()?;
        if !self.json {
            let outcome = result?;
            warn(&outcome.warnings);
            let kind = |gap: &Gap| if gap.through.is_none() { "missing" } else { "missing below" };
            print(&gaps.iter().map(|gap| format!("{}: {gap}\n", kind(gap))).collect::<String>())?;
            print(&format!("no errors in {} classes\n", outcome.classes))?;
            return Ok(ExitCode::SUCCESS);
        }
        let (errors, warnings) =
            result.map_or_else(|refusal| (refusal.0, Vec::new()), |outcome| (Vec::new(), outcome.warnings));
        let describe = |Diagnostic { file, line, subject, cause, cure, .. }: &Diagnostic| json!({ "file": file, "line": line, "subject": subject, "cause": cause, "cure": cure });
        let list = |diagnostics: &[Diagnostic]| diagnostics.iter().map(describe).collect::<Vec<_>>();
        let mut report = json!({ "errors": list(&errors), "warnings": list(&warnings) });
        if self.library.is_some() {
            let describe = |gap: &Gap| json!({ "name": gap.missing, "user": gap.user, "through": gap.through });
            report["missing"] = gaps.iter().map(describe).collect();
        }
        print(&format!("{report:#}\n"))?;
        Ok(if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
