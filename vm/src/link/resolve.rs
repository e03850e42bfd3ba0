//! Resolution and access control (JVMS 5.4.3, 5.4.4).

use classfile::{ClassAccessFlags, Member, MethodAccessFlags, descriptor};
use classpath::is_in_jdk_package;

use super::{LinkError, Linker};
use crate::class::{Class, FieldRef, Method, is_core_name, signature};

pub(super) const INCOMPATIBLE: &str = "java/lang/IncompatibleClassChangeError";

impl Class {
    pub(super) fn is_accessible_from(&self, user: &str) -> bool {
        if let Some(component) = self.component {
            return component.is_accessible_from(user);
        }
        let exported = !self.name.starts_with("jdk/internal/") || is_core_name(user);
        exported && (self.access.contains(ClassAccessFlags::PUBLIC) || self.package() == descriptor::package(user))
    }
}

impl Linker {
    /// All of a JDK's classes may use its internals, as `java.lang` does.
    pub(super) fn is_accessible(&self, class: &Class, user: &str) -> bool {
        class.is_accessible_from(user)
            || class.access.contains(ClassAccessFlags::PUBLIC) && self.of_library.borrow().contains(user)
    }

    /// Says which method wanted what is missing, and why a library may lack it.
    fn needed_by(&self, what: &str, owner: &str, user: &Method) -> String {
        let hint = match self.library() {
            Some(_) if is_in_jdk_package(owner) => {
                "; the embedded VM does not have it. A build script can add a JDK's class with `Java::jdk_classes`"
            }
            Some(_) => "",
            None if !is_core_name(owner) => "",
            None => {
                "; the embedded VM's core library does not have it. A JDK's may: see `tickweave run --library`, or \
                 `Java::jdk_library` for a build script"
            }
        };
        let user = user.owner.host.map_or_else(|| format!("{}.{}", user.owner, user.name), |host| host.to_string());
        format!("{what} (needed by {user}{hint})")
    }

    /// Loads a class, and names `user` if it is missing.
    pub(super) fn load_for(&self, user: &Method, name: &str) -> Result<&'static Class, LinkError> {
        self.find_class(name)?
            .ok_or_else(|| LinkError::new("java/lang/NoClassDefFoundError", self.needed_by(name, name, user)))
    }

    pub(super) fn resolve_class(&self, user: &Method, name: &str) -> Result<&'static Class, LinkError> {
        let class = self.load_for(user, name)?;
        // Generated code names only types that are in descriptors of its host.
        if user.owner.host.is_none() && !self.is_accessible(class, &user.owner.name) {
            return Err(LinkError::new(
                "java/lang/IllegalAccessError",
                format!("{} cannot access {class}", user.owner),
            ));
        }
        Ok(class)
    }

    pub(super) fn resolve_field(&self, user: &Method, field: &Member) -> Result<FieldRef, LinkError> {
        let named = self.resolve_class(user, &field.owner)?;
        let what = || format!("{} {named}.{}", classfile::descriptor::type_name(&field.descriptor), field.name);
        let found = named
            .find_field(|other| other.name == field.name && other.descriptor == field.descriptor)
            .ok_or_else(|| LinkError::new("java/lang/NoSuchFieldError", self.needed_by(&what(), &field.owner, user)))?;
        self.check_access(user, named, found.owner(), found.access.bits(), &what)?;
        Ok(found)
    }

    /// Gives the class that the reference names, and the method.
    pub(super) fn resolve_method(
        &self,
        user: &Method,
        method: &Member,
    ) -> Result<(&'static Class, &'static Method), LinkError> {
        let named = self.resolve_class(user, &method.owner)?;
        if named.is_interface() != method.in_interface {
            let [found, expected] = if method.in_interface { ["class", "interface"] } else { ["interface", "class"] };
            return Err(LinkError::new(INCOMPATIBLE, format!("Found {found} {named}, but {expected} was expected")));
        }
        let what = || signature(&method.owner, &method.name, &method.descriptor);
        let found = named
            .find_method(&method.name, &method.descriptor)
            .filter(|found| found.name != "<clinit>" && (found.name != "<init>" || found.owner == named))
            .ok_or_else(|| {
                LinkError::new("java/lang/NoSuchMethodError", self.needed_by(&what(), &method.owner, user))
            })?;
        if named.component.is_none() || found.name != "clone" {
            self.check_access(user, named, found.owner, found.access.bits(), &what)?;
        }
        Ok((named, found))
    }

    /// Fields and methods have the same bits for these modifiers.
    fn check_access(
        &self,
        user: &Method,
        named: &'static Class,
        owner: &'static Class,
        access: u16,
        what: &dyn Fn() -> String,
    ) -> Result<(), LinkError> {
        let (access, from) = (MethodAccessFlags::from_bits_retain(access), user.owner.host.unwrap_or(user.owner));
        let allowed = if access.contains(MethodAccessFlags::PUBLIC) || owner == from || owner == user.owner {
            true
        } else if access.contains(MethodAccessFlags::PRIVATE) {
            self.nest_host(owner) == self.nest_host(from)
        } else {
            let related = access.contains(MethodAccessFlags::STATIC) || named.extends(from) || from.extends(named);
            owner.package() == from.package()
                || access.contains(MethodAccessFlags::PROTECTED) && from.extends(owner) && related
        };
        if allowed {
            Ok(())
        } else {
            Err(LinkError::new("java/lang/IllegalAccessError", format!("{from} cannot access {}", what())))
        }
    }

    /// A class whose claim to a nest fails is its own host.
    pub fn nest_host(&self, class: &'static Class) -> &'static Class {
        class.nest_host.get_or_init(|| {
            let claimed = class.file.as_ref().and_then(|file| self.load(&file.nest_host()).ok());
            let accepts = |host: &&Class| {
                let members = host.file.as_ref().and_then(|file| file.nest_members().ok()).unwrap_or_default();
                host.package() == class.package() && members.contains(&class.name)
            };
            claimed.filter(accepts).unwrap_or(class)
        })
    }
}
