//! Moves regions of a large method into interruptible methods of their own, so that HotSpot compiles them all.
//!
//! The cases of a switch go first, in pages. Then any run of statements does.

mod exits;
mod facts;
mod outline;
mod part;
mod prepare;
mod region;

use std::hash::{Hash, Hasher};

use analyzer::{ClassRef, FlowError, MethodRef};
use classfile::{Body, Insn, Method, Op};
use facts::Facts;
use prepare::{forget_dead_locals, merge_handlers, share_returns};
use region::Region;

use crate::{Optimisations, code::is_yield, context::Context, weave::close_frames};

/// In the name of every part.
const PART: &str = "$part$";
/// How many ends to try for a region, each at half the weight of the one before.
const MAX_TRIES: usize = 4;
/// Each round makes the method lighter. Nested switches and long code take one each.
const MAX_ROUNDS: usize = 8;

/// A region of a method, as a method of its own.
#[derive(Debug)]
pub(crate) struct Part {
    /// The source's method.
    pub method: MethodRef,
    /// The class that `this` is assumed to have.
    pub exact: Option<ClassRef>,
    /// Whether knowing that class may bind more calls.
    pub depends_on_class: bool,
    /// How many of the source's operands wait in its callers.
    pub operands_below: u16,
    /// As it would be in the source.
    pub declaration: Method,
    /// Normalised.
    pub body: Body,
}

impl Part {
    pub fn is_named(name: &str) -> bool {
        name.contains(PART)
    }
}

impl PartialEq for Part {
    fn eq(&self, other: &Self) -> bool {
        (&self.method.class, &self.declaration.name) == (&other.method.class, &other.declaration.name)
    }
}

impl Eq for Part {}

impl Hash for Part {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.declaration.name.hash(state);
    }
}

/// What is being split.
pub(crate) struct Whole<'a> {
    pub context: &'a Context<'a>,
    pub method: &'a MethodRef,
    /// That of `method`, or of the part that is split further.
    pub declaration: &'a Method,
    pub exact: Option<&'a ClassRef>,
    /// How many of the source's operands wait in its callers.
    pub operands_below: u16,
    /// The most that what remains may weigh. A part gets half, which leaves room for inlining.
    pub max_weight: usize,
}

/// About what an instruction adds to the size of the largest method that is made from it, if so many values are live.
fn weight(context: &Context<'_>, body: &Body, op: &Op, live: usize) -> usize {
    // Values that have not changed are not saved again, so only a few count.
    let values = 13 * live.min(4);
    op.insn.max_size()
        + match &op.insn {
            insn if is_yield(insn) => 20 + values,
            _ if context.interruptible_callee(body, op).is_some() => 45 + values,
            _ => 0,
        }
}

impl Whole<'_> {
    /// The normalised `body`, with calls of parts in place of some regions if it is too large.
    pub fn split(&self, mut body: Body) -> Result<Body, FlowError> {
        let most_live = usize::from(body.max_locals) + usize::from(body.max_stack);
        let bound: usize = body.code.iter().map(|op| weight(self.context, &body, op, most_live)).sum();
        let context = self.context;
        let stays_whole = context.asks_for_caller(self.method) || context.program.never_yields(self.method);
        if bound <= self.max_weight || stays_whole || !context.uses(Optimisations::OUTLINE) {
            return Ok(body);
        }
        merge_handlers(&mut body);
        share_returns(self.declaration, &mut body);
        let mut parts = 0;
        for _ in 0..MAX_ROUNDS {
            close_frames(&mut body);
            forget_dead_locals(self.declaration, &mut body);
            let facts = Facts::of(self, &body)?;
            let total = facts.weight(0..body.code.len());
            if total <= self.max_weight {
                break;
            }
            let mut regions = self.choose_regions(&facts, total);
            // A part that is all of a part would have to be split in its turn, for ever.
            let may_take_all = parts == 0 && !Part::is_named(&self.declaration.name);
            regions.retain(|region| may_take_all || facts.weight(region.range.clone()) < total - total / 16);
            if regions.is_empty() {
                break;
            }
            body = outline::outline(self, &facts, &regions, &mut parts);
        }
        Ok(body)
    }

    /// Regions that need no further split, unless there would be too many calls of those.
    fn choose_regions(&self, facts: &Facts<'_>, total: usize) -> Vec<Region> {
        let mut heaviest = self.max_weight / 2;
        loop {
            let mut regions = self.pages(facts, total, heaviest);
            if regions.is_empty() {
                regions = self.regions(facts, &facts.statement_starts(), None, heaviest);
            }
            let calls: usize = regions.iter().map(Region::call_weight).sum();
            if calls <= self.max_weight / 2 || heaviest >= total / 3 {
                return regions;
            }
            heaviest = (heaviest * 4).min(total / 3);
        }
    }

    /// Runs of cases of the switch that covers most of the method, if one covers much.
    fn pages(&self, facts: &Facts<'_>, total: usize, heaviest: usize) -> Vec<Region> {
        let case_starts = |(index, op): (usize, &Op)| {
            let Insn::Switch(_) = op.insn else { return None };
            let mut starts: Vec<_> =
                op.insn.targets().map(|target| facts.position(target)).filter(|&start| start > index).collect();
            starts.sort_unstable();
            starts.dedup();
            Some((facts.weight(*starts.first()?..*starts.last()?), index, starts))
        };
        match facts.body.code.iter().enumerate().filter_map(case_starts).max_by_key(|(weight, ..)| *weight) {
            Some((weight, index, starts)) if weight > total / 3 => self.regions(facts, &starts, Some(index), heaviest),
            _ => Vec::new(),
        }
    }

    /// Regions that start and end at `cuts`, each up to `heaviest`. `switch` leads into them.
    fn regions(&self, facts: &Facts<'_>, cuts: &[usize], switch: Option<usize>, heaviest: usize) -> Vec<Region> {
        let mut regions = Vec::new();
        let mut rest = cuts;
        while let [start, ends @ ..] = rest
            && !ends.is_empty()
        {
            let candidate = |tries: usize| {
                let fitting = ends.partition_point(|&end| facts.weight(*start..end) <= heaviest >> tries).max(1);
                Some((fitting, Region::of(self, facts, *start..ends[fitting - 1], switch)?))
            };
            let found = (0..MAX_TRIES).find_map(candidate);
            rest = &rest[found.as_ref().map_or(1, |(taken, _)| *taken)..];
            regions.extend(found.map(|(_, region)| region).filter(|region| region.saves_weight(facts)));
        }
        regions
    }
}
