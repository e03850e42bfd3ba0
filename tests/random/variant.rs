//! The ways to rewrite and run a batch.

use std::{
    env,
    fs::{self, File},
    panic::{self, AssertUnwindSafe},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use tempfile::TempDir;
use tickweave::{
    Builtin, Files, Optimisations, Strategy,
    vm::{Jit, Vm},
};

use crate::{
    dice::Dice,
    sabotage::{Fault, Sabotaged},
    worker::Worker,
};

#[derive(Clone, Copy, Debug, Default)]
pub enum Engine {
    #[default]
    HotSpot,
    Embedded {
        jit: Jit,
        stress: bool,
    },
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Variant {
    pub strategy: Builtin,
    /// If set, each `lib` package is rewritten first with these, and without seeing its users.
    pub library: Option<Optimisations>,
    pub engine: Engine,
    pub fault: Option<Fault>,
}

impl Variant {
    /// Every strategy as it comes, some with random optimisations, and every mode of the embedded VM.
    pub fn for_batch(batch: u64) -> Vec<Self> {
        let dice = Dice::new(batch);
        let some = || Optimisations::all().iter().filter(|_| dice.percent(65)).collect();
        let plain = |strategy| Self { strategy, ..Self::default() };
        let any = || dice.of(&Builtin::all());
        let varied = |strategy: Builtin| Self {
            library: dice.percent(50).then(some),
            ..plain(strategy.with_optimisations(some()))
        };
        let embedded = |variant, jit, stress| Self { engine: Engine::Embedded { jit, stress }, ..variant };
        let mut variants = Builtin::all().map(plain).to_vec();
        variants.extend([
            Self { library: Some(Optimisations::all()), ..Self::default() },
            plain(Builtin::default().with_optimisations(Optimisations::empty())),
            varied(Builtin::default()),
            varied(any()),
            embedded(Self::default(), Jit::Off, false),
            embedded(varied(any()), Jit::Off, true),
        ]);
        // Compiling everything takes five times as long as all the rest.
        if batch.is_multiple_of(10) || env::var_os("TICKWEAVE_RANDOM_JIT").is_some() {
            variants.extend([
                embedded(plain(any()), Jit::On, false),
                embedded(Self::default(), Jit::Eager, false),
                embedded(varied(any()), dice.of(&[Jit::On, Jit::Eager]), true),
            ]);
        }
        variants
    }

    /// What the driver prints for these classes, once they are rewritten.
    pub fn run(&self, classes: &Files, arguments: &[&str], worker: &mut Worker) -> Result<String, String> {
        let attempt = AssertUnwindSafe(|| {
            let classes = self.rewrite(classes).map_err(|refusal| format!("refused: {refusal}"))?;
            match self.engine {
                Engine::HotSpot => worker.run(&classes, arguments),
                Engine::Embedded { jit, stress } => {
                    run_embedded(classes, arguments, jit, stress).map_err(|error| error.to_string())
                }
            }
        });
        panic::catch_unwind(attempt).unwrap_or_else(|_| Err("panicked".into()))
    }

    pub fn rewrite(&self, classes: &Files) -> Result<Files, tickweave::Refusal> {
        let rewriter = |strategy| tickweave::rewriter().without_jdk().strategy(Sabotaged(strategy, self.fault));
        let Some(optimisations) = self.library else {
            return rewriter(self.strategy).bundle_runtime(true).rewrite_files(classes.clone());
        };
        let (users, library) =
            classes.iter().cloned().partition(|(name, _)| name.starts_with('p') && !name.contains("/lib/"));
        let library = rewriter(self.strategy.with_optimisations(optimisations)).rewrite_files(library)?;
        let folder = TempDir::new().unwrap();
        let jar = folder.path().join("library.jar");
        tickweave::write_files(library.clone(), &jar)?;
        Ok([library, rewriter(self.strategy).class_path([jar]).bundle_runtime(true).rewrite_files(users)?].concat())
    }

    pub fn describe(&self) -> String {
        let missing = Optimisations::all() - self.strategy.optimisations();
        let library =
            self.library.map(|used| format!("; the library apart, without {:?}", Optimisations::all() - used));
        format!("{} without {missing:?}{}; on {:?}", self.strategy.name(), library.unwrap_or_default(), self.engine)
    }
}

fn run_embedded(
    classes: Files,
    arguments: &[&str],
    jit: Jit,
    stress: bool,
) -> Result<String, Box<dyn std::error::Error>> {
    let folder = TempDir::new()?;
    let output = folder.path().join("output");
    // Compiling early and in step makes the use of profiles, and the entry into running loops, repeatable.
    let builder = Vm::builder().compile_after(40).compile_in_background(false);
    let mut vm = builder.files(classes).jit(jit).stress_collector(stress).stdout(File::create(&output)?).build()?;
    let (running, ended) = mpsc::channel::<()>();
    let stopper = vm.stopper();
    thread::spawn(move || {
        (ended.recv_timeout(Duration::from_secs(120)) == Err(RecvTimeoutError::Timeout)).then(|| stopper.stop())
    });
    vm.run_main("Driver", arguments)?;
    drop(running);
    Ok(fs::read_to_string(output)?)
}
