//! What lives across each yield point.

use std::{mem, sync::Arc};

use analyzer::{ClassRef, FlowError, Liveness, MethodRef, Origin, Recipe, Slot, Slots, types};
use classfile::{Body, Constant, Insn, InvokeKind, Kind, Member, MemberRef, Method, Opcode, Type, descriptor};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::{
    StateStore,
    allocate::assign_homes,
    close_frames,
    homes::Storage,
    releases::{Releases, find_releases},
};
use crate::{
    Optimisations,
    code::{is_yield, spill_arguments},
    context::Context,
    generate::overrides::{PlainTest, can_be_mocked},
    source::{Level, called_part, frames, places_of_point},
    split::Part,
    tidy::drop_unreachable,
};

/// How a value comes back after a yield.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Via {
    Recipe(Recipe),
    /// From this entry of [`Plan::saved`].
    Saved(usize),
}

/// A call that can suspend.
pub(super) struct PointCall {
    pub kind: InvokeKind,
    pub member: MemberRef,
    pub resolved: MethodRef,
    /// Present if the callee is only a part of `resolved`.
    pub part: Option<Arc<Part>>,
    /// `None` if the callee is static, or resumes itself.
    pub receiver: Option<Via>,
    /// Whether the trampoline is sure to have run the callee to its end when this point is resumed.
    pub always_climbs: bool,
    /// Whether the method returns the callee's result and does nothing else.
    pub is_tail: bool,
    /// Present if the receiver may have an override that was not rewritten.
    pub plain_test: Option<PlainTest>,
}

/// A yield, or a call that can suspend.
pub(super) struct Point {
    /// Its place in the code.
    pub index: usize,
    pub call: Option<PointCall>,
    /// The locals, and the operands below the call's own.
    pub types: Slots<Type>,
    /// The entries of [`Plan::saved`] to write here.
    pub saves: Vec<usize>,
    /// Those of them that the receiver holds anyway.
    pub held: Vec<usize>,
    /// The locals to set on a resume.
    pub locals: Vec<(u16, Via)>,
    /// Each of the operands.
    pub operands: Vec<Via>,
}

/// All that the copies of one method have to agree on.
pub(crate) struct Plan<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) class: &'a ClassRef,
    pub(super) method: &'a Method,
    /// Present if the method is a part of the source's.
    pub(super) part: Option<&'a Part>,
    pub(super) store: StateStore,
    pub(super) body: Body,
    pub(super) points: Vec<Point>,
    /// Each value that some point saves: the slot that it is taken from, and its type.
    pub(super) saved: IndexSet<(Slot, Type)>,
    pub storage: Storage,
    pub(super) releases: Releases,
}

/// The types and origins before a yield point.
struct Facts {
    index: usize,
    types: Slots<Type>,
    origins: Slots<Origin>,
    /// The locals that a save state needs.
    needed: Vec<u16>,
    /// Whether a save state has `this`. If not, a blank object may stand in for it, whose fields are of no use.
    has_this: bool,
}

impl Facts {
    /// A local with the same value and type as an operand.
    fn local_like(&self, operand: usize) -> Option<u16> {
        let same = |(origin, local): (&Origin, &Type)| {
            *origin == self.origins.stack[operand] && *local == self.types.stack[operand]
        };
        self.origins.locals.iter().zip(&self.types.locals).position(same).map(|slot| slot as u16)
    }
}

impl<'a> Plan<'a> {
    /// Plans `body`, which has the signature of `method` and will be in `class`.
    pub fn new(
        context: &'a Context<'a>,
        class: &'a ClassRef,
        method: &'a Method,
        part: Option<&'a Part>,
        mut body: Body,
        store: StateStore,
    ) -> Result<Self, FlowError> {
        drop_unreachable(&mut body);
        close_frames(&mut body);
        let (points, saved, storage, releases) = Default::default();
        let mut plan = Self { context, class, method, part, store, body, points, saved, storage, releases };
        let mut facts = plan.facts()?;
        if plan.keep_receivers(&facts) {
            close_frames(&mut plan.body);
            facts = plan.facts()?;
        }
        let receiver_local = |facts: &Facts| {
            let operand = plan.receiver_operand(facts)?;
            facts.local_like(operand).filter(|_| plan.recipe(facts, Slot::Stack(operand as u16)).is_none())
        };
        let reads = |facts: &Facts| facts.needed.iter().copied().chain(receiver_local(facts)).collect();
        let reads: FxHashMap<usize, Vec<u16>> = facts.iter().map(|facts| (facts.index, reads(facts))).collect();
        let liveness = Liveness::with_reads(&plan.body, |index| reads.get(&index).into_iter().flatten().copied());
        let positions = plan.body.label_positions();
        plan.points =
            facts.into_iter().map(|facts| plan.point(facts, &liveness, &positions)).collect::<Result<_, _>>()?;
        plan.storage = assign_homes(&plan);
        plan.releases = find_releases(&plan)?;
        Ok(plan)
    }

    /// The number of the point that the instruction at `index` is.
    pub(super) fn point_at(&self, index: usize) -> Option<usize> {
        self.points.binary_search_by_key(&index, |point| point.index).ok()
    }

    /// Whether any of the code is the source's, rather than a way to it.
    pub fn has_source_code(&self) -> bool {
        self.body.code.iter().any(|op| !frames(&self.body, op).is_empty())
    }

    fn callee(&self, index: usize) -> Option<(InvokeKind, &MemberRef, MethodRef)> {
        let op = &self.body.code[index];
        let Insn::Invoke(kind, member) = &op.insn else { return None };
        Some((*kind, member, self.context.interruptible_callee(&self.body, op)?))
    }

    fn facts(&self) -> Result<Vec<Facts>, FlowError> {
        let is_point: Vec<_> = (0..self.body.code.len())
            .map(|index| is_yield(&self.body.code[index].insn) || self.callee(index).is_some())
            .collect();
        let types = types(&self.class.name, self.method, &self.body, self.context.hierarchy)?
            .states(|index| is_point[index])?;
        let origins = self.context.origins(self.method, &self.body, |index| is_point[index])?;
        let facts = |((index, types), (_, origins)): ((usize, Slots<Type>), _)| {
            let places = places_of_point(&self.body, &self.body.code[index]);
            // What a part does not need of its own method's frame waits in its caller.
            let own = places.iter().flat_map(|levels| levels.iter().skip(self.part.is_some().into()));
            let is_usable = |slot: &u16| {
                types
                    .locals
                    .get(usize::from(*slot))
                    .is_some_and(|value| value.kind().is_some() && !value.is_uninitialized())
            };
            let needed = own.flat_map(Level::needed_locals).filter(is_usable).collect();
            let has_this = matches!(self.store, StateStore::Thread(_))
                || places[0].first().is_some_and(|level| level.suspension.needs_receiver);
            Facts { index, types, origins, needed, has_this }
        };
        Ok(types.into_iter().zip(origins).map(facts).collect())
    }

    fn recipe(&self, facts: &Facts, slot: Slot) -> Option<Recipe> {
        let rebuilds =
            |recipe: &Recipe| self.context.uses(Optimisations::REBUILD) && (facts.has_this || !recipe.reads_field());
        match facts.origins.get(slot) {
            _ if *facts.types.get(slot) == Type::Null => Some(Recipe::Constant(Constant::Null)),
            Origin::Known(_, recipe) if recipe.is_this() || rebuilds(recipe) => Some(recipe.clone()),
            _ => None,
        }
    }

    fn part(&self, index: usize) -> Option<&Arc<Part>> {
        called_part(&self.body, &self.body.code[index])
    }

    /// The parts that the method calls.
    pub fn parts(&self) -> impl Iterator<Item = Arc<Part>> {
        self.points.iter().filter_map(|point| point.call.as_ref()?.part.clone())
    }

    fn always_climbs(&self, index: usize) -> bool {
        let target = || {
            let (kind, member, resolved) = self.callee(index).filter(|_| self.part(index).is_none())?;
            self.context.hierarchy.bound_target(self.class, kind, member, &resolved)
        };
        matches!(self.store, StateStore::Trampoline(_))
            && target().is_some_and(|target| self.context.trampolines(&target))
    }

    /// The place on the stack of the receiver that this point has to resume its callee with.
    fn receiver_operand(&self, facts: &Facts) -> Option<usize> {
        let (kind, member, _) = self.callee(facts.index)?;
        let needed = kind != InvokeKind::Static && !self.always_climbs(facts.index);
        needed.then(|| facts.types.stack.len() - 1 - descriptor::parameters(&member.descriptor).count())
    }

    /// A call consumes its receiver. Copies each one that would be lost to a local, and tells whether there was any.
    fn keep_receivers(&mut self, facts: &[Facts]) -> bool {
        let is_lost = |facts: &&Facts| {
            self.receiver_operand(facts).is_some_and(|operand| {
                self.recipe(facts, Slot::Stack(operand as u16)).is_none() && facts.local_like(operand).is_none()
            })
        };
        let lost: Vec<_> = facts.iter().filter(is_lost).map(|facts| facts.index).collect();
        let receiver_slot = self.body.max_locals;
        for (index, op) in mem::take(&mut self.body.code).into_iter().enumerate() {
            if let (Insn::Invoke(_, member), Ok(_)) = (&op.insn, lost.binary_search(&index)) {
                let body = &mut self.body;
                body.max_locals = body.max_locals.max(receiver_slot.saturating_add(1));
                let (stores, loads) = spill_arguments(body, &member.descriptor, receiver_slot.saturating_add(1));
                let copy = [Insn::Plain(Opcode::Dup), Insn::Store(Kind::Reference, receiver_slot)];
                body.code.extend(stores.into_iter().chain(copy).chain(loads).map(|insn| op.with(insn)));
            }
            self.body.code.push(op);
        }
        !lost.is_empty()
    }

    fn point(&mut self, facts: Facts, liveness: &Liveness, positions: &[usize]) -> Result<Point, FlowError> {
        let index = facts.index;
        let context = self.context;
        let receiver = self.receiver_operand(&facts);
        let below = facts.types.stack.len() - analyzer::effect(&self.body.code[index].insn).0;
        let (mut saves, mut held) = (Vec::new(), Vec::new());
        let mut known: FxHashMap<(&Origin, &Type), usize> = FxHashMap::default();
        let mut saved = mem::take(&mut self.saved);
        let mut via = |slot: Slot| {
            let (origin, value) = (facts.origins.get(slot), facts.types.get(slot));
            if let Some(recipe) = self.recipe(&facts, slot) {
                return Via::Recipe(recipe);
            }
            if let Some(&alias) = known.get(&(origin, value)).filter(|_| context.uses(Optimisations::ALIASES)) {
                return Via::Saved(alias);
            }
            let (key, _) = saved.insert_full((slot, value.clone()));
            known.insert((origin, value), key);
            if !saves.contains(&key) {
                saves.push(key);
                held.extend(origin.is_held().then_some(key));
            }
            Via::Saved(key)
        };

        // Before the call, liveness also covers what its handlers read.
        let is_needed = |slot: u16| liveness.is_live(index, slot) || !context.uses(Optimisations::LIVENESS);
        let slots =
            (0..u16::MAX).zip(&facts.types.locals).filter(|(slot, value)| value.kind().is_some() && is_needed(*slot));
        let locals: Vec<_> = slots
            .filter(|(slot, value)| liveness.is_live(index, *slot) || !value.is_uninitialized())
            .map(|(slot, _)| (slot, via(Slot::Local(slot))))
            .collect();
        let operands: Vec<_> = (0..below as u16).map(|depth| via(Slot::Stack(depth))).collect();
        let receiver_type = receiver.map(|operand| facts.types.stack[operand].clone());
        let receiver =
            receiver.map(|operand| via(facts.local_like(operand).map_or(Slot::Stack(operand as u16), Slot::Local)));
        self.saved = saved;
        if saves.iter().any(|&key| self.saved[key].1.is_uninitialized() || self.saved[key].1 == Type::Top) {
            let op = &self.body.code[index];
            return Err(FlowError {
                line: op.line,
                insn: op.insn.to_string(),
                cause: "an unusable value waits across a yield".into(),
            });
        }

        let is_on_this = matches!(&receiver, Some(Via::Recipe(recipe)) if recipe.is_this());
        let call = self.callee(index).map(|(kind, member, resolved)| PointCall {
            kind,
            always_climbs: self.always_climbs(index),
            part: self.part(index).cloned(),
            is_tail: below == 0 && self.returns_result(index, member, positions),
            plain_test: receiver_type
                .filter(|_| self.part(index).is_none())
                .and_then(|receiver| self.plain_test(kind, member, &resolved, &receiver, is_on_this)),
            member: member.clone(),
            resolved,
            receiver,
        });
        let mut types = facts.types;
        types.stack.truncate(below);
        Ok(Point { index, call, types, saves, held, locals, operands })
    }

    fn plain_test(
        &self,
        kind: InvokeKind,
        member: &Member,
        resolved: &MethodRef,
        receiver: &Type,
        is_on_this: bool,
    ) -> Option<PlainTest> {
        let hierarchy = self.context.hierarchy;
        let Type::Object(receiver) = receiver else { return None };
        if kind == InvokeKind::Special || hierarchy.bound_target(self.class, kind, member, resolved).is_some() {
            return (!is_on_this && can_be_mocked(kind, resolved)).then(|| PlainTest::for_mocks(self.class));
        }
        // To the verifier, a value of an interface may be any object.
        let exact = hierarchy.class(receiver).ok().filter(|class| hierarchy.is_subtype(class, &member.owner));
        Some(PlainTest::new(self.context, self.class, exact.or(hierarchy.class(&member.owner).ok()).as_ref(), resolved))
    }

    /// Whether the call at `index` is followed by a return of its result, perhaps by way of jumps and a local.
    fn returns_result(&self, mut index: usize, callee: &Member, positions: &[usize]) -> bool {
        const MAX_STEPS: usize = 32;
        let result = Kind::of(descriptor::result(&callee.descriptor));
        let unguarded = self.body.code[index].guard.is_none();
        let mut parked = None;
        for _ in 0..MAX_STEPS {
            index += 1;
            match (&self.body.code[index].insn, parked) {
                (Insn::Label(_) | Insn::Frame(_), _) => {}
                (Insn::Goto(target), _) => index = positions[target.0 as usize],
                (Insn::Store(_, slot), None) => parked = Some(*slot),
                (Insn::Load(_, slot), Some(parked_in)) if *slot == parked_in => parked = None,
                (Insn::Return(kind), None) => return unguarded && *kind == result,
                _ => break,
            }
        }
        false
    }

    /// Whether the method lets its one callee use its frame, or has only one yield and so needs none.
    pub fn is_frameless(&self) -> bool {
        // The trampoline would take a callee in this frame for this method, and skip whatever follows the call.
        let may_share = |call: &PointCall| call.is_tail || self.context.convention != crate::Convention::Fused;
        self.store == StateStore::Frame
            && !self.stores_owner()
            && self.context.uses(Optimisations::FRAME_ELISION | Optimisations::SPLIT_RESUME)
            && matches!(&self.points[..], [only] if only.saves.is_empty() && only.call.as_ref().is_none_or(may_share))
    }
}
