//! Mutated classes must be refused or run safely: no panic, hang or memory error. Half of the mutations are of bytes, and
//! half of instructions, which get past the parser to the verifier and the compiler.
//!
//! `TICKWEAVE_FUZZ=0..1000000 cargo test --release -p tickweave-vm --test engine fuzz` runs other seeds.

use std::{
    fs, io,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use classfile::{Class, Insn};
use fastrand::Rng;
use vm::{Stopper, Vm};

use crate::support::{Classes, ENGINES, here};

const PROGRAMS: [&str; 4] = ["Objects", "Dynamic", "Speculation", "Boxes"];

fn mutate_bytes(rng: &mut Rng, bytes: &mut [u8]) {
    let place = rng.usize(8..bytes.len());
    bytes[place] = match rng.u8(..3) {
        0 => rng.u8(..),
        1 => bytes[place] ^ 1 << rng.u8(..8),
        _ => bytes[place].wrapping_add_signed(rng.i8(-2..=2)),
    };
}

/// Gives `None` if the result cannot be written.
fn mutate_code(rng: &mut Rng, bytes: &[u8]) -> Option<Vec<u8>> {
    let mut class = Class::parse(bytes).ok()?;
    let body_of = |index: usize| class.body(class.methods.get(index)?).ok()?.map(|body| (index, body));
    let count = class.methods.len().max(1);
    let ((index, mut body), (_, donor)) = (body_of(rng.usize(..count))?, body_of(rng.usize(..count))?);
    // An old class needs no stack maps, so more of its mutants verify.
    if rng.bool() && !body.code.iter().any(|op| matches!(op.insn, Insn::InvokeDynamic(_))) {
        class.version = 50;
        body.code.retain(|op| !matches!(op.insn, Insn::Frame(_)));
    }
    let is_free = |insn: &Insn| !insn.is_marker() && !matches!(insn, Insn::New(..));
    let (place, other) = (rng.usize(..body.code.len()), rng.usize(..body.code.len()));
    let foreign = &donor.code[rng.usize(..donor.code.len())].insn;
    let new = if rng.bool() && foreign.targets().count() == 0 { foreign } else { &body.code[other].insn }.clone();
    if !is_free(&body.code[place].insn) || !is_free(&new) {
        return None;
    }
    match rng.u8(..5) {
        0 => _ = body.code.remove(place),
        1 => body.code.insert(place, body.code[place].with(new)),
        2 => body.code[place].guard = body.code[other].guard,
        _ => {
            // The nearest of the same sort is the most likely to verify.
            let alike = |op: &&mut classfile::Op| std::mem::discriminant(&op.insn) == std::mem::discriminant(&new);
            body.code[place..].iter_mut().find(alike)?.insn = new.clone();
        }
    }
    body.max_stack += 2;
    class.methods[index].set_body(&class.name, &mut class.pool, &body).ok()?;
    class.encode().ok()
}

#[test]
fn mutated_classes_cannot_break_the_vm() {
    let sources = PROGRAMS.map(|name| {
        fs::read_to_string(here(&format!("programs/{name}.java")))
            .unwrap()
            .replace("WARM = 3000", "WARM = 30")
            .replace("+ 600", "+ 10")
    });
    let classes = Classes::compile(&PROGRAMS.into_iter().zip(sources.iter().map(String::as_str)).collect::<Vec<_>>());
    let files: Vec<_> = javac::files_under(classes.path())
        .unwrap()
        .into_iter()
        .map(|(name, path)| (name, fs::read(path).unwrap()))
        .collect();

    // A mutant may loop for ever.
    let (watch, watched) = mpsc::channel::<Stopper>();
    thread::spawn(move || {
        let mut current: Option<Stopper> = None;
        loop {
            match watched.recv_timeout(Duration::from_millis(300)) {
                Ok(next) => current = Some(next),
                Err(RecvTimeoutError::Timeout) => current.iter().for_each(Stopper::stop),
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
    });

    let seeds = std::env::var("TICKWEAVE_FUZZ").unwrap_or_else(|_| "0..150".into());
    let (from, to) = seeds.split_once("..").expect("TICKWEAVE_FUZZ should be a range of seeds, such as 0..100000");
    let (mut ran, mut refused) = (0, 0);
    for seed in from.parse().unwrap()..to.parse().unwrap() {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let main = PROGRAMS[rng.usize(..PROGRAMS.len())];
        let mut files: Vec<_> = files.iter().filter(|file| file.0.starts_with(main)).cloned().collect();
        for _ in 0..rng.usize(1..4) {
            // The main class sorts last, and has the most code.
            let index = if rng.bool() { files.len() - 1 } else { rng.usize(..files.len()) };
            let bytes = &mut files[index].1;
            match (0..20).filter(|_| seed % 2 == 0).find_map(|_| mutate_code(&mut rng, bytes)) {
                Some(mutant) => *bytes = mutant,
                None => mutate_bytes(&mut rng, bytes),
            }
        }
        let builder = Vm::builder().files(files).heap_limit(16 << 20).stack_limit(128 << 10).stdout(io::sink());
        let mut vm =
            ENGINES[[0, 0, 2, 3][rng.usize(..4)]].1(builder).stress_collector(rng.u8(..4) == 0).build().unwrap();
        watch.send(vm.stopper()).unwrap();
        *if vm.run_main(main, &[]).is_ok() { &mut ran } else { &mut refused } += 1;
        vm.collect();
    }
    println!("{ran} ran and {refused} failed");
    assert!(ran > 0 && refused > 0);
}
