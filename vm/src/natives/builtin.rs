//! The native methods that work on the VM itself.

use super::{Table, general};
use crate::{
    class::MethodId,
    runtime::{Call, Outcome, Shortcut, Trap, Value},
};

pub(super) const TABLE: Table = &[
    (
        "java/lang/Object",
        &[
            general("hashCode", "()I", identity_hash).with(Shortcut::IdentityHash),
            general("clone", "()Ljava/lang/Object;", |call| Ok(call.scope.copy_of(call.object(0)?)?.into()))
                .with(Shortcut::Clone),
        ],
    ),
    (
        "java/lang/NullPointerException",
        &[general("describe", "(J)Ljava/lang/String;", |call| {
            super::classes::give_text(call, call.scope.null_message(call.get(0)).as_deref())
        })],
    ),
    (
        "java/lang/String",
        &[general("intern", "()Ljava/lang/String;", |call| Ok(call.scope.intern(call.object(0)?)?.into()))],
    ),
    (
        "java/lang/System",
        &[
            general("identityHashCode", "(Ljava/lang/Object;)I", identity_hash).with(Shortcut::IdentityHash),
            general("arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", array_copy).with(Shortcut::ArrayCopy),
            general("copyChars", "([CI[CII)V", copy_chars).with(Shortcut::CopyChars),
            general("gc", "()V", |call| {
                call.scope.collect();
                Ok(Value::Void)
            }),
            general("halt", "(I)V", |call| Err(Trap::Exit(call.get(0)))),
            general("memory", "(I)J", memory),
        ],
    ),
    (
        "java/lang/Thread",
        &[general("holdsLock", "(Ljava/lang/Object;)Z", |call| {
            Ok(call.scope.monitors.holds(call.object(0)?.raw()).into())
        })],
    ),
    (
        "java/lang/Throwable",
        &[
            general("capture", "(Ljava/lang/Throwable;)[I", |call| {
                Ok(call.scope.backtrace(Some(call.object(0)?.class()))?.into())
            }),
            general("describe", "(II)Ljava/lang/String;", describe_method),
        ],
    ),
];

fn identity_hash<'s>(call: &Call<'s>) -> Outcome<'s> {
    Ok(call.argument(0).object().map_or(0, |object| call.scope.hash_of(object)).into())
}

fn array_copy<'s>(call: &Call<'s>) -> Outcome<'s> {
    call.scope.array_copy(call.object(0)?, call.get(1), call.object(2)?, call.get(3), call.get(4))?;
    Ok(Value::Void)
}

fn copy_chars<'s>(call: &Call<'s>) -> Outcome<'s> {
    call.scope.copy_chars(call.object(0)?, call.get(1), call.object(2)?, call.get(3), call.get(4))?;
    Ok(Value::Void)
}

fn memory<'s>(call: &Call<'s>) -> Outcome<'s> {
    let heap = &call.scope.heap;
    Ok(Value::from(match call.get::<i32>(0) {
        0 => heap.stats().used as i64,
        3 => heap.stats().allocated as i64,
        _ => heap.limit as i64,
    }))
}

/// The class, the name or the source file of a method in a backtrace.
fn describe_method<'s>(call: &Call<'s>) -> Outcome<'s> {
    let Some(method) = call.scope.linker.method(MethodId(call.get::<i32>(0) as u32)) else { return Ok(Value::NULL) };
    let text = match call.get::<i32>(1) {
        0 => Some(method.owner.to_string().into()),
        1 => Some(method.name.clone()),
        _ => method.owner.source_file(),
    };
    super::classes::give_text(call, text.as_deref())
}
