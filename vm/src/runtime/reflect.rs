//! The native methods of `java.lang.Class`.

use classfile::{ClassAccessFlags, InnerClass, MethodAccessFlags, Text};

use super::Trap;
use crate::{
    link::Class,
    native::{Env, Outcome},
};

impl Class {
    pub fn source_file(&self) -> Option<Text> {
        self.file.as_ref()?.source_file()
    }

    fn declaration(&self, index: i32) -> Option<&classfile::Method> {
        self.file.as_ref()?.methods.get(index as usize)
    }

    /// Its own row of the `InnerClasses` attribute.
    fn nesting(&self) -> Option<InnerClass> {
        self.file.as_ref()?.inner_classes().ok()?.into_iter().find(|inner| inner.name == self.name)
    }
}

impl Env<'_> {
    fn class(&self, index: u16) -> Result<&'static Class, Trap> {
        Ok(self.machine.mirrored(self.object(index)?))
    }

    fn give_class(&self, class: Option<&Class>) -> Outcome {
        class.map_or(Ok(0), |class| Ok(self.machine.mirror(class)?.0))
    }
}

pub(super) fn native(name: &str) -> Option<fn(&mut Env) -> Outcome> {
    Some(match name {
        "findName" => |env| env.class(0).and_then(|class| env.give_string(&class.to_string())),
        "isPrimitive" => |env| env.give(env.class(0)?.is_primitive()),
        "isInstance" => |env| {
            let class = env.class(0)?;
            env.give(env.object(1).is_ok_and(|object| env.machine.is_subtype(env.machine.class_of(object), class)))
        },
        "isAssignableFrom" => |env| env.give(env.machine.is_subtype(env.class(1)?, env.class(0)?)),
        "findSuperclass" => {
            |env| env.give_class(env.class(0).map(|class| class.superclass.filter(|_| !class.is_interface()))?)
        }
        "findComponent" => |env| env.give_class(env.class(0)?.component),
        "getInterfaces" => |env| {
            let (machine, interfaces) = (env.machine, &env.class(0)?.interfaces);
            let class = machine.load("[Ljava/lang/Class;")?;
            Ok(machine.new_references(class, interfaces.len() as i32, |index| machine.mirror(interfaces[index]))?.0)
        },
        "findModifiers" => |env| {
            let class = env.class(0)?;
            let access = class.nesting().map_or(class.access.bits(), |inner| inner.access);
            env.give(i32::from(access & !ClassAccessFlags::SUPER.bits()))
        },
        "innerName" => |env| match env.class(0)?.nesting() {
            Some(inner) => env.give_string(inner.simple_name.as_deref().unwrap_or_default()),
            None => env.give_null(),
        },
        "methodText" => |env| match env.class(0)?.declaration(env.int(1)) {
            Some(method) => env.give_string(if env.int(2) == 0 { &method.name } else { &method.descriptor }),
            None => env.give_null(),
        },
        "methodModifiers" => {
            |env| env.give(env.class(0)?.declaration(env.int(1)).map_or(0, |method| i32::from(method.access.bits())))
        }
        "enumValues" => |env| {
            let class = env.class(0)?;
            let values = class.declared_method("values", &format!("()[L{};", class.name));
            let Some(values) =
                values.filter(|values| values.is_static() && class.access.contains(ClassAccessFlags::ENUM))
            else {
                return env.give_null();
            };
            env.machine.initialize(class)?;
            env.machine.invoke(values, &[])
        },
        "construct" => |env| {
            let (machine, class) = (env.machine, env.class(0)?);
            // The core library's other constructors would give the guest what only the VM may make.
            let allowed = |access: MethodAccessFlags| !class.is_core() || access.contains(MethodAccessFlags::PUBLIC);
            let constructor = class
                .declared_method("<init>", "()V")
                .filter(|method| class.is_instantiable() && allowed(method.access));
            let Some(constructor) = constructor else { return env.give_null() };
            machine.initialize(class)?;
            let mut object = machine.new_object(class)?;
            let receiver = object.0;
            machine.keeping(&mut object, || machine.invoke(constructor, &[receiver]))?;
            Ok(object.0)
        },
        "primitive" => |env| env.give_class(env.machine.primitive(&String::from_utf16_lossy(env.string(0)?))?),
        "find" => |env| {
            let name = String::from_utf16_lossy(env.string(0)?);
            let is_name = !name.contains('/') && (name.starts_with('[') || !name.contains(';'));
            let class = if is_name { env.machine.find_class(&name.replace('.', "/"))? } else { None };
            class.filter(|_| env.int(1) != 0).map_or(Ok(()), |class| env.machine.initialize(class))?;
            env.give_class(class)
        },
        _ => return None,
    })
}
