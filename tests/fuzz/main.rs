//! Damaged classes and jars must be read or refused: never a panic, and never a long wait.
//!
//! ```sh
//! TICKWEAVE_FUZZ=0..1000000 cargo test --test fuzz rewriter -- --nocapture
//! ```
//!
//! The variable is the range of seeds. The inputs are the conformance cases, changed by [`mutate`].

mod mutate;

use std::{
    env, fs,
    panic::{self, AssertUnwindSafe},
    path::Path,
    sync::{LazyLock, mpsc},
    thread,
    time::Duration,
};

use fastrand::Rng;
use tempfile::TempDir;
use tickweave::{
    Archive, Builtin, Files,
    classfile::{self, Class, Outline},
    javac::{self, Javac},
};

const PATIENCE: Duration = Duration::from_secs(120);

/// The classes of each case, with the yield points.
static CASES: LazyLock<Vec<Files>> = LazyLock::new(|| {
    let (corpus, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance"), TempDir::new().unwrap());
    let sources = javac::files_under(&corpus.join("cases")).unwrap().into_iter();
    // One case needs a newer javac, and the huge one would take most of the time.
    let usable = |path: &Path| fs::read_to_string(path).is_ok_and(|text| !text.starts_with("// java 2"));
    let sources: Vec<_> =
        sources.filter(|(name, path)| name.ends_with(".java") && !name.starts_with("Huge") && usable(path)).collect();
    let javac = Javac::new().options(["-g"]).source(corpus.join("oracle")).source(corpus.join("support"));
    sources.iter().fold(javac, |javac, (_, path)| javac.source(path)).compile(folder.path()).unwrap();
    let classes = javac::files_under(folder.path()).unwrap();
    let case = |source: &str| {
        let own = classes
            .iter()
            .filter(|(name, _)| [source.strip_suffix(".java"), Some("Tick")].contains(&name.split(['.', '$']).next()));
        own.map(|(name, path)| (name.clone(), fs::read(path).unwrap().into())).collect()
    };
    sources.iter().map(|(name, _)| case(name)).collect()
});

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

fn rewriter<'a>(rng: &mut Rng) -> tickweave::Rewriter<'a> {
    let strategy = if rng.bool() { Builtin::default() } else { rng.choice(Builtin::all()).unwrap() };
    tickweave::rewriter().without_jdk().strategy(strategy).infer(rng.u8(..4) == 0).explain(rng.u8(..4) == 0)
}

fn write_again(bytes: &[u8]) -> Result<Vec<u8>, classfile::Error> {
    let outline = Outline::parse(bytes).map(|outline| outline.supertypes().chain(outline.used_classes()).count());
    let mut class = Class::parse(bytes)?;
    outline?;
    for index in 0..class.methods.len() {
        if let Some(body) = class.body(&class.methods[index])? {
            class.methods[index].set_body(&class.name, &mut class.pool, &body)?;
        }
    }
    class.encode()
}

#[test]
fn the_class_reader() {
    fuzz(10_000, |rng, mut case| {
        let index = rng.usize(..case.len());
        mutate::class(rng, &mut case, index);
        write_again(&case[index].1).is_ok()
    });
}

#[test]
fn the_rewriter() {
    fuzz(1500, |rng, mut case| {
        for _ in 0..rng.u8(1..3) {
            let index = rng.usize(..case.len());
            mutate::class(rng, &mut case, index);
        }
        let Ok(outcome) = rewriter(rng).changes_in(vec![Archive::of("fuzz", case)]) else { return false };
        outcome
            .changes
            .iter()
            .for_each(|change| drop(Class::parse(&change.bytes).expect("the output should be a class")));
        true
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
        let result = rewriter(rng).rewrite(&[&input], &output);
        assert_eq!(result.is_err(), fs::read(&output).unwrap() == b"earlier", "{result:?}");
        result.is_ok()
    });
}
