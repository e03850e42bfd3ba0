//! Turns an [`Unlinked`] instruction into one with offsets, addresses and targets.

use classfile::{Constant, FieldOp, Insn, InvokeKind, Member, OBJECT};

use super::{LinkError, Linker, dynamic::NEEDS_JDK, resolve::INCOMPATIBLE};
use crate::{
    class::{Class, Method},
    ir::{CallSite, Inst, Linked, NEW_STRING, Operand, Unlinked},
};

/// The most bytes of code that an accessor has.
const TRIVIAL_SIZE: usize = 6;

impl Linker {
    /// The root of a string or class constant may still be null.
    pub fn link(&self, user: &'static Method, unlinked: &'static Unlinked) -> Result<Linked, LinkError> {
        let linked = unlinked.linked.get().copied().map_or_else(|| self.resolve(user, unlinked), Ok)?;
        Ok(*unlinked.linked.get_or_init(|| linked))
    }

    fn resolve(&self, user: &'static Method, unlinked: &'static Unlinked) -> Result<Linked, LinkError> {
        let dst = unlinked.dst;
        let constant = |slot| Inst::GetStatic { dst, slot, fixed: Some(self.known().object) };
        let inst = match &unlinked.symbol {
            Insn::Const(Constant::String(text)) => constant(self.interned_slot(&text.to_utf16())?),
            Insn::Const(Constant::Class(name)) => constant(self.resolve_class(user, name)?.mirror),
            Insn::Field(op, field) => return self.link_field(user, unlinked, *op, field),
            Insn::Invoke(kind, method) => return self.link_call(user, unlinked, *kind, method),
            Insn::InvokeDynamic(site) => return Ok(self.direct_call(unlinked, self.link_dynamic(user, site)?)),
            Insn::New(name, _) => {
                let class = self.resolve_class(user, name)?;
                if !class.is_instantiable() || class.shape.elements.is_some() {
                    return Err(LinkError::new("java/lang/InstantiationError", class.to_string()));
                }
                return Ok(Linked { inst: Inst::New { dst, class }, needs: Some(class) });
            }
            Insn::NewArray(name, 1) => {
                Inst::NewArray { dst, class: self.resolve_class(user, name)?, length: unlinked.reg(0) }
            }
            Insn::NewArray(name, _) => {
                Inst::NewArrays { dst, class: self.resolve_class(user, name)?, lengths: &unlinked.operands }
            }
            Insn::CheckCast(name) if name == OBJECT => Inst::Nop,
            Insn::CheckCast(name) => {
                Inst::CheckCast { object: unlinked.reg(0), class: self.resolve_class(user, name)? }
            }
            Insn::InstanceOf(name) => {
                Inst::InstanceOf { dst, object: unlinked.reg(0), class: self.resolve_class(user, name)? }
            }
            Insn::Const(constant) if self.library().is_some() => {
                return Ok(self.direct_call(unlinked, self.link_constant(user, constant)?));
            }
            other => {
                let message = format!("cannot link `{other}` in {user}: {NEEDS_JDK}");
                return Err(LinkError::new("java/lang/BootstrapMethodError", message));
            }
        };
        Ok(Linked { inst, needs: None })
    }

    fn link_field(
        &self,
        user: &Method,
        unlinked: &Unlinked,
        op: FieldOp,
        member: &Member,
    ) -> Result<Linked, LinkError> {
        let field = self.resolve_field(user, member)?;
        let owner = field.owner();
        if field.is_static() != matches!(op, FieldOp::GetStatic | FieldOp::PutStatic) {
            let expected = if field.is_static() { "non-static" } else { "static" };
            return Err(LinkError::new(INCOMPATIBLE, format!("Expected {expected} field {owner}.{}", field.name)));
        }
        // Before Java 9, any method of the class could write a final field.
        let lenient = owner.file.as_ref().is_some_and(|file| file.version < 53);
        let initializer = if field.is_static() { "<clinit>" } else { "<init>" };
        let is_reflection = user.owner.host.is_some() && field.finality.is_open();
        let may_write =
            !field.is_final() || is_reflection || owner == user.owner && (lenient || user.name == initializer);
        let is_write = matches!(op, FieldOp::Put | FieldOp::PutStatic);
        if is_write && !may_write {
            let message = format!("{user} cannot change the final field {owner}.{}", field.name);
            return Err(LinkError::new("java/lang/IllegalAccessError", message));
        }
        let (dst, storage, operand) = (unlinked.dst, field.storage, |index: usize| unlinked.operands[index].1);
        let inst = match (field.slot, is_write) {
            (None, false) => Inst::GetField { storage, dst, object: unlinked.reg(0), field: field.into() },
            (None, true) => Inst::PutField { storage, object: unlinked.reg(0), field: field.into(), value: operand(1) },
            (Some(slot), false) => Inst::GetStatic { dst, slot, fixed: field.is_final().then_some(owner) },
            (Some(slot), true) => Inst::PutStatic { slot, value: operand(0) },
        };
        Ok(Linked { inst, needs: field.is_static().then_some(owner) })
    }

    fn link_call(
        &self,
        user: &'static Method,
        unlinked: &'static Unlinked,
        kind: InvokeKind,
        member: &Member,
    ) -> Result<Linked, LinkError> {
        if member.name == NEW_STRING {
            let parameters = member.descriptor.trim_end_matches("Ljava/lang/String;");
            let (string, constructor) =
                self.resolve_method(user, &member.sibling("<init>", format!("{parameters}V")))?;
            let missing = || LinkError::new("java/lang/NoSuchMethodError", constructor.to_string());
            return Ok(
                self.direct_call(unlinked, string.declared_method("create", &member.descriptor).ok_or_else(missing)?)
            );
        }
        if let Some(adapter) = self.link_polymorphic(kind, member)? {
            return Ok(self.direct_call(unlinked, adapter));
        }
        let (named, method) = self.resolve_method(user, member)?;
        if method.is_static() != (kind == InvokeKind::Static) {
            let expected = if method.is_static() { "an instance" } else { "a static" };
            return Err(LinkError::new(INCOMPATIBLE, format!("Expected {expected} method: {method}")));
        }
        if kind == InvokeKind::Virtual && named.is_interface() || kind == InvokeKind::Interface && !named.is_interface()
        {
            return Err(LinkError::new(INCOMPATIBLE, format!("{method} is called with the wrong instruction")));
        }
        if kind == InvokeKind::Special && method.name != "<init>" {
            return Ok(self.direct_call(unlinked, special_target(user.owner, named, method)?));
        }
        if matches!(kind, InvokeKind::Static | InvokeKind::Special) || kind == InvokeKind::Virtual && method.is_final()
        {
            return Ok(self.direct_call(unlinked, method));
        }
        let site = self.call_site(unlinked, method, true, (kind == InvokeKind::Interface).then_some(named));
        Ok(Linked { inst: site, needs: None })
    }

    fn call_site(
        &self,
        call: &'static Unlinked,
        method: &'static Method,
        is_virtual: bool,
        interface: Option<&'static Class>,
    ) -> Inst {
        Inst::Call(self.arena.keep(CallSite {
            dst: call.dst,
            arguments: &call.operands,
            method,
            is_virtual,
            interface,
        }))
    }

    fn direct_call(&self, call: &'static Unlinked, method: &'static Method) -> Linked {
        let is_query = |(class, name): &(String, String)| method.owner.name == **class && method.name == **name;
        if method.is_static() && method.descriptor == "()Z" && self.intrinsics.stop_query.as_ref().is_some_and(is_query)
        {
            return Linked { inst: Inst::StopRequested { dst: call.dst }, needs: None };
        }
        let inlined = self.intrinsic(method).map(|intrinsic| intrinsic.instruction(method, call));
        let inlined = inlined.or_else(|| self.accessor(method, call));
        let inst = inlined.unwrap_or_else(|| self.call_site(call, method, false, None));
        Linked { inst, needs: method.is_static().then_some(method.owner) }
    }

    /// One instruction that does what a call of a getter, a setter or an empty method does, exceptions included.
    fn accessor(&self, method: &'static Method, call: &Unlinked) -> Option<Inst> {
        let size = method.owner.file.as_ref()?.methods[usize::from(method.index)].code_size()?;
        let code = (size <= TRIVIAL_SIZE).then(|| self.prepare(method).ok())??;
        let has_receiver = !method.is_static();
        let first = match code.inst(0) {
            Inst::Unlinked(unlinked)
                if has_receiver && matches!(unlinked.symbol, Insn::Field(FieldOp::Get | FieldOp::Put, _)) =>
            {
                self.link(method, unlinked).ok()?.inst
            }
            other => other,
        };
        let argument =
            |operand| if let Operand::Reg(reg) = operand { call.operands[usize::from(reg)].1 } else { operand };
        match (first, code.insts.get(1).map(std::cell::Cell::get)) {
            (Inst::Return { value: None }, _) if has_receiver => Some(Inst::NullCheck { object: call.reg(0) }),
            (Inst::Return { value: None }, _) => Some(Inst::Nop),
            (Inst::Return { value: Some((kind, src)) }, _) if !has_receiver => {
                Some(Inst::Move { kind, dst: call.dst, src: argument(src) })
            }
            _ if !has_receiver => None,
            (Inst::GetField { storage, dst, object: 0, field }, Some(Inst::Return { value: Some((_, value)) })) => {
                (value == Operand::Reg(dst)).then(|| Inst::GetField {
                    storage,
                    dst: call.dst,
                    object: call.reg(0),
                    field,
                })
            }
            (Inst::PutField { storage, object: 0, field, value }, Some(Inst::Return { value: None })) => {
                Some(Inst::PutField { storage, object: call.reg(0), field, value: argument(value) })
            }
            _ => None,
        }
    }
}

impl Class {
    /// Whether only its initialisers write its final fields.
    pub fn keeps_finals(&self) -> bool {
        let Some(file) = self.file.as_ref().filter(|file| file.version < 53) else { return true };
        let is_final = |member: &Member| self.fields.iter().any(|field| field.is_final() && field.name == member.name);
        let keeps = |method: &classfile::Method| {
            file.body(method).ok().flatten().iter().flat_map(|body| &body.code).all(|op| match &op.insn {
                Insn::Field(FieldOp::Put, field) => method.name == "<init>" || !is_final(field),
                Insn::Field(FieldOp::PutStatic, field) => method.name == "<clinit>" || !is_final(field),
                _ => true,
            })
        };
        *self.finals_are_kept.get_or_init(|| file.methods.iter().all(keeps))
    }
}

/// The method that `invokespecial` runs (JVMS 6.5).
fn special_target(
    user: &'static Class,
    named: &'static Class,
    resolved: &'static Method,
) -> Result<&'static Method, LinkError> {
    let is_super_call = !named.is_interface() && user != named && user.host.is_none() && user.extends(named);
    let start = user.superclass.filter(|_| is_super_call && !resolved.is_private()).unwrap_or(named);
    start.select_special(resolved)
}
