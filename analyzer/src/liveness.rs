//! Which locals may still be read.

use classfile::{Body, Insn};

/// The live locals before each instruction. A `long` or `double` counts in its first slot.
#[derive(Debug)]
pub struct Liveness {
    words: usize,
    bits: Vec<u64>,
}

impl Liveness {
    /// Analyses a body that has passed the type analysis. What a handler reads is live all through its range.
    pub fn of(body: &Body) -> Self {
        Self::with_reads(body, |_| None)
    }

    /// The same if the instruction at an index also reads the local that `extra_read` gives for it.
    pub fn with_reads(body: &Body, extra_read: impl Fn(usize) -> Option<u16>) -> Self {
        let words = usize::from(body.max_locals).div_ceil(64);
        let mut liveness = Self { words, bits: vec![0; words * (body.code.len() + 1)] };
        let positions = body.label_positions();
        let mut live = vec![0; words];
        let mut changed = true;
        while changed {
            changed = false;
            for (index, op) in body.code.iter().enumerate().rev() {
                live.fill(0);
                let jumps = op.insn.targets().map(|target| positions[target.0 as usize]);
                jumps
                    .chain(op.insn.falls_through().then_some(index + 1))
                    .for_each(|next| liveness.add_to(&mut live, next));
                match op.insn {
                    Insn::Store(_, slot) if slot < body.max_locals => {
                        live[usize::from(slot / 64)] &= !(1 << (slot % 64))
                    }
                    Insn::Load(_, slot) | Insn::Increment(slot, _) if slot < body.max_locals => {
                        live[usize::from(slot / 64)] |= 1 << (slot % 64);
                    }
                    _ => {}
                }
                if let Some(slot) = extra_read(index) {
                    live[usize::from(slot / 64)] |= 1 << (slot % 64);
                }
                for handler in body.handlers.iter(op.guard).filter(|_| !op.insn.is_marker()) {
                    liveness.add_to(&mut live, positions[handler.target.0 as usize]);
                }
                let known = &mut liveness.bits[index * words..][..words];
                changed |= *known != live;
                known.copy_from_slice(&live);
            }
        }
        liveness
    }

    /// A label that is not placed yet reads nothing.
    fn add_to(&self, live: &mut [u64], index: usize) {
        let known = self.bits.get(index.saturating_mul(self.words)..).unwrap_or_default();
        live.iter_mut().zip(known).for_each(|(live, known)| *live |= known);
    }

    /// Whether the value in `slot` before the instruction at `index` may be read.
    pub fn is_live(&self, index: usize, slot: u16) -> bool {
        let word = usize::from(slot / 64);
        word < self.words && self.bits[index * self.words + word] & 1 << (slot % 64) != 0
    }
}
