//! The kinds of program that can be switched on and off.

use std::env;

use crate::dice::Dice;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feature {
    /// A second library, between the first and the application, and rewritten on its own.
    Jars,
    /// Libraries with packages that they do not export, and runs on the module path.
    Modules,
    /// Subclasses that the rewriter never sees, which override no interruptible method.
    UnrewrittenSubclasses,
    /// The same with overrides, which do not yield.
    UnrewrittenOverrides,
    /// Fields are set by reflection between steps.
    ReflectiveWrites,
    /// Final ones too.
    FinalWrites,
    /// Hundreds of rounds in one call, with threads that survive their own exceptions.
    LongRuns,
    /// One thread fails while the others are suspended inside `try`.
    ForeignExceptions,
    /// One thread ends in the middle of a call.
    EarlyEnds,
    /// `@Executor` methods with loops, locals, handlers and results.
    ExecutorLoops,
    /// Threads that run executors of their own, and go on with them later.
    NestedExecutors,
    /// One thread logs the methods in which the others are suspended.
    SuspendedTraces,
    /// The class and method of an exception's top frame are logged. The method's name counts up to its first `$`.
    TopFrames,
    /// Its whole name counts.
    ExactMethodNames,
    /// The messages of `NullPointerException`s are logged.
    NullMessages,
    /// A switch with hundreds of cases that yield.
    LargeSwitches,
    /// Hundreds of statements in a row that yield.
    LongMethods,
    /// Loops that only wait, in many spellings.
    WaitingLoops,
}

use Feature::*;

/// Each feature's name, and the percentage of programs that draw it.
const FEATURES: [(Feature, &str, usize); 18] = [
    (Jars, "jars", 25),
    (Modules, "modules", 25),
    (UnrewrittenSubclasses, "unrewritten-subclasses", 15),
    (UnrewrittenOverrides, "unrewritten-overrides", 15),
    (ReflectiveWrites, "reflective-writes", 8),
    (FinalWrites, "final-writes", 12),
    (LongRuns, "long-runs", 25),
    (ForeignExceptions, "foreign-exceptions", 25),
    (EarlyEnds, "early-ends", 20),
    (ExecutorLoops, "executor-loops", 25),
    (NestedExecutors, "nested-executors", 15),
    (SuspendedTraces, "suspended-traces", 15),
    (TopFrames, "top-frames", 30),
    (ExactMethodNames, "exact-method-names", 10),
    (NullMessages, "null-messages", 12),
    (LargeSwitches, "large-switches", 3),
    (LongMethods, "long-methods", 1),
    (WaitingLoops, "waiting-loops", 35),
];

#[derive(Clone, Debug, Default)]
pub struct Features(Vec<Feature>);

impl Features {
    /// All of them, changed by each word of `TICKWEAVE_RANDOM_FEATURES` in turn.
    pub fn chosen() -> Self {
        let mut on = FEATURES.map(|_| true);
        let words = env::var("TICKWEAVE_RANDOM_FEATURES").unwrap_or_default();
        for word in words.split(',').filter(|word| !word.is_empty()) {
            let name = word.trim_start_matches('-');
            let names = FEATURES.map(|(_, name, ..)| name);
            match names.iter().position(|&known| known == name) {
                Some(index) => on[index] = name == word,
                None if name == "all" => on.fill(name == word),
                None => panic!("TICKWEAVE_RANDOM_FEATURES has no {name}; choose from all, {}", names.join(", ")),
            }
        }
        Self(FEATURES.iter().zip(on).filter(|(_, on)| *on).map(|(row, _)| row.0).collect())
    }

    /// Those of one program. A program that has not drawn a feature is the same whether that is on or off.
    pub fn draw(&self, dice: &Dice) -> Self {
        let drawn = FEATURES.iter().filter(|(feature, _, chance)| dice.percent(*chance) && self.has(*feature));
        Self(drawn.map(|row| row.0).collect())
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.0.contains(&feature)
    }

    pub fn has_any(&self, features: &[Feature]) -> bool {
        features.iter().any(|&feature| self.has(feature))
    }
}
