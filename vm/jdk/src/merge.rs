//! Makes one class of the JDK's, the core library's and a patch.
//!
//! A patch is written as a class `Name$Patch` in the package of `Name`, and is compiled against the JDK. A class may
//! have several, each with a topic after that name.
//!
//! | In a patch | Meaning |
//! | --- | --- |
//! | A method with code, or a static initialiser | Replaces that of the class, or is added |
//! | A `native` method | Is the JDK's if that has code, or else the core library's, or else one of the VM's |
//! | A field or an interface | Is the class's own, or is added |
//! | A field of type `Void` | Keeps the JDK's field of that name, if there is one. It starts empty |
//! | A method `f()` where the JDK has a field `f` that is gone | Is called wherever the JDK's methods read that field |
//! | A constructor that is not public | Is the class's own |

use classfile::{
    Class, ClassAccessFlags, Field, FieldAccessFlags, FieldOp, Insn, InvokeKind, Member, Method, MethodAccessFlags,
    OBJECT, Result, Text,
};
use core_library::CORE_LIBRARY;

use crate::find_embedded;

/// The type of a patch's field that stands for the JDK's.
const KEPT: &str = "Ljava/lang/Void;";

/// Gives `None` if there is nothing to patch.
pub(crate) fn merge(jdk: Option<Class>, core: Option<Class>, patches: &[Class]) -> Result<Option<Class>> {
    let mut class = match (jdk, core) {
        (Some(jdk), Some(core)) => complete(jdk, &core, patches)?,
        (Some(only), None) | (None, Some(only)) => only,
        (None, None) => return Ok(None),
    };
    for patch in patches {
        add_interfaces(&mut class, patch);
        add_fields(&mut class, patch)?;
        for method in &patch.methods {
            let is_own_constructor = method.name == "<init>" && !method.access.contains(MethodAccessFlags::PUBLIC);
            let is_there = class.method(&method.name, &method.descriptor).is_some();
            if !(is_own_constructor || is_native(method) && is_there) {
                add_method(&mut class, patch, method)?;
            }
        }
    }
    Ok(Some(class))
}

fn is_native(method: &Method) -> bool {
    method.access.contains(MethodAccessFlags::NATIVE)
}

/// The core library's class, with those of the JDK's constants and methods that work on its fields.
///
/// It is built in the JDK's file, which so keeps its generic signatures, annotations and `throws` clauses.
fn complete(mut class: Class, core: &Class, patches: &[Class]) -> Result<Class> {
    let old_superclass = std::mem::replace(&mut class.superclass, core.superclass.clone());
    let lost_superclass = old_superclass.filter(|old| Some(old) != core.superclass.as_ref());
    let is_outdated = |name: &Text| name == "PermittedSubclasses" || name == "Signature" && lost_superclass.is_some();
    class.attributes.retain(|attribute| !is_outdated(&attribute.name));
    class.access = core.access | class.access & ClassAccessFlags::PUBLIC;
    add_interfaces(&mut class, core);
    join_nests(&mut class, core)?;

    // The VM counts on the order of the core library's fields.
    let mut kept_fields = std::mem::take(&mut class.fields);
    add_fields(&mut class, core)?;
    for patch in patches {
        add_fields(&mut class, patch)?;
    }
    kept_fields.retain(|field| {
        let is_constant = field.access.contains(FieldAccessFlags::STATIC) && field.attribute("ConstantValue").is_some();
        is_constant || patches.iter().any(|patch| has_field(patch, &field.name, &KEPT.into()))
    });
    kept_fields.retain(|field| !has_field(&class, &field.name, &field.descriptor));
    class.fields.extend(kept_fields);

    let (mut kept, superclasses) = (Vec::new(), core_superclasses(core));
    for mut method in std::mem::take(&mut class.methods) {
        let in_patch = patches.iter().find_map(|patch| patch.method(&method.name, &method.descriptor));
        let in_patch =
            in_patch.filter(|method| method.name != "<init>" || method.access.contains(MethodAccessFlags::PUBLIC));
        let declares =
            |class: &Class| class.method(&method.name, &method.descriptor).is_some_and(|own| own.code_size().is_some());
        let is_inherited = method.name != "<init>" && superclasses.iter().any(declares);
        let in_core = is_inherited || core.method(&method.name, &method.descriptor).is_some();
        let is_wanted = in_patch.map_or(!in_core, |method| is_native(method) || !in_core) && method.name != "<clinit>";
        if is_wanted && !is_native(&method) && fit(&mut class, &mut method, patches, lost_superclass.as_ref())? {
            kept.push((method.name.clone(), method.descriptor.clone()));
        } else if in_patch.is_none() && core.method(&method.name, &method.descriptor).is_none() {
            continue;
        }
        class.methods.push(method);
    }
    for method in core.methods.iter().filter(|method| !kept.contains(&(method.name.clone(), method.descriptor.clone())))
    {
        add_method(&mut class, core, method)?;
    }
    Ok(class)
}

/// Apart from `Object`.
fn core_superclasses(core: &Class) -> Vec<Class> {
    let superclass = |class: &Class| {
        let name = class.superclass.as_ref().filter(|name| *name != OBJECT)?;
        Class::parse(find_embedded(CORE_LIBRARY, &format!("{name}.class"))?).ok()
    };
    std::iter::successors(superclass(core), superclass).collect()
}

/// Says whether a method of the JDK can do without the fields and the superclass that are gone, and makes it so.
fn fit(class: &mut Class, method: &mut Method, patches: &[Class], lost_superclass: Option<&Text>) -> Result<bool> {
    // The VM calls a method `create` in place of a constructor of `String`.
    if class.name == "java/lang/String" && method.name == "<init>" {
        return Ok(true);
    }
    if lost_superclass.is_some_and(|lost| method.descriptor.contains(lost.as_str())) {
        return Ok(false);
    }
    let Some(mut body) = class.body(method)? else { return Ok(true) };
    let mut is_changed = false;
    for op in &mut body.code {
        match &op.insn {
            Insn::Field(_, member) | Insn::Invoke(_, member) if Some(&member.owner) == lost_superclass => {
                return Ok(false);
            }
            Insn::Field(FieldOp::GetStatic, field) if field.name == "$assertionsDisabled" => {
                op.insn = Insn::int(1);
                is_changed = true;
            }
            Insn::Field(access, field)
                if field.owner == class.name && !has_field(class, &field.name, &field.descriptor) =>
            {
                let getter = Member::new(&field.owner, &field.name, format!("(){}", field.descriptor));
                let has_getter = patches.iter().any(|patch| patch.method(&getter.name, &getter.descriptor).is_some());
                op.insn = match access {
                    FieldOp::Get if has_getter => Insn::Invoke(InvokeKind::Virtual, getter),
                    FieldOp::GetStatic if has_getter => Insn::Invoke(InvokeKind::Static, getter),
                    _ => return Ok(false),
                };
                is_changed = true;
            }
            _ => {}
        }
    }
    if is_changed {
        method.set_body(&class.name, &mut class.pool, &body)?;
    }
    Ok(true)
}

fn add_interfaces(class: &mut Class, from: &Class) {
    let added: Vec<_> = from.interfaces.iter().filter(|name| !class.interfaces.contains(name)).cloned().collect();
    class.interfaces.extend(added);
}

fn join_nests(class: &mut Class, other: &Class) -> Result<()> {
    let members = [class.nest_members()?, other.nest_members()?].concat();
    if !members.is_empty() {
        let indexes = members.iter().map(|member| class.pool.add_class(member));
        let table = [members.len() as u16].into_iter().chain(indexes).flat_map(u16::to_be_bytes).collect();
        class.set_attribute("NestMembers", table);
    }
    Ok(())
}

fn has_field(class: &Class, name: &Text, descriptor: &Text) -> bool {
    class.fields.iter().any(|field| field.name == *name && field.descriptor == *descriptor)
}

fn add_fields(class: &mut Class, from: &Class) -> Result<()> {
    for field in &from.fields {
        if field.descriptor != KEPT && !has_field(class, &field.name, &field.descriptor) {
            let copy = Field::new(field.access, &field.name, &field.descriptor);
            match from.constant_value(field)? {
                Some(value) => class.add_constant_field(copy, &value),
                None => class.fields.push(copy),
            }
        }
    }
    Ok(())
}

/// A method that is replaced keeps its other attributes and its modifiers, as far as those are not about its code.
fn add_method(class: &mut Class, from: &Class, method: &Method) -> Result<()> {
    let known =
        class.methods.iter().position(|known| known.name == method.name && known.descriptor == method.descriptor);
    let index = known.unwrap_or_else(|| {
        class.methods.push(Method::new(method.access, &method.name, &method.descriptor));
        class.methods.len() - 1
    });
    let target = &mut class.methods[index];
    let of_code = MethodAccessFlags::NATIVE | MethodAccessFlags::ABSTRACT | MethodAccessFlags::SYNCHRONIZED;
    target.access = (target.access - of_code) | (method.access & of_code);
    target.attributes.retain(|attribute| attribute.name != "Code");
    from.body(method)?.map_or(Ok(()), |body| target.set_body(&class.name, &mut class.pool, &body))
}
