//! The tables against the compiled core library.

use classfile::{Class, Kind, MethodAccessFlags, descriptor};

use super::TABLES;
use crate::{
    ir::Intrinsic,
    link::{CORE_LIBRARY, Embedded},
    runtime::Body,
};

fn natives_of(files: Embedded) -> Vec<String> {
    let mut declared = Vec::new();
    for (_, bytes) in files {
        let class = Class::parse(bytes).unwrap();
        let natives = class.methods.iter().filter(|method| method.access.contains(MethodAccessFlags::NATIVE));
        declared.extend(natives.map(|method| format!("{}.{}{}", class.name, method.name, method.descriptor)));
    }
    declared
}

#[test]
fn each_native_method_is_defined_exactly_once() {
    let mut declared = natives_of(CORE_LIBRARY);
    let mut defined = Vec::new();
    for (class, natives) in TABLES.iter().copied().flatten() {
        defined.extend(natives.iter().map(|native| format!("{class}.{}{}", native.name, native.descriptor)));
    }
    // A patch also declares as native what it takes from its class.
    let of_patches = natives_of(jdk_library::PATCHES);
    declared.extend(of_patches.into_iter().filter(|native| defined.contains(native)));
    declared.sort();
    declared.dedup();
    defined.sort();
    assert_eq!(defined, declared);
}

#[test]
fn each_operation_has_the_types_of_its_method() {
    for native in TABLES.iter().copied().flatten().flat_map(|group| group.1) {
        let (parameters, result) = match native.body {
            Body::Instruction(Intrinsic::Unary(op)) => op.signature(),
            Body::Instruction(Intrinsic::Binary(op)) => op.signature(),
            _ => continue,
        };
        assert!(descriptor::parameter_kinds(native.descriptor).eq(parameters.iter().copied()), "{}", native.name);
        assert_eq!(Kind::of(descriptor::result(native.descriptor)), Some(result), "{}", native.name);
    }
}
