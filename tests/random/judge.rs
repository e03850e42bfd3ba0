//! Compares a variant with the oracle, and makes a failure small.

use std::{
    collections::BTreeMap,
    fmt, fs,
    ops::Range,
    panic::{self, AssertUnwindSafe},
    path::{Path, PathBuf},
};

use javac::{Javac, Jdk};
use tempfile::TempDir;
use tickweave::Files;

use crate::{features::Features, generator, program::Program, variant::Variant, worker::Worker};

/// The characters of a log that are shown on each side of a difference.
const CONTEXT: usize = 150;

pub struct Judge {
    features: Features,
    worker: Worker,
    oracle: Files,
    /// The driver and what the programs call.
    support: Files,
    _classes: TempDir,
}

/// Compiled programs, with what each logs on the oracle.
pub struct Batch {
    programs: Vec<Program>,
    classes: Files,
    expected: Vec<String>,
}

pub struct Failure {
    pub seed: u64,
    pub program: Program,
    pub variant: Variant,
    difference: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { seed, program, variant, difference } = self;
        write!(out, "TICKWEAVE_RANDOM={seed}..{}\n{}\n{difference}\n{program}", seed + 1, variant.describe())
    }
}

impl Judge {
    pub fn new(features: Features) -> Self {
        let (jdk, classes) = (Jdk::find().unwrap(), TempDir::new().unwrap());
        let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
        let sources =
            ["conformance/oracle", "conformance/support", "random/oracle", "random/java", "random/Worker.java"];
        let javac = sources.iter().fold(Javac::new().jdk(&jdk), |javac, source| javac.source(tests.join(source)));
        javac.compile(classes.path()).unwrap();
        let files =
            javac::files_under(classes.path()).unwrap().into_iter().filter(|(name, _)| !name.starts_with("Worker"));
        let (oracle, mut support): (Files, Files) = files
            .map(|(name, path)| (name, fs::read(path).unwrap().into()))
            .partition(|(name, _)| !name.starts_with("support/") && name != "Driver.class");
        support.extend(saving_driver(&jdk, &tests, &support));
        Self { features, worker: Worker::start(&jdk, classes.path()), oracle, support, _classes: classes }
    }

    /// Fails if the programs do not compile.
    pub fn prepare(&mut self, programs: Vec<Program>) -> Result<Batch, String> {
        let mut classes = self.worker.compile(&programs.iter().flat_map(Program::sources).collect())?;
        classes.extend(self.support.iter().cloned());
        let copies: Files = programs.iter().filter_map(Program::for_oracle).flat_map(|copy| copy.sources()).collect();
        let copies = if copies.is_empty() { copies } else { self.worker.compile(&copies)? };
        let packages: Vec<_> = programs.iter().map(|program| program.package.as_str()).collect();
        // Of two classes with one name, the worker takes the later.
        let output = self.worker.run(&[&classes[..], &copies, &self.oracle].concat(), None, "Oracle", &packages)?;
        let expected: Vec<_> = output.lines().map(String::from).collect();
        assert_eq!(expected.len(), programs.len(), "the oracle printed {output}");
        Ok(Batch { programs, classes, expected })
    }

    /// The index of each program that behaves differently, and how. Fails if the batch as a whole does.
    pub fn differences(&mut self, batch: &Batch, variant: &Variant) -> Result<Vec<(usize, String)>, String> {
        let packages: Vec<_> =
            batch.programs.iter().take(variant.most_programs()).map(|program| &*program.package).collect();
        let output = variant.run(&batch.classes, &packages, &mut self.worker)?;
        let lines = output.lines().chain(std::iter::repeat("nothing"));
        let pairs = batch.expected.iter().take(packages.len()).zip(lines).enumerate();
        // javac itself makes invalid code for `synchronized` in a switch expression among a constructor's arguments.
        let valid = pairs.filter(|(_, (expected, _))| !expected.contains("java.lang.VerifyError"));
        let different = valid.filter(|(_, (expected, actual))| expected != actual);
        Ok(different.map(|(index, (expected, actual))| (index, contrast(expected, actual))).collect())
    }

    fn draw(&mut self, seeds: Range<u64>) -> Batch {
        let batch = self.prepare(seeds.map(|seed| generator::generate(seed, &self.features)).collect());
        batch.unwrap_or_else(|complaints| panic!("the generator is at fault:\n{complaints}"))
    }

    /// Each program that behaves differently, with the first variant that shows it. Nothing is shrunk.
    pub fn all_failures(&mut self, seeds: Range<u64>, variants: &[Variant]) -> Vec<String> {
        let batch = self.draw(seeds.clone());
        let mut failures = BTreeMap::new();
        for variant in variants {
            let found = match self.differences(&batch, variant) {
                Ok(differences) => differences,
                Err(problem) => vec![(batch.programs.len(), problem)],
            };
            for (index, difference) in found {
                failures.entry(index).or_insert_with(|| match batch.programs.get(index) {
                    Some(program) => {
                        let folder = self.keep(program, variant);
                        format!("{}: {}\n{difference}\n", folder.display(), variant.describe())
                    }
                    None => format!("{seeds:?}: {}\n{difference}\n", variant.describe()),
                });
            }
        }
        failures.into_values().collect()
    }

    pub fn first_failure(&mut self, seeds: Range<u64>, variants: &[Variant]) -> Option<Failure> {
        let batch = self.draw(seeds.clone());
        variants.iter().find_map(|variant| {
            let (suspects, problem) = match self.differences(&batch, variant) {
                Ok(differences) => {
                    (differences.iter().map(|&(index, _)| index).collect::<Vec<_>>(), differences.into_iter().next()?.1)
                }
                Err(problem) => ((0..batch.programs.len()).collect(), problem),
            };
            let Some(index) =
                suspects.into_iter().find(|&index| self.difference(&batch.programs[index], variant).is_some())
            else {
                panic!("TICKWEAVE_RANDOM={seeds:?} fails only as a whole\n{}\n{problem}", variant.describe());
            };
            let program =
                batch.programs[index].clone().shrink(|candidate| self.difference(candidate, variant).is_some());
            let difference = self.difference(&program, variant).unwrap_or(problem);
            Some(Failure { seed: seeds.start + index as u64, program, variant: *variant, difference })
        })
    }

    /// Writes the failing program's sources and classes, and the rewritten ones if there are any.
    pub fn keep(&mut self, program: &Program, variant: &Variant) -> PathBuf {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("random").join(&program.package);
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
        let classes = self.prepare(vec![program.clone()]).unwrap().classes;
        tickweave::write_files([&classes[..], &program.sources()].concat(), &folder.join("original")).unwrap();
        let rewrite = AssertUnwindSafe(|| variant.rewrite(&classes, &folder, &mut self.worker));
        if let Ok(Ok(rewritten)) = panic::catch_unwind(rewrite) {
            tickweave::write_files(rewritten, &folder.join("rewritten")).unwrap();
        }
        folder
    }

    fn difference(&mut self, program: &Program, variant: &Variant) -> Option<String> {
        let alone = self.prepare(vec![program.clone()]).ok()?;
        self.differences(&alone, variant).map_or_else(Some, |differences| Some(differences.into_iter().next()?.1))
    }
}

/// It needs the real runtime, so it is compiled apart from what the oracle shares.
fn saving_driver(jdk: &Jdk, tests: &Path, support: &Files) -> Files {
    let folder = TempDir::new().unwrap();
    let (libraries, classes) = (folder.path().join("libraries"), folder.path().join("classes"));
    let runtime = tickweave::RUNTIME_CLASSES.iter().map(|&(name, bytes)| (name.into(), bytes.into()));
    tickweave::write_files(runtime.chain(support.iter().cloned()).collect(), &libraries).unwrap();
    let javac = Javac::new().jdk(jdk).class_path(libraries).source(tests.join("random/SavingDriver.java"));
    javac.source(tests.join("java/saving/Checkpoints.java")).compile(&classes).unwrap();
    javac::files_under(&classes)
        .unwrap()
        .into_iter()
        .map(|(name, path)| (name, fs::read(path).unwrap().into()))
        .collect()
}

/// Two logs around their first difference.
fn contrast(expected: &str, actual: &str) -> String {
    let common = expected.chars().zip(actual.chars()).take_while(|(one, other)| one == other).count();
    let start = common.saturating_sub(CONTEXT);
    let excerpt = |log: &str| log.chars().skip(start).take(2 * CONTEXT).collect::<String>();
    format!("from character {start}\noracle:    {}\nrewritten: {}", excerpt(expected), excerpt(actual))
}
