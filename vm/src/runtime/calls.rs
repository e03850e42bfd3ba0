//! Calls of guest methods from safe code.
#![expect(unsafe_code)]

use arrayvec::ArrayVec;
use classfile::descriptor;

use super::{Declared, Runtime, Scope, Trap, Value, misuse};
use crate::{class::Method, heap::Storage, ir::Pc};

/// Room for a receiver and the longest tuple of the API.
pub(crate) type Arguments<'s> = ArrayVec<Value<'s>, 13>;

/// What runs guest code: the tiers, as the runtime sees them.
pub(crate) trait Engine {
    /// Runs this very method, and gives its result as a register holds it. The arguments must fit it.
    unsafe fn invoke(&self, method: &'static Method, arguments: &[Value<'_>]) -> Result<u64, Trap>;

    /// An instruction has been linked, or unlinked again.
    fn on_replaced(&self, method: &'static Method, pc: Pc);

    /// Some classes may have been initialised anew, and so have other constants than before a restore.
    fn on_initialized(&self);

    /// Compiled code may have taken something for granted that no longer holds.
    fn discard_code(&self);
}

impl Runtime {
    /// The types of the arguments, the receiver included.
    #[inline]
    pub fn signature(&self, method: &'static Method) -> Result<&'static [Declared], Trap> {
        match self.signatures.get(method) {
            Some(known) => Ok(known),
            None => self.find_signature(method),
        }
    }

    #[cold]
    fn find_signature(&self, method: &'static Method) -> Result<&'static [Declared], Trap> {
        let receiver = (!method.is_static()).then_some(Ok(Declared::Reference(method.owner)));
        let parameters = descriptor::parameters(&method.descriptor).map(|parameter| self.declared(parameter));
        let signature: Box<[_]> = receiver.into_iter().chain(parameters).collect::<Result<_, _>>()?;
        Ok(self.signatures.insert(method, self.linker.arena.keep(signature)))
    }

    #[inline(always)]
    pub fn takes(&self, method: &'static Method, arguments: &[Value<'_>]) -> Result<bool, Trap> {
        Ok(method.parameters.len() == arguments.len()
            && self.signature(method)?.iter().zip(arguments).all(|(&declared, &value)| self.accepts(declared, value)))
    }

    /// The error for arguments that none of the methods takes.
    #[cold]
    pub fn mismatch<T>(&self, candidates: &[&Method], arguments: &[Value<'_>]) -> Result<T, Trap> {
        let given: Vec<_> = arguments.iter().map(ToString::to_string).collect();
        let names: Vec<_> = candidates.iter().map(ToString::to_string).collect();
        let receiver = if candidates[0].is_static() { "" } else { "receiver and " };
        misuse(format!("the {receiver}arguments ({}) do not fit {}", given.join(", "), names.join(" or ")))
    }

    /// Checks the arguments, and initialises the class or dispatches. They fit the method that this gives.
    #[inline(always)]
    pub fn target(&self, method: &'static Method, arguments: &[Value<'_>]) -> Result<&'static Method, Trap> {
        if !self.takes(method, arguments)? {
            return self.mismatch(&[method], arguments);
        }
        if method.is_static() {
            return self.initialize(method.owner).map(|()| method);
        }
        let receiver = arguments[0].object().ok_or_else(Trap::null_pointer)?;
        if method.is_final() || method.name == "<init>" {
            return Ok(method);
        }
        Ok(self.linker.dispatch(receiver.class(), method)?)
    }
}

impl Scope<'_> {
    /// Calls a method as Java code would.
    pub fn call(&self, method: &'static Method, arguments: &[Value<'_>]) -> Result<Value<'_>, Trap> {
        self.call_on(self.engine(), method, arguments)
    }

    /// The same without an indirect call, for those who know the type of this runtime's engine.
    #[inline(always)]
    pub fn call_on<E: Engine + ?Sized>(
        &self,
        engine: &E,
        method: &'static Method,
        arguments: &[Value<'_>],
    ) -> Result<Value<'_>, Trap> {
        let target = self.target(method, arguments)?;
        // SAFETY: the arguments fit, and nothing allocates before the result is held.
        unsafe { Ok(self.value(target.result.map(Storage::from), engine.invoke(target, arguments)?)) }
    }
}
