//! Where values are: in Cranelift's registers, in the frame, or both.
//!
//! A value is written to its slot at most once, and read back only when it is needed. So Cranelift sees nothing live
//! across a call, and a call on a rare path costs the common one nothing.

use classfile::Kind;
use cranelift_codegen::ir::{
    Block, InstBuilder, Value,
    immediates::{Ieee32, Ieee64},
    types,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Lowerer, WORD, type_of};
use crate::{
    heap::Storage,
    jit::{
        frames::{Purpose, SITE, SLOTS, Scope, Site, Source, VirtualObject},
        graph::{NodeId, Op, Reason, StateId},
    },
    memory::Addr,
};

const MANY_EXITS: u32 = 12;

#[derive(Clone, Copy)]
pub(super) struct Location {
    pub register: Option<Value>,
    pub is_stored: bool,
}

/// A value that has no entry is only in its slot or root.
#[derive(Clone, Default)]
pub(super) struct Env {
    pub locations: FxHashMap<NodeId, Location>,
    /// The exits that can be used again from here.
    pub exits: SmallVec<[(StateId, Reason, Block); 3]>,
    /// The last part of an index that was extended to 64 bits, and the result.
    pub extension: Option<(Value, Value)>,
}

impl Env {
    pub fn define(&mut self, value: NodeId, register: Value) {
        self.locations.insert(value, Location { register: Some(register), is_stored: false });
    }

    pub fn location(&self, value: NodeId) -> Location {
        self.locations.get(&value).copied().unwrap_or(Location { register: None, is_stored: true })
    }
}

fn storage_of(kind: Kind) -> Storage {
    if matches!(kind, Kind::Int | Kind::Float) { Storage::Int } else { Storage::Long }
}

impl Lowerer<'_> {
    pub(super) fn value(&mut self, value: NodeId) -> Value {
        let (op, kind) = (self.graph[value].op, self.graph[value].kind);
        match (op, kind) {
            (Op::Const(word), Kind::Float) => self.cursor.ins().f32const(Ieee32::with_bits(word as u32)),
            (Op::Const(word), Kind::Double) => self.cursor.ins().f64const(Ieee64::with_bits(word)),
            (Op::Const(word), _) => self.constant(type_of(kind), word as i64),
            _ if op.is_condition() => {
                let condition = self.condition(value, true);
                self.cursor.ins().uextend(types::I32, condition)
            }
            _ => self.env.location(value).register.unwrap_or_else(|| {
                let register = match op {
                    Op::Fixed(fixed) => self.load_at(WORD, fixed.slot.address()),
                    _ => self.cursor.ins().stack_load(WORD, type_of(kind), self.frame, self.slots.offset(value) as i32),
                };
                self.env.locations.insert(value, Location { register: Some(register), is_stored: true });
                register
            }),
        }
    }

    pub(super) fn values(&mut self, values: &[NodeId]) -> Vec<Value> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    /// Makes sure that a value is in its slot.
    pub(super) fn keep(&mut self, value: NodeId) {
        if let Some(Location { register: Some(register), is_stored: is_stored @ false }) =
            self.env.locations.get_mut(&value)
        {
            *is_stored = true;
            let register = *register;
            let offset = self.slots.assign(value);
            self.store_in_frame(register, offset);
        }
    }

    /// One store where a value is made saves one in each of many exits. That is much of the code, and of the time to make it.
    pub(super) fn keep_if_often_needed(&mut self, value: NodeId) {
        if self.exits[value] >= MANY_EXITS {
            self.keep(value);
        }
    }

    /// Puts all that is live in the frame, for a call that may move objects. Nothing is in a register afterwards.
    pub(super) fn safepoint(&mut self, node: NodeId, purpose: Purpose, live: &[NodeId]) {
        live.iter().for_each(|&value| self.keep(value));
        self.record_site(node, purpose, live);
        self.env = Env::default();
        self.fresh = None;
    }

    /// A block that hands over to the interpreter at the node's state.
    pub(super) fn exit(&mut self, node: NodeId, reason: Reason) -> Block {
        let state = self.graph[node].state.expect("a node that can leave has a state");
        if let Some(known) = self.env.exits.iter().find(|exit| (exit.0, exit.1) == (state, reason)) {
            return known.2;
        }
        let (block, env) = (self.cold_block(), self.env.clone());
        self.within(block, |this| {
            this.record_site(node, Purpose::Exit(reason), &[]);
            let resume = this.resume_block();
            this.jump(resume, &[]);
        });
        self.env = env;
        self.env.exits.retain(|exit| exit.0 == state);
        self.env.exits.push((state, reason, block));
        block
    }

    /// Writes what the node's state needs and has no slot of its own, and notes the site in the frame.
    fn record_site(&mut self, node: NodeId, purpose: Purpose, live: &[NodeId]) {
        let (graph, state) = (self.graph, self.graph[node].state.expect("a site has a state"));
        let is_root = |value: NodeId| graph[value].kind == Kind::Reference && !matches!(graph[value].op, Op::Fixed(_));
        let mut roots: Vec<_> =
            live.iter().filter(|&&value| is_root(value)).map(|&value| self.slots.offset(value)).collect();
        let mut spare = SmallVec::<[NodeId; 16]>::new();
        let mut boxes: Vec<_> =
            graph.state_values(state).filter(|&value| matches!(graph[value].op, Op::VirtualBox(_))).collect();
        boxes.sort_unstable();
        boxes.dedup();
        let mut source = |this: &mut Self, value: NodeId| {
            let offset = match graph[value].op {
                Op::Const(word) => return Source::Word(word),
                Op::Fixed(fixed) => return Source::Root(fixed.slot),
                Op::Virtual(_) => {
                    let index = graph[state].objects.iter().position(|object| object.0 == value);
                    return Source::Object(index.expect("a state describes its objects"));
                }
                Op::VirtualBox(_) => {
                    return Source::Object(graph[state].objects.len() + boxes.partition_point(|&other| other < value));
                }
                op if !op.is_condition() && this.env.location(value).is_stored => this.slots.offset(value),
                _ => {
                    let index = spare.iter().position(|&other| other == value).unwrap_or(spare.len());
                    if index == spare.len() {
                        spare.push(value);
                        let register = this.value(value);
                        this.store_in_frame(register, SLOTS + 8 * index as u32);
                    }
                    SLOTS + 8 * index as u32
                }
            };
            roots.extend(is_root(value).then_some(offset));
            Source::Slot(offset, storage_of(graph[value].kind))
        };
        let mut scopes = Vec::new();
        for frame in graph.chain(state) {
            let registers = frame.registers.iter().map(|&(reg, value)| (reg, source(self, value))).collect();
            scopes.push(Scope { method: frame.method, pc: frame.pc, registers });
        }
        let mut objects = Vec::new();
        for (object, fields) in &graph[state].objects {
            let Op::Virtual(class) = graph[*object].op else { unreachable!("only these are described") };
            let length = graph[*object].operands.first().and_then(|&length| graph.word_of(length)).unwrap_or(0) as u32;
            let fields =
                fields.iter().map(|&(offset, storage, value)| (offset, storage, source(self, value))).collect();
            objects.push(VirtualObject { class, length, fields, boxed: None });
        }
        for node in boxes.iter().map(|&value| &graph[value]) {
            let Op::VirtualBox(class) = node.op else { continue };
            let boxed = Some([0, 1].map(|index| source(self, node.operands[index])));
            objects.push(VirtualObject { class, length: 0, fields: Box::default(), boxed });
        }
        roots.sort_unstable();
        roots.dedup();
        let site = Box::new(Site {
            unit: self.layout.unit,
            purpose,
            scopes: scopes.into(),
            objects: objects.into(),
            roots: roots.into(),
        });
        let address = self.address(Addr::of(&*site));
        self.store_in_frame(address, SITE);
        self.sites.push(site);
    }
}
