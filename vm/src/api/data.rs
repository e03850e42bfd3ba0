//! The host's access to fields and arrays.

use std::marker::PhantomData;

use classfile::FieldAccessFlags;

use super::{
    Array, Declared, Element, Error, FromGuest, Guest, IntoGuest, Object, Result,
    error::{Fault, usage},
    value::{Lift, Lower, type_of},
};
use crate::{
    heap::{Ref, Storage, object::ELEMENTS},
    link::{self, Class},
    memory::Addr,
    runtime::Machine,
};

/// An instance field that has been looked up once, for [`Guest::read`] and [`Guest::write`].
pub struct Field<T> {
    machine: u64,
    owner: Addr,
    field: Addr,
    value: PhantomData<fn() -> T>,
}

impl<T> Clone for Field<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Field<T> {}

/// A field with the class that declares it.
#[derive(Clone, Copy)]
struct Found(&'static Class, &'static link::Field);

impl Found {
    fn find(class: &'static Class, name: &str, is_static: bool) -> Result<Self, Fault> {
        let found = class.find_field(|field| field.name == name && field.is_static() == is_static);
        match found.filter(|(owner, field)| !owner.is_core() || field.access.contains(FieldAccessFlags::PUBLIC)) {
            Some((owner, field)) => Ok(Self(owner, field)),
            None => usage(format!("{class} has no {} field {name}", if is_static { "static" } else { "instance" })),
        }
    }

    fn of_type<T: FromGuest>(self) -> Result<Self, Fault> {
        if T::fits(&self.1.descriptor) {
            Ok(self)
        } else {
            usage(format!("{self} is not a {}", std::any::type_name::<T>()))
        }
    }

    #[inline]
    fn place(self, machine: &Machine, object: Option<&Object>) -> Result<Addr, Fault> {
        let Some(object) = object else { return Ok(Addr(self.1.place)) };
        let object = object.resolve(machine)?;
        if !machine.is_subtype(machine.class_of(object), self.0) {
            return usage(format!("a {} does not have {self}", machine.class_of(object)));
        }
        Ok(object.at(self.1.place))
    }

    #[inline]
    fn get<T: FromGuest>(self, machine: &Machine, object: Option<&Object>) -> Result<T, Fault> {
        T::lift(machine, self.1.storage.load(self.place(machine, object)?))
    }

    #[inline]
    fn set<T: IntoGuest>(self, machine: &Machine, object: Option<&Object>, value: T) -> Result<(), Fault> {
        if self.1.is_final() {
            return usage(format!("{self} is final"));
        }
        let (word, storage) = (value.lower(machine)?, self.1.storage);
        match T::STORAGE.map(|storage| (storage, word)) {
            Some(value) if Declared::of(machine, &self.1.descriptor)?.accepts(machine, value) => {}
            value => {
                return usage(format!(
                    "{self} cannot hold a {}",
                    value.map_or("()".into(), |value| type_of(machine, value))
                ));
            }
        }
        match self.place(machine, object)? {
            place if storage == Storage::Reference && object.is_some() => machine.heap.store(place, Ref(word)),
            place => storage.store(place, word),
        }
        Ok(())
    }
}

impl std::fmt::Display for Found {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the field {} {}.{}", classfile::descriptor::type_name(&self.1.descriptor), self.0, self.1.name)
    }
}

impl<T> Field<T> {
    #[inline]
    fn found(self, machine: &Machine) -> Result<Found, Fault> {
        if self.machine != machine.handles.machine {
            return usage("the field belongs to another VM");
        }
        Ok(Found(self.owner.get(), self.field.get()))
    }
}

impl Machine {
    fn instance_field(&self, object: &Object, name: &str) -> Result<Found, Fault> {
        Found::find(self.class_of(object.resolve(self)?), name, false)
    }

    fn static_field(&self, class: &str, name: &str) -> Result<Found, Fault> {
        let found = Found::find(self.class_named(class)?, name, true)?;
        self.initialize(found.0)?;
        Ok(found)
    }

    fn element_slot(&self, array: &Object, index: usize) -> Result<(Ref, Addr), Fault> {
        let array = array.resolve(self)?;
        if self.class_of(array).shape.elements != Some(Storage::Reference) {
            return usage(format!("a {} is not an array of objects", type_of(self, (Storage::Reference, array.0))));
        }
        if index >= array.length() {
            return usage(format!("index {index} is out of bounds for length {}", array.length()));
        }
        Ok((array, array.at(ELEMENTS + index * Storage::Reference.size())))
    }
}

/// The host may use the private fields of its own classes, but cannot change final ones.
impl Guest {
    /// For what neither allocates in the guest nor runs its code.
    #[inline]
    fn look<'a, T>(&'a self, body: impl FnOnce(&'a Machine) -> Result<T, Fault>) -> Result<T> {
        body(self.machine()).map_err(|fault| match fault {
            Fault::Usage(message) => Error::Usage(message),
            Fault::Guest(_) => unreachable!("only allocation and guest code trap"),
        })
    }

    /// Reads a field of an object.
    pub fn get<T: FromGuest>(&self, object: &Object, name: &str) -> Result<T> {
        self.look(|machine| machine.instance_field(object, name)?.of_type::<T>()?.get(machine, Some(object)))
    }

    /// Writes a field of an object.
    pub fn set(&mut self, object: &Object, name: &str, value: impl IntoGuest) -> Result<()> {
        self.enter(|machine| machine.instance_field(object, name)?.set(machine, Some(object), value))
    }

    /// Reads a static field, after initialising its class.
    pub fn get_static<T: FromGuest>(&mut self, class: &str, name: &str) -> Result<T> {
        self.enter(|machine| machine.static_field(class, name)?.of_type::<T>()?.get(machine, None))
    }

    /// Writes a static field, after initialising its class.
    pub fn set_static(&mut self, class: &str, name: &str, value: impl IntoGuest) -> Result<()> {
        self.enter(|machine| machine.static_field(class, name)?.set(machine, None, value))
    }

    /// Looks an instance field up, for reads and writes that cost nanoseconds.
    pub fn field<T: FromGuest>(&mut self, class: &str, name: &str) -> Result<Field<T>> {
        self.enter(|machine| {
            let Found(owner, field) = Found::find(machine.class_named(class)?, name, false)?.of_type::<T>()?;
            Ok(Field {
                machine: machine.handles.machine,
                owner: Addr::of(owner),
                field: Addr::of(field),
                value: PhantomData,
            })
        })
    }

    /// Reads a field that has been looked up.
    #[inline]
    pub fn read<T: FromGuest>(&self, object: &Object, field: Field<T>) -> Result<T> {
        self.look(|machine| field.found(machine)?.get(machine, Some(object)))
    }

    /// Writes a field that has been looked up.
    #[inline]
    pub fn write<T: IntoGuest>(&mut self, object: &Object, field: Field<T>, value: T) -> Result<()> {
        self.enter(|machine| field.found(machine)?.set(machine, Some(object), value))
    }

    /// Makes an array with a copy of `elements`.
    pub fn new_array<T: Element>(&mut self, elements: &[T]) -> Result<Array<T>> {
        self.enter(|machine| Array::lift(machine, elements.lower(machine)?))
    }

    /// The elements of an array, in place.
    #[inline]
    pub fn slice<T: Element>(&self, array: &Array<T>) -> Result<&[T]> {
        self.look(|machine| Ok(array.0.resolve(machine)?.elements()))
    }

    /// The elements of an array, in place, to change.
    #[inline]
    pub fn slice_mut<T: Element>(&mut self, array: &Array<T>) -> Result<&mut [T]> {
        self.look(|machine| Ok(array.0.resolve(machine)?.elements_mut()))
    }

    /// Makes an array of objects of the class `component`.
    pub fn new_object_array(&mut self, component: &str, elements: &[impl IntoGuest]) -> Result<Object> {
        let array = self.enter(|machine| {
            let Ok(length) = elements.len().try_into() else { return usage("an array has fewer than 2^31 elements") };
            Object::lift(machine, machine.new_array(machine.array_of(machine.class_named(component)?)?, length)?.0)
        })?;
        elements.iter().enumerate().try_for_each(|(index, element)| self.set_element(&array, index, element))?;
        Ok(array)
    }

    /// The length of any array.
    pub fn length(&self, array: &Object) -> Result<usize> {
        self.look(|machine| match array.resolve(machine)? {
            array if machine.class_of(array).component.is_some() => Ok(array.length()),
            other => usage(format!("a {} is not an array", machine.class_of(other))),
        })
    }

    /// Reads an element of an array of objects.
    pub fn element<T: FromGuest>(&self, array: &Object, index: usize) -> Result<T> {
        self.look(|machine| match machine.element_slot(array, index)? {
            (_, slot) if T::fits("L") => T::lift(machine, slot.read()),
            _ => usage(format!("an object is not a {}", std::any::type_name::<T>())),
        })
    }

    /// Writes an element of an array of objects.
    pub fn set_element<T: IntoGuest>(&mut self, array: &Object, index: usize, value: T) -> Result<()> {
        self.enter(|machine| {
            if T::STORAGE != Some(Storage::Reference) {
                return usage(format!("a {} is not an object", std::any::type_name::<T>()));
            }
            let value = Ref(value.lower(machine)?);
            let (array, slot) = machine.element_slot(array, index)?;
            machine.check_store(array, value)?;
            machine.heap.store(slot, value);
            Ok(())
        })
    }

    /// The name of an object's class, with dots.
    pub fn class_name(&self, object: &Object) -> Result<String> {
        self.look(|machine| Ok(machine.class_of(object.resolve(machine)?).to_string()))
    }

    /// Whether the class path has a class, even one that cannot be loaded.
    pub fn has_class(&mut self, class: &str) -> bool {
        self.enter(|machine| Ok(machine.find_class(&class.replace('.', "/"))?.is_some())).unwrap_or(true)
    }

    /// Whether an object is of this class or interface, or of a subtype.
    pub fn is_instance(&mut self, object: &Object, class: &str) -> Result<bool> {
        self.enter(|machine| {
            Ok(machine.is_subtype(machine.class_of(object.resolve(machine)?), machine.class_named(class)?))
        })
    }

    /// Whether two handles refer to the same object.
    pub fn same(&self, first: &Object, second: &Object) -> Result<bool> {
        self.look(|machine| Ok(first.resolve(machine)? == second.resolve(machine)?))
    }
}
