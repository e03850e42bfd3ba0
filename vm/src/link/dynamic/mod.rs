//! `invokedynamic`. No bootstrap method runs: for each one that `javac` uses, the VM generates a class with a static
//! method of the call site's type.
//!
//! Generated code is not verified. It is safe because [`Writer::convert`] checks every value that it passes on.

mod lambda;
mod record;
mod switch;
mod text;

use classfile::{
    Body, ClassAccessFlags, Condition, Constant, Dynamic, Insn, InvokeKind, Kind, Label, Member, MethodAccessFlags,
    OBJECT, Opcode, Text, descriptor,
};

use super::{Method, type_name};
use crate::runtime::{Machine, Trap};

const OBJECT_TYPE: &str = "Ljava/lang/Object;";
const STRING_TYPE: &str = "Ljava/lang/String;";

/// Each primitive type's descriptor and box.
const BOXES: [(&str, &str); 8] = [
    ("Z", "java/lang/Boolean"),
    ("B", "java/lang/Byte"),
    ("C", "java/lang/Character"),
    ("S", "java/lang/Short"),
    ("I", "java/lang/Integer"),
    ("J", "java/lang/Long"),
    ("F", "java/lang/Float"),
    ("D", "java/lang/Double"),
];

fn box_of(primitive: &str) -> Option<&'static str> {
    BOXES.iter().find(|pair| pair.0 == primitive).map(|pair| pair.1)
}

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

    /// Turns the top value from one type into another, by casting, boxing, unboxing or widening.
    fn convert(&mut self, from: &str, to: &str) -> Generated {
        let refused = || Err(format!("{} cannot be converted to {}", type_name(from), type_name(to)));
        match (Kind::of(from), Kind::of(to)) {
            _ if from == to => {}
            (None, _) => return refused(),
            (Some(kind), None) => self.add(Insn::pop(kind)),
            (Some(Kind::Reference), Some(Kind::Reference)) if to == OBJECT_TYPE => {}
            (Some(Kind::Reference), Some(Kind::Reference)) => {
                self.add(Insn::CheckCast(descriptor::class_name(to).into()))
            }
            (Some(Kind::Reference), _) => {
                let known = BOXES.iter().find(|pair| pair.1 == descriptor::class_name(from)).copied();
                let any =
                    || box_of(to).map(|class| (to, if matches!(to, "Z" | "C") { class } else { "java/lang/Number" }));
                let Some((primitive, class)) = known.or_else(any) else { return refused() };
                self.add(Insn::CheckCast(class.into()));
                self.call(
                    InvokeKind::Virtual,
                    class,
                    &format!("{}Value", type_name(primitive)),
                    format!("(){primitive}"),
                );
                return self.convert(primitive, to);
            }
            (_, Some(Kind::Reference)) => {
                let target = BOXES.iter().find(|pair| pair.1 == descriptor::class_name(to)).copied();
                let Some((primitive, class)) = target.or_else(|| Some((from, box_of(from)?))) else { return refused() };
                self.convert(from, primitive)?;
                self.call(InvokeKind::Static, class, "valueOf", format!("({primitive})L{class};"));
                return self.convert(&descriptor::of_class(class), to);
            }
            (Some(Kind::Int), Some(Kind::Int)) if from != "Z" && (to == "I" || from == "B" && to == "S") => {}
            (Some(Kind::Int), Some(Kind::Long)) => self.add(Insn::Plain(Opcode::I2l)),
            (Some(Kind::Int), Some(Kind::Float)) => self.add(Insn::Plain(Opcode::I2f)),
            (Some(Kind::Int), Some(Kind::Double)) => self.add(Insn::Plain(Opcode::I2d)),
            (Some(Kind::Long), Some(Kind::Float)) => self.add(Insn::Plain(Opcode::L2f)),
            (Some(Kind::Long), Some(Kind::Double)) => self.add(Insn::Plain(Opcode::L2d)),
            (Some(Kind::Float), Some(Kind::Double)) => self.add(Insn::Plain(Opcode::F2d)),
            _ => return refused(),
        }
        Ok(())
    }
}

/// Each parameter's type, with the instruction that loads it. The first is in the slot `first`.
fn parameters(method: &str, first: u16) -> impl Iterator<Item = (&str, Insn)> {
    descriptor::parameters(method).scan(first, |slot, parameter| {
        let kind = Kind::of(parameter)?;
        *slot += kind.slots();
        Some((parameter, Insn::Load(kind, *slot - kind.slots())))
    })
}

impl Machine {
    pub(super) fn link_dynamic(&self, user: &'static Method, site: &Dynamic) -> Result<&'static Method, Trap> {
        let bootstrap = &site.bootstrap.member;
        // No class file can name a class with a dot.
        let name = format!("{}$$Lambda.{}", user.owner.name, self.linker.classes.borrow().len());
        let class = classfile::Class::new(61, ClassAccessFlags::FINAL | ClassAccessFlags::SYNTHETIC, name, OBJECT);
        let mut generator = Generator { class, bodies: Vec::new() };
        let invoke = match (bootstrap.owner.as_str(), bootstrap.name.as_str()) {
            ("java/lang/invoke/LambdaMetafactory", "metafactory" | "altMetafactory") => {
                lambda::factory(&mut generator, site)
            }
            ("java/lang/invoke/StringConcatFactory", "makeConcat" | "makeConcatWithConstants") => {
                text::concatenation(site)
            }
            ("java/lang/runtime/ObjectMethods", "bootstrap") => record::method(site),
            ("java/lang/runtime/SwitchBootstraps", "typeSwitch" | "enumSwitch") => switch::selector(site),
            _ => Err("the embedded VM has only those for lambdas, concatenation, records and switches".into()),
        };
        let invoke = invoke.map_err(|cause| {
            let message = format!(
                "cannot link the bootstrap method {}.{} in {user}: {cause}",
                bootstrap.owner.dotted(),
                bootstrap.name
            );
            Trap::raise("java/lang/BootstrapMethodError", message)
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
