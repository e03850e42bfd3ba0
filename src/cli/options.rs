//! The options that several subcommands share.

use std::{env, ffi::OsString, path::PathBuf};

use clap::Args;
use tickweave::{Builtin, Optimisations, Rewriter, Strategy};

/// How to rewrite.
#[derive(Args)]
pub struct StrategyOptions {
    /// The strategy: frequent3, frequent4, hybrid, trampoline, fused, or threads for tests [default: fused]
    #[arg(long, value_name = "NAME")]
    strategy: Option<Builtin>,
    /// Switches every optimisation off, so that a debugger finds each line once and sees all locals
    #[arg(long)]
    debug: bool,
    /// Switches optimisations on, such as hoist,flatten
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = Optimisations::parse)]
    with: Vec<Optimisations>,
    /// Switches optimisations off, such as flatten,liveness
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = Optimisations::parse)]
    without: Vec<Optimisations>,
    /// Treats every method that can reach an @Interrupt as interruptible, with or without the annotation
    #[arg(long)]
    infer: bool,
}

impl StrategyOptions {
    pub fn strategy(&self) -> Builtin {
        let all_of = |list: &[Optimisations]| list.iter().copied().collect::<Optimisations>();
        let strategy = self.strategy.unwrap_or_default();
        let base = if self.debug { Optimisations::empty() } else { strategy.optimisations() };
        strategy.with_optimisations((base | all_of(&self.with)) - all_of(&self.without))
    }

    pub fn rewriter(&self) -> Rewriter<'static> {
        let rewriter = tickweave::rewriter().infer(self.infer);
        let is_chosen = self.strategy.is_some() || self.strategy() != Builtin::default();
        if is_chosen { rewriter.strategy(self.strategy()) } else { rewriter }
    }
}

/// What else there is besides the input, and how to rewrite.
#[derive(Args)]
pub struct RewriteOptions {
    #[command(flatten)]
    strategy: StrategyOptions,
    /// The libraries that the input uses, as for java; rewrite those with interruptible methods first
    #[arg(long, visible_alias = "class-path", alias = "cp", value_name = "CP")]
    classpath: Vec<OsString>,
    /// Leaves matching classes unchanged and unchecked, such as 'com.example.threads.*'
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
}

impl RewriteOptions {
    pub fn rewriter(&self) -> Rewriter<'static> {
        self.strategy.rewriter().class_path(self.class_path()).exclude(&self.exclude)
    }

    pub fn class_path(&self) -> Vec<PathBuf> {
        split_class_path(&self.classpath)
    }
}

pub fn split_class_path(values: &[OsString]) -> Vec<PathBuf> {
    values.iter().flat_map(env::split_paths).collect()
}
