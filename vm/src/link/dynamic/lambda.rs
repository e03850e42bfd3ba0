//! `LambdaMetafactory`: a class with a field for each captured value.

use analyzer::Lambda;
use classfile::{
    Constant, Dynamic, Field, FieldAccessFlags, FieldOp, Insn, InvokeKind, Kind, Member, MemberRef, MethodAccessFlags,
    Opcode, Text, convert, descriptor, load_parameters,
};

use super::{Generated, Generator, OBJECT_TYPE, OBJECTS_TYPE, STRING_TYPE, Writer, malformed};
use crate::class::as_written;

pub(super) fn factory(generator: &mut Generator, host: &Text, site: &Dynamic) -> Generated<Writer> {
    let Some(lambda) = Lambda::at(site) else { return malformed() };
    let interface = descriptor::result(&site.descriptor);
    generator.class.interfaces.clone_from(&lambda.interfaces);
    let name = generator.class.name.clone();
    // Save states tell lambdas apart by this.
    let target = format!("{}.{}", lambda.target.member.owner, lambda.target.member.name);
    let constant = Field::new(FieldAccessFlags::STATIC | FieldAccessFlags::FINAL, "TARGET", "Ljava/lang/String;");
    generator.class.add_constant_field(constant, &Constant::String(target.into()));
    let mut field = |access, field: String, descriptor: &str| {
        generator.class.fields.push(Field::new(access, field.as_str(), descriptor));
        Member::new(&name, field, descriptor)
    };
    let captured = descriptor::parameters(&site.descriptor).enumerate();
    let captured: Vec<_> =
        captured.map(|(index, type_)| field(FieldAccessFlags::PRIVATE, format!("arg${index}"), type_)).collect();

    let mut factory = Writer::default();
    let label = factory.0.new_label();
    factory.add(Insn::New(name.clone(), label));
    for (load, field) in load_parameters(&site.descriptor, 0).zip(&captured) {
        factory.0.extend([Insn::Plain(Opcode::Dup), load, Insn::Field(FieldOp::Put, field.clone())]);
    }
    if captured.is_empty() {
        let instance = field(FieldAccessFlags::STATIC | FieldAccessFlags::FINAL, "INSTANCE".into(), interface);
        factory.0.extend([Insn::Field(FieldOp::PutStatic, instance.clone()), Insn::Return(None)]);
        generator.method(MethodAccessFlags::STATIC, "<clinit>", "()V", std::mem::take(&mut factory));
        factory.add(Insn::Field(FieldOp::GetStatic, instance));
    }
    factory.add(Insn::Return(Some(Kind::Reference)));

    for erased in &lambda.descriptors {
        let fields =
            captured.iter().map(|field| vec![Insn::Load(Kind::Reference, 0), Insn::Field(FieldOp::Get, field.clone())]);
        let mut writer = Writer::default();
        lambda.forward(
            erased,
            fields.chain(load_parameters(erased, 1).map(|load| vec![load])),
            convert,
            &mut writer.0,
        )?;
        generator.method(MethodAccessFlags::empty(), &site.name, erased, writer);
    }
    if lambda.is_serializable {
        let writer = serialized(&lambda, host, &captured)?;
        generator.method(MethodAccessFlags::empty(), "writeReplace", &format!("(){OBJECT_TYPE}"), writer);
    }
    Ok(factory)
}

/// Makes the `SerializedLambda` that stands for the lambda in a stream.
fn serialized(lambda: &Lambda, host: &Text, captured: &[MemberRef]) -> Generated<Writer> {
    const SERIALIZED: &str = "java/lang/invoke/SerializedLambda";
    let (mut writer, target) = (Writer::default(), &lambda.target.member);
    let text = |text: &Text| Insn::Const(Constant::String(as_written(text).into()));
    let label = writer.0.new_label();
    writer.0.extend([Insn::New(SERIALIZED.into(), label), Insn::Plain(Opcode::Dup)]);
    writer.add(Insn::Const(Constant::Class(host.clone())));
    writer.0.extend([&lambda.interfaces[0], &lambda.name, &lambda.descriptors[0]].map(text));
    writer.add(Insn::int(lambda.target.kind.kind().into()));
    writer.0.extend([&target.owner, &target.name, &target.descriptor, &lambda.instantiated].map(text));
    writer.0.extend([Insn::int(captured.len() as i32), Insn::NewArray(OBJECTS_TYPE.into(), 1)]);
    for (index, field) in (0..).zip(captured) {
        writer.0.extend([Insn::Plain(Opcode::Dup), Insn::int(index), Insn::Load(Kind::Reference, 0)]);
        writer.add(Insn::Field(FieldOp::Get, field.clone()));
        writer.0.extend(convert(&field.descriptor, OBJECT_TYPE)?.into_iter().chain([Insn::Plain(Opcode::Aastore)]));
    }
    let descriptor = format!("(Ljava/lang/Class;{}I{}{OBJECTS_TYPE})V", STRING_TYPE.repeat(3), STRING_TYPE.repeat(4));
    writer.call(InvokeKind::Special, SERIALIZED, "<init>", descriptor);
    writer.add(Insn::Return(Some(Kind::Reference)));
    Ok(writer)
}
