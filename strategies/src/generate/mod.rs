//! The classes and methods that are made from nothing.

mod by_hand;
pub(crate) mod computation;
pub(crate) mod executor;
pub(crate) mod lambdas;
pub(crate) mod merged;
pub(crate) mod overrides;
pub(crate) mod resumer;
pub(crate) mod runnable;
mod serial;
pub(crate) mod thread;
pub(crate) mod typed;

use analyzer::{ClassRef, Hierarchy, OLDEST_RUNTIME};
use classfile::{
    Body, Class, ClassAccessFlags, Field, FieldAccessFlags, FieldOp, Insn, Kind, Method, MethodAccessFlags as Flags,
    Opcode, Text,
};

use crate::{
    code::{call_special, instance_field, put_field},
    context::{NewMethod, finish},
    runtime::RuntimeMember,
};

/// A class under construction. The first error is kept until it is finished.
pub(crate) struct Builder<'a> {
    hierarchy: &'a Hierarchy<'a>,
    pub class: Class,
    error: Option<String>,
}

impl<'a> Builder<'a> {
    /// A public final class that accompanies `host`.
    pub fn new(hierarchy: &'a Hierarchy<'a>, host: &ClassRef, name: &Text, superclass: &str) -> Self {
        let access =
            ClassAccessFlags::PUBLIC | ClassAccessFlags::FINAL | ClassAccessFlags::SUPER | ClassAccessFlags::SYNTHETIC;
        let mut class = Class::new(host.version.max(OLDEST_RUNTIME), access, name, superclass);
        class.minor_version = if host.version < OLDEST_RUNTIME { 0 } else { host.minor_version };
        if let Some(file) = host.source_file() {
            class.set_source_file(&file);
        }
        Self { hierarchy, class, error: None }
    }

    /// Goes on with a class that exists.
    pub fn editing(hierarchy: &'a Hierarchy<'a>, class: &ClassRef) -> Self {
        let mut copy = Class::clone(class);
        serial::keep_serial_version(hierarchy, class, &mut copy);
        Self { hierarchy, class: copy, error: None }
    }

    pub fn field(&mut self, access: FieldAccessFlags, name: impl Into<Text>, descriptor: impl Into<Text>) {
        self.class.fields.push(Field::new(access | FieldAccessFlags::SYNTHETIC, name, descriptor));
    }

    /// Adds a synthetic method.
    pub fn method(&mut self, access: Flags, name: impl Into<Text>, descriptor: impl Into<Text>, body: Body) {
        self.declare(Method::new(access | Flags::SYNTHETIC, name, descriptor), body);
    }

    /// Adds a synthetic override of a method of the runtime.
    pub fn implement(&mut self, access: Flags, method: RuntimeMember, body: Body) {
        self.method(access, method.name, method.descriptor, body);
    }

    pub fn declare(&mut self, method: Method, body: Body) {
        match finish(self.hierarchy, &self.class.name, method, body) {
            Ok(method) => self.add(method),
            Err(error) => self.error = self.error.take().or(Some(error.to_string())),
        }
    }

    pub fn add(&mut self, NewMethod { mut method, body }: NewMethod) {
        if let Some(Err(error)) = body.map(|body| method.set_body(&self.class.name, &mut self.class.pool, &body)) {
            self.error = self.error.take().or(Some(format!("{}: {error}", method.name)));
        }
        self.class.methods.push(method);
    }

    /// Gives a method that exists new code.
    pub fn replace(&mut self, index: usize, body: Body) {
        self.declare(self.class.methods[index].clone(), body);
        if self.error.is_none() {
            self.class.methods.swap_remove(index);
        }
    }

    /// Adds a constructor that stores each parameter in a final field.
    pub fn constructor(&mut self, fields: &[(Text, Text)]) {
        let this = Insn::Load(Kind::Reference, 0);
        let signature = format!("({})V", fields.iter().map(|(_, descriptor)| descriptor.as_str()).collect::<String>());
        let mut code = vec![
            this.clone(),
            call_special(self.class.superclass.clone().unwrap_or(classfile::OBJECT.into()), "<init>", "()V"),
        ];
        for ((name, descriptor), load) in fields.iter().zip(classfile::load_parameters(&signature, 1)) {
            self.field(FieldAccessFlags::FINAL, name, descriptor);
            code.extend([this.clone(), load, put_field(&self.class.name, name, descriptor)]);
        }
        self.method(Flags::empty(), "<init>", signature, Body::of(0, code.into_iter().chain([Insn::Return(None)])));
    }

    /// Adds the field `INSTANCE`, which holds the one object of a class whose constructor has no parameters.
    pub fn singleton(&mut self) -> Insn {
        let name = self.class.name.clone();
        let field = instance_field(&name);
        self.field(FieldAccessFlags::STATIC | FieldAccessFlags::FINAL, &field.name, &field.descriptor);
        let mut body = Body::default();
        let code = construct(&mut body, &name, "()V", []);
        body.extend(code.into_iter().chain([Insn::Field(FieldOp::PutStatic, field.clone()), Insn::Return(None)]));
        self.declare(Method::new(Flags::STATIC, "<clinit>", "()V"), body);
        Insn::Field(FieldOp::GetStatic, field)
    }

    pub fn finish(self) -> Result<Class, String> {
        self.error.map_or(Ok(self.class), Err)
    }
}

/// Pushes a new object of `class`, made from what `arguments` pushes.
pub(crate) fn construct(
    body: &mut Body,
    class: &Text,
    constructor: &str,
    arguments: impl IntoIterator<Item = Insn>,
) -> Vec<Insn> {
    let allocation = [Insn::New(class.clone(), body.new_label()), Insn::Plain(Opcode::Dup)];
    allocation.into_iter().chain(arguments).chain([call_special(class, "<init>", constructor)]).collect()
}

/// The widest access that a generated method of `class` needs to be called from its package.
pub(crate) fn package_access(class: &Class) -> Flags {
    if class.is_interface() { Flags::PUBLIC } else { Flags::empty() }
}
