//! An entry and a resume that share one copy of the code.

use analyzer::ClassRef;
use classfile::{
    Body, Constant, Insn, InvokeKind, Kind, Method, MethodAccessFlags as Flags, descriptor, load_parameters,
};

use crate::{
    context::{Context, load_arguments, return_of},
    runtime::put_field,
};

/// The private method with `body`, and an entry and a resume that call it.
pub(crate) fn merged(
    context: &Context<'_>,
    class: &ClassRef,
    original: &Method,
    [entry, resume]: [Method; 2],
    body: Body,
) -> Vec<(Method, Body)> {
    let shared = Method::new(
        entry.access & Flags::STATIC | Flags::PRIVATE | Flags::SYNTHETIC,
        format!("{}$code", entry.name),
        &entry.descriptor,
    );
    let kind = if shared.is_static() { InvokeKind::Static } else { InvokeKind::Special };
    let call = [Insn::Invoke(kind, class.member(&shared.name, &shared.descriptor)), return_of(&shared.descriptor)];

    let frame = Insn::Load(Kind::Reference, entry.argument_slots() - 1);
    let from_the_top = [frame, Insn::int(0), put_field(context.convention.frame_class(), "state", "S")];
    let entry_body = Body::of(0, from_the_top.into_iter().chain(load_arguments(&entry)).chain(call.clone()));

    let receiver = (!shared.is_static()).then_some(Insn::Load(Kind::Reference, 0));
    let unused = descriptor::parameter_kinds(&original.descriptor).map(|kind| Insn::Const(Constant::zero(kind)));
    let own = load_parameters(&resume.descriptor, u16::from(!shared.is_static()));
    let resume_body = Body::of(0, receiver.into_iter().chain(unused).chain(own).chain(call));
    vec![(shared, body), (entry, entry_body), (resume, resume_body)]
}
