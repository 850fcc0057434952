//! Folds address arithmetic into base + index * scale + displacement.

use regalloc2::VReg;

use super::Selector;
use super::instantiate::Argument;
use crate::error::Error;
use crate::listing::ReferenceKind;
use crate::output::is_resolved;
use crate::selected::{Address, Base};
use tdcc_ir::{Definition, Linkage, Op, Symbol, Table, Type, Value, Visibility};

/// How deep an address's expression is searched.
const MAX_DEPTH: u32 = 5;
/// How far from a symbol or a slot a displacement may lead, so that the final one still fits.
const NEAR: u32 = 1 << 24;

fn is_far(offset: i32) -> bool {
    offset.unsigned_abs() >= NEAR
}

/// An address with its registers.
#[derive(Clone, Copy)]
pub(super) struct Memory {
    pub address: Address,
    pub base: VReg,
    pub index: VReg,
}

impl Memory {
    pub fn at(base: Base, displacement: i32) -> Memory {
        Memory {
            address: Address { base, scale: 0, displacement },
            base: VReg::invalid(),
            index: VReg::invalid(),
        }
    }

    pub fn at_register(base: VReg) -> Memory {
        Memory { base, ..Memory::at(Base::Register, 0) }
    }

    /// For one that [`Selector::movable_address`] gave.
    pub fn moved(mut self, bytes: i32) -> Memory {
        self.address.displacement += bytes;
        self
    }

    pub fn registers(&self) -> impl Iterator<Item = VReg> + use<> {
        [self.base, self.index].into_iter().filter(|&register| register != VReg::invalid())
    }
}

/// An address, as a sum of IR values.
#[derive(Clone, Copy, Default)]
struct Sum {
    base: Option<Value>,
    index: Option<(Value, u8)>,
    displacement: i32,
}

impl Sum {
    fn plus(self, bytes: i64) -> Option<Sum> {
        Some(Sum { displacement: self.displacement.checked_add(bytes.try_into().ok()?)?, ..self })
    }
}

impl Selector<'_> {
    /// `value` as a memory operand. With `is_root`, the operand is what computes the value.
    pub(super) fn address(&mut self, value: Value, is_root: bool) -> Result<Memory, Error> {
        let whole = Sum { base: Some(value), ..Sum::default() };
        let mut sum = self.add_to(Sum::default(), value, 0, is_root).unwrap_or(whole);
        if let (None, Some((index, 2))) = (sum.base, sum.index) {
            (sum.base, sum.index) = (Some(index), Some((index, 1)));
        }

        let mut memory = Memory::at(Base::None, sum.displacement);
        let near = |offset: i32| {
            (!is_far(offset) && !is_far(sum.displacement)).then(|| offset + sum.displacement)
        };
        if let Some(base) = sum.base {
            match self.function.op(base) {
                Op::Slot(slot, offset) if let Some(offset) = near(offset) => {
                    self.out.frame.slots[slot] = Some(self.function.slots[slot]);
                    memory = Memory::at(Base::Slot(slot), offset);
                }
                Op::Global(symbol, offset)
                    if let Some(offset) = near(offset)
                        && sum.index.is_none()
                        && self.is_near(symbol) =>
                {
                    memory = Memory::at(Base::Symbol(symbol, ReferenceKind::Relative), offset);
                }
                _ => (memory.address.base, memory.base) = (Base::Register, self.register(base)?),
            }
        }
        if let Some((index, scale)) = sum.index {
            memory.address.scale = scale;
            let repeated = sum.base == Some(index) && memory.address.base == Base::Register;
            memory.index = if repeated { memory.base } else { self.register(index)? };
        }
        Ok(memory)
    }

    /// The same, for an operand whose displacement may still grow by `bytes`.
    pub(super) fn movable_address(&mut self, value: Value, bytes: i32) -> Result<Memory, Error> {
        let memory = self.address(value, false)?;
        let has_room = memory.address.displacement.checked_add(bytes).is_some();
        Ok(if has_room { memory } else { self.through_register(memory) })
    }

    /// The same address, computed into one register.
    pub(super) fn through_register(&mut self, memory: Memory) -> Memory {
        let record = self.machine.target.roles.make_address;
        Memory::at_register(self.push(record, None, &[Argument::Memory(memory)]))
    }

    /// Whether computing `value` as an address beats the plain instruction for its operation.
    pub(super) fn is_worth_an_address(&self, value: Value) -> bool {
        let Some(sum) = self.add_to(Sum::default(), value, 0, true) else { return false };
        let (op, args) = (self.function.op(value), self.function.args(value));
        let is_term = |arg: Value| sum.base == Some(arg) || sum.index == Some((arg, 1));
        if op.is_constant() {
            true
        } else if is_term(value) {
            false
        } else {
            // A plain addition is as good when it can overwrite an operand.
            let is_plain = op == Op::Add
                && args.iter().all(|&arg| self.function.as_const(arg).is_some() || is_term(arg));
            let named_base = sum.base.is_some_and(|base| self.function.op(base).is_constant());
            !is_plain
                || named_base
                || !args.iter().any(|&arg| {
                    is_term(arg) && !self.function.op(arg).is_constant() && self.is_last_use(arg)
                })
        }
    }

    fn add_to(&self, sum: Sum, value: Value, depth: u32, is_root: bool) -> Option<Sum> {
        let (op, args) = (self.function.op(value), self.function.args(value));
        let amount = args.get(1).and_then(|&arg| self.function.as_const(arg));
        let opened = match (op, amount) {
            (Op::Const(bytes), _) => sum.plus(bytes),
            _ if depth == MAX_DEPTH
                || !(is_root || self.folds_into_address(value, amount.is_some())) =>
            {
                None
            }
            (Op::Add, _) => {
                let both = |first, second| {
                    self.add_to(
                        self.add_to(sum, first, depth + 1, false)?,
                        second,
                        depth + 1,
                        false,
                    )
                };
                both(args[0], args[1])
                    .or_else(|| both(args[1], args[0]))
                    .or_else(|| self.add_term(self.add_term(sum, args[0])?, args[1]))
            }
            (Op::Shl, Some(count)) if let Some(scale) = self.machine.shift_as_scale(count) => {
                self.add_scaled(sum, args[0], scale)
            }
            (Op::Mul, Some(factor @ 2..)) if let Some(scale) = self.machine.as_scale(factor) => {
                self.add_scaled(sum, args[0], scale)
            }
            (Op::Mul, Some(factor @ 3..))
                if let (None, None, Some(scale)) =
                    (sum.base, sum.index, self.machine.as_scale(factor - 1)) =>
            {
                Some(Sum { base: Some(args[0]), index: Some((args[0], scale)), ..sum })
            }
            _ => None,
        };
        opened.or_else(|| self.add_term(sum, value))
    }

    fn add_term(&self, sum: Sum, value: Value) -> Option<Sum> {
        match (sum.base, sum.index) {
            (None, _) => Some(Sum { base: Some(value), ..sum }),
            (Some(base), None) if matches!(self.function.op(value), Op::Slot(..)) => {
                Some(Sum { base: Some(value), index: Some((base, 1)), ..sum })
            }
            (_, None) => Some(Sum { index: Some((value, 1)), ..sum }),
            _ => None,
        }
    }

    fn add_scaled(&self, sum: Sum, value: Value, scale: u8) -> Option<Sum> {
        if sum.index.is_some() {
            return None;
        }
        let stepped = match (self.function.op(value), self.function.args(value)) {
            (Op::Add, &[rest, step]) if self.folds_into_address(value, true) => {
                let bytes =
                    self.function.as_const(step).and_then(|step| step.checked_mul(scale.into()));
                bytes.and_then(|bytes| Sum { index: Some((rest, scale)), ..sum }.plus(bytes))
            }
            _ => None,
        };
        stepped.or(Some(Sum { index: Some((value, scale)), ..sum }))
    }

    /// Folding a value that needs a register anyway would only keep its operands alive as well.
    #[inline]
    fn folds_into_address(&self, value: Value, has_constant_operand: bool) -> bool {
        let in_this_block = self.usage.place(value).block == self.here.block;
        matches!(self.function.op(value), Op::Add | Op::Shl | Op::Mul)
            && (self.usage.dies_at(value, self.here)
                || self.usage.only_in_addresses(value) && (in_this_block || has_constant_operand))
    }

    /// Whether a symbol is sure to be linked into the same file as this code.
    fn is_near(&self, symbol: Symbol) -> bool {
        let data = &self.module.symbols[symbol];
        let defined =
            data.definition != Definition::External && data.linkage != Linkage::InlineOnly;
        match data.visibility {
            _ if is_resolved(self.module, symbol) => false,
            _ if data.linkage == Linkage::Local && defined => true,
            Visibility::Hidden => defined || data.linkage != Linkage::Weak,
            Visibility::Default | Visibility::Protected => defined && !self.options.pic,
        }
    }

    /// Puts a constant or an address in a new register.
    pub(super) fn materialize(&mut self, value: Value) -> Result<VReg, Error> {
        let roles = &self.machine.target.roles;
        let first_step = match self.function.op(value) {
            Op::Global(symbol, offset) if !self.is_near(symbol) => {
                Some((roles.load_address, Base::Symbol(symbol, ReferenceKind::Got), offset))
            }
            Op::Global(symbol, offset) if is_far(offset) => {
                Some((roles.make_address, Base::Symbol(symbol, ReferenceKind::Relative), offset))
            }
            Op::Slot(slot, offset) if is_far(offset) => {
                self.out.frame.slots[slot] = Some(self.function.slots[slot]);
                Some((roles.make_address, Base::Slot(slot), offset))
            }
            _ => None,
        };
        if let Some((record, base, offset)) = first_step {
            let start = self.push(record, None, &[Argument::Memory(Memory::at(base, 0))]);
            let moved = Memory { base: start, ..Memory::at(Base::Register, offset) };
            return Ok(if offset == 0 {
                start
            } else {
                self.push(roles.make_address, None, &[Argument::Memory(moved)])
            });
        }
        let register = self.temporary(self.function.ty(value));
        self.compute(value, &[Some(register)])?;
        Ok(register)
    }

    /// A table lies among the function's constants.
    pub(super) fn table_address(&mut self, value: Value, table: Table) {
        let place = Argument::Memory(self.pooled(table.bytes().collect()));
        self.push(self.machine.target.roles.make_address, Some(self.registers[value]), &[place]);
    }

    /// A thread-local variable is at some offset from the thread pointer.
    pub(super) fn thread_local(&mut self, value: Value, symbol: Symbol) {
        let roles = &self.machine.target.roles;
        let offset = if self.options.pic {
            self.call_thread_descriptor(symbol)
        } else {
            let entry = Memory::at(Base::Symbol(symbol, ReferenceKind::ThreadOffset), 0);
            self.push(roles.load_address, None, &[Argument::Memory(entry)])
        };
        debug_assert_eq!(self.function.ty(value), Type::I64);
        let arguments = [Argument::Register(offset), Argument::Memory(Memory::at(Base::None, 0))];
        self.push(roles.add_thread_pointer, Some(self.registers[value]), &arguments);
    }
}
