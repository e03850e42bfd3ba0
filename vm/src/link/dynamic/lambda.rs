//! `LambdaMetafactory`: a class with a field for each captured value.

use classfile::{
    Constant, Dynamic, Field, FieldAccessFlags, FieldOp, Handle, Insn, InvokeKind, Kind, Member, MemberRef,
    MethodAccessFlags, Opcode, ReferenceKind, Text, descriptor,
};

use super::{Generated, Generator, Writer, malformed, parameters};

const SERIALIZABLE: i32 = 1;
const MARKERS: i32 = 2;
const BRIDGES: i32 = 4;

pub(super) fn factory(generator: &mut Generator, site: &Dynamic) -> Generated<Writer> {
    let [Constant::MethodType(erased), Constant::Handle(target), Constant::MethodType(exact), extra @ ..] =
        &site.arguments[..]
    else {
        return malformed();
    };
    let interface = descriptor::result(&site.descriptor);
    if !interface.starts_with('L') || site.name.starts_with('<') {
        return malformed();
    }
    let (markers, mut signatures) = extras(extra)?;
    generator.class.interfaces = [descriptor::class_name(interface).into()].into_iter().chain(markers).collect();
    let name = generator.class.name.clone();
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
    for ((_, load), field) in parameters(&site.descriptor, 0).zip(&captured) {
        factory.0.extend([Insn::Plain(Opcode::Dup), load, Insn::Field(FieldOp::Put, field.clone())]);
    }
    if captured.is_empty() {
        let instance = field(FieldAccessFlags::STATIC | FieldAccessFlags::FINAL, "INSTANCE".into(), interface);
        factory.0.extend([Insn::Field(FieldOp::PutStatic, instance.clone()), Insn::Return(None)]);
        generator.method(MethodAccessFlags::STATIC, "<clinit>", "()V", std::mem::take(&mut factory));
        factory.add(Insn::Field(FieldOp::GetStatic, instance));
    }
    factory.add(Insn::Return(Some(Kind::Reference)));

    signatures.retain(|bridge| bridge != erased);
    for signature in signatures.iter().chain([erased]) {
        let body = forwarder(&captured, signature, exact, target)?;
        generator.method(MethodAccessFlags::empty(), &site.name, signature, body);
    }
    Ok(factory)
}

/// The marker interfaces and the bridges that `altMetafactory` asks for.
fn extras(arguments: &[Constant]) -> Generated<(Vec<Text>, Vec<Text>)> {
    let mut arguments = arguments.iter();
    let flags = if let Some(&Constant::Int(flags)) = arguments.next() { flags } else { 0 };
    let mut list = |flag: i32| -> Generated<Vec<Text>> {
        if flags & flag == 0 {
            return Ok(Vec::new());
        }
        let Some(&Constant::Int(count)) = arguments.next() else { return malformed() };
        (0..count)
            .map(|_| match (flag, arguments.next()) {
                (MARKERS, Some(Constant::Class(text))) | (BRIDGES, Some(Constant::MethodType(text))) => {
                    Ok(text.clone())
                }
                _ => malformed(),
            })
            .collect()
    };
    let (mut markers, bridges) = (list(MARKERS)?, list(BRIDGES)?);
    markers.extend((flags & SERIALIZABLE != 0).then(|| "java/io/Serializable".into()));
    Ok((markers, bridges))
}

/// The interface's method, which calls the target.
fn forwarder(captured: &[MemberRef], signature: &str, exact: &str, target: &Handle) -> Generated<Writer> {
    let (member, mut writer) = (&target.member, Writer::default());
    let owner = descriptor::of_class(&member.owner);
    let (kind, has_receiver) = match target.kind {
        ReferenceKind::InvokeStatic => (InvokeKind::Static, false),
        ReferenceKind::InvokeVirtual => (InvokeKind::Virtual, true),
        ReferenceKind::InvokeInterface => (InvokeKind::Interface, true),
        ReferenceKind::InvokeSpecial => (InvokeKind::Special, true),
        ReferenceKind::NewInvokeSpecial => (InvokeKind::Special, false),
        _ => return malformed(),
    };
    let constructs = target.kind == ReferenceKind::NewInvokeSpecial;
    let wanted: Vec<_> =
        has_receiver.then_some(owner.as_str()).into_iter().chain(descriptor::parameters(&member.descriptor)).collect();
    let given = descriptor::parameters(signature).count();
    if !descriptor::is_method(&member.descriptor)
        || member.name.starts_with('<') != constructs
        || constructs && (member.name != "<init>" || descriptor::result(&member.descriptor) != "V")
        || given != descriptor::parameters(exact).count()
        || captured.len() + given != wanted.len()
    {
        return malformed();
    }
    if constructs {
        let label = writer.0.new_label();
        writer.0.extend([Insn::New(member.owner.clone(), label), Insn::Plain(Opcode::Dup)]);
    }
    for (field, wanted) in captured.iter().zip(&wanted) {
        writer.0.extend([Insn::Load(Kind::Reference, 0), Insn::Field(FieldOp::Get, field.clone())]);
        writer.convert(&field.descriptor, wanted)?;
    }
    for (((given, load), exact), wanted) in
        parameters(signature, 1).zip(descriptor::parameters(exact)).zip(&wanted[captured.len()..])
    {
        writer.add(load);
        writer.convert(given, exact)?;
        writer.convert(exact, wanted)?;
    }
    writer.add(Insn::Invoke(kind, member.clone()));
    let result = descriptor::result(signature);
    writer.convert(if constructs { &owner } else { descriptor::result(&member.descriptor) }, result)?;
    writer.add(Insn::Return(Kind::of(result)));
    Ok(writer)
}
