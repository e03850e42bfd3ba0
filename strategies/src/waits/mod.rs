//! Waiting for a number of cycles: a run of yields, or a counted loop around one.
//!
//! Such a wait becomes one yield and a count in the thread. The thread's `step()` counts that down without entering
//! the state machine, and is small enough for the JIT to inline into the scheduler.

mod counted;

use std::mem;

use analyzer::{ClassRef, Liveness};
use classfile::{
    Body, Condition, Constant, FieldOp, Insn, Kind, MemberRef, Method, MethodAccessFlags as Flags, Op, Opcode, Text,
};
use counted::{CountedLoop, Limit};

use crate::{
    code::{OWN_FRAME, THIS, get_field, is_yield, put_field, stores_to, tag},
    context::Context,
    helper::Helper,
    runtime,
    source::{Level, Note, Wait, add_note, levels},
};

/// For a shorter run, the test on every step costs more than it saves.
const MIN_RUN: usize = 3;
/// Each counter is tested on every step.
const MAX_COUNTERS: usize = 3;

/// A field of the thread with the number of steps in which there is nothing to do, without a sign.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Counter {
    /// The limit of the loops that it counts, if that is in a field. A step is idle only while the limit is the same.
    pub limit: Option<FieldPath>,
}

impl Counter {
    pub fn count_field(number: usize) -> String {
        format!("idle{number}")
    }

    pub fn limit_field(number: usize) -> String {
        format!("limit{number}")
    }
}

/// A method of a runnable that reads an `int` through fields. It gives a `long` that no `int` has for a null on the way.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FieldPath {
    pub class: ClassRef,
    fields: Vec<MemberRef>,
}

impl FieldPath {
    pub fn declaration(&self) -> Method {
        let names: Vec<&str> =
            self.fields.iter().flat_map(|field| [field.owner.as_str(), field.name.as_str()]).collect();
        let name = format!("limit${}", tag(&[&[self.class.name.as_str()], &names[..]].concat()));
        Method::new(Flags::FINAL | Flags::SYNTHETIC, name, "()J")
    }

    pub fn body(&self) -> Body {
        let mut body = Body::of(1, [THIS]);
        let mut absent = Vec::new();
        for (index, field) in self.fields.iter().enumerate() {
            if index > 0 {
                let label = body.new_label();
                body.extend([Insn::Plain(Opcode::Dup), Insn::If(Condition::Null, label)]);
                absent.extend([
                    Insn::Label(label),
                    Insn::Const(Constant::Long(i64::MIN)),
                    Insn::Return(Some(Kind::Long)),
                ]);
            }
            body.extend([Insn::Field(FieldOp::Get, field.clone())]);
        }
        body.extend([Insn::Plain(Opcode::I2l), Insn::Return(Some(Kind::Long))].into_iter().chain(absent));
        body
    }
}

struct Waits<'a> {
    context: &'a Context<'a>,
    runnable: &'a ClassRef,
    thread: &'a Text,
    counters: Vec<Counter>,
}

/// Rewrites the waits in the state machine of a thread, and gives the counters that its class needs.
pub(crate) fn count_waits(context: &Context<'_>, runnable: &ClassRef, thread: &Text, body: &mut Body) -> Vec<Counter> {
    let mut waits = Waits { context, runnable, thread, counters: Vec::new() };
    waits.count_loops(body);
    waits.count_runs(body);
    waits.counters
}

fn push_counted(body: &mut Body, pause: &Op, wait: Wait) {
    let scope = add_note(body, Note::CountedWait(wait), pause.scope);
    body.code.push(Op { scope, ..pause.clone() });
}

impl Waits<'_> {
    fn counter(&mut self, counter: Counter) -> Option<usize> {
        if !self.counters.contains(&counter) && self.counters.len() < MAX_COUNTERS {
            self.counters.push(counter.clone());
        }
        self.counters.iter().position(|known| *known == counter)
    }

    /// Pops the number of further steps that the next yield lasts.
    fn set_count(&self, number: usize) -> [Insn; 3] {
        [OWN_FRAME, Insn::Plain(Opcode::Swap), put_field(self.thread, Counter::count_field(number), "I")]
    }

    fn count_loops(&mut self, body: &mut Body) {
        let needed = |op: &Op| -> Vec<_> {
            let levels = if is_yield(&op.insn) { levels(body, op.scope) } else { Vec::new() };
            levels.iter().flat_map(Level::needed_locals).collect()
        };
        let needed: Vec<_> = body.code.iter().map(needed).collect();
        let liveness = Liveness::with_reads(body, |index| needed[index].iter().copied());
        let (positions, keeps_this) = (body.label_positions(), !stores_to(body, 0));
        let find = |index: usize| {
            let is_candidate = is_yield(&body.code[index].insn);
            is_candidate
                .then(|| {
                    counted::loop_around(self.context, self.runnable, body, index, &positions, &liveness, keeps_this)
                })
                .flatten()
        };
        let loops: Vec<_> = (0..body.code.len()).map(find).collect();
        for (op, found) in mem::take(&mut body.code).into_iter().zip(loops) {
            match found.and_then(|found| self.around_yield(&found)) {
                Some((before, wait, after)) => {
                    body.code.extend(before.into_iter().map(|insn| op.with(insn)));
                    push_counted(body, &op, wait);
                    body.code.extend(after.into_iter().map(|insn| op.with(insn)));
                }
                None => body.code.push(op),
            }
        }
    }

    /// Before the yield, moves the loop's variable on by the turns that are sure to follow. After it, takes back those
    /// that were not counted down, because the limit has changed. The loop itself stays as it is.
    fn around_yield(&mut self, found: &CountedLoop) -> Option<(Vec<Insn>, Wait, Vec<Insn>)> {
        let path = if let Limit::Fields(fields) = &found.limit {
            Some(FieldPath { class: self.runnable.clone(), fields: fields.clone() })
        } else {
            None
        };
        let number = self.counter(Counter { limit: path.clone() })?;
        let (variable, store) = (Insn::Load(Kind::Int, found.variable), Insn::Store(Kind::Int, found.variable));
        let (forwards, backwards) =
            if found.counts_up { (Opcode::Iadd, Opcode::Isub) } else { (Opcode::Isub, Opcode::Iadd) };

        let mut before = vec![variable.clone(), variable.clone(), Insn::int(found.offset), Insn::Plain(Opcode::Iadd)];
        if let Limit::Stable(push) = &found.limit {
            before.extend([push.clone(), Insn::Plain(Opcode::I2l)]);
        }
        if let Some(path) = &path {
            let helper = Helper::FieldPath(path.clone());
            before.extend([THIS, helper.call(), Insn::Plain(Opcode::Dup2), Insn::Plain(Opcode::L2i)]);
            before.extend([
                OWN_FRAME,
                Insn::Plain(Opcode::Swap),
                put_field(self.thread, Counter::limit_field(number), "I"),
            ]);
            self.context.require(helper);
        }
        let turns = if found.counts_up { runtime::TURNS_UP } else { runtime::TURNS_DOWN };
        before.extend([Insn::int(found.reaches_limit.into()), turns.call(), Insn::Plain(Opcode::Dup)]);
        before.extend(self.set_count(number).into_iter().chain([Insn::Plain(forwards), store.clone()]));

        let count = [OWN_FRAME, get_field(self.thread, Counter::count_field(number), "I")];
        let after = [variable]
            .into_iter()
            .chain(count)
            .chain([Insn::Plain(backwards), store, Insn::int(0)])
            .chain(self.set_count(number));
        let wait = Wait::Loop { counter: number, variable: found.variable, counts_up: found.counts_up };
        Some((before, wait, if path.is_some() { after.collect() } else { Vec::new() }))
    }

    fn count_runs(&mut self, body: &mut Body) {
        let used = body.used_labels();
        // Inlining leaves frames and unused labels between the yields.
        let is_between =
            |op: &Op| if let Insn::Label(label) = op.insn { !used[label.0 as usize] } else { op.insn.is_marker() };
        let code = mem::take(&mut body.code);
        let mut rest = &code[..];
        while let [first, ..] = rest {
            let length = if is_yield(&first.insn) {
                let is_alike = |op: &Op| is_yield(&op.insn) && op.guard == first.guard;
                rest.iter().take_while(|op| is_alike(op) || is_between(op)).count()
            } else {
                1
            };
            let (run, after) = rest.split_at(length);
            let yields = run.iter().filter(|op| is_yield(&op.insn)).count();
            match (yields >= MIN_RUN).then(|| self.counter(Counter { limit: None })).flatten() {
                Some(number) => {
                    let count = [Insn::int(yields as i32 - 1)].into_iter().chain(self.set_count(number));
                    body.code.extend(count.map(|insn| first.with(insn)));
                    let scopes = run.iter().filter(|op| is_yield(&op.insn)).map(|op| op.scope).collect();
                    push_counted(body, first, Wait::Run { counter: number, scopes });
                    body.code.extend(run.iter().filter(|op| is_between(op)).cloned());
                }
                None => body.code.extend_from_slice(run),
            }
            rest = after;
        }
    }
}
