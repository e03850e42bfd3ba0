//! Writes one copy of a method: its way in, its own code, and the code that suspends and resumes it.

use std::{mem, sync::Arc};

use analyzer::{Liveness, Recipe, Slot};
use classfile::{Body, FieldOp, Frame, Insn, Kind, Label, Method, Op, Opcode, Type, descriptor};

use rustc_hash::FxHashSet;

use super::{
    Form, Home, Plan, StateStore, Style,
    clean::{Clean, clean_values},
    plan::{Point, Via},
    shared::Shared,
};
use crate::{
    Optimisations,
    code::{CALLEE_FRAME, OWN_FRAME, instance_field, kind_of, stores_to},
    runtime::{self, FRAME},
};

pub(super) struct Emitter<'a> {
    pub plan: &'a Plan<'a>,
    pub form: Form,
    pub body: Body,
    /// Present if the points share their saving and restoring.
    pub shared: Option<Shared>,
    /// Pushes this method's frame.
    pub frame: Insn,
    /// The local with the thread, if the method is given one.
    pub thread_slot: Option<u16>,
    /// The local with the lead, if the copy leads.
    pub lead_slot: Option<u16>,
    this_slot: u16,
    /// Holds a callee's result while the operands below it are restored. No other local comes after it.
    pub result_slot: u16,
    /// Code that is off the straight path.
    pub aside: Vec<Op>,
}

/// Where a point's code is in the copy.
struct Placed {
    /// The index of the call, or of `resumed` for a yield.
    before: usize,
    /// The index of the label `resumed`.
    after: usize,
    resumed: Label,
}

/// One copy of the planned method, as the code of `declaration`.
pub(crate) fn emit(plan: &Plan<'_>, declaration: &Method, form: Form, style: Style) -> Body {
    let mut emitter = Emitter::new(plan, declaration, form, style);
    let prologue = mem::take(&mut emitter.body.code);
    let placed = emitter.own_code();
    let own_length = emitter.body.code.len();
    emitter.body.code.append(&mut emitter.aside);

    // The code for a yield goes just before the place where it goes on, and needs no jump.
    let mut inserts = Vec::new();
    let mut targets = Vec::new();
    if form != Form::Entry {
        let (liveness, positions) = (Liveness::of(&emitter.body), emitter.body.label_positions());
        for (number, (point, placed)) in plan.points.iter().zip(&placed).enumerate() {
            let (target, code) = emitter.resume(number, point, placed, &liveness, &positions);
            targets.push(target);
            inserts.push((if point.call.is_none() { placed.after } else { own_length }, code));
        }
    }
    let own = mem::replace(&mut emitter.body.code, prologue);
    if form != Form::Entry {
        emitter.dispatch(&targets);
    }
    inserts.sort_by_key(|(index, _)| *index);
    let mut inserts = inserts.into_iter().peekable();
    for (index, op) in own.into_iter().enumerate() {
        while let Some((_, code)) = inserts.next_if(|(at, _)| *at == index) {
            emitter.body.code.extend(code);
        }
        emitter.body.code.push(op);
    }
    emitter.body.code.extend(inserts.flat_map(|(_, code)| code));
    emitter.body.code.append(&mut emitter.aside);
    emitter.body
}

/// Code that belongs to the source line of `place`, and that no handler covers.
pub(crate) fn unguarded(place: &Op, code: impl IntoIterator<Item = Insn>) -> impl Iterator<Item = Op> {
    let (line, scope) = (place.line, place.scope);
    code.into_iter().map(move |insn| Op { insn, line, guard: None, scope })
}

/// Declares that these locals hold nothing.
pub(crate) fn vacated(first: u16, count: u16) -> Insn {
    Insn::Frame(Arc::new(Frame { first_local: Some(first), locals: vec![Type::Top; count.into()], stack: Vec::new() }))
}

/// Puts what `under` pushes below a value of this kind.
pub(crate) fn push_under(under: impl IntoIterator<Item = Insn>, kind: Kind) -> impl Iterator<Item = Insn> {
    let swap: &[Opcode] = if kind.slots() == 2 { &[Opcode::DupX2, Opcode::Pop] } else { &[Opcode::Swap] };
    under.into_iter().chain(swap.iter().map(|&opcode| Insn::Plain(opcode)))
}

impl<'a> Emitter<'a> {
    /// Writes the prologue, which moves the convention's parameters out of the way of the method's own locals.
    fn new(plan: &'a Plan<'a>, declaration: &Method, form: Form, style: Style) -> Self {
        let own = &plan.body;
        let mut body = Body { code: Vec::new(), handlers: own.handlers.clone(), marks: own.marks.clone(), ..*own };
        let has_this = !plan.method.is_static();
        let first = match form {
            Form::Entry | Form::Merged => plan.method.argument_slots(),
            Form::Resume | Form::Thread => u16::from(has_this),
            Form::Step => 0,
        };
        let leads = style == Style::Leading;
        let count = u16::from(leads) + if form == Form::Thread { 1 } else { plan.context.convention.parameters() };
        let markers = declaration.argument_slots() - first - count;
        let mut code: Vec<_> = (markers > 0).then(|| vacated(first + count, markers)).into_iter().collect();
        let mut slots: Vec<_> = (first..first + count).collect();
        body.max_locals = body.max_locals.max(declaration.argument_slots());
        if own.max_locals > first {
            for slot in &mut slots {
                let parameter = mem::replace(slot, body.new_local(Kind::Reference));
                code.extend([Insn::Load(Kind::Reference, parameter), Insn::Store(Kind::Reference, *slot)]);
            }
            code.push(vacated(first, count));
        }
        let lead_slot = slots.pop_if(|_| leads);
        let frame = Insn::Load(Kind::Reference, slots[slots.len() - 1]);
        let frame_class = plan.frame_class();

        if form == Form::Step && has_this {
            code.push(frame.clone());
            code.extend(Home::Reference(0).load(&frame_class, Kind::Reference, &[]));
            code.extend([Insn::CheckCast(plan.class.name.clone()), Insn::Store(Kind::Reference, 0)]);
        }
        let this_slot = if has_this && stores_to(own, 0) { body.new_local(Kind::Reference) } else { 0 };
        if this_slot != 0 {
            code.extend([Insn::Load(Kind::Reference, 0), Insn::Store(Kind::Reference, this_slot)]);
        }
        if matches!(form, Form::Entry | Form::Merged) {
            if has_this && !plan.context.uses(Optimisations::OWNER_AT_CAPTURE) {
                code.extend([frame.clone(), Insn::Load(Kind::Reference, 0), runtime::REFERENCE_0.put()]);
            }
            if let (numbers, references) = plan.storage.overflow()
                && numbers + references > 0
            {
                code.extend([
                    frame.clone(),
                    Insn::int(numbers as i32),
                    Insn::int(references as i32),
                    runtime::RESERVE.call(),
                ]);
            }
        }
        // A breakpoint on the first line must not fire on every resume.
        let line = own.code.first().filter(|_| form == Form::Entry).map_or(0, |op| op.line);
        body.code.extend(code.into_iter().map(|insn| Op { line, ..Op::from(insn) }));

        let thread_slot = (slots.len() == 2 || form == Form::Thread).then_some(slots[0]);
        let result_slot = body.new_local(Kind::Long);
        let shared = (style == Style::Compact).then(|| Shared::new(plan));
        Self { plan, form, body, shared, frame, thread_slot, lead_slot, this_slot, result_slot, aside: Vec::new() }
    }

    /// An emitter for a method that has only a receiver, a trace and the frame.
    pub fn for_trace(plan: &'a Plan<'a>, form: Form, style: Style) -> Self {
        let frame = Insn::Load(Kind::Reference, u16::from(!plan.method.is_static()) + 1);
        let (body, thread_slot, lead_slot, this_slot, result_slot, aside) = Default::default();
        Self {
            plan,
            form,
            body,
            shared: (style == Style::Compact).then(|| Shared::new(plan)),
            frame,
            thread_slot,
            lead_slot,
            this_slot,
            result_slot,
            aside,
        }
    }

    /// Copies the method's code, with its returns and yield points rewritten.
    fn own_code(&mut self) -> Vec<Placed> {
        let plan = self.plan;
        let clean =
            if self.shared.is_some() { Vec::new() } else { clean_values(plan, self.form, self.lead_slot.is_some()) };
        let mut placed = Vec::new();
        let calls = plan.points.iter().filter(|point| point.call.is_some());
        let guards: FxHashSet<_> = calls.map(|point| plan.body.code[point.index].guard).collect();
        let catching: FxHashSet<_> =
            guards.into_iter().flat_map(|guard| plan.body.handlers.iter(guard)).map(|handler| handler.target).collect();
        let mut has_caught = false;
        for (index, op) in plan.body.code.iter().enumerate() {
            has_caught |= matches!(op.insn, Insn::Label(label) if catching.contains(&label));
            if has_caught && !op.insn.is_marker() {
                let code = self.discard_callees();
                self.body.code.extend(unguarded(op, code));
                has_caught = false;
            }
            let number = placed.len();
            let Some(point) = plan.points.get(number).filter(|point| point.index == index) else {
                let code = match op.insn {
                    Insn::Return(_) => [self.release_on_return(index), self.return_finished()].concat(),
                    OWN_FRAME => vec![self.frame.clone()],
                    CALLEE_FRAME => self.callee_frame(false),
                    _ => vec![op.insn.clone()],
                };
                self.body.code.extend(code.into_iter().map(|insn| op.with(insn)));
                continue;
            };
            let resumed = self.body.new_label();
            let before = self.body.code.len();
            match &point.call {
                _ if let Some(lead) = self.lead_slot => self.lead_point(number, op, clean.get(number), lead, resumed),
                None => {
                    let code = self.suspend(number, clean.get(number), false);
                    self.body.code.extend(unguarded(op, code));
                }
                Some(call) => {
                    let suspended = self.body.new_label();
                    let code = self.enter(call, op, resumed, suspended);
                    self.body.code.extend(code.into_iter().map(|insn| op.with(insn)));
                    let (mut code, flag_is_set) = self.acknowledge(call);
                    code.insert(0, Insn::Label(suspended));
                    code.extend(self.suspend(number, clean.get(number), flag_is_set));
                    self.aside.extend(unguarded(op, code));
                }
            }
            let after = self.body.code.len();
            placed.push(Placed { before: if point.call.is_some() { before } else { after }, after, resumed });
            self.body.code.extend([op.with(Insn::Label(resumed)), op.with(self.frame_after(point))]);
        }
        placed
    }

    fn frame_after(&self, point: &Point) -> Insn {
        let result = point.call.as_ref().map(|call| Type::of(descriptor::result(&call.member.descriptor)));
        let stack = point.types.stack.iter().cloned().chain(result.filter(|result| *result != Type::Top)).collect();
        Insn::Frame(Arc::new(Frame { first_local: Some(0), locals: point.types.locals.clone(), stack }))
    }

    /// The number that stands for a point in the frame.
    pub fn state_of(&self, point: usize) -> i32 {
        let number = self.shared.as_ref().map_or(point, |shared| shared.rank(point));
        number as i32 + i32::from(self.form.has_start())
    }

    pub fn has_state(&self) -> bool {
        self.plan.points.len() > 1 || self.form.has_start() || !self.plan.context.uses(Optimisations::FRAME_ELISION)
    }

    /// Saves what the point needs, and returns.
    fn suspend(&mut self, number: usize, clean: Option<&Clean>, flag_is_set: bool) -> Vec<Insn> {
        let plan = self.plan;
        let point = &plan.points[number];
        let mut code = Vec::new();
        let saved_from = |slot: Slot| point.saves.iter().copied().find(|&key| plan.saved[key].0 == slot);
        let operands = (0..point.types.stack.len() as u16).map(Slot::Stack);
        // A return discards the operands that are left, but shared code needs the same stack from everywhere.
        let wanted: Vec<_> = operands.skip_while(|&slot| self.shared.is_none() && saved_from(slot).is_none()).collect();
        for slot in wanted.into_iter().rev() {
            let kind = kind_of(point.types.get(slot));
            match saved_from(slot) {
                Some(key) => {
                    code.extend(push_under([self.frame.clone()], kind).chain(plan.store_saved(key, &self.frame)))
                }
                None => code.push(Insn::pop(kind)),
            }
        }
        code.extend(self.release_on_leaving(point.index));
        if self.shared.is_some() {
            code.extend([Insn::int(self.state_of(number)), Insn::Goto(self.shared_save(number))]);
            return code;
        }
        code.extend(self.save_changes(number, clean));
        code.extend(self.park());
        code.extend(self.return_suspended(flag_is_set));
        code
    }

    /// Saves the point's state and its locals, unless the frame has them.
    pub fn save_changes(&self, number: usize, clean: Option<&Clean>) -> Vec<Insn> {
        let (plan, mut code) = (self.plan, Vec::new());
        for &key in plan.points[number].saves.iter().filter(|&&key| !clean.is_some_and(|clean| clean.holds(plan, key)))
        {
            code.extend(self.save_local(key));
        }
        if self.has_state() && !clean.is_some_and(|clean| clean.is_at(number)) {
            code.extend([self.frame.clone(), Insn::int(self.state_of(number)), plan.state_field().put()]);
        }
        code
    }

    /// Nothing if the value is an operand.
    pub fn save_local(&self, key: usize) -> Vec<Insn> {
        let (Slot::Local(slot), value) = &self.plan.saved[key] else { return Vec::new() };
        let mut code = vec![self.frame.clone(), Insn::Load(kind_of(value), *slot)];
        code.extend(self.plan.store_saved(key, &self.frame));
        code
    }

    /// Hands a trampolined method over to its resumer, the first time that it suspends.
    pub fn park(&self) -> Vec<Insn> {
        let (StateStore::Trampoline(resumer), Form::Entry) = (&self.plan.store, self.form) else { return Vec::new() };
        let mut code = Vec::new();
        if self.plan.stores_owner() {
            code.extend([self.frame.clone(), Insn::Load(Kind::Reference, self.this_slot)]);
            code.extend(Home::Reference(0).store(&FRAME.into(), Kind::Reference, &[]));
        }
        let instance = instance_field(resumer);
        code.extend([self.frame.clone(), Insn::Field(FieldOp::GetStatic, instance), runtime::PARK.call()]);
        code
    }

    /// Pushes a value as it was before the yield.
    pub fn load(&self, via: &Via) -> Vec<Insn> {
        match via {
            Via::Saved(key) => self.plan.load_saved(*key, &self.frame),
            Via::Recipe(recipe) => self.rebuild(recipe),
        }
    }

    fn rebuild(&self, recipe: &Recipe) -> Vec<Insn> {
        match recipe {
            Recipe::This => vec![Insn::Load(Kind::Reference, self.this_slot)],
            Recipe::Constant(constant) => vec![Insn::Const(constant.clone())],
            Recipe::Field(base, field) => [self.rebuild(base), vec![Insn::Field(FieldOp::Get, field.clone())]].concat(),
            Recipe::Cast(base, class) => [self.rebuild(base), vec![Insn::CheckCast(class.clone())]].concat(),
        }
    }

    pub fn restore_local(&self, slot: u16, kind: Kind, via: &Via) -> Vec<Insn> {
        if slot == self.this_slot && matches!(via, Via::Recipe(recipe) if recipe.is_this()) {
            return Vec::new();
        }
        let mut code = self.load(via);
        code.push(Insn::Store(kind, slot));
        code
    }

    /// The code that goes on from a point, and its label.
    fn resume(
        &mut self,
        number: usize,
        point: &Point,
        placed: &Placed,
        liveness: &Liveness,
        positions: &[usize],
    ) -> (Label, Vec<Op>) {
        let plan = self.plan;
        let op = &plan.body.code[point.index];
        // Locals stay in the frame while the callee runs, unless a handler may need them.
        let may_be_cancelled = op.guard.is_some() && self.lead_slot.is_none();
        let is_guarded = may_be_cancelled || point.call.is_some() && op.guard.is_some();
        let handlers = plan.body.handlers.iter(op.guard).filter(|_| is_guarded);
        let own = if is_guarded { placed.before } else { placed.after };
        let readers: Vec<_> = handlers.map(|handler| positions[handler.target.0 as usize]).chain([own]).collect();
        let is_read = |slot: u16| {
            readers.iter().any(|&index| liveness.is_live(index, slot)) || !plan.context.uses(Optimisations::LIVENESS)
        };
        let wanted = point.locals.iter().filter(|(slot, _)| self.shared.is_none() && is_read(*slot));
        let kind_in = |slot: u16| kind_of(&point.types.locals[usize::from(slot)]);
        let mut locals: Vec<_> =
            wanted.flat_map(|(slot, via)| self.restore_local(*slot, kind_in(*slot), via)).collect();

        let start = self.body.new_label();
        // Only the call has a line, so that a breakpoint on a yield fires once.
        let unseen = Op { line: 0, ..op.clone() };
        let mut code: Vec<_> = unguarded(&unseen, [Insn::Label(start)]).collect();
        let mut result = None;
        if is_guarded {
            let declared = Frame { first_local: Some(0), locals: point.types.locals.clone(), stack: Vec::new() };
            let place = if point.call.is_some() { op } else { &unseen };
            code.extend(unguarded(place, locals.drain(..).chain([Insn::Frame(Arc::new(declared))])));
        }
        if may_be_cancelled {
            code.extend([self.frame.clone(), runtime::CHECK_CANCELLATION.call()].map(|insn| unseen.with(insn)));
        }
        if let Some(call) = &point.call {
            let reentry = self.reenter(call, op);
            code.extend(reentry);
            result = Kind::of(descriptor::result(&call.member.descriptor)).filter(|_| !point.operands.is_empty());
        }
        let mut rest: Vec<_> = result.map(|kind| Insn::Store(kind, self.result_slot)).into_iter().collect();
        rest.extend(point.operands.iter().flat_map(|via| self.load(via)));
        rest.extend(result.map(|kind| Insn::Load(kind, self.result_slot)));
        rest.extend(locals);
        rest.extend(self.clear(&plan.releases.on_resume[number]));
        rest.extend([vacated(self.result_slot, 2), self.frame_after(point), Insn::Goto(placed.resumed)]);
        code.extend(unguarded(&unseen, rest));
        (start, code)
    }

    /// On a resume the parameters are placeholders, and their slots may be in use for other types.
    pub fn forget_parameters(&self) -> Insn {
        let first = u16::from(!self.plan.method.is_static());
        vacated(first, self.plan.method.argument_slots() - first)
    }

    pub fn clear(&self, homes: &[Home]) -> Vec<Insn> {
        let clear = |home: &Home| {
            [vec![self.frame.clone()], home.clear(&self.plan.frame_class(), &self.plan.storage.fields)].concat()
        };
        homes.iter().flat_map(clear).collect()
    }

    /// Clears what an earlier suspension has saved, and the point or return at `index` does not need.
    pub fn release_on_leaving(&self, index: usize) -> Vec<Insn> {
        let has_saved = self.form != Form::Entry || self.lead_slot.is_some();
        let homes = self.plan.releases.on_leaving.get(&index).filter(|_| has_saved);
        homes.map(|homes| self.clear(homes)).unwrap_or_default()
    }

    fn release_on_return(&self, index: usize) -> Vec<Insn> {
        let plan = self.plan;
        let has_owner =
            plan.stores_owner() && (self.form == Form::Step || !plan.context.uses(Optimisations::OWNER_AT_CAPTURE));
        match self.form {
            // A thread that ends is reset.
            Form::Thread => Vec::new(),
            _ => [self.release_on_leaving(index), self.clear(has_owner.then_some(Home::Reference(0)).as_slice())]
                .concat(),
        }
    }
}
