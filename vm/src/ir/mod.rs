//! The register IR that both tiers work from.
//!
//! A method's registers are its arguments (one each, also for `long` and `double`), its other locals, and one for each
//! level of the operand stack. Instructions that name a class or member start as [`Inst::Unlinked`], and are replaced
//! when they first run. Nothing here counts or caches: the profile is the interpreter's.

mod liveness;
mod operands;
pub(crate) mod ops;
mod translate;

use std::cell::{Cell, OnceCell};

use classfile::{Insn, Kind, Text};
pub(crate) use liveness::Liveness;
pub(crate) use ops::{Binary, Test, Unary, Word};
pub(crate) use translate::translate;

use crate::{
    class::{Class, FieldRef, Method},
    heap::{Static, Storage},
};

/// The translator turns `new String(...)` into one call of this name. The verifier lets no class file use it.
pub(crate) const NEW_STRING: &str = "<new>";

pub(crate) type Reg = u16;
/// An index into [`Code::insts`].
pub(crate) type Pc = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    Reg(Reg),
    /// A constant, as a register would hold it.
    Imm(u64),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Inst {
    Nop,
    /// Ends a long run of straight code, so that the interpreter looks at the native stack now and then.
    Poll,
    /// 1 if the host wants the guest stopped, or else 0.
    StopRequested {
        dst: Reg,
    },
    Move {
        kind: Kind,
        dst: Reg,
        src: Operand,
    },
    Unary {
        op: Unary,
        dst: Reg,
        a: Reg,
    },
    Binary {
        op: Binary,
        dst: Reg,
        a: Reg,
        b: Operand,
    },
    Branch {
        test: Test,
        a: Reg,
        b: Operand,
        target: Pc,
    },
    Jump {
        target: Pc,
    },
    Switch {
        key: Reg,
        table: &'static SwitchTable<Pc>,
    },
    Return {
        value: Option<(Kind, Operand)>,
    },
    Unlinked(&'static Unlinked),
    GetField {
        storage: Storage,
        dst: Reg,
        object: Reg,
        field: FieldId,
    },
    PutField {
        storage: Storage,
        object: Reg,
        field: FieldId,
        value: Operand,
    },
    /// `fixed` names the class after whose initialisation the value never changes.
    GetStatic {
        dst: Reg,
        slot: Static,
        fixed: Option<&'static Class>,
    },
    PutStatic {
        slot: Static,
        value: Operand,
    },
    Load {
        storage: Storage,
        dst: Reg,
        array: Reg,
        index: Operand,
    },
    Store {
        storage: Storage,
        array: Reg,
        index: Reg,
        value: Operand,
    },
    Length {
        dst: Reg,
        array: Reg,
    },
    NullCheck {
        object: Reg,
    },
    GetClass {
        dst: Reg,
        object: Reg,
    },
    New {
        dst: Reg,
        class: &'static Class,
    },
    NewArray {
        dst: Reg,
        class: &'static Class,
        length: Reg,
    },
    NewArrays {
        dst: Reg,
        class: &'static Class,
        lengths: &'static [(Kind, Operand)],
    },
    /// Turns a fresh `char[]` into a `String`.
    Adopt {
        dst: Reg,
        array: Reg,
    },
    CheckCast {
        object: Reg,
        class: &'static Class,
    },
    InstanceOf {
        dst: Reg,
        object: Reg,
        class: &'static Class,
    },
    Call(&'static CallSite),
    Throw {
        exception: Reg,
    },
    MonitorEnter {
        object: Reg,
    },
    MonitorExit {
        object: Reg,
    },
}

/// An instance field. Two that differ never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FieldId {
    pub owner: &'static Class,
    pub offset: u32,
    pub is_final: bool,
}

impl From<FieldRef> for FieldId {
    fn from(field: FieldRef) -> Self {
        Self { owner: field.owner(), offset: field.offset as u32, is_final: field.is_final() }
    }
}

/// A native method of the core library that is a single instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Intrinsic {
    Unary(Unary),
    Binary(Binary),
    GetClass,
    StringLength,
    /// A string as a `char[]`, which has the same layout.
    StringUnits,
    Adopt,
    GetStringHash,
    SetStringHash,
}

/// What an [`Unlinked`] instruction becomes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Linked {
    pub inst: Inst,
    /// The class that has to be initialised before the instruction runs.
    pub needs: Option<&'static Class>,
}

/// An instruction whose symbol has not been resolved.
#[derive(Debug)]
pub(crate) struct Unlinked {
    pub symbol: Insn,
    /// The scratch register, if there is no result.
    pub dst: Reg,
    /// Only the value of a field store is ever a constant.
    pub operands: Box<[(Kind, Operand)]>,
    /// A symbol is resolved once, though its class may have to be initialised again.
    pub linked: OnceCell<Linked>,
    /// Whether it has run, and a restore has then unlinked it.
    pub is_revoked: Cell<bool>,
}

impl Unlinked {
    pub fn reg(&self, index: usize) -> Reg {
        self.operands[index].1.reg()
    }
}

impl Operand {
    /// For operands that the translator always puts in a register.
    #[inline(always)]
    pub fn reg(self) -> Reg {
        match self {
            Self::Reg(reg) => reg,
            Self::Imm(_) => 0,
        }
    }
}

#[derive(Debug)]
pub(crate) struct CallSite {
    pub dst: Reg,
    pub arguments: &'static [(Kind, Operand)],
    /// The target, or for a virtual call the method that the reference resolved to.
    pub method: &'static Method,
    pub is_virtual: bool,
    /// The interface that the receiver must implement, which the verifier does not check.
    pub interface: Option<&'static Class>,
}

/// Two sites are the same only if they are at one address.
impl PartialEq for CallSite {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for CallSite {}

impl std::hash::Hash for CallSite {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

#[derive(Debug)]
pub(crate) struct SwitchTable<T> {
    /// Sorted. Empty if the keys count up from `low`.
    pub keys: Box<[i32]>,
    pub low: i32,
    /// One for each key, and last the default.
    pub cases: Box<[T]>,
}

impl<T> SwitchTable<T> {
    #[inline(always)]
    pub fn case(&self, key: i32) -> &T {
        let default = self.cases.len() - 1;
        &self.cases[if self.keys.is_empty() {
            (key.wrapping_sub(self.low) as u32 as usize).min(default)
        } else {
            self.keys.binary_search(&key).unwrap_or(default)
        }]
    }

    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> SwitchTable<U> {
        SwitchTable { keys: self.keys.clone(), low: self.low, cases: self.cases.iter().map(convert).collect() }
    }
}

impl Inst {
    /// The register that it writes.
    pub fn destination(&self) -> Option<Reg> {
        match *self {
            Self::Unlinked(unlinked) => Some(unlinked.dst),
            Self::Call(site) => Some(site.dst),
            mut other => other.destination_mut().copied(),
        }
    }

    fn destination_mut(&mut self) -> Option<&mut Reg> {
        use Inst::*;
        match self {
            Move { dst, .. } | Unary { dst, .. } | Binary { dst, .. } | GetField { dst, .. } => Some(dst),
            GetStatic { dst, .. } | Load { dst, .. } | Length { dst, .. } | GetClass { dst, .. } => Some(dst),
            New { dst, .. } | NewArray { dst, .. } | NewArrays { dst, .. } | Adopt { dst, .. } => Some(dst),
            InstanceOf { dst, .. } | StopRequested { dst } => Some(dst),
            _ => None,
        }
    }

    /// Passes on each register that it reads, with the kind that it reads it as.
    pub fn for_uses(&self, mut each: impl FnMut(Kind, Reg)) {
        use Inst::*;
        let (int, reference) = (|reg| (Kind::Int, Operand::Reg(reg)), |reg| (Kind::Reference, Operand::Reg(reg)));
        let operands: &[(Kind, Operand)] = match *self {
            Nop
            | Poll
            | StopRequested { .. }
            | Jump { .. }
            | GetStatic { .. }
            | New { .. }
            | Return { value: None } => &[],
            Move { kind, src, .. } | Return { value: Some((kind, src)) } => &[(kind, src)],
            Unary { op, a, .. } => &[(op.signature().0[0], Operand::Reg(a))],
            Binary { op, a, b, .. } => &[(op.signature().0[0], Operand::Reg(a)), (op.signature().0[1], b)],
            Branch { test, a, b, .. } => &[(test.kind, Operand::Reg(a)), (test.kind, b)],
            Switch { key: reg, .. } | NewArray { length: reg, .. } => &[int(reg)],
            Unlinked(unlinked) => &unlinked.operands,
            Call(site) => site.arguments,
            NewArrays { lengths, .. } => lengths,
            PutField { storage, object, value, .. } => &[reference(object), (storage.kind(), value)],
            PutStatic { slot, value } => &[(slot.storage().kind(), value)],
            Load { array, index, .. } => &[reference(array), (Kind::Int, index)],
            Store { storage, array, index, value } => &[reference(array), int(index), (storage.kind(), value)],
            GetField { object, .. } | NullCheck { object } | GetClass { object, .. } => &[reference(object)],
            CheckCast { object, .. } | InstanceOf { object, .. } => &[reference(object)],
            MonitorEnter { object } | MonitorExit { object } => &[reference(object)],
            Length { array: reg, .. } | Adopt { array: reg, .. } | Throw { exception: reg } => &[reference(reg)],
        };
        for &(kind, operand) in operands {
            if let Operand::Reg(reg) = operand {
                each(kind, reg);
            }
        }
    }

    pub fn falls_through(&self) -> bool {
        !matches!(self, Self::Jump { .. } | Self::Switch { .. } | Self::Return { .. } | Self::Throw { .. })
    }

    /// The places that it can jump to.
    pub fn targets(&self) -> impl Iterator<Item = Pc> + use<> {
        let (single, cases): (_, &'static [Pc]) = match *self {
            Self::Branch { target, .. } | Self::Jump { target } => (Some(target), &[]),
            Self::Switch { table, .. } => (None, &table.cases),
            _ => (None, &[]),
        };
        single.into_iter().chain(cases.iter().copied())
    }

    fn can_throw(&self) -> bool {
        use Inst::*;
        match self {
            Nop | Poll | Move { .. } | Unary { .. } | Branch { .. } | Jump { .. } | Switch { .. } | Return { .. } => {
                false
            }
            Binary { op, .. } => op.divides(),
            _ => true,
        }
    }
}

/// An exception handler.
#[derive(Debug)]
pub(crate) struct Catch {
    /// `None` catches everything.
    pub class: Option<Text>,
    pub target: Pc,
}

/// Where an instruction came from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    /// 0 if unknown.
    pub line: u16,
    /// The index in the bytecode's body, as far as that fits.
    pub op: u16,
    /// An index into [`Code::catches`].
    pub catches: u32,
}

/// A translated method.
pub(crate) struct Code {
    pub insts: Box<[Cell<Inst>]>,
    pub places: Box<[Place]>,
    /// Lists of handlers, each in the order in which they are tried.
    pub catches: Box<[Box<[Catch]>]>,
    pub registers: Reg,
    /// Where a handler finds its exception.
    pub exception: Reg,
    liveness: OnceCell<Liveness>,
}

impl Code {
    pub fn inst(&self, pc: Pc) -> Inst {
        self.insts[pc as usize].get()
    }

    /// The same, but as it was before any restore unlinked it.
    #[cfg(feature = "jit")]
    pub fn inst_as_run(&self, pc: Pc) -> Inst {
        match self.inst(pc) {
            Inst::Unlinked(Unlinked { linked, is_revoked, .. })
                if is_revoked.get()
                    && let Some(linked) = linked.get() =>
            {
                linked.inst
            }
            inst => inst,
        }
    }

    pub fn catches_at(&self, pc: Pc) -> &[Catch] {
        &self.catches[self.places[pc as usize].catches as usize]
    }

    /// Worked out when the collector or the compiler first asks.
    pub fn liveness(&self) -> &Liveness {
        self.liveness.get_or_init(|| Liveness::of(self))
    }
}
