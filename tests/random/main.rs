//! Random interruptible programs must do the same when rewritten as on the oracle's real threads.
//!
//! ```sh
//! TICKWEAVE_RANDOM=0..20000 cargo test --release --test random as_on_the_oracle -- --nocapture
//! ```
//!
//! The variable is the range of seeds. A failure is shrunk and printed, with the range that repeats it.
//! One program in ten also runs on the embedded VM's compiler, and all do if `TICKWEAVE_RANDOM_JIT` is set.
//! With `TICKWEAVE_RANDOM_SAVING`, each only runs from the save states of another strategy and engine.
//! `TICKWEAVE_RANDOM_LIST` lists every failing program and shrinks none, which is quicker when many fail.
//!
//! `TICKWEAVE_RANDOM_FEATURES` switches the [`features`] of the programs: `-jars` takes one away, and
//! `-all,long-runs` has only that. A seed repeats with the same features.

mod dice;
mod features;
mod generator;
mod judge;
mod layer;
mod modules;
mod packaging;
mod program;
mod sabotage;
mod variant;
mod worker;

use std::{
    env,
    num::NonZero,
    ops::Range,
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
};

use features::Features;
use judge::Judge;
use sabotage::Fault;
use variant::Variant;

/// Programs for each run of javac and of the rewriter. Batches start at its multiples, and each has its own variants.
const BATCH: u64 = 100;
/// One fault tends to show in many batches.
const MOST_FAILURES: usize = 5;

fn seeds() -> Range<u64> {
    let text = env::var("TICKWEAVE_RANDOM").unwrap_or_else(|_| "0..200".into());
    let range = text.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    range.expect("TICKWEAVE_RANDOM should be a range of seeds, such as 0..20000")
}

#[test]
fn rewritten_programs_run_as_on_the_oracle() {
    let (seeds, features) = (seeds(), Features::chosen());
    let batches = Mutex::new(seeds.start / BATCH..seeds.end.div_ceil(BATCH));
    let failures = AtomicUsize::new(0);
    let next_batch = || batches.lock().unwrap().next().filter(|_| failures.load(Relaxed) < MOST_FAILURES);
    let work = || {
        let mut judge = Judge::new(features.clone());
        while let Some(batch) = next_batch() {
            let range = seeds.start.max(batch * BATCH)..seeds.end.min((batch + 1) * BATCH);
            let variants = Variant::for_batch(batch, &features);
            if env::var_os("TICKWEAVE_RANDOM_LIST").is_some() {
                let found = judge.all_failures(range.clone(), &variants);
                found.iter().for_each(|failure| println!("{failure}"));
                failures.fetch_add(usize::from(!found.is_empty()), Relaxed);
            } else if let Some(failure) = judge.first_failure(range.clone(), &variants) {
                println!("{failure}The classes are in {}\n", judge.keep(&failure.program, &failure.variant).display());
                failures.fetch_add(1, Relaxed);
            }
            if range.end.is_multiple_of(1000) {
                println!("{} done", range.end);
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get) {
            scope.spawn(work);
        }
    });
    assert_eq!(failures.into_inner(), 0, "some programs behave differently");
}

#[test]
fn broken_passes_are_caught() {
    let mut judge = Judge::new(Features::default());
    let batch = judge.prepare((0..100).map(|seed| generator::generate(seed, &Features::default())).collect()).unwrap();
    assert!(judge.differences(&batch, &Variant::default()).unwrap().is_empty());
    for fault in Fault::ALL {
        let caught = judge.differences(&batch, &Variant { fault: Some(fault), ..Variant::default() }).unwrap();
        println!("{fault:?} shows in {} of 100 programs", caught.len());
        assert!(!caught.is_empty(), "no program shows {fault:?}");
    }
}

#[test]
fn a_failure_shrinks_to_a_few_lines() {
    let variant = Variant { fault: Some(Fault::NarrowedLong), ..Variant::default() };
    let failure = Judge::new(Features::default()).first_failure(0..50, &[variant]).expect("the fault should show");
    let (before, after) =
        (generator::generate(failure.seed, &Features::default()).to_string(), failure.program.to_string());
    assert!(after.len() * 2 < before.len() && after.lines().count() < 50, "{failure}");
}
