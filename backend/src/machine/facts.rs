//! What the steps after register allocation need to know about a record. It all follows from the
//! record's operands and from what iced-x86 knows of its encoding, so a new record needs nothing.

use iced_x86::Mnemonic;
use smallvec::SmallVec;
use tdcc_ir::Type;
use tdcc_tables::{Instruction, InstructionId, Operand, OperandKind};

use super::Machine;

/// One register operand.
#[derive(Clone, Copy)]
pub(crate) struct RegisterFacts {
    pub is_output: bool,
    /// The upper half of a general register counts.
    pub is_wide: bool,
    /// It is an input for which any other register of its bank would do.
    pub is_free: bool,
}

/// The same instruction, with memory in the place of a register.
#[derive(Clone, Copy)]
pub(crate) struct MemoryForm {
    pub record: InstructionId,
    /// How many bytes it accesses.
    pub bytes: u32,
}

/// All about one record.
pub(crate) struct Facts {
    /// In the record's order.
    pub registers: SmallVec<[RegisterFacts; 4]>,
    pub reads_flags: bool,
    pub writes_flags: bool,
    /// It destroys registers that are not among its operands.
    pub has_clobbers: bool,
    /// Without its flags and its outputs, nothing would show that it ran.
    pub only_computes: bool,
    /// It computes an address of only 32 bits.
    pub has_narrow_address: bool,
    /// The size of the register whose value the zero and sign flags describe afterwards: its output
    /// or, if it has none, its one input.
    pub tested_bits: Option<u32>,
    /// How many bytes of memory it accesses.
    pub memory_bytes: u32,
    /// It is some class's spill.
    pub only_stores: bool,
    /// It computes with its memory operand, and stores the result there.
    pub updates_memory: bool,
}

fn is_register(operand: &Operand) -> bool {
    matches!(operand.kind, OperandKind::InClass(_) | OperandKind::InRegister(_))
}

fn mnemonic(record: &Instruction) -> &str {
    record.asm.split([' ', '\t']).next().unwrap_or_default()
}

impl Machine {
    #[inline]
    pub(crate) fn facts(&self, id: InstructionId) -> &Facts {
        self.facts[id as usize].get_or_init(|| self.find_facts(id))
    }

    fn find_facts(&self, id: InstructionId) -> Facts {
        use Mnemonic::*;
        let (record, template) = (self.instruction(id), self.templates(id).first());
        let is_wide = |it: &Operand| self.target.operand_types(it.kind).contains(Type::I64);
        let register = |(index, operand): (usize, &Operand)| {
            let is_output = index < record.outputs.into();
            let is_any = matches!(operand.kind, OperandKind::InClass(_)) && operand.tied.is_none();
            // A custom instruction's class may be one of the user's.
            let is_free = is_any && !is_output && template.is_some();
            RegisterFacts { is_output, is_wide: is_wide(operand), is_free }
        };
        let registers = record.operands.iter().enumerate().filter(|it| is_register(it.1));
        let name = template.map_or(INVALID, |it| it.mnemonic());
        let memory_bytes = template.map_or(0, |it| it.memory_size().size() as u32);
        let has_memory = record.operands.iter().any(|it| it.kind == OperandKind::Memory);
        let first = record.operands.first().filter(|it| is_register(it));
        let tests_first = match name {
            Add | Sub | And | Or | Xor | Inc | Dec | Neg => record.outputs == 1,
            Test => record.operands.len() == 1,
            _ => false,
        };
        let has_clobbers = record.clobbers.iter().any(|&it| self.physical(it).is_some());
        // The template of a shift has a count of zero, which alone leaves the flags as they are.
        let lists_flags = record.clobbers.iter().any(|&it| self.physical(it).is_none());
        Facts {
            registers: registers.map(register).collect(),
            reads_flags: template.is_some_and(|it| it.rflags_read() != 0),
            writes_flags: lists_flags || template.is_none_or(|it| it.rflags_modified() != 0),
            has_clobbers,
            only_computes: record.outputs == 1
                && (name == Lea || !has_memory && matches!(name, Mov | Movaps | Xor | Xorps)),
            has_narrow_address: name == Lea && !is_wide(&record.operands[0]),
            tested_bits: (first.filter(|_| tests_first))
                .and_then(|it| self.target.operand_types(it.kind).iter().next())
                .map(Type::bits),
            memory_bytes: if has_memory { memory_bytes } else { 0 },
            only_stores: self.target.homes.iter().any(|home| home.spill == id),
            updates_memory: has_memory
                && record.outputs == 0
                && matches!(
                    name,
                    Add | Sub
                        | And
                        | Or
                        | Xor
                        | Inc
                        | Dec
                        | Neg
                        | Not
                        | Shl
                        | Shr
                        | Sar
                        | Rol
                        | Ror
                ),
        }
    }

    /// The form that has memory for one of a record's register operands. If that is an output, the
    /// memory also stands for the input that is tied to it.
    pub(crate) fn memory_form(&self, id: InstructionId, register: usize) -> Option<MemoryForm> {
        let find = || {
            let operands = self.instruction(id).operands.iter().enumerate();
            let registers = operands.filter(|it| is_register(it.1));
            registers.map(|(index, _)| self.find_memory_form(id, index)).collect()
        };
        self.memory_forms[id as usize].get_or_init(find)[register]
    }

    fn find_memory_form(&self, id: InstructionId, replaced: usize) -> Option<MemoryForm> {
        let record = self.instruction(id);
        let name = self.templates(id).first()?.mnemonic();
        let is_output = replaced < record.outputs.into();
        let is_tied = |it: &Operand| is_output && it.tied.map(usize::from) == Some(replaced);
        let old = &record.operands[replaced];
        // A register is tested against itself, but memory is compared with zero.
        let is_test = name == Mnemonic::Test && record.operands.len() == 1;
        // In memory, a bit's number is not taken modulo the width, and an exchange is atomic.
        let differs = matches!(
            name,
            Mnemonic::Bt | Mnemonic::Bts | Mnemonic::Btr | Mnemonic::Btc | Mnemonic::Xchg
        );
        let is_read =
            if is_output { record.operands.iter().any(is_tied) } else { old.tied.is_none() };
        if differs
            || !is_read
            || !matches!(old.kind, OperandKind::InClass(_))
            || old.positions.count_ones() != 1 && !is_test
        {
            return None;
        }
        let wanted = || {
            let kept = record.operands.iter().enumerate().filter(|(_, it)| !is_tied(it));
            kept.map(|(index, it)| {
                (if index == replaced { OperandKind::Memory } else { it.kind }, it.positions)
            })
        };
        let has_operands = |other: &Instruction| match other.operands.0 {
            [first, Operand { kind: OperandKind::Immediate(_, most), .. }] if is_test => {
                first.kind == OperandKind::Memory && *most <= u8::MAX.into()
            }
            all => !is_test && all.iter().map(|it| (it.kind, it.positions)).eq(wanted()),
        };
        let matches = |other: &Instruction| {
            other.outputs == record.outputs - u8::from(is_output)
                && other.encoding.rex_w == record.encoding.rex_w
                && has_operands(other)
                && other.encoding.prefixes == record.encoding.prefixes
                && mnemonic(other) == if is_test { "cmp" } else { mnemonic(record) }
        };
        // The byte form has the prefixes of the 32-bit one, and SSE wants a whole vector aligned.
        let own = self.target.operand_types(old.kind).iter().next()?;
        let has_size = |&id: &InstructionId| match self.facts(id).memory_bytes {
            bytes if own.is_int() => bytes == own.bytes(),
            bytes => (1..=Type::I64.bytes()).contains(&bytes),
        };
        let all = (0..).zip(self.target.instructions.iter());
        let record = all.filter(|(_, other)| matches(other)).map(|(id, _)| id).find(has_size)?;
        Some(MemoryForm { record, bytes: self.facts(record).memory_bytes })
    }
}
