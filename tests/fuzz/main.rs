//! Damaged classes and jars must be read or refused: never a panic, and never a long wait.
//!
//! ```sh
//! TICKWEAVE_FUZZ=0..1000000 cargo test --test fuzz rewriter -- --nocapture
//! ```
//!
//! The variable is the range of seeds. The inputs are the conformance cases, changed by [`mutate`].

mod cases;
mod mutate;
mod targets;

use std::{
    env, fs,
    panic::{self, AssertUnwindSafe},
    sync::{LazyLock, mpsc},
    thread,
    time::Duration,
};

use fastrand::Rng;
use tempfile::TempDir;
use tickweave::Files;

use crate::cases::CASES;

const PATIENCE: Duration = Duration::from_secs(120);

/// `attempt` gets a case of its own, and tells whether what it made of it was accepted.
fn fuzz(by_default: u64, attempt: fn(&mut Rng, Files) -> bool) {
    let seeds = env::var("TICKWEAVE_FUZZ").ok().map_or(0..by_default, |text| {
        let range = text.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
        range.expect("TICKWEAVE_FUZZ should be a range of seeds, such as 0..100000")
    });
    let (sender, outcomes) = mpsc::channel();
    let to_try = seeds.clone();
    LazyLock::force(&CASES);
    thread::spawn(move || {
        to_try.map(Rng::with_seed).try_for_each(|mut rng| {
            let case = CASES[rng.usize(..CASES.len())].clone();
            sender.send(panic::catch_unwind(AssertUnwindSafe(|| attempt(&mut rng, case))).ok())
        })
    });
    let (mut accepted, mut panicked) = (0, Vec::new());
    for seed in seeds.clone() {
        match outcomes.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("seed {seed} does not end")) {
            Some(was_accepted) => accepted += u64::from(was_accepted),
            None => {
                println!("seed {seed} panics");
                panicked.push(seed);
            }
        }
        if (seed + 1).is_multiple_of(by_default * 10) {
            println!("{} done, {accepted} accepted", seed + 1);
        }
    }
    assert_eq!(panicked, [], "these seeds panic");
    // Otherwise the damage is too coarse to get past the first checks, or too fine to matter.
    let count = seeds.end - seeds.start;
    assert!(count < 100 || (count / 20..count - count / 20).contains(&accepted), "{accepted} of {count} were accepted");
}

#[test]
fn the_class_reader() {
    fuzz(10_000, |rng, mut case| {
        let index = rng.usize(..case.len());
        mutate::class(rng, &mut case, index);
        targets::read(&case[index].1)
    });
}

#[test]
fn the_rewriter() {
    fuzz(1500, |rng, mut case| {
        for _ in 0..rng.u8(1..3) {
            let index = rng.usize(..case.len());
            mutate::class(rng, &mut case, index);
        }
        targets::rewrite(rng, case)
    });
}

#[test]
fn the_jar_reader() {
    fuzz(300, |rng, case| {
        let folder = TempDir::new().unwrap();
        let (input, output) = (folder.path().join("in.jar"), folder.path().join("out.jar"));
        tickweave::write_files(case, &input).unwrap();
        let mut bytes = fs::read(&input).unwrap();
        // The headers are where the structure is.
        let headers = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(b"PK"));
        let start = rng.choice(headers.collect::<Vec<_>>()).unwrap();
        mutate::bytes(rng, &mut bytes, start..start + 60);
        fs::write(&input, bytes).unwrap();
        fs::write(&output, "earlier").unwrap();
        let result = targets::rewriter(rng).rewrite(&[&input], &output);
        assert_eq!(result.is_err(), fs::read(&output).unwrap() == b"earlier", "{result:?}");
        result.is_ok()
    });
}
