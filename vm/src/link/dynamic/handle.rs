//! The methods of `VarHandle` and `MethodHandle` that take any types (JVMS 2.9.3).
//!
//! Each call goes to a static method of its own type, which boxes the arguments for the library's Java. It is not
//! shared with other calls, so that its profile sees only their handle.

use classfile::{
    Constant, Insn, InvokeKind, Kind, Member, MethodAccessFlags, OBJECT, convert, descriptor, load_parameters,
};

use super::{Generated, OBJECT_TYPE, OBJECTS_TYPE, STRING_TYPE, Writer};
use crate::{
    class::Method,
    link::{LinkError, Linker},
};

const VAR_HANDLE: &str = "java/lang/invoke/VarHandle";
const METHOD_HANDLE: &str = "java/lang/invoke/MethodHandle";

/// What a `VarHandle` does for an access mode. With one thread, the order of memory makes no difference.
#[derive(Clone, Copy)]
struct Operation {
    name: &'static str,
    values: usize,
    result: &'static str,
}

fn operation(mode: &str) -> Option<Operation> {
    let orders = ["Volatile", "Acquire", "Release", "Opaque", "Plain"];
    let (name, values, result) = match orders.iter().find_map(|order| mode.strip_suffix(order)).unwrap_or(mode) {
        "get" => ("read", 0, OBJECT_TYPE),
        "set" => ("write", 1, "V"),
        "compareAndSet" | "weakCompareAndSet" => ("replace", 2, "Z"),
        "compareAndExchange" => ("exchange", 2, OBJECT_TYPE),
        "getAndSet" => ("swap", 1, OBJECT_TYPE),
        "getAndAdd" => ("add", 1, OBJECT_TYPE),
        "getAndBitwiseOr" => ("or", 1, OBJECT_TYPE),
        "getAndBitwiseAnd" => ("and", 1, OBJECT_TYPE),
        "getAndBitwiseXor" => ("xor", 1, OBJECT_TYPE),
        _ => return None,
    };
    Some(Operation { name, values, result })
}

impl Linker {
    /// The method that stands in for this call, if it is of that kind.
    pub(in crate::link) fn link_polymorphic(
        &self,
        kind: InvokeKind,
        member: &Member,
    ) -> Result<Option<&'static Method>, LinkError> {
        let operation = (member.owner == VAR_HANDLE).then(|| operation(&member.name)).flatten();
        let is_invocation = member.owner == METHOD_HANDLE && matches!(&*member.name, "invoke" | "invokeExact");
        if kind != InvokeKind::Virtual || operation.is_none() && !is_invocation {
            return Ok(None);
        }
        let name = format!("{}.{}", member.owner, self.classes.count());
        let class = self.generate(&name, OBJECT, self.load(&member.owner)?, |generator| {
            let mut writer = Writer::default();
            writer.add(Insn::Load(Kind::Reference, 0));
            match operation {
                Some(operation) => writer.access(operation, &member.descriptor)?,
                None => writer.invoke(member)?,
            }
            let result = descriptor::result(&member.descriptor);
            writer.unbox(result)?;
            writer.add(Insn::Return(Kind::of(result)));
            let descriptor = format!("(L{};{}", member.owner, &member.descriptor[1..]);
            generator.method(MethodAccessFlags::STATIC, "<invoke>", &descriptor, writer);
            Ok(())
        })?;
        Ok(Some(class.methods()[0]))
    }
}

/// Each of these takes the handle from the stack, and leaves an object.
impl Writer {
    fn access(&mut self, operation: Operation, method: &str) -> Generated {
        let null = || Insn::Const(Constant::zero(Kind::Reference));
        let arguments: Vec<_> = descriptor::parameters(method).zip(load_parameters(method, 1)).collect();
        let coordinates = arguments.len() as i32 - operation.values as i32;
        self.add(Insn::int(coordinates));
        self.call(InvokeKind::Virtual, VAR_HANDLE, "withCoordinates", format!("(I)L{VAR_HANDLE};"));
        if !(0..=2).contains(&coordinates) {
            // That call throws.
            return Ok(());
        }
        let (coordinates, values) = arguments.split_at(coordinates as usize);
        let target = coordinates.first().cloned().unwrap_or((OBJECT_TYPE, null()));
        let index = coordinates.get(1).cloned().unwrap_or(("I", Insn::int(0)));
        for (position, (type_, load)) in [target, index].iter().chain(values).enumerate() {
            self.add(load.clone());
            if position != 1 || *type_ != "I" {
                self.0.extend(convert(type_, OBJECT_TYPE)?);
                self.unbox(if position == 1 { "I" } else { OBJECT_TYPE })?;
            }
        }
        let descriptor = format!("({OBJECT_TYPE}I{}){}", OBJECT_TYPE.repeat(values.len()), operation.result);
        self.call(InvokeKind::Virtual, VAR_HANDLE, operation.name, descriptor);
        self.0.extend(if operation.result == "V" { vec![null()] } else { convert(operation.result, OBJECT_TYPE)? });
        Ok(())
    }

    fn invoke(&mut self, member: &Member) -> Generated {
        self.pack(descriptor::parameters(&member.descriptor).zip(load_parameters(&member.descriptor, 1)))?;
        self.add(Insn::Const(match &*member.name {
            "invokeExact" => Constant::String(member.descriptor.clone()),
            _ => Constant::zero(Kind::Reference),
        }));
        self.call(InvokeKind::Virtual, METHOD_HANDLE, "call", format!("({OBJECTS_TYPE}{STRING_TYPE}){OBJECT_TYPE}"));
        Ok(())
    }
}
