//! Turns interruptible lambdas into classes, because the JVM's own would have no entry and no resume.
//!
//! The class forwards to a static method of the lambda's host, which has the host's right to call the target.

use analyzer::{ClassRef, Hierarchy, Lambda, MethodRef, Program};
use classfile::{
    Body, Class, Insn, InvokeKind, Kind, Method, MethodAccessFlags as Flags, OBJECT, Op, Opcode, ReferenceKind, Text,
    descriptor,
};

use super::{Builder, construct, package_access};
use crate::{
    context::{load_parameters, return_of},
    runtime::{OBJECT_TYPE, call_static, call_virtual, get_field},
};

/// Each primitive with its wrapper class and its name in the source.
const WRAPPERS: [(&str, &str, &str); 8] = [
    ("Z", "java/lang/Boolean", "boolean"),
    ("C", "java/lang/Character", "char"),
    ("B", "java/lang/Byte", "byte"),
    ("S", "java/lang/Short", "short"),
    ("I", "java/lang/Integer", "int"),
    ("J", "java/lang/Long", "long"),
    ("F", "java/lang/Float", "float"),
    ("D", "java/lang/Double", "double"),
];

/// In the names of a lambda's class and of its host's method.
const CLASS: &str = "$$Woven$";
const ACCESSOR: &str = "lambda$woven$";

/// Whether a method only leads from a lambda's interface to its target.
pub(crate) fn is_plumbing(method: &MethodRef) -> bool {
    method.class.name.contains(CLASS) || method.name.starts_with(ACCESSOR)
}

/// The changed `host`, then a class for each of its interruptible lambdas. Empty if it has none.
pub(crate) fn desugar_lambdas(program: &Program<'_>, host: &ClassRef) -> Result<Vec<Class>, String> {
    let interruptible = |op: &Op| match &op.insn {
        Insn::InvokeDynamic(site) => Lambda::at(site).filter(|lambda| program.is_interruptible_lambda(lambda)),
        _ => None,
    };
    let mut builder = None;
    let mut classes = Vec::new();
    for method in host.declared_methods() {
        let Some(body) = program.body(&method).filter(|body| body.code.iter().any(|op| interruptible(op).is_some()))
        else {
            continue;
        };
        let builder = builder.get_or_insert_with(|| Builder::editing(&program.hierarchy, host));
        let mut body = Body::clone(body);
        for op in &mut body.code {
            let Some(lambda) = interruptible(op) else { continue };
            let name = format!("{}{CLASS}{}", host.name, classes.len()).into();
            let accessor = format!("{ACCESSOR}{}", classes.len()).into();
            classes.push(lambda_class(program, host, &lambda, &name, &accessor, op.line)?);
            for erased in &lambda.descriptors {
                let mut body = accessor_body(&program.hierarchy, host, &lambda, erased);
                body.code.iter_mut().for_each(|step| step.line = op.line);
                builder.method(
                    package_access(host) | Flags::STATIC,
                    &accessor,
                    accessor_descriptor(&lambda, erased),
                    body,
                );
            }
            op.insn = call_static(name, "create", lambda.factory);
        }
        builder.replace(method.index, body);
    }
    builder.map(Builder::finish).into_iter().chain(classes.into_iter().map(Ok)).collect()
}

fn accessor_descriptor(lambda: &Lambda, erased: &str) -> String {
    format!("({}{}", descriptor::parameters(&lambda.factory).collect::<String>(), &erased[1..])
}

fn lambda_class(
    program: &Program<'_>,
    host: &ClassRef,
    lambda: &Lambda,
    name: &Text,
    accessor: &Text,
    line: u16,
) -> Result<Class, String> {
    let mut builder = Builder::new(&program.hierarchy, host, name, OBJECT);
    builder.class.interfaces = lambda.interfaces.clone();
    let captured: Vec<(Text, Text)> = descriptor::parameters(&lambda.factory)
        .enumerate()
        .map(|(index, value)| (format!("captured{index}").into(), value.into()))
        .collect();
    builder.constructor(&captured);

    // Each runnable is a thread of its own, so those are never shared.
    let is_runnable =
        |name: &Text| program.hierarchy.class(name).is_ok_and(|interface| program.is_runnable(&interface));
    let mut create = Body::default();
    let object = if captured.is_empty() && !lambda.interfaces.iter().any(is_runnable) {
        vec![builder.singleton()]
    } else {
        let constructor = format!("({})V", descriptor::parameters(&lambda.factory).collect::<String>());
        construct(&mut create, name, &constructor, load_parameters(&lambda.factory, 0))
    };
    create.extend(object.into_iter().chain([return_of(&lambda.factory)]));
    builder.method(Flags::STATIC, "create", &lambda.factory, create);

    for erased in &lambda.descriptors {
        let fields =
            captured.iter().flat_map(|(field, value)| [Insn::Load(Kind::Reference, 0), get_field(name, field, value)]);
        let call = Insn::Invoke(InvokeKind::Static, host.member(accessor, accessor_descriptor(lambda, erased)));
        let mut body = Body::of(0, fields.chain(load_parameters(erased, 1)).chain([call, return_of(erased)]));
        body.code.iter_mut().for_each(|op| op.line = line);
        builder.declare(Method::new(Flags::PUBLIC, &lambda.name, erased), body);
    }
    builder.finish()
}

/// Calls the target, with the conversions that `LambdaMetafactory` specifies.
fn accessor_body(hierarchy: &Hierarchy<'_>, host: &ClassRef, lambda: &Lambda, erased: &str) -> Body {
    let target = &lambda.target.member;
    let owner_type = descriptor::of_class(&target.owner);
    let (kind, receiver) = match lambda.target.kind {
        ReferenceKind::InvokeStatic => (InvokeKind::Static, None),
        ReferenceKind::NewInvokeSpecial => (InvokeKind::Special, None),
        ReferenceKind::InvokeSpecial => (InvokeKind::Special, Some(owner_type.as_str())),
        ReferenceKind::InvokeInterface => (InvokeKind::Interface, Some(owner_type.as_str())),
        _ => (InvokeKind::Virtual, Some(owner_type.as_str())),
    };
    let signature = accessor_descriptor(lambda, erased);
    let mut loads = load_parameters(&signature, 0);
    let captured = descriptor::parameters(&lambda.factory).count();
    let mut arguments: Vec<_> = loads.by_ref().take(captured).collect();
    let wanted = receiver.into_iter().chain(descriptor::parameters(&target.descriptor)).skip(captured);
    let declared = descriptor::parameters(erased).zip(descriptor::parameters(&lambda.instantiated));
    for ((load, (erased, instantiated)), wanted) in loads.zip(declared).zip(wanted) {
        arguments.push(load);
        arguments.extend(convert(erased, instantiated));
        // The value is of the wanted class already, unless a type was erased to one of its bounds.
        let is_needed = |insn: &Insn| !matches!(insn, Insn::CheckCast(class) if !hierarchy.can_name(host, class) && !class.starts_with("java/"));
        arguments.extend(convert(instantiated, wanted).into_iter().filter(is_needed));
    }

    let mut body = Body::default();
    let (call, result) = if target.name == "<init>" {
        (construct(&mut body, &target.owner, &target.descriptor, arguments), owner_type.as_str())
    } else {
        ([arguments, vec![Insn::Invoke(kind, target.clone())]].concat(), descriptor::result(&target.descriptor))
    };
    body.extend(call.into_iter().chain(convert(result, descriptor::result(erased))).chain([return_of(erased)]));
    body
}

/// Casts, boxes, unboxes, widens or drops the value on the stack.
fn convert(from: &str, to: &str) -> Vec<Insn> {
    let wrapper_of = |primitive: &str| WRAPPERS.into_iter().find(|wrapper| wrapper.0 == primitive);
    match (wrapper_of(from), wrapper_of(to)) {
        _ if from == to => Vec::new(),
        _ if to == "V" => Kind::of(from).map(Insn::pop).into_iter().collect(),
        (Some(_), Some(_)) => widen(from, to),
        (Some((_, class, _)), None) => vec![call_static(class, "valueOf", format!("({from})L{class};"))],
        (None, Some(wanted)) => {
            let known = WRAPPERS.into_iter().find(|wrapper| wrapper.1 == descriptor::class_name(from));
            let (primitive, class, name) = known.unwrap_or(wanted);
            let class = if known.is_none() && !matches!(to, "Z" | "C") { "java/lang/Number" } else { class };
            let unbox =
                [Insn::CheckCast(class.into()), call_virtual(class, format!("{name}Value"), format!("(){primitive}"))];
            unbox.into_iter().chain(widen(primitive, to)).collect()
        }
        (None, None) if to == OBJECT_TYPE => Vec::new(),
        (None, None) => vec![Insn::CheckCast(descriptor::class_name(to).into())],
    }
}

fn widen(from: &str, to: &str) -> Vec<Insn> {
    let opcode = match (Kind::of(from), Kind::of(to)) {
        (Some(Kind::Int), Some(Kind::Long)) => Opcode::I2l,
        (Some(Kind::Int), Some(Kind::Float)) => Opcode::I2f,
        (Some(Kind::Int), Some(Kind::Double)) => Opcode::I2d,
        (Some(Kind::Long), Some(Kind::Float)) => Opcode::L2f,
        (Some(Kind::Long), Some(Kind::Double)) => Opcode::L2d,
        (Some(Kind::Float), Some(Kind::Double)) => Opcode::F2d,
        _ => return Vec::new(),
    };
    vec![Insn::Plain(opcode)]
}
