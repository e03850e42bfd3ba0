//! The thread class of a runnable class. Its fields are the frame of `run()`.

use analyzer::{ClassRef, RUNNABLE};
use classfile::{
    Body, Class, Condition, Constant, FieldAccessFlags, Handler, Insn, Kind, Method, MethodAccessFlags as Flags, Op,
    Opcode, Text, descriptor,
};

use super::{Builder, construct};
use crate::{
    RUNTIME_VERSION,
    context::Context,
    runtime::{STRAND, TRACE, call_special, call_static, call_virtual, get_class, get_field, put_field},
    weave::{Home, Storage},
};

/// The runnable's field for its thread.
const THREAD: &str = "tickweave$thread";
/// The thread's field for its runnable.
const SELF: &str = "runnable";
/// The thread's field for the number of steps in which there is nothing to do.
pub(crate) const IDLE: &str = "idle";

fn load(slot: u16) -> Insn {
    Insn::Load(Kind::Reference, slot)
}

pub(crate) fn thread_class(runnable: &ClassRef) -> Text {
    format!("{}$$Thread", runnable.name).into()
}

/// The runnable's method that holds the state machine.
pub(crate) fn step_declaration(runnable: &ClassRef) -> Method {
    Method::new(Flags::FINAL | Flags::SYNTHETIC, "run", format!("(L{};)Z", thread_class(runnable)))
}

/// The runnable's method that tells where that state machine is suspended.
pub(crate) fn trace_declaration(runnable: &ClassRef) -> Method {
    Method::new(Flags::FINAL | Flags::SYNTHETIC, "run$trace", format!("(L{TRACE};L{};)V", thread_class(runnable)))
}

/// Takes a runnable off the stack, and tells whether it is of exactly this class.
pub(crate) fn call_owns(runnable: &ClassRef) -> Insn {
    call_static(thread_class(runnable), "owns", format!("(L{RUNNABLE};)Z"))
}

/// Takes a runnable of exactly this class off the stack, and steps it.
pub(crate) fn call_advance(runnable: &ClassRef) -> Insn {
    call_static(thread_class(runnable), "advance", format!("(L{RUNNABLE};)V"))
}

/// Gives a runnable class its link to its thread.
pub(crate) fn link_thread(builder: &mut Builder<'_>, runnable: &ClassRef) {
    let (name, thread) = (&runnable.name, thread_class(runnable));
    let (own_type, thread_type) = (descriptor::of_class(name), descriptor::of_class(&thread));
    builder.field(FieldAccessFlags::TRANSIENT, THREAD, thread_type.as_str());
    let current = [load(0), get_field(name, THREAD, thread_type.as_str())];

    let mut body = Body::default();
    let (make, done) = (body.new_label(), body.new_label());
    body.extend(current.clone().into_iter().chain([Insn::If(Condition::Null, make)]));
    // A clone has a copy of the field, and needs a thread of its own.
    body.extend(current.clone().into_iter().chain([
        get_field(&thread, SELF, own_type.as_str()),
        load(0),
        Insn::If(Condition::Same, done),
    ]));
    body.extend([
        Insn::Label(make),
        load(0),
        Insn::Const(Constant::Class(name.clone())),
        Insn::int(RUNTIME_VERSION as i32),
    ]);
    body.extend([call_static(STRAND, "check", format!("(L{RUNNABLE};Ljava/lang/Class;I)V")), load(0)]);
    let new_thread = construct(&mut body, &thread, &format!("({own_type})V"), [load(0)]);
    body.extend(new_thread.into_iter().chain([put_field(name, THREAD, thread_type.as_str()), Insn::Label(done)]));
    body.extend(current.into_iter().chain([Insn::Return(Some(Kind::Reference))]));
    builder.method(Flags::PUBLIC, "tickweave$strand", format!("()L{STRAND};"), body);
}

/// The thread class, with the fields that its state machine needs.
pub(crate) fn generate_thread(context: &Context<'_>, runnable: &ClassRef, storage: &Storage) -> Result<Class, String> {
    let (name, superclass) = (thread_class(runnable), context.convention.thread_class());
    let own_type: Text = descriptor::of_class(&runnable.name).into();
    let mut builder = Builder::new(context.hierarchy, runnable, &name, superclass);
    builder.constructor(&[(SELF.into(), own_type.clone())]);

    let mut forget = Body::of(0, [load(0), call_special(superclass, "forget", "()V")]);
    for (index, field) in storage.fields.iter().enumerate() {
        let field_name: Text = Home::field_name(index).into();
        builder.field(FieldAccessFlags::empty(), &field_name, field);
        if Kind::of(field) == Some(Kind::Reference) {
            let put = put_field(&name, &field_name, field);
            forget.extend([load(0), Insn::Const(Constant::Null), put.clone()]);
            // As in a frame, the comparison is cheaper than the write barrier.
            let mut keep = Body::default();
            let same = keep.new_label();
            keep.extend([load(0), get_field(&name, &field_name, field), load(1), Insn::If(Condition::Same, same)]);
            keep.extend([load(0), load(1), put, Insn::Label(same), Insn::Return(None)]);
            builder.method(Flags::empty(), field_name, format!("({field})V"), keep);
        }
    }
    forget.extend([Insn::Return(None)]);
    builder.method(Flags::PROTECTED, "forget", "()V", forget);

    let own_runnable = [load(0), get_field(&name, SELF, &own_type)];
    let step = step_declaration(runnable);
    let call_step = call_virtual(&runnable.name, step.name, step.descriptor);
    let mut step = Body::default();
    if storage.idles {
        builder.field(FieldAccessFlags::empty(), IDLE, "I");
        let (busy, idle) = (step.new_label(), [load(0), get_field(&name, IDLE, "I")]);
        step.extend(idle.clone().into_iter().chain([Insn::If(Condition::Zero, busy), load(0)]).chain(idle));
        step.extend([Insn::int(1), Insn::Plain(Opcode::Isub), put_field(&name, IDLE, "I")]);
        step.extend([Insn::int(1), Insn::Return(Some(Kind::Int)), Insn::Label(busy)]);
    }
    step.extend(own_runnable.clone().into_iter().chain([load(0), call_step, Insn::Return(Some(Kind::Int))]));
    builder.method(Flags::PUBLIC, "step", "()Z", step);
    let trace = trace_declaration(runnable);
    let code = [load(1), load(0), call_virtual(&runnable.name, trace.name, trace.descriptor), Insn::Return(None)];
    builder.method(
        Flags::PROTECTED,
        "trace",
        format!("(L{TRACE};)V"),
        Body::of(0, own_runnable.clone().into_iter().chain(code)),
    );
    let mut another = Body::default();
    let code = construct(&mut another, &name, &format!("({own_type})V"), own_runnable.clone());
    another.extend(code.into_iter().chain([Insn::Return(Some(Kind::Reference))]));
    builder.method(Flags::PUBLIC, "another", format!("()L{STRAND};"), another);
    let code = own_runnable.into_iter().chain([Insn::Return(Some(Kind::Reference))]);
    builder.method(Flags::PUBLIC, "runnable", format!("()L{RUNNABLE};"), Body::of(0, code));

    let mut owns = Body::default();
    let other = owns.new_label();
    owns.extend([
        load(0),
        get_class(),
        Insn::Const(Constant::Class(runnable.name.clone())),
        Insn::If(Condition::NotSame, other),
    ]);
    owns.extend([
        Insn::int(1),
        Insn::Return(Some(Kind::Int)),
        Insn::Label(other),
        Insn::int(0),
        Insn::Return(Some(Kind::Int)),
    ]);
    builder.method(Flags::PUBLIC | Flags::STATIC, "owns", format!("(L{RUNNABLE};)Z"), owns);
    builder.method(Flags::PUBLIC | Flags::STATIC, "advance", format!("(L{RUNNABLE};)V"), advance(context, runnable));
    builder.finish()
}

/// `Strand.advance()` for one class, so that every call in it is direct.
fn advance(context: &Context<'_>, runnable: &ClassRef) -> Body {
    let thread = thread_class(runnable);
    let mut body = Body { max_locals: 2, ..Body::default() };
    let [make, ready, finished, failed] = [(); 4].map(|()| body.new_label());
    body.extend([load(0), Insn::CheckCast(runnable.name.clone())]);
    body.extend([
        get_field(&runnable.name, THREAD, descriptor::of_class(&thread)),
        Insn::Store(Kind::Reference, 1),
        load(1),
    ]);
    if context.hierarchy.is_subtype(runnable, "java/lang/Cloneable") {
        body.extend([
            Insn::If(Condition::Null, make),
            load(1),
            get_field(&thread, SELF, descriptor::of_class(&runnable.name)),
        ]);
        body.extend([load(0), Insn::If(Condition::Same, ready)]);
    } else {
        body.extend([Insn::If(Condition::NotNull, ready)]);
    }
    body.extend([Insn::Label(make), load(0), call_static(STRAND, "of", format!("(L{RUNNABLE};)L{STRAND};"))]);
    body.extend([Insn::CheckCast(thread.clone()), Insn::Store(Kind::Reference, 1), Insn::Label(ready)]);
    body.extend([load(1)]);
    let guard = Some(body.handlers.push(Handler { catches: None, target: failed, annotations: Vec::new() }, None));
    body.code.push(Op { guard, ..Op::from(call_virtual(&thread, "step", "()Z")) });
    body.extend([Insn::If(Condition::Zero, finished), Insn::Return(None), Insn::Label(finished), load(1)]);
    body.extend([
        call_virtual(&thread, "finish", "()Lorg/serialthreads/context/ThreadFinishedException;"),
        Insn::Plain(Opcode::Throw),
    ]);
    body.extend([Insn::Label(failed), load(1), call_virtual(&thread, "reset", "()V"), Insn::Plain(Opcode::Throw)]);
    body
}
