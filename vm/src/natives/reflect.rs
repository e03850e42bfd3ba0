//! What reflection does: reaching members, making objects, and finding its caller.

use std::ops::ControlFlow;

use super::{
    Table,
    classes::{class, give_class},
    declarations::{DIRECT, FIELD, malformed},
    general,
};
use crate::{
    class::{Class, FieldRef},
    runtime::{Call, Handle, Outcome, Scope, Shortcut, Trap, Value},
};

const REFLECTION: &str = "jdk/internal/reflect/Reflection";

pub(super) const TABLE: Table = &[
    (
        "jdk/internal/reflect/Declaration",
        &[
            general("accessor", "(Ljava/lang/Class;IILjava/lang/Class;)Ljdk/internal/reflect/Accessor;", accessor),
            general("open", "(Ljava/lang/Class;I)V", |call| {
                call.scope.open_field(field(class(call, 0)?, call.get(1))?).map(|()| Value::Void)
            }),
        ],
    ),
    (
        REFLECTION,
        &[
            general("getCallerClass", "()Ljava/lang/Class;", caller),
            general("isCore", "(Ljava/lang/Class;)Z", is_core).with(Shortcut::IsCore),
            general("allocate", "(Ljava/lang/Class;)Ljava/lang/Object;", allocate),
        ],
    ),
    (
        "java/lang/reflect/Proxy",
        &[general("generate", "([Ljava/lang/Class;[Ljava/lang/String;)Ljava/lang/reflect/Proxy;", proxy)],
    ),
];

fn field(owner: &'static Class, index: i32) -> Result<FieldRef, Trap> {
    owner.fields().nth(index as usize).ok_or_else(|| malformed(owner))
}

fn accessor<'s>(call: &Call<'s>) -> Outcome<'s> {
    let (owner, index, made, linker) = (class(call, 0)?, call.get::<i32>(2), class(call, 3)?, &call.scope.linker);
    let (accessor, initializes) = if call.get::<i32>(1) == FIELD {
        let field = field(owner, index)?;
        (linker.field_accessor(field)?, field.is_static())
    } else {
        let method = owner.methods().iter().find(|method| i32::from(method.index) == index);
        let method = method.ok_or_else(|| malformed(owner))?;
        (
            linker.method_accessor(method, made, call.get::<i32>(1) == DIRECT)?,
            method.is_static() || method.name == "<init>",
        )
    };
    // Here its failure is not taken for one of the member.
    if initializes {
        call.scope.initialize(made)?;
    }
    Ok(call.scope.new_object(accessor)?.into())
}

fn caller<'s>(call: &Call<'s>) -> Outcome<'s> {
    let is_reflective = |class: &Class| {
        let packages = ["java/lang/reflect/", "java/lang/invoke/", "jdk/internal/reflect/", "sun/reflect/Refl"];
        class.name == "java/lang/Class" || packages.iter().any(|start| class.name.starts_with(start))
    };
    let (mut has_passed_asker, mut found) = (false, None);
    call.scope.for_methods(|method, _| {
        if has_passed_asker && !is_reflective(method.owner) {
            found = Some(method.owner.host.unwrap_or(method.owner));
            return ControlFlow::Break(());
        }
        has_passed_asker |= method.owner.name != REFLECTION;
        ControlFlow::Continue(())
    });
    give_class(call, found)
}

fn is_core<'s>(call: &Call<'s>) -> Outcome<'s> {
    let class = call.argument(0).object().and_then(|mirror| call.scope.class_behind(mirror));
    Ok(class.is_some_and(|class| class.has_core_element).into())
}

fn allocate<'s>(call: &Call<'s>) -> Outcome<'s> {
    let class = class(call, 0)?;
    if !class.can_start_empty() {
        return Err(Trap::raise("java/lang/InstantiationException", class.to_string()));
    }
    call.scope.initialize(class)?;
    Ok(call.scope.new_object(class)?.into())
}

fn proxy<'s>(call: &Call<'s>) -> Outcome<'s> {
    let interfaces = map_elements(call.scope, call.object(0)?, |mirror| call.scope.class_behind(mirror))?;
    let signatures = map_elements(call.scope, call.object(1)?, |text| Some(text.text()))?;
    let class = call.scope.linker.proxy(&interfaces, &signatures)?;
    call.scope.initialize(class)?;
    Ok(call.scope.new_object(class)?.into())
}

fn map_elements<T>(
    scope: &Scope<'_>,
    array: Handle<'_>,
    map: impl Fn(Handle<'_>) -> Option<T>,
) -> Result<Vec<T>, Trap> {
    let element = |index| scope.scope().element(array, index)?.and_then(&map).ok_or_else(Trap::null_pointer);
    (0..array.length()).map(element).collect()
}
