//! Gives each `Computation` a `run()` that can yield. The runtime's own is never rewritten.

use analyzer::{ClassRef, Program, Source};
use classfile::{Body, Class, Insn, InvokeKind, Method, MethodAccessFlags as Flags};

use super::Builder;
use crate::{
    code::THIS,
    context::NewMethod,
    runtime::{self, COMPUTATION},
};

const COMPUTE: (&str, &str) = ("compute", "()Ljava/lang/Object;");

/// `class` with that method, if it names the interface and has no `run()` of its own.
pub(crate) fn add_run(program: &Program<'_>, class: &ClassRef) -> Option<Result<Class, String>> {
    let is_missing = |(name, descriptor): (&str, &str)| {
        let found = program.hierarchy.resolve_method(&class.member(name, descriptor)).ok().flatten();
        found.is_none_or(|method| method.class.loaded.source == Source::Runtime)
    };
    if !class.interfaces.iter().any(|name| name == COMPUTATION) || !is_missing(("run", "()V")) && !is_missing(COMPUTE) {
        return None;
    }
    let mut builder = Builder::editing(&program.hierarchy, class);
    if is_missing(COMPUTE) {
        let method = Method::new(Flags::PUBLIC | Flags::ABSTRACT | Flags::SYNTHETIC, COMPUTE.0, COMPUTE.1);
        builder.add(NewMethod { method, body: None });
    }
    if is_missing(("run", "()V")) {
        let kind = if class.is_interface() { InvokeKind::Interface } else { InvokeKind::Virtual };
        let compute = Insn::Invoke(kind, class.member(COMPUTE.0, COMPUTE.1));
        let code = [THIS, compute, runtime::DELIVER.call(), Insn::Return(None)];
        builder.method(Flags::PUBLIC, "run", "()V", Body::of(0, code));
    }
    Some(builder.finish())
}
