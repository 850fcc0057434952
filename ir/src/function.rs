//! A function's body: flat tables of values, blocks and stack slots.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use super::{Effect, FunctionAttributes, Op, Sig, Signature, Symbol, Type};

/// A [`Node`], and the value that it computes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

/// A basic block.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// A piece of the stack frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

impl Block {
    /// Where a function starts. No edge leads to it.
    pub const ENTRY: Block = Block(0);
}

/// A place in the user's source. Line 0 means that there is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
// In 6 bytes, it lets a node fit in 32 and a token in 16.
#[repr(Rust, packed(2))]
pub struct Line {
    /// An index into [`Module::files`](super::Module::files).
    pub file: u16,
    /// Counted from 1.
    pub number: u32,
}

/// An operation with its arguments.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// What it computes.
    pub op: Op,
    /// The type of its value.
    pub ty: Type,
    /// Where it came from.
    pub line: Line,
    /// Where its arguments lie in the function's pool.
    first_arg: u32,
    arg_count: u32,
}

impl Node {
    #[inline]
    fn arg_range(&self) -> std::ops::Range<usize> {
        self.first_arg as usize..self.first_arg as usize + self.arg_count as usize
    }

    /// How this node is ordered against others.
    #[inline]
    pub fn effect(&self) -> Effect {
        self.op.effects().summary()
    }
}

/// The size and alignment of a [`Slot`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotData {
    /// In bytes.
    pub size: u32,
    /// A power of two.
    pub align: u32,
}

/// A way from one block to another.
#[derive(Debug, PartialEq, Eq)]
pub struct Edge {
    /// Where it leads.
    pub block: Block,
    /// One for each of that block's parameters.
    pub args: SmallVec<[Value; 4]>,
    /// Rarely taken, as `__builtin_expect` says.
    pub cold: bool,
}

impl Edge {
    /// An edge with arguments.
    pub fn new(block: Block, args: &[Value]) -> Edge {
        Edge { block, args: SmallVec::from_slice(args), cold: false }
    }
}

impl Clone for Edge {
    /// Copying the arguments as a slice is several times quicker than cloning them.
    #[inline]
    fn clone(&self) -> Edge {
        Edge { args: SmallVec::from_slice(&self.args), ..*self }
    }
}

impl From<Block> for Edge {
    #[inline]
    fn from(block: Block) -> Edge {
        Edge { block, args: SmallVec::new(), cold: false }
    }
}

/// The edges that leave a block. Walks of the graph are quicker if they lie in the block itself.
pub type Edges = SmallVec<[Edge; 2]>;

/// How a block chooses among its edges.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    /// Control never gets here.
    #[default]
    Unreachable,
    /// Returns the arguments.
    Return,
    /// Takes the only edge.
    Jump,
    /// Takes edge 0 if the argument, an integer, is nonzero, and otherwise edge 1.
    Branch,
    /// Takes edge `i + 1` if the argument equals case `i`, and edge 0 if it equals none. The cases
    /// differ, and are sign-extended as constants are.
    Switch(Box<[i64]>),
    /// Takes the edge whose index is the argument, an `i64` in range. Switches are lowered to it.
    Table,
    /// A computed goto: takes the edge whose [label](super::Definition::Label) is the argument.
    /// A function has at most one, and its edges keep their order.
    Indirect,
}

/// The end of a block.
#[derive(Clone, Debug, Default)]
pub struct Terminator {
    /// What kind it is.
    pub exit: Exit,
    /// The values that it tests or returns.
    pub args: SmallVec<[Value; 4]>,
    /// Where it may go. A block may stand here more than once.
    pub edges: Edges,
    /// Where it came from.
    pub line: Line,
}

impl Terminator {
    /// Every value that it uses, the edges' arguments included.
    pub fn uses(&self) -> impl Iterator<Item = Value> + '_ {
        self.args.iter().chain(self.edges.iter().flat_map(|edge| &edge.args)).copied()
    }

    /// The same, to change them.
    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.args.iter_mut().chain(self.edges.iter_mut().flat_map(|edge| &mut edge.args))
    }
}

/// The contents of a [`Block`].
#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// Its [`Op::Param`] values.
    pub params: Vec<Value>,
    /// Its operations, in order.
    pub body: Vec<Value>,
    /// How it ends.
    pub end: Terminator,
}

/// What the source said about inlining a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inlining {
    /// Nothing.
    #[default]
    Auto,
    /// `inline`.
    Hint,
    /// `always_inline`.
    Always,
    /// `noinline`.
    Never,
}

/// A table with `count` entries of `default`.
pub fn filled_map<K: EntityRef, T: Clone>(count: usize, default: T) -> SecondaryMap<K, T> {
    let mut map = SecondaryMap::with_default(default);
    map.resize(count);
    map
}

/// A function's body. Blocks that the entry does not reach are ignored.
#[derive(Clone, Debug)]
pub struct Function {
    /// The symbol that it defines.
    pub symbol: Symbol,
    /// How it is called.
    pub signature: Signature,
    /// What the source said about inlining it.
    pub inlining: Inlining,
    /// What the source asked of its frame and its code.
    pub attributes: FunctionAttributes,
    /// The numbers of its `restrict` parameters. What it changes through one of them, it reaches in
    /// no other way, and the reverse.
    pub restrict_params: Vec<u32>,
    /// Where its definition starts.
    pub line: Line,
    /// Its blocks, from [`Block::ENTRY`] on.
    pub blocks: PrimaryMap<Block, BlockData>,
    /// Every value ever made. Only constants, and those that a block lists, are part of it.
    pub nodes: PrimaryMap<Value, Node>,
    /// Its stack memory.
    pub slots: PrimaryMap<Slot, SlotData>,
    /// The signatures of its calls.
    pub callees: PrimaryMap<Sig, Signature>,
    arg_pool: Vec<Value>,
    /// Whether an [`Op::Result`] was ever made.
    pub(crate) has_further_results: bool,
    /// The same for an intrinsic or inline assembly.
    has_target_operations: bool,
}

impl Function {
    /// A function whose entry block has the signature's parameters and nothing else.
    pub fn new(symbol: Symbol, signature: Signature) -> Function {
        let mut function = Function {
            symbol,
            signature,
            inlining: Inlining::Auto,
            attributes: FunctionAttributes::default(),
            restrict_params: Vec::new(),
            line: Line::default(),
            blocks: PrimaryMap::new(),
            nodes: PrimaryMap::new(),
            slots: PrimaryMap::new(),
            callees: PrimaryMap::new(),
            arg_pool: Vec::new(),
            has_further_results: false,
            has_target_operations: false,
        };
        function.add_block();
        for index in 0..function.signature.params.len() {
            function.add_param(Block::ENTRY, function.signature.params[index].ty);
        }
        function
    }

    /// Adds an empty block.
    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// Gives `block` one more parameter.
    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let value = self.add_node(Op::Param, ty, &[], Line::default());
        self.blocks[block].params.push(value);
        value
    }

    /// Makes a value that stands in no block yet.
    #[inline]
    pub fn add_node(&mut self, op: Op, ty: Type, args: &[Value], line: Line) -> Value {
        let (first_arg, arg_count) = self.note_operation(op, args);
        self.nodes.push(Node { op, ty, line, first_arg, arg_count })
    }

    /// Gives the place of the arguments in the pool.
    #[inline(always)]
    fn note_operation(&mut self, op: Op, args: &[Value]) -> (u32, u32) {
        self.has_further_results |= matches!(op, Op::Result(_));
        self.has_target_operations |= matches!(op, Op::Intrinsic(..) | Op::Asm(_));
        let first = self.arg_pool.len();
        args.iter().for_each(|&arg| self.arg_pool.push(arg));
        (first as u32, args.len() as u32)
    }

    /// Makes room for this many more values and blocks.
    pub fn reserve(&mut self, values: usize, blocks: usize) {
        self.nodes.reserve(values);
        self.arg_pool.reserve(values * 3 / 2);
        self.blocks.reserve(blocks);
    }

    /// A table with `default` for each value. Unlike an empty one, it need not grow step by step.
    pub fn value_map<T: Clone>(&self, default: T) -> SecondaryMap<Value, T> {
        filled_map(self.nodes.len(), default)
    }

    /// The same for each block.
    pub fn block_map<T: Clone>(&self, default: T) -> SecondaryMap<Block, T> {
        filled_map(self.blocks.len(), default)
    }

    /// The intrinsics and the inline assembly in its blocks. Most functions need no search for them.
    pub fn target_operations(&self) -> impl Iterator<Item = Value> {
        let blocks = self.blocks.values().take_while(|_| self.has_target_operations);
        let operations = blocks.flat_map(|block| &block.body).copied();
        operations.filter(|&value| matches!(self.op(value), Op::Intrinsic(..) | Op::Asm(_)))
    }

    /// A constant, from the low bits of `bits`.
    #[inline]
    pub fn constant(&mut self, ty: Type, bits: i64) -> Value {
        self.constant_bits(ty, bits as u128)
    }

    /// The same, for constants of any width.
    #[inline]
    pub fn constant_bits(&mut self, ty: Type, bits: u128) -> Value {
        self.add_node(Op::constant(ty, bits), ty, &[], Line::default())
    }

    /// Makes `value` compute something else, of the same type.
    pub fn rewrite(&mut self, value: Value, op: Op, args: &[Value]) {
        let (first_arg, arg_count) = self.note_operation(op, args);
        self.nodes[value] = Node { op, first_arg, arg_count, ..self.nodes[value] };
    }

    /// The operation of a value.
    #[inline]
    pub fn op(&self, value: Value) -> Op {
        self.nodes[value].op
    }

    /// The type of a value.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.nodes[value].ty
    }

    /// The arguments of a value.
    #[inline]
    pub fn args(&self, value: Value) -> &[Value] {
        &self.arg_pool[self.nodes[value].arg_range()]
    }

    /// The same, to change them.
    #[inline]
    pub fn args_mut(&mut self, value: Value) -> &mut [Value] {
        &mut self.arg_pool[self.nodes[value].arg_range()]
    }

    /// The bits of a value that is an [`Op::Const`].
    #[inline]
    pub fn as_const(&self, value: Value) -> Option<i64> {
        match self.op(value) {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// The zero-extended bits of a constant scalar or vector.
    pub fn as_bits(&self, value: Value) -> Option<u128> {
        match self.op(value) {
            Op::Const(bits) => Some(self.ty(value).unsigned(bits).into()),
            Op::Vector(&bits) => Some(bits),
            _ => None,
        }
    }

    /// The sign-extended number in every lane of a constant, if they are equal.
    #[inline]
    pub fn as_splat(&self, value: Value) -> Option<i64> {
        let Op::Vector(&bits) = self.op(value) else { return self.as_const(value) };
        let ty = self.ty(value);
        Some(ty.get_lane(bits, 0)).filter(|&lane| ty.splat(lane) == bits)
    }

    /// The types of a return's arguments.
    pub fn returned_types(&self) -> SmallVec<[Type; 4]> {
        let address = self.signature.returns_f80.then_some(Type::I64);
        self.signature.results.iter().copied().chain(address).collect()
    }

    /// Replaces every use in every block with what `replacement` gives for it.
    pub fn replace_uses(&mut self, mut replacement: impl FnMut(Value) -> Value) {
        for block in self.blocks.values_mut() {
            for &value in &block.body {
                for arg in &mut self.arg_pool[self.nodes[value].arg_range()] {
                    *arg = replacement(*arg);
                }
            }
            block.end.uses_mut().for_each(|arg| *arg = replacement(*arg));
        }
    }

    /// Whether it calls something like `setjmp`.
    pub fn calls_returns_twice(&self) -> bool {
        self.callees.values().any(|signature| signature.returns_twice)
    }
}
