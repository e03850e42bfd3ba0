//! What the numbers stand for that a compiler makes up. An edit anywhere in a class may change those.

use analyzer::{ClassRef, Hierarchy, MethodRef};
use classfile::{Body, Constant, FieldOp, Insn, Opcode, Text};
use rustc_hash::FxHashMap;

const SWITCH_MAP: &str = "$SwitchMap$";

/// A name or a descriptor without the digits that follow a `$`.
pub(crate) fn unnumbered(name: &str) -> String {
    let mut pieces = name.split('$');
    let first = pieces.next().unwrap_or_default().to_string();
    pieces.fold(first, |text, piece| text + "$" + piece.trim_start_matches(|c: char| c.is_ascii_digit()))
}

fn ends_in_number(name: &str) -> bool {
    name.rsplit_once('$').is_some_and(|(_, last)| last.starts_with(|c: char| c.is_ascii_digit()))
}

/// The methods that tell what an instruction means: a lambda's body, an accessor, or those of an anonymous class.
pub(super) fn numbered_code(hierarchy: &Hierarchy<'_>, insn: &Insn) -> Vec<MethodRef> {
    let members: Vec<_> = match insn {
        Insn::New(class, _) if ends_in_number(class) => {
            // Compilers differ in the constructor that they make.
            let class = hierarchy.class(class);
            return class
                .iter()
                .flat_map(ClassRef::declared_methods)
                .filter(|method| !method.is_initializer())
                .collect();
        }
        Insn::Invoke(_, member) => vec![member],
        Insn::InvokeDynamic(site) => {
            let handles = site.arguments.iter();
            handles
                .filter_map(
                    |argument| if let Constant::Handle(handle) = argument { Some(&handle.member) } else { None },
                )
                .collect()
        }
        _ => Vec::new(),
    };
    let numbered = members.into_iter().filter(|member| ends_in_number(&member.name));
    numbered.filter_map(|member| hierarchy.resolve_method(member).ok().flatten()).collect()
}

/// The names of the constants by their keys, if the switch at `index` is one that javac has made for an enum.
pub(super) fn enum_keys(hierarchy: &Hierarchy<'_>, body: &Body, index: usize) -> Option<FxHashMap<i32, Text>> {
    let mut before = body.code[..index].iter().rev().map(|op| &op.insn);
    let (Insn::Plain(Opcode::Iaload), Insn::Invoke(_, ordinal)) = (before.next()?, before.next()?) else { return None };
    let name = format!("{SWITCH_MAP}{}", ordinal.owner.replace('/', "$"));
    let table = before.find_map(|insn| match insn {
        Insn::Field(FieldOp::GetStatic, field) if field.name == name.as_str() => Some(field),
        _ => None,
    })?;
    let class = hierarchy.class(&table.owner).ok()?;
    let initialiser = class.body(&*class.declared("<clinit>", "()V")?).ok()??;
    let code: Vec<_> = initialiser.code.iter().map(|op| &op.insn).filter(|insn| !insn.is_marker()).collect();
    let entry = |window: &[&Insn]| match window {
        [Insn::Field(_, own), Insn::Field(_, constant), Insn::Invoke(..), Insn::Const(Constant::Int(key))]
            if own == table =>
        {
            Some((*key, constant.name.clone()))
        }
        _ => None,
    };
    Some(code.windows(4).filter_map(entry).collect())
}
