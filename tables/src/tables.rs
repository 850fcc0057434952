//! The target as plain data. `build.rs` prints these tables as Rust, and `--isa` builds them at
//! run time, so everything in them is `'static` and every `Debug` form is a Rust expression.

use std::fmt;
use std::ops::Deref;

use super::{Alias, Architecture, Custom, Effects, Feature, FeatureSet, Type, TypeSet};

/// A table, or a row's list.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct List<T: 'static>(pub &'static [T]);

impl<T> Deref for List<T> {
    type Target = &'static [T];

    fn deref(&self) -> &&'static [T] {
        &self.0
    }
}

impl<T> FromIterator<T> for List<T> {
    /// Leaks, since a target lasts as long as the process.
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        List(Vec::from_iter(items).leak())
    }
}

impl<T: fmt::Debug> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "List(&{:?})", self.0)
    }
}

/// An index into [`Target::registers`].
pub type RegisterId = u16;
/// An index into [`Target::classes`].
pub type ClassId = u16;
/// An index into [`Target::instructions`].
pub type InstructionId = u32;

/// Everything that the `.td` files say.
#[derive(Clone, Debug)]
pub struct Target {
    /// What processors may have beyond the baseline.
    pub features: List<Feature>,
    /// The names that `-march` takes.
    pub architectures: List<Architecture>,
    /// Every register, at every width.
    pub registers: List<Register>,
    /// Every register class.
    pub classes: List<RegisterClass>,
    /// Where each type's values live.
    pub homes: List<Home>,
    /// The `AllocationOrder` records.
    pub orders: List<Order>,
    /// The condition codes, by encoding.
    pub conditions: List<Condition>,
    /// The names of the IR operations that patterns test for.
    pub nodes: List<&'static str>,
    /// Sorted by name.
    pub intrinsics: List<Intrinsic>,
    /// In the order of their definitions.
    pub instructions: List<Instruction>,
    /// Best first.
    pub patterns: List<Pattern>,
    /// The names of the files that hold them.
    pub pattern_files: List<&'static str>,
    /// The instructions that have a meaning, in the order of their definitions.
    pub customs: List<Custom>,
    /// Other names for instructions.
    pub aliases: List<Alias>,
    /// The calling convention.
    pub convention: Convention,
    /// The instructions that the compiler emits by itself.
    pub roles: Roles,
    /// Latencies and throughputs.
    pub schedule: crate::Schedule,
}

/// A set of registers that can stand in for one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    /// The general registers.
    General,
    /// The XMM registers, for floats and lanes.
    Vector,
}

impl Bank {
    /// The bank that holds values of a type.
    #[inline]
    pub fn of(ty: Type) -> Bank {
        if ty.is_int() { Bank::General } else { Bank::Vector }
    }
}

/// A `Register` record.
#[derive(Clone, Copy, Debug)]
pub struct Register {
    /// The record's name.
    pub name: &'static str,
    /// The name in assembly.
    pub asm_name: &'static str,
    /// Its number in instructions, which it shares with its sub-registers.
    pub encoding: u8,
    /// The registers that are part of it.
    pub sub_registers: List<RegisterId>,
    /// The types of the allocatable classes that hold it. Empty for one such as the stack pointer.
    pub types: TypeSet,
    /// None for a register that holds no value, such as the flags.
    pub bank: Option<Bank>,
}

/// A `RegisterClass` record, for the hardware mode in use.
#[derive(Clone, Copy, Debug)]
pub struct RegisterClass {
    /// The record's name.
    pub name: &'static str,
    /// What it can hold.
    pub types: TypeSet,
    /// The member list, named `default`, and then the `AltOrders`.
    pub orders: List<Order>,
    /// The first rule that holds picks among the orders.
    pub order_select: List<(OrderCondition, u16)>,
    /// Of a spill slot, in bytes.
    pub size: u32,
    /// Of a spill slot, in bytes.
    pub alignment: u32,
    /// Negative if it is never copied.
    pub copy_cost: i32,
    /// Whether the allocator may use it.
    pub allocatable: bool,
    /// What to tell a user whose operand does not fit.
    pub diagnostic: &'static str,
}

/// A sequence of registers, most preferred first.
#[derive(Clone, Copy, Debug)]
pub struct Order {
    /// What `--alloc-order` calls it. May be empty.
    pub name: &'static str,
    /// The registers.
    pub registers: List<RegisterId>,
}

/// When an `AltOrderSelect` rule holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OrderCondition {
    /// Under `-Os`.
    ForSize,
    /// In a function that makes no call.
    InLeaf,
}

/// The class of one type's values, and the instructions that move them.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Home {
    pub ty: Type,
    pub class: ClassId,
    pub copy: InstructionId,
    pub reload: InstructionId,
    pub spill: InstructionId,
}

/// A condition code.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    /// The record's name.
    pub name: &'static str,
    /// The encoding of the opposite one.
    pub inverse: u8,
}

/// An `Intrinsic` record.
#[derive(Clone, Copy, Debug)]
pub struct Intrinsic {
    /// The record's name without `int_`.
    pub name: &'static str,
    /// The name in C, or empty.
    pub builtin: &'static str,
    /// The `asm` text that means it.
    pub assembly: Option<&'static str>,
    /// Each argument's type, and whether it must be a constant.
    pub params: List<(Type, bool)>,
    /// What it gives.
    pub results: List<Type>,
    /// What else it does.
    pub effects: Effects,
}

/// An `I` record.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    /// The record's name.
    pub name: &'static str,
    /// Its `AsmString`.
    pub asm: &'static str,
    /// Its bytes.
    pub encoding: OpcodeBytes,
    /// The outputs, and then the inputs.
    pub operands: List<Operand>,
    /// How many of the operands are outputs.
    pub outputs: u8,
    /// Registers that it destroys.
    pub clobbers: List<RegisterId>,
    /// The first two inputs may change places.
    pub commutable: bool,
    /// If not zero, it does nothing but zero-extend this many bits of its input to the whole register.
    pub zero_extends: u8,
    /// What must be on for it to be selected.
    pub features: FeatureSet,
}

impl Instruction {
    /// The operands that it reads.
    pub fn inputs(&self) -> &'static [Operand] {
        &self.operands.0[usize::from(self.outputs)..]
    }

    /// The operand that shares the first output's register.
    pub fn tied(&self) -> Option<u8> {
        self.operands.iter().position(|operand| operand.tied == Some(0)).map(|index| index as u8)
    }
}

/// An instruction's bytes, apart from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpcodeBytes {
    /// Before REX.
    pub prefixes: List<u8>,
    /// Whether REX.W is set.
    pub rex_w: bool,
    /// Between REX and the opcode.
    pub map: List<u8>,
    /// The opcode.
    pub opcode: u8,
    /// What follows it.
    pub form: Form,
}

/// What follows an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// No ModRM.
    Raw,
    /// No ModRM; the register is added to the opcode.
    AddReg,
    /// The first operand is the register in ModRM's r/m field.
    DestReg,
    /// The first operand is memory.
    DestMem,
    /// The second operand is the register in the r/m field.
    SrcReg,
    /// The second operand is memory.
    SrcMem,
    /// A register, with this digit in the reg field.
    ExtReg(u8),
    /// Memory, with this digit in the reg field.
    ExtMem(u8),
    /// This very byte.
    Fixed(u8),
}

/// One of an instruction's outs or ins.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    /// Its name, without the `$`.
    pub name: &'static str,
    /// What it takes.
    pub kind: OperandKind,
    /// Bit `n` is set if it is operand `n` of the Intel syntax. An implicit operand has none.
    pub positions: u8,
    /// For an input, the output that shares its register.
    pub tied: Option<u8>,
}

/// What an [`Operand`] takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    /// Any register of a class.
    InClass(ClassId),
    /// This register.
    InRegister(RegisterId),
    /// A number from the first to the second.
    Immediate(i64, i64),
    /// An address.
    Memory,
    /// A condition code.
    CondCode,
    /// A jump's or a call's target.
    BranchTarget,
}

/// A tree of IR operations, and the instructions that compute it.
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    /// The names of the operations at which it can match. Empty if the root is an intrinsic or any value.
    pub roots: List<&'static str>,
    /// The tree, parents before children.
    pub tests: List<Test>,
    /// The instructions, in order.
    pub steps: List<Step>,
    /// Where the value ends up. The further outputs of that step are the further results.
    pub result: Option<Input>,
    /// For a `CondPat`, the condition code that holds when the tree is nonzero.
    pub condition: Option<u8>,
    /// What must be on for it to match.
    pub features: FeatureSet,
    /// Where its record is: one of [`Target::pattern_files`].
    pub file: u16,
    /// The line in that.
    pub line: u32,
}

/// One node of a [`Pattern`]'s tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Test {
    /// The value must have one of these types.
    pub types: TypeSet,
    /// How many arguments the following tests look at.
    pub children: u8,
    /// What else must hold.
    pub check: Check,
}

/// The index after a test and all of its descendants.
pub fn end_of_subtree(tests: &[Test], start: usize) -> usize {
    (0..tests[start].children).fold(start + 1, |next, _| end_of_subtree(tests, next))
}

/// What a [`Test`] asks of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// It is this one of [`Target::nodes`].
    IsNode(u16),
    /// It is this one of [`Target::intrinsics`].
    IsIntrinsic(u32),
    /// It is this constant, in every lane.
    IsNumber(i64),
    /// It is a constant from the first to the second, the same in every lane.
    InRange(i64, i64),
    /// It is the value that this earlier test saw.
    SameAs(u8),
    /// Nothing; it is put in a register.
    AnyValue,
    /// Nothing; it is made into a memory operand.
    AsAddress,
    /// Nothing; it is made into flags and a condition code.
    AsCondition,
    /// It is a constant, which is put in memory.
    Pooled,
}

/// One instruction of a [`Pattern`].
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// Which one.
    pub instruction: InstructionId,
    /// One for each of its ins.
    pub inputs: List<Input>,
}

/// Where a [`Step`] gets an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// From the value that this test saw.
    Leaf(u8),
    /// From this earlier step.
    Output(u8),
    /// An immediate or a condition code.
    Number(i64),
    /// A register that is not allocated.
    Physical(RegisterId),
    /// The place of these 8 bytes among the constants.
    PoolEntry(i64),
    /// Scratch memory in the frame.
    StackTemp,
}

/// The calling convention. `CallingConv.td` explains each field.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Convention {
    pub int_args: List<RegisterId>,
    pub float_args: List<RegisterId>,
    pub int_results: List<RegisterId>,
    pub float_results: List<RegisterId>,
    pub callee_saved: List<RegisterId>,
    /// The names of those but the frame pointer, in assembly.
    pub saved_names: List<&'static str>,
    pub stack_pointer: RegisterId,
    pub frame_pointer: RegisterId,
    pub float_arg_count: RegisterId,
    pub thread_descriptor: RegisterId,
    pub call_target: RegisterId,
    pub stack_alignment: u32,
    pub red_zone: u32,
    pub saved_int_bytes: u32,
    pub saved_float_bytes: u32,
    pub va_int_position: u32,
    pub va_float_position: u32,
    pub va_stack_args: u32,
    pub va_save_area: u32,
    pub va_list_bytes: u32,
    pub scratch: RegisterId,
    pub stack_guard_offset: u32,
    pub probe_interval: u32,
}

/// The instructions that `Roles.td` names.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Roles {
    pub jump: InstructionId,
    pub branch: InstructionId,
    pub jump_indirect: InstructionId,
    pub call: InstructionId,
    pub call_indirect: InstructionId,
    pub call_memory: InstructionId,
    pub ret: InstructionId,
    pub trap: InstructionId,
    pub push: InstructionId,
    pub pop: InstructionId,
    pub copy_address: InstructionId,
    pub make_address: InstructionId,
    pub load_count: InstructionId,
    pub clear_count: InstructionId,
    pub load_address: InstructionId,
    pub load_table_entry: InstructionId,
    pub add_address: InstructionId,
    pub add_thread_pointer: InstructionId,
    pub push_f80: InstructionId,
    pub pop_f80: InstructionId,
    pub store_address: InstructionId,
    pub subtract_memory: InstructionId,
    pub compare_addresses: InstructionId,
    pub probe: InstructionId,
    pub branch_target: InstructionId,
    /// An index into the conditions.
    pub not_equal: u8,
    pub index_scales: List<u8>,
    pub grow_stack: List<InstructionId>,
    pub shrink_stack: List<InstructionId>,
}

impl Target {
    /// The class that holds values of a type.
    pub fn home(&self, ty: Type) -> Option<&'static Home> {
        self.homes.0.iter().find(|home| home.ty == ty)
    }
}
