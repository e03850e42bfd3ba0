//! Class initialisation (JVMS 5.5), for one thread.

use std::{
    cell::{Cell, RefCell},
    sync::Arc,
};

use classfile::{Constant, descriptor};

use super::{Handle, Room, Runtime, THROWABLE, Trap, Value, relink::Site};
use crate::{
    class::{Class, STRING},
    ir::Word,
};

const WRAPPER: &str = "java/lang/ExceptionInInitializerError";

/// Compiled code compares these as numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub(super) enum Initialization {
    #[default]
    NotStarted,
    Failed,
    Running,
    Done,
}

/// What an initialiser has thrown.
pub(super) struct Failure {
    description: String,
    backtrace: Vec<i32>,
}

/// How far a class is.
#[derive(Default)]
pub(super) struct Progress {
    pub state: Cell<Initialization>,
    pub failure: RefCell<Option<Arc<Failure>>>,
    /// The instructions that were linked while the initialiser ran. A failure unlinks them.
    pub provisional: RefCell<Vec<Site>>,
}

impl Runtime {
    #[inline]
    pub(super) fn progress(&self, class: &Class) -> &'static Progress {
        self.initializations.get_or_insert_with(class, || self.linker.arena.keep(Progress::default()))
    }

    pub fn is_initialized(&self, class: &Class) -> bool {
        self.progress(class).state.get() == Initialization::Done
    }

    #[inline]
    pub fn initialize(&self, class: &'static Class) -> Result<(), Trap> {
        match self.progress(class).state.get() {
            Initialization::Running | Initialization::Done => Ok(()),
            Initialization::NotStarted => self.run_initializer(class),
            Initialization::Failed => Err(self.refuse_failed(class).unwrap_or_else(|trap| trap)),
        }
    }

    /// As on HotSpot, its cause describes the first failure, which somebody may have swallowed.
    #[cold]
    fn refuse_failed(&self, class: &Class) -> Result<Trap, Trap> {
        let (scope, message) = (self.scope(), format!("Could not initialize class {class}"));
        let error = scope.new_exception("java/lang/NoClassDefFoundError", Some(&message))?;
        if let Some(failure) = self.progress(class).failure.borrow().clone() {
            let cause = scope.new_exception(WRAPPER, Some(&failure.description))?;
            let backtrace = scope.new_filled(self.linker.load("[I")?, &failure.backtrace, Room::Reserve)?;
            scope.set(Some(cause), self.core_field(THROWABLE, "backtrace")?, backtrace.into())?;
            scope.set(Some(error), self.core_field(THROWABLE, "cause")?, cause.into())?;
        }
        Ok(self.throw(error))
    }

    /// Notes the exception as the class's first failure, and throws it on.
    fn note_failure(&self, class: &Class, trap: Trap) -> Trap {
        let (trap, scope) = (self.materialize(trap), self.scope());
        let Some(thrown) = matches!(trap, Trap::Thrown).then(|| scope.take_exception()).flatten() else { return trap };
        let field = |name| scope.get(Some(thrown), self.core_field(THROWABLE, name).ok()?).ok()?.object();
        let message = field("detailMessage").map(|text| format!(": {}", text.text())).unwrap_or_default();
        let failure = Failure {
            description: format!("Exception {}{message} [in thread \"main\"]", thrown.class()),
            backtrace: field("backtrace").map(Handle::to_vec).unwrap_or_default(),
        };
        self.progress(class).failure.replace(Some(failure.into()));
        self.throw(thrown)
    }

    fn run_initializer(&self, class: &'static Class) -> Result<(), Trap> {
        self.check_stack()?;
        let progress = self.progress(class);
        progress.state.set(Initialization::Running);
        let prepared = self.set_constants(class).and_then(|()| self.initialize_supertypes(class));
        let result = prepared.map_err(|trap| self.note_failure(class, trap)).and_then(|()| {
            let Some(initializer) = class.declared_method("<clinit>", "()V") else { return Ok(()) };
            self.scope().call(initializer, &[]).map(drop).map_err(|trap| self.wrap(self.note_failure(class, trap)))
        });
        progress.state.set(match result {
            Ok(()) => Initialization::Done,
            // That is no fault of the class, so its next use starts over.
            Err(Trap::Stopped | Trap::Panic(_)) => Initialization::NotStarted,
            Err(_) => Initialization::Failed,
        });
        self.engine().on_initialized();
        let provisional = progress.provisional.take();
        if result.is_err() && !provisional.is_empty() {
            self.engine().discard_code();
            provisional.into_iter().for_each(|site| self.unlink(site));
        }
        result
    }

    fn set_constants(&self, class: &'static Class) -> Result<(), Trap> {
        let Some(file) = &class.file else { return Ok(()) };
        for (field, declared) in class.fields().zip(&file.fields).filter(|(field, _)| field.is_static()) {
            let malformed = || {
                let message = format!("{class}.{} has a constant of another type", field.name);
                Trap::raise("java/lang/ClassFormatError", message)
            };
            let Some(constant) = file.constant_value(declared).map_err(|_| malformed())? else { continue };
            let (scope, number) = (self.scope(), |word| Value::Primitive(field.storage, word));
            let value = match &constant {
                _ if constant.kind() != field.storage.kind() => return Err(malformed()),
                Constant::Int(value) => number(value.word()),
                Constant::Long(value) => number(value.word()),
                &Constant::Float(bits) => number(bits.into()),
                &Constant::Double(bits) => number(bits),
                Constant::String(text) if descriptor::class_name(&field.descriptor) == STRING => {
                    scope.string_constant(&text.to_utf16())?.into()
                }
                _ => return Err(malformed()),
            };
            scope.set(None, field, value)?;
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
        let scope = self.scope();
        let Some(cause) = matches!(trap, Trap::Thrown).then(|| scope.take_exception()).flatten() else { return trap };
        let wrapped = || {
            if self.is_instance(cause, self.linker.load("java/lang/Error")?) {
                return Ok(cause);
            }
            let error = scope.new_exception(WRAPPER, None)?;
            scope.set(Some(error), self.core_field(THROWABLE, "cause")?, cause.into())?;
            Ok(error)
        };
        wrapped().map_or_else(|trap| trap, |error| self.throw(error))
    }
}
