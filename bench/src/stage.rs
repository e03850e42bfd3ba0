//! Lays out each contestant's class path in a temporary folder.

use std::path::{Path, PathBuf};

use javac::Embedded;
use strategies::Builtin;
use tempfile::TempDir;
use transformer::{Files, Rewriter, write_files};

use crate::{Code, Contestant, Engine, Error, Workload, code_size::ClassPath, process::Sample, workload::Origin};

static CLASSES: Embedded = include!(concat!(env!("OUT_DIR"), "/classes.rs"));

/// A contestant that is ready to run one workload.
pub(crate) struct Starter {
    pub name: String,
    pub engine: Engine,
    pub strategy: Builtin,
    pub class_path: Vec<PathBuf>,
    pub code_size: usize,
    /// Or why a process failed.
    pub samples: Result<Vec<Sample>, String>,
}

pub(crate) struct Stage {
    folder: TempDir,
    /// The folder with the changed classes of each rewrite so far.
    rewrites: Vec<(Vec<PathBuf>, Builtin, PathBuf)>,
}

fn within(prefix: &str, files: Embedded) -> impl Iterator<Item = (String, std::borrow::Cow<'static, [u8]>)> {
    files.iter().map(move |&(name, bytes)| (format!("{prefix}{name}"), bytes.into()))
}

/// Writes the built-in workloads as javac made them, for another tool to prepare.
pub fn export(output: &Path) -> Result<(), Error> {
    let workloads = within("", CLASSES).filter(|(name, _)| name.starts_with("shapes/") || name.starts_with("kernels/"));
    let workloads = workloads.filter_map(|(name, bytes)| Some((name.split_once('/')?.1.to_owned(), bytes)));
    Ok(write_files(workloads.chain(within("", jem_demo::CLASSES)).collect(), output)?)
}

impl Stage {
    pub fn new() -> Result<Self, Error> {
        let folder = TempDir::new()?;
        let files = within("", CLASSES)
            .chain(within("c64/", jem_demo::CLASSES))
            .chain(within("runtime/", context::RUNTIME_CLASSES));
        write_files(files.collect(), folder.path())?;
        Ok(Self { folder, rewrites: Vec::new() })
    }

    fn set(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The contestants that can take part in this workload.
    pub fn heat(&mut self, workload: &Workload, contestants: &[Contestant]) -> Result<Vec<Starter>, Error> {
        let original = match &workload.origin {
            Origin::Shapes => vec![self.set("shapes")],
            Origin::C64 => vec![self.set("c64")],
            Origin::Kernels => vec![self.set("kernels")],
            Origin::ClassPath(entries) => entries.clone(),
        };
        if ClassPath::open(&original)?.read(&workload.entry()).is_none() {
            return Err(Error::Setup(format!(
                "the class {} is not on the class path; give its full name, with its package",
                workload.class
            )));
        }
        let mut heat = Vec::<Starter>::new();
        for Contestant { name, code, engine } in contestants {
            let (name, mut class_path) = match code {
                Code::Rewritten(_) if workload.is_kernel() => {
                    (engine.name(), [&original[..], &[self.set("runtime")]].concat())
                }
                Code::Rewritten(strategy) => (
                    name.as_str(),
                    [&[self.rewrite(&original, *strategy)?, self.set("runtime")], &original[..]].concat(),
                ),
                Code::Baseline(baseline) if workload.origin == Origin::Shapes => {
                    (name.as_str(), [baseline.name(), "api", "shapes"].map(|set| self.set(set)).into())
                }
                Code::Prepared(entries) if ClassPath::open(entries)?.read(&workload.entry()).is_some() => {
                    (name.as_str(), [&entries[..], &[self.set("api")], &original].concat())
                }
                _ => continue,
            };
            if heat.iter().all(|starter| starter.name != name) {
                let code_size = ClassPath::open(&class_path)?.code_size(&workload.entry());
                let strategy = if let Code::Rewritten(strategy) = code { *strategy } else { Builtin::default() };
                class_path.insert(0, self.set("harness"));
                heat.push(Starter {
                    name: name.into(),
                    engine: *engine,
                    strategy,
                    class_path,
                    code_size,
                    samples: Ok(Vec::new()),
                });
            }
        }
        if heat.is_empty() {
            return Err(Error::Setup(format!("no contestant can run {}; add --strategy", workload.name)));
        }
        Ok(heat)
    }

    fn rewrite(&mut self, original: &[PathBuf], strategy: Builtin) -> Result<PathBuf, Error> {
        if let Some((.., folder)) = self.rewrites.iter().find(|(input, used, _)| input == original && *used == strategy)
        {
            return Ok(folder.clone());
        }
        let changes =
            Rewriter::new(context::RUNTIME_CLASSES, vm::CORE_LIBRARY).strategy(strategy).changes(original)?.changes;
        let files: Files = changes
            .into_iter()
            .filter(|change| change.release == 0)
            .map(|change| (format!("{}.class", change.class), change.bytes.into()))
            .collect();
        let folder = self.set(&format!("rewritten-{}", self.rewrites.len()));
        write_files(files, &folder)?;
        self.rewrites.push((original.into(), strategy, folder.clone()));
        Ok(folder)
    }
}
