//! Which locals, or other numbered items, may still be read.

use classfile::{Body, Insn};

/// The live items before each instruction. Of locals, a `long` or `double` counts in its first slot.
#[derive(Debug)]
pub struct Liveness {
    words: usize,
    bits: Vec<u64>,
}

/// The items that are live at one place.
pub struct Live<'a>(&'a mut [u64]);

impl Live<'_> {
    /// Records a read.
    pub fn insert(&mut self, item: usize) {
        if let Some(word) = self.0.get_mut(item / 64) {
            *word |= 1 << (item % 64);
        }
    }

    /// Records a write.
    pub fn remove(&mut self, item: usize) {
        if let Some(word) = self.0.get_mut(item / 64) {
            *word &= !(1 << (item % 64));
        }
    }

    /// Records what an instruction does to the locals.
    pub fn step_back(&mut self, insn: &Insn) {
        match *insn {
            Insn::Store(_, slot) => self.remove(slot.into()),
            Insn::Load(_, slot) | Insn::Increment(slot, _) => self.insert(slot.into()),
            _ => {}
        }
    }

    /// Records a write of every item.
    pub fn clear(&mut self) {
        self.0.fill(0);
    }
}

impl Liveness {
    /// Analyses a body that has passed the type analysis. What a handler reads is live all through its range.
    pub fn of(body: &Body) -> Self {
        Self::with_reads(body, |_| None)
    }

    /// The same if the instruction at an index also reads the locals that `extra_reads` gives for it.
    pub fn with_reads<R: IntoIterator<Item = u16>>(body: &Body, extra_reads: impl Fn(usize) -> R) -> Self {
        Self::of_items(body, body.max_locals.into(), |index, live| {
            live.step_back(&body.code[index].insn);
            extra_reads(index).into_iter().for_each(|slot| live.insert(slot.into()));
        })
    }

    /// The same for `count` items of any kind. `step` turns what is live after an instruction into what is before it.
    pub fn of_items(body: &Body, count: usize, step: impl Fn(usize, &mut Live<'_>)) -> Self {
        let words = count.div_ceil(64);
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
                step(index, &mut Live(&mut live));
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

    /// Whether an item, such as a local's slot, may be read from before the instruction at `index` on.
    pub fn is_live(&self, index: usize, item: impl Into<usize>) -> bool {
        let item = item.into();
        item / 64 < self.words && self.bits[index * self.words + item / 64] & 1 << (item % 64) != 0
    }
}
