//! What reflection reads from class files.

use classfile::{Attribute, Text, descriptor};

use super::{
    Table,
    classes::{class, give_classes, give_text},
    general,
};
use crate::{
    class::Class,
    runtime::{Call, Outcome, Room, Trap, Value},
};

pub(super) const TABLE: Table = &[(
    "jdk/internal/reflect/Declaration",
    &[
        general("count", "(Ljava/lang/Class;I)I", count),
        general("text", "(Ljava/lang/Class;IIZ)Ljava/lang/String;", |call| {
            let declared = declaration(call)?;
            give_text(call, Some(if call.get(3) { &declared.descriptor } else { &declared.name }))
        }),
        general("flags", "(Ljava/lang/Class;II)I", |call| Ok(i32::from(declaration(call)?.access).into())),
        general("attribute", "(Ljava/lang/Class;IILjava/lang/String;)[B", attribute),
        general("classes", "(Ljava/lang/Class;IILjava/lang/String;)[Ljava/lang/Class;", related_classes),
        general("typesIn", "(Ljava/lang/String;)[Ljava/lang/Class;", types_in),
    ],
)];

/// The kinds of declaration, as the library's Java numbers them.
const CLASS: i32 = 0;
pub(super) const FIELD: i32 = 1;
const METHOD: i32 = 2;
/// A method, to be called without regard to overrides.
pub(super) const DIRECT: i32 = 4;

struct Declaration {
    name: Text,
    descriptor: Text,
    access: u16,
    attributes: Vec<(Text, &'static [u8])>,
}

impl Declaration {
    fn new(name: &Text, descriptor: &Text, access: u16, attributes: &'static [Attribute]) -> Self {
        let attributes = attributes.iter().map(|attribute| (attribute.name.clone(), &*attribute.bytes)).collect();
        Self { name: name.clone(), descriptor: descriptor.clone(), access, attributes }
    }

    fn attribute(&self, name: &str) -> Option<&'static [u8]> {
        self.attributes.iter().find(|attribute| attribute.0 == name).map(|attribute| attribute.1)
    }
}

pub(super) fn malformed(class: &Class) -> Trap {
    Trap::raise("java/lang/ClassFormatError", format!("{class} has a malformed attribute"))
}

fn take_u16(bytes: &mut &[u8]) -> Option<u16> {
    Some(u16::from_be_bytes(bytes.split_off(..2)?.try_into().ok()?))
}

/// The `Record` attribute (JVMS 4.7.30).
fn components(file: &'static classfile::Class) -> Option<Vec<Declaration>> {
    let mut bytes = file.attribute("Record").unwrap_or(&[0, 0]);
    let text = |bytes: &mut &[u8]| file.pool.text(take_u16(bytes)?).ok();
    let attribute = |bytes: &mut &'static [u8]| {
        let (name, length) = (text(bytes)?, u32::from_be_bytes(bytes.split_off(..4)?.try_into().ok()?));
        Some((name, bytes.split_off(..length as usize)?))
    };
    let component = |bytes: &mut &'static [u8]| {
        let (name, descriptor) = (text(bytes)?, text(bytes)?);
        let attributes = (0..take_u16(bytes)?).map(|_| attribute(bytes)).collect::<Option<_>>()?;
        Some(Declaration { name, descriptor, access: 0, attributes })
    };
    (0..take_u16(&mut bytes)?).map(|_| component(&mut bytes)).collect()
}

fn count<'s>(call: &Call<'s>) -> Outcome<'s> {
    let class = class(call, 0)?;
    let count = match (&class.file, call.get(1)) {
        (None, _) => 0,
        (Some(file), FIELD) => file.fields.len(),
        (Some(file), METHOD) => file.methods.len(),
        (Some(file), _) => components(file).ok_or_else(|| malformed(class))?.len(),
    };
    Ok((count as i32).into())
}

/// The one that the first three arguments name: a class, a kind and an index.
fn declaration(call: &Call<'_>) -> Result<Declaration, Trap> {
    let (class, index) = (class(call, 0)?, call.get::<i32>(2) as usize);
    let file = class.file.as_ref();
    let found = match call.get(1) {
        CLASS => {
            let attributes = file.map_or(&[][..], |file| &file.attributes);
            Some(Declaration::new(&class.name, &class.descriptor().into(), class.access.bits(), attributes))
        }
        FIELD => file
            .and_then(|file| file.fields.get(index))
            .map(|field| Declaration::new(&field.name, &field.descriptor, field.access.bits(), &field.attributes)),
        METHOD => file
            .and_then(|file| file.methods.get(index))
            .map(|method| Declaration::new(&method.name, &method.descriptor, method.access.bits(), &method.attributes)),
        _ => file.and_then(components).and_then(|components| components.into_iter().nth(index)),
    };
    found.ok_or_else(|| malformed(class))
}

fn attribute<'s>(call: &Call<'s>) -> Outcome<'s> {
    let Some(bytes) = declaration(call)?.attribute(&call.object(3)?.text()) else { return Ok(Value::NULL) };
    Ok(call.scope.new_filled(call.scope.linker.load("[B")?, bytes, Room::Usual)?.into())
}

fn related_classes<'s>(call: &Call<'s>) -> Outcome<'s> {
    let (class, relation, linker) = (class(call, 0)?, call.object(3)?.text(), &call.scope.linker);
    let (declared, file) = (declaration(call)?, class.file.as_ref());
    let class_at = |bytes: &mut &[u8]| file?.pool.class(take_u16(bytes)?).ok();
    let listed = |attribute| {
        let mut bytes = declared.attribute(attribute).unwrap_or(&[0, 0]);
        (0..take_u16(&mut bytes)?).map(|_| class_at(&mut bytes)).collect::<Option<Vec<_>>>()
    };
    let outer = || class.nesting().and_then(|inner| inner.outer);
    let names = match relation.as_str() {
        "NestHost" => return give_classes(call, &[linker.nest_host(class.host.unwrap_or(class))]),
        "NestMembers" => listed("NestMembers").map(|members| [vec![class.name.clone()], members].concat()),
        "Declaring" => Some(Vec::from_iter(outer())),
        "Enclosing" => Some(Vec::from_iter(outer().or_else(|| class_at(&mut declared.attribute("EnclosingMethod")?)))),
        "Members" => file.map_or(Some(Vec::new()), |file| file.inner_classes().ok()).map(|all| {
            all.into_iter().filter(|inner| inner.outer.as_ref() == Some(&class.name)).map(|inner| inner.name).collect()
        }),
        attribute => listed(attribute),
    };
    let load = |name: &Text| if *name == class.name { Ok(class) } else { linker.load(name) };
    give_classes(call, &names.ok_or_else(|| malformed(class))?.iter().map(load).collect::<Result<Vec<_>, _>>()?)
}

/// The parameters and the result of a method's descriptor, or the one type of a field's.
fn types_in<'s>(call: &Call<'s>) -> Outcome<'s> {
    let (text, linker) = (call.object(0)?.text(), &call.scope.linker);
    let types = if descriptor::is_method(&text) {
        descriptor::parameters(&text).chain([descriptor::result(&text)]).collect()
    } else if descriptor::is_field(&text) {
        vec![text.as_str()]
    } else {
        return Err(Trap::raise("java/lang/ClassFormatError", format!("{text} is not a descriptor")));
    };
    let load = |type_: &str| match descriptor::PRIMITIVES.iter().find(|primitive| primitive.0 == type_) {
        Some(&(_, keyword)) => Ok(linker.primitive(keyword)?.expect("it is the keyword of a primitive type")),
        None => linker.load(descriptor::class_name(type_)),
    };
    give_classes(call, &types.into_iter().map(load).collect::<Result<Vec<_>, _>>()?)
}
