//! Writes what remains of a method: the call of a part in place of each region.

use std::sync::Arc;

use analyzer::Slot;
use classfile::{Body, Condition, Constant, Frame, Insn, Kind, Label, Method, Op, Opcode, Switch, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Whole,
    exits::take_back,
    facts::Facts,
    part::write_part,
    region::{Region, Target},
};
use crate::{
    code::{THIS, call_generated, kind_of},
    source::{Level, Note, Suspension, add_levels, add_note},
};

/// With more runs of keys than this, a table is smaller than comparisons.
const MAX_KEY_RANGES: usize = 64;

/// The method without `regions`, which are in order. `parts` counts those that have been made of it.
pub(super) fn outline(whole: &Whole<'_>, facts: &Facts<'_>, regions: &[Region], parts: &mut usize) -> Body {
    let original = facts.body;
    let mut body =
        Body { code: Vec::new(), handlers: original.handlers.clone(), marks: original.marks.clone(), ..*original };
    let key_slot = body.new_local(Kind::Int);
    let mut outliner =
        Outliner { whole, facts, body, key_slot, labels: FxHashMap::default(), case_calls: FxHashMap::default() };
    let calls: Vec<_> = regions
        .iter()
        .map(|region| {
            *parts += 1;
            outliner.call(region, *parts)
        })
        .collect();

    let mut replaced = regions.iter().zip(calls).peekable();
    let mut index = 0;
    while let Some(op) = original.code.get(index) {
        if let Some((region, call)) = replaced.next_if(|(region, _)| region.range.start == index) {
            outliner.place_label(index, op);
            outliner.body.code.extend(call);
            index = region.range.end;
            continue;
        }
        outliner.place_label(index, op);
        match &op.insn {
            Insn::Switch(switch) if regions[0].switch == Some(index) => outliner.choose_page(op, switch),
            _ => outliner.body.code.push(op.clone()),
        }
        index += 1;
    }
    outliner.body
}

struct Outliner<'a> {
    whole: &'a Whole<'a>,
    facts: &'a Facts<'a>,
    /// What remains of the method.
    body: Body,
    /// The local that keeps the key of the switch.
    key_slot: u16,
    /// New labels, for places that a part falls out to.
    labels: FxHashMap<usize, Label>,
    /// For a key of the switch, the call of the part that has its case.
    case_calls: FxHashMap<i32, Label>,
}

impl Outliner<'_> {
    fn place_label(&mut self, index: usize, op: &Op) {
        self.body.code.extend(self.labels.get(&index).map(|&label| op.with(Insn::Label(label))));
    }

    /// The label of the instruction at `index`, in what remains.
    fn label_at(&mut self, index: usize, region: &Region) -> Label {
        match self.facts.body.code[index].insn {
            Insn::Label(label) if index != region.range.end => label,
            _ => *self.labels.entry(index).or_insert_with(|| self.body.new_label()),
        }
    }

    /// The code that stands for `region`.
    fn call(&mut self, region: &Region, number: usize) -> Vec<Op> {
        let taken: FxHashSet<_> = region.cases.iter().map(|&(key, _)| key).collect();
        let keys: Vec<_> = (-1..).filter(|key| !taken.contains(key)).take(region.entries.len()).collect();
        let has_key = keys.len() + region.cases.len() > 1;
        let part = Arc::new(write_part(self.whole, self.facts, region, number, has_key.then_some(&keys[..])));
        let (mut code, call) = (Vec::new(), self.body.new_label());

        // The entry that code falls into is the first.
        for (&entry, &key) in region.entries.iter().zip(&keys) {
            code.extend(Some(self.facts.body.code[entry].insn.clone()).filter(|insn| matches!(insn, Insn::Label(_))));
            code.extend(self.arguments(region, &[entry], has_key.then_some(Insn::int(key))));
            code.push(Insn::Goto(call));
        }
        if !region.cases.is_empty() {
            let starts: Vec<_> = region.cases.iter().map(|&(_, label)| self.facts.position(label)).collect();
            let label = self.body.new_label();
            self.case_calls.extend(region.cases.iter().map(|&(key, _)| (key, label)));
            code.push(Insn::Label(label));
            code.extend(self.arguments(region, &starts, has_key.then_some(Insn::Load(Kind::Int, self.key_slot))));
        }
        code.extend([Insn::Label(call), self.frame_at_call(region, &part.declaration)]);

        let class = &self.whole.method.class;
        let invoke = call_generated(&class.member("", ""), &part.declaration);
        let level = self.waiting_level(region, part.operands_below);
        let outer = add_levels(&mut self.body, [level], None);
        let scope = add_note(&mut self.body, Note::Part(part), outer);
        let call = Op { scope, guard: region.call_guard, ..invoke.into() };
        code.into_iter().map(Op::from).chain([call]).chain(self.leave(region)).collect()
    }

    /// The half of the source's frame that stays here during the call.
    fn waiting_level(&self, region: &Region, operands: u16) -> Level {
        let locals = region.kept.iter().map(|(slot, value)| (kind_of(value), Slot::Local(*slot)));
        let waiting = region.waiting.iter().map(kind_of).zip((self.whole.operands_below..).map(Slot::Stack));
        let suspension = Suspension { values: locals.chain(waiting).collect(), ..Suspension::bare(self.whole.method) };
        Level::in_place(suspension, self.facts.keeps_this, operands)
    }

    /// Pushes the receiver and the arguments of a part, for a way in that leads to one of `starts`.
    fn arguments(&self, region: &Region, starts: &[usize], key: Option<Insn>) -> Vec<Insn> {
        let passed = region.inputs.iter().filter(|(_, value)| *value != Type::Null);
        let zero = |value: &Type| Insn::Const(Constant::zero(kind_of(value)));
        // A local that only another way in needs may hold anything here.
        let has = |slot: u16| starts.iter().any(|&start| self.facts.liveness.is_live(start, slot));
        let argument =
            |(slot, value): &(u16, Type)| if has(*slot) { Insn::Load(kind_of(value), *slot) } else { zero(value) };
        let missing = region.kept.iter().filter(|(slot, _)| !has(*slot));
        let fill = missing.flat_map(|(slot, value)| [zero(value), Insn::Store(kind_of(value), *slot)]);
        self.facts.keeps_this.then_some(THIS).into_iter().chain(passed.map(argument)).chain(key).chain(fill).collect()
    }

    /// Where the ways in meet.
    fn frame_at_call(&self, region: &Region, declaration: &Method) -> Insn {
        let mut locals = vec![Type::Top; self.body.max_locals.into()];
        region.kept.iter().for_each(|(slot, value)| locals[usize::from(*slot)] = value.clone());
        let parameters = Frame::on_entry(&self.whole.method.class.name, declaration).locals;
        if self.facts.keeps_this {
            locals[0] = parameters[0].clone();
        }
        let stack = parameters.into_iter().filter(|value| *value != Type::Top).collect();
        Insn::Frame(Arc::new(Frame { first_local: Some(0), locals, stack }))
    }

    /// Goes on from a part's result.
    fn leave(&mut self, region: &Region) -> Vec<Op> {
        let labels: Vec<_> = region.exits.iter().map(|_| self.body.new_label()).collect();
        let choice = match labels.split_last() {
            // It never returns.
            None => vec![Insn::Const(Constant::Null), Insn::Plain(Opcode::Throw)],
            Some((_, [])) => Vec::new(),
            Some((&default, others)) => {
                vec![Insn::Switch(Box::new(Switch { cases: (0..).zip(others.iter().copied()).collect(), default }))]
            }
        };
        let mut code: Vec<_> = choice.into_iter().map(Op::from).collect();
        for (exit, label) in region.exits.iter().zip(labels) {
            code.extend([Insn::Label(label)].into_iter().chain(take_back(exit)).map(Op::from));
            code.push(match exit.target {
                Target::Code(index) => Insn::Goto(self.label_at(index, region)).into(),
                Target::Handlers(guard) => Op { guard, ..Insn::Plain(Opcode::Throw).into() },
            });
        }
        code
    }

    /// Writes the switch whose cases have moved, so that it leads to their parts.
    fn choose_page(&mut self, op: &Op, switch: &Switch) {
        let key = Insn::Load(Kind::Int, self.key_slot);
        let mut cases: Vec<_> = switch
            .cases
            .iter()
            .map(|&(key, label)| (key, self.case_calls.get(&key).copied().unwrap_or(label)))
            .collect();
        cases.sort_unstable();
        // The first key of each run that leads to one place.
        let mut ranges = vec![(i32::MIN, switch.default)];
        for (index, &(key, label)) in cases.iter().enumerate() {
            ranges.push((key, label));
            let is_followed =
                key.checked_add(1).is_none_or(|next| cases.get(index + 1).is_some_and(|case| case.0 == next));
            ranges.extend((!is_followed).then(|| (key + 1, switch.default)));
        }
        ranges.dedup_by_key(|(_, label)| *label);
        let mut code = vec![Insn::Store(Kind::Int, self.key_slot)];
        if ranges.len() <= MAX_KEY_RANGES {
            self.bisect(&ranges, &key, &mut code);
        } else {
            code.extend([key, Insn::Switch(Box::new(Switch { cases, default: switch.default }))]);
        }
        self.body.code.extend(code.into_iter().map(|insn| op.with(insn)));
    }

    fn bisect(&mut self, ranges: &[(i32, Label)], key: &Insn, code: &mut Vec<Insn>) {
        if let [(_, only)] = ranges {
            return code.push(Insn::Goto(*only));
        }
        let (lower, upper) = ranges.split_at(ranges.len() / 2);
        let label = self.body.new_label();
        code.extend([key.clone(), Insn::int(upper[0].0), Insn::If(Condition::GreaterOrEqual, label)]);
        self.bisect(lower, key, code);
        code.push(Insn::Label(label));
        self.bisect(upper, key, code);
    }
}
