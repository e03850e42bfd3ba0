//! The core library's native methods that work on the VM itself.

use super::{Trap, copy::copy_elements, reflect};
use crate::{
    heap::Storage,
    link::Method,
    native::{Env, Outcome},
};

pub(crate) fn builtin(method: &Method) -> Option<fn(&mut Env) -> Outcome> {
    Some(match (method.owner.name.strip_prefix("java/lang/")?, method.name.as_str()) {
        ("Object", "hashCode") | ("System", "identityHashCode") => {
            |env| env.give(env.object(0).map_or(0, |object| env.machine.identity_hash(object) as i32))
        }
        ("Object", "clone") => |env| Ok(env.machine.clone_object(env.object(0)?)?.0),
        ("String", "intern") => |env| {
            let slot = env.machine.interned_slot(env.string(0)?)?;
            if slot.read::<u64>() == 0 {
                slot.write(env.reference(0));
            }
            Ok(slot.read())
        },
        ("System", "arraycopy") => |env| {
            env.machine.array_copy(env.reference(0), env.int(1), env.reference(2), env.int(3), env.int(4))?;
            env.done()
        },
        ("System", "copyChars") => |env| {
            if !copy_elements(Storage::Char, env.object(0)?, env.int(1), env.object(2)?, env.int(3), env.int(4)) {
                return Err(Trap::raise("java/lang/ArrayIndexOutOfBoundsException", "the range is out of bounds"));
            }
            env.done()
        },
        ("System", "gc") => |env| {
            env.machine.collect();
            env.done()
        },
        ("System", "exit") => |env| Err(Trap::Exit(env.int(0))),
        ("System", "memory") => |env| {
            let heap = &env.machine.heap;
            env.give(match env.int(0) {
                0 => heap.stats().used as i64,
                3 => heap.stats().allocated as i64,
                _ => heap.limit as i64,
            })
        },
        ("Thread", "holdsLock") => |env| env.give(env.machine.monitors.holds(env.object(0)?)),
        ("Throwable", "capture") => |env| Ok(env.machine.backtrace(Some(env.machine.class_of(env.object(0)?)))?.0),
        ("Throwable", "describe") => |env| {
            let Some(method) = env.machine.linker.methods.borrow().get(env.int(0) as usize).copied() else {
                return env.give_null();
            };
            match env.int(1) {
                0 => env.give_string(&method.owner.to_string()),
                1 => env.give_string(&method.name),
                _ => method.owner.source_file().map_or(Ok(0), |file| env.give_string(&file)),
            }
        },
        ("reflect/Array", "newInstance") => |env| {
            let machine = env.machine;
            Ok(machine.new_array(machine.array_of(machine.mirrored(env.object(0)?))?, env.int(1))?.0)
        },
        ("reflect/Array", "getLength") => |env| match env.machine.class_of(env.object(0)?).component {
            Some(_) => env.give(env.object(0)?.length() as i32),
            None => Err(Trap::raise("java/lang/IllegalArgumentException", "Argument is not an array")),
        },
        ("Class", name) => return reflect::native(name),
        _ => return None,
    })
}
