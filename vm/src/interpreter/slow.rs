//! The general path of the instructions whose handlers can give up.

use super::{Frame, Interpreter, Ip, driver::Next};
use crate::{
    heap::Ref,
    ir::{Inst, Operand, Reg},
    runtime::{Handle, Trap},
};

impl Interpreter {
    /// Gives the place to go on at, which is the same instruction if it has only been made ready.
    pub(super) unsafe fn execute(&self, ip: Ip, frame: Frame) -> Next {
        let (routine, scope) = (frame.routine(), self.runtime.scope());
        let pc = routine.pc_of(ip);
        let value = |operand| match operand {
            Operand::Reg(reg) => frame.get(reg),
            Operand::Imm(word) => word,
        };
        let object = |reg: Reg| scope.handle_of_root(frame.slot(reg)).ok_or_else(Trap::null_pointer);
        let give = |dst, object: Handle<'_>| frame.set(dst, object.raw().0);
        match routine.code().inst(pc) {
            Inst::Unlinked(_) => return scope.link_at(routine.method, pc).map(|_| (ip, frame)),
            Inst::Call(site) => {
                self.learn_receiver(site, object(site.arguments[0].1.reg())?.class())?;
                return Ok((ip, frame));
            }
            Inst::Binary { .. } => return Err(Trap::division_by_zero()),
            Inst::Load { array, index, .. } => check_index(object(array)?, value(index))?,
            Inst::Store { array, index, value: stored, .. } => {
                check_index(object(array)?, frame.get(index))?;
                // Only a reference comes this far.
                scope.set_element(object(array)?, frame.get(index) as usize, scope.hold(Ref(value(stored))))?;
            }
            Inst::GetClass { dst, object: reg } => give(dst, scope.mirror(object(reg)?.class())?),
            Inst::New { dst, class } => give(dst, scope.new_object(class)?),
            Inst::NewArray { dst, class, length } => give(dst, scope.new_array(class, frame.get(length) as i32)?),
            Inst::NewArrays { dst, class, lengths } => {
                let lengths: Vec<_> = lengths.iter().map(|length| value(length.1) as i32).collect();
                give(dst, scope.new_arrays(class, &lengths)?);
            }
            Inst::CheckCast { object: reg, class } => {
                if !scope.is_instance(object(reg)?, class) {
                    return Err(Trap::failed_cast(object(reg)?.class(), class));
                }
            }
            Inst::InstanceOf { dst, object: reg, class } => {
                frame.set(dst, scope.is_instance(object(reg)?, class).into())
            }
            Inst::Throw { exception } => return Err(scope.throw_raw(object(exception)?.raw())),
            Inst::MonitorEnter { object: reg } => scope.monitors.enter(object(reg)?.raw()),
            Inst::MonitorExit { object: reg } => scope.monitors.exit(object(reg)?.raw())?,
            // The handlers of the rest give up only on null.
            _ => return Err(Trap::null_pointer()),
        }
        Ok((ip.skip(1), frame))
    }
}

fn check_index(array: Handle<'_>, index: u64) -> Result<(), Trap> {
    if index < array.length() as u64 {
        return Ok(());
    }
    Err(Trap::out_of_bounds(index as i32, array.length()))
}
