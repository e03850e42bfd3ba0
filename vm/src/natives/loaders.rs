//! What the patch of a JDK's `ClassLoader` needs: where the class path has a file, and the defining of classes.

use std::{collections::HashMap, ops::ControlFlow};

use classfile::{Class, Pool};

use super::{
    Table,
    classes::{give_class, give_text},
    general,
};
use crate::{
    class::is_core_name,
    link::Origin,
    runtime::{Call, Outcome, Trap, guest_path},
};

/// Ends each name in a list. No class has it in its name.
const END: char = ';';

pub(super) const TABLE: Table = &[
    ("jdk/internal/misc/VM", &[general("latestGuestClass", "()Ljava/lang/Class;", latest_guest_class)]),
    ("java/lang/ClassPathLoader", &[general("origin", "(Ljava/lang/String;I)Ljava/lang/String;", origin)]),
    (
        "java/lang/ClassNames",
        &[
            general("namesIn", "([B)Ljava/lang/String;", names_in),
            general("isTaken", "(Ljava/lang/String;)Z", |call| {
                Ok(call.scope.linker.is_taken(&call.object(0)?.text()).into())
            }),
            general("define", "([BLjava/lang/String;)Ljava/lang/Class;", define),
        ],
    ),
];

/// The jar or folder that has the file, after so many others. A folder ends in a slash.
fn origin<'s>(call: &Call<'s>) -> Outcome<'s> {
    let origin = call.scope.linker.origins(&call.object(0)?.text()).nth(call.get::<i32>(1) as usize);
    let text = origin.map(|origin| match origin {
        Origin::Library => "library".into(),
        Origin::Memory => "memory".into(),
        Origin::ClassPath(entry) => guest_path(&entry.path) + if entry.jar.is_none() { "/" } else { "" },
    });
    give_text(call, text.as_deref())
}

/// The class of the innermost frame that is not the library's. Deserialisation uses its loader.
fn latest_guest_class<'s>(call: &Call<'s>) -> Outcome<'s> {
    let mut found = None;
    call.scope.for_methods(|method, _| {
        found = Some(method.owner.host.unwrap_or(method.owner)).filter(|class| !class.is_core());
        if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    give_class(call, found)
}

fn malformed(error: classfile::Error) -> Trap {
    Trap::raise("java/lang/ClassFormatError", error.to_string())
}

/// A class file's own name, its supertypes, an empty name, and the classes that it mentions and a loader may define.
fn names_in<'s>(call: &Call<'s>) -> Outcome<'s> {
    let class = Class::parse(&call.object(0)?.to_vec::<u8>()).map_err(malformed)?;
    let mentioned = class.pool.mentioned_classes();
    let others = mentioned.iter().map(|name| name.as_str()).filter(|name| !is_core_name(name));
    let names = [&class.name].into_iter().chain(class.supertypes()).map(|name| name.as_str()).chain([""]).chain(others);
    give_text(call, Some(&names.flat_map(|name| name.chars().chain([END])).collect::<String>()))
}

/// The list has names of the class file, each followed by the VM's name for that class.
fn define<'s>(call: &Call<'s>) -> Outcome<'s> {
    let (mut bytes, list) = (call.object(0)?.to_vec::<u8>(), call.object(1)?.text());
    let names: HashMap<_, _> = list.split(END).step_by(2).zip(list.split(END).skip(1).step_by(2)).collect();
    if !names.is_empty() {
        bytes = Pool::rename_classes(&bytes, |name| names.get(name).map(|&new| new.into())).map_err(malformed)?;
    }
    Ok(call.scope.mirror(call.scope.linker.define_for_guest(&bytes)?)?.into())
}
