//! The names in the Java runtime that generated code uses, and the names of what is generated.

use std::hash::Hasher;

use classfile::{FieldOp, Insn, InvokeKind, Member, Text};

/// The runtime version that generated code needs: `Strand.VERSION`.
pub const RUNTIME_VERSION: u32 = 1;

/// The class whose `emit` hands over a value and yields.
pub const GENERATOR: &str = "org/serialthreads/context/Generator";

pub(crate) const TRACE: &str = "org/serialthreads/runtime/Trace";
pub(crate) const STRAND: &str = "org/serialthreads/runtime/Strand";
pub(crate) const FUSED_STRAND: &str = "org/serialthreads/runtime/FusedStrand";
pub(crate) const CARRIER: &str = "org/serialthreads/runtime/Carrier";
pub(crate) const FRAME: &str = "org/serialthreads/runtime/Frame";
pub(crate) const CARRIED_FRAME: &str = "org/serialthreads/runtime/CarriedFrame";
pub(crate) const RESUMER: &str = "org/serialthreads/runtime/Resumer";
pub(crate) const WOVEN: &str = "org/serialthreads/runtime/Woven";
pub(crate) const OVERRIDES: &str = "org/serialthreads/runtime/Overrides";
pub(crate) const FAULTS: &str = "org/serialthreads/runtime/Faults";
pub(crate) const OBJECT_TYPE: &str = "Ljava/lang/Object;";

/// Stands for a yield between the passes. No such method exists.
const YIELD: &str = "<yield>";

pub(crate) fn yield_marker() -> Insn {
    call_static(STRAND, YIELD, "()V")
}

pub(crate) fn is_yield(insn: &Insn) -> bool {
    matches!(insn, Insn::Invoke(_, method) if method.name == YIELD)
}

/// Pops the number of further steps that the next yield lasts. Only in a thread's state machine.
pub(crate) fn idle_marker() -> Insn {
    call_static(STRAND, "<idle>", "(I)V")
}

/// A short tag that tells apart generated names. The same on every platform, because other jars rely on it.
pub(crate) fn tag(parts: &[&str]) -> String {
    let mut hasher = fnv::FnvHasher::default();
    for part in parts {
        hasher.write(part.as_bytes());
        hasher.write_u8(0xFF);
    }
    let hash = hasher.finish();
    format!("{:08x}", (hash ^ hash >> 32) as u32)
}

pub(crate) fn call_static(owner: impl Into<Text>, name: impl Into<Text>, descriptor: impl Into<Text>) -> Insn {
    Insn::Invoke(InvokeKind::Static, Member::new(owner, name, descriptor))
}

pub(crate) fn call_virtual(owner: impl Into<Text>, name: impl Into<Text>, descriptor: impl Into<Text>) -> Insn {
    Insn::Invoke(InvokeKind::Virtual, Member::new(owner, name, descriptor))
}

pub(crate) fn call_special(owner: impl Into<Text>, name: impl Into<Text>, descriptor: impl Into<Text>) -> Insn {
    Insn::Invoke(InvokeKind::Special, Member::new(owner, name, descriptor))
}

pub(crate) fn get_field(owner: impl Into<Text>, name: impl Into<Text>, descriptor: impl Into<Text>) -> Insn {
    Insn::Field(FieldOp::Get, Member::new(owner, name, descriptor))
}

pub(crate) fn put_field(owner: impl Into<Text>, name: impl Into<Text>, descriptor: impl Into<Text>) -> Insn {
    Insn::Field(FieldOp::Put, Member::new(owner, name, descriptor))
}

/// Pops an object and pushes its class. Throws for null.
pub(crate) fn get_class() -> Insn {
    call_virtual(classfile::OBJECT, "getClass", "()Ljava/lang/Class;")
}
