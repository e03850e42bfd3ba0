//! Fields, elements, headers and allocation.

use std::mem::offset_of;

use cranelift_codegen::{
    cursor::Cursor,
    ir::{Block, InstBuilder, MemFlagsData, Type, Value, condcodes::IntCC, types},
};

use super::{Lowerer, TRUSTED, WORD, type_of, values::Location};
use crate::{
    class::{Class, Selector},
    heap::{
        CARD_SHIFT, LARGE, Static, Storage,
        object::{ELEMENTS, FIELDS, HASH, LENGTH, array_size},
    },
    ir::Binary,
    jit::{
        calls,
        frames::Purpose,
        graph::{NodeId, Op, Place, Reason},
    },
    runtime::StopSignal,
};

pub(super) const UNALIGNED: MemFlagsData = MemFlagsData::new().with_notrap();
/// The most bytes that are cleared without a loop.
const UNROLLED: usize = 256;

fn stored_type(storage: Storage) -> Type {
    match storage {
        Storage::Boolean | Storage::Byte => types::I8,
        Storage::Char | Storage::Short => types::I16,
        _ => type_of(storage.kind()),
    }
}

fn word_type(size: u8) -> Type {
    Type::int_with_byte_size(size.into()).expect("a word has 1, 2, 4 or 8 bytes")
}

impl Lowerer<'_> {
    fn plus(&mut self, value: Value, constant: i64) -> Value {
        self.with_constant(Binary::Ladd, value, constant)
    }

    /// An index in bytes. One of 32 bits must not be negative.
    pub(super) fn scaled(&mut self, index: Value, storage: Storage) -> Value {
        let index = if self.type_of(index) == WORD { index } else { self.cursor.ins().uextend(WORD, index) };
        if storage.size() == 1 { index } else { self.with_constant(Binary::Lshl, index, storage.size().ilog2().into()) }
    }

    /// An `int` as a `long`. Neighbouring elements share one.
    fn extended(&mut self, value: Value) -> Value {
        let known = self.env.extension.filter(|known| known.0 == value).map(|known| known.1);
        let extended = known.unwrap_or_else(|| self.cursor.ins().sextend(WORD, value));
        self.env.extension = Some((value, extended));
        extended
    }

    /// A base and an offset.
    pub(super) fn locate(&mut self, place: Place, operands: &[NodeId]) -> (Value, i32) {
        match place {
            Place::Field(field, _) => (self.value(operands[0]), field.offset as i32),
            Place::StopRequest => (self.address(self.layout.stop), offset_of!(StopSignal, is_requested) as i32),
            Place::Static(slot, _) | Place::Premise(slot, _) => (self.address(slot), 0),
            Place::Element(storage) => {
                let array = self.value(operands[0]);
                if let Some(index) = self.graph.int_of(operands[1]).filter(|index| (0..1 << 24).contains(index)) {
                    return (array, ELEMENTS as i32 + index * storage.size() as i32);
                }
                // A constant that is added to an index goes into the address.
                let node = &self.graph[operands[1]];
                let added =
                    (node.op == Op::Binary(Binary::Iadd)).then(|| self.graph.int_of(node.operands[1])).flatten();
                let rest = node.operands.first().and_then(|&rest| self.env.locations.get(&rest)?.register);
                let (index, added) = match added.filter(|added| (-4096..4096).contains(added)).zip(rest) {
                    // The sum is an index, so it has not wrapped around. The rest may still be negative.
                    Some((added @ 1.., rest)) if self.graph.range(node.operands[0]).0 < 0 => {
                        (self.extended(rest), added)
                    }
                    Some((added, rest)) => (rest, added),
                    _ => (self.value(operands[1]), 0),
                };
                let offset = self.scaled(index, storage);
                (self.cursor.ins().iadd(array, offset), ELEMENTS as i32 + added * storage.size() as i32)
            }
        }
    }

    pub(super) fn load(&mut self, place: Place, operands: &[NodeId]) -> Value {
        let (base, offset) = self.locate(place, operands);
        let ins = self.cursor.ins();
        match place.storage() {
            Storage::Boolean => ins.uload8(types::I32, TRUSTED, base, offset),
            Storage::Byte => ins.sload8(types::I32, TRUSTED, base, offset),
            Storage::Char => ins.uload16(types::I32, TRUSTED, base, offset),
            Storage::Short => ins.sload16(types::I32, TRUSTED, base, offset),
            storage => ins.load(stored_type(storage), TRUSTED, base, offset),
        }
    }

    pub(super) fn store(&mut self, place: Place, operands: &[NodeId]) {
        let (stored, type_) = (operands[operands.len() - 1], stored_type(place.storage()));
        let (base, offset) = self.locate(place, operands);
        let value = match self.graph.word_of(stored) {
            Some(word) => self.constant(type_.as_int(), word as i64),
            None => self.value(stored),
        };
        let value =
            if type_.bytes() < self.type_of(value).bytes() { self.cursor.ins().ireduce(type_, value) } else { value };
        self.cursor.ins().store(TRUSTED, value, base, offset);
        let is_root = matches!(place, Place::Static(..));
        if place.storage() == Storage::Reference
            && !is_root
            && self.graph.word_of(stored).is_none()
            && self.fresh != Some(operands[0])
        {
            let (slot, shift) = (self.plus(base, offset.into()), self.constant(WORD, CARD_SHIFT.into()));
            let (card, cards) = (self.cursor.ins().ushr(slot, shift), self.address(self.layout.cards));
            let (card, marked) = (self.cursor.ins().iadd(cards, card), self.constant(types::I8, 1));
            self.cursor.ins().store(TRUSTED, marked, card, 0);
        }
    }

    pub(super) fn load_word(&mut self, size: u8, operands: &[NodeId]) -> Value {
        let (base, offset) = self.locate(Place::Element(Storage::Byte), operands);
        let word = self.cursor.ins().load(word_type(size), UNALIGNED, base, offset);
        if size == 8 { word } else { self.cursor.ins().uextend(WORD, word) }
    }

    pub(super) fn store_word(&mut self, size: u8, operands: &[NodeId]) {
        let ((base, offset), bits) = (self.locate(Place::Element(Storage::Byte), operands), self.value(operands[2]));
        let word = if size == 8 { bits } else { self.cursor.ins().ireduce(word_type(size), bits) };
        self.cursor.ins().store(UNALIGNED, word, base, offset);
    }

    pub(super) fn class_id(&mut self, object: Value) -> Value {
        self.cursor.ins().load(types::I32, TRUSTED, object, 0)
    }

    /// Reads from an object's class.
    pub(super) fn of_class(&mut self, type_: Type, object: Value, offset: usize) -> Value {
        let (id, classes) = (self.class_id(object), self.address(self.layout.classes));
        let id = self.cursor.ins().uextend(WORD, id);
        let class = self.cursor.ins().iadd(classes, id);
        self.cursor.ins().load(type_, TRUSTED, class, offset as i32)
    }

    pub(super) fn table_entry(&mut self, object: Value, selector: Selector) -> Value {
        let table = self.of_class(WORD, object, offset_of!(Class, table));
        self.cursor.ins().load(types::I32, TRUSTED, table, selector.offset() as i32)
    }

    /// The operations on an object's header.
    pub(super) fn header(&mut self, node: NodeId) -> Value {
        let object = self.value(self.graph[node].operands[0]);
        match self.graph[node].op {
            Op::ClassId => self.class_id(object),
            Op::TableEntry(selector) => self.table_entry(object, selector),
            Op::Length => self.cursor.ins().load(types::I32, TRUSTED, object, LENGTH as i32),
            Op::GetClass => {
                let root = self.of_class(WORD, object, offset_of!(Class, mirror) + Static::ADDRESS_OFFSET);
                let mirror = self.cursor.ins().load(WORD, TRUSTED, root, 0);
                self.guard(mirror, node, Reason::Expected);
                mirror
            }
            _ => {
                let string = self.constant(types::I32, self.layout.string.into());
                self.cursor.ins().store(TRUSTED, string, object, 0);
                object
            }
        }
    }

    pub(super) fn identity_hash(&mut self, object: NodeId) -> Value {
        let (object, missing, done) = (self.value(object), self.cold_block(), self.new_block());
        let hash = self.cursor.ins().load(types::I32, TRUSTED, object, HASH as i32);
        self.cursor.ins().brif(hash, done, &[hash.into()], missing, &[]);
        self.within(missing, |this| {
            let runtime = this.address(this.layout.runtime);
            let hash = this.call_function(calls::identity_hash as *const () as usize, &[runtime, object], types::I32);
            this.jump(done, &[hash]);
        });
        self.cursor.goto_bottom(done);
        self.cursor.func.dfg.append_block_param(done, types::I32)
    }

    /// Takes bytes from eden and writes a header, or goes to `slow`.
    fn bump(&mut self, class: &Class, size: Value, slow: Block) -> Value {
        let heap = self.address(self.layout.heap_top);
        let object = self.cursor.ins().load(WORD, TRUSTED, heap, 0);
        let end = self.cursor.ins().load(
            WORD,
            TRUSTED,
            heap,
            self.layout.heap_end.0.wrapping_sub(self.layout.heap_top.0) as i32,
        );
        let next = self.cursor.ins().iadd(object, size);
        let fits = self.cursor.ins().icmp(IntCC::UnsignedLessThanOrEqual, next, end);
        self.require(fits, slow);
        let header = self.constant(WORD, class.id.into());
        self.cursor.ins().store(TRUSTED, next, heap, 0);
        self.cursor.ins().store(TRUSTED, header, object, 0);
        object
    }

    /// Clears the words at these offsets, which ascend.
    fn clear(&mut self, object: Value, offsets: impl Iterator<Item = usize>) {
        let (mut offsets, mut wide) = (offsets.peekable(), None);
        while let Some(offset) = offsets.next() {
            let mut zero = self.constant(WORD, 0);
            if offsets.next_if_eq(&(offset + 8)).is_some() {
                let zeros = self.cursor.func.dfg.constants.insert(vec![0; 16].into());
                zero = *wide.get_or_insert_with(|| self.cursor.ins().vconst(types::I64X2, zeros));
            }
            self.cursor.ins().store(UNALIGNED, zero, object, offset as i32);
        }
    }

    /// Clears from an offset to a size. It may pass the end, since what follows in eden is free.
    fn clear_loop(&mut self, object: Value, start: usize, size: Value) {
        let (turn, done) = (self.new_block(), self.new_block());
        let (first, end) = (self.plus(object, start as i64), self.cursor.ins().iadd(object, size));
        self.jump(turn, &[first]);
        let place = self.cursor.func.dfg.append_block_param(turn, WORD);
        self.cursor.goto_bottom(turn);
        self.clear(place, (0..64).step_by(8));
        let next = self.plus(place, 64);
        let more = self.cursor.ins().icmp(IntCC::UnsignedLessThan, next, end);
        self.cursor.ins().brif(more, turn, &[next.into()], done, &[]);
        self.cursor.goto_bottom(done);
    }

    pub(super) fn new_object(
        &mut self,
        node: NodeId,
        class: &'static Class,
        following: &[NodeId],
        live: &[NodeId],
    ) -> Value {
        let (slow, size) = (self.cold_block(), self.constant(WORD, class.shape.size as i64));
        let object = self.bump(class, size, slow);
        // What is written before anything can look at the object needs no zeros. Nor does padding.
        let mut unset: Vec<_> = class.instance_fields().map(|field| field.offset).collect();
        for next in following.iter().map(|&next| &self.graph[next]) {
            match next.op {
                Op::Store(Place::Field(field, _)) if next.operands[0] == node && next.operands[1] != node => {
                    unset.retain(|&offset| offset != field.offset as usize);
                }
                _ if next.state.is_some() || next.op == Op::Poll || next.operands.contains(&node) => break,
                _ => {}
            }
        }
        if class.shape.size > UNROLLED {
            self.clear_loop(object, FIELDS, size);
        } else {
            self.clear(
                object,
                (FIELDS..class.shape.size).step_by(8).filter(|word| unset.iter().any(|offset| offset / 8 == word / 8)),
            );
        }
        let object = self.or_slowly(node, class, (object, None), slow, live);
        self.fresh = Some(node);
        object
    }

    pub(super) fn new_array(&mut self, node: NodeId, class: &'static Class, live: &[NodeId]) -> Value {
        let (operand, storage) = (self.graph[node].operands[0], class.shape.elements.unwrap_or(Storage::Reference));
        let (slow, length, most) =
            (self.cold_block(), self.value(operand), self.constant(types::I32, LARGE as i64 / 16));
        let is_small = self.cursor.ins().icmp(IntCC::UnsignedLessThan, length, most);
        self.require(is_small, slow);
        let bytes = self.scaled(length, storage);
        let (padded, mask) = (self.plus(bytes, ELEMENTS as i64 + 7), self.constant(WORD, !7));
        let size = self.cursor.ins().band(padded, mask);
        let (array, word) = (self.bump(class, size, slow), self.cursor.ins().uextend(WORD, length));
        self.cursor.ins().store(TRUSTED, word, array, LENGTH as i32);
        match self
            .graph
            .word_of(operand)
            .map(|length| array_size(storage, length as usize))
            .filter(|&size| size <= UNROLLED)
        {
            Some(size) => self.clear(array, (ELEMENTS..size).step_by(8)),
            None => self.clear_loop(array, ELEMENTS, size),
        }
        self.or_slowly(node, class, (array, Some(length)), slow, live)
    }

    /// Fills in the slow path of an allocation, which may collect, and joins it with the fast one.
    fn or_slowly(
        &mut self,
        node: NodeId,
        class: &'static Class,
        (object, length): (Value, Option<Value>),
        slow: Block,
        live: &[NodeId],
    ) -> Value {
        let join = self.new_block();
        let held: Vec<_> = live.iter().filter_map(|&value| Some((value, self.env.location(value).register?))).collect();
        self.jump(join, &[object].into_iter().chain(held.iter().map(|pair| pair.1)).collect::<Vec<_>>());
        let before = self.env.clone();
        self.within(slow, |this| {
            this.safepoint(node, Purpose::Allocation(class), live);
            let (frame, length) = (this.frame_address(), length.unwrap_or_else(|| this.constant(types::I32, 0)));
            let (object, resume) = (
                this.call_function(calls::allocate as *const () as usize, &[frame, length], WORD),
                this.resume_block(),
            );
            this.require(object, resume);
            let values: Vec<_> = [object].into_iter().chain(held.iter().map(|pair| this.value(pair.0))).collect();
            this.jump(join, &values);
        });
        self.cursor.goto_bottom(join);
        self.env = Default::default();
        let object = self.cursor.func.dfg.append_block_param(join, WORD);
        for (value, _) in held {
            let register = Some(self.cursor.func.dfg.append_block_param(join, type_of(self.graph[value].kind)));
            self.env.locations.insert(value, Location { register, ..before.location(value) });
        }
        object
    }
}
