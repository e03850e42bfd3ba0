//! From the graph to Cranelift's IR, and on to machine code.

mod arithmetic;
mod calls;
mod control;
mod division;
mod liveness;
mod memory;
mod slots;
mod values;
mod vector;
mod wide;

use std::sync::Arc;

use classfile::Kind;
use cranelift_codegen::{
    Context, FinalizedRelocTarget,
    control::ControlPlane,
    cursor::{Cursor, FuncCursor},
    entity::{EntitySet, PrimaryMap, SecondaryMap},
    ir::{
        AbiParam, Block, BlockArg, ExternalName, Function, InstBuilder, MemFlagsData, Signature, StackSlot,
        StackSlotData, StackSlotKind, Type, Value, types,
    },
    isa::TargetIsa,
    settings::{self, Configurable},
};
use liveness::Liveness;
use rustc_hash::FxHashMap;
use slots::Slots;
use values::Env;

use super::{
    Compiler,
    calls::REGISTER_ARGUMENTS,
    frames::{LINK, SLOTS, Site},
    graph::{BlockId, Graph, NodeId, Op},
    optimize::{Cfg, optimize},
    processor::{DIRECT_CALL, OWN_CONVENTION, direct_call},
};
use crate::{class::Method, memory::Addr};

const WORD: Type = types::I64;
const TRUSTED: MemFlagsData = MemFlagsData::trusted();

/// The addresses that a machine's code has in it.
pub(super) struct Layout {
    runtime: Addr,
    unit: Addr,
    stop: Addr,
    pending: Addr,
    arguments: Addr,
    heap_top: Addr,
    heap_end: Addr,
    cards: Addr,
    classes: Addr,
    entries: Addr,
    code: Addr,
    string: u32,
}

impl Layout {
    pub fn of(compiler: &Compiler, unit: Addr) -> Self {
        let runtime = compiler.runtime();
        Self {
            runtime: Addr::of(runtime),
            unit,
            stop: Addr::of(&runtime.stop),
            pending: Addr::of(&compiler.pending.is_set),
            arguments: Addr::of(&compiler.arguments),
            heap_top: Addr::of(&runtime.heap.top),
            heap_end: Addr::of(&runtime.heap.end),
            cards: runtime.heap.cards,
            classes: runtime.linker.classes.base(),
            entries: compiler.entries.address(),
            code: compiler.entries.base.get(),
            string: runtime.linker.known().string.id,
        }
    }
}

pub(super) struct Compiled {
    pub code: Vec<u8>,
    /// The offset of each direct call's distance, and its target.
    pub calls: Vec<(usize, &'static Method)>,
    /// The code has their addresses.
    #[expect(clippy::vec_box)]
    pub sites: Vec<Box<Site>>,
}

/// What a direct call goes to.
enum Target {
    Method(&'static Method),
    /// Machine code that follows the method's own.
    Kernel(Vec<u8>),
}

pub(super) struct Backend {
    isa: Arc<dyn TargetIsa>,
    context: Context,
}

impl Backend {
    /// Gives `None` on a processor that Cranelift does not support.
    pub fn new() -> Option<Self> {
        let mut flags = settings::builder();
        let verify = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in [
            // The graph is optimised already. Cranelift's own pass would keep addresses and constants alive across calls.
            ("opt_level", "none"),
            ("enable_verifier", verify),
            ("enable_heap_access_spectre_mitigation", "false"),
            ("enable_table_access_spectre_mitigation", "false"),
            ("unwind_info", "false"),
            ("enable_probestack", if cfg!(windows) { "true" } else { "false" }),
            ("probestack_strategy", "inline"),
        ] {
            flags.set(name, value).ok()?;
        }
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        Some(Self { isa, context: Context::new() })
    }

    pub fn compile(&mut self, mut graph: Graph, layout: &Layout) -> Option<Compiled> {
        optimize(&mut graph);
        self.context.clear();
        let cfg = Cfg::of(&graph);
        let (sites, targets) = Lowerer::new(&graph, &cfg, layout, &*self.isa, &mut self.context.func).run();
        let result =
            self.context.compile(&*self.isa, &mut ControlPlane::default()).map(drop).map_err(|error| error.inner);
        assert!(result.is_ok(), "{}: {result:?}\n{}", graph.method, self.context.func);
        let compiled = self.context.compiled_code()?;
        let (mut code, mut calls) = (compiled.code_buffer().to_vec(), Vec::new());
        for reloc in compiled.buffer.relocs() {
            // Anything else is a library call, which Cranelift makes for rounding on processors without SSE 4.1.
            let (DIRECT_CALL, &FinalizedRelocTarget::ExternalName(ExternalName::User(name))) =
                (reloc.kind, &reloc.target)
            else {
                return None;
            };
            let offset = reloc.offset as usize;
            match &targets[self.context.func.params.user_named_funcs()[name].index as usize] {
                Target::Method(method) => calls.push((offset, *method)),
                Target::Kernel(kernel) => {
                    let call = direct_call((code.len() - offset) as isize);
                    code[offset..][..call.len()].copy_from_slice(&call);
                    code.extend(kernel);
                }
            }
        }
        Some(Compiled { code, calls, sites })
    }
}

struct Lowerer<'a> {
    graph: &'a Graph,
    cfg: &'a Cfg,
    layout: &'a Layout,
    isa: &'a dyn TargetIsa,
    cursor: FuncCursor<'a>,
    liveness: Liveness,
    /// Where the values are at the current place.
    env: Env,
    /// The frame's block.
    frame: StackSlot,
    slots: Slots,
    /// For each value, how often states mention it.
    exits: SecondaryMap<NodeId, u32>,
    /// For each block, the edges to it that have been reached.
    arrivals: PrimaryMap<BlockId, Vec<control::Arrival>>,
    /// How the values get into each block that has been started and has edges still to come.
    heads: FxHashMap<BlockId, control::Entrance>,
    /// The shared ends of the code: handing over to the interpreter, and stopping.
    resume: Option<Block>,
    stop: Option<Block>,
    /// Whether the blocks that are being made are rarely run.
    is_cold: bool,
    /// The object that this block has just allocated. It is young, and needs no write barrier.
    fresh: Option<NodeId>,
    /// The results of the last [`Op::VectorLoop`].
    reductions: Vec<Value>,
    #[expect(clippy::vec_box)]
    sites: Vec<Box<Site>>,
    targets: Vec<Target>,
}

fn type_of(kind: Kind) -> Type {
    match kind {
        Kind::Int => types::I32,
        Kind::Long | Kind::Reference => types::I64,
        Kind::Float => types::F32,
        Kind::Double => types::F64,
    }
}

/// The integer type in which a value is passed.
fn carrier(kind: Kind) -> Type {
    type_of(kind).as_int()
}

impl<'a> Lowerer<'a> {
    fn new(
        graph: &'a Graph,
        cfg: &'a Cfg,
        layout: &'a Layout,
        isa: &'a dyn TargetIsa,
        function: &'a mut Function,
    ) -> Self {
        let (mut exit_slots, mut exits) = (0, SecondaryMap::<NodeId, u32>::new());
        let mut seen = EntitySet::new();
        for state in cfg.order.iter().flat_map(|&block| &graph[block].nodes).filter_map(|&node| graph[node].state) {
            if seen.insert(state) {
                exit_slots = exit_slots.max(graph.state_values(state).inspect(|value| exits[*value] += 1).count());
            }
        }
        let liveness = Liveness::of(graph, cfg);
        Self {
            graph,
            cfg,
            layout,
            isa,
            frame: function.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 3)),
            cursor: FuncCursor::new(function),
            slots: Slots::new(SLOTS + 8 * exit_slots as u32, liveness.spans(graph, cfg)),
            liveness,
            env: Env::default(),
            exits,
            arrivals: graph.blocks.keys().map(|_| Vec::new()).collect(),
            heads: FxHashMap::default(),
            resume: None,
            stop: None,
            is_cold: false,
            fresh: None,
            reductions: Vec::new(),
            sites: Vec::new(),
            targets: Vec::new(),
        }
    }

    #[expect(clippy::vec_box)]
    fn run(mut self) -> (Vec<Box<Site>>, Vec<Target>) {
        self.prologue();
        for &block in &self.cfg.order {
            if block != Graph::ENTRY {
                self.enter(block);
                self.graph[block].phis.iter().for_each(|&phi| self.keep_if_often_needed(phi));
            }
            let nodes = &self.graph[block].nodes;
            let mut across = self.liveness.across_safepoints(self.graph, block);
            for (index, &node) in nodes.iter().enumerate() {
                let live = if self.graph[node].op.is_safepoint() { across.pop() } else { None };
                if let Some(value) = self.node(node, &nodes[index + 1..], &live.unwrap_or_default()) {
                    self.env.define(node, value);
                }
                self.keep_if_often_needed(node);
            }
            self.end(block);
        }
        self.epilogues();
        self.cursor.func.sized_stack_slots[self.frame].size = self.slots.end();
        (self.sites, self.targets)
    }

    fn prologue(&mut self) {
        let method = self.graph.method;
        let parameters = if self.graph.entry.is_some() { &[Kind::Long][..] } else { &method.parameters };
        self.cursor.func.signature = self.guest_signature(parameters.iter().copied(), method.result);
        let entry = self.new_block();
        let types: Vec<_> = self.cursor.func.signature.params.iter().map(|parameter| parameter.value_type).collect();
        let given: Vec<_> =
            types.into_iter().map(|type_| self.cursor.func.dfg.append_block_param(entry, type_)).collect();
        self.cursor.goto_bottom(entry);
        self.store_in_frame(given[0], LINK);
        for &node in &self.graph[Graph::ENTRY].nodes {
            let type_ = type_of(self.graph[node].kind);
            let value = match self.graph[node].op {
                Op::Param(index) if usize::from(index) < REGISTER_ARGUMENTS => {
                    self.bitcast(type_, given[usize::from(index) + 1])
                }
                Op::Param(index) => self.load_at(type_, self.layout.arguments.plus(8 * usize::from(index))),
                Op::Local(reg) => self.cursor.ins().load(type_, TRUSTED, given[1], 8 * i32::from(reg)),
                _ => continue,
            };
            self.env.define(node, value);
        }
        let mut nodes = self.cfg.order.iter().flat_map(|&block| &self.graph[block].nodes);
        // The interpreter looks at the stack before it enters a loop.
        if self.graph.entry.is_none() && nodes.any(|&node| matches!(self.graph[node].op, Op::Call(_))) {
            self.check_stack(&given);
        }
    }

    /// Gives the node's value, if it is computed here. `live` is what a safepoint has to keep.
    fn node(&mut self, node: NodeId, following: &[NodeId], live: &[NodeId]) -> Option<Value> {
        let operands = &self.graph[node].operands;
        Some(match self.graph[node].op {
            Op::Unary(op) => self.unary(op, operands[0]),
            Op::Binary(op) => self.binary(op, operands[0], operands[1]),
            Op::Math(function) => {
                let arguments = self.values(operands);
                self.call_function(function.0, &arguments, types::F64)
            }
            Op::Select => {
                let (condition, [a, b]) =
                    (self.condition(operands[0], true), [1, 2].map(|index| self.value(operands[index])));
                self.cursor.ins().select(condition, a, b)
            }
            Op::ClassId | Op::TableEntry(_) | Op::Length | Op::GetClass | Op::Adopt => self.header(node),
            Op::IdentityHash => self.identity_hash(operands[0]),
            Op::Reduction(index) => self.reductions[index],
            Op::Load(place) => self.load(place, operands),
            Op::LoadWord(size) => self.load_word(size, operands),
            Op::New(class) => self.new_object(node, class, following, live),
            Op::NewArray(class) => self.new_array(node, class, live),
            Op::Raise(fault, _) => self.raise(node, fault, live),
            Op::Call(callee) => self.call(node, callee, live)?,
            Op::Helper(helper) => {
                let runtime = self.address(self.layout.runtime);
                let arguments = [vec![runtime], self.values(operands)].concat();
                self.call_function(helper.address(), &arguments, type_of(self.graph[node].kind))
            }
            other => {
                match other {
                    Op::Store(place) => self.store(place, operands),
                    Op::Guard(expected, reason) => {
                        let passes = self.condition(operands[0], expected);
                        self.guard(passes, node, reason);
                    }
                    Op::Leave(reason) => {
                        let exit = self.exit(node, reason);
                        self.jump(exit, &[]);
                    }
                    Op::VectorLoop(index) => self.reductions = self.groups(node, &self.graph.vector_loops[index]),
                    Op::StoreWord(size) => self.store_word(size, operands),
                    Op::Copy(storage) => self.copy(storage, operands),
                    Op::Poll => self.poll(),
                    _ => {}
                }
                return None;
            }
        })
    }

    fn signature(&self, parameters: impl IntoIterator<Item = Type>, result: Option<Type>) -> Signature {
        let (params, returns) =
            (parameters.into_iter().map(AbiParam::new).collect(), result.into_iter().map(AbiParam::new).collect());
        Signature { params, returns, call_conv: self.isa.default_call_conv() }
    }

    fn guest_signature(&self, parameters: impl Iterator<Item = Kind>, result: Option<Kind>) -> Signature {
        let mut types: Vec<_> = [WORD].into_iter().chain(parameters.take(REGISTER_ARGUMENTS).map(carrier)).collect();
        // There the last ones are on the stack, and the bridge owns them all.
        if cfg!(windows) {
            types.resize(1 + REGISTER_ARGUMENTS, WORD);
        }
        let signature = self.signature(types, result.map(carrier));
        Signature { call_conv: OWN_CONVENTION.unwrap_or(signature.call_conv), ..signature }
    }

    fn new_block(&mut self) -> Block {
        let block = self.cursor.func.dfg.make_block();
        self.cursor.func.layout.append_block(block);
        if self.is_cold {
            self.cursor.func.layout.set_cold(block);
        }
        block
    }

    fn cold_block(&mut self) -> Block {
        let block = self.new_block();
        self.cursor.func.layout.set_cold(block);
        block
    }

    fn jump(&mut self, target: Block, values: &[Value]) {
        let arguments: Vec<BlockArg> = values.iter().map(|&value| value.into()).collect();
        self.cursor.ins().jump(target, &arguments);
    }

    /// Goes on in a new block if the condition holds.
    fn require(&mut self, condition: Value, otherwise: Block) {
        let next = self.new_block();
        self.cursor.ins().brif(condition, next, &[], otherwise, &[]);
        self.cursor.goto_bottom(next);
    }

    /// Fills in another block, and comes back.
    fn within<T>(&mut self, block: Block, body: impl FnOnce(&mut Self) -> T) -> T {
        let (position, is_cold) = (self.cursor.position(), self.is_cold);
        self.is_cold = self.cursor.func.layout.is_cold(block);
        self.cursor.goto_bottom(block);
        let result = body(self);
        self.cursor.set_position(position);
        self.is_cold = is_cold;
        result
    }

    fn constant(&mut self, type_: Type, value: i64) -> Value {
        self.cursor.ins().iconst(type_, if type_ == WORD { value } else { value & ((1 << type_.bits()) - 1) })
    }

    fn address(&mut self, address: Addr) -> Value {
        self.constant(WORD, address.0 as i64)
    }

    fn load_at(&mut self, type_: Type, address: Addr) -> Value {
        let address = self.address(address);
        self.cursor.ins().load(type_, TRUSTED, address, 0)
    }

    fn store_in_frame(&mut self, value: Value, offset: u32) {
        self.cursor.ins().stack_store(WORD, value, self.frame, offset as i32);
    }

    fn type_of(&self, value: Value) -> Type {
        self.cursor.func.dfg.value_type(value)
    }

    fn bitcast(&mut self, type_: Type, value: Value) -> Value {
        if self.type_of(value) == type_ { value } else { self.cursor.ins().bitcast(type_, MemFlagsData::new(), value) }
    }
}
