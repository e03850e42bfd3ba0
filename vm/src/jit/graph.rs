//! The compiler's own IR: SSA over basic blocks, with the interpreter's state wherever the code may have to leave.
//!
//! No edge is critical: a branch's successors have no other predecessor, and blocks meet only by jumps.

use std::ops::{Index, IndexMut};

use classfile::Kind;
use cranelift_codegen::entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    frames::{Callee, Helper},
    optimize::VectorLoop,
};
use crate::{
    class::{Class, Method, Selector},
    heap::{Static, Storage, object::is_changed_by_collector},
    ir::{Binary, FieldId, Pc, Reg, Test, Unary, Word},
    memory::Addr,
    runtime::Fault,
};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $prefix:literal: $list:ident of $item:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(super) struct $name(u32);
        entity_impl!($name, $prefix);

        impl Index<$name> for Graph {
            type Output = $item;
            fn index(&self, id: $name) -> &$item {
                &self.$list[id]
            }
        }

        impl IndexMut<$name> for Graph {
            fn index_mut(&mut self, id: $name) -> &mut $item {
                &mut self.$list[id]
            }
        }
    )*};
}

ids! {
    /// A node, and the value that it has.
    NodeId "v": nodes of Node;
    /// A block.
    BlockId "block": blocks of Block;
    /// A state.
    StateId "state": states of State;
}

impl NodeId {
    /// In a dead register, or a missing operand.
    pub const NONE: Self = Self(u32::MAX);
}

/// A set of memory cells. Two that differ never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    /// Takes the object.
    Field(FieldId, Storage),
    /// Takes the array and the index.
    Element(Storage),
    Static(Addr, Storage),
    /// Says whether something holds that only a restore undoes. Once the answer is yes, it stays so while code runs.
    Premise(Addr, Storage),
    /// Whether the host wants the guest stopped. An old answer will do until something has taken an unknown time.
    StopRequest,
}

impl Place {
    /// The number in a box of this class.
    pub fn boxed(class: &'static Class) -> Self {
        Self::Field(class.boxed_field().into(), class.boxed_field().storage)
    }

    pub fn storage(self) -> Storage {
        match self {
            Self::Field(_, storage) | Self::Element(storage) | Self::Static(_, storage) | Self::Premise(_, storage) => {
                storage
            }
            Self::StopRequest => Storage::Boolean,
        }
    }

    /// The elements of arrays that hold `storage`. The same instructions serve `boolean[]` and `byte[]`, so those are one.
    pub fn elements(storage: Storage) -> Self {
        Self::Element(if storage == Storage::Boolean { Storage::Byte } else { storage })
    }
}

impl From<Static> for Place {
    fn from(slot: Static) -> Self {
        Self::Static(slot.address(), slot.storage())
    }
}

/// Why compiled code hands over to the interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Reason {
    /// For an exception, or for something else that compiling again would not change.
    Expected,
    /// The profile had not seen this. The interpreter adds it.
    Unseen,
    /// A draft has made many calls that a larger budget would inline.
    Hot,
    /// A check that was moved out of the loop at this place has failed.
    Hoisted(&'static Method, Pc),
}

/// A reference in a root that never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Fixed {
    pub slot: Static,
    pub class: &'static Class,
    /// Of an array or a string.
    pub length: u32,
    /// The class, if this is a `java.lang.Class`.
    pub mirrored: Option<&'static Class>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    /// This and the next are in no block.
    Const(u64),
    Fixed(Fixed),
    Param(u16),
    /// A register of the interpreted frame that a loop takes over.
    Local(Reg),
    /// Has an operand for each predecessor.
    Phi,
    Unary(Unary),
    /// A division has a guard before it.
    Binary(Binary),
    /// A pure native function of doubles.
    Math(Addr),
    /// Takes a condition and two values.
    Select,
    /// This and the next three are conditions, 0 or 1. They are computed where they are used.
    Compare(Test),
    /// Less, as unsigned numbers.
    Below,
    /// This and the next six take an object that is not null.
    IsExactly(&'static Class),
    /// For a class that has a place in the display.
    IsSubclass(&'static Class),
    ClassId,
    TableEntry(Selector),
    Length,
    /// Gives the object a hash if it has none. Those are handed out in order, so this stays where it is.
    IdentityHash,
    /// Leaves if the class object has not been made.
    GetClass,
    Load(Place),
    /// The value is the last operand.
    Store(Place),
    /// Leaves unless the condition is as expected.
    Guard(bool, Reason),
    /// Leaves. It ends its block.
    Leave(Reason),
    /// Holds the state before a loop, for guards that move out of it.
    BeforeLoop,
    /// Holds the state at the start of a turn, for boxes that are made after the loop.
    LoopHead,
    /// Ends the method if the host wants the guest stopped.
    Poll,
    New(&'static Class),
    NewArray(&'static Class),
    /// Makes the exception of a fault, which has this class. It takes an index and a length, or the two ids of a cast.
    Raise(Fault, &'static Class),
    Adopt,
    /// Copies elements that have been checked. It takes what `System.arraycopy` does.
    Copy(Storage),
    /// Reads so many bytes of an array as a `long`, from an index that has been checked. It overlaps other places, and so
    /// stays where it is.
    LoadWord(u8),
    /// The same, to write the third operand.
    StoreWord(u8),
    /// Does turns of the loop with this index in [`Graph::vector_loops`].
    VectorLoop(usize),
    /// A result of the last of those.
    Reduction(usize),
    /// An object that is never made, unless the interpreter takes over. States hold its fields.
    Virtual(&'static Class),
    /// `valueOf` of the first operand, unless the second is not null and so is that box already.
    Box(&'static Class),
    /// The same in no block. It is made only if the interpreter takes over.
    VirtualBox(&'static Class),
    Call(Callee),
    /// A runtime function that neither collects nor throws.
    Helper(Helper),
}

impl Op {
    pub fn is_condition(self) -> bool {
        matches!(self, Self::Compare(_) | Self::Below | Self::IsExactly(_) | Self::IsSubclass(_))
    }

    /// Whether it depends only on its operands.
    pub fn is_pure(self) -> bool {
        use Op::*;
        self.is_condition()
            || matches!(self, Unary(_) | Binary(_) | Math(_) | Select | ClassId | TableEntry(_) | Length | GetClass)
    }

    /// Whether it has to run even if nothing uses its value.
    pub fn has_effect(self) -> bool {
        use Op::*;
        matches!(
            self,
            Store(_)
                | Guard(..)
                | Leave(_)
                | BeforeLoop
                | LoopHead
                | Poll
                | Call(_)
                | Helper(_)
                | IdentityHash
                | NewArray(_)
                | Copy(_)
                | LoadWord(_)
                | StoreWord(_)
                | VectorLoop(_)
        )
    }

    /// Whether it is in no block, and is made wherever it is needed.
    pub fn is_floating(self) -> bool {
        matches!(self, Self::Const(_) | Self::Fixed(_) | Self::Virtual(_) | Self::VirtualBox(_))
    }

    /// Whether objects may move.
    pub fn is_safepoint(self) -> bool {
        matches!(self, Self::New(_) | Self::NewArray(_) | Self::Raise(..) | Self::Call(_))
    }

    /// The same, while boxes are not yet written out.
    pub fn may_collect(self) -> bool {
        self.is_safepoint() || matches!(self, Self::Box(_))
    }

    /// Whether it may change what a load of `place` gives.
    pub fn writes(self, place: Place) -> bool {
        match (self, place) {
            (Self::Store(written), _) => written == place,
            (Self::Poll | Self::Copy(_) | Self::NewArray(_) | Self::Helper(_), Place::StopRequest) => true,
            (_, Place::Premise(..)) => false,
            (_, Place::Field(field, _)) if self.may_collect() && is_changed_by_collector(&field.owner.name) => true,
            (Self::Call(_), Place::Field(field, _)) => !field.is_final,
            (Self::Call(_), _) | (Self::Helper(Helper::ArrayCopy), Place::Element(_)) => true,
            (Self::StoreWord(_), _) => place == Place::Element(Storage::Byte),
            (Self::Copy(storage), _) => place == Place::elements(storage),
            _ => false,
        }
    }
}

pub(super) type Operands = SmallVec<[NodeId; 4]>;

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub op: Op,
    pub operands: Operands,
    /// `Int` if it has no value.
    pub kind: Kind,
    pub state: Option<StateId>,
}

/// The fields that have been written of an object that is [`Op::Virtual`].
pub(super) type Fields = Vec<(u32, Storage, NodeId)>;

/// An interpreter frame. A call's state is that while it runs; any other is from before an instruction, and nothing that
/// the guest could see has happened since.
#[derive(Clone, Debug)]
pub(super) struct State {
    /// The frame that this one was inlined into.
    pub caller: Option<StateId>,
    pub method: &'static Method,
    pub pc: Pc,
    pub registers: Vec<(Reg, NodeId)>,
    /// For the whole chain. Only the innermost state's count.
    pub objects: Vec<(NodeId, Fields)>,
}

impl State {
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut NodeId> {
        let fields = self.objects.iter_mut().flat_map(|object| &mut object.1).map(|field| &mut field.2);
        self.registers.iter_mut().map(|register| &mut register.1).chain(fields)
    }
}

#[derive(Clone, Debug)]
pub(super) enum End {
    Jump(BlockId),
    /// To the first if the condition holds.
    Branch(NodeId, [BlockId; 2]),
    /// The key indexes the list of indexes into the blocks, and is out of range for the first block.
    Table(NodeId, Vec<u32>, Vec<BlockId>),
    Return(Option<NodeId>),
    /// After [`Op::Leave`].
    Unreachable,
}

impl End {
    pub fn successors(&self) -> &[BlockId] {
        match self {
            Self::Jump(target) => std::slice::from_ref(target),
            Self::Branch(_, targets) => targets,
            Self::Table(_, _, targets) => targets,
            Self::Return(_) | Self::Unreachable => &[],
        }
    }

    pub fn successors_mut(&mut self) -> &mut [BlockId] {
        match self {
            Self::Jump(target) => std::slice::from_mut(target),
            Self::Branch(_, targets) => targets,
            Self::Table(_, _, targets) => targets,
            Self::Return(_) | Self::Unreachable => &mut [],
        }
    }

    pub fn operand(&self) -> Option<NodeId> {
        match *self {
            Self::Branch(value, _) | Self::Table(value, ..) | Self::Return(Some(value)) => Some(value),
            _ => None,
        }
    }

    pub fn operand_mut(&mut self) -> Option<&mut NodeId> {
        match self {
            Self::Branch(value, _) | Self::Table(value, ..) | Self::Return(Some(value)) => Some(value),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Block {
    pub predecessors: SmallVec<[BlockId; 2]>,
    pub phis: Vec<NodeId>,
    pub nodes: Vec<NodeId>,
    pub end: End,
    /// How often it runs for each entry of the code, by the profile.
    pub frequency: f32,
}

pub(super) struct Graph {
    pub nodes: PrimaryMap<NodeId, Node>,
    /// The first is the entry.
    pub blocks: PrimaryMap<BlockId, Block>,
    pub states: PrimaryMap<StateId, State>,
    pub method: &'static Method,
    /// The loop at which the code is entered, if it is not at the start.
    pub entry: Option<Pc>,
    pub vector_loops: Vec<VectorLoop>,
    /// The polls of innermost loops that make no calls, and whose counter cannot wrap around.
    pub polls_of_counted_loops: Vec<NodeId>,
    /// Whether every phi has all its operands.
    pub is_complete: bool,
    floating: FxHashMap<(Op, Kind), NodeId>,
    /// What replaces each node: itself, at first.
    replacements: PrimaryMap<NodeId, NodeId>,
}

impl Graph {
    pub const ENTRY: BlockId = BlockId(0);

    pub fn new(method: &'static Method, entry: Option<Pc>) -> Self {
        let (nodes, blocks, states, replacements) = Default::default();
        let mut graph = Self {
            nodes,
            blocks,
            states,
            method,
            entry,
            vector_loops: Vec::new(),
            polls_of_counted_loops: Vec::new(),
            is_complete: false,
            floating: FxHashMap::default(),
            replacements,
        };
        graph.new_block(1.0);
        graph
    }

    pub fn new_block(&mut self, frequency: f32) -> BlockId {
        let (predecessors, phis, nodes) = Default::default();
        self.blocks.push(Block { predecessors, phis, nodes, end: End::Unreachable, frequency })
    }

    /// Ends a block, and makes it a predecessor of its successors.
    pub fn end(&mut self, block: BlockId, end: End) {
        end.successors().iter().for_each(|&successor| self[successor].predecessors.push(block));
        self[block].end = end;
    }

    /// Moves the end of a block, and its nodes from `index` on, to the end of another.
    pub fn move_tail(&mut self, from: BlockId, index: usize, to: BlockId) {
        let (nodes, end) =
            (self[from].nodes.split_off(index), std::mem::replace(&mut self[from].end, End::Unreachable));
        for &successor in end.successors() {
            self[successor].predecessors.iter_mut().filter(|block| **block == from).for_each(|block| *block = to);
        }
        self[to].nodes.extend(nodes);
        self[to].end = end;
    }

    /// A node that is in no block yet.
    pub fn new_node(&mut self, op: Op, operands: &[NodeId], kind: Kind, state: Option<StateId>) -> NodeId {
        let node = self.nodes.push(Node { op, operands: operands.into(), kind, state });
        self.replacements.push(node)
    }

    pub fn append(
        &mut self,
        block: BlockId,
        op: Op,
        operands: &[NodeId],
        kind: Kind,
        state: Option<StateId>,
    ) -> NodeId {
        let node = self.new_node(op, operands, kind, state);
        self[block].nodes.push(node);
        node
    }

    pub fn new_phi(&mut self, block: BlockId, operands: &[NodeId]) -> NodeId {
        let phi = self.new_node(Op::Phi, operands, self[operands[0]].kind, None);
        self[block].phis.push(phi);
        phi
    }

    pub fn new_state(&mut self, state: State) -> StateId {
        self.states.push(state)
    }

    pub fn floating(&mut self, op: Op, kind: Kind) -> NodeId {
        if let Some(&known) = self.floating.get(&(op, kind)) {
            return known;
        }
        let node = self.new_node(op, &[], kind, None);
        self.floating.insert((op, kind), node);
        node
    }

    pub fn constant(&mut self, kind: Kind, word: u64) -> NodeId {
        self.floating(Op::Const(word), kind)
    }

    pub fn int(&mut self, value: i32) -> NodeId {
        self.constant(Kind::Int, value.word())
    }

    pub fn word_of(&self, value: NodeId) -> Option<u64> {
        if let Op::Const(word) = self[value].op { Some(word) } else { None }
    }

    pub fn int_of(&self, value: NodeId) -> Option<i32> {
        self.word_of(value).map(|word| word as i32)
    }

    /// Every use of `old` will be one of `new`, once [`Graph::apply_replacements`] has run.
    pub fn replace(&mut self, old: NodeId, new: NodeId) {
        self.replacements[old] = new;
    }

    pub fn resolve(&self, mut value: NodeId) -> NodeId {
        while self.replacements[value] != value {
            value = self.replacements[value];
        }
        value
    }

    pub fn resolve_operands(&mut self, node: NodeId) {
        for index in 0..self[node].operands.len() {
            self[node].operands[index] = self.resolve(self[node].operands[index]);
        }
    }

    pub fn apply_replacements(&mut self) {
        let resolved: PrimaryMap<NodeId, NodeId> = self.nodes.keys().map(|value| self.resolve(value)).collect();
        let operands = self.nodes.values_mut().flat_map(|node| &mut node.operands);
        let ends = self.blocks.values_mut().filter_map(|block| block.end.operand_mut());
        let states = self.states.values_mut().flat_map(State::values_mut);
        operands.chain(ends).chain(states).for_each(|value| *value = resolved[*value]);
        self.replacements = resolved;
    }

    /// A state and its callers, innermost first.
    pub fn chain(&self, state: StateId) -> impl Iterator<Item = &State> {
        std::iter::successors(Some(&self[state]), |state| state.caller.map(|caller| &self[caller]))
    }

    /// Every value that a state needs, some maybe twice.
    pub fn state_values(&self, state: StateId) -> impl Iterator<Item = NodeId> {
        let fields = self[state].objects.iter().flat_map(|object| &object.1).map(|field| field.2);
        let direct = self.chain(state).flat_map(|state| &state.registers).map(|register| register.1).chain(fields);
        direct.flat_map(|value| {
            let parts = if matches!(self[value].op, Op::VirtualBox(_)) { &self[value].operands[..] } else { &[] };
            std::iter::once(value).chain(parts.iter().copied())
        })
    }

    /// The state and the reason for a guard at the end of this block, if a loop follows whose guards may move there.
    pub fn guard_before_loop(&self, block: BlockId) -> Option<(StateId, Reason)> {
        let state = self[*self[block].nodes.last().filter(|&&node| self[node].op == Op::BeforeLoop)?].state?;
        Some((state, Reason::Hoisted(self[state].method, self[state].pc)))
    }

    /// Takes out the nodes that do nothing but hold a state.
    pub fn remove_markers(&mut self, marker: Op) {
        let nodes = &self.nodes;
        self.blocks.values_mut().for_each(|block| block.nodes.retain(|node| nodes[*node].op != marker));
    }
}

/// A listing, for those who work on the compiler.
impl std::fmt::Display for Graph {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for block in super::optimize::Cfg::of(self).order {
            let Block { predecessors, phis, nodes, end, frequency } = &self[block];
            writeln!(f, "{block:?} x{frequency:.3} from {predecessors:?}")?;
            for &value in phis.iter().chain(nodes) {
                let name =
                    |&operand: &NodeId| self.word_of(operand).map_or(operand.to_string(), |word| format!("#{word}"));
                let operands: Vec<_> = self[value].operands.iter().map(name).collect();
                writeln!(f, "    {value} = {:?} {}", self[value].op, operands.join(" "))?;
            }
            writeln!(f, "    {end:?}")?;
        }
        Ok(())
    }
}
