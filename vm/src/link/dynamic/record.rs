//! `ObjectMethods`: a record's `toString`, `hashCode` and `equals`.

use classfile::{
    Condition, Constant, Dynamic, FieldOp, Insn, InvokeKind, Kind, MemberRef, Opcode, ReferenceKind,
    descriptor::{self, box_of},
};

use super::{Generated, OBJECT_TYPE, STRING_TYPE, Writer, malformed};

const OBJECTS: &str = "java/util/Objects";

pub(super) fn method(site: &Dynamic) -> Generated<Writer> {
    let [Constant::Class(record), Constant::String(names), getters @ ..] = &site.arguments[..] else {
        return malformed();
    };
    let field = |getter: &Constant| match getter {
        Constant::Handle(handle)
            if handle.kind == ReferenceKind::GetField
                && handle.member.owner == *record
                && descriptor::is_field(&handle.member.descriptor) =>
        {
            Ok(handle.member.clone())
        }
        _ => malformed(),
    };
    let fields = getters.iter().map(field).collect::<Generated<Vec<_>>>()?;
    let get = |slot, field: &MemberRef| [Insn::Load(Kind::Reference, slot), Insn::Field(FieldOp::Get, field.clone())];
    let rest = site.descriptor.strip_prefix(&format!("(L{record};")).unwrap_or_default();
    let mut writer = Writer::default();
    match (site.name.as_str(), rest) {
        ("toString", ")Ljava/lang/String;") => {
            writer.start_string(names.len() + 16 * fields.len() + 16);
            writer.add(Insn::Const(Constant::Class(record.clone())));
            writer.call(InvokeKind::Virtual, "java/lang/Class", "getSimpleName", format!("(){STRING_TYPE}"));
            writer.append(STRING_TYPE);
            writer.append_text("[");
            for (index, (field, name)) in fields.iter().zip(names.split(';')).enumerate() {
                writer.append_text(&format!("{}{name}=", if index == 0 { "" } else { ", " }));
                writer.0.extend(get(0, field));
                writer.append(&field.descriptor);
            }
            writer.append_text("]");
            writer.return_string(STRING_TYPE)?;
        }
        ("hashCode", ")I") => {
            writer.add(Insn::int(0));
            for field in &fields {
                writer.0.extend([Insn::int(31), Insn::Plain(Opcode::Imul)].into_iter().chain(get(0, field)));
                let (class, type_) =
                    box_of(&field.descriptor).map_or((OBJECTS, OBJECT_TYPE), |class| (class, &field.descriptor));
                writer.call(InvokeKind::Static, class, "hashCode", format!("({type_})I"));
                writer.add(Insn::Plain(Opcode::Iadd));
            }
            writer.add(Insn::Return(Some(Kind::Int)));
        }
        ("equals", "Ljava/lang/Object;)Z") => {
            let other = Insn::Load(Kind::Reference, 1);
            writer.0.extend([other.clone(), Insn::InstanceOf(record.clone())]);
            let different = writer.unless(Condition::NotZero);
            writer.0.extend([other, Insn::CheckCast(record.clone()), Insn::Store(Kind::Reference, 1)]);
            for field in &fields {
                writer.0.extend(get(0, field).into_iter().chain(get(1, field)));
                let differs = compare(&mut writer, &field.descriptor);
                writer.add(Insn::If(differs, different));
            }
            writer.return_int(1);
            writer.add(Insn::Label(different));
            writer.return_int(0);
        }
        _ => return malformed(),
    }
    Ok(writer)
}

/// Compares the top two values. Gives the condition that holds if they differ.
fn compare(writer: &mut Writer, type_: &str) -> Condition {
    match (type_, box_of(type_)) {
        ("J" | "F" | "D", Some(class)) => {
            writer.call(InvokeKind::Static, class, "compare", format!("({type_}{type_})I"));
            Condition::NotZero
        }
        (_, Some(_)) => Condition::NotEqual,
        (_, None) => {
            writer.call(InvokeKind::Static, OBJECTS, "equals", format!("({OBJECT_TYPE}{OBJECT_TYPE})Z"));
            Condition::Zero
        }
    }
}
