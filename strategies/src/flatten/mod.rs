//! Turns a chain of interruptible calls into one method, so that a switch passes through one frame.
//!
//! Frames in a body here speak of every local from their first one up, so temporaries need no mention.

mod hoist;
mod inline;
mod portable;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use analyzer::{Call, ClassRef, FlowError, MethodRef, Origin, Slots, Source, origins};
use classfile::{Body, Insn, InvokeKind, Member, Method, Op, descriptor};
pub(crate) use hoist::{Helper, Shape};
use indexmap::IndexSet;
use inline::Inliner;
pub use portable::Obstacle;
pub(crate) use portable::may_initialise;
use portable::{Portability, portability};
use rustc_hash::FxHashMap;

use crate::{
    Optimisations,
    context::Context,
    generate::executor::replace_steps,
    normalise::normalise,
    report::{CallOutcome, CallReport},
    runtime::{is_yield, yield_marker},
};

/// Flattening recurses into callees, so it stops where the chain below is longer than this.
const MAX_HEIGHT: usize = 64;
/// The most classes that one call is tested for.
const MAX_GUARDS: usize = 2;
/// The largest callee to inline, in the bytes of [`weight`].
const MAX_CALLEE_WEIGHT: usize = 1200;
/// Leaves room under HotSpot's limit for compiling a method.
pub(crate) const DEFAULT_BUDGET: usize = 5000;
/// About what saving, restoring and dispatching add for one yield point.
const YIELD_POINT_WEIGHT: usize = 30;

/// An interruptible method after flattening.
pub(crate) struct Flat {
    pub body: Body,
    pub shape: Shape,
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
    /// Its group in the call graph. Members of that are not inlined.
    pub group: Option<usize>,
    /// The weight up to which it may grow.
    pub budget: usize,
}

/// What can replace a call.
enum Expansion {
    /// A call of the hoisted body, and a yield.
    Hoist(MethodRef, Arc<Flat>),
    /// The callee's code.
    Inline(MethodRef, Arc<Flat>),
}

/// A call that is being considered.
struct Site<'a> {
    op: &'a Op,
    kind: InvokeKind,
    member: &'a Member,
    /// `None` for a static call.
    receiver: Option<&'a Origin>,
    /// Whether other operands wait below the call's own.
    has_operands_below: bool,
}

type Variant = (MethodRef, Option<ClassRef>);

pub(crate) struct Flattener<'a> {
    context: &'a Context<'a>,
    done: Mutex<FxHashMap<Variant, Result<Arc<Flat>, FlowError>>>,
    helpers: Mutex<IndexSet<Helper>>,
}

fn weight(context: &Context<'_>, body: &Body) -> usize {
    let suspends = |insn: &Insn| {
        is_yield(insn)
            || matches!(insn, Insn::Invoke(_, member) if matches!(context.program.call(member), Ok(Call::Interruptible(_))))
    };
    body.max_size() + YIELD_POINT_WEIGHT * body.code.iter().filter(|op| suspends(&op.insn)).count()
}

impl<'a> Flattener<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self { context, done: Mutex::default(), helpers: Mutex::default() }
    }

    /// The plain methods that flattened code calls.
    pub fn helpers(&self) -> Vec<Helper> {
        self.helpers.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    pub fn require(&self, helper: Helper) {
        self.helpers.lock().unwrap_or_else(PoisonError::into_inner).insert(helper);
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
        let flat = self.flat_within(method, exact, DEFAULT_BUDGET).map(Arc::new);
        self.done.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert(flat).clone()
    }

    /// The same with another budget, and not shared.
    pub fn flat_within(&self, method: &MethodRef, exact: Option<&ClassRef>, budget: usize) -> Result<Flat, FlowError> {
        let context = self.context;
        let mut body = context.program.body(method).map(|body| Body::clone(body)).unwrap_or_default();
        context.strategy.before_weaving(method, &mut body);
        replace_steps(context, method, &mut body);
        let group = context.position(method).map(|position| position.group);
        self.flatten(&Host { class: &method.class, method, exact, group, budget }, normalise(context, method, body)?)
    }

    /// Flattens a normalised body.
    pub fn flatten(&self, host: &Host<'_>, body: Body) -> Result<Flat, FlowError> {
        let context = self.context;
        let resolved = |op: &Op| match &op.insn {
            Insn::Invoke(_, member) if let Ok(Call::Interruptible(method)) = context.program.call(member) => {
                Some(method)
            }
            _ => None,
        };
        let callees: Vec<_> = body.code.iter().map(resolved).collect();
        let mut flat = Flat {
            weight: weight(context, &body),
            body: Body::default(),
            shape: Shape::General,
            exact: host.exact.cloned(),
            calls: Vec::new(),
            sources: host.exact.into_iter().cloned().collect(),
            depends_on_class: false,
            portability: OnceLock::new(),
        };
        flat.body = if callees.iter().all(Option::is_none) {
            body
        } else {
            let is_final = |field: &Member| context.is_final(field);
            let states: FxHashMap<_, _> =
                origins(host.method, &body, &is_final)?.states(|index| callees[index].is_some())?.into_iter().collect();
            let mut inliner = Inliner::new(context, host, &body);
            for (index, op) in body.code.iter().enumerate() {
                match (&op.insn, &callees[index], states.get(&index)) {
                    (Insn::Invoke(kind, member), Some(callee), Some(state)) => {
                        let outcome =
                            self.call(host, &Site::new(op, *kind, member, state), callee, &mut inliner, &mut flat);
                        flat.calls.push(CallReport { line: op.line, callee: callee.to_string(), outcome });
                    }
                    _ => inliner.body.code.push(op.clone()),
                }
            }
            inliner.body
        };
        if context.uses(Optimisations::HOIST) {
            flat.shape = hoist::shape(context, &flat.body)?;
        }
        Ok(flat)
    }

    /// Emits a call, or what replaces it.
    fn call(
        &self,
        host: &Host<'_>,
        site: &Site<'_>,
        resolved: &MethodRef,
        inliner: &mut Inliner<'_>,
        flat: &mut Flat,
    ) -> CallOutcome {
        let context = self.context;
        let bound = context.hierarchy.bound_target(host.class, site.kind, site.member, resolved);
        if let Some(target) = bound.as_ref().filter(|target| context.program.never_yields(target)) {
            flat.sources.insert(target.class.clone());
            inliner.body.code.push(site.op.with(Helper::Body(target.clone(), None).call_through(site.member)));
            return CallOutcome::NeverYields;
        }
        let on_this = site.receiver.is_some_and(Origin::is_this);
        let devirtualises = context.uses(Optimisations::DEVIRTUALISE);
        flat.depends_on_class |= devirtualises && on_this && bound.is_none();
        let known_class = host.exact.filter(|_| on_this && devirtualises);
        // Each candidate is a class to test for, if any, with the method that it runs and the receiver's class.
        let candidates = match (bound, known_class) {
            (Some(target), _) => Ok(vec![(None, Some(target), known_class)]),
            (None, Some(class)) if context.hierarchy.can_name(host.class, &class.name) => {
                Ok(vec![(None, context.hierarchy.select(class, resolved), known_class)])
            }
            (None, _) => self.likely_classes(host, site, on_this).map(|classes| {
                classes
                    .iter()
                    .map(|class| (Some(class), context.hierarchy.select(class, resolved), Some(class)))
                    .collect()
            }),
        };
        let mut obstacle = candidates.as_ref().err().cloned();
        let mut expansions = Vec::new();
        for (guard, target, class) in candidates.unwrap_or_default() {
            match target.ok_or(Obstacle::Virtual).and_then(|target| self.expansion(host, site, target, class, flat)) {
                Ok(expansion) => expansions.push((guard, class, expansion)),
                Err(found) => obstacle = Some(found),
            }
        }
        let Some((first_guard, _, first)) = expansions.first() else {
            inliner.body.code.push(site.op.clone());
            return CallOutcome::Kept(obstacle.unwrap_or(Obstacle::Virtual));
        };
        let guarded = first_guard.is_some();
        let outcome = match first {
            Expansion::Hoist(..) => CallOutcome::Hoisted { guarded },
            Expansion::Inline(..) => CallOutcome::Inlined { guarded },
        };
        flat.sources.extend(expansions.iter().filter_map(|(guard, ..)| guard.cloned()));
        self.expand(host, site, &expansions, inliner);
        outcome
    }

    /// The few classes that the receiver can have, as far as the input shows.
    fn likely_classes(&self, host: &Host<'_>, site: &Site<'_>, on_this: bool) -> Result<&'a [ClassRef], Obstacle> {
        let context = self.context;
        let owner = if on_this { Some(host.class.clone()) } else { context.hierarchy.class(&site.member.owner).ok() };
        let classes = owner
            .filter(|_| context.uses(Optimisations::DEVIRTUALISE))
            .map(|owner| context.concrete_subclasses(&owner));
        let can_test = |classes: &&[ClassRef]| {
            classes.len() <= MAX_GUARDS
                && classes.iter().all(|class| context.hierarchy.can_name(host.class, &class.name))
        };
        classes.filter(can_test).ok_or(Obstacle::Virtual)
    }

    fn expansion(
        &self,
        host: &Host<'_>,
        site: &Site<'_>,
        target: MethodRef,
        class: Option<&ClassRef>,
        flat: &mut Flat,
    ) -> Result<Expansion, Obstacle> {
        let context = self.context;
        if !context.uses(Optimisations::HOIST) && !context.uses(Optimisations::FLATTEN) {
            return Err(Obstacle::SwitchedOff);
        }
        if target.class.loaded.source != Source::Input {
            return Err(Obstacle::Library);
        }
        let position =
            context.position(&target).filter(|_| context.program.body(&target).is_some()).ok_or(Obstacle::Virtual)?;
        if position.recursive || Some(position.group) == host.group {
            return Err(Obstacle::Recursive);
        }
        if position.height > MAX_HEIGHT {
            return Err(Obstacle::TooDeep);
        }
        // If the callee cannot be analysed, that is reported for the callee.
        let callee = self.flat(&target, class).map_err(|_| Obstacle::Unusual)?;
        flat.depends_on_class |= callee.depends_on_class && site.receiver.is_some_and(Origin::is_this);
        let hoistable = callee.shape != Shape::General || context.program.never_yields(&target);
        let inlinable = || {
            if !context.uses(Optimisations::FLATTEN) {
                return Err(Obstacle::SwitchedOff);
            }
            if callee.weight > MAX_CALLEE_WEIGHT || flat.weight + callee.weight > host.budget {
                return Err(Obstacle::TooLarge);
            }
            let facts = callee.portability.get_or_init(|| portability(context, &target, &callee.body));
            facts.as_ref().ok_or(Obstacle::Unusual)?.permits(
                context,
                host.class,
                &target,
                &callee.body,
                site.has_operands_below,
            )
        };
        flat.sources.insert(target.class.clone());
        if hoistable && (callee.shape != Shape::YieldsFirst || inlinable().is_err()) {
            flat.weight += YIELD_POINT_WEIGHT / 2;
            return Ok(Expansion::Hoist(target, callee));
        }
        inlinable()?;
        flat.weight += callee.weight;
        Ok(Expansion::Inline(target, callee))
    }

    /// Emits the expansions, each behind its guard if it has one, and then the call itself for any other class.
    fn expand(
        &self,
        host: &Host<'_>,
        site: &Site<'_>,
        expansions: &[(Option<&ClassRef>, Option<&ClassRef>, Expansion)],
        inliner: &mut Inliner<'_>,
    ) {
        let context = self.context;
        let hoisted = |target: &MethodRef, callee: &Flat| {
            let exact = callee.exact.clone().filter(|_| !context.program.never_yields(target));
            let helper = Helper::Body(target.clone(), exact);
            self.require(helper.clone());
            helper
        };
        let owner_declares = |target: &MethodRef| {
            context
                .hierarchy
                .class(&site.member.owner)
                .is_ok_and(|owner| context.hierarchy.is_subtype(&owner, &target.class.name))
        };
        // The usual case leaves the arguments on the stack.
        if let [(None, _, Expansion::Hoist(target, callee))] = expansions
            && callee.shape != Shape::YieldsFirst
            && owner_declares(target)
        {
            inliner.emit(site.op, [hoisted(target, callee).call_through(site.member)]);
            return inliner.emit(site.op, (callee.shape == Shape::YieldsLast).then(yield_marker));
        }

        let arguments = inliner.take_arguments(site);
        let end = inliner.body.new_label();
        for (guard, class, expansion) in expansions {
            let (Expansion::Hoist(target, callee) | Expansion::Inline(target, callee)) = expansion;
            let otherwise = inliner.body.new_label();
            match guard {
                Some(class) => inliner.test_class(site.op, &arguments, class, otherwise),
                None => inliner.check_receiver(site, &arguments),
            }
            if target.is_static() && may_initialise(context, host.class, &target.class) {
                let helper = Helper::Initialise(target.class.clone());
                inliner.emit(site.op, [helper.call_through(site.member)]);
                self.require(helper);
            }
            let cast = class.filter(|_| !owner_declares(target));
            match expansion {
                Expansion::Inline(..) => inliner.inline(site.op, target, &callee.body, &arguments, cast, end),
                Expansion::Hoist(..) => {
                    let through = cast.map_or_else(
                        || Arc::new(site.member.clone()),
                        |class| class.member(&target.name, &target.descriptor),
                    );
                    inliner.emit(site.op, (callee.shape == Shape::YieldsFirst).then(yield_marker));
                    inliner.emit(site.op, arguments.loads(cast));
                    inliner.emit(site.op, [hoisted(target, callee).call_through(&through)]);
                    inliner.emit(site.op, (callee.shape == Shape::YieldsLast).then(yield_marker));
                    inliner.emit(site.op, [Insn::Goto(end)]);
                }
            }
            inliner.emit(site.op, [Insn::Label(otherwise)]);
        }
        if expansions[0].0.is_some() {
            inliner.emit(site.op, arguments.loads(None).chain([site.op.insn.clone()]));
        }
        inliner.join(site, end);
    }
}

impl<'a> Site<'a> {
    fn new(op: &'a Op, kind: InvokeKind, member: &'a Member, state: &'a Slots<Origin>) -> Self {
        let has_receiver = kind != InvokeKind::Static;
        let below = state.stack.len() - usize::from(has_receiver) - descriptor::parameters(&member.descriptor).count();
        Self { op, kind, member, receiver: has_receiver.then(|| &state.stack[below]), has_operands_below: below > 0 }
    }
}
