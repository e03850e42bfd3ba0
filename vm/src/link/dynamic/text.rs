//! `StringConcatFactory`, and the building of strings in generated code.

use classfile::{Constant, Dynamic, Insn, InvokeKind, Kind, Opcode, convert, descriptor, load_parameters};

use super::{Generated, OBJECT_TYPE, STRING_TYPE, Writer, malformed};

const BUILDER: &str = "java/lang/StringBuilder";
const ARGUMENT: char = '\u{1}';
const CONSTANT: char = '\u{2}';

impl Writer {
    pub(super) fn start_string(&mut self, capacity: usize) {
        let label = self.0.new_label();
        self.0.extend([Insn::New(BUILDER.into(), label), Insn::Plain(Opcode::Dup), Insn::int(capacity as i32)]);
        self.call(InvokeKind::Special, BUILDER, "<init>", "(I)V");
    }

    /// Appends the top value, which has this type.
    pub(super) fn append(&mut self, type_: &str) {
        let parameter = match type_ {
            "B" | "S" => "I",
            STRING_TYPE => type_,
            _ if Kind::of(type_) == Some(Kind::Reference) => OBJECT_TYPE,
            _ => type_,
        };
        self.call(InvokeKind::Virtual, BUILDER, "append", format!("({parameter})L{BUILDER};"));
    }

    pub(super) fn append_text(&mut self, text: &str) {
        match text.as_bytes() {
            [] => {}
            &[single] => {
                self.add(Insn::int(single.into()));
                self.append("C");
            }
            _ => {
                self.add(Insn::Const(Constant::String(text.into())));
                self.append(STRING_TYPE);
            }
        }
    }

    pub(super) fn return_string(&mut self, result: &str) -> Generated {
        self.call(InvokeKind::Virtual, BUILDER, "toString", format!("(){STRING_TYPE}"));
        self.0.extend(convert(STRING_TYPE, result)?);
        self.add(Insn::Return(Kind::of(result)));
        Ok(())
    }
}

pub(super) fn concatenation(site: &Dynamic) -> Generated<Writer> {
    let count = descriptor::parameters(&site.descriptor).count();
    let only_arguments = ARGUMENT.to_string().repeat(count);
    let (recipe, constants) = match &site.arguments[..] {
        [Constant::String(recipe), constants @ ..] => (recipe.as_str(), constants),
        [] => (only_arguments.as_str(), &[][..]),
        _ => return malformed(),
    };
    let (mut arguments, mut constants) =
        (descriptor::parameters(&site.descriptor).zip(load_parameters(&site.descriptor, 0)), constants.iter());
    let mut writer = Writer::default();
    writer.start_string(recipe.len() + 10 * count);
    for part in recipe.split_inclusive([ARGUMENT, CONSTANT]) {
        writer.append_text(part.trim_end_matches([ARGUMENT, CONSTANT]));
        let (type_, load) = match part.chars().last() {
            Some(ARGUMENT) => arguments.next().map_or_else(malformed, Ok)?,
            Some(CONSTANT) => {
                let constant = constants.next().map_or_else(malformed, Ok)?;
                (constant.kind().descriptor(), Insn::Const(constant.clone()))
            }
            _ => break,
        };
        writer.add(load);
        writer.append(type_);
    }
    if arguments.next().is_some() {
        return malformed();
    }
    writer.return_string(descriptor::result(&site.descriptor))?;
    Ok(writer)
}
