//! Calls, and the ways out of a method other than its return.

use cranelift_codegen::ir::{
    Block, ExtFuncData, ExternalName, InstBuilder, Type, UserExternalName, Value, condcodes::IntCC, types,
};

use super::{Lowerer, TRUSTED, WORD, carrier, type_of};
use crate::{
    ir::CallSite,
    jit::{
        calls::{self, REGISTER_ARGUMENTS},
        frames::{Callee, LINK, Purpose},
        graph::V,
    },
    memory::Addr,
};

impl Lowerer<'_> {
    /// Calls a function of the runtime.
    pub(super) fn call_function(&mut self, address: usize, arguments: &[Value], result: Type) -> Value {
        let signature = self.signature(arguments.iter().map(|&argument| self.type_of(argument)), Some(result));
        let (signature, address) = (self.cursor.func.import_signature(signature), self.address(Addr(address)));
        let call = self.cursor.ins().call_indirect(signature, address, arguments);
        self.cursor.func.dfg.first_result(call)
    }

    pub(super) fn frame_address(&mut self) -> Value {
        self.cursor.ins().stack_addr(WORD, self.frame, 0)
    }

    pub(super) fn call(&mut self, node: V, callee: Callee, live: &[V]) -> Option<Value> {
        let (graph, operands) = (self.graph, &self.graph[node].operands);
        let result = match callee {
            Callee::Direct(method) => method.result,
            Callee::Virtual(site, _) => site.get::<CallSite>().method.result,
            Callee::Link => None,
            Callee::NewArrays(..) => Some(graph[node].kind),
        };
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
        let signature = self.cursor.func.import_signature(signature);
        self.safepoint(node, Purpose::Call(callee), live);
        let call = match callee {
            Callee::Direct(method) => {
                let name = self
                    .cursor
                    .func
                    .declare_imported_user_function(UserExternalName::new(0, self.callees.len() as u32));
                self.callees.push(method);
                let function =
                    ExtFuncData { name: ExternalName::User(name), signature, colocated: true, patchable: false };
                let function = self.cursor.func.import_function(function);
                self.cursor.ins().call(function, &arguments)
            }
            Callee::Virtual(_, selector) => {
                let method = self.table_entry(arguments[1], selector);
                let entry = self.cursor.ins().load(WORD, TRUSTED, method, 0);
                self.cursor.ins().call_indirect(signature, entry, &arguments)
            }
            Callee::Link | Callee::NewArrays(..) => {
                let entry = self.address(Addr(calls::bridge as *const () as usize));
                self.cursor.ins().call_indirect(signature, entry, &arguments)
            }
        };
        let (pending, zero) = (self.load_at(types::I8, self.layout.pending), self.constant(types::I8, 0));
        let (returned, resume) = (self.cursor.ins().icmp(IntCC::Equal, pending, zero), self.resume_block());
        self.require(returned, resume);
        result.map(|kind| self.bitcast(type_of(kind), self.cursor.func.dfg.first_result(call)))
    }

    /// A request to stop is a limit with its top bit set.
    pub(super) fn poll(&mut self) {
        let (limit, zero) = (self.load_at(WORD, self.layout.limit), self.constant(WORD, 0));
        let (goes_on, refuse) =
            (self.cursor.ins().icmp(IntCC::SignedGreaterThanOrEqual, limit, zero), self.refuse_block());
        self.require(goes_on, refuse);
    }

    pub(super) fn check_stack(&mut self) {
        let (limit, here) = (self.load_at(WORD, self.layout.limit), self.cursor.ins().get_stack_pointer(WORD));
        let (goes_on, refuse) =
            (self.cursor.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, here, limit), self.refuse_block());
        self.require(goes_on, refuse);
    }

    pub(super) fn resume_block(&mut self) -> Block {
        let block = self.resume.unwrap_or_else(|| self.cold_block());
        *self.resume.insert(block)
    }

    fn refuse_block(&mut self) -> Block {
        let block = self.refuse.unwrap_or_else(|| self.cold_block());
        *self.refuse.insert(block)
    }

    pub(super) fn epilogues(&mut self) {
        let result = self.graph.method.result.map(carrier);
        let finish = |this: &mut Self, function: *const (), arguments: &[Value]| {
            let word = this.call_function(function as usize, arguments, result.unwrap_or(WORD));
            this.cursor.ins().return_(result.map(|_| word).as_slice());
        };
        if let Some(block) = self.resume {
            self.within(block, |this| {
                let frame = this.frame_address();
                finish(this, calls::resume as _, &[frame]);
            });
        }
        if let Some(block) = self.refuse {
            self.within(block, |this| {
                let arguments = [
                    this.address(this.layout.machine),
                    this.cursor.ins().stack_load(WORD, WORD, this.frame, LINK as i32),
                ];
                finish(this, calls::refuse as _, &arguments);
            });
        }
    }
}
