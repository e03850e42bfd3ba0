//! Calls, and the ways out of a method other than its return.

use std::mem::offset_of;

use cranelift_codegen::{
    cursor::Cursor,
    ir::{
        Block, ExtFuncData, ExternalName, FuncRef, Inst, InstBuilder, Signature, Type, UserExternalName, Value,
        condcodes::IntCC, types,
    },
};

use super::{Lowerer, TRUSTED, Target, WORD, carrier, type_of};
use crate::{
    class::Selector,
    heap::Storage,
    ir::Binary,
    jit::{
        calls::{self, REGISTER_ARGUMENTS},
        frames::{Callee, LINK, Purpose},
        graph::NodeId,
    },
    memory::Addr,
    runtime::{Fault, StopSignal},
};

impl Lowerer<'_> {
    /// Calls a function of the runtime.
    pub(super) fn call_function(&mut self, address: usize, arguments: &[Value], result: Type) -> Value {
        let signature = self.signature(arguments.iter().map(|&argument| self.type_of(argument)), Some(result));
        let address = self.address(Addr(address));
        let call = self.call_at(address, signature, arguments);
        self.cursor.func.dfg.first_result(call)
    }

    fn call_at(&mut self, address: Value, signature: Signature, arguments: &[Value]) -> Inst {
        let signature = self.cursor.func.import_signature(signature);
        self.cursor.ins().call_indirect(signature, address, arguments)
    }

    /// Names the target of a direct call.
    pub(super) fn import(&mut self, target: Target, signature: Signature) -> FuncRef {
        let function = &mut *self.cursor.func;
        let name = function.declare_imported_user_function(UserExternalName::new(0, self.targets.len() as u32));
        self.targets.push(target);
        let (name, signature) = (ExternalName::User(name), function.import_signature(signature));
        function.import_function(ExtFuncData { name, signature, colocated: true, patchable: false })
    }

    pub(super) fn frame_address(&mut self) -> Value {
        self.cursor.ins().stack_addr(WORD, self.frame, 0)
    }

    pub(super) fn call(&mut self, node: NodeId, callee: Callee, live: &[NodeId]) -> Option<Value> {
        let (graph, operands) = (self.graph, &self.graph[node].operands);
        let result = callee.result();
        let mut arguments = vec![self.frame_address()];
        for (index, &operand) in operands.iter().enumerate() {
            let value = self.value(operand);
            if index < REGISTER_ARGUMENTS {
                arguments.push(self.bitcast(carrier(graph[operand].kind), value));
            } else {
                let place = self.address(self.layout.arguments);
                self.cursor.ins().store(TRUSTED, value, place, 8 * index as i32);
            }
        }
        let signature = self.guest_signature(operands.iter().map(|&operand| graph[operand].kind), result);
        arguments.resize(signature.params.len(), arguments[0]);
        self.safepoint(node, Purpose::Call(callee), live);
        let call = match callee {
            Callee::Direct(method) => {
                let function = self.import(Target::Method(method), signature);
                self.cursor.ins().call(function, &arguments)
            }
            Callee::Virtual(_, selector) => {
                let entry = self.virtual_entry(arguments[1], selector);
                self.call_at(entry, signature, &arguments)
            }
            Callee::Link | Callee::NewArrays(..) => {
                let entry = self.address(Addr(calls::bridge as *const () as usize));
                self.call_at(entry, signature, &arguments)
            }
        };
        let (pending, zero) = (self.load_at(types::I8, self.layout.pending), self.constant(types::I8, 0));
        let (returned, resume) = (self.cursor.ins().icmp(IntCC::Equal, pending, zero), self.resume_block());
        self.require(returned, resume);
        result.map(|kind| self.bitcast(type_of(kind), self.cursor.func.dfg.first_result(call)))
    }

    pub(super) fn raise(&mut self, node: NodeId, fault: Fault, live: &[NodeId]) -> Value {
        let mut details = self.values(&self.graph[node].operands);
        details.resize(2, self.constant(types::I32, 0));
        self.safepoint(node, Purpose::Raise(fault), live);
        let arguments = [self.frame_address(), details[0], details[1]];
        let exception = self.call_function(calls::raise as *const () as usize, &arguments, WORD);
        let resume = self.resume_block();
        self.require(exception, resume);
        exception
    }

    /// The code that a virtual call runs on an object.
    fn virtual_entry(&mut self, receiver: Value, selector: Selector) -> Value {
        let (method, entries) = (self.table_entry(receiver, selector), self.address(self.layout.entries));
        let distance = self.scaled(method, Storage::Int);
        let entry = self.cursor.ins().iadd(entries, distance);
        let (offset, code) = (self.cursor.ins().uload32(TRUSTED, entry, 0), self.address(self.layout.code));
        self.cursor.ins().iadd(code, offset)
    }

    fn stop_limit(&mut self) -> Value {
        self.load_at(WORD, self.layout.stop.plus(offset_of!(StopSignal, limit)))
    }

    /// [`StopSignal::is_due`], without a call. A raised limit has its top bit set.
    pub(super) fn poll(&mut self) {
        let (limit, zero) = (self.stop_limit(), self.constant(WORD, 0));
        let (is_usual, raised) =
            (self.cursor.ins().icmp(IntCC::SignedGreaterThanOrEqual, limit, zero), self.cold_block());
        self.require(is_usual, raised);
        let next = self.cursor.current_block().expect("a block is open");
        self.within(raised, |this| {
            let (signal, stop) = (this.address(this.layout.stop), this.stop_block());
            let [limit, usual_limit, grace] =
                [offset_of!(StopSignal, limit), offset_of!(StopSignal, usual_limit), offset_of!(StopSignal, grace)]
                    .map(|offset| offset as i32);
            let reminders = this.cursor.ins().load(types::I32, TRUSTED, signal, grace);
            this.require(reminders, stop);
            let rest = this.with_constant(Binary::Isub, reminders, 1);
            this.cursor.ins().store(TRUSTED, rest, signal, grace);
            let usual = this.cursor.ins().load(WORD, TRUSTED, signal, usual_limit);
            this.cursor.ins().store(TRUSTED, usual, signal, limit);
            this.jump(next, &[]);
        });
    }

    /// Leaves the call to the interpreter if the native stack is low, or a stop has been requested.
    pub(super) fn check_stack(&mut self, given: &[Value]) {
        let (limit, here) = (self.stop_limit(), self.cursor.ins().get_stack_pointer(WORD));
        let (goes_on, low) =
            (self.cursor.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, here, limit), self.cold_block());
        self.require(goes_on, low);
        self.within(low, |this| {
            let arguments = this.address(this.layout.arguments);
            for (index, &argument) in (0..).zip(&given[1..]) {
                this.cursor.ins().store(TRUSTED, argument, arguments, 8 * index);
            }
            this.end_with(calls::interpret as _);
        });
    }

    pub(super) fn resume_block(&mut self) -> Block {
        let block = self.resume.unwrap_or_else(|| self.cold_block());
        *self.resume.insert(block)
    }

    fn stop_block(&mut self) -> Block {
        let block = self.stop.unwrap_or_else(|| self.cold_block());
        *self.stop.insert(block)
    }

    /// Returns what a function of the runtime gives.
    fn return_result_of(&mut self, function: *const (), arguments: &[Value]) {
        let result = self.graph.method.result.map(carrier);
        let word = self.call_function(function as usize, arguments, result.unwrap_or(WORD));
        self.cursor.ins().return_(result.map(|_| word).as_slice());
    }

    /// The same for a function that takes the unit and the caller, and needs nothing else of this frame.
    fn end_with(&mut self, function: *const ()) {
        let (unit, caller) =
            (self.address(self.layout.unit), self.cursor.ins().stack_load(WORD, WORD, self.frame, LINK as i32));
        self.return_result_of(function, &[unit, caller]);
    }

    pub(super) fn epilogues(&mut self) {
        if let Some(block) = self.resume {
            self.within(block, |this| {
                let frame = this.frame_address();
                this.return_result_of(calls::resume as _, &[frame]);
            });
        }
        if let Some(block) = self.stop {
            self.within(block, |this| this.end_with(calls::stop as _));
        }
    }
}
