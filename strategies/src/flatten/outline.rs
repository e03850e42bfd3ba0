//! Leaves single instructions of an inlined method behind in its class, as tiny methods that the JIT inlines again.
//!
//! There they keep their right to private members, and an exception keeps its file and line.

use std::hash::{Hash, Hasher};

use analyzer::{ClassRef, MethodRef, Slots, effect};
use classfile::{Body, FieldOp, Insn, Op, Opcode, Text, Type, descriptor, load_parameters};

use super::{hoist::HELPER, may_initialise};
use crate::{
    context::{Context, return_of},
    generate::construct,
    runtime::tag,
};

/// A static method that does what one instruction does.
#[derive(Clone, Debug)]
pub(crate) struct Operation {
    pub class: ClassRef,
    /// Made from everything else in here.
    pub name: Text,
    pub descriptor: Text,
    op: Op,
}

impl PartialEq for Operation {
    fn eq(&self, other: &Self) -> bool {
        (&self.class, &self.name, &self.descriptor) == (&other.class, &other.name, &other.descriptor)
    }
}

impl Eq for Operation {}

impl Hash for Operation {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl Operation {
    /// The method for the instruction `op` of `method`, which has these types before and after it.
    /// A constructor call stands for the allocation as well.
    pub fn of(
        context: &Context<'_>,
        method: &MethodRef,
        op: &Op,
        before: &Slots<Type>,
        after: &Slots<Type>,
    ) -> Option<Self> {
        let (popped, pushed) = effect(&op.insn);
        let operands = &before.stack[before.stack.len() - popped..];
        let (declared, constructed) = match &op.insn {
            insn if context.interruptible_callee(insn).is_some() => return None,
            Insn::Invoke(_, member) => (
                descriptor::parameters(&member.descriptor).collect(),
                (member.name == "<init>").then_some(&member.owner),
            ),
            Insn::InvokeDynamic(site) => (descriptor::parameters(&site.descriptor).collect(), None),
            Insn::Field(FieldOp::Put | FieldOp::PutStatic, field) => (vec![field.descriptor.as_str()], None),
            Insn::Plain(Opcode::MonitorEnter | Opcode::MonitorExit | Opcode::Throw) | Insn::New(..) => return None,
            Insn::Plain(Opcode::Aastore) => (vec![crate::runtime::OBJECT_TYPE], None),
            _ => (Vec::new(), None),
        };
        let found = operands[usize::from(constructed.is_some())..popped - declared.len()].iter().map(Type::descriptor);
        let parameters = found.collect::<Option<String>>()? + &declared.concat();
        let result = match (constructed, pushed) {
            (Some(class), _) => descriptor::of_class(class),
            (None, Some(_)) => after.stack.last()?.descriptor()?,
            (None, None) => "V".into(),
        };
        let signature = format!("({parameters}){result}");
        let (line, insn) = (op.line.to_string(), format!("{:?}", op.insn));
        // Two tags, because one class may have thousands of these.
        let name =
            format!("{}{HELPER}{}{}", method.name, tag(&[&line, &insn]), tag(&[&insn, &line, &method.class.name]));
        let op = Op { line: op.line, ..Op::from(op.insn.clone()) };
        (descriptor::parameter_slots(&signature) <= 255).then(|| Self {
            class: method.class.clone(),
            name: name.into(),
            descriptor: signature.into(),
            op,
        })
    }

    pub fn body(&self) -> Body {
        let mut body = Body::default();
        let arguments = load_parameters(&self.descriptor, 0);
        let code = match &self.op.insn {
            Insn::Invoke(_, member) if member.name == "<init>" => {
                construct(&mut body, &member.owner, &member.descriptor, arguments)
            }
            insn => arguments.chain([insn.clone()]).collect(),
        };
        body.code.extend(code.into_iter().chain([return_of(&self.descriptor)]).map(|insn| self.op.with(insn)));
        body
    }
}

/// The `new` that belongs to the constructor call at `index`, if it and its `dup` can move to that call.
pub(super) fn movable_allocation(
    context: &Context<'_>,
    host: &ClassRef,
    body: &Body,
    index: usize,
    before: &Slots<Type>,
) -> Option<usize> {
    let receiver = before.stack.len() - effect(&body.code[index].insn).0;
    let object @ Type::Uninitialized(label) = &before.stack[receiver] else { return None };
    let mut straight = body.code[..index].iter().enumerate().rev().take_while(|(_, op)| !op.insn.is_marker());
    let (start, class) = straight.find_map(|(start, op)| match &op.insn {
        Insn::New(class, own) if own == label => Some((start, class)),
        _ => None,
    })?;
    let copies = before.locals.iter().chain(&before.stack).filter(|value| *value == object).count();
    let is_usual = body.code[start + 1].insn == Insn::Plain(Opcode::Dup)
        && copies == 2
        && before.stack.get(receiver.checked_sub(1)?) == Some(object);
    let is_silent = class.starts_with("java/")
        || context.hierarchy.class(class).is_ok_and(|class| !may_initialise(context, host, &class));
    (is_usual && is_silent).then_some(start)
}
