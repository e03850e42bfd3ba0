//! Class initialisation (JVMS 5.5), for one thread.

use classfile::Constant;

use super::{Machine, Trap, throw::THROWABLE};
use crate::{
    ir::Word,
    link::{Class, Initialization, STRING},
};

impl Machine {
    #[inline]
    pub fn initialize(&self, class: &'static Class) -> Result<(), Trap> {
        match class.initialization.get() {
            Initialization::Running | Initialization::Done => Ok(()),
            Initialization::NotStarted => self.run_initializer(class),
            Initialization::Failed => {
                Err(Trap::raise("java/lang/NoClassDefFoundError", format!("Could not initialize class {class}")))
            }
        }
    }

    fn run_initializer(&self, class: &'static Class) -> Result<(), Trap> {
        self.check_stack()?;
        self.history.note_initialization();
        class.initialization.set(Initialization::Running);
        let result = self.set_constants(class).and_then(|()| self.initialize_supertypes(class)).and_then(|()| {
            let Some(initializer) = class.declared_method("<clinit>", "()V") else { return Ok(()) };
            self.invoke(initializer, &[]).map(drop).map_err(|trap| self.wrap(trap))
        });
        class.initialization.set(match result {
            Ok(()) => Initialization::Done,
            // That is no fault of the class, so its next use starts over.
            Err(Trap::Stopped | Trap::Panic(_)) => Initialization::NotStarted,
            Err(_) => Initialization::Failed,
        });
        let provisional = class.provisional.take();
        if result.is_err() && !provisional.is_empty() {
            self.discard_all_code();
            provisional.into_iter().for_each(|(method, pc, inst)| method.code().replace(pc, inst));
        }
        result
    }

    fn set_constants(&self, class: &'static Class) -> Result<(), Trap> {
        let Some(file) = &class.file else { return Ok(()) };
        for (field, declared) in class.fields.iter().zip(&file.fields).filter(|(field, _)| field.is_static()) {
            let malformed = || {
                Trap::raise(
                    "java/lang/ClassFormatError",
                    format!("{class}.{} has a constant of another type", field.name),
                )
            };
            let Some(constant) = file.constant_value(declared).map_err(|_| malformed())? else { continue };
            let word = match &constant {
                _ if constant.kind() != field.storage.kind() => return Err(malformed()),
                Constant::Int(value) => value.word(),
                Constant::Long(value) => value.word(),
                &Constant::Float(bits) => bits.into(),
                &Constant::Double(bits) => bits,
                Constant::String(text) if classfile::descriptor::class_name(&field.descriptor) == STRING => {
                    let slot = self.interned_slot(&text.to_utf16())?;
                    self.fill_constant(&constant, slot)?;
                    slot.read()
                }
                _ => return Err(malformed()),
            };
            field.storage.store(crate::memory::Addr(field.place), word);
        }
        Ok(())
    }

    fn initialize_supertypes(&self, class: &'static Class) -> Result<(), Trap> {
        if class.is_interface() {
            return Ok(());
        }
        let has_defaults =
            |interface: &&Class| interface.methods().iter().any(|method| !method.is_abstract() && !method.is_static());
        let interfaces = class.all_interfaces.iter().copied().filter(has_defaults);
        class.superclass.into_iter().chain(interfaces).try_for_each(|supertype| self.initialize(supertype))
    }

    /// Wraps any exception but an `Error`.
    fn wrap(&self, trap: Trap) -> Trap {
        let wrapped = || {
            let mut cause = self.exception.get();
            if self.class_of(cause).extends(self.load("java/lang/Error")?) {
                return Ok(cause);
            }
            let error =
                self.keeping(&mut cause, || self.new_exception("java/lang/ExceptionInInitializerError", None))?;
            self.heap.store(self.field_of(error, THROWABLE, "cause")?, cause);
            Ok(error)
        };
        match trap {
            Trap::Thrown => wrapped().map_or_else(|trap| trap, |error| self.throw(error)),
            other => other,
        }
    }
}
