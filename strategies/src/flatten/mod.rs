//! Turns a chain of interruptible calls into one method, so that a switch passes through one frame.
//!
//! Frames in a body here speak of every local from their first one up, so temporaries need no mention.

mod budget;
mod choose;
mod expand;
mod hoist;
mod inline;
mod portable;

use std::{
    cmp::Reverse,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use analyzer::{ClassRef, FlowError, MethodRef, Origin, Position, Slots};
pub(crate) use budget::Budget;
use classfile::{Body, Insn, InvokeKind, Member, Method, MethodAccessFlags, Op, descriptor};
pub(crate) use hoist::Shape;
use indexmap::IndexSet;
use inline::Inliner;
pub use portable::Obstacle;
use portable::Portability;
pub(crate) use portable::may_initialise;
use rustc_hash::FxHashMap;

use crate::{
    Optimisations,
    code::is_yield,
    context::Context,
    normalise::normalise,
    report::CallReport,
    source::{Level, called_part},
    split::{Part, Whole},
};

/// The most that a method inlined into itself may weigh.
const MAX_UNROLLED_WEIGHT: usize = 2400;
/// Each level saves fewer frames than the last, and keeps more values in one.
const MAX_UNROLLINGS: usize = 3;
/// About what saving, restoring and dispatching add for one yield point.
const YIELD_POINT_WEIGHT: usize = 30;

/// An interruptible method after flattening.
pub(crate) struct Flat {
    pub body: Body,
    pub shape: Shape,
    /// The source's frames at the yield, if that is hoisted.
    pub hoisted_levels: Vec<Level>,
    /// The class that `this` is assumed to have.
    pub exact: Option<ClassRef>,
    pub calls: Vec<CallReport>,
    /// The classes that this code has been copied from or relies on.
    pub sources: IndexSet<ClassRef>,
    /// Whether knowing the class of `this` would bind more calls.
    depends_on_class: bool,
    weight: usize,
    portability: OnceLock<Option<Portability>>,
}

/// The method that code is being inlined into.
pub(crate) struct Host<'a> {
    pub class: &'a ClassRef,
    pub method: &'a Method,
    pub exact: Option<&'a ClassRef>,
    /// Its place in the call graph. Members of its group are not inlined.
    pub position: Option<Position>,
    pub budget: Budget,
    /// The method itself, if it is to be inlined where it calls itself.
    pub unrolled: Option<(&'a MethodRef, &'a Arc<Flat>)>,
}

/// A call that is being considered.
struct Site<'a> {
    op: &'a Op,
    kind: InvokeKind,
    member: &'a Member,
    resolved: MethodRef,
    /// `None` for a static call.
    receiver: Option<Origin>,
    /// Whether other operands wait below the call's own.
    has_operands_below: bool,
}

type Variant = (MethodRef, Option<ClassRef>);

pub(crate) struct Flattener<'a> {
    pub context: &'a Context<'a>,
    done: Mutex<FxHashMap<Variant, Result<Arc<Flat>, FlowError>>>,
}

/// An estimate of the size of the state machine. `callees` has the interruptible method that each instruction calls.
fn weight(body: &Body, callees: &[Option<MethodRef>]) -> usize {
    let points = body.code.iter().zip(callees).filter(|(op, callee)| is_yield(&op.insn) || callee.is_some());
    body.max_size() + YIELD_POINT_WEIGHT * points.count()
}

impl<'a> Flattener<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self { context, done: Mutex::default() }
    }

    /// An interruptible input method that has code, flattened for objects of the class `exact` if that helps.
    pub fn flat(&self, method: &MethodRef, exact: Option<&ClassRef>) -> Result<Arc<Flat>, FlowError> {
        if exact.is_some() {
            let general = self.flat(method, None)?;
            if !general.depends_on_class {
                return Ok(general);
            }
        }
        let key = (method.clone(), exact.cloned());
        if let Some(done) = self.done.lock().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return done.clone();
        }
        let flat = self.flat_within(method, exact, Budget::DEFAULT).map(Arc::new);
        self.done.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert(flat).clone()
    }

    /// The same with another budget, and not shared.
    pub fn flat_within(&self, method: &MethodRef, exact: Option<&ClassRef>, budget: Budget) -> Result<Flat, FlowError> {
        let context = self.context;
        let position = context.position(method);
        let host = Host { class: &method.class, method, exact, position, budget, unrolled: None };
        let whole = Whole { context, method, declaration: method, exact, operands_below: 0, max_weight: budget.own };
        let body = whole.split(normalise(context, method)?)?;
        let unrolls = context.uses(Optimisations::UNROLL)
            && position.is_some_and(|at| at.recursive)
            && !context.program.never_yields(method);
        if !unrolls {
            return self.flatten(&host, body);
        }
        let mut flat = self.flatten(&host, body.clone())?;
        let calls_itself = flat.calls.iter().filter(|call| call.callee == method.to_string()).count();
        let own_weight = flat.weight;
        // A chain of single calls gains nothing: it only gets more states to choose from.
        for _ in (0..MAX_UNROLLINGS).filter(|_| calls_itself > 1) {
            if own_weight + flat.weight * calls_itself > MAX_UNROLLED_WEIGHT.min(budget.total) {
                break;
            }
            flat = self.flatten(&Host { unrolled: Some((method, &Arc::new(flat))), ..host }, body.clone())?;
        }
        Ok(flat)
    }

    pub fn flat_part(&self, part: &Part, budget: Budget) -> Result<Flat, FlowError> {
        let (context, method, declaration, exact) =
            (self.context, &part.method, &part.declaration, part.exact.as_ref());
        let position = context.position(method);
        let operands_below = part.operands_below;
        let whole = Whole { context, method, declaration, exact, operands_below, max_weight: budget.own };
        let body = whole.split(part.body.clone())?;
        self.flatten(&Host { class: &method.class, method: declaration, exact, position, budget, unrolled: None }, body)
    }

    /// Flattens a normalised body.
    pub fn flatten(&self, host: &Host<'_>, body: Body) -> Result<Flat, FlowError> {
        let context = self.context;
        let callees: Vec<_> = body.code.iter().map(|op| context.interruptible_callee(&body, op)).collect();
        let mut flat = Flat {
            weight: weight(&body, &callees),
            body: Body::default(),
            shape: Shape::General,
            hoisted_levels: Vec::new(),
            exact: host.exact.cloned(),
            calls: Vec::new(),
            sources: host.exact.into_iter().cloned().collect(),
            depends_on_class: body
                .code
                .iter()
                .filter_map(|op| called_part(&body, op))
                .any(|part| part.depends_on_class),
            portability: OnceLock::new(),
        };
        flat.body = if callees.iter().all(Option::is_none) {
            body
        } else {
            self.replace_calls(host, &body, &callees, &mut flat)?
        };
        // A hoisted body is public, and the JVM loads the classes in public signatures to find `main`.
        let mut types =
            descriptor::parameters(&host.method.descriptor).chain([descriptor::result(&host.method.descriptor)]);
        let can_be_public = host.method.access.contains(MethodAccessFlags::PUBLIC)
            || !types.any(|value| context.may_be_absent(host.class, value));
        if context.uses(Optimisations::HOIST) && can_be_public {
            (flat.shape, flat.hoisted_levels) = hoist::shape(context, host.method, &flat.body)?;
        }
        Ok(flat)
    }

    fn replace_calls(
        &self,
        host: &Host<'_>,
        body: &Body,
        callees: &[Option<MethodRef>],
        flat: &mut Flat,
    ) -> Result<Body, FlowError> {
        let is_site = |index: usize| callees[index].is_some() && called_part(body, &body.code[index]).is_none();
        let states = self.context.origins(host.method, body, is_site)?;
        let site = |&(index, ref state): &'_ (usize, Slots<Origin>)| {
            Some((index, Site::new(&body.code[index], callees[index].clone()?, state)?))
        };
        let mut sites: Vec<_> = states.iter().filter_map(site).collect();
        // The budget goes first to the calls in the deepest loops.
        let depths = loop_depths(body);
        sites.sort_by_key(|(index, _)| Reverse(depths[*index]));
        let choices: FxHashMap<_, _> =
            sites.iter().map(|(index, site)| (*index, (site, self.choose(host, site, flat)))).collect();

        let mut inliner = Inliner::new(self.context, host, body);
        for (index, op) in body.code.iter().enumerate() {
            match choices.get(&index) {
                Some((site, choice)) => {
                    flat.calls.push(CallReport {
                        line: op.line,
                        callee: site.resolved.to_string(),
                        outcome: choice.outcome(),
                    });
                    self.expand(host, site, choice, &mut inliner);
                }
                None => inliner.body.code.push(op.clone()),
            }
        }
        Ok(inliner.body)
    }
}

/// For each instruction, the number of loops around it.
fn loop_depths(body: &Body) -> Vec<i32> {
    let positions = body.label_positions();
    // A loop reaches from a label to the last jump back to it.
    let jumps =
        body.code.iter().enumerate().flat_map(|(index, op)| op.insn.targets().map(move |target| (target, index)));
    let loops: FxHashMap<_, _> =
        jumps.map(|(target, index)| (positions[target.0 as usize], index)).filter(|(start, end)| start < end).collect();
    let mut changes = vec![0; body.code.len()];
    for (start, end) in loops {
        changes[start] += 1;
        changes[end] -= 1;
    }
    changes
        .iter()
        .scan(0, |depth, change| {
            *depth += change;
            Some(*depth)
        })
        .collect()
}

impl<'a> Site<'a> {
    fn new(op: &'a Op, resolved: MethodRef, state: &Slots<Origin>) -> Option<Self> {
        let Insn::Invoke(kind, member) = &op.insn else { return None };
        let has_receiver = *kind != InvokeKind::Static;
        let below = state.stack.len() - usize::from(has_receiver) - descriptor::parameters(&member.descriptor).count();
        let receiver = has_receiver.then(|| state.stack[below].clone());
        Some(Self { op, kind: *kind, member, resolved, receiver, has_operands_below: below > 0 })
    }

    fn is_on_this(&self) -> bool {
        self.receiver.as_ref().is_some_and(Origin::is_this)
    }
}
