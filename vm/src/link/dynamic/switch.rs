//! `SwitchBootstraps`: the index of the first label, from a given one on, that matches a value.

use classfile::{Condition, Constant, Dynamic, Insn, InvokeKind, Kind, Label, OBJECT, Text, convert, descriptor};

use super::{Generated, OBJECT_TYPE, STRING_TYPE, Writer, capitalized, malformed};

/// Past the arguments, whatever their size.
const VALUE_SLOT: u16 = 3;
const VALUE: Insn = Insn::Load(Kind::Reference, VALUE_SLOT);

pub(super) fn selector(site: &Dynamic) -> Generated<Writer> {
    let parameters: Vec<_> = descriptor::parameters(&site.descriptor).collect();
    let ([selector, "I"], "I") = (&parameters[..], descriptor::result(&site.descriptor)) else { return malformed() };
    let mut writer = Writer::default();
    // A primitive value is tested as its box, which the compiler then does without.
    let kind = Kind::of(selector).map_or_else(malformed, Ok)?;
    writer.add(Insn::Load(kind, 0));
    writer.0.extend(convert(selector, OBJECT_TYPE)?);
    writer.add(Insn::Store(Kind::Reference, VALUE_SLOT));
    writer.add(VALUE);
    let present = writer.unless(Condition::Null);
    writer.return_int(-1);
    writer.add(Insn::Label(present));
    for (index, label) in (0..).zip(&site.arguments) {
        writer.0.extend([Insn::Load(Kind::Int, kind.slots()), Insn::int(index)]);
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
            Constant::Long(_) | Constant::Float(_) | Constant::Double(_) => {
                writer.require_box(label.clone(), label.kind().descriptor(), next)?
            }
            Constant::Dynamic(class) if class.bootstrap.member.name == "primitiveClass" => {
                writer.require_primitive(selector, &class.name, next)?
            }
            Constant::Dynamic(flag) if flag.descriptor == "Ljava/lang/Boolean;" => {
                writer.require_box(Constant::Int((flag.name == "TRUE").into()), "Z", next)?
            }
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

    fn require_box(&mut self, constant: Constant, type_: &str, otherwise: Label) -> Generated {
        self.0.extend([Insn::Const(constant)].into_iter().chain(convert(type_, OBJECT_TYPE)?).chain([VALUE]));
        self.call(InvokeKind::Virtual, OBJECT, "equals", format!("({OBJECT_TYPE})Z"));
        self.add(Insn::If(Condition::Zero, otherwise));
        Ok(())
    }

    /// A number must convert to the primitive type exactly. Any other object must be its box.
    fn require_primitive(&mut self, selector: &str, wanted: &str, otherwise: Label) -> Generated {
        let is_selector = |type_: &&str| {
            *type_ == selector || descriptor::box_of(type_).is_some_and(|class| descriptor::of_class(class) == selector)
        };
        let wanted_box = descriptor::box_of(wanted).map_or_else(malformed, Ok)?;
        let Some(source) = ["B", "C", "S", "I", "J", "F", "D"].into_iter().find(is_selector) else {
            self.require_instance(wanted_box, otherwise);
            return Ok(());
        };
        let widened = Kind::of(source).map_or_else(malformed, Ok)?.descriptor();
        if widened != wanted && !matches!((widened, wanted), ("I", "J" | "D") | ("F", "D")) {
            let source_box = descriptor::box_of(source).map_or_else(malformed, Ok)?;
            self.0.extend([VALUE, Insn::CheckCast(source_box.into())]);
            self.call(
                InvokeKind::Virtual,
                source_box,
                &format!("{}Value", descriptor::type_name(source)),
                format!("(){source}"),
            );
            let test = format!("is{}To{}Exact", capitalized(widened), capitalized(wanted));
            self.call(InvokeKind::Static, "java/lang/runtime/ExactConversionsSupport", &test, format!("({widened})Z"));
            self.add(Insn::If(Condition::Zero, otherwise));
        }
        Ok(())
    }

    fn require_number(&mut self, number: i32, otherwise: Label) {
        let (not_number, compare) = (self.0.new_label(), self.0.new_label());
        self.get("java/lang/Number", "intValue", "I", not_number);
        self.0.extend([Insn::Goto(compare), Insn::Label(not_number)]);
        self.get("java/lang/Character", "charValue", "C", otherwise);
        self.0.extend([Insn::Label(compare), Insn::int(number), Insn::If(Condition::NotEqual, otherwise)]);
    }
}
