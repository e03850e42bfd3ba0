//! Stands in for the compiler when the feature `jit` is off.
#![expect(unsafe_code)]

mod settings;

use std::io;

pub use settings::Jit;
pub(crate) use settings::{Settings, Stats};

use crate::{
    interpreter::{Frame, Interpreter},
    runtime::Trap,
};

pub(crate) struct Compiler;

impl Compiler {
    pub fn new(_: Settings) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn attach(&self, _: &Interpreter) {}

    #[inline(always)]
    pub unsafe fn call_frame(&self, interpreter: &Interpreter, frame: Frame) -> Result<u64, Trap> {
        // SAFETY: the caller's duties are the same.
        unsafe { interpreter.call_frame(frame) }
    }

    pub fn check_constants(&self) {}

    pub fn discard_code(&self) {}

    pub fn stats(&self) -> Stats {
        Stats::default()
    }
}
