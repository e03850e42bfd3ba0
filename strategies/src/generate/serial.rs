//! Keeps Java serialisation as it is for the original class.

use analyzer::{ClassRef, Hierarchy, Lambda, Source};
use classfile::{
    Body, Class, ClassAccessFlags, Constant, Field, FieldAccessFlags, Insn, Kind, Opcode, Text, descriptor,
};

use super::construct;
use crate::{
    code::{OBJECT_TYPE, THIS, class_constant, string_constant},
    runtime,
};

const VERSION_FIELD: &str = "serialVersionUID";

pub(super) fn may_be_serializable(hierarchy: &Hierarchy<'_>, class: &ClassRef) -> bool {
    let ancestors = hierarchy.ancestors(class);
    // Without a JDK, its classes are made up, and are not public.
    let is_unknown = |ancestor: &ClassRef| {
        ancestor.loaded.source == Source::Platform && !ancestor.access.contains(ClassAccessFlags::PUBLIC)
    };
    hierarchy.is_subtype(class, "java/io/Serializable") || ancestors.gap.is_some() || ancestors.all().any(is_unknown)
}

/// Declares the `serialVersionUID` that `original` has by default, which generated members would change.
pub(super) fn keep_serial_version(hierarchy: &Hierarchy<'_>, original: &ClassRef, class: &mut Class) {
    let has_no_default = original.is_interface()
        || original.access.contains(ClassAccessFlags::SYNTHETIC)
        || ["java/lang/Enum", "java/lang/Record"].iter().any(|base| hierarchy.is_subtype(original, base));
    if may_be_serializable(hierarchy, original)
        && !has_no_default
        && original.fields.iter().all(|field| field.name != VERSION_FIELD)
    {
        let access = FieldAccessFlags::PRIVATE
            | FieldAccessFlags::STATIC
            | FieldAccessFlags::FINAL
            | FieldAccessFlags::SYNTHETIC;
        class.add_constant_field(Field::new(access, VERSION_FIELD, "J"), &Constant::Long(default_version(original)));
    }
}

/// Section 4.6 of the Java Object Serialization Specification, for a class.
fn default_version(class: &Class) -> i64 {
    const PRIVATE: u16 = 0x2;
    const CLASS_MODIFIERS: u16 = 0x0611;
    const FIELD_MODIFIERS: u16 = 0x00DF;
    const STATIC_OR_TRANSIENT: u16 = 0x0088;
    const METHOD_MODIFIERS: u16 = 0x0D3F;
    const STATIC: u16 = 0x8;

    let mut digest = sha1_smol::Sha1::new();
    let mut write = |name: &str, modifiers: Option<u16>, descriptor: Option<&str>| {
        digest.update(&modified_utf8(name));
        modifiers.iter().for_each(|&modifiers| digest.update(&u32::from(modifiers).to_be_bytes()));
        descriptor.iter().for_each(|descriptor| digest.update(&modified_utf8(descriptor)));
    };
    let as_nested = class.inner_classes().unwrap_or_default().into_iter().find(|inner| inner.name == class.name);
    write(
        &class.name.dotted(),
        Some(as_nested.map_or(class.access.bits(), |inner| inner.access) & CLASS_MODIFIERS),
        None,
    );

    let mut interfaces: Vec<Text> = class.interfaces.iter().map(|name| name.dotted().into()).collect();
    interfaces.sort_by_key(Text::to_utf16);
    interfaces.iter().for_each(|name| write(name, None, None));

    let mut fields: Vec<_> = class.fields.iter().collect();
    fields.sort_by_key(|field| field.name.to_utf16());
    for field in fields {
        let modifiers = field.access.bits() & FIELD_MODIFIERS;
        if modifiers & PRIVATE == 0 || modifiers & STATIC_OR_TRANSIENT == 0 {
            write(&field.name, Some(modifiers), Some(&field.descriptor));
        }
    }

    if class.method("<clinit>", "()V").is_some() {
        write("<clinit>", Some(STATIC), Some("()V"));
    }
    let mut methods: Vec<_> = class
        .methods
        .iter()
        .filter(|method| method.name != "<clinit>" && method.access.bits() & PRIVATE == 0)
        .collect();
    methods.sort_by_key(|method| (method.name != "<init>", method.name.to_utf16(), method.descriptor.to_utf16()));
    for method in methods {
        write(&method.name, Some(method.access.bits() & METHOD_MODIFIERS), Some(&method.descriptor.dotted()));
    }
    digest.digest().bytes().first_chunk().copied().map_or(0, i64::from_le_bytes)
}

/// What `DataOutput.writeUTF` writes.
fn modified_utf8(text: &str) -> Vec<u8> {
    let bytes = Text::from(text).to_java();
    [&(bytes.len() as u16).to_be_bytes()[..], &bytes].concat()
}

/// The code of `writeReplace` in a lambda's class. It gives what the JVM's own lambda would, so the host's
/// `$deserializeLambda$` reads it. `captured` pushes each captured value.
pub(super) fn write_replace(
    host: &ClassRef,
    lambda: &Lambda,
    captured: impl Iterator<Item = Vec<Insn>>,
) -> Result<Body, String> {
    const CONSTRUCTOR: &str = "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ILjava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;[Ljava/lang/Object;)V";
    let target = &lambda.target.member;
    let mut arguments = vec![class_constant(&host.name)];
    arguments.extend([&lambda.interfaces[0], &lambda.name, &lambda.descriptors[0]].map(string_constant));
    arguments.push(Insn::int(lambda.target.kind.kind().into()));
    arguments.extend([&target.owner, &target.name, &target.descriptor, &lambda.instantiated].map(string_constant));
    let types = descriptor::parameters(&lambda.factory);
    arguments.extend([Insn::int(types.clone().count() as i32), Insn::NewArray(format!("[{OBJECT_TYPE}").into(), 1)]);
    for ((index, value), value_type) in (0..).zip(captured).zip(types) {
        arguments.extend([Insn::Plain(Opcode::Dup), Insn::int(index)].into_iter().chain(value));
        arguments
            .extend(classfile::convert(value_type, OBJECT_TYPE)?.into_iter().chain([Insn::Plain(Opcode::Aastore)]));
    }
    let mut body = Body::default();
    let code = construct(&mut body, &"java/lang/invoke/SerializedLambda".into(), CONSTRUCTOR, arguments);
    body.extend(code.into_iter().chain([
        THIS,
        runtime::LAMBDA_SERIAL_FORM.call(),
        Insn::Return(Some(Kind::Reference)),
    ]));
    Ok(body)
}
