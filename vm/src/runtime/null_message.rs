//! The messages of the `NullPointerException`s that instructions throw. They are worded only when somebody asks.

use std::ops::ControlFlow;

use analyzer::{NullMessage, null_messages};

use super::{Handle, Runtime, Scope, Trap};
use crate::class::{Method, MethodId};

pub(super) const NULL_POINTER: &str = "java/lang/NullPointerException";

/// For each instruction of a method's bytecode.
pub(super) type NullMessages = Vec<Option<NullMessage>>;

impl Scope<'_> {
    /// Notes in a new exception which instruction is running. Native and generated methods have none.
    pub(super) fn note_null_instruction(&self, exception: Handle<'_>) -> Result<(), Trap> {
        let mut site = 0;
        self.for_methods(|method, pc| {
            if let Some((pc, code)) = pc.zip(self.linker.translated(method)) {
                site = i64::from(method.id.0) << 16 | i64::from(code.places[pc as usize].op);
            }
            ControlFlow::Break(())
        });
        self.set(Some(exception), self.core_field(NULL_POINTER, "site")?, site.into())
    }
}

impl Runtime {
    /// Of what [`Scope::note_null_instruction`] has noted.
    pub fn null_message(&self, site: i64) -> Option<String> {
        let method = self.linker.method(MethodId((site >> 16) as u32))?;
        let messages = self.null_messages.get_or_insert_with(method, || self.linker.arena.keep(messages_of(method)));
        let NullMessage { action, reason } = messages.get(usize::from(site as u16))?.as_ref()?;
        Some(format!("{action}{reason}"))
    }
}

fn messages_of(method: &Method) -> NullMessages {
    let Some(file) = &method.owner.file else { return Vec::new() };
    let declared = &file.methods[usize::from(method.index)];
    file.body(declared).ok().flatten().map(|body| null_messages(declared, &body)).unwrap_or_default()
}
