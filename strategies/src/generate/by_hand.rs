//! Runnables whose serial form leaves out the field through which Java serialisation gets to the thread.

use analyzer::{ClassRef, MethodRef, is_concrete};
use classfile::{Body, Insn, Kind, MethodAccessFlags as Flags};

use super::Builder;
use crate::{
    code::{THIS, class_constant, load},
    context::Context,
    runtime,
};

const THREAD_STATE: &str = "org/serialthreads/state/ThreadState";
const WRITE_REPLACE: (&str, &str) = ("writeReplace", "()Ljava/lang/Object;");

/// Makes such a class write its thread behind its own data, or else refuse to be written while that is suspended.
pub(super) fn keep_thread(context: &Context<'_>, builder: &mut Builder<'_>, runnable: &ClassRef) {
    let hierarchy = context.hierarchy;
    let calls = |method: &MethodRef, owner: &str, name: &str| {
        let is_call =
            |insn: &Insn| matches!(insn, Insn::Invoke(_, member) if member.owner == owner && member.name == name);
        method.class.body(method).ok().flatten().is_some_and(|body| body.code.iter().any(|op| is_call(&op.insn)))
    };
    let mut methods = hierarchy.lineage(runnable).filter(|class| class.is_input()).flat_map(ClassRef::declared_methods);
    if !hierarchy.is_subtype(runnable, "java/io/Serializable")
        || methods.any(|method| calls(&method, THREAD_STATE, "capture"))
    {
        return;
    }
    let nearest = |name, descriptor| hierarchy.lineage(runnable).find_map(|class| class.declared(name, descriptor));
    let is_own = |method: &MethodRef| method.class == *runnable;

    let is_lost = if hierarchy.is_subtype(runnable, "java/lang/Record") {
        true
    } else if hierarchy.is_subtype(runnable, "java/io/Externalizable") {
        let writer = nearest("writeExternal", "(Ljava/io/ObjectOutput;)V");
        if let Some(writer) = writer.as_ref().filter(|writer| is_own(writer)) {
            before_returns(builder, writer, &[THIS, load(1), runtime::AFTER_WRITE_EXTERNAL.call()]);
        }
        !writer.is_some_and(|writer| context.program.is_runnable(&writer.class))
    } else {
        let lists_fields = runnable.fields.iter().any(|field| field.name == "serialPersistentFields");
        let writer = runnable.declared("writeObject", "(Ljava/io/ObjectOutputStream;)V");
        let is_default = |writer: &MethodRef| calls(writer, "java/io/ObjectOutputStream", "defaultWriteObject");
        if let Some(writer) = writer.as_ref().filter(|writer| lists_fields || !is_default(writer)) {
            let code = [THIS, load(1), class_constant(&runnable.name), runtime::AFTER_WRITE_OBJECT.call()];
            before_returns(builder, writer, &code);
        }
        lists_fields && writer.is_none()
    };

    let (name, descriptor) = WRITE_REPLACE;
    let replaced = [THIS, runtime::SERIAL_REPLACEMENT.call()];
    let result = Insn::Return(Some(Kind::Reference));
    match nearest(name, descriptor).filter(|method| is_own(method) || !method.is(Flags::PRIVATE)) {
        Some(replacer) if is_own(&replacer) => before_returns(builder, &replacer, &replaced),
        None if is_lost && is_concrete(runnable) => {
            let code = [THIS, runtime::WITHOUT_THREAD.call(), result];
            builder.method(Flags::PRIVATE, name, descriptor, Body::of(0, code));
        }
        _ => {}
    }
}

fn before_returns(builder: &mut Builder<'_>, method: &MethodRef, code: &[Insn]) {
    let body = builder.class.body(&builder.class.methods[method.index]).ok().flatten();
    let Some(mut body) = body.filter(|_| !method.is_static()) else { return };
    for op in std::mem::take(&mut body.code) {
        if matches!(op.insn, Insn::Return(_)) {
            body.code.extend(code.iter().map(|insn| op.with(insn.clone())));
        }
        body.code.push(op);
    }
    builder.replace(method.index, body);
}
