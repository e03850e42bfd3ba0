//! A runnable's link to its thread.

use analyzer::{ClassRef, MethodRef, Role, is_concrete};
use classfile::{
    Body, Condition, Constant, FieldAccessFlags, FieldOp, Insn, InvokeKind, Kind, MemberRef,
    MethodAccessFlags as Flags, Opcode, descriptor,
};

use super::{Builder, by_hand, construct, serial::may_be_serializable, thread::thread_class};
use crate::{
    Convention, RUNTIME_VERSION,
    code::{OBJECT_TYPE, THIS, class_constant, load_arguments, put_field, return_of},
    context::Context,
    runtime::{self, STRAND, WOVEN},
};

/// The field through which Java serialisation gets to the thread.
const SERIAL_FIELD: &str = "tickweave$serial";

/// The field for the thread. The first rewritten class that is a runnable declares it.
pub(super) fn thread_field(runnable: &ClassRef) -> MemberRef {
    classfile::Member::new(&runnable.name, "tickweave$thread", descriptor::of_class(STRAND))
}

/// Makes a runnable type a `Woven` one. If it `has_thread_class`, objects of exactly this class get such a thread.
pub(crate) fn link_thread(
    context: &Context<'_>,
    builder: &mut Builder<'_>,
    runnable: &ClassRef,
    has_thread_class: bool,
) {
    builder.class.interfaces.push(WOVEN.into());
    // Reflection libraries go through the generic and the plain list of interfaces in step.
    if let Some(signature) = runnable.signature() {
        builder.class.set_signature(&format!("{signature}L{WOVEN};").into());
    }
    if runnable.is_interface() {
        return;
    }
    let is_linked =
        |class: &ClassRef| context.program.is_runnable(class) && (class.is_input() || class.stamp.is_some());
    let is_first = !context.hierarchy.ancestors(runnable).superclasses.iter().any(is_linked);
    if is_first {
        let field = thread_field(runnable);
        builder.field(FieldAccessFlags::PUBLIC | FieldAccessFlags::TRANSIENT, &field.name, &field.descriptor);
    }
    by_hand::keep_thread(context, builder, runnable);
    // A record is made after its fields are read, so none of those can refer to it.
    let is_serializable =
        may_be_serializable(context.hierarchy, runnable) && !context.hierarchy.is_subtype(runnable, "java/lang/Record");
    if is_serializable {
        builder.field(FieldAccessFlags::PRIVATE, SERIAL_FIELD, OBJECT_TYPE);
    }
    let set_serial_form = |value: &[Insn]| match is_serializable {
        true => [&[THIS], value, &[put_field(&runnable.name, SERIAL_FIELD, OBJECT_TYPE)]].concat(),
        false => Vec::new(),
    };
    if is_first || is_serializable {
        let null = [Insn::Const(Constant::Null)];
        let nothing = |_: &mut Body| [&set_serial_form(&null)[..], &null].concat();
        let body = replace_foreign_thread(runnable, nothing, vec![Insn::Return(None)]);
        builder.implement(Flags::PUBLIC, runtime::DISOWN_THREAD, body);
    }
    if is_first || is_serializable || has_thread_class {
        let result = vec![THIS, Insn::Field(FieldOp::Get, thread_field(runnable)), Insn::Return(Some(Kind::Reference))];
        let made = |body: &mut Body| {
            let thread = new_thread(context, runnable, has_thread_class, body);
            [thread, set_serial_form(&[THIS, runtime::NEW_SERIAL_FORM.call()])].concat()
        };
        let body = replace_foreign_thread(runnable, made, result);
        // Mockito leaves a bridge as it is.
        builder.implement(Flags::PUBLIC | Flags::BRIDGE, runtime::OWN_THREAD, body);
    }
    override_clone(context, builder, runnable);
}

/// Code that sets the field to what `value` pushes, unless it has the object's own thread, and goes on with `rest`.
fn replace_foreign_thread(runnable: &ClassRef, value: impl FnOnce(&mut Body) -> Vec<Insn>, rest: Vec<Insn>) -> Body {
    let (mut body, field) = (Body::default(), thread_field(runnable));
    let done = body.new_label();
    let value = value(&mut body);
    body.extend([THIS, Insn::Field(FieldOp::Get, field.clone()), THIS, runtime::BELONGS_TO.call()]);
    body.extend([Insn::If(Condition::NotZero, done), THIS].into_iter().chain(value));
    body.extend([Insn::Field(FieldOp::Put, field), Insn::Label(done)].into_iter().chain(rest));
    body
}

fn new_thread(context: &Context<'_>, runnable: &ClassRef, has_thread_class: bool, body: &mut Body) -> Vec<Insn> {
    let mut code =
        vec![THIS, class_constant(&runnable.name), Insn::int(RUNTIME_VERSION as i32), runtime::CHECK_VERSION.call()];
    let (subclass, made) = (body.new_label(), body.new_label());
    if has_thread_class {
        code.extend([
            THIS,
            runtime::CLASS_OF.call(),
            class_constant(&runnable.name),
            Insn::If(Condition::NotSame, subclass),
        ]);
        code.extend(construct(body, &thread_class(runnable), &format!("(L{};)V", runnable.name), [THIS]));
        code.extend([Insn::CheckCast(STRAND.into()), Insn::Goto(made), Insn::Label(subclass)]);
    }
    code.push(THIS);
    match context.convention {
        _ if context.strategy.uses_threads() => code.push(runtime::NEW_JAVA_THREAD.call()),
        Convention::Fused => code.push(runtime::FUSED_SUBCLASS_THREAD.call()),
        other => code.extend([Insn::int(other.passes_thread().into()), runtime::CARRIED_SUBCLASS_THREAD.call()]),
    }
    code.push(Insn::Label(made));
    code
}

/// What follows `super.clone()`. The copy would otherwise hold the original's thread, and with it the original.
fn disown_copy() -> [Insn; 2] {
    [Insn::Plain(Opcode::Dup), runtime::CLONED.call()]
}

fn is_clone(name: &str, descriptor: &str) -> bool {
    name == "clone" && descriptor.starts_with("()L")
}

fn clones(insn: &Insn) -> bool {
    matches!(insn, Insn::Invoke(InvokeKind::Special, member) if is_clone(&member.name, &member.descriptor))
}

/// Whether a method may give back a clone of its receiver.
fn makes_copy(method: &MethodRef) -> bool {
    let calls_clone =
        || method.class.body(method).ok().flatten().is_some_and(|body| body.code.iter().any(|op| clones(&op.insn)));
    is_clone(&method.name, &method.descriptor)
        || descriptor::result(&method.descriptor).starts_with('L') && calls_clone()
}

/// Makes each copy that a runnable's own code gets from its superclass let go of the thread. Tells whether there is any.
pub(crate) fn disown_copies(body: &mut Body) -> bool {
    if !body.code.iter().any(|op| clones(&op.insn)) {
        return false;
    }
    for op in std::mem::take(&mut body.code) {
        let after = clones(&op.insn).then(|| disown_copy().map(|insn| op.with(insn)));
        body.code.extend([op].into_iter().chain(after.into_iter().flatten()));
    }
    true
}

/// The same for `clone` and the other copying methods that a class inherits from classes that know of no thread.
fn override_clone(context: &Context<'_>, builder: &mut Builder<'_>, runnable: &ClassRef) {
    let hierarchy = context.hierarchy;
    let Some(superclass) = runnable
        .superclass
        .as_ref()
        .filter(|_| is_concrete(runnable) && hierarchy.is_subtype(runnable, "java/lang/Cloneable"))
    else {
        return;
    };
    let all = hierarchy.lineage(runnable).flat_map(ClassRef::declared_methods);
    let is_inherited = |method: &MethodRef| {
        method.is(Flags::PUBLIC | Flags::PROTECTED)
            && !method.is(Flags::STATIC | Flags::FINAL | Flags::ABSTRACT | Flags::BRIDGE)
            && !context.program.is_runnable(&method.class)
            && context.program.role(method) == Role::Plain
            && makes_copy(method)
            && hierarchy.select(runnable, method).as_ref() == Some(method)
    };
    for method in all.filter(is_inherited) {
        let call = crate::code::call_special(superclass, &method.name, &method.descriptor);
        let code = load_arguments(&method).chain([call]).chain(disown_copy()).chain([return_of(&method.descriptor)]);
        builder.method(
            method.access & (Flags::PUBLIC | Flags::PROTECTED),
            &method.name,
            &method.descriptor,
            Body::of(0, code),
        );
    }
}
