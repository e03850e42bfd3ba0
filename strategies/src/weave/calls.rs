//! The calling convention, as code.

use analyzer::Source;
use classfile::{Condition, Insn, InvokeKind, Kind, Label, Member, Op, Opcode, descriptor};

use super::{
    Form, Home,
    emit::{Emitter, push_under, unguarded},
    load_result,
    plan::PointCall,
};
use crate::{
    convention::{Signal, Signature, placeholder},
    generate::typed::cast_result,
    runtime::{CARRIED_FRAME, CARRIER, FRAME, STRAND, WOVEN, call_static, call_virtual, get_field, put_field},
};

fn result_field(kind: Kind) -> (&'static str, &'static str) {
    (["intResult", "longResult", "floatResult", "doubleResult", "referenceResult"][kind as usize], kind.descriptor())
}

/// Compares the `long` on the stack with the placeholder, keeps it, and branches.
fn is_long_placeholder(condition: Condition, target: Label) -> [Insn; 4] {
    [Insn::Plain(Opcode::Dup2), placeholder(Kind::Long), Insn::Plain(Opcode::Lcmp), Insn::If(condition, target)]
}

impl PointCall {
    /// The same call for another form of the callee. `IRunnable` itself has none, so those are found in `Woven`.
    pub fn invoke(&self, (name, descriptor): Signature) -> Insn {
        if self.resolved.class.loaded.source == Source::Runtime {
            Insn::Invoke(
                InvokeKind::Interface,
                Member { owner: WOVEN.into(), name, descriptor, in_interface: true }.into(),
            )
        } else {
            Insn::Invoke(self.kind, self.member.sibling(name, descriptor))
        }
    }
}

impl Emitter<'_> {
    fn own_signal(&self) -> Signal {
        if self.form == Form::Step {
            Signal::Flag
        } else {
            self.plan.context.convention.signal(&self.plan.method.descriptor)
        }
    }

    fn signal(&self, call: &PointCall) -> Signal {
        self.plan.context.convention.signal(&call.member.descriptor)
    }

    fn thread(&self) -> Vec<Insn> {
        match self.thread_slot {
            Some(slot) => vec![Insn::Load(Kind::Reference, slot)],
            None => vec![self.frame.clone(), get_field(CARRIED_FRAME, "thread", descriptor::of_class(CARRIER))],
        }
    }

    /// Replaces a return instruction.
    pub(super) fn return_finished(&self) -> Vec<Insn> {
        let result = Kind::of(descriptor::result(&self.plan.method.descriptor));
        let mut code = match (self.own_signal(), result) {
            (Signal::ResultAndThread(_) | Signal::ResultAndFrame(_), _) => return vec![Insn::Return(result)],
            (Signal::Widened, _) => return vec![Insn::Plain(Opcode::I2l), Insn::Return(Some(Kind::Long))],
            (Signal::FlagAndThread(kind), _) => {
                let (name, descriptor) = result_field(kind);
                push_under(self.thread(), kind).chain([put_field(CARRIER, name, descriptor)]).collect()
            }
            (Signal::Flag, Some(kind)) => push_under([self.frame.clone()], kind)
                .chain(Home::first(kind).store(&FRAME.into(), kind, &[]))
                .collect(),
            (Signal::Flag, None) => Vec::new(),
        };
        code.extend([Insn::int(0), Insn::Return(Some(Kind::Int))]);
        code
    }

    /// Tells the caller that this method has suspended. `flag_is_set` if the callee has set the same flag.
    pub(super) fn return_suspended(&self, flag_is_set: bool) -> Vec<Insn> {
        let (mut code, kind) = match self.own_signal() {
            Signal::Flag | Signal::FlagAndThread(_) => return vec![Insn::int(1), Insn::Return(Some(Kind::Int))],
            Signal::Widened => (Vec::new(), Kind::Long),
            Signal::ResultAndThread(kind) if flag_is_set => (Vec::new(), kind),
            Signal::ResultAndThread(kind) => {
                ([self.thread(), vec![Insn::int(1), put_field(CARRIER, "suspended", "Z")]].concat(), kind)
            }
            Signal::ResultAndFrame(kind) => {
                (vec![self.frame.clone(), Insn::int(1), put_field(FRAME, "suspended", "Z")], kind)
            }
        };
        code.extend([placeholder(kind), Insn::Return(Some(kind))]);
        code
    }

    /// What a caller does first when its callee has suspended. Also tells whether it leaves its own flag set.
    pub(super) fn acknowledge(&self, call: &PointCall) -> (Vec<Insn>, bool) {
        let (kind, holder, class) = match (self.signal(call), self.own_signal()) {
            (Signal::Flag | Signal::FlagAndThread(_), _) => return (Vec::new(), false),
            (Signal::Widened, _) => return (vec![Insn::pop(Kind::Long)], false),
            (Signal::ResultAndThread(kind), Signal::ResultAndThread(_)) => return (vec![Insn::pop(kind)], true),
            (Signal::ResultAndThread(kind), _) => (kind, self.thread(), CARRIER),
            (Signal::ResultAndFrame(kind), _) => (kind, self.callee_frame(false), FRAME),
        };
        ([vec![Insn::pop(kind)], holder, vec![Insn::int(0), put_field(class, "suspended", "Z")]].concat(), false)
    }

    /// Pushes the callee's frame. Only an entry may have to make it.
    pub(super) fn callee_frame(&self, entering: bool) -> Vec<Insn> {
        let (class, next) = (self.plan.frame_class(), descriptor::of_class(self.plan.context.convention.frame_class()));
        let step =
            if entering { call_virtual(class, "next", format!("(){next}")) } else { get_field(class, "next", next) };
        [self.frame.clone()].into_iter().chain((!self.plan.is_frameless()).then_some(step)).collect()
    }

    /// Calls a form of the callee, whose receiver and arguments are on the stack. Goes on with its result, or jumps.
    fn invoke(&mut self, call: &PointCall, signature: Signature, entering: bool, suspended: Label) -> Vec<Insn> {
        let signal = self.signal(call);
        let mut code = if self.plan.context.convention.passes_thread() { self.thread() } else { Vec::new() };
        code.extend(self.callee_frame(entering));
        let passes_on = call.is_tail && self.plan.is_frameless();
        code.push(call.invoke(signature));
        let jump = Insn::If(Condition::NotZero, suspended);
        match signal {
            Signal::Flag | Signal::FlagAndThread(_) if passes_on => code.push(Insn::Return(Some(Kind::Int))),
            Signal::ResultAndThread(kind) | Signal::ResultAndFrame(kind) if passes_on => {
                code.push(Insn::Return(Some(kind)))
            }
            Signal::Widened if passes_on => code.push(Insn::Return(Some(Kind::Long))),
            Signal::Flag => code.push(jump),
            Signal::Widened => code
                .extend(is_long_placeholder(Condition::Zero, suspended).into_iter().chain([Insn::Plain(Opcode::L2i)])),
            Signal::FlagAndThread(kind) => {
                let (name, descriptor) = result_field(kind);
                code.extend([jump].into_iter().chain(self.thread()).chain([get_field(CARRIER, name, descriptor)]));
                code.extend(cast_result(self.plan.context, self.plan.class, &call.resolved));
            }
            Signal::ResultAndThread(_) => {
                code.extend(self.thread().into_iter().chain([get_field(CARRIER, "suspended", "Z"), jump]))
            }
            Signal::ResultAndFrame(kind) => {
                let finished = self.body.new_label();
                match kind {
                    Kind::Long => code.extend(is_long_placeholder(Condition::NotZero, finished)),
                    Kind::Reference => code.extend([Insn::Plain(Opcode::Dup), Insn::If(Condition::NotNull, finished)]),
                    _ => {}
                }
                code.extend(self.callee_frame(false));
                code.extend([get_field(FRAME, "suspended", "Z"), jump, Insn::Label(finished)]);
            }
        }
        code
    }

    /// Replaces a call instruction.
    pub(super) fn enter(&mut self, call: &PointCall, suspended: Label) -> Vec<Insn> {
        let entry = self.plan.context.convention.entry(&call.member.name, &call.member.descriptor);
        let mut code = self.invoke(call, entry, true, suspended);
        if call.resolved.class.loaded.source == Source::Runtime {
            code.insert(0, call_static(STRAND, "rewritten", format!("(L{};)L{WOVEN};", analyzer::RUNNABLE)));
        }
        code
    }

    /// Lets the callee at `op` go on, and returns if it suspends again. Otherwise its result is on the stack.
    pub(super) fn reenter(&mut self, call: &PointCall, op: &Op) -> Vec<Op> {
        let [suspended, ask, done] = [(); 3].map(|()| self.body.new_label());
        let mut code = Vec::new();
        if self.form == Form::Step {
            code.extend(self.callee_frame(false));
            code.extend([
                call_virtual(FRAME, "finished", "()Z"),
                if call.always_climbs { Insn::pop(Kind::Int) } else { Insn::If(Condition::Zero, ask) },
            ]);
            if let Some(kind) = Kind::of(descriptor::result(&call.member.descriptor)) {
                code.extend(self.callee_frame(false).into_iter().chain(load_result(kind)));
                code.extend(cast_result(self.plan.context, self.plan.class, &call.resolved));
            }
            code.extend([Insn::Goto(done), Insn::Label(ask)]);
        }
        code.extend(call.receiver.iter().flat_map(|via| self.load(via)));
        let resume = self.plan.context.convention.resume(&call.member.name, &call.member.descriptor);
        code.extend(self.invoke(call, resume, false, suspended));
        code.push(Insn::Label(done));

        let (acknowledgement, flag_is_set) = self.acknowledge(call);
        let again = [vec![Insn::Label(suspended)], acknowledgement, self.return_suspended(flag_is_set)].concat();
        self.aside.extend(unguarded(&Op { line: 0, ..op.clone() }, again));
        code.into_iter().map(|insn| op.with(insn)).collect()
    }
}
