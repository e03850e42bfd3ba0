//! `SwitchBootstraps`: the index of the first label, from a given one on, that matches a value.

use classfile::{Condition, Constant, Dynamic, Insn, InvokeKind, Kind, Label, OBJECT, Text, descriptor};

use super::{Generated, OBJECT_TYPE, STRING_TYPE, Writer, malformed};

const VALUE: Insn = Insn::Load(Kind::Reference, 0);

pub(super) fn selector(site: &Dynamic) -> Generated<Writer> {
    let parameters: Vec<_> = descriptor::parameters(&site.descriptor).collect();
    let ([selector, "I"], "I") = (&parameters[..], descriptor::result(&site.descriptor)) else { return malformed() };
    if Kind::of(selector) != Some(Kind::Reference) {
        return Err("primitive patterns are a preview feature".into());
    }
    let mut writer = Writer::default();
    writer.add(VALUE);
    let present = writer.unless(Condition::Null);
    writer.return_int(-1);
    writer.add(Insn::Label(present));
    for (index, label) in (0..).zip(&site.arguments) {
        writer.0.extend([Insn::Load(Kind::Int, 1), Insn::int(index)]);
        let next = writer.unless(Condition::LessOrEqual);
        match label {
            Constant::Class(class) => writer.require_instance(class, next),
            Constant::String(name) if site.bootstrap.member.name == "enumSwitch" => {
                writer.require_constant("java/lang/Enum", name, next)
            }
            Constant::String(text) => {
                writer.add(VALUE);
                writer.require_text(text, next);
            }
            &Constant::Int(number) => writer.require_number(number, next),
            Constant::Dynamic(description) => {
                let (class, name) = enum_constant(description).map_or_else(malformed, Ok)?;
                writer.require_constant(&class, name, next);
            }
            _ => return malformed(),
        }
        writer.return_int(index);
        writer.add(Insn::Label(next));
    }
    writer.return_int(site.arguments.len() as i32);
    Ok(writer)
}

/// The class and name in `EnumDesc.of(ClassDesc.of(class), name)`.
fn enum_constant(description: &Dynamic) -> Option<(String, &Text)> {
    let [_, Constant::Dynamic(class), Constant::String(name)] = &description.arguments[..] else { return None };
    let [_, Constant::String(class)] = &class.arguments[..] else { return None };
    Some((class.replace('.', "/"), name))
}

/// Each of these jumps to `otherwise` unless the value matches.
impl Writer {
    fn require_instance(&mut self, class: &str, otherwise: Label) {
        self.0.extend([VALUE, Insn::InstanceOf(class.into()), Insn::If(Condition::Zero, otherwise)]);
    }

    /// Calls a method of `class` that has no parameters.
    fn get(&mut self, class: &str, name: &str, result: &str, otherwise: Label) {
        self.require_instance(class, otherwise);
        self.0.extend([VALUE, Insn::CheckCast(class.into())]);
        self.call(InvokeKind::Virtual, class, name, format!("(){result}"));
    }

    /// Tests the top value.
    fn require_text(&mut self, text: &Text, otherwise: Label) {
        self.0.extend([Insn::Const(Constant::String(text.clone())), Insn::Plain(classfile::Opcode::Swap)]);
        self.call(InvokeKind::Virtual, OBJECT, "equals", format!("({OBJECT_TYPE})Z"));
        self.add(Insn::If(Condition::Zero, otherwise));
    }

    fn require_constant(&mut self, class: &str, name: &Text, otherwise: Label) {
        self.require_instance(class, otherwise);
        self.get("java/lang/Enum", "name", STRING_TYPE, otherwise);
        self.require_text(name, otherwise);
    }

    fn require_number(&mut self, number: i32, otherwise: Label) {
        let (not_number, compare) = (self.0.new_label(), self.0.new_label());
        self.get("java/lang/Number", "intValue", "I", not_number);
        self.0.extend([Insn::Goto(compare), Insn::Label(not_number)]);
        self.get("java/lang/Character", "charValue", "C", otherwise);
        self.0.extend([Insn::Label(compare), Insn::int(number), Insn::If(Condition::NotEqual, otherwise)]);
    }
}
