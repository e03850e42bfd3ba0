//! Code that passes values on: loading parameters, and converting between types.

use crate::{
    Insn, InvokeKind, Kind, Member, Opcode,
    descriptor::{self, PRIMITIVES, box_of, type_name},
};

/// Pushes the parameters of a method descriptor, which start at `first_slot`.
pub fn load_parameters(method: &str, first_slot: u16) -> impl Iterator<Item = Insn> {
    descriptor::parameter_kinds(method).scan(first_slot, |slot, kind| {
        *slot += kind.slots();
        Some(Insn::Load(kind, *slot - kind.slots()))
    })
}

/// The primitive type whose box this type is, with that class.
fn unboxed(type_: &str) -> Option<(&'static str, &'static str)> {
    let mut boxes = PRIMITIVES.iter().filter_map(|&(primitive, _)| Some((primitive, box_of(primitive)?)));
    boxes.find(|pair| pair.1 == descriptor::class_name(type_))
}

/// Turns the top value from one type into another, by casting, boxing, unboxing, widening or dropping it.
///
/// The result is of the type `to` whatever the value is, so the code is safe without being verified.
pub fn convert(from: &str, to: &str) -> Result<Vec<Insn>, String> {
    let refused = || Err(format!("{} cannot be converted to {}", type_name(from), type_name(to)));
    let widen = |opcode| vec![Insn::Plain(opcode)];
    Ok(match (Kind::of(from), Kind::of(to)) {
        _ if from == to => Vec::new(),
        (None, _) => return refused(),
        (Some(kind), None) => vec![Insn::pop(kind)],
        (Some(Kind::Reference), Some(Kind::Reference)) if to == "Ljava/lang/Object;" => Vec::new(),
        (Some(Kind::Reference), Some(Kind::Reference)) => vec![Insn::CheckCast(descriptor::class_name(to).into())],
        (Some(Kind::Reference), _) => {
            let any = || box_of(to).map(|class| (to, if matches!(to, "Z" | "C") { class } else { "java/lang/Number" }));
            let Some((primitive, class)) = unboxed(from).or_else(any) else { return refused() };
            let value = Member::new(class, format!("{}Value", type_name(primitive)), format!("(){primitive}"));
            [vec![Insn::CheckCast(class.into()), Insn::Invoke(InvokeKind::Virtual, value)], convert(primitive, to)?]
                .concat()
        }
        (_, Some(Kind::Reference)) => {
            let Some((primitive, class)) = unboxed(to).or_else(|| Some((from, box_of(from)?))) else {
                return refused();
            };
            let value_of =
                Insn::Invoke(InvokeKind::Static, Member::new(class, "valueOf", format!("({primitive})L{class};")));
            [convert(from, primitive)?, vec![value_of], convert(&descriptor::of_class(class), to)?].concat()
        }
        (Some(Kind::Int), Some(Kind::Int)) if from != "Z" && (to == "I" || from == "B" && to == "S") => Vec::new(),
        (Some(Kind::Int), Some(Kind::Long)) => widen(Opcode::I2l),
        (Some(Kind::Int), Some(Kind::Float)) => widen(Opcode::I2f),
        (Some(Kind::Int), Some(Kind::Double)) => widen(Opcode::I2d),
        (Some(Kind::Long), Some(Kind::Float)) => widen(Opcode::L2f),
        (Some(Kind::Long), Some(Kind::Double)) => widen(Opcode::L2d),
        (Some(Kind::Float), Some(Kind::Double)) => widen(Opcode::F2d),
        _ => return refused(),
    })
}
