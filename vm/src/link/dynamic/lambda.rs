//! `LambdaMetafactory`: a class with a field for each captured value.

use analyzer::Lambda;
use classfile::{
    Constant, Dynamic, Field, FieldAccessFlags, FieldOp, Insn, Kind, Member, MethodAccessFlags, Opcode, convert,
    descriptor, load_parameters,
};

use super::{Generated, Generator, Writer, malformed};

pub(super) fn factory(generator: &mut Generator, site: &Dynamic) -> Generated<Writer> {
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
    Ok(factory)
}
