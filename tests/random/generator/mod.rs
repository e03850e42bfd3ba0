//! Makes a random interruptible Java program from a seed.
//!
//! [`plan`] draws the classes and their members, [`classes`] writes them out, and [`statements`] and [`expressions`]
//! fill in the bodies. [`executors`] steps the threads. Every program ends: a method calls only later ones, or asks
//! `Log.more()` first.

mod classes;
mod executors;
mod expressions;
mod large;
mod plan;
mod scope;
mod statements;
mod waits;

use crate::{dice::Dice, features::Features, program::Program};

pub fn generate(seed: u64, features: &Features) -> Program {
    let dice = Dice::new(seed);
    let package = format!("p{seed}");
    let plan = plan::Plan::draw(&dice, features.draw(&dice));
    Program { text: classes::files(&plan, &dice, &package), package }
}
