//! Appends operations to a function.

use smallvec::SmallVec;

use super::{
    Block, Cond, Edge, Exit, Function, Intrinsic, IntrinsicId, Line, Op, Signature, Slot, SlotData,
    Symbol, Terminator, Type, Value,
};

/// The results of a node.
pub type Values = SmallVec<[Value; 4]>;

/// A function under construction, with the block and the source line that new operations get.
pub struct Builder {
    /// What is built so far.
    pub function: Function,
    /// The block being filled. Set it after a terminator.
    pub block: Block,
    /// The source line of what is appended next.
    pub line: Line,
}

impl Builder {
    /// Starts appending to the entry block.
    pub fn new(function: Function) -> Builder {
        Builder { line: function.line, function, block: Block::ENTRY }
    }

    /// Appends any operation.
    #[inline]
    pub fn push(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let value = self.function.add_node(op, ty, args, self.line);
        self.function.blocks[self.block].body.push(value);
        value
    }

    /// Appends an operation with any number of results.
    pub fn push_results(&mut self, op: Op, types: &[Type], args: &[Value]) -> Values {
        let node = self.push(op, *types.first().unwrap_or(&Type::Void), args);
        let result = |(index, &ty)| match index {
            0 => node,
            _ => self.push(Op::Result(index), ty, &[node]),
        };
        (0..=u8::MAX).zip(types).map(result).collect()
    }

    /// Appends one of the target's operations, and gives its results.
    pub fn intrinsic(&mut self, id: IntrinsicId, intrinsic: &Intrinsic, args: &[Value]) -> Values {
        self.push_results(Op::Intrinsic(id, intrinsic.effects), &intrinsic.results, args)
    }

    /// Appends an operation that gives no value.
    pub fn effect(&mut self, op: Op, args: &[Value]) {
        self.push(op, Type::Void, args);
    }

    /// The type of a value.
    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    /// A constant, from the low bits of `bits`.
    pub fn constant(&mut self, ty: Type, bits: i64) -> Value {
        self.function.constant(ty, bits)
    }

    /// The same, for constants of any width.
    pub fn constant_bits(&mut self, ty: Type, bits: u128) -> Value {
        self.function.constant_bits(ty, bits)
    }

    /// A constant with the bits of `number` in every lane.
    #[inline]
    pub fn splat_const(&mut self, ty: Type, number: i64) -> Value {
        self.constant_bits(ty, if ty.is_vector() { ty.splat(number) } else { number as u128 })
    }

    /// The float nearest to `number`, in every lane.
    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        let bits = if ty.lane() == Type::F32 {
            (number as f32).to_bits().into()
        } else {
            number.to_bits()
        };
        self.splat_const(ty, bits as i64)
    }

    /// The address of a symbol that is not thread-local.
    pub fn global(&mut self, symbol: Symbol) -> Value {
        self.function.add_node(Op::Global(symbol, 0), Type::I64, &[], Line::default())
    }

    /// Adds a stack slot.
    pub fn add_slot(&mut self, size: u32, align: u32) -> Slot {
        self.function.slots.push(SlotData { size, align })
    }

    /// The address of a stack slot.
    pub fn slot_address(&mut self, slot: Slot) -> Value {
        self.function.add_node(Op::Slot(slot, 0), Type::I64, &[], Line::default())
    }

    /// The address of a new stack slot.
    pub fn temporary(&mut self, size: u32, align: u32) -> Value {
        let slot = self.add_slot(size, align);
        self.slot_address(slot)
    }

    /// `address + bytes`, which stays a constant if `address` is one.
    pub fn offset(&mut self, address: Value, bytes: i64) -> Value {
        let moved = |offset: i32| i32::try_from(i64::from(offset).checked_add(bytes)?).ok();
        let op = match self.function.op(address) {
            _ if bytes == 0 => return address,
            Op::Global(symbol, offset) => moved(offset).map(|offset| Op::Global(symbol, offset)),
            Op::Slot(slot, offset) => moved(offset).map(|offset| Op::Slot(slot, offset)),
            _ => None,
        };
        match op {
            Some(op) => self.function.add_node(op, Type::I64, &[], Line::default()),
            None => self.binary_const(Op::Add, address, bytes),
        }
    }

    /// An operation whose result has its argument's type.
    pub fn unary(&mut self, op: Op, value: Value) -> Value {
        self.push(op, self.ty(value), &[value])
    }

    /// An operation whose result has its arguments' type.
    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.push(op, self.ty(left), &[left, right])
    }

    /// The same, with a constant on the right.
    pub fn binary_const(&mut self, op: Op, left: Value, right: i64) -> Value {
        let right = self.splat_const(self.ty(left), right);
        self.binary(op, left, right)
    }

    /// Compares two scalars, or two vectors lane by lane.
    pub fn compare(&mut self, cond: Cond, left: Value, right: Value) -> Value {
        let ty = self.ty(left);
        let truth = if ty.is_vector() { ty.to_int() } else { Type::I8 };
        self.push(Op::Compare(cond), truth, &[left, right])
    }

    /// The same, with a constant on the right.
    pub fn compare_const(&mut self, cond: Cond, left: Value, right: i64) -> Value {
        let right = self.splat_const(self.ty(left), right);
        self.compare(cond, left, right)
    }

    /// `condition ? yes : no`, lane by lane if the condition is a vector.
    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        let op = if self.ty(condition).is_vector() { Op::VSelect } else { Op::Select };
        self.push(op, self.ty(yes), &[condition, yes, no])
    }

    /// Extends or truncates an integer, or each lane, to `to`, as needed.
    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let from = self.ty(value);
        let Some(op) = Op::conversion(from, to, signed) else { return value };
        match self.function.as_const(value) {
            Some(bits) => self.constant(to, if signed { bits } else { from.unsigned(bits) as i64 }),
            None => self.push(op, to, &[value]),
        }
    }

    /// The same bits as a `to`, which has the same width.
    pub fn bitcast(&mut self, value: Value, to: Type) -> Value {
        match self.function.as_bits(value) {
            _ if self.ty(value) == to => value,
            Some(bits) => self.constant_bits(to, bits),
            None => self.push(Op::Bitcast, to, &[value]),
        }
    }

    /// A `ty` with `lane` in every lane.
    pub fn splat(&mut self, ty: Type, lane: Value) -> Value {
        match self.function.as_const(lane) {
            _ if !ty.is_vector() => lane,
            Some(number) => self.splat_const(ty, number),
            None => self.push(Op::Splat, ty, &[lane]),
        }
    }

    /// One lane of a vector. A scalar is each of its lanes.
    pub fn extract(&mut self, vector: Value, index: u32) -> Value {
        let ty = self.ty(vector);
        if !ty.is_vector() {
            return vector;
        }
        if let Some(bits) = self.function.as_bits(vector) {
            return self.constant(ty.lane(), ty.get_lane(bits, index % ty.lanes()));
        }
        let index = self.constant(Type::I32, index.into());
        self.push(Op::ExtractElt, ty.lane(), &[vector, index])
    }

    /// A vector with one lane replaced.
    pub fn insert(&mut self, vector: Value, lane: Value, index: u32) -> Value {
        let index = self.constant(Type::I32, index.into());
        self.push(Op::InsertElt, self.ty(vector), &[vector, lane, index])
    }

    /// The vector of these lanes of `first` and then `second`. There must be a type for it.
    pub fn shuffle(&mut self, first: Value, second: Value, indexes: &[u8]) -> Value {
        let of = |lane| Type::vector(lane, indexes.len() as u32).expect("the lanes make a vector");
        let (ty, bytes) = (of(self.ty(first).lane()), of(Type::I8));
        let indexes =
            self.constant_bits(bytes, bytes.from_lanes(indexes.iter().map(|&it| it.into())));
        self.push(Op::Shuffle, ty, &[first, second, indexes])
    }

    /// Reads memory.
    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        self.push(Op::Load, ty, &[address])
    }

    /// Writes memory.
    pub fn store(&mut self, value: Value, address: Value) {
        self.effect(Op::Store, &[value, address]);
    }

    /// Copies a fixed number of bytes.
    pub fn copy(&mut self, to: Value, from: Value, bytes: u64) {
        let length = self.constant(Type::I64, bytes as i64);
        self.effect(Op::MemCopy, &[to, from, length]);
    }

    /// The same, where either side is volatile.
    pub fn volatile_copy(&mut self, to: Value, from: Value, bytes: u64) {
        let length = self.constant(Type::I64, bytes as i64);
        self.effect(Op::VolatileMemCopy, &[to, from, length]);
    }

    /// Appends a call, and gives its results.
    pub fn call_results(&mut self, signature: Signature, callee: Value, args: &[Value]) -> Values {
        let types = SmallVec::<[Type; 4]>::from_slice(&signature.results);
        let sig = self.function.callees.push(signature);
        let mut all = SmallVec::<[Value; 8]>::from_slice(&[callee]);
        all.extend_from_slice(args);
        self.push_results(Op::Call(sig), &types, &all)
    }

    /// Appends a call. Gives its first result, or a void value, and its second result.
    pub fn call(
        &mut self,
        signature: Signature,
        callee: Value,
        args: &[Value],
    ) -> (Value, Option<Value>) {
        let start = self.function.blocks[self.block].body.len();
        let second = self.call_results(signature, callee, args).get(1).copied();
        (self.function.blocks[self.block].body[start], second)
    }

    /// Adds an empty block, without moving to it.
    pub fn add_block(&mut self) -> Block {
        self.function.add_block()
    }

    /// Ends the current block.
    pub fn end(&mut self, exit: Exit, args: &[Value], edges: impl IntoIterator<Item = Edge>) {
        let end = &mut self.function.blocks[self.block].end;
        *end = Terminator { exit, line: self.line, ..Terminator::default() };
        args.iter().for_each(|&arg| end.args.push(arg));
        edges.into_iter().for_each(|edge| end.edges.push(edge));
    }

    /// Ends the current block with a jump.
    pub fn jump(&mut self, to: impl Into<Edge>) {
        self.end(Exit::Jump, &[], [to.into()]);
    }

    /// Ends the current block with a test of an integer against zero.
    pub fn branch(&mut self, condition: Value, yes: impl Into<Edge>, no: impl Into<Edge>) {
        self.end(Exit::Branch, &[condition], [yes.into(), no.into()]);
    }

    /// Ends the current block with a return.
    pub fn ret(&mut self, values: &[Value]) {
        self.end(Exit::Return, values, []);
    }
}
