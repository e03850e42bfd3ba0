//! Guesses at what code reaches by reflection, from the constants of its class.

use std::collections::BTreeSet;

use classfile::{Class, Constant, Insn, Member, Op, Text};
use classpath::is_in_jdk_package;

use crate::reach::{Reach, is_reflective_entry};

/// Its names are those of every charset, of which most guests need few.
const CHARSETS: &str = "sun/nio/cs/StandardCharsets";

impl Reach<'_> {
    /// Takes a class that has some code reached for using all that its constants may stand for.
    pub fn add_named_by(&mut self, class: &Class) {
        let strings: BTreeSet<_> = class.pool.strings().collect();
        // A concatenation's recipe has a 1 for each value.
        let in_jdk =
            strings.iter().filter(|text| !text.contains('/')).map(|text| text.replace('.', "/").replace('\u{1}', ""));
        let in_jdk: Vec<_> = in_jdk.filter(|name| is_in_jdk_package(&format!("{name}/"))).collect();
        let is_capitalized = |name: &str| name.starts_with(char::is_uppercase);
        let is_package = |name: &&String| !name.split('/').any(is_capitalized) && class.name != CHARSETS;
        for package in in_jdk.iter().filter(is_package) {
            for simple in strings.iter().filter(|text| is_capitalized(text) && text.chars().all(char::is_alphanumeric))
            {
                self.add_class(&format!("{}/{simple}", package.trim_end_matches('/')), is_reflective_entry);
            }
        }

        let calls = |is_wanted: fn(&Member) -> bool| class.pool.methods().any(|method| is_wanted(&method));
        if calls(|method| method.owner.starts_with("java/lang/") && method.name == "newInstance") {
            for name in literals(class) {
                self.add_class(&name, |method| method.name == "<init>" && method.descriptor == "()V");
            }
        }
        if calls(finds_a_method) {
            for name in
                literals(class).into_iter().chain(in_jdk.into_iter().map(Text::from)).chain([class.name.clone()])
            {
                for owner in self.classes.ancestry(&name) {
                    for method in owner.file.methods.iter().filter(|method| strings.contains(&method.name)) {
                        self.call(
                            &Member::new(&owner.file.name, &method.name, &method.descriptor),
                            !method.is_static(),
                        );
                    }
                }
            }
        }
    }

    /// Loads what reflection needs to list the members of the library's public classes, though none of its code runs.
    pub fn add_declared_types(&mut self) {
        let mut pending: Vec<_> = self.classes.loaded.values().flatten().cloned().collect();
        let mut seen = BTreeSet::new();
        while let Some(class) = pending.pop() {
            if !class.is_guest && class.file.name.starts_with("java") && seen.insert(class.file.name.clone()) {
                pending.extend(declared_types(&class.file).iter().flat_map(|name| self.classes.ancestry(name)));
            }
        }
    }
}

/// Whether the method gives an array of a class's members.
pub(crate) fn lists_members(method: &Member) -> bool {
    let kinds = ["Methods", "Fields", "Constructors", "Classes"];
    method.owner == "java/lang/Class" && kinds.iter().any(|kind| method.name.ends_with(kind))
        || method.owner == "java/beans/Introspector"
}

fn finds_a_method(method: &Member) -> bool {
    method.owner == "java/lang/Class" && matches!(&*method.name, "getMethod" | "getDeclaredMethod")
        || method.name.starts_with("find") && method.descriptor.ends_with(")Ljava/lang/invoke/MethodHandle;")
}

/// The classes that its code has as values.
fn literals(class: &Class) -> BTreeSet<Text> {
    let bodies = class.methods.iter().filter_map(|method| class.body(method).ok().flatten());
    let literal = |op: Op| match op.insn {
        Insn::Const(Constant::Class(name)) => Some(name),
        _ => None,
    };
    bodies.flat_map(|body| body.code).filter_map(literal).collect()
}

/// Those of its members, with their type arguments and exceptions, and the classes that it is or has nested.
fn declared_types(class: &Class) -> Vec<Text> {
    let text_at = |index: &[u8]| class.pool.text(u16::from_be_bytes(index.try_into().ok()?)).ok();
    let fields = class.fields.iter().map(|field| (&field.descriptor, field.attribute("Signature")));
    let methods = class.methods.iter().map(|method| (&method.descriptor, method.attribute("Signature")));
    let signatures =
        fields.chain(methods).flat_map(|(erased, generic)| [Some(erased.clone()), generic.and_then(text_at)]);
    let mut names = Vec::new();
    for signature in signatures.chain([class.attribute("Signature").and_then(text_at)]).flatten() {
        // Before the `L` of a class there are only marks and the letters of primitive types.
        let parts = signature.split([';', '<', ':']).filter(|part| part.contains('/'));
        names.extend(parts.filter_map(|part| Some(Text::from(part.split_once('L')?.1))));
    }
    let thrown = class.methods.iter().filter_map(|method| method.attribute("Exceptions"));
    let indexes = thrown.flat_map(|table| table.as_chunks().0.iter().skip(1));
    names.extend(indexes.filter_map(|index| class.pool.class(u16::from_be_bytes(*index)).ok()));
    for inner in class.inner_classes().unwrap_or_default() {
        match inner.outer {
            Some(outer) if outer == class.name => names.push(inner.name),
            outer if inner.name == class.name => names.extend(outer),
            _ => {}
        }
    }
    names
}
