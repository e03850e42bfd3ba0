//! The ways to rewrite and run a batch.

use std::{
    env,
    fs::{self, File},
    panic::{self, AssertUnwindSafe},
    path::Path,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use tempfile::TempDir;
use tickweave::{
    Builtin, Files, Optimisations, Refusal, Strategy,
    vm::{Jit, Vm},
};

use crate::{
    dice::Dice,
    features::{Feature, Features},
    packaging::Packaging,
    sabotage::Fault,
    worker::{EARLY_LEAD, Worker},
};

const FEW_PROGRAMS: usize = 10;
const SAVING_DRIVER: &str = "SavingDriver";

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
    pub packaging: Packaging,
    pub engine: Engine,
    pub fault: Option<Fault>,
    /// Present if it loads states in the course of its run, which this strategy has saved on this engine.
    pub saver: Option<(Builtin, Engine)>,
}

impl Variant {
    /// Every strategy as it comes, some with random optimisations, and every mode of the embedded VM.
    pub fn for_batch(batch: u64, features: &Features) -> Vec<Self> {
        let dice = Dice::new(batch);
        let some = || Optimisations::all().iter().filter(|_| dice.percent(65)).collect();
        let plain = |strategy| Self { strategy, ..Self::default() };
        let any = || dice.of(&Builtin::all());
        let has_jars = features.has(Feature::Jars);
        let packaging = |chance, as_modules| Packaging {
            library: dice.percent(chance).then(some),
            middle: dice.percent(chance).then(some).filter(|_| has_jars),
            as_modules,
        };
        let varied =
            |strategy: Builtin| Self { packaging: packaging(50, false), ..plain(strategy.with_optimisations(some())) };
        let all = Some(Optimisations::all());
        let apart = Packaging { library: all, middle: all.filter(|_| has_jars), as_modules: false };
        let embedded = |variant, jit, stress| Self { engine: Engine::Embedded { jit, stress }, ..variant };
        let mut variants = Builtin::all().map(plain).to_vec();
        variants.extend([
            Self { packaging: apart, ..Self::default() },
            plain(Builtin::default().with_optimisations(Optimisations::empty())),
            varied(Builtin::default()),
            varied(any()),
            embedded(Self::default(), Jit::Off, false),
            embedded(varied(any()), Jit::Off, true),
        ]);
        variants.extend([
            embedded(plain(any()), Jit::On, false),
            embedded(Self::default(), Jit::Eager, false),
            embedded(varied(any()), dice.of(&[Jit::On, Jit::Eager]), true),
        ]);
        let vm = Engine::Embedded { jit: Jit::Off, stress: false };
        let loading = |loader: Self, strategy, engine| Self { saver: Some((strategy, engine)), ..loader };
        let saving = [
            loading(varied(any()), Builtin::default(), vm),
            loading(embedded(Self::default(), Jit::Off, false), any().with_optimisations(some()), Engine::HotSpot),
        ];
        if env::var_os("TICKWEAVE_RANDOM_SAVING").is_some() {
            variants.clear();
        }
        variants.push(saving[batch as usize % 2]);
        if features.has(Feature::Modules) && variants.len() > 1 {
            variants.extend([
                Self { packaging: packaging(0, true), ..Self::default() },
                Self { packaging: packaging(70, true), ..plain(any()) },
            ]);
        }
        variants
    }

    /// How many programs of a batch it runs. Compiling one takes many times as long as all the rest.
    pub fn most_programs(&self) -> usize {
        let compiles = matches!(self.engine, Engine::Embedded { jit: Jit::On | Jit::Eager, .. });
        if compiles && env::var_os("TICKWEAVE_RANDOM_JIT").is_none() { FEW_PROGRAMS } else { usize::MAX }
    }

    /// What the driver prints for these classes, once they are rewritten.
    pub fn run(&self, classes: &Files, arguments: &[&str], worker: &mut Worker) -> Result<String, String> {
        let Some((strategy, engine)) = self.saver else { return self.run_main(classes, "Driver", arguments, worker) };
        let saved = Self { strategy, engine, ..Self::default() }.run_main(classes, SAVING_DRIVER, arguments, worker)?;
        let states = saved.lines().skip(1).step_by(2);
        let arguments: Vec<_> = arguments.iter().zip(states).map(|(name, states)| format!("{name}={states}")).collect();
        let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
        let loaded = self.run_main(classes, SAVING_DRIVER, &arguments, worker)?;
        // A failure to save tells more than the failure to load that follows.
        let logs = saved.lines().zip(loaded.lines()).step_by(2);
        Ok(logs
            .map(|(saved, loaded)| format!("{}\n", if saved.contains("AssertionError: java") { saved } else { loaded }))
            .collect())
    }

    fn run_main(&self, classes: &Files, main: &str, arguments: &[&str], worker: &mut Worker) -> Result<String, String> {
        let attempt = AssertUnwindSafe(|| {
            let folder = TempDir::new().unwrap();
            let classes =
                self.rewrite(classes, folder.path(), worker).map_err(|refusal| format!("refused: {refusal}"))?;
            let modules = self.packaging.as_modules.then(|| folder.path());
            match self.engine {
                Engine::HotSpot => worker.run(&classes, modules, main, arguments),
                Engine::Embedded { jit, stress } => {
                    // Under stress, each allocation visits the statics and constants of all programs that the VM has run.
                    let programs_per_vm = if stress || jit != Jit::Off { FEW_PROGRAMS } else { usize::MAX };
                    let run = |programs| run_embedded(classes.clone(), main, programs, jit, stress);
                    arguments
                        .chunks(programs_per_vm)
                        .map(run)
                        .collect::<Result<_, _>>()
                        .map_err(|error| error.to_string())
                }
            }
        });
        panic::catch_unwind(attempt).unwrap_or_else(|_| Err("panicked".into()))
    }

    pub fn rewrite(&self, classes: &Files, module_path: &Path, worker: &mut Worker) -> Result<Files, Refusal> {
        self.packaging.rewrite(classes, self.strategy, self.fault, module_path, worker)
    }

    pub fn describe(&self) -> String {
        let missing = Optimisations::all() - self.strategy.optimisations();
        let saver = self.saver.map(|(strategy, engine)| Self { strategy, engine, ..Self::default() });
        let saver = saver.map_or(String::new(), |saver| format!("; with states from {}", saver.describe()));
        format!(
            "{} without {missing:?}{}; on {:?}{saver}",
            self.strategy.name(),
            self.packaging.describe(),
            self.engine
        )
    }
}

fn run_embedded(
    classes: Files,
    main: &str,
    arguments: &[&str],
    jit: Jit,
    stress: bool,
) -> Result<String, Box<dyn std::error::Error>> {
    let folder = TempDir::new()?;
    let output = folder.path().join("output");
    // Compiling early and in step makes the use of profiles, and the entry into running loops, repeatable.
    let builder = Vm::builder().compile_after(40).compile_in_background(false).property(EARLY_LEAD.0, EARLY_LEAD.1);
    let mut vm = builder.files(classes).jit(jit).stress_collector(stress).stdout(File::create(&output)?).build()?;
    let (running, ended) = mpsc::channel::<()>();
    let stopper = vm.stopper();
    thread::spawn(move || {
        (ended.recv_timeout(Duration::from_secs(120)) == Err(RecvTimeoutError::Timeout)).then(|| stopper.stop())
    });
    vm.run_main(main, arguments)?;
    drop(running);
    Ok(fs::read_to_string(output)?)
}
