//! The native methods of the core class library. Each is defined once, in the table of one of these modules.

mod arrays;
mod big;
mod builtin;
mod classes;
mod declarations;
mod files;
mod floats;
mod host;
mod instructions;
mod jdk;
mod loaders;
mod math;
mod reflect;
mod search;
mod sine;
mod sort;
mod strict;
#[cfg(test)]
mod tests;
mod text;
mod zip;

use std::ops::Range;

use crate::{
    class::Method,
    ir::Intrinsic,
    runtime::{Body, Call, Env, Native, Outcome, Shortcut},
};

/// Classes, each with some of its native methods.
type Table = &'static [(&'static str, &'static [Native])];

static TABLES: &[Table] = &[
    instructions::TABLE,
    builtin::TABLE,
    classes::TABLE,
    declarations::TABLE,
    reflect::TABLE,
    arrays::TABLE,
    big::TABLE,
    files::TABLE,
    floats::TABLE,
    host::TABLE,
    jdk::TABLE,
    loaders::TABLE,
    math::TABLE,
    search::TABLE,
    text::TABLE,
    zip::TABLE,
];

pub(crate) fn find(method: &Method) -> Option<&'static Native> {
    if !method.is_native() {
        return None;
    }
    let of_class = TABLES.iter().copied().flatten().filter(|(class, _)| method.owner.name == *class);
    of_class
        .flat_map(|group| group.1)
        .find(|native| method.name == native.name && method.descriptor == native.descriptor)
        .or_else(|| jdk::setup(method))
}

pub(crate) fn find_intrinsic(method: &Method) -> Option<Intrinsic> {
    if let Body::Instruction(intrinsic) = find(method)?.body { Some(intrinsic) } else { None }
}

const fn native(name: &'static str, descriptor: &'static str, body: Body) -> Native {
    Native { name, descriptor, body, shortcut: None }
}

const fn leaf(name: &'static str, descriptor: &'static str, body: for<'s> fn(&mut Env<'s>) -> Outcome<'s>) -> Native {
    native(name, descriptor, Body::Leaf(body))
}

const fn general(name: &'static str, descriptor: &'static str, body: for<'s> fn(&Call<'s>) -> Outcome<'s>) -> Native {
    native(name, descriptor, Body::General(body))
}

impl Native {
    const fn with(self, shortcut: Shortcut) -> Self {
        Self { shortcut: Some(shortcut), ..self }
    }
}

const OUT_OF_BOUNDS: &str = "java/lang/IndexOutOfBoundsException";

/// The indexes that a guest means by a start and a count. A negative number gives a range that no slice has.
fn span(from: i32, count: i32) -> Range<usize> {
    match (usize::try_from(from), usize::try_from(count)) {
        (Ok(from), Ok(count)) => from..from + count,
        _ => usize::MAX..usize::MAX,
    }
}
