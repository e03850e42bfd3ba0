//! Turns the interruptible methods of a [`Program`] into state machines. Does no I/O.
//!
//! Every strategy runs the same passes, in this order:
//!
//! 1. Interruptible lambdas become classes.
//! 2. Each method is normalised: interrupts become yields, and allocations wait for their arguments.
//! 3. A method that is too large for HotSpot is split.
//! 4. Calls are hoisted or inlined, as far as the [`Optimisations`] allow.
//! 5. What lives across each yield is given a home in a frame.
//! 6. The entry and the resume are written, in the strategy's [`Convention`].

mod class;
mod code;
mod context;
mod convention;
mod flatten;
mod generate;
mod helper;
mod lead;
mod method;
mod normalise;
mod operation;
mod optimisations;
mod originals;
mod parts;
pub mod report;
mod runtime;
mod source;
mod split;
mod steps;
mod strategy;
mod threads;
mod tidy;
mod waits;
mod weave;

use analyzer::{Diagnostic, Program, Target};
use classfile::{Class, Text};
pub use convention::Convention;
pub use flatten::Obstacle;
pub use method::COMPILATION_LIMIT;
pub use optimisations::Optimisations;
use rayon::prelude::*;
pub use runtime::{CLOCK, COMPUTATION, GENERATOR, RUNTIME_VERSION};
use rustc_hash::{FxHashMap, FxHashSet};
pub use strategy::{Builtin, Strategy};

use crate::{
    class::Draft,
    context::{Context, unweavable},
    flatten::Flattener,
    generate::{computation::add_run, lambdas::desugar_lambdas},
    helper::Helper,
    lead::add_leads,
    method::Weaver,
    parts::weave_parts,
    report::MethodReport,
};

/// The classes that a rewrite changes or adds.
#[derive(Debug, Default)]
pub struct Rewritten {
    /// Class names with their class files, sorted.
    pub classes: Vec<(Text, Vec<u8>)>,
    /// Empty unless they were asked for.
    pub reports: Vec<MethodReport>,
    /// About methods that are right but slow.
    pub warnings: Vec<Diagnostic>,
}

/// Rewrites a program, or gives every reason not to. With `explain`, it also reports on each method.
pub fn rewrite(program: &Program<'_>, strategy: &dyn Strategy, explain: bool) -> Result<Rewritten, Vec<Diagnostic>> {
    let target = Target { runtime_version: RUNTIME_VERSION, convention: strategy.convention_name() };
    let check =
        |program: &Program<'_>| Some(program.check(target)).filter(|errors| !errors.is_empty()).map_or(Ok(()), Err);
    check(program)?;
    let desugar = |class| desugar_lambdas(program, class).map_err(|error| vec![unweavable(class, error)]);
    let desugared: Vec<Class> = gather(program.classes.par_iter().map(desugar))?.into_iter().flatten().collect();
    if desugared.is_empty() && complete_computations(program)?.is_empty() {
        return weave_program(program, strategy, &FxHashSet::default(), explain);
    }
    let mut changed: FxHashSet<_> = desugared.iter().map(|class| class.name.clone()).collect();
    let mut program = program.with_classes(desugared);
    let completed = complete_computations(&program)?;
    if !completed.is_empty() {
        changed.extend(completed.iter().map(|class| class.name.clone()));
        program = program.with_classes(completed);
    }
    check(&program)?;
    weave_program(&program, strategy, &changed, explain)
}

fn complete_computations(program: &Program<'_>) -> Result<Vec<Class>, Vec<Diagnostic>> {
    let complete = |class| add_run(program, class).transpose().map_err(|error| vec![unweavable(class, error)]);
    Ok(gather(program.classes.par_iter().map(complete))?.into_iter().flatten().collect())
}

/// Every result in order, or every error.
fn gather<T: Send>(
    results: impl IndexedParallelIterator<Item = Result<T, Vec<Diagnostic>>>,
) -> Result<Vec<T>, Vec<Diagnostic>> {
    let (values, errors): (Vec<_>, Vec<_>) =
        results.partition_map(|result| result.map_or_else(rayon::iter::Either::Right, rayon::iter::Either::Left));
    if errors.is_empty() { Ok(values) } else { Err(errors.concat()) }
}

fn weave_program(
    program: &Program<'_>,
    strategy: &dyn Strategy,
    changed: &FxHashSet<Text>,
    explain: bool,
) -> Result<Rewritten, Vec<Diagnostic>> {
    let context = &Context::new(program, strategy);
    let flattener = &Flattener::new(context);
    let weaver = &Weaver { context, flattener, explain };
    let classes: Vec<_> = program
        .classes
        .par_iter()
        .filter(|class| changed.contains(&class.name) || program.needs_rewriting(class))
        .collect();
    let mut drafts = gather(classes.par_iter().map(|class| Draft::new(weaver, class)))?;
    let reports = weave_parts(weaver, &mut drafts)?;
    add_leads(context, &mut drafts)?;
    let mut warnings: Vec<_> = drafts.iter_mut().flat_map(|draft| draft.warnings.drain(..)).collect();
    // A method is woven in several forms.
    warnings.sort();
    warnings.dedup_by(|a, b| a.subject == b.subject);

    let mut helpers = FxHashMap::<_, Vec<Helper>>::default();
    context.helpers().into_iter().for_each(|helper| helpers.entry(helper.class().clone()).or_default().push(helper));
    let encode = |mut draft: Draft<'_>| {
        let class = draft.original().clone();
        let generate = |helper: &Helper| helper.generate(flattener).map_err(|error| vec![unweavable(&class, error)]);
        let mut generated = helpers.get(&class).into_iter().flatten().map(generate).collect::<Result<Vec<_>, _>>()?;
        // They were asked for in no fixed order.
        generated.sort_by_key(|(helper, _)| (helper.method.name.clone(), helper.method.descriptor.clone()));
        generated.into_iter().for_each(|(helper, sources)| draft.add_helper(helper, sources));
        draft.encode().map_err(|error| vec![error])
    };
    let mut classes: Vec<_> = gather(drafts.into_par_iter().map(encode))?.into_iter().flatten().collect();
    classes.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(Rewritten { classes, reports, warnings })
}
