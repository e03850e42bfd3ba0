//! Calls from the host into the guest, and back.

use std::{cell::RefCell, marker::PhantomData, rc::Rc};

use classfile::{MethodAccessFlags, descriptor};

use super::{
    Arguments, Declared, FromGuest, Guest, IntoGuest, Object, Parameters, Result,
    error::{Fault, usage},
    value::{Values, type_of},
};
use crate::{
    heap::{Ref, Storage},
    link::{self, Class},
    memory::Addr,
    native::Implementation,
    runtime::{Machine, Trap},
};

/// A method that has been looked up once, for [`Guest::invoke`]. `R` is its result.
pub struct Method<R> {
    machine: u64,
    method: Addr,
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
    fn resolve(self, machine: &Machine) -> Result<&'static link::Method, Fault> {
        if self.machine == machine.handles.machine {
            Ok(self.method.get())
        } else {
            usage("the method belongs to another VM")
        }
    }
}

/// A call with its arguments, checked once, for [`Guest::repeat`]. `R` is its result.
pub struct Prepared<R> {
    method: Method<R>,
    /// Each is a handle, or else the word of a primitive or of null.
    arguments: Box<[(Option<Object>, u64)]>,
}

impl<R> Clone for Prepared<R> {
    fn clone(&self) -> Self {
        Self { method: self.method, arguments: self.arguments.clone() }
    }
}

type Candidates = Vec<&'static link::Method>;

impl Machine {
    /// A class by its name with dots or slashes.
    pub(super) fn class_named(&self, name: &str) -> Result<&'static Class, Trap> {
        let missing = || Trap::raise("java/lang/NoClassDefFoundError", format!("{name} is not on the class path"));
        self.find_class(&name.replace('.', "/"))?.ok_or_else(missing)
    }

    /// The types of the arguments, the receiver included.
    #[inline]
    fn declared(&self, method: &'static link::Method) -> Result<&'static [Declared], Trap> {
        if let Some(declared) = method.declared.get() {
            return Ok(declared);
        }
        let receiver =
            (!method.is_static()).then_some(Ok(Declared { storage: Storage::Reference, class: Some(method.owner) }));
        let parameters = descriptor::parameters(&method.descriptor).map(|parameter| Declared::of(self, parameter));
        let declared = receiver.into_iter().chain(parameters).collect::<Result<_, _>>()?;
        Ok(method.declared.get_or_init(|| declared))
    }

    #[inline(always)]
    fn accepts(&self, method: &'static link::Method, values: &Values) -> Result<bool, Trap> {
        Ok(method.parameters.len() == values.words().len()
            && self.declared(method)?.iter().zip(values.iter()).all(|(declared, value)| declared.accepts(self, value)))
    }

    /// The most specific of the candidates that takes the values.
    fn choose(&self, candidates: Candidates, values: &Values) -> Result<&'static link::Method, Fault> {
        let mut fitting = Vec::new();
        for &candidate in &candidates {
            if self.accepts(candidate, values)? {
                fitting.push((candidate, self.declared(candidate)?));
            }
        }
        let narrower = |a: &Declared, b: &Declared| a.class.zip(b.class).is_none_or(|(a, b)| a.extends(b));
        let beats = |method: &link::Method, a: &[Declared], b: &[Declared]| {
            a.iter().zip(b).skip(usize::from(!method.is_static())).all(|(a, b)| narrower(a, b))
        };
        match fitting.iter().find(|(method, mine)| fitting.iter().all(|(_, other)| beats(method, mine, other))) {
            Some(best) => Ok(best.0),
            None if fitting.is_empty() => self.mismatch(&candidates, values),
            None => ambiguous(&fitting.iter().map(|fit| fit.0).collect::<Vec<_>>()),
        }
    }

    #[cold]
    fn mismatch<T>(&self, candidates: &[&link::Method], values: &Values) -> Result<T, Fault> {
        let given: Vec<_> = values.iter().map(|value| type_of(self, value)).collect();
        let names: Vec<_> = candidates.iter().map(ToString::to_string).collect();
        let receiver = if candidates[0].is_static() { "" } else { "receiver and " };
        usage(format!("the {receiver}arguments ({}) do not fit {}", given.join(", "), names.join(" or ")))
    }

    /// The values of a call of a method that has been looked up.
    #[inline(always)]
    fn checked<R>(
        &self,
        method: Method<R>,
        arguments: &impl Arguments,
        values: &mut Values,
    ) -> Result<&'static link::Method, Fault> {
        let method = method.resolve(self)?;
        arguments.lower_all(self, values)?;
        if self.accepts(method, values)? { Ok(method) } else { self.mismatch(&[method], values) }
    }

    /// Initialises the class or dispatches, and gives the method to run. The values fit the method.
    #[inline(always)]
    fn target(&self, method: &'static link::Method, values: &mut Values) -> Result<&'static link::Method, Trap> {
        if method.is_static() {
            if method.owner.initialization.get() != link::Initialization::Done {
                values.keeping(self, || self.initialize(method.owner))?;
            }
        } else if values.words()[0] == 0 {
            return Err(Trap::null_pointer());
        } else if !method.is_final() {
            return self.dispatch(self.class_of(Ref(values.words()[0])), method);
        }
        Ok(method)
    }

    #[inline(always)]
    fn call_checked<R: FromGuest>(&self, method: &'static link::Method, values: &mut Values) -> Result<R, Fault> {
        R::lift(self, self.invoke(self.target(method, values)?, values.words())?)
    }

    fn construct(&self, class: &'static Class, arguments: &impl Arguments) -> Result<Ref, Fault> {
        if !class.is_instantiable() || class.shape.elements.is_some() {
            return usage(format!("{class} cannot be made with a constructor"));
        }
        let constructors: Candidates =
            class.methods_named("<init>").iter().copied().filter(|method| is_open(method)).collect();
        if constructors.is_empty() {
            return usage(format!("{class} has no constructor that the host may call"));
        }
        self.initialize(class)?;
        let mut values = Values::new();
        values.push_lowered((Storage::Reference, self.new_object(class)?.0));
        arguments.lower_all(self, &mut values)?;
        let (constructor, mut object) = (self.choose(constructors, &values)?, Ref(values.words()[0]));
        self.keeping(&mut object, || self.invoke(constructor, values.words()))?;
        Ok(object)
    }
}

/// The host may call any method of its own classes. The core library's inner ones could break the heap.
fn is_open(method: &link::Method) -> bool {
    !method.owner.is_core() || method.access.contains(MethodAccessFlags::PUBLIC)
}

/// The methods that `class` declares or inherits. `name` may end in a descriptor.
fn candidates(
    class: &'static Class,
    name: &str,
    wanted: impl Fn(&link::Method) -> bool,
    what: &str,
) -> Result<Candidates, Fault> {
    let (simple, descriptor) = name.split_at(name.find('(').unwrap_or(name.len()));
    let mut found = Candidates::new();
    let classes = class.lineage().chain(class.all_interfaces.iter().copied());
    for &method in classes.flat_map(|class| class.methods_named(simple)) {
        let same_parameters = |other: &&link::Method| {
            descriptor::parameters(&other.descriptor).eq(descriptor::parameters(&method.descriptor))
        };
        let is_match = if descriptor.is_empty() {
            !method.access.contains(MethodAccessFlags::BRIDGE)
        } else {
            method.descriptor == descriptor
        };
        if is_match
            && !simple.starts_with('<')
            && is_open(method)
            && wanted(method)
            && !found.iter().any(same_parameters)
        {
            found.push(method);
        }
    }
    if found.is_empty() { usage(format!("{class} has no {what} {name}")) } else { Ok(found) }
}

fn ambiguous<T>(candidates: &[&link::Method]) -> Result<T, Fault> {
    let names: Vec<_> = candidates.iter().map(|method| format!("\"{}{}\"", method.name, method.descriptor)).collect();
    usage(format!("the method of {} is ambiguous: name it as {}", candidates[0].owner, names.join(" or ")))
}

fn only(candidates: &[&'static link::Method]) -> Result<&'static link::Method, Fault> {
    if let [method] = candidates { Ok(method) } else { ambiguous(candidates) }
}

fn returning<R: FromGuest>(method: &'static link::Method) -> Result<&'static link::Method, Fault> {
    if R::fits(descriptor::result(&method.descriptor)) {
        return Ok(method);
    }
    usage(format!("the result of {method} is not a {}", std::any::type_name::<R>()))
}

/// Classes are named as `Class.getName` does, such as `chips.Cpu$Flags`. Among overloads, the types of the arguments
/// choose. A method's name may end in its descriptor to say which is meant: `"write(II)V"`.
impl Guest {
    /// Makes an object with a constructor.
    pub fn new_object(&mut self, class: &str, arguments: impl Arguments) -> Result<Object> {
        self.enter(|machine| {
            Ok(Object(machine.handles.add(machine.construct(machine.class_named(class)?, &arguments)?)))
        })
    }

    /// Calls a method of an object.
    pub fn call<R: FromGuest>(&mut self, receiver: &Object, name: &str, arguments: impl Arguments) -> Result<R> {
        self.enter(|machine| {
            let class = machine.class_of(receiver.resolve(machine)?);
            let candidates = candidates(class, name, |method| !method.is_static(), "instance method")?;
            let mut values = Values::new();
            values.push(machine, receiver)?;
            arguments.lower_all(machine, &mut values)?;
            machine.call_checked(returning::<R>(machine.choose(candidates, &values)?)?, &mut values)
        })
    }

    /// Calls a static method.
    pub fn call_static<R: FromGuest>(&mut self, class: &str, name: &str, arguments: impl Arguments) -> Result<R> {
        self.enter(|machine| {
            let candidates = candidates(machine.class_named(class)?, name, link::Method::is_static, "static method")?;
            let mut values = Values::new();
            arguments.lower_all(machine, &mut values)?;
            machine.call_checked(returning::<R>(machine.choose(candidates, &values)?)?, &mut values)
        })
    }

    /// Looks a method up, for calls that cost nanoseconds.
    pub fn method<R: FromGuest>(&mut self, class: &str, name: &str) -> Result<Method<R>> {
        self.enter(|machine| {
            let method = returning::<R>(only(&candidates(machine.class_named(class)?, name, |_| true, "method")?)?)?;
            Ok(Method { machine: machine.handles.machine, method: Addr::of(method), result: PhantomData })
        })
    }

    /// Calls a method that has been looked up. An instance method takes its receiver as the first argument.
    #[inline]
    pub fn invoke<R: FromGuest>(&mut self, method: Method<R>, arguments: impl Arguments) -> Result<R> {
        self.enter(|machine| {
            let mut values = Values::new();
            machine.call_checked(machine.checked(method, &arguments, &mut values)?, &mut values)
        })
    }

    /// Checks a call once. A string or array that is made for an argument is then the same in every call.
    pub fn prepare<R: FromGuest>(&mut self, method: Method<R>, arguments: impl Arguments) -> Result<Prepared<R>> {
        self.enter(|machine| {
            let mut values = Values::new();
            let target = machine.target(machine.checked(method, &arguments, &mut values)?, &mut values)?;
            let keep = |(storage, word)| {
                ((storage == Storage::Reference && word != 0).then(|| Object(machine.handles.add(Ref(word)))), word)
            };
            Ok(Prepared {
                method: Method { method: Addr::of(target), ..method },
                arguments: values.iter().map(keep).collect(),
            })
        })
    }

    /// Makes a prepared call. This is the quickest way into the guest.
    #[inline]
    pub fn repeat<R: FromGuest>(&mut self, call: &Prepared<R>) -> Result<R> {
        self.enter(|machine| {
            let method = call.method.resolve(machine)?;
            // A restore may have undone this.
            if method.is_static() {
                machine.initialize(method.owner)?;
            }
            let frame = machine.push_frame(method)?;
            for (reg, (object, word)) in (0..).zip(&call.arguments) {
                frame.set(
                    reg,
                    object.as_ref().map_or(Ok(*word), |object| object.resolve(machine).map(|object| object.0))?,
                );
            }
            R::lift(machine, machine.call_frame(method, frame)?)
        })
    }

    /// Runs a class's `main` method, of any form that Java 25 launches.
    pub fn run_main(&mut self, class: &str, arguments: &[&str]) -> Result<()> {
        const WITH_ARGUMENTS: &str = "([Ljava/lang/String;)V";
        self.enter(|machine| {
            let class = machine.class_named(class)?;
            let find = |descriptor| class.find_method("main", descriptor).filter(|main| !main.is_private());
            let Some(main) = find(WITH_ARGUMENTS).or_else(|| find("()V")) else {
                return usage(format!("{class} has no main method: declare `public static void main(String[] args)`"));
            };
            machine.initialize(class)?;
            let mut values = Values::new();
            if !main.is_static() {
                values.push_lowered((Storage::Reference, machine.construct(class, &())?.0));
            }
            if main.descriptor == WITH_ARGUMENTS {
                let strings = machine.array_of(machine.known().string)?;
                let make = || {
                    machine
                        .new_references(strings, arguments.len() as i32, |index| machine.new_string(arguments[index]))
                };
                let array = values.keeping(machine, make)?;
                values.push_lowered((Storage::Reference, array.0));
            }
            machine.call_checked(main, &mut values)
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
        self.enter(|machine| {
            let is_wanted = |method: &link::Method| method.is_native() && !method.owner.is_core();
            let mut found = candidates(machine.class_named(class)?, name, is_wanted, "native method")?;
            let declared = found[0];
            found.retain(|method| {
                let receiver = (!method.is_static()).then_some("L");
                let result = Some(descriptor::result(&method.descriptor)).filter(|&result| result != "V");
                P::fit(&receiver.into_iter().chain(descriptor::parameters(&method.descriptor)).collect::<Vec<_>>())
                    && result.map(Storage::of) == R::STORAGE
            });
            if found.is_empty() {
                let (parameters, result) = (std::any::type_name::<P>(), std::any::type_name::<R>());
                let receiver = if declared.is_static() { "" } else { ", whose first parameter is the receiver" };
                return usage(format!("a function from {parameters} to {result} does not fit {declared}{receiver}"));
            }
            let (method, function) = (only(&found)?, RefCell::new(function));
            let result = Declared::of(machine, descriptor::result(&method.descriptor))?;
            let closure = move |machine: &Machine, frame| {
                let call = || {
                    let Ok(mut function) = function.try_borrow_mut() else {
                        return usage(format!("{method} was called again while it was running"));
                    };
                    let value = function(Guest::of_mut(&mut Addr::of(machine)), P::lift_all(machine, frame)?);
                    let word = value.map_err(|error| machine.rethrow(error))?.lower(machine)?;
                    if result.class.is_some() && !result.accepts(machine, (Storage::Reference, word)) {
                        return usage(format!(
                            "{method} cannot return a {}",
                            type_of(machine, (Storage::Reference, word))
                        ));
                    }
                    Ok(word)
                };
                call().map_err(|fault| match fault {
                    Fault::Guest(trap) => trap,
                    Fault::Usage(message) => Trap::raise("java/lang/RuntimeException", message),
                })
            };
            // The old closure is dropped after the borrow has ended.
            method.native.replace(Some(Implementation::Host(Rc::new(closure))));
            Ok(())
        })
    }
}
