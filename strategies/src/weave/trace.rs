//! The form of a method that tells where it is suspended, and runs nothing. The runtime's `Trace` describes it.

use analyzer::Recipe;
use classfile::{Body, Condition, Constant, Insn, InvokeKind, Kind, MethodAccessFlags, Opcode, Switch, Text};
use indexmap::IndexMap;

use super::{
    Form, Plan, Style,
    emit::Emitter,
    homes::to_bits,
    place_map::{Given, PlaceMap},
    plan::{PointCall, Via},
};
use crate::{
    code::{THIS, class_constant, get_field, kind_of, load, string_constant},
    convention::markers,
    runtime,
    waits::Counter,
};

/// `form` is that of the copy that resumes the method, and `style` how that is written.
pub(crate) fn emit_trace(plan: &Plan<'_>, form: Form, style: Style) -> Body {
    let mut emitter = Emitter::for_trace(plan, form, style);
    let mut points: Vec<_> =
        plan.points.iter().enumerate().map(|(number, point)| (emitter.state_of(number), point)).collect();
    points.sort_by_key(|(state, _)| *state);
    let (mut map, mut callees) = (PlaceMap::new(plan), IndexMap::new());
    for (state, point) in points {
        let callee = point.call.as_ref().map(|call| callees.insert_full((call.kind, &call.member), call).0 + 1);
        map.add(point, if emitter.has_state() { state } else { 0 }, callee.unwrap_or(0));
    }

    let trace_slot = u16::from(!plan.method.is_static());
    let (trace, visit_slot) = (load(trace_slot), trace_slot + 2);
    let mut pieces = map.pieces(emitter.has_state());
    let last = pieces.pop().unwrap_or_default();
    let mut code: Vec<_> = pieces
        .into_iter()
        .flat_map(|piece| [trace.clone(), string_constant(piece), runtime::MAP_TEXT.call()])
        .collect();
    let receiver = if plan.method.is_static() { Insn::Const(Constant::Null) } else { THIS };
    code.extend([trace.clone(), receiver, emitter.frame.clone(), class_constant(&plan.class.name)]);
    code.extend([string_constant(last), runtime::ENTER_TRACE.call(), Insn::Store(Kind::Reference, visit_slot)]);

    let visit = load(visit_slot);
    for (number, given) in (0..).zip(&map.given) {
        let next = emitter.body.new_label();
        code.extend([visit.clone(), Insn::int(number), runtime::NEEDS_VALUE.call(), Insn::If(Condition::Zero, next)]);
        code.extend([visit.clone()].into_iter().chain(emitter.give(given)).chain([Insn::Label(next)]));
    }

    let (again, done) = (emitter.body.new_label(), emitter.body.new_label());
    let cases: Vec<_> = (1..).zip(&callees).map(|(number, _)| (number, emitter.body.new_label())).collect();
    code.extend([Insn::Label(again), visit.clone(), runtime::NEXT_CALL.call()]);
    code.push(Insn::Switch(Box::new(Switch { cases: cases.clone(), default: done })));
    for ((_, label), call) in cases.into_iter().zip(callees.values()) {
        code.push(Insn::Label(label));
        code.extend(trace_callee(plan, call, &trace, &visit).into_iter().chain([Insn::Goto(again)]));
    }
    code.extend([Insn::Label(done), Insn::Return(None)]);
    emitter.body.max_locals = visit_slot + 1;
    emitter.body.extend(code);
    emitter.body
}

impl Emitter<'_> {
    /// Hands a value to the visit that is on the stack.
    fn give(&self, given: &Given) -> Vec<Insn> {
        let (mut code, kind) = match given {
            Given::Counter(number) => {
                let count = get_field(self.plan.frame_class(), Counter::count_field(*number), "I");
                (vec![self.frame.clone(), count], Kind::Int)
            }
            Given::Value(via @ Via::Saved(key)) => (self.load(via), kind_of(&self.plan.saved[*key].1)),
            Given::Value(via @ Via::Recipe(Recipe::Field(_, field))) => {
                (self.load(via), Kind::of(&field.descriptor).unwrap_or(Kind::Reference))
            }
            Given::Value(via) => (self.load(via), Kind::Reference),
        };
        code.extend(to_bits(kind));
        code.extend(matches!(kind, Kind::Int | Kind::Float).then_some(Insn::Plain(Opcode::I2l)));
        code.push(if kind == Kind::Reference { runtime::GIVE_REFERENCE } else { runtime::GIVE_NUMBER }.call());
        code
    }
}

fn trace_callee(plan: &Plan<'_>, call: &PointCall, trace: &Insn, visit: &Insn) -> Vec<Insn> {
    let convention = plan.context.convention;
    let mut code = Vec::new();
    if call.kind != InvokeKind::Static {
        code.extend([visit.clone(), runtime::NEXT_RECEIVER.call(), Insn::CheckCast(receiver_class(plan, call))]);
    }
    code.extend([trace.clone(), visit.clone(), runtime::NEXT_TRACED_FRAME.call()]);
    code.push(Insn::CheckCast(convention.frame_class().into()));
    code.extend(markers(&call.member.descriptor).iter().map(|_| Insn::Const(Constant::Null)));
    code.push(call.invoke(convention.trace(&call.member.name, &call.member.descriptor)));
    code
}

/// What the verifier wants of a call's receiver.
pub(super) fn receiver_class(plan: &Plan<'_>, call: &PointCall) -> Text {
    let (hierarchy, package) = (plan.context.hierarchy, classfile::descriptor::package);
    let is_protected = call.resolved.is(MethodAccessFlags::PROTECTED)
        && package(&plan.class.name) != package(&call.resolved.class.name)
        && hierarchy.is_subtype(plan.class, &call.member.owner);
    if call.kind == InvokeKind::Special || is_protected { plan.class.name.clone() } else { call.member.owner.clone() }
}
