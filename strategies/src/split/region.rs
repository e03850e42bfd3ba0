//! Whether a run of instructions can be a method, and what passes between it and the rest.

use std::ops::Range;

use analyzer::{Slots, effect};
use classfile::{Handler, Insn, Label, Link, Type};
use indexmap::{IndexMap, IndexSet};

use super::{Whole, facts::Facts};
use crate::code::THROWABLE;

/// The JVM's 255, less the receiver, the way in, and what a convention adds.
const MAX_PARAMETER_SLOTS: usize = 248;
/// Each list of handlers around a region's code gets its own copy of those inside.
const MAX_OUTER_GUARDS: usize = 8;

/// Where a way out of a region leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    /// To the instruction with this index.
    Code(usize),
    /// To these handlers. The part returns the exception, and its caller throws it to them.
    Handlers(Option<Link>),
}

/// A way out of a region.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Exit {
    pub target: Target,
    /// The operands that it leaves, the top last.
    pub operands: Vec<Type>,
    /// The locals that the region may have set, and that are read afterwards.
    pub locals: Vec<(u16, Type)>,
}

pub(super) struct Region {
    pub range: Range<usize>,
    /// The index of the switch that some of the entries are cases of.
    pub switch: Option<usize>,
    /// The indexes at which code outside it goes on in it, other than through that switch.
    pub entries: IndexSet<usize>,
    /// The keys of the switch that lead into it, and where.
    pub cases: Vec<(i32, Label)>,
    pub exits: Vec<Exit>,
    /// The locals that it may need.
    pub inputs: Vec<(u16, Type)>,
    /// The locals that wait in the caller.
    pub kept: Vec<(u16, Type)>,
    /// The operands that do.
    pub waiting: Vec<Type>,
    /// The handlers that cover its call. An exception that is for others, or that they need locals with, is an exit.
    pub call_guard: Option<Link>,
}

impl Facts<'_> {
    /// The indexes at which the code goes on after an exit.
    pub(super) fn destinations(&self, target: Target) -> Vec<usize> {
        match target {
            Target::Code(index) => vec![index],
            Target::Handlers(guard) => {
                self.body.handlers.iter(guard).map(|handler| self.position(handler.target)).collect()
            }
        }
    }

    pub(super) fn is_inside(&self, range: &Range<usize>, handler: &Handler) -> bool {
        range.contains(&self.position(handler.target))
    }

    /// The handlers of `guard` from the first that is outside `range` on.
    pub(super) fn outer_guard(&self, range: &Range<usize>, guard: Option<Link>) -> Option<Link> {
        self.body.handlers.skip_while(guard, |handler| self.is_inside(range, handler))
    }

    /// Whether control can pass between methods before the instruction at `index`.
    fn can_cross(&self, index: usize) -> bool {
        let is_constructed = |state: &Slots<Type>| !state.locals.iter().chain(&state.stack).any(Type::is_uninitialized);
        !self.locked[index] && self.state(index).is_some_and(is_constructed)
    }

    /// Whether the instruction at `index` leaves the lowest `depth` operands alone.
    fn stays_above(&self, index: usize, depth: usize) -> bool {
        let Some(state) = &self.states[index] else { return true };
        match &self.body.code[index].insn {
            Insn::Return(_) => false,
            // A shuffle counts words, of which an operand has at most two.
            Insn::Plain(opcode) if let Some((words, _)) = opcode.shuffle() => {
                state.stack.iter().skip(depth).map(|value| 1 + usize::from(value.is_wide())).sum::<usize>() >= words
            }
            insn => state.stack.len() >= depth + effect(insn).0,
        }
    }

    fn falls_into(&self, index: usize) -> bool {
        index == 0 || self.body.code[index - 1].insn.falls_through() && self.states[index - 1].is_some()
    }
}

impl Region {
    pub fn of(whole: &Whole<'_>, facts: &Facts<'_>, range: Range<usize>, switch: Option<usize>) -> Option<Self> {
        let (entries, cases) = ways_in(facts, &range, switch);
        let starts: IndexSet<_> =
            entries.iter().copied().chain(cases.iter().map(|&(_, label)| facts.position(label))).collect();
        let waiting = facts.state(*starts.first()?)?.stack.clone();
        let depth = waiting.len();
        let can_start = |&start: &usize| {
            facts.can_cross(start) && facts.state(start).is_some_and(|state| state.stack.len() == depth)
        };
        let is_apart = !facts.joined[range.start] && !facts.joined[range.end];
        if !is_apart || !starts.iter().all(can_start) || !range.clone().all(|index| facts.stays_above(index, depth)) {
            return None;
        }

        let stored = stored_locals(facts, &range);
        let mut exits = jumps_out(facts, &range, depth, &stored)?;
        let guards = outer_guards(facts, &range, depth)?;
        let at_starts: IndexSet<_> =
            starts.iter().map(|&start| facts.outer_guard(&range, facts.body.code[start].guard)).collect();
        let mut call_guard =
            Some(at_starts[0]).filter(|guard| at_starts.len() == 1 && guards.contains(guard)).flatten();
        // The caller would have to keep the old objects for these handlers, while the part may let go of them.
        let changed = live_with_types(facts, &stored, facts.destinations(Target::Handlers(call_guard)))?;
        call_guard.take_if(|_| changed.iter().any(|(_, value)| matches!(value, Type::Object(_))));
        for guard in guards {
            let target = Target::Handlers(guard);
            let locals = live_with_types(facts, &stored, facts.destinations(target))?;
            if guard != call_guard || !locals.is_empty() {
                exits.push(Exit { target, operands: vec![Type::Object(THROWABLE.into())], locals });
            }
        }

        let kept = kept_locals(facts, &starts, &exits, call_guard)?;
        let inputs = inputs(facts, &range, &starts, &exits)?;
        let input_slots: usize = inputs.iter().map(|(_, value)| 1 + usize::from(value.is_wide())).sum();
        let can_cast = |value: &Type| !matches!(value, Type::Object(class) if !whole.context.hierarchy.can_name(&whole.method.class, class));
        let is_possible = input_slots <= MAX_PARAMETER_SLOTS && exits.iter().flat_map(Exit::values).all(can_cast);
        is_possible.then_some(Self { range, switch, entries, cases, exits, inputs, kept, waiting, call_guard })
    }

    /// About the weight of the code that stands for it.
    pub fn call_weight(&self) -> usize {
        let outputs: usize = self.exits.iter().map(|exit| 1 + exit.values().count()).sum();
        100 + (self.entries.len() + 1) * (8 + 2 * self.inputs.len()) + 12 * outputs
    }

    pub fn saves_weight(&self, facts: &Facts<'_>) -> bool {
        facts.weight(self.range.clone()) > self.call_weight() * 3 / 2
    }
}

impl Exit {
    /// What is handed back: the operands, and then the locals.
    pub fn values(&self) -> impl Iterator<Item = &Type> {
        self.operands.iter().chain(self.locals.iter().map(|(_, value)| value))
    }
}

/// [`Region::entries`], of which one that code falls into is the first, and [`Region::cases`].
fn ways_in(facts: &Facts<'_>, range: &Range<usize>, switch: Option<usize>) -> (IndexSet<usize>, Vec<(i32, Label)>) {
    let mut entries: IndexSet<_> = facts.falls_into(range.start).then_some(range.start).into_iter().collect();
    let from_outside =
        facts.jumps_into(range).iter().filter(|(_, from)| !range.contains(from) && Some(*from) != switch);
    entries.extend(from_outside.map(|(target, _)| *target));
    let mut cases = Vec::new();
    if let Some(Insn::Switch(table)) = switch.map(|index| &facts.body.code[index].insn) {
        cases.extend(table.cases.iter().filter(|(_, label)| range.contains(&facts.position(*label))));
        entries.extend(Some(facts.position(table.default)).filter(|default| range.contains(default)));
    }
    (entries, cases)
}

/// The exits other than by an exception.
fn jumps_out(facts: &Facts<'_>, range: &Range<usize>, depth: usize, stored: &IndexSet<u16>) -> Option<Vec<Exit>> {
    let jumps =
        facts.body.code[range.clone()].iter().flat_map(|op| op.insn.targets()).map(|label| facts.position(label));
    let falls_out = facts.falls_into(range.end).then_some(range.end);
    let targets: IndexSet<_> = jumps.filter(|target| !range.contains(target)).chain(falls_out).collect();
    let exit = |target: usize| {
        let operands = facts.state(target).filter(|_| facts.can_cross(target))?.stack.get(depth..)?.into();
        Some(Exit { target: Target::Code(target), operands, locals: live_with_types(facts, stored, [target])? })
    };
    targets.into_iter().map(exit).collect()
}

/// The lists of handlers outside a range that cover its code, if those inside cover nothing else and come first.
fn outer_guards(facts: &Facts<'_>, range: &Range<usize>, depth: usize) -> Option<IndexSet<Option<Link>>> {
    let mut inner = facts.handlers.iter().filter(|(target, ..)| range.contains(target));
    if !inner.all(|(_, first, last)| depth == 0 && range.contains(first) && range.contains(last)) {
        return None;
    }
    let throwing = facts.body.code[range.clone()].iter().filter(|op| !op.insn.is_pure());
    let guards: IndexSet<_> = throwing.map(|op| facts.outer_guard(range, op.guard)).collect();
    let mut handlers = guards.iter().flat_map(|&guard| facts.body.handlers.iter(guard));
    // A part cannot leave with a monitor, so the handler that releases one has to be inside it too.
    let is_nested =
        handlers.all(|handler| !facts.is_inside(range, handler) && !facts.locked[facts.position(handler.target)]);
    drop(handlers);
    (is_nested && guards.len() <= MAX_OUTER_GUARDS).then_some(guards)
}

fn stored_locals(facts: &Facts<'_>, range: &Range<usize>) -> IndexSet<u16> {
    let slot = |op: &classfile::Op| {
        if let Insn::Store(_, slot) | Insn::Increment(slot, _) = op.insn { Some(slot) } else { None }
    };
    facts.body.code[range.clone()].iter().filter_map(slot).collect()
}

/// The locals that are live on the way in, and that the range reads or hands back.
fn inputs(
    facts: &Facts<'_>,
    range: &Range<usize>,
    starts: &IndexSet<usize>,
    exits: &[Exit],
) -> Option<Vec<(u16, Type)>> {
    let slot = |op: &classfile::Op| {
        if let Insn::Load(_, slot) | Insn::Increment(slot, _) = op.insn { Some(slot) } else { None }
    };
    let handed_back = exits.iter().flat_map(|exit| &exit.locals).map(|(slot, _)| *slot);
    let used = facts.body.code[range.clone()].iter().filter_map(slot).chain(handed_back);
    live_with_types(facts, &used.filter(|&slot| slot > 0 || !facts.keeps_this).collect(), starts.iter().copied())
}

/// The locals that are live after an exit which does not hand them back, with the types that they have on the way in.
fn kept_locals(
    facts: &Facts<'_>,
    starts: &IndexSet<usize>,
    exits: &[Exit],
    call_guard: Option<Link>,
) -> Option<Vec<(u16, Type)>> {
    let mut slots = IndexSet::new();
    let ways_out =
        exits.iter().map(|exit| (exit.target, &exit.locals[..])).chain([(Target::Handlers(call_guard), &[][..])]);
    for (target, handed_back) in ways_out {
        for place in facts.destinations(target) {
            let live = (u16::from(facts.keeps_this)..facts.body.max_locals)
                .filter(|&slot| facts.liveness.is_live(place, slot));
            slots.extend(live.filter(|slot| handed_back.binary_search_by_key(slot, |(slot, _)| *slot).is_err()));
        }
    }
    live_with_types(facts, &slots, starts.iter().copied())
}

/// Those of `slots` that are live at any of `places`, if these agree on their types and none overlaps another.
fn live_with_types(
    facts: &Facts<'_>,
    slots: &IndexSet<u16>,
    places: impl IntoIterator<Item = usize>,
) -> Option<Vec<(u16, Type)>> {
    let mut found = IndexMap::new();
    for place in places {
        for &slot in slots.iter().filter(|&&slot| facts.liveness.is_live(place, slot)) {
            let value = facts.state(place)?.locals.get(usize::from(slot)).filter(|value| value.kind().is_some())?;
            if *found.entry(slot).or_insert(value) != value {
                return None;
            }
        }
    }
    if found.iter().any(|(slot, value)| value.is_wide() && found.contains_key(&(slot + 1))) {
        return None;
    }
    found.sort_keys();
    Some(found.into_iter().map(|(slot, value)| (slot, value.clone())).collect())
}
