//! Stands in for the compiler when the feature `jit` is off.

use crate::{
    Stats,
    interpreter::{Completion, Frame},
    ir::Pc,
    link::Method,
    runtime::{Machine, Settings},
};

pub(crate) struct Compiler;

/// There is no compiled code to enter.
pub(crate) enum Entry {}

impl Compiler {
    pub fn new(_: &Settings) -> Self {
        Self
    }

    pub fn has_outdated_constants(&self) -> bool {
        false
    }

    pub fn report(&self, _: &mut Stats) {}
}

impl Machine {
    pub fn compiled(&self, _: &Method) -> Option<Entry> {
        None
    }

    pub fn on_call(&self, method: &Method) -> Option<Entry> {
        method.fuel.set(u32::MAX);
        None
    }

    pub fn on_loop(&self, _: &Method, _: Pc, _: u32) -> Option<Entry> {
        None
    }

    pub fn call_compiled(&self, entry: Entry, _: Frame) -> Completion {
        match entry {}
    }

    pub fn enter_loop(&self, entry: Entry, _: Frame) -> Completion {
        match entry {}
    }

    pub fn on_overridden(&self, _: &Method) {}

    pub fn free_all_code(&self) {}

    pub fn discard_all_code(&self) {}
}
