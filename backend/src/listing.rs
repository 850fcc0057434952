//! A finished function: the one form that both the object writer and the assembly printer read.

use cranelift_entity::{SecondaryMap, entity_impl};
use iced_x86::{Code, Instruction, Register};
use regalloc2::{PReg, RegClass};
use smallvec::SmallVec;

use tdcc_ir::{Line, Slot, Symbol};

/// A place in one function's code, jump tables or constants.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(u32);
entity_impl!(Label, "label");

/// A function after register allocation, in the order of its bytes.
#[derive(Clone, Debug)]
pub struct Listing {
    /// The symbol that it defines.
    pub symbol: Symbol,
    /// The code.
    pub items: Vec<Item>,
    /// Every label's index is below this.
    pub label_count: usize,
    /// Read-only tables whose entries are a target minus the table's own address, in 4 bytes.
    pub jump_tables: Vec<(Label, Vec<Label>)>,
    /// Read-only constants of 4, 8 or a multiple of 16 bytes, each aligned to its size or to 16.
    pub constants: Vec<(Label, SmallVec<[u8; 16]>)>,
    /// The place of each [`Definition::Label`](tdcc_ir::Definition::Label), by its index. An
    /// index past the end belongs to a goto that never runs, and stands for the function's start.
    pub goto_labels: Vec<Label>,
    /// If any of its calls has a landing pad: all its code, in order.
    pub call_sites: Vec<CallSite<Label>>,
    /// Where each slot that is used lies, from the CFA.
    pub slot_offsets: SecondaryMap<Slot, Option<i32>>,
    /// The least alignment that the source asked for, or 0.
    pub align: u32,
    /// Stretches of the code that get local symbols of their own: a name, the start and the end.
    pub parts: Vec<(String, Label, Label)>,
    /// With markers: how often each stretch of code runs. The first entries are the segments of the
    /// selected blocks, which calls end, in order. Each entry is the sum of the entries that it
    /// lists, and of its own count if it is such a segment.
    pub frequencies: Vec<Vec<usize>>,
    /// What register allocation cost.
    pub costs: AllocationCosts,
}

impl Listing {
    /// One with no code yet.
    pub fn new(symbol: Symbol) -> Listing {
        Listing {
            symbol,
            items: Vec::new(),
            label_count: 0,
            jump_tables: Vec::new(),
            constants: Vec::new(),
            goto_labels: Vec::new(),
            call_sites: Vec::new(),
            slot_offsets: SecondaryMap::new(),
            align: 0,
            parts: Vec::new(),
            frequencies: Vec::new(),
            costs: AllocationCosts::default(),
        }
    }

    /// A label that names no place yet.
    pub fn add_label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count as u32 - 1)
    }
}

/// What an unwinder does when it leaves a call in a stretch of code. `P` names places in the code.
#[derive(Clone, Debug)]
pub struct CallSite<P> {
    /// The stretch.
    pub code: std::ops::Range<P>,
    /// Where to go on. Without one, the function is left.
    pub landing_pad: Option<P>,
    /// As [`Signature::unwind_actions`](tdcc_ir::Signature::unwind_actions).
    pub actions: Vec<u32>,
}

/// The instructions that register allocation added to a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AllocationCosts {
    /// Stores of a register to a spill slot.
    pub spills: u32,
    /// Reads of a spill slot, by a load or by the instruction that uses the value.
    pub reloads: u32,
    /// Copies between registers.
    pub moves: u32,
    /// Callee-saved registers that the prologue pushes.
    pub saved_registers: u32,
}

/// One line of a [`Listing`].
#[derive(Clone, Debug)]
pub enum Item {
    /// Names this place.
    Label(Label),
    /// Pads with no-ops to a multiple of this many bytes.
    Align(u32),
    /// What follows comes from this source line.
    Line(Line),
    /// Tells unwinders what the instruction before it did.
    Frame(FrameNote),
    /// An instruction that processors have. The reference fills its displacement or branch target.
    Real(Instruction, Option<Reference>),
    /// A `jmp` or `jcc` within the function, given in its 32-bit form.
    Jump(Code, Label),
    /// An instruction that only a `.td` record has.
    Custom(Box<Site>),
    /// Bytes in the code that iced-x86 does not know.
    Raw(Box<Raw>),
    /// Inline assembly. Only an assembler knows its bytes, so it encodes as nothing.
    Asm(Box<AsmText>),
    /// Data about this function that goes to another section.
    SectionEntry(Box<SectionEntry>),
    /// Says where what follows came from, if [`Options::markers`](crate::Options::markers) asks.
    Marker(Marker),
}

/// Ties a listing to the selected code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    /// Code from the block with this index in [`Selected::flow_blocks`](crate::Selected::flow_blocks)
    /// starts. Unless [`Options::keeps_blocks`](crate::Options::keeps_blocks) is set, other blocks
    /// may share it.
    Block(usize),
    /// A copy of this block starts, in the place of a jump to it.
    CopiedBlock(usize),
    /// A call has returned.
    AfterCall,
    /// What follows runs as often as this entry of [`Listing::frequencies`] says.
    Runs(usize),
    /// The same, after a branch that was not taken.
    NotTaken(usize),
    /// The next instruction is this record.
    Record(tdcc_tables::InstructionId),
    /// The allocator's store to a spill slot.
    Spill,
    /// Its load from one.
    Reload,
    /// Its copy between registers.
    Move,
}

/// Inline assembly with its operands filled in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AsmText {
    /// The text, without the names of symbols.
    pub text: String,
    /// By rising offset in the text, the symbols whose names go there.
    pub symbols: Vec<(usize, Symbol)>,
    /// Otherwise it is in AT&T syntax.
    pub is_intel: bool,
    /// Where the source has it.
    pub line: Line,
}

/// Code that is already encoded and printed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Raw {
    /// What an object holds.
    pub bytes: Vec<u8>,
    /// A line of assembly that gives those bytes.
    pub text: String,
}

/// An entry of a read-only table that the linker gathers from all functions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SectionEntry {
    /// The section that holds the table.
    pub section: &'static str,
    /// A power of two.
    pub align: u32,
    /// The entry, with zeros where addresses go.
    pub bytes: Vec<u8>,
    /// By rising offset, the fields of 4 bytes that hold an address minus their own.
    pub addresses: Vec<(usize, Referent)>,
}

/// A symbolic address in an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    /// What it names.
    pub to: Referent,
    /// Added to that address.
    pub addend: i32,
    /// How the linker resolves it.
    pub kind: ReferenceKind,
}

/// What a [`Reference`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Referent {
    Symbol(Symbol),
    Label(Label),
}

/// The relocation of a [`Reference`], shown here as GNU as spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReferenceKind {
    /// `name(%rip)`
    Relative,
    /// `call name@PLT` or `jmp name@PLT`
    Call,
    /// `name@GOTPCREL(%rip)`
    Got,
    /// `name@gottpoff(%rip)`
    ThreadOffset,
    /// `name@tlsdesc(%rip)`
    ThreadDescriptor,
    /// `call *name@tlscall(%rax)`, which marks the instruction and fills nothing.
    ThreadCall,
}

/// A step of call frame information. The CFA is the stack pointer before the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameNote {
    /// The CFA is now this register plus this offset.
    Cfa(Register, i32),
    /// This register is saved at the CFA plus this offset.
    Saved(Register, i32),
    /// Notes the state before an epilogue.
    Remember,
    /// Goes back to the noted state, for the code after an epilogue.
    Restore,
}

/// One use of a custom instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// An index into the target's instructions.
    pub instruction: usize,
    /// The record's outs, then its ins. A tied input repeats its output's register.
    pub operands: Vec<SiteOperand>,
    /// Full-width registers whose contents nothing reads afterwards. Nor does anything read the flags.
    pub free_registers: Vec<Register>,
    /// The instruction itself.
    pub code: Raw,
}

/// An operand of a [`Site`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum SiteOperand {
    Register(Register),
    Immediate(i64),
    Memory(tdcc_runtime::Address),
}

/// The part of a register that is `bits` wide.
#[inline]
pub(crate) fn sized_register(register: PReg, bits: u32) -> Register {
    let number = register.hw_enc() as u32;
    match (register.class(), bits) {
        // iced-x86 numbers the four high-byte registers between the others.
        (RegClass::Int, 8) if number >= 4 => Register::SPL + (number - 4),
        (RegClass::Int, 8) => Register::AL + number,
        (RegClass::Int, 16) => Register::AX + number,
        (RegClass::Int, 32) => Register::EAX + number,
        (RegClass::Int, _) => Register::RAX + number,
        _ => Register::XMM0 + number,
    }
}
