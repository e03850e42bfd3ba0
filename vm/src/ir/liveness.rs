//! Which registers are live, and as what kind. This gives both tiers their root maps.
//!
//! In verified code, a register that some path reads as a reference holds one on every path. So the uses alone tell the
//! kinds, and the stack needs neither tags nor clearing.

use classfile::Kind;

use super::{Code, Pc, Reg};

/// Sixteen registers to a word. Each has four bits: 0 if it is dead, or else its kind plus one.
type Set = [u64];

pub(crate) struct Liveness {
    width: usize,
    before: Vec<u64>,
    /// Each instruction's result, as it was when this was worked out. Linking may drop an unused one.
    results: Vec<Option<Reg>>,
}

fn set(registers: &mut Set, reg: Reg, kind: Option<Kind>) {
    let (word, shift) = (&mut registers[usize::from(reg / 16)], reg % 16 * 4);
    *word = *word & !(15 << shift) | kind.map_or(0, |kind| kind as u64 + 1) << shift;
}

fn for_each(registers: &Set, mut each: impl FnMut(Reg, Kind)) {
    const KINDS: [Kind; 5] = [Kind::Int, Kind::Long, Kind::Float, Kind::Double, Kind::Reference];
    for (index, &(mut word)) in registers.iter().enumerate() {
        while word != 0 {
            let shift = word.trailing_zeros() & !3;
            each((index * 16) as Reg + (shift / 4) as Reg, KINDS[(word >> shift & 15) as usize - 1]);
            word &= !(15 << shift);
        }
    }
}

impl Liveness {
    pub(super) fn of(code: &Code) -> Self {
        let width = usize::from(code.registers).div_ceil(16);
        let results = code.insts.iter().map(|inst| inst.get().destination()).collect();
        let mut this = Self { width, before: vec![0; width * code.insts.len()], results };
        let mut live = vec![0; width];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for pc in (0..code.insts.len() as Pc).rev() {
                this.across(code, pc, &mut live);
                code.inst(pc).for_uses(|kind, reg| set(&mut live, reg, Some(kind)));
                let known = &mut this.before[pc as usize * width..][..width];
                if *known != *live {
                    known.copy_from_slice(&live);
                    changed = true;
                }
            }
        }
        this
    }

    fn at(&self, pc: Pc) -> &Set {
        &self.before[pc as usize * self.width..][..self.width]
    }

    /// What is needed after the instruction, whether it completes or throws, apart from its result.
    fn across(&self, code: &Code, pc: Pc, live: &mut Set) {
        let inst = code.inst(pc);
        live.fill(0);
        let add = |live: &mut Set, pc| live.iter_mut().zip(self.at(pc)).for_each(|(word, more)| *word |= more);
        if inst.can_throw() {
            code.catches_at(pc).iter().for_each(|catch| add(live, catch.target));
            set(live, code.exception, None);
        }
        let result = self.results[pc as usize];
        // A handler may need the old value of the register that the result goes to.
        let old = result.map(|reg| live[usize::from(reg / 16)] & 15 << (reg % 16 * 4));
        inst.targets().chain(inst.falls_through().then_some(pc + 1)).for_each(|next| add(live, next));
        if let Some((reg, old)) = result.zip(old) {
            set(live, reg, None);
            live[usize::from(reg / 16)] |= old;
        }
    }

    /// The registers that are needed to run the instruction and all that follows.
    pub fn for_live_before(&self, pc: Pc, each: impl FnMut(Reg, Kind)) {
        for_each(self.at(pc), each);
    }

    /// The registers that are needed while the instruction's call is under way.
    pub fn for_live_across(&self, code: &Code, pc: Pc, each: impl FnMut(Reg, Kind)) {
        let mut live = smallvec::SmallVec::<[u64; 8]>::from_elem(0, self.width);
        self.across(code, pc, &mut live);
        for_each(&live, each);
    }
}
