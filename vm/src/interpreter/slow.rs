//! The general path of the instructions whose handlers can give up.

use classfile::Insn;

use super::{Frame, STEP};
use crate::{
    heap::{Ref, Storage, object::ELEMENTS},
    ir::{CallSite, Inst, Operand, Pc, Reg, Unlinked},
    link::{Class, Initialization, Linked, Method},
    memory::Addr,
    runtime::{Machine, Premise, Trap},
};

impl Machine {
    /// Gives the place to go on at, which is the same instruction if it has only been made ready.
    pub(super) fn execute(&self, ip: Addr, frame: Frame) -> Result<(Addr, Frame), Trap> {
        let method = frame.method();
        let pc = method.pc_of(ip);
        let value = |operand| match operand {
            Operand::Reg(reg) => frame.get(reg),
            Operand::Imm(word) => word,
        };
        let object =
            |reg: Reg| Some(Ref(frame.get(reg))).filter(|object| !object.is_null()).ok_or_else(Trap::null_pointer);
        match method.code().inst(pc) {
            Inst::Unlinked(unlinked) => return self.link_at(method, pc, unlinked).map(|()| (ip, frame)),
            Inst::Call(site) => {
                self.learn_receiver(site, self.class_of(object(site.arguments[0].1.reg())?))?;
                return Ok((ip, frame));
            }
            Inst::Binary { .. } => return Err(Trap::raise("java/lang/ArithmeticException", "/ by zero")),
            Inst::Load { array, index, .. } => check_index(object(array)?, value(index))?,
            Inst::Store { array, index, value: stored, .. } => {
                let (array, index, stored) = (object(array)?, frame.get(index), Ref(value(stored)));
                check_index(array, index)?;
                self.check_store(array, stored)?;
                self.heap.store(array.at(ELEMENTS + index as usize * Storage::Reference.size()), stored);
            }
            Inst::GetClass { dst, object: reg } => frame.set(dst, self.mirror(self.class_of(object(reg)?))?.0),
            Inst::New { dst, class } => frame.set(dst, self.new_object(class)?.0),
            Inst::NewArray { dst, class, length } => frame.set(dst, self.new_array(class, frame.get(length) as i32)?.0),
            Inst::NewArrays { dst, class, lengths } => {
                let lengths: Vec<_> = lengths.iter().map(|length| value(length.1) as i32).collect();
                frame.set(dst, self.new_arrays(class, &lengths)?.0);
            }
            Inst::CheckCast { object: reg, class } => {
                let found = self.class_of(object(reg)?);
                if !self.is_subtype(found, class) {
                    let message = format!("class {found} cannot be cast to class {class}");
                    return Err(Trap::raise("java/lang/ClassCastException", message));
                }
            }
            Inst::InstanceOf { dst, object: reg, class } => {
                frame.set(dst, self.is_subtype(self.class_of(object(reg)?), class).into())
            }
            Inst::Throw { exception } => return Err(self.throw(object(exception)?)),
            Inst::MonitorEnter { object: reg } => self.monitors.enter(object(reg)?),
            Inst::MonitorExit { object: reg } => self.monitors.exit(object(reg)?)?,
            // The handlers of the rest give up only on null.
            _ => return Err(Trap::null_pointer()),
        }
        Ok((ip.plus(STEP), frame))
    }

    pub fn link_at(&self, method: &'static Method, pc: Pc, unlinked: &'static Unlinked) -> Result<(), Trap> {
        let Linked { inst, needs } = self.link(method, unlinked)?;
        if let (Insn::Const(constant), Inst::GetStatic { slot, .. }) = (&unlinked.symbol, inst) {
            self.fill_constant(constant, slot)?;
            self.note_linked(method, pc, unlinked, Premise::Filled(slot));
        }
        if let Some(class) = needs {
            self.initialize(class)?;
            self.note_linked(method, pc, unlinked, Premise::Initialized(class));
            if class.initialization.get() == Initialization::Running {
                class.provisional.borrow_mut().push((method, pc, Inst::Unlinked(unlinked)));
            }
        }
        // The initialiser may have run this very instruction.
        if matches!(method.code().inst(pc), Inst::Unlinked(_)) {
            method.code().replace(pc, inst);
        }
        Ok(())
    }

    /// Finds the target of a virtual call, and notes it in the site or in the class's table.
    pub fn learn_receiver(&self, site: &CallSite, class: &'static Class) -> Result<&'static Method, Trap> {
        site.interface.map_or(Ok(()), |interface| class.check_implements(interface))?;
        if let Some(free) = site.receivers.iter().find(|receiver| [0, class.id].contains(&receiver.class_id.get())) {
            let target = class.select_checked(site.method)?;
            free.target.set(Some(target));
            free.class_id.set(class.id);
            return Ok(target);
        }
        let target = self.dispatch(class, site.method)?;
        site.selector.set(site.method.selector.get());
        let mut samples = site.samples.borrow_mut();
        match samples.iter_mut().find(|sample| sample.0 == class.id) {
            Some(sample) => sample.1 += 1,
            None => samples.push((class.id, 1)),
        }
        Ok(target)
    }

    pub fn check_store(&self, array: Ref, value: Ref) -> Result<(), Trap> {
        match self.class_of(array).component {
            Some(component) if !value.is_null() && !self.is_subtype(self.class_of(value), component) => {
                Err(Trap::raise("java/lang/ArrayStoreException", self.class_of(value).to_string()))
            }
            _ => Ok(()),
        }
    }
}

fn check_index(array: Ref, index: u64) -> Result<(), Trap> {
    if index < array.length() as u64 {
        return Ok(());
    }
    let message = format!("Index {} out of bounds for length {}", index as i32, array.length());
    Err(Trap::raise("java/lang/ArrayIndexOutOfBoundsException", message))
}
