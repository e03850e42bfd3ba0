//! Calls of the runtime's check for overrides that have not been rewritten, such as those of a plug-in or a test.
//!
//! An object is checked as it is made, so calls cost nothing. An interface has no constructor, and checks in its entries.

use analyzer::{ClassRef, MethodRef, Role};
use classfile::{Body, ClassAccessFlags, Constant, Insn, Kind, MethodAccessFlags as Flags};

use super::Builder;
use crate::{
    context::Context,
    normalise::stores_to,
    runtime::{OVERRIDES, call_static, call_virtual, get_class},
};

/// The method that gives an object's nearest class that has been rewritten.
const REWRITTEN: (&str, &str) = ("tickweave$rewritten", "()Ljava/lang/Class;");

const THIS: Insn = Insn::Load(Kind::Reference, 0);

fn check(rewritten: impl IntoIterator<Item = Insn>) -> impl Iterator<Item = Insn> {
    let call = call_static(OVERRIDES, "check", "(Ljava/lang/Class;Ljava/lang/Class;)V");
    [THIS, get_class()].into_iter().chain(rewritten).chain([call])
}

/// Makes a class that is being rewritten vouch for itself, and check its subclasses if no superclass does.
pub(crate) fn guard_class(context: &Context<'_>, builder: &mut Builder<'_>, class: &ClassRef) {
    let is_open = |class: &ClassRef| !class.is_interface() && !class.access.contains(ClassAccessFlags::FINAL);
    let has_entries = |class: &ClassRef| {
        let is_overridable = |method: &MethodRef| method.is_virtual() && !method.is(Flags::FINAL);
        class
            .declared_methods()
            .filter(is_overridable)
            .any(|method| context.program.role(&method) == Role::Interruptible)
    };
    let ancestors = context.hierarchy.ancestors(class);
    let inherits_check = ancestors.superclasses.iter().any(has_entries);
    let can_be_overridden = is_open(class) && ancestors.interfaces.iter().chain([class]).any(has_entries);
    if !inherits_check && !can_be_overridden {
        return;
    }
    let own = [Insn::Const(Constant::Class(class.name.clone())), Insn::Return(Some(Kind::Reference))];
    builder.method(Flags::PROTECTED, REWRITTEN.0, REWRITTEN.1, Body::of(0, own));
    for constructor in class.methods_named("<init>").filter(|_| !inherits_check) {
        // No compiler reuses the slot of `this`.
        let Some(body) = context.program.body(&constructor).filter(|body| !stores_to(body, 0)) else { continue };
        let mut body = Body::clone(body);
        for op in std::mem::take(&mut body.code) {
            if op.insn == Insn::Return(None) {
                let rewritten = [THIS, call_virtual(&class.name, REWRITTEN.0, REWRITTEN.1)];
                body.code.extend(check(rewritten).map(|insn| op.with(insn)));
            }
            body.code.push(op);
        }
        builder.replace(constructor.index, body);
    }
}

/// Adds the check to the start of a default method's entry.
pub(crate) fn guard_entry(method: &MethodRef, entry: &mut Body) {
    if method.class.is_interface() && method.is_virtual() {
        entry.code.splice(..0, check([Insn::Const(Constant::Null)]).map(Into::into));
    }
}
