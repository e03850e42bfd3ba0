//! Reflection's way to a member: a subclass of `Accessor`, whose code the compiler can inline like any other.

use std::sync::Arc;

use classfile::{FieldOp, Insn, InvokeKind, Kind, Member, MethodAccessFlags, Opcode, convert, descriptor};

use super::{Generated, OBJECT_TYPE, OBJECTS_TYPE, Writer};
use crate::{
    class::{Class, FieldRef, Method, STRING},
    link::{LinkError, Linker},
};

const ACCESSOR: &str = "jdk/internal/reflect/Accessor";
/// Memory safety rests on what these keep to themselves.
const TRUSTED: [&str; 3] = [STRING, "java/lang/Class", "java/lang/ref/Reference"];

impl Linker {
    pub fn field_accessor(&self, field: FieldRef) -> Result<&'static Class, LinkError> {
        let owner = field.owner();
        refuse_trusted(owner, &field.name, field.access.bits())?;
        let member = Member::new(&owner.name, &field.name, &field.descriptor);
        let start = |instance_op, static_op| {
            let mut writer = Writer::default();
            writer.0.extend((!field.is_static()).then(|| target(owner)).into_iter().flatten());
            (writer, Insn::Field(if field.is_static() { static_op } else { instance_op }, member.clone()))
        };
        self.generate(&format!("{ACCESSOR}${}${}", owner.index, field.index()), ACCESSOR, owner, |generator| {
            let (mut getter, get) = start(FieldOp::Get, FieldOp::GetStatic);
            getter.add(get);
            getter.return_boxed(&field.descriptor)?;
            generator.method(MethodAccessFlags::empty(), "get", &format!("({OBJECT_TYPE}){OBJECT_TYPE}"), getter);

            let (mut setter, put) = start(FieldOp::Put, FieldOp::PutStatic);
            setter.add(Insn::Load(Kind::Reference, 2));
            setter.unbox(&field.descriptor)?;
            setter.0.extend([put, Insn::Return(None)]);
            generator.method(MethodAccessFlags::empty(), "set", &format!("({OBJECT_TYPE}{OBJECT_TYPE})V"), setter);
            Ok(())
        })
    }

    /// A constructor runs on a new instance of `made`, which for any other method is its owner. A direct call passes
    /// over overrides.
    pub fn method_accessor(
        &self,
        method: &'static Method,
        made: &'static Class,
        is_direct: bool,
    ) -> Result<&'static Class, LinkError> {
        let owner = method.owner;
        refuse_trusted(owner, &method.name, method.access.bits())?;
        let name = format!("{ACCESSOR}${}$M{}${is_direct}", made.index, method.id.0);
        self.generate(&name, ACCESSOR, owner, |generator| {
            if made != owner && !(made.extends(owner) && made.can_start_empty()) {
                return Err(format!("{method} cannot make a {made}"));
            }
            let (mut writer, mut result) = (Writer::default(), descriptor::result(&method.descriptor));
            let kind = if method.name == "<init>" {
                let label = writer.0.new_label();
                writer.0.extend([Insn::New(made.name.clone(), label), Insn::Plain(Opcode::Dup)]);
                result = OBJECT_TYPE;
                InvokeKind::Special
            } else if method.is_static() {
                InvokeKind::Static
            } else {
                writer.0.extend(target(owner));
                match (is_direct, owner.is_interface()) {
                    (true, _) => InvokeKind::Special,
                    (false, true) => InvokeKind::Interface,
                    (false, false) => InvokeKind::Virtual,
                }
            };
            for (index, parameter) in (0..).zip(descriptor::parameters(&method.descriptor)) {
                writer.0.extend([Insn::Load(Kind::Reference, 2), Insn::int(index), Insn::Plain(Opcode::Aaload)]);
                writer.unbox(parameter)?;
            }
            let member = Member {
                owner: owner.name.clone(),
                name: method.name.clone(),
                descriptor: method.descriptor.clone(),
                in_interface: owner.is_interface(),
            };
            writer.add(Insn::Invoke(kind, Arc::new(member)));
            writer.return_boxed(result)?;
            let descriptor = format!("({OBJECT_TYPE}{OBJECTS_TYPE}){OBJECT_TYPE}");
            generator.method(MethodAccessFlags::empty(), "invoke", &descriptor, writer);
            Ok(())
        })
    }
}

impl Class {
    /// Whether an instance may be made without its constructor.
    pub fn can_start_empty(&self) -> bool {
        self.is_instantiable() && self.shape.elements.is_none() && self.name != "java/lang/Class"
    }
}

/// The library's Java keeps guests out. This holds even if the JDK's own code is tricked into asking.
fn refuse_trusted(owner: &Class, name: &str, access: u16) -> Result<(), LinkError> {
    // No field has the bit of a native method.
    let access = MethodAccessFlags::from_bits_retain(access);
    let is_trusted = TRUSTED.contains(&&*owner.name) || owner.is_core() && access.contains(MethodAccessFlags::NATIVE);
    if is_trusted
        && name != "serialVersionUID"
        && !access.intersects(MethodAccessFlags::PUBLIC | MethodAccessFlags::PROTECTED)
    {
        let message = format!("{owner}.{name} belongs to the VM, and is closed to reflection");
        return Err(LinkError::new("java/lang/reflect/InaccessibleObjectException", message));
    }
    Ok(())
}

fn target(owner: &Class) -> [Insn; 2] {
    [Insn::Load(Kind::Reference, 1), Insn::CheckCast(owner.name.clone())]
}

impl Writer {
    fn return_boxed(&mut self, type_: &str) -> Generated {
        match type_ {
            "V" => self.add(Insn::Const(classfile::Constant::zero(Kind::Reference))),
            _ => self.0.extend(convert(type_, OBJECT_TYPE)?),
        }
        self.add(Insn::Return(Some(Kind::Reference)));
        Ok(())
    }
}
