//! Native methods: how they are defined, bound and called.
#![expect(unsafe_code)]

use std::{
    cell::RefCell,
    panic::{AssertUnwindSafe, catch_unwind},
    rc::Rc,
};

use classfile::{Kind, descriptor};

use super::{Declared, Env, Handle, Runtime, Scope, Trap, Value, misuse};
use crate::{
    class::Method,
    ir::{Intrinsic, Word},
    memory::Addr,
};

pub(crate) type Outcome<'s> = Result<Value<'s>, Trap>;

/// A native method of the core library: all that any layer knows of it.
pub(crate) struct Native {
    pub name: &'static str,
    pub descriptor: &'static str,
    pub body: Body,
    pub shortcut: Option<Shortcut>,
}

#[derive(Clone, Copy)]
pub(crate) enum Body {
    /// The linker puts this in place of each call.
    Instruction(Intrinsic),
    /// This and the next two are pure functions, which compiled code calls directly.
    Unary(extern "C" fn(f64) -> f64),
    Binary(extern "C" fn(f64, f64) -> f64),
    Ternary(extern "C" fn(f64, f64, f64) -> f64),
    /// It works on numbers, text and primitive arrays, which it may borrow in place.
    Leaf(for<'s> fn(&mut Env<'s>) -> Outcome<'s>),
    /// It works on the VM itself.
    General(for<'s> fn(&Call<'s>) -> Outcome<'s>),
}

/// Names a native method that the compiler can often do without calling it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shortcut {
    ArrayCopy,
    Clone,
    CopyChars,
    IdentityHash,
    IsAssignable,
    IsCore,
    IsInstance,
    IsPrimitive,
    LoadWord,
    NewArray,
    Power,
    StoreWord,
}

/// A native method of the host.
pub(crate) type Closure = Rc<dyn for<'s> Fn(&Call<'s>) -> Outcome<'s>>;

#[derive(Clone)]
enum Implementation {
    Library(Body),
    Host(Closure),
}

pub(super) struct Binding {
    implementation: RefCell<Implementation>,
    result: Declared,
}

/// A call of a native method. Arguments go by position, and the receiver is the first.
pub(crate) struct Call<'s> {
    pub scope: &'s Scope<'s>,
    kinds: &'static [Kind],
    /// The first of their words. The references among those are roots.
    arguments: Addr,
}

impl<'s> Call<'s> {
    #[inline]
    pub fn argument(&self, index: usize) -> Value<'s> {
        let (kind, place) = (self.kinds[index], self.arguments.plus(index * size_of::<u64>()));
        // SAFETY: the argument is there, and is of this kind.
        unsafe {
            match kind {
                Kind::Reference => Value::Reference(self.scope.handle_of_root(place)),
                kind => Value::Primitive(kind.into(), place.read()),
            }
        }
    }

    #[inline]
    pub fn get<T: Word>(&self, index: usize) -> T {
        T::from_word(self.argument(index).word())
    }

    /// Throws for null.
    #[inline]
    pub fn object(&self, index: usize) -> Result<Handle<'s>, Trap> {
        self.argument(index).object().ok_or_else(Trap::null_pointer)
    }
}

impl Runtime {
    /// Whether the method runs as Rust code.
    pub fn is_foreign(&self, method: &Method) -> bool {
        method.is_native() && self.linker.intrinsic(method).is_none()
    }

    /// Makes a closure of the host the code of a native method.
    pub fn register(&self, method: &'static Method, closure: Closure) -> Result<(), Trap> {
        let implementation = Implementation::Host(closure);
        // The old closure is dropped after the borrow has ended.
        self.bind(method, implementation.clone())?.implementation.replace(implementation);
        Ok(())
    }

    fn bind(&self, method: &'static Method, implementation: Implementation) -> Result<&'static Binding, Trap> {
        let result = self.declared(descriptor::result(&method.descriptor))?;
        let binding = || self.linker.arena.keep(Binding { implementation: implementation.into(), result });
        Ok(self.bindings.get_or_insert_with(method, binding))
    }

    #[cold]
    fn bind_to_library(&self, method: &'static Method) -> Result<&'static Binding, Trap> {
        let Some(native) = (self.library)(method) else {
            let message = match method.owner.is_core() {
                true => format!("{method} is native, and the embedded VM does not have it"),
                false => format!("{method} is native, and the host has not registered it"),
            };
            return Err(Trap::raise("java/lang/UnsatisfiedLinkError", message));
        };
        self.bind(method, Implementation::Library(native.body))
    }

    /// Gives the result as a register holds it. The method's arguments must be at `arguments`, a word each, and the
    /// references among them must be roots.
    pub unsafe fn call_native(&self, method: &'static Method, arguments: Addr) -> Result<u64, Trap> {
        let binding = self.bindings.get(method).map_or_else(|| self.bind_to_library(method), Ok)?;
        let implementation = binding.implementation.borrow().clone();
        let run = || {
            let scope = self.scope();
            let call = Call { scope: &scope, kinds: &method.parameters, arguments };
            let result = implementation.run(&call)?;
            if !self.accepts(binding.result, result) {
                return misuse(format!("{method} cannot return a {result}"));
            }
            Ok(result.word())
        };
        // The host's closures and streams may panic, and compiled frames cannot be unwound. A whole `Result` would pass
        // through memory in pieces, which stalls the processor.
        let mut failure = None;
        let word = catch_unwind(AssertUnwindSafe(|| run().map_err(|trap| failure = Some(trap)).unwrap_or(0)));
        let word = word.map_err(|payload| Trap::Panic(Box::new(payload)))?;
        failure.map_or(Ok(word), Err)
    }
}

impl Implementation {
    #[inline(always)]
    fn run<'s>(&self, call: &'s Call<'s>) -> Outcome<'s> {
        match self {
            Self::Library(Body::Instruction(_)) => unreachable!("an intrinsic has code"),
            Self::Library(Body::Unary(function)) => Ok(function(call.get(0)).into()),
            Self::Library(Body::Binary(function)) => Ok(function(call.get(0), call.get(1)).into()),
            Self::Library(Body::Ternary(function)) => Ok(function(call.get(0), call.get(1), call.get(2)).into()),
            Self::Library(Body::Leaf(function)) => function(&mut Env::new(call)),
            Self::Library(Body::General(function)) => function(call),
            Self::Host(closure) => closure(call),
        }
    }
}
