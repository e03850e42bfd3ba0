//! Makes a random interruptible Java program from a seed.
//!
//! [`plan`] draws the classes and their members, [`classes`] writes them out, and [`statements`] and [`expressions`]
//! fill in the bodies. Every program ends: a method calls only later ones, or asks `Log.more()` first.

mod classes;
mod expressions;
mod plan;
mod scope;
mod statements;

use crate::{dice::Dice, program::Program};

pub fn generate(seed: u64) -> Program {
    let dice = Dice::new(seed);
    let package = format!("p{seed}");
    let text = classes::files(&plan::Plan::draw(&dice), &dice, &package);
    Program { package, text }
}
