//! Access control (JVMS 5.4.4). Whatever cannot be shown to be allowed counts as forbidden.

use classfile::{ClassAccessFlags, MethodAccessFlags as Flags, descriptor};

use super::{ClassRef, Hierarchy, Source};

impl Hierarchy<'_> {
    /// Whether code in `from` may name this class or array.
    pub fn can_name(&self, from: &ClassRef, name: &str) -> bool {
        let Some(element) = descriptor::element_class(name) else { return true };
        // A public class of the JDK outside its API is usually not exported.
        let exported = |class: &ClassRef| class.loaded.source != Source::Platform || element.starts_with("java");
        descriptor::package(element) == descriptor::package(&from.name)
            || self
                .class(element)
                .is_ok_and(|class| class.access.contains(ClassAccessFlags::PUBLIC) && exported(&class))
    }

    /// Whether `class` can be loaded wherever `present` is. A library may be an optional one, and absent at run time.
    pub fn loads_with(&self, class: &ClassRef, present: &ClassRef) -> bool {
        let ancestors = self.ancestors(class);
        let is_there =
            |needed: &ClassRef| needed.loaded.source != Source::Library || self.is_subtype(present, &needed.name);
        ancestors.gap.is_none() && ancestors.all().chain([class]).all(is_there)
    }

    /// Whether code in `from` may use a member of `declarer` with these modifiers, on any receiver.
    pub fn can_use(&self, from: &ClassRef, declarer: &ClassRef, access: u16) -> bool {
        let access = Flags::from_bits_retain(access);
        if access.contains(Flags::PRIVATE) {
            return from == declarer || from.version >= 55 && from.nest_host() == declarer.nest_host();
        }
        access.contains(Flags::PUBLIC)
            || descriptor::package(&from.name) == descriptor::package(&declarer.name)
            || access.contains(Flags::PROTECTED | Flags::STATIC) && self.is_subtype(from, &declarer.name)
    }
}
