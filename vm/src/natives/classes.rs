//! `Class` and `Array`.

use classfile::{ClassAccessFlags, MethodAccessFlags};

use super::{Table, general};
use crate::{
    class::Class,
    runtime::{Call, Outcome, Room, Shortcut, Trap, Value, checked_length},
};

pub(super) const TABLE: Table = &[
    (
        "java/lang/Class",
        &[
            general("findName", "()Ljava/lang/String;", |call| give_text(call, Some(&class(call, 0)?.to_string()))),
            general("isPrimitive", "()Z", |call| Ok(class(call, 0)?.is_primitive().into())).with(Shortcut::IsPrimitive),
            general("desiredAssertionStatus", "()Z", |call| {
                Ok((call.scope.host.has_assertions && !class(call, 0)?.is_core()).into())
            }),
            general("isInstance", "(Ljava/lang/Object;)Z", is_instance).with(Shortcut::IsInstance),
            general("isAssignableFrom", "(Ljava/lang/Class;)Z", is_assignable).with(Shortcut::IsAssignable),
            general("findSuperclass", "()Ljava/lang/Class;", superclass),
            general("findComponent", "()Ljava/lang/Class;", |call| give_class(call, class(call, 0)?.component)),
            general("getInterfaces", "()[Ljava/lang/Class;", |call| give_classes(call, &class(call, 0)?.interfaces)),
            general("isInitialized", "()Z", |call| Ok(call.scope.is_initialized(class(call, 0)?).into())),
            general("findModifiers", "()I", modifiers),
            general("innerName", "()Ljava/lang/String;", inner_name),
            general("enumValues", "()[Ljava/lang/Object;", enum_values),
            general("findDescriptor", "()Ljava/lang/String;", |call| {
                give_text(call, Some(&class(call, 0)?.descriptor()))
            }),
            general("primitive", "(Ljava/lang/String;)Ljava/lang/Class;", primitive),
            general("find", "(Ljava/lang/String;Z)Ljava/lang/Class;", find),
        ],
    ),
    (
        "java/lang/reflect/Array",
        &[
            general("newInstance", "(Ljava/lang/Class;I)Ljava/lang/Object;", new_array).with(Shortcut::NewArray),
            general("newInstance", "(Ljava/lang/Class;[I)Ljava/lang/Object;", new_arrays),
            general("getLength", "(Ljava/lang/Object;)I", array_length),
        ],
    ),
];

pub(super) fn class(call: &Call<'_>, index: usize) -> Result<&'static Class, Trap> {
    call.scope.class_behind(call.object(index)?).ok_or_else(Trap::null_pointer)
}

pub(super) fn give_class<'s>(call: &Call<'s>, class: Option<&Class>) -> Outcome<'s> {
    Ok(Value::Reference(class.map(|class| call.scope.mirror(class)).transpose()?))
}

pub(super) fn give_classes<'s>(call: &Call<'s>, classes: &[&'static Class]) -> Outcome<'s> {
    let array = call.scope.linker.load("[Ljava/lang/Class;")?;
    Ok(call.scope.new_references(array, classes.len() as i32, |scope, index| scope.mirror(classes[index]))?.into())
}

pub(super) fn give_text<'s>(call: &Call<'s>, text: Option<&str>) -> Outcome<'s> {
    Ok(Value::Reference(text.map(|text| call.scope.new_string(text)).transpose()?))
}

fn is_instance<'s>(call: &Call<'s>) -> Outcome<'s> {
    let class = class(call, 0)?;
    Ok(call.argument(1).object().is_some_and(|object| call.scope.is_instance(object, class)).into())
}

fn is_assignable<'s>(call: &Call<'s>) -> Outcome<'s> {
    Ok(call.scope.linker.classes.is_subtype(class(call, 1)?, class(call, 0)?).into())
}

fn superclass<'s>(call: &Call<'s>) -> Outcome<'s> {
    let class = class(call, 0)?;
    give_class(call, class.superclass.filter(|_| !class.is_interface()))
}

fn modifiers<'s>(call: &Call<'s>) -> Outcome<'s> {
    let class = class(call, 0)?;
    let element = std::iter::successors(Some(class), |class| class.component).last().unwrap_or(class);
    let mut access = element.nesting().map_or(element.access.bits(), |inner| inner.access);
    if element != class {
        // An array is as visible as its elements. A nested class has the same bits for that as a method.
        let visibility = MethodAccessFlags::PUBLIC | MethodAccessFlags::PROTECTED | MethodAccessFlags::PRIVATE;
        access = access & visibility.bits() | (ClassAccessFlags::ABSTRACT | ClassAccessFlags::FINAL).bits();
    }
    Ok(i32::from(access & !ClassAccessFlags::SUPER.bits()).into())
}

fn inner_name<'s>(call: &Call<'s>) -> Outcome<'s> {
    let nesting = class(call, 0)?.nesting();
    give_text(call, nesting.as_ref().map(|inner| inner.simple_name.as_deref().unwrap_or_default()))
}

fn enum_values<'s>(call: &Call<'s>) -> Outcome<'s> {
    let class = class(call, 0)?;
    match class.declared_method("values", &format!("()[L{};", class.name)) {
        Some(values) if values.is_static() && class.access.contains(ClassAccessFlags::ENUM) => {
            call.scope.call(values, &[])
        }
        _ => Ok(Value::NULL),
    }
}

fn primitive<'s>(call: &Call<'s>) -> Outcome<'s> {
    give_class(call, call.scope.linker.primitive(&call.object(0)?.text())?)
}

fn find<'s>(call: &Call<'s>) -> Outcome<'s> {
    let name = call.object(0)?.text();
    let is_name = !name.contains('/') && (name.starts_with('[') || !name.contains(';'));
    let class = if is_name { call.scope.linker.find_class(&name.replace('.', "/"))? } else { None };
    if let Some(class) = class.filter(|class| call.get(1) && class.component.is_none()) {
        call.scope.initialize(class)?;
    }
    give_class(call, class)
}

fn new_array<'s>(call: &Call<'s>) -> Outcome<'s> {
    let (component, length) = (class(call, 0)?, checked_length(call.get(1))?);
    Ok(call.scope.allocate(call.scope.linker.array_of(component)?, length, Room::Usual)?.into())
}

fn new_arrays<'s>(call: &Call<'s>) -> Outcome<'s> {
    let lengths = call.object(1)?.to_vec::<i32>();
    if lengths.is_empty() {
        return Err(Trap::raise("java/lang/IllegalArgumentException", "Wrong number of dimensions"));
    }
    let array = lengths.iter().try_fold(class(call, 0)?, |component, _| call.scope.linker.array_of(component))?;
    Ok(call.scope.new_arrays(array, &lengths)?.into())
}

fn array_length<'s>(call: &Call<'s>) -> Outcome<'s> {
    match call.object(0)? {
        array if array.class().component.is_some() => Ok((array.length() as i32).into()),
        _ => Err(Trap::raise("java/lang/IllegalArgumentException", "Argument is not an array")),
    }
}
