//! The rules of JVMS 4.1, 4.5 and 4.6 on modifiers and members that the rest of the VM relies on.

use classfile::{Class, ClassAccessFlags as C, FieldAccessFlags as F, MethodAccessFlags as M, OBJECT, descriptor};
use rustc_hash::FxHashSet;

/// Says what is wrong with the class, if anything is.
pub(super) fn check(class: &Class) -> Result<(), String> {
    let rule = |holds: bool, fault: &dyn Fn() -> String| if holds { Ok(()) } else { Err(fault()) };
    let interface = class.is_interface();
    rule(!class.access.contains(C::MODULE), &|| "it is a module descriptor".into())?;
    rule(class.superclass.is_some() || class.name == OBJECT, &|| "it has no superclass".into())?;
    rule(!interface || class.superclass.as_deref() == Some(OBJECT), &|| "an interface must extend Object".into())?;
    let sealed_off = class.access.contains(C::FINAL) && class.access.intersects(C::ABSTRACT | C::INTERFACE);
    rule(!sealed_off, &|| "it is both final and abstract".into())?;

    let mut seen = FxHashSet::default();
    for field in &class.fields {
        rule(seen.insert((&field.name, &field.descriptor)), &|| format!("the field {} is there twice", field.name))?;
        let legal = (field.access & (F::PUBLIC | F::PROTECTED | F::PRIVATE)).bits().count_ones() <= 1
            && (!interface || field.access.contains(F::PUBLIC | F::STATIC | F::FINAL));
        rule(legal, &|| format!("the field {} has illegal modifiers", field.name))?;
    }
    for method in &class.methods {
        let (name, access) = (&method.name, method.access);
        rule(seen.insert((name, &method.descriptor)), &|| format!("the method {name} is there twice"))?;
        let bodiless = access.intersects(M::ABSTRACT | M::NATIVE);
        let legal = match name.as_str() {
            "<clinit>" => method.descriptor == "()V" && method.is_static() && !bodiless,
            "<init>" => descriptor::result(&method.descriptor) == "V" && !method.is_static() && !bodiless && !interface,
            _ if name.is_empty() || name.contains(['.', ';', '[', '/', '<', '>']) => false,
            _ if access.contains(M::ABSTRACT) && access.intersects(M::STATIC | M::PRIVATE | M::FINAL | M::NATIVE) => {
                false
            }
            _ if interface && access.intersects(M::PROTECTED | M::FINAL | M::NATIVE | M::SYNCHRONIZED) => false,
            _ => (access & (M::PUBLIC | M::PROTECTED | M::PRIVATE)).bits().count_ones() <= 1,
        };
        rule(legal, &|| format!("the method {name} has an illegal name, signature or modifiers"))?;
        rule(method.argument_slots() <= 255, &|| format!("the method {name} has too many parameters"))?;
        let has_code = method.attribute("Code").is_some();
        rule(has_code != bodiless, &|| format!("the method {name} {} code", if has_code { "has" } else { "has no" }))?;
    }
    Ok(())
}
