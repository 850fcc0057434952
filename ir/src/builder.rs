//! Appends operations to a function.

use super::{
    Block, Cond, Edge, Exit, Function, Line, Op, Signature, Slot, SlotData, Symbol, Terminator,
    Type, Value,
};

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

    /// The `f32` or `f64` nearest to `number`.
    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        let bits =
            if ty == Type::F32 { (number as f32).to_bits().into() } else { number.to_bits() };
        self.constant(ty, bits as i64)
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
        let right = self.constant(self.ty(left), right);
        self.binary(op, left, right)
    }

    /// Compares two scalars.
    pub fn compare(&mut self, cond: Cond, left: Value, right: Value) -> Value {
        self.push(Op::Compare(cond), Type::I8, &[left, right])
    }

    /// The same, with a constant on the right.
    pub fn compare_const(&mut self, cond: Cond, left: Value, right: i64) -> Value {
        let right = self.constant(self.ty(left), right);
        self.compare(cond, left, right)
    }

    /// `condition ? yes : no`.
    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.push(Op::Select, self.ty(yes), &[condition, yes, no])
    }

    /// Extends or truncates an integer to `to`, as needed.
    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let from = self.ty(value);
        match self.function.as_const(value) {
            _ if from == to => value,
            Some(bits) => self.constant(to, if signed { bits } else { from.unsigned(bits) as i64 }),
            None if to < from => self.push(Op::Trunc, to, &[value]),
            None => self.push(if signed { Op::Sext } else { Op::Zext }, to, &[value]),
        }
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

    /// Appends a call. Gives its first result, or a void value, and its second result.
    pub fn call(
        &mut self,
        signature: Signature,
        callee: Value,
        args: &[Value],
    ) -> (Value, Option<Value>) {
        let (first, second) =
            (signature.results.first().copied(), signature.results.get(1).copied());
        let sig = self.function.callees.push(signature);
        let mut all = smallvec::SmallVec::<[Value; 8]>::from_slice(&[callee]);
        all.extend_from_slice(args);
        let call = self.push(Op::Call(sig), first.unwrap_or(Type::Void), &all);
        (call, second.map(|ty| self.push(Op::SecondResult, ty, &[call])))
    }

    /// Adds an empty block, without moving to it.
    pub fn add_block(&mut self) -> Block {
        self.function.add_block()
    }

    /// Ends the current block.
    pub fn end(&mut self, exit: Exit, args: &[Value], edges: Vec<Edge>) {
        self.function.blocks[self.block].end =
            Terminator { exit, args: args.into(), edges, line: self.line };
    }

    /// Ends the current block with a jump.
    pub fn jump(&mut self, to: impl Into<Edge>) {
        self.end(Exit::Jump, &[], vec![to.into()]);
    }

    /// Ends the current block with a test of an integer against zero.
    pub fn branch(&mut self, condition: Value, yes: impl Into<Edge>, no: impl Into<Edge>) {
        self.end(Exit::Branch, &[condition], vec![yes.into(), no.into()]);
    }

    /// Ends the current block with a return.
    pub fn ret(&mut self, values: &[Value]) {
        self.end(Exit::Return, values, Vec::new());
    }
}
