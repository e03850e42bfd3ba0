//! The yield points of a copy that leads. Each saves as if it suspended, and then goes on with its locals in place.

use std::sync::Arc;

use analyzer::Slot;
use classfile::{Condition, Frame, Handler, Insn, InvokeKind, Kind, Label, Link, Op, Opcode, Type, descriptor};

use super::{
    Plan,
    clean::Clean,
    emit::{Emitter, unguarded, vacated},
    plan::{Point, PointCall},
};
use crate::{
    code::{kind_of, load},
    lead::Callee,
    runtime::{self, UNWIND},
    source::counted_wait,
};

impl Plan<'_> {
    /// What the copy that leads may call.
    pub fn callees(&self) -> Vec<Callee> {
        let callee = |call: &PointCall| {
            let hierarchy = self.context.hierarchy;
            let part = call.part.as_ref().map(|part| part.method.clone());
            let target = part.or_else(|| hierarchy.bound_target(self.class, call.kind, &call.member, &call.resolved));
            Callee {
                name: call.member.name.clone(),
                descriptor: call.member.descriptor.clone(),
                receiver: target.is_none().then(|| call.member.owner.clone()),
                class: target.as_ref().unwrap_or(&call.resolved).class.clone(),
            }
        };
        self.points.iter().filter_map(|point| point.call.as_ref()).map(callee).collect()
    }

    pub fn point_count(&self) -> usize {
        self.points.len()
    }
}

impl Emitter<'_> {
    /// Replaces the yield or the call `op`, and goes on at `resumed`. The lead is in the local `lead`.
    pub(super) fn lead_point(&mut self, number: usize, op: &Op, clean: Option<&Clean>, lead: u16, resumed: Label) {
        let point = &self.plan.points[number];
        let mut code = self.save_operands_in_place(point);
        code.extend(self.release_on_leaving(point.index));
        code.extend(self.save_changes(number, clean));
        self.body.code.extend(unguarded(op, code));

        let label = self.body.new_label();
        if let Some(call) = &point.call {
            let mut code = self.check_receiver(call, op, label);
            code.extend(self.callee_frame(true).into_iter().chain([load(lead)]));
            let signature = self.plan.context.convention.lead(&call.member.name, &call.member.descriptor);
            code.push(call.invoke(signature));
            let guard = op.guard.map(|outer| self.guard_against_unwinding(outer));
            self.body.code.extend(code.into_iter().map(|insn| Op { guard, ..op.with(insn) }));
            self.body.code.push(op.with(Insn::Label(label)));
        } else {
            let mut code = vec![Insn::Label(label), load(lead), runtime::REST.call()];
            if counted_wait(&self.plan.body, op).is_some() {
                code.extend([self.frame.clone(), runtime::IS_IDLE.call(), Insn::If(Condition::NotZero, label)]);
            }
            self.body.code.extend(unguarded(op, code));
        }
        let code = self.clear(&self.plan.releases.on_resume[number]);
        self.body.code.extend(unguarded(op, code.into_iter().chain([Insn::Goto(resumed)])));
    }

    /// Saves the operands that wait below the point's own, and leaves them all on the stack.
    fn save_operands_in_place(&mut self, point: &Point) -> Vec<Insn> {
        let plan = self.plan;
        let saved_from =
            |depth: usize| point.saves.iter().copied().find(|&key| plan.saved[key].0 == Slot::Stack(depth as u16));
        let Some(deepest) = (0..point.types.stack.len()).find(|&depth| saved_from(depth).is_some()) else {
            return Vec::new();
        };
        let mut kinds: Vec<_> = point.types.stack.iter().map(kind_of).collect();
        if let Some(call) = &point.call {
            kinds.extend((call.kind != InvokeKind::Static).then_some(Kind::Reference));
            kinds.extend(descriptor::parameter_kinds(&call.member.descriptor));
        }
        let (mut stores, mut reloads, mut slot) = (Vec::new(), Vec::new(), self.result_slot);
        for (depth, &kind) in kinds.iter().enumerate().skip(deepest) {
            stores.push(Insn::Store(kind, slot));
            if let Some(key) = saved_from(depth).filter(|_| depth < point.types.stack.len()) {
                reloads.extend([self.frame.clone(), Insn::Load(kind, slot)]);
                reloads.extend(plan.store_saved(key, &self.frame));
            }
            reloads.push(Insn::Load(kind, slot));
            slot = slot.saturating_add(kind.slots());
        }
        self.body.max_locals = self.body.max_locals.max(slot);
        stores.into_iter().rev().chain(reloads).chain([vacated(self.result_slot, slot - self.result_slot)]).collect()
    }

    /// The handlers `outer`, behind one that keeps the end of the lead from them.
    fn guard_against_unwinding(&mut self, outer: Link) -> Link {
        let known = self.body.handlers.items.iter().rposition(|handler| handler.catches.as_deref() == Some(UNWIND));
        if let Some(item) = known {
            return self.body.handlers.link(item, Some(outer));
        }
        let target = self.body.new_label();
        let frame = Frame { first_local: None, locals: Vec::new(), stack: vec![Type::Object(UNWIND.into())] };
        self.aside
            .extend([Insn::Label(target), Insn::Frame(Arc::new(frame)), Insn::Plain(Opcode::Throw)].map(Op::from));
        self.body.handlers.push(Handler { catches: Some(UNWIND.into()), target, annotations: Vec::new() }, Some(outer))
    }
}
