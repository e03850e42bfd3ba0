//! `java.lang.reflect.Proxy`: a class whose methods pass their number and their arguments to its handler.

use classfile::{ClassAccessFlags, Insn, InvokeKind, Kind, MethodAccessFlags, convert, descriptor, load_parameters};

use super::{OBJECT_TYPE, OBJECTS_TYPE, Writer};
use crate::{
    class::Class,
    link::{LinkError, Linker},
};

const PROXY: &str = "java/lang/reflect/Proxy";

impl Linker {
    /// Each signature is a method's name and then its descriptor. They follow from the interfaces.
    pub fn proxy(&self, interfaces: &[&'static Class], signatures: &[String]) -> Result<&'static Class, LinkError> {
        let numbers: Vec<_> = interfaces.iter().map(|interface| interface.index.to_string()).collect();
        self.generate(&format!("jdk/proxy1/$Proxy{}", numbers.join("_")), PROXY, self.load(PROXY)?, |generator| {
            generator.class.access = ClassAccessFlags::PUBLIC | ClassAccessFlags::FINAL;
            generator.class.interfaces = interfaces.iter().map(|interface| interface.name.clone()).collect();
            for (number, signature) in (0..).zip(signatures) {
                let (name, method) = signature.split_at(signature.rfind('(').unwrap_or_default());
                if !descriptor::is_method(method) {
                    return Err(format!("{signature} is not a method"));
                }
                let (mut writer, result) = (Writer::default(), descriptor::result(method));
                writer.0.extend([Insn::Load(Kind::Reference, 0), Insn::int(number)]);
                writer.pack(descriptor::parameters(method).zip(load_parameters(method, 1)))?;
                writer.call(InvokeKind::Static, PROXY, "call", format!("(L{PROXY};I{OBJECTS_TYPE}){OBJECT_TYPE}"));
                // A primitive result must be in its very own box.
                let boxed = descriptor::box_of(result).map_or(OBJECT_TYPE.into(), descriptor::of_class);
                writer.0.extend([convert(OBJECT_TYPE, &boxed)?, convert(&boxed, result)?].concat());
                writer.add(Insn::Return(Kind::of(result)));
                generator.method(MethodAccessFlags::FINAL, name, method, writer);
            }
            Ok(())
        })
    }
}
