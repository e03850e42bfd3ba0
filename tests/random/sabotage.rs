//! Passes with the kinds of fault that an optimisation could have. Each leaves code that verifies.

use tickweave::{
    Builtin, Convention, Optimisations, Strategy,
    analyzer::MethodRef,
    classfile::{Body, FieldOp, Insn, InvokeKind, Op, Opcode},
};

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// An int is taken to be unchanged since the last restore.
    SkippedSave,
    /// A long is saved as an int.
    NarrowedLong,
    /// Two yields in a row become one.
    MergedYields,
    /// A call on the class's own method ignores overriding.
    UnguardedDevirtualisation,
    /// Calls take the line on which their method starts.
    LostLine,
    /// A yield moves ahead of the plain call before it.
    EarlyYield,
}

impl Fault {
    pub const ALL: [Self; 6] = [
        Self::SkippedSave,
        Self::NarrowedLong,
        Self::MergedYields,
        Self::UnguardedDevirtualisation,
        Self::LostLine,
        Self::EarlyYield,
    ];
}

pub struct Sabotaged(pub Builtin, pub Option<Fault>);

impl Strategy for Sabotaged {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn convention(&self) -> Convention {
        self.0.convention()
    }

    fn optimisations(&self) -> Optimisations {
        self.0.optimisations()
    }

    fn trampolines(&self, method: &MethodRef, recursive: bool) -> bool {
        self.0.trampolines(method, recursive)
    }

    fn before_weaving(&self, method: &MethodRef, body: &mut Body) {
        let calls = |op: &Op, name: &str| matches!(&op.insn, Insn::Invoke(_, callee) if callee.name == name);
        let first_line = body.code.iter().map(|op| op.line).find(|&line| line > 0).unwrap_or(0);
        for index in 1..body.code.len() {
            let [before, op] = &mut body.code[index - 1..=index] else { continue };
            let yields = calls(op, "next");
            match (self.1, &mut op.insn) {
                (Some(Fault::UnguardedDevirtualisation), Insn::Invoke(kind @ InvokeKind::Virtual, callee))
                    if callee.owner == method.class.name =>
                {
                    *kind = InvokeKind::Special;
                }
                (Some(Fault::LostLine), Insn::Invoke(..)) => op.line = first_line,
                (Some(Fault::MergedYields), _) if calls(before, "next") && yields => op.insn = Insn::Plain(Opcode::Nop),
                (Some(Fault::EarlyYield), _) if calls(before, "value") && yields => std::mem::swap(before, op),
                _ => {}
            }
        }
    }

    fn after_weaving(&self, _: &MethodRef, body: &mut Body) {
        let replace = |op: Op| {
            let (Insn::Field(FieldOp::Put, target) | Insn::Invoke(_, target)) = &op.insn else { return vec![op] };
            let saves = target.owner.starts_with("org/serialthreads/runtime/") || target.owner.contains("$$");
            let plain = |opcode| Op { insn: Insn::Plain(opcode), ..op.clone() };
            match (self.1.filter(|_| saves), &*target.descriptor) {
                (Some(Fault::SkippedSave), "I") if target.name.ends_with('1') => vec![plain(Opcode::Pop2)],
                (Some(Fault::NarrowedLong), "J" | "(J)V") => vec![plain(Opcode::L2i), plain(Opcode::I2l), op],
                _ => vec![op],
            }
        };
        body.code = body.code.drain(..).flat_map(replace).collect();
    }
}
