//! A guest's own bootstrap methods, and the constants that need `java.lang.invoke`. They run only on a JDK's library.
//!
//! The generated class has the library's `Bootstrapping` make the object on first use, and keeps it in a static field.

use classfile::{
    Condition, Constant, Dynamic, Field, FieldAccessFlags, FieldOp, Insn, InvokeKind, Kind, Member, MethodAccessFlags,
    OBJECT, Opcode, Text, descriptor, load_parameters,
};

use super::{Generated, Generator, OBJECT_TYPE, OBJECTS_TYPE, STRING_TYPE, Writer, malformed};
use crate::{
    class::Method,
    link::{LinkError, Linker},
};

const HELPER: &str = "java/lang/invoke/Bootstrapping";
const CLASS_TYPE: &str = "Ljava/lang/Class;";
const HANDLE_TYPE: &str = "Ljava/lang/invoke/MethodHandle;";

/// Ends the message for a bootstrap method or constant that the core library cannot run.
pub(in crate::link) const NEEDS_JDK: &str =
    "that needs a JDK's library: see `tickweave run --library`, or `Java::jdk_library` for a build script";

/// The body of the method that stands for a call site.
pub(super) fn call_site(generator: &mut Generator, host: &Text, site: &Dynamic) -> Generated<Writer> {
    let mut writer = once(generator, |writer| writer.bootstrap(host, site))?;
    writer.pack(descriptor::parameters(&site.descriptor).zip(load_parameters(&site.descriptor, 0)))?;
    writer.call(InvokeKind::Static, HELPER, "call", format!("({OBJECT_TYPE}{OBJECTS_TYPE}){OBJECT_TYPE}"));
    writer.give(descriptor::result(&site.descriptor))?;
    Ok(writer)
}

impl Linker {
    /// A method that gives the constant. All of a class's uses share it, so they get the same object.
    pub(in crate::link) fn link_constant(
        &self,
        user: &Method,
        constant: &Constant,
    ) -> Result<&'static Method, LinkError> {
        let host = user.owner.host.unwrap_or(user.owner);
        let next = self.constants.borrow().len();
        let number = *self.constants.borrow_mut().entry(constant.clone()).or_insert(next);
        let class = self.generate(&format!("{}$$Lambda.C{number}", host.name), OBJECT, host, |generator| {
            let mut writer = once(generator, |writer| writer.constant(&host.name, constant))?;
            let type_ = type_of(constant);
            writer.give(type_)?;
            generator.method(MethodAccessFlags::STATIC, "<invoke>", &format!("(){type_}"), writer);
            Ok(())
        })?;
        Ok(class.methods()[0])
    }
}

fn type_of(constant: &Constant) -> &str {
    match constant {
        Constant::MethodType(_) => "Ljava/lang/invoke/MethodType;",
        Constant::Handle(_) => HANDLE_TYPE,
        Constant::Dynamic(dynamic) => &dynamic.descriptor,
        other => other.kind().descriptor(),
    }
}

/// Pushes the object that `make` has pushed when it first succeeded.
fn once(generator: &mut Generator, make: impl FnOnce(&mut Writer) -> Generated) -> Generated<Writer> {
    let [is_made, value] = [("isMade", "Z"), ("value", OBJECT_TYPE)].map(|(name, type_)| {
        generator.class.fields.push(Field::new(FieldAccessFlags::STATIC, name, type_));
        Member::new(&generator.class.name, name, type_)
    });
    let mut writer = Writer::default();
    writer.add(Insn::Field(FieldOp::GetStatic, is_made.clone()));
    let made = writer.unless(Condition::Zero);
    make(&mut writer)?;
    writer.add(Insn::Field(FieldOp::PutStatic, value.clone()));
    writer.0.extend([Insn::int(1), Insn::Field(FieldOp::PutStatic, is_made)]);
    writer.0.extend([Insn::Label(made), Insn::Field(FieldOp::GetStatic, value)]);
    Ok(writer)
}

fn text(text: &Text) -> Insn {
    Insn::Const(Constant::String(text.clone()))
}

impl Writer {
    fn constant(&mut self, host: &Text, constant: &Constant) -> Generated {
        match constant {
            Constant::Dynamic(dynamic) => return self.bootstrap(host, dynamic),
            Constant::MethodType(method) => {
                self.add(text(method));
                self.call(InvokeKind::Static, HELPER, "typeOf", format!("({STRING_TYPE}){OBJECT_TYPE}"));
            }
            Constant::Handle(handle) => {
                let member = &handle.member;
                self.0.extend([host, &member.owner].map(|class| Insn::Const(Constant::Class(class.clone()))));
                self.0.extend([Insn::int(handle.kind.kind().into()), text(&member.name), text(&member.descriptor)]);
                let method = format!("({CLASS_TYPE}{CLASS_TYPE}I{STRING_TYPE}{STRING_TYPE}){HANDLE_TYPE}");
                self.call(InvokeKind::Static, HELPER, "handle", method);
            }
            _ => return malformed(),
        }
        Ok(())
    }

    fn bootstrap(&mut self, host: &Text, dynamic: &Dynamic) -> Generated {
        let constants = [Constant::Class(host.clone()), Constant::Handle(dynamic.bootstrap.clone())];
        self.0.extend(constants.map(Insn::Const).into_iter().chain([&dynamic.name, &dynamic.descriptor].map(text)));
        self.pack(dynamic.arguments.iter().map(|argument| (type_of(argument), Insn::Const(argument.clone()))))?;
        let method = format!("({CLASS_TYPE}{HANDLE_TYPE}{STRING_TYPE}{STRING_TYPE}{OBJECTS_TYPE}){OBJECT_TYPE}");
        self.call(InvokeKind::Static, HELPER, "link", method);
        Ok(())
    }

    /// Returns the top object as this type.
    fn give(&mut self, type_: &str) -> Generated {
        match type_ {
            "V" => self.add(Insn::Plain(Opcode::Pop)),
            _ => self.unbox(type_)?,
        }
        self.add(Insn::Return(Kind::of(type_)));
        Ok(())
    }
}
