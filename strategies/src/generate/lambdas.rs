//! Turns interruptible lambdas into classes, because the JVM's own would have no entry and no resume.
//!
//! The class forwards to a static method of the lambda's host, which has the host's right to call the target.

use std::iter;

use analyzer::{ClassRef, Hierarchy, INTERRUPT_ANNOTATION, Lambda, MethodRef, Program, Role, Source};
use classfile::{
    Body, Class, Constant, Field, FieldAccessFlags, Insn, InvokeKind, Kind, Method, MethodAccessFlags as Flags, OBJECT,
    Op, Text, descriptor, load_parameters,
};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Builder, construct, package_access, serial};
use crate::code::{OBJECT_TYPE, call_static, get_field, return_of, tag};

/// In the names of a lambda's class and of its host's method.
const CLASS: &str = "$$Woven$";
const ACCESSOR: &str = "lambda$woven$";
/// The field that names the method which a lambda calls. Save states find its code by that.
const TARGET: &str = "TARGET";
/// The runtime's `Program` looks for methods with this prefix.
const SAMPLE: &str = "tickweave$sample$";

pub(crate) fn is_lambda_class(name: &str) -> bool {
    name.contains(CLASS)
}

/// Whether a method only leads from a lambda's interface to its target.
pub(crate) fn is_plumbing(method: &MethodRef) -> bool {
    is_lambda_class(&method.class.name) || method.name.starts_with(ACCESSOR)
}

/// A place that makes a lambda.
struct Site {
    method: MethodRef,
    /// The index of its instruction.
    index: usize,
    line: u16,
    lambda: Lambda,
}

impl Site {
    /// What tells it from its neighbours, with nothing in it that an edit to another method would change.
    fn description(&self) -> [&str; 5] {
        let (lambda, target) = (&self.lambda, &self.lambda.target.member);
        let name = if self.has_body() { "" } else { target.name.as_str() };
        [unnumbered(&self.method.name), &lambda.factory, &target.owner, name, &lambda.instantiated]
    }

    /// Whether it is no method reference.
    fn has_body(&self) -> bool {
        let name = &self.lambda.target.member.name;
        name.contains("lambda") && unnumbered(name) != name.as_str()
    }
}

/// A method's name without the number that a compiler gives to the body of a lambda.
fn unnumbered(name: &str) -> &str {
    name.trim_end_matches(|letter: char| letter.is_ascii_digit()).strip_suffix('$').unwrap_or(name)
}

/// A tag for each site, by which save states know its class. Among like lambdas of a method it is their order. It has
/// their number too, so that a further one cannot take over another's tag.
fn tags(sites: &[Site]) -> Vec<String> {
    let mut groups: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    sites.iter().enumerate().for_each(|(index, site)| groups.entry(site.description()).or_default().push(index));
    let mut tags = vec![String::new(); sites.len()];
    for (description, mut group) in groups {
        group.sort_by_key(|&index| sites[index].line);
        for (rank, &index) in group.iter().enumerate() {
            let count = if sites[index].has_body() { group.len() } else { 0 };
            tags[index] = tag(&[&description.join(" "), &format!("{rank}/{count}")]);
        }
    }
    tags
}

/// The changed `host`, then a class for each of its interruptible lambdas. Empty if there is nothing to change.
pub(crate) fn desugar_lambdas(program: &Program<'_>, host: &ClassRef) -> Result<Vec<Class>, String> {
    let (mut sites, mut plain) = (Vec::new(), Vec::new());
    // Any other class may have no need to change. What a constructor makes, the target of a restore has already.
    let has_frames = host.declared_methods().any(|method| program.role(&method) == Role::Interruptible);
    for method in host.declared_methods() {
        let Some(body) = program.body(&method) else { continue };
        for (index, op) in body.code.iter().enumerate() {
            let Insn::InvokeDynamic(site) = &op.insn else { continue };
            match Lambda::at(site) {
                Some(lambda) if program.needs_class(&lambda) => {
                    sites.push(Site { method: method.clone(), index, line: op.line, lambda });
                }
                Some(lambda) if has_frames && !method.name.starts_with('<') => plain.push(sample(&lambda, op)),
                _ => {}
            }
        }
    }
    if sites.is_empty() && plain.is_empty() {
        return Ok(Vec::new());
    }

    let mut builder = Builder::editing(&program.hierarchy, host);
    let mut classes = Vec::new();
    let mut bodies: IndexMap<usize, Body> = IndexMap::new();
    // A lambda that is read back has to be of the class that it had, since its thread's frames name that.
    let mut serialisable: FxHashMap<_, Text> = FxHashMap::default();
    sites.sort_by_key(|site| site.method.name == "$deserializeLambda$");
    for (Site { method, index, line, lambda }, tag) in iter::zip(&sites, tags(&sites)) {
        let own: Text = format!("{}{CLASS}{tag}", host.name).into();
        let form = (&lambda.target, &lambda.factory, &lambda.instantiated, &lambda.interfaces, &lambda.descriptors);
        let name =
            if lambda.is_serializable { &*serialisable.entry(form).or_insert_with(|| own.clone()) } else { &own };
        let original = || program.body(method).map(|body| Body::clone(body)).unwrap_or_default();
        bodies.entry(method.index).or_insert_with(original).code[*index].insn =
            call_static(name, "create", &lambda.factory);
        if *name != own {
            continue;
        }
        let accessor = format!("{ACCESSOR}{tag}").into();
        classes.push(lambda_class(program, host, lambda, name, &accessor, *line)?);
        for erased in &lambda.descriptors {
            let mut body = accessor_body(&program.hierarchy, host, lambda, erased)?;
            body.code.iter_mut().for_each(|step| step.line = *line);
            builder.method(package_access(host) | Flags::STATIC, &accessor, accessor_descriptor(lambda, erased), body);
        }
    }
    bodies.into_iter().for_each(|(index, body)| builder.replace(index, body));
    for (number, body) in plain.into_iter().enumerate() {
        builder.method(Flags::PRIVATE | Flags::STATIC, format!("{SAMPLE}{number}"), format!("(){OBJECT_TYPE}"), body);
    }
    iter::once(builder.finish()).chain(classes.into_iter().map(Ok)).collect()
}

/// Code that makes a plain lambda which has captured only zeros. A frame or a variable may hold such a lambda, and a save state
/// finds its class this way in a process that has not made one yet.
fn sample(lambda: &Lambda, site: &Op) -> Body {
    let zeros = descriptor::parameters(&lambda.factory).filter_map(Kind::of).map(Constant::zero).map(Insn::Const);
    Body::of(0, zeros.chain([site.insn.clone(), Insn::Return(Some(Kind::Reference))]))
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
    let access = FieldAccessFlags::STATIC | FieldAccessFlags::FINAL | FieldAccessFlags::SYNTHETIC;
    let target = format!("{}.{}", lambda.target.member.owner, lambda.target.member.name);
    builder
        .class
        .add_constant_field(Field::new(access, TARGET, "Ljava/lang/String;"), &Constant::String(target.into()));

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

    let fields =
        captured.iter().map(|(field, value)| vec![Insn::Load(Kind::Reference, 0), get_field(name, field, value)]);
    for erased in &lambda.descriptors {
        let call = Insn::Invoke(InvokeKind::Static, host.member(accessor, accessor_descriptor(lambda, erased)));
        let mut body =
            Body::of(0, fields.clone().flatten().chain(load_parameters(erased, 1)).chain([call, return_of(erased)]));
        body.code.iter_mut().for_each(|op| op.line = line);
        let mut method = Method::new(Flags::PUBLIC, &lambda.name, erased);
        if program.is_placeholder(lambda) {
            builder.class.annotate(&mut method, &INTERRUPT_ANNOTATION.into());
        }
        builder.declare(method, body);
    }
    if lambda.is_serializable {
        builder.method(
            Flags::PRIVATE,
            "writeReplace",
            format!("(){OBJECT_TYPE}"),
            serial::write_replace(host, lambda, fields)?,
        );
    }
    builder.finish()
}

/// Calls the target, with the conversions that `LambdaMetafactory` specifies.
fn accessor_body(hierarchy: &Hierarchy<'_>, host: &ClassRef, lambda: &Lambda, erased: &str) -> Result<Body, String> {
    let convert = |from: &str, to: &str| {
        let (given, wanted) = (descriptor::class_name(from), descriptor::class_name(to));
        // A protected or inherited target needs the receiver's own type.
        let is_receiver = lambda.target.member.owner == wanted
            && hierarchy.class(given).is_ok_and(|given| hierarchy.is_subtype(&given, wanted));
        // The value is of the wanted class already, unless a type was erased to one of its bounds.
        let is_own = |name| hierarchy.class(name).is_ok_and(|class| class.loaded.source != Source::Platform);
        let is_hidden = descriptor::element_class(wanted).is_some_and(is_own) && !hierarchy.can_name(host, wanted);
        let is_cast = [from, to].map(Kind::of) == [Some(Kind::Reference); 2];
        if is_cast && (is_receiver || is_hidden) { Ok(Vec::new()) } else { classfile::convert(from, to) }
    };
    let (signature, mut body) = (accessor_descriptor(lambda, erased), Body::default());
    lambda.forward(erased, load_parameters(&signature, 0).map(|load| vec![load]), convert, &mut body)?;
    Ok(body)
}
