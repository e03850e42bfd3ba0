//! Sizes of instructions, and branches that reach too far.

use std::mem;

use super::Body;
use crate::{Constant, Insn, InvokeKind, Switch};

impl Switch {
    /// The lowest key and the number of entries, if a table is not much larger than a sorted list.
    pub(super) fn as_table(&self) -> Option<(i32, usize)> {
        let keys = self.cases.iter().map(|&(key, _)| key);
        let (low, high) = (keys.clone().min()?, keys.max()?);
        let entries = high.abs_diff(low) as usize + 1;
        (entries <= 2 * self.cases.len() + 4).then_some((low, entries))
    }
}

impl Insn {
    /// The most bytes that it takes, with jumps in their short form.
    pub fn max_size(&self) -> usize {
        match self {
            Self::Label(_) | Self::Frame(_) => 0,
            Self::Plain(_) | Self::Return(_) | Self::Const(Constant::Null | Constant::Int(-1..=5)) => 1,
            Self::Load(_, ..=3) | Self::Store(_, ..=3) => 1,
            Self::Load(_, ..=255) | Self::Store(_, ..=255) | Self::Const(Constant::Int(-128..=127)) => 2,
            Self::Load(..) | Self::Store(..) | Self::NewArray(..) => 4,
            Self::Increment(..=255, -128..=127) => 3,
            Self::Increment(..) => 6,
            Self::Switch(switch) => {
                switch.as_table().map_or(12 + 8 * switch.cases.len(), |(_, entries)| 16 + 4 * entries)
            }
            Self::Invoke(InvokeKind::Interface, _) | Self::InvokeDynamic(_) => 5,
            _ => 3,
        }
    }
}

impl Body {
    /// A close upper bound on the size of the code, as long as that is under 32 KB.
    pub fn max_size(&self) -> usize {
        self.code.iter().map(|op| op.insn.max_size()).sum()
    }

    /// Lets each conditional branch that may not reach its target jump over a `goto`, which has a wide form.
    ///
    /// This adds branch targets, so frames are computed afterwards.
    pub fn widen_branches(&mut self) {
        const REACH: usize = i16::MAX as usize;
        if self.max_size() <= REACH {
            return;
        }
        let widest = |insn: &Insn| match insn {
            Insn::If(..) => 8,
            Insn::Goto(_) => 5,
            other => other.max_size(),
        };
        let offsets: Vec<_> =
            self.code.iter().scan(0, |end, op| Some(mem::replace(end, *end + widest(&op.insn)))).collect();
        let positions = self.label_positions();
        let offset_of = |label: crate::Label| offsets.get(positions[label.0 as usize]).copied().unwrap_or_default();
        for (index, op) in mem::take(&mut self.code).into_iter().enumerate() {
            match op.insn {
                Insn::If(condition, target) if offset_of(target).abs_diff(offsets[index]) > REACH => {
                    let next = self.new_label();
                    let code = [Insn::If(condition.negated(), next), Insn::Goto(target), Insn::Label(next)];
                    self.code.extend(code.map(|insn| op.with(insn)));
                }
                _ => self.code.push(op),
            }
        }
    }
}
