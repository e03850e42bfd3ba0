//! Calls from the host into the guest, and back.

use std::{any::type_name, cell::RefCell, marker::PhantomData};

use classfile::descriptor;

use super::{
    Arguments, Error, FromGuest, Guest, IntoGuest, Object, Parameters, Result,
    error::rethrow,
    overloads::{Candidates, candidates, choose, is_open, only, returning},
};
use crate::{
    class::{self, Class},
    heap::Storage,
    machine::CheckedCall,
    runtime::{self, Handle, Runtime, Scope, Tagged, Trap, Value, misuse},
};

/// A method that has been looked up once, for [`Guest::invoke`]. `R` is its result.
pub struct Method<R> {
    method: Tagged<class::Method>,
    result: PhantomData<fn() -> R>,
}

impl<R> Clone for Method<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Method<R> {}

impl<R> Method<R> {
    #[inline(always)]
    fn resolve(self, runtime: &Runtime) -> Result<&'static class::Method, Trap> {
        runtime.host_roots.untag(self.method).map_or_else(|| misuse("the method belongs to another VM"), Ok)
    }
}

/// A call with its arguments, checked once, for [`Guest::repeat`]. `R` is its result.
pub struct Prepared<R>(CheckedCall, PhantomData<fn() -> R>);

impl<R> Clone for Prepared<R> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

/// A class by its name with dots or slashes.
pub(super) fn class_named(runtime: &Runtime, name: &str) -> Result<&'static Class, Trap> {
    let missing = || Trap::raise("java/lang/NoClassDefFoundError", format!("{name} is not on the class path"));
    runtime.linker.find_class(&name.replace('.', "/"))?.ok_or_else(missing)
}

/// Calls the candidate that the receiver, if there is one, and the arguments choose.
fn call_chosen<'s, R: FromGuest>(
    scope: &'s Scope<'_>,
    candidates: &[&'static class::Method],
    receiver: Option<Handle<'s>>,
    arguments: &'s impl Arguments,
) -> Result<R, Trap> {
    let mut values: runtime::Arguments<'s> = receiver.map(Value::from).into_iter().collect();
    arguments.lower_all(scope, &mut values)?;
    R::lift(scope, scope.call(returning::<R>(choose(scope, candidates, &values)?)?, &values)?)
}

fn construct<'s>(scope: &'s Scope<'_>, class: &'static Class, arguments: &impl Arguments) -> Result<Handle<'s>, Trap> {
    if !class.is_instantiable() || class.shape.elements.is_some() {
        return misuse(format!("{class} cannot be made with a constructor"));
    }
    let constructors: Candidates =
        class.methods_named("<init>").iter().copied().filter(|method| is_open(method)).collect();
    if constructors.is_empty() {
        return misuse(format!("{class} has no constructor that the host may call"));
    }
    scope.initialize(class)?;
    let object = scope.new_object(class)?;
    call_chosen::<()>(scope, &constructors, Some(object), arguments).map(|()| object)
}

/// The native method that a function from `P` to `R` fits.
fn find_native<P: Parameters, R: IntoGuest>(class: &'static Class, name: &str) -> Result<&'static class::Method, Trap> {
    let mut found = candidates(class, name, |method| method.is_native() && !method.owner.is_core(), "native method")?;
    let declared = found[0];
    found.retain(|method| {
        let receiver = (!method.is_static()).then_some("L");
        let result = Some(descriptor::result(&method.descriptor)).filter(|&result| result != "V");
        P::fit(&receiver.into_iter().chain(descriptor::parameters(&method.descriptor)).collect::<Vec<_>>())
            && result.map(Storage::of) == R::STORAGE
    });
    if found.is_empty() {
        let (parameters, result) = (type_name::<P>(), type_name::<R>());
        let receiver = if declared.is_static() { "" } else { ", whose first parameter is the receiver" };
        return misuse(format!("a function from {parameters} to {result} does not fit {declared}{receiver}"));
    }
    only(&found)
}

/// Classes are named as `Class.getName` does, such as `chips.Cpu$Flags`. Among overloads, the types of the arguments
/// choose. A method's name may end in its descriptor to say which is meant: `"write(II)V"`.
impl Guest {
    /// Makes an object with a constructor.
    pub fn new_object(&mut self, class: &str, arguments: impl Arguments) -> Result<Object> {
        self.enter(|_, scope| Ok(Object::of(scope, construct(scope, class_named(scope, class)?, &arguments)?)))
    }

    /// Calls a method of an object.
    pub fn call<R: FromGuest>(&mut self, receiver: &Object, name: &str, arguments: impl Arguments) -> Result<R> {
        self.enter(|_, scope| {
            let receiver = receiver.handle(scope)?;
            let candidates = candidates(receiver.class(), name, |method| !method.is_static(), "instance method")?;
            call_chosen(scope, &candidates, Some(receiver), &arguments)
        })
    }

    /// Calls a static method.
    pub fn call_static<R: FromGuest>(&mut self, class: &str, name: &str, arguments: impl Arguments) -> Result<R> {
        self.enter(|_, scope| {
            let candidates = candidates(class_named(scope, class)?, name, class::Method::is_static, "static method")?;
            call_chosen(scope, &candidates, None, &arguments)
        })
    }

    /// Looks a method up, for calls that cost nanoseconds.
    pub fn method<R: FromGuest>(&mut self, class: &str, name: &str) -> Result<Method<R>> {
        self.enter(|_, scope| {
            let method = returning::<R>(only(&candidates(class_named(scope, class)?, name, |_| true, "method")?)?)?;
            Ok(Method { method: scope.host_roots.tag(method), result: PhantomData })
        })
    }

    /// Calls a method that has been looked up. An instance method takes its receiver as the first argument.
    #[inline]
    pub fn invoke<R: FromGuest>(&mut self, method: Method<R>, arguments: impl Arguments) -> Result<R> {
        self.enter(|machine, scope| {
            let (method, mut values) = (method.resolve(scope)?, runtime::Arguments::new());
            arguments.lower_all(scope, &mut values)?;
            R::lift(scope, scope.call_on(machine, method, &values)?)
        })
    }

    /// Checks a call once. A string or array that is made for an argument is then the same in every call.
    pub fn prepare<R: FromGuest>(&mut self, method: Method<R>, arguments: impl Arguments) -> Result<Prepared<R>> {
        self.enter(|machine, scope| {
            let (method, mut values) = (method.resolve(scope)?, runtime::Arguments::new());
            arguments.lower_all(scope, &mut values)?;
            Ok(Prepared(machine.check_call(method, &values)?, PhantomData))
        })
    }

    /// Makes a prepared call. This is the quickest way into the guest.
    #[inline]
    pub fn repeat<R: FromGuest>(&mut self, call: &Prepared<R>) -> Result<R> {
        self.enter(|machine, scope| R::lift(scope, machine.repeat(scope, &call.0)?))
    }

    /// Runs a class's `main` method, of any form that Java 25 launches.
    pub fn run_main(&mut self, class: &str, arguments: &[&str]) -> Result<()> {
        const WITH_ARGUMENTS: &str = "([Ljava/lang/String;)V";
        self.enter(|_, scope| {
            let class = class_named(scope, class)?;
            let find = |descriptor| class.find_method("main", descriptor).filter(|main| !main.is_private());
            let Some(main) = find(WITH_ARGUMENTS).or_else(|| find("()V")) else {
                return misuse(format!("{class} has no main method: declare `public static void main(String[] args)`"));
            };
            scope.initialize(class)?;
            let mut values = runtime::Arguments::new();
            if !main.is_static() {
                values.push(construct(scope, class, &())?.into());
            }
            if main.descriptor == WITH_ARGUMENTS {
                let (strings, count) = (scope.linker.array_of(scope.linker.known().string)?, arguments.len() as i32);
                values.push(
                    scope.new_references(strings, count, |scope, index| scope.new_string(arguments[index]))?.into(),
                );
            }
            scope.call(main, &values).map(drop)
        })
    }

    /// Makes `function` the code of a `native` method. Its parameters are a tuple, which for an instance method starts
    /// with the receiver.
    ///
    /// An error that it returns is thrown in the guest: see [`Error::throw`](crate::Error::throw). A panic unwinds the
    /// guest, and goes on in the host's call.
    pub fn register<P: Parameters, R: IntoGuest>(
        &mut self,
        class: &str,
        name: &str,
        function: impl FnMut(&mut Guest, P) -> Result<R> + Send + 'static,
    ) -> Result<()> {
        let (function, method) = (RefCell::new(function), format!("{class}.{name}"));
        self.register_reentrant(class, name, move |guest, parameters| match function.try_borrow_mut() {
            Ok(mut function) => function(guest, parameters),
            Err(_) => Err(Error::Usage(format!(
                "{method} was called again while it was running: use register_reentrant to allow that"
            ))),
        })
    }

    /// Like [`Guest::register`], for a function that the guest may call again while it is calling back. What it changes
    /// belongs in a [state](Guest::insert_state).
    pub fn register_reentrant<P: Parameters, R: IntoGuest>(
        &mut self,
        class: &str,
        name: &str,
        function: impl Fn(&mut Guest, P) -> Result<R> + Send + 'static,
    ) -> Result<()> {
        let method = self.enter(|_, scope| find_native::<P, R>(class_named(scope, class)?, name))?;
        let closure = self.closure(move |guest, call| {
            let result = function(guest, P::lift_all(call)?).map_err(|error| rethrow(call.scope, error))?;
            Ok(call.scope.keep(result.lower(call.scope)?))
        });
        self.enter(|_, scope| scope.register(method, closure))
    }
}
