//! The classes that the VM generates: for `invokedynamic`, reflection, proxies, and the calls of handles.
//!
//! A call site becomes a class with a static method of its type. The bootstrap methods that `javac` uses do not run:
//! that method does their work.
//!
//! Generated code is not verified. It is safe because [`classfile::convert`] checks every value that it passes on.

mod accessor;
mod bootstrap;
mod handle;
mod lambda;
mod proxy;
mod record;
mod switch;
mod text;

pub(super) use bootstrap::NEEDS_JDK;
use classfile::{
    Body, ClassAccessFlags, Condition, Constant, Dynamic, Insn, InvokeKind, Kind, Label, Member, MethodAccessFlags,
    OBJECT, Opcode, Text, convert, descriptor,
};

use super::{LinkError, Linker};
use crate::class::{Class, Method};

const OBJECT_TYPE: &str = "Ljava/lang/Object;";
const OBJECTS_TYPE: &str = "[Ljava/lang/Object;";
const STRING_TYPE: &str = "Ljava/lang/String;";

/// Says what is wrong with the call site.
type Generated<T = ()> = Result<T, String>;

fn malformed<T>() -> Generated<T> {
    Err("its arguments are malformed".into())
}

struct Generator {
    class: classfile::Class,
    bodies: Vec<Body>,
}

impl Generator {
    fn new(name: &str, superclass: &str) -> Self {
        let access = ClassAccessFlags::FINAL | ClassAccessFlags::SYNTHETIC;
        Self { class: classfile::Class::new(61, access, name, superclass), bodies: Vec::new() }
    }

    fn method(&mut self, access: MethodAccessFlags, name: &str, descriptor: &str, writer: Writer) {
        self.class.methods.push(classfile::Method::new(access | MethodAccessFlags::PUBLIC, name, descriptor));
        self.bodies.push(writer.0);
    }
}

#[derive(Default)]
struct Writer(Body);

impl Writer {
    fn add(&mut self, insn: Insn) {
        self.0.extend([insn]);
    }

    fn call(&mut self, kind: InvokeKind, owner: &str, name: &str, descriptor: impl Into<Text>) {
        self.add(Insn::Invoke(kind, Member::new(owner, name, descriptor)));
    }

    /// Jumps to the label that it returns, which the caller places.
    fn unless(&mut self, condition: Condition) -> Label {
        let label = self.0.new_label();
        self.add(Insn::If(condition.negated(), label));
        label
    }

    fn return_int(&mut self, value: i32) {
        self.0.extend([Insn::int(value), Insn::Return(Some(Kind::Int))]);
    }

    /// Casts the top object, or unboxes it with the widening that reflection allows.
    fn unbox(&mut self, type_: &str) -> Generated {
        if descriptor::box_of(type_).is_some() {
            let name = format!("to{}", capitalized(type_));
            self.call(InvokeKind::Static, "jdk/internal/reflect/Values", &name, format!("({OBJECT_TYPE}){type_}"));
        } else {
            self.0.extend(convert(OBJECT_TYPE, type_)?);
        }
        Ok(())
    }

    /// Pushes an array of the values that these instructions load, which have these types.
    fn pack<'a>(&mut self, values: impl Iterator<Item = (&'a str, Insn)>) -> Generated {
        let values: Vec<_> = values.collect();
        self.0.extend([Insn::int(values.len() as i32), Insn::NewArray(OBJECTS_TYPE.into(), 1)]);
        for (index, (type_, load)) in (0..).zip(values) {
            self.0.extend([Insn::Plain(Opcode::Dup), Insn::int(index), load]);
            self.0.extend(convert(type_, OBJECT_TYPE)?.into_iter().chain([Insn::Plain(Opcode::Aastore)]));
        }
        Ok(())
    }
}

/// The keyword of a primitive type, as it is within a method's name.
fn capitalized(type_: &str) -> String {
    let keyword = descriptor::type_name(type_);
    keyword[..1].to_uppercase() + &keyword[1..]
}

impl Linker {
    /// The class with this name, which `fill` writes the first time. It has the rights of its host.
    fn generate(
        &self,
        name: &str,
        superclass: &str,
        host: &'static Class,
        fill: impl FnOnce(&mut Generator) -> Generated,
    ) -> Result<&'static Class, LinkError> {
        if let Some(known) = self.loaded(name) {
            return Ok(known);
        }
        let mut generator = Generator::new(name, superclass);
        fill(&mut generator).map_err(|cause| LinkError::new("java/lang/IllegalArgumentException", cause))?;
        self.derive(generator.class, Some(host), generator.bodies)
    }

    pub(super) fn link_dynamic(&self, user: &'static Method, site: &Dynamic) -> Result<&'static Method, LinkError> {
        let bootstrap = &site.bootstrap.member;
        // No class file can name a class with a dot.
        let name = format!("{}$$Lambda.{}", user.owner.name, self.classes.count());
        let mut generator = Generator::new(&name, OBJECT);
        let invoke = match (bootstrap.owner.as_str(), bootstrap.name.as_str()) {
            ("java/lang/invoke/LambdaMetafactory", "metafactory" | "altMetafactory") => {
                lambda::factory(&mut generator, &user.owner.name, site)
            }
            ("java/lang/invoke/StringConcatFactory", "makeConcat" | "makeConcatWithConstants") => {
                text::concatenation(site)
            }
            ("java/lang/runtime/ObjectMethods", "bootstrap") => record::method(site),
            ("java/lang/runtime/SwitchBootstraps", "typeSwitch" | "enumSwitch") => switch::selector(site),
            _ if self.library().is_some() => bootstrap::call_site(&mut generator, &user.owner.name, site),
            _ => Err(NEEDS_JDK.into()),
        };
        let invoke = invoke.map_err(|cause| {
            let message = format!(
                "cannot link the bootstrap method {}.{} in {user}: {cause}",
                bootstrap.owner.dotted(),
                bootstrap.name
            );
            LinkError::new("java/lang/BootstrapMethodError", message)
        })?;
        // Generated code may name any class, so the host's right to the owners of the handles is checked here.
        for argument in &site.arguments {
            if let Constant::Handle(handle) = argument {
                self.resolve_class(user, &handle.member.owner)?;
            }
        }
        generator.method(MethodAccessFlags::STATIC, "<invoke>", &site.descriptor, invoke);
        let class = self.derive(generator.class, Some(user.owner), generator.bodies)?;
        Ok(class.methods_named("<invoke>")[0])
    }
}
