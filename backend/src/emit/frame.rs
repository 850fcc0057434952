//! The stack frame, with its prologue and epilogue.
//!
//! From high addresses to low: the caller's stack arguments, the return address, the pushed
//! registers, the slots and spills, and the stack arguments of calls.

use cranelift_entity::SecondaryMap;
use iced_x86::Register;
use regalloc2::{Edit, PReg, PRegSet};
use tdcc_tables::{InstructionId, List, OperandKind};

use super::ListingBuilder;
use super::instruction::{Filling, MemoryOperand};
use crate::Machine;
use crate::allocate::Allocated;
use crate::error::Error;
use crate::listing::{FrameNote, Item};
use tdcc_ir::Slot;

/// The size of a return address or a pushed register.
const WORD: i32 = 8;
/// The largest frame, in bytes. Offsets into it, plus displacements, must fit 32 bits.
const MAX_FRAME: u64 = 1 << 30;

pub(super) struct Frame {
    /// Pushed in this order. The frame pointer, if there is one, is first.
    pushed: Vec<PReg>,
    /// How far the stack pointer moves after the pushes. Zero if the red zone is enough.
    size: i32,
    /// These two count from the canonical frame address, which is above the return address.
    slot_offsets: SecondaryMap<Slot, i32>,
    spills_offset: i32,
}

impl Frame {
    pub fn new(machine: &Machine, allocated: &Allocated<'_>) -> Result<Frame, Error> {
        let (needs, output, convention) =
            (&allocated.selected.frame, &allocated.output, &machine.target.convention);
        let moved = output.edits.iter().map(|(_, Edit::Move { to, .. })| to);
        let used: PRegSet =
            output.allocs.iter().chain(moved).filter_map(|place| place.as_reg()).collect();
        let frame_pointer = needs.frame_pointer.then_some(machine.abi.frame_pointer);
        let saved = ((used | allocated.selected.fixed) & machine.abi.callee_saved).into_iter();
        let pushed: Vec<PReg> = frame_pointer
            .into_iter()
            .chain(saved.filter(|&register| Some(register) != frame_pointer))
            .collect();

        // Spills and small slots go nearest to the register that addresses them, for short displacements.
        let stack_align = u64::from(convention.stack_alignment);
        let spill_align = allocated
            .homes
            .iter()
            .map(|home| machine.target.classes[usize::from(home.class)].alignment)
            .max();
        let spills = (
            None,
            output.num_spillslots as u64,
            if output.num_spillslots > 0 { spill_align.unwrap_or(1) } else { 1 },
        );
        let slots = needs
            .slots
            .iter()
            .filter(|&(slot, _)| slot != needs.incoming && slot != needs.outgoing);
        let mut areas: Vec<_> = slots
            .filter_map(|(slot, data)| data.map(|data| (Some(slot), data.size.into(), data.align)))
            .collect();
        areas.sort_by_key(|&(_, size, _)| size);
        areas.insert(0, spills);
        if !needs.frame_pointer {
            areas.reverse();
        }

        let top = WORD as u64 * (pushed.len() as u64 + 1);
        let mut frame =
            Frame { pushed, size: 0, slot_offsets: SecondaryMap::new(), spills_offset: 0 };
        let mut depth = top;
        for (slot, size, align) in areas {
            depth = (depth + size).next_multiple_of(align.into());
            *slot.map_or(&mut frame.spills_offset, |slot| &mut frame.slot_offsets[slot]) =
                (depth as i32).wrapping_neg();
        }
        depth += needs.slots[needs.outgoing].map_or(0, |data| u64::from(data.size));
        if depth > MAX_FRAME {
            return Err(allocated.selected.error(format_args!(
                "the stack frame needs {depth} bytes, and the limit is {MAX_FRAME}"
            )));
        }
        if needs.has_calls || needs.moves_stack_pointer || depth - top > convention.red_zone.into()
        {
            frame.size = (depth.next_multiple_of(stack_align) - top) as i32;
        }
        Ok(frame)
    }

    /// From the canonical frame address down to the last pushed register.
    fn top(&self) -> i32 {
        WORD * (self.pushed.len() as i32 + 1)
    }
}

impl ListingBuilder<'_> {
    fn stack_pointer(&self) -> Register {
        Machine::whole_register(self.machine.abi.stack_pointer)
    }

    fn in_frame(&self, offset: i32) -> MemoryOperand {
        if self.function.frame.frame_pointer {
            MemoryOperand::at(
                Machine::whole_register(self.machine.abi.frame_pointer),
                offset.wrapping_add(2 * WORD),
            )
        } else {
            MemoryOperand::at(
                self.stack_pointer(),
                offset.wrapping_add(self.frame.top() + self.frame.size),
            )
        }
    }

    pub(super) fn slot_address(&self, slot: Slot, offset: i32) -> MemoryOperand {
        if slot == self.function.frame.outgoing {
            MemoryOperand::at(self.stack_pointer(), offset)
        } else {
            self.in_frame(self.frame.slot_offsets[slot].wrapping_add(offset))
        }
    }

    pub(super) fn spill_address(&self, slot: regalloc2::SpillSlot) -> MemoryOperand {
        self.in_frame(self.frame.spills_offset + slot.index() as i32)
    }

    pub(super) fn prologue(&mut self) {
        let (roles, abi) = (&self.machine.target.roles, &self.machine.abi);
        let has_frame_pointer = self.function.frame.frame_pointer;
        self.costs.saved_registers = self.frame.pushed.len() as u32 - u32::from(has_frame_pointer);
        for index in 0..self.frame.pushed.len() {
            let (register, depth) = (self.frame.pushed[index], WORD * (index as i32 + 2));
            self.real(roles.push, Filling::registers(&[register]));
            if !has_frame_pointer || index == 0 {
                self.note(FrameNote::Cfa(self.stack_pointer(), depth));
            }
            self.note(FrameNote::Saved(Machine::whole_register(register), -depth));
            if has_frame_pointer && index == 0 {
                self.real(roles.copy_address, Filling::registers(&[register, abi.stack_pointer]));
                self.note(FrameNote::Cfa(Machine::whole_register(register), depth));
            }
        }
        self.move_stack_pointer(roles.grow_stack, self.frame.top() + self.frame.size);
    }

    /// The epilogue, and then a return or a tail call.
    pub(super) fn leave(&mut self, inst: regalloc2::Inst, code_follows: bool) {
        let (roles, needs) = (&self.machine.target.roles, &self.function.frame);
        let restores_notes = code_follows && (self.frame.size > 0 || !self.frame.pushed.is_empty());
        if restores_notes {
            self.note(FrameNote::Remember);
        }
        if needs.moves_stack_pointer {
            let memory = self.in_frame(-self.frame.top());
            self.real(
                roles.make_address,
                Filling { memory, ..Filling::registers(&[self.machine.abi.stack_pointer]) },
            );
        } else {
            self.move_stack_pointer(roles.shrink_stack, self.frame.top());
        }
        for index in (0..self.frame.pushed.len()).rev() {
            self.real(roles.pop, Filling::registers(&[self.frame.pushed[index]]));
            if !needs.frame_pointer || index == 0 {
                self.note(FrameNote::Cfa(self.stack_pointer(), WORD * (index as i32 + 1)));
            }
        }
        self.instruction(inst);
        if restores_notes {
            self.note(FrameNote::Restore);
        }
    }

    /// Moves it by the frame's size, to `depth` below the canonical frame address.
    fn move_stack_pointer(&mut self, choices: List<InstructionId>, depth: i32) {
        let immediate = i64::from(self.frame.size);
        let fits = |&&id: &&InstructionId| {
            let mut kinds =
                self.machine.instruction(id).operands.iter().map(|operand| operand.kind);
            kinds.any(|kind| matches!(kind, OperandKind::Immediate(_, most) if immediate <= most))
        };
        if let Some(&id) = choices.iter().find(fits).filter(|_| immediate > 0) {
            self.real(
                id,
                Filling { immediate, ..Filling::registers(&[self.machine.abi.stack_pointer; 2]) },
            );
            if !self.function.frame.frame_pointer {
                self.note(FrameNote::Cfa(self.stack_pointer(), depth));
            }
        }
    }

    fn note(&mut self, note: FrameNote) {
        self.items.push(Item::Frame(note));
    }
}
