//! What a trampolined method needs besides its entry and its step.

use analyzer::MethodRef;
use classfile::{
    Body, Class, Condition, Constant, FieldOp, Insn, InvokeKind, Kind, Method, MethodAccessFlags as Flags, Opcode,
    Text, descriptor,
};

use super::{Builder, package_access, typed::cast_result};
use crate::{
    code::{THIS, instance_field, load, tag},
    context::Context,
    convention::{Signal, placeholder},
    runtime::{self, FRAME, RESUMER, TRACE},
    weave::load_result,
};

fn method_tag(method: &MethodRef) -> String {
    tag(&[&method.name, &method.descriptor])
}

pub(crate) fn resumer_class(method: &MethodRef) -> Text {
    format!("{}$$Resumer${}", method.class.name, method_tag(method)).into()
}

pub(crate) fn step_declaration(method: &MethodRef) -> Method {
    let access = package_access(&method.class) | Flags::STATIC | Flags::SYNTHETIC;
    Method::new(access, format!("{}$step${}", method.name, method_tag(method)), format!("(L{FRAME};)Z"))
}

/// The method that does the work of the trace form. It takes the receiver first, if there is one.
pub(crate) fn trace_declaration(method: &MethodRef) -> Method {
    let access = package_access(&method.class) | Flags::STATIC | Flags::SYNTHETIC;
    let receiver = if method.is_static() { String::new() } else { descriptor::of_class(&method.class.name) };
    Method::new(
        access,
        format!("{}$visit${}", method.name, method_tag(method)),
        format!("({receiver}L{TRACE};L{FRAME};)V"),
    )
}

/// The trace form, which leaves that to the resumer.
pub(crate) fn deferring_body(method: &MethodRef) -> Body {
    let trace = u16::from(!method.is_static());
    let resumer = Insn::Field(FieldOp::GetStatic, instance_field(&resumer_class(method)));
    let receiver = if method.is_static() { Insn::Const(Constant::Null) } else { THIS };
    Body::of(0, [load(trace), resumer, receiver, load(trace + 1), runtime::DEFER_TRACE.call(), Insn::Return(None)])
}

pub(crate) fn generate_resumer(context: &Context<'_>, method: &MethodRef) -> Result<Class, String> {
    let mut builder = Builder::new(context.hierarchy, &method.class, &resumer_class(method), RESUMER);
    builder.constructor(&[]);
    builder.singleton();
    let step = step_declaration(method);
    let call = Insn::Invoke(InvokeKind::Static, method.class.member(step.name, &step.descriptor));
    let code = [Insn::Load(Kind::Reference, 1), call, Insn::Return(Some(Kind::Int))];
    builder.implement(Flags::PROTECTED, runtime::RESUMER_STEP, Body::of(0, code));

    let trace = trace_declaration(method);
    let receiver = (!method.is_static()).then(|| [load(2), Insn::CheckCast(method.class.name.clone())]);
    let call = Insn::Invoke(InvokeKind::Static, method.class.member(trace.name, &trace.descriptor));
    let code = receiver.into_iter().flatten().chain([load(1), load(3), call, Insn::Return(None)]);
    builder.implement(Flags::PROTECTED, runtime::RESUMER_TRACE, Body::of(0, code));
    builder.finish()
}

/// The resume that callers outside the trampoline use. It runs the trampoline from this method's frame.
pub(crate) fn resume_body(context: &Context<'_>, method: &MethodRef) -> Body {
    let resumer = resumer_class(method);
    let frame = Insn::Load(Kind::Reference, u16::from(!method.is_static()));
    let instance = Insn::Field(FieldOp::GetStatic, instance_field(&resumer));
    let mut body = Body::of(0, [instance, frame.clone(), runtime::RESUMER_RESUME.call()]);
    let Some(kind) = Kind::of(descriptor::result(&method.descriptor)) else {
        body.extend([Insn::Return(Some(Kind::Int))]);
        return body;
    };
    let finished = body.new_label();
    let is_widened = context.convention.signal(&method.descriptor) == Signal::Widened;
    let returned = if is_widened { Kind::Long } else { kind };
    body.extend([Insn::If(Condition::Zero, finished)]);
    if !is_widened {
        body.extend([frame.clone(), Insn::int(1), runtime::FRAME_SUSPENDED.put()]);
    }
    body.extend([placeholder(returned), Insn::Return(Some(returned)), Insn::Label(finished), frame]);
    body.extend(load_result(kind).into_iter().chain(cast_result(context, &method.class, method)));
    body.extend(is_widened.then_some(Insn::Plain(Opcode::I2l)).into_iter().chain([Insn::Return(Some(returned))]));
    body
}
