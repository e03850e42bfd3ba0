//! Compares a variant with the oracle, and makes a failure small.

use std::{
    fmt, fs,
    ops::Range,
    panic,
    path::{Path, PathBuf},
};

use tempfile::TempDir;
use tickweave::{
    Files,
    javac::{self, Javac, Jdk},
};

use crate::{generator, program::Program, variant::Variant, worker::Worker};

pub struct Judge {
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
    variant: Variant,
    difference: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { seed, program, variant, difference } = self;
        write!(out, "TICKWEAVE_RANDOM={seed}..{}\n{}\n{difference}\n{program}", seed + 1, variant.describe())
    }
}

impl Judge {
    pub fn new() -> Self {
        let (jdk, classes) = (Jdk::find().unwrap(), TempDir::new().unwrap());
        let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
        let sources = ["conformance/oracle", "conformance/support", "random/java", "random/Worker.java"];
        let javac = sources.iter().fold(Javac::new().jdk(&jdk), |javac, source| javac.source(tests.join(source)));
        javac.compile(classes.path()).unwrap();
        let files =
            javac::files_under(classes.path()).unwrap().into_iter().filter(|(name, _)| !name.starts_with("Worker"));
        let (oracle, support) = files
            .map(|(name, path)| (name, fs::read(path).unwrap().into()))
            .partition(|(name, _)| name.starts_with("org/"));
        Self { worker: Worker::start(&jdk, classes.path()), oracle, support, _classes: classes }
    }

    /// Fails if the programs do not compile.
    pub fn prepare(&mut self, programs: Vec<Program>) -> Result<Batch, String> {
        let mut classes = self.worker.compile(&programs.iter().flat_map(Program::sources).collect())?;
        classes.extend(self.support.iter().cloned());
        let output = self.worker.run(&[&classes[..], &self.oracle].concat(), &arguments("oracle", &programs))?;
        let expected: Vec<_> = output.lines().map(String::from).collect();
        assert_eq!(expected.len(), programs.len(), "the oracle printed {output}");
        Ok(Batch { programs, classes, expected })
    }

    /// The index of each program that behaves differently, and how. Fails if the batch as a whole does.
    pub fn differences(&mut self, batch: &Batch, variant: &Variant) -> Result<Vec<(usize, String)>, String> {
        let output = variant.run(&batch.classes, &arguments("rewritten", &batch.programs), &mut self.worker)?;
        let pairs = batch.expected.iter().zip(output.lines().chain(std::iter::repeat("nothing"))).enumerate();
        // javac itself makes invalid code for `synchronized` in a switch expression among a constructor's arguments.
        let valid = pairs.filter(|(_, (expected, _))| !expected.contains("java.lang.VerifyError"));
        let different = valid.filter(|(_, (expected, actual))| expected != actual);
        Ok(different
            .map(|(index, (expected, actual))| (index, format!("oracle:    {expected}\nrewritten: {actual}")))
            .collect())
    }

    pub fn first_failure(&mut self, seeds: Range<u64>, variants: &[Variant]) -> Option<Failure> {
        let batch = self.prepare(seeds.clone().map(generator::generate).collect());
        let batch = batch.unwrap_or_else(|complaints| panic!("the generator is at fault:\n{complaints}"));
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
    pub fn keep(&mut self, failure: &Failure) -> PathBuf {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("random").join(&failure.program.package);
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
        let classes = self.prepare(vec![failure.program.clone()]).unwrap().classes;
        tickweave::write_files([&classes[..], &failure.program.sources()].concat(), &folder.join("original")).unwrap();
        if let Ok(Ok(rewritten)) = panic::catch_unwind(|| failure.variant.rewrite(&classes)) {
            tickweave::write_files(rewritten, &folder.join("rewritten")).unwrap();
        }
        folder
    }

    fn difference(&mut self, program: &Program, variant: &Variant) -> Option<String> {
        let alone = self.prepare(vec![program.clone()]).ok()?;
        self.differences(&alone, variant).map_or_else(Some, |differences| Some(differences.into_iter().next()?.1))
    }
}

fn arguments<'a>(mode: &'a str, programs: &'a [Program]) -> Vec<&'a str> {
    [mode].into_iter().chain(programs.iter().map(|program| program.package.as_str())).collect()
}
