//! Rewrites a function until patterns can match all of it.
//!
//! Afterwards every argument travels in a register, no switch is left, and each operation has a
//! pattern at its type. The tables say which those are, so a new pattern turns its expansion off.

mod abi;
mod cost;
mod expand;
mod float;
mod fma;
mod memory;
mod pairs;
mod setjmp;
mod stack;
mod switch;
mod vector;
mod x87;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use crate::Machine;
pub(crate) use memory::Libc;
use tdcc_ir::{Block, Builder, Exit, Function, Op, Slot, Type, Value, Values};
pub(crate) use vector::whole;

/// A function that is ready for selection.
pub(crate) struct Legal {
    pub function: Function,
    /// The slot that stands for the caller's stack arguments.
    pub incoming: Slot,
    /// The slot at the stack pointer, for the stack arguments of calls.
    pub outgoing: Slot,
}

/// What becomes of a node, after the nodes that its lowering appended.
enum Action {
    Keep,
    Drop,
    ReplaceWith(Value),
}

struct Legalizer<'a> {
    machine: &'a Machine,
    libc: Libc,
    b: Builder,
    incoming: Slot,
    outgoing: Slot,
    /// What `va_start` needs, in a variadic function.
    variadic: Option<abi::Variadic>,
    replaced: SecondaryMap<Value, PackedOption<Value>>,
    pairs: pairs::Pairs,
    scratch: Option<Slot>,
}

pub(crate) fn legalize(
    machine: &Machine,
    libc: Libc,
    mut function: Function,
    optimize: bool,
) -> Legal {
    // Flags ask for these in every function, but a naked one has no frame to shape.
    let attributes = &mut function.attributes;
    if attributes.naked {
        (attributes.frame_pointer, attributes.realign_stack) = (false, 0);
        attributes.stack_protector = None;
    }
    let has_second_return = function.calls_returns_twice();
    let x87_variables = (optimize && !has_second_return).then(|| x87::find(&mut function));
    let mut b = Builder::new(function);
    if b.function.attributes.probes_stack {
        stack::probe_allocas(&mut b, machine.target.convention.probe_interval);
        b.block = Block::ENTRY;
    }
    let align = machine.target.convention.stack_alignment;
    let outgoing_size = abi::outgoing_size(machine, &b.function);
    let (incoming, outgoing) = (b.add_slot(0, align), b.add_slot(outgoing_size, align));
    let mut legalizer = Legalizer {
        machine,
        libc,
        b,
        incoming,
        outgoing,
        variadic: None,
        replaced: SecondaryMap::new(),
        pairs: Default::default(),
        scratch: None,
    };
    legalizer.run();
    let mut function = legalizer.b.function;
    if has_second_return {
        function = setjmp::keep_values_in_slots(function);
    } else if let Some(variables) = x87_variables {
        x87::allocate(&mut function, &variables);
    }
    Legal { function, incoming, outgoing }
}

impl Legalizer<'_> {
    fn run(&mut self) {
        let entry_body = std::mem::take(self.body());
        let realigned = self.b.function.attributes.realign_stack;
        if realigned != 0 {
            let usual = self.machine.target.convention.stack_alignment;
            stack::align_stack_pointer(&mut self.b, realigned.max(usual));
        }
        self.receive_parameters();
        let has_moved_slots = self.align_slots();
        self.body().extend(entry_body);
        if has_moved_slots {
            // Expansions would otherwise add offsets to the old slots.
            self.apply_replacements();
        }

        for block in self.b.function.blocks.keys() {
            self.b.block = block;
            let body = &self.b.function.blocks[block].body;
            if let Some(first) = body.iter().position(|&value| self.needs_lowering(value)) {
                self.find_pairs(first);
                self.place_from(if self.pairs.is_empty() { first } else { 0 });
                self.pairs.clear();
            }
            if let Exit::Switch(_) = self.b.function.blocks[block].end.exit {
                switch::lower(&mut self.b);
            }
        }

        self.apply_replacements();
    }

    fn apply_replacements(&mut self) {
        let replaced = &self.replaced;
        if !replaced.is_empty() {
            self.b.function.replace_uses(|value| {
                std::iter::successors(Some(value), |&old| replaced[old].expand())
                    .last()
                    .unwrap_or(value)
            });
        }
    }

    fn body(&mut self) -> &mut Vec<Value> {
        &mut self.b.function.blocks[self.b.block].body
    }

    fn needs_lowering(&self, value: Value) -> bool {
        let function = &self.b.function;
        match function.op(value) {
            Op::Call(sig) => abi::uses_stack(self.machine, &function.callees[sig]),
            // The commonest operations have patterns at every scalar type, which saves a search.
            Op::Load
            | Op::Store
            | Op::Add
            | Op::Sub
            | Op::And
            | Op::Or
            | Op::Xor
            | Op::Compare(_)
            | Op::Shl
            | Op::Srl
            | Op::Sra
            | Op::Zext
            | Op::Sext
            | Op::Trunc
                if !function.ty(function.args(value)[0]).is_vector()
                    && !function.ty(value).is_vector() =>
            {
                false
            }
            Op::VaStart | Op::Alloca => true,
            Op::Asm(_) | Op::F80Copy | Op::F80Neg | Op::F80Abs => false,
            Op::Mul if self.has_high_twin(value) => true,
            op => {
                let first =
                    function.args(value).first().map_or(Type::Void, |&arg| function.ty(arg));
                !self.machine.patterns().covers(op, function.ty(value), first)
            }
        }
    }

    /// Lowers the current block's nodes from this position on.
    fn place_from(&mut self, start: usize) {
        for value in self.body().split_off(start) {
            if !self.needs_lowering(value) {
                self.body().push(value);
                continue;
            }
            self.b.line = self.b.function.nodes[value].line;
            let start = self.body().len();
            let action = match self.b.function.op(value) {
                Op::Alloca => {
                    self.lower_alloca(value);
                    continue;
                }
                Op::Call(sig) => self.pass_stack_arguments(value, sig),
                Op::VaStart => self.lower_va_start(value),
                op if memory::is_block_operation(op) => self.lower_memory(value),
                Op::CondLoad => self.lower_conditional_load(value),
                Op::IsConstant | Op::ObjectSize => Action::ReplaceWith(
                    crate::optimize::cautious_answer(&mut self.b.function, value),
                ),
                Op::CondStore => self.lower_conditional_store(value),
                _ => self.expand(value).map_or(Action::Keep, Action::ReplaceWith),
            };
            self.place_from(start);
            match action {
                Action::Keep => self.body().push(value),
                Action::Drop => {}
                Action::ReplaceWith(new) => self.replaced[value] = new.into(),
            }
        }
    }

    /// Appends other operations that compute `value`, and gives the last.
    fn expand(&mut self, value: Value) -> Option<Value> {
        let (op, ty) = (self.b.function.op(value), self.b.ty(value));
        let args = Values::from_slice(self.b.function.args(value));
        match op {
            Op::Lookup(table) => Some(self.lower_lookup(table, args[0])),
            _ if ty.is_vector() || args.first().is_some_and(|&arg| self.b.ty(arg).is_vector()) => {
                vector::lower(self.machine, &mut self.b, op, ty, &args)
            }
            _ => (self.part_of_pair(value))
                .or_else(|| expand::scalar(&mut self.b, op, ty, &args))
                .or_else(|| float::scalar(&mut self.b, op, ty, &args)),
        }
    }

    /// Keeps the stack aligned, and the room for stack arguments below the new memory.
    fn lower_alloca(&mut self, value: Value) {
        let align = i64::from(self.machine.target.convention.stack_alignment);
        let padded = self.b.binary_const(Op::Add, self.b.function.args(value)[0], align - 1);
        let size = self.b.binary_const(Op::And, padded, -align);
        let top = self.b.unary(Op::Alloca, size);
        let memory = self.b.offset(top, self.b.function.slots[self.outgoing].size.into());
        self.replaced[value] = memory.into();
    }

    /// The most alignment that the frame gives a slot.
    fn frame_alignment(&self) -> u32 {
        // Slots are addressed from the frame pointer, which is no more aligned than the caller was.
        match self.b.function.attributes.realign_stack {
            0 => self.machine.target.convention.stack_alignment,
            _ => 1,
        }
    }

    /// New stack memory. If the frame cannot align it, it grows, and its address is rounded up.
    fn aligned_temporary(&mut self, size: u32, align: u32) -> Value {
        let stack = self.frame_alignment();
        if align <= stack {
            return self.b.temporary(size, align);
        }
        let room = self.b.temporary(size.saturating_add(align), stack);
        let padded = self.b.offset(room, i64::from(align) - 1);
        self.b.binary_const(Op::And, padded, -i64::from(align))
    }

    /// Replaces the slots that the frame cannot align. Only code after this place may use those.
    fn align_slots(&mut self) -> bool {
        let stack = self.frame_alignment();
        if self.b.function.slots.values().all(|slot| slot.align <= stack) {
            return false;
        }
        debug_assert_eq!(self.b.block, Block::ENTRY);
        let old_nodes = self.b.function.nodes.keys();
        let mut aligned: SecondaryMap<Slot, PackedOption<Value>> = SecondaryMap::new();
        for slot in self.b.function.slots.keys() {
            let data = self.b.function.slots[slot];
            if data.align > stack && slot != self.incoming && slot != self.outgoing {
                aligned[slot] = self.aligned_temporary(data.size, data.align).into();
            }
        }
        for value in old_nodes {
            if let Op::Slot(slot, offset) = self.b.function.op(value)
                && let Some(base) = aligned[slot].expand()
            {
                self.replaced[value] = self.b.offset(base, offset.into()).into();
            }
        }
        true
    }
}
