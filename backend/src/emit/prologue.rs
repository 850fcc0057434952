//! The code that makes, guards and leaves a frame, with its notes for unwinders.

use iced_x86::Register;
use regalloc2::PReg;
use tdcc_ir::Slot;
use tdcc_tables::{InstructionId, List, OperandKind};

use super::ListingBuilder;
use super::frame::WORD;
use super::instruction::{Filling, MemoryOperand};
use crate::Machine;
use crate::listing::{FrameNote, Item, Label, ReferenceKind};
use crate::physical::Inst;
use crate::selected::{Address, Base};

/// A frame of more pages than this is probed in a loop.
const MAX_UNROLLED_PROBES: i32 = 4;

impl ListingBuilder<'_> {
    fn stack_pointer(&self) -> Register {
        Machine::whole_register(self.machine.abi.stack_pointer)
    }

    /// A register that holds nothing at a function's entry, at its exit, and after a call.
    pub(super) fn scratch(&self) -> PReg {
        self.machine.exception_registers()[0]
    }

    pub(super) fn top_of_stack(&self, offset: i32) -> MemoryOperand {
        MemoryOperand::at(self.stack_pointer(), offset)
    }

    fn in_frame(&self, offset: i32) -> MemoryOperand {
        if self.function.frame.frame_pointer {
            let frame_pointer = Machine::whole_register(self.machine.abi.frame_pointer);
            MemoryOperand::at(frame_pointer, offset.wrapping_add(2 * WORD))
        } else {
            self.top_of_stack(offset.wrapping_add(self.frame.top() + self.frame.size))
        }
    }

    pub(super) fn slot_address(&self, slot: Slot, offset: i32) -> MemoryOperand {
        match self.frame.slot_offsets[slot] {
            Some(start) => self.in_frame(start.wrapping_add(offset)),
            // Only the stack arguments of calls have no fixed place.
            None => self.top_of_stack(offset),
        }
    }

    /// Lets an indirect branch land here.
    pub(super) fn mark_branch_target(&mut self) {
        if self.function.marks_branch_targets {
            self.real(self.machine.target.roles.branch_target, Filling::default());
        }
    }

    /// Lets [`describe_frame`](Self::describe_frame) come back to a function's entry.
    pub(super) fn remember_entry(&mut self) {
        self.note(FrameNote::Remember);
    }

    /// Tells unwinders whether the code that follows has the frame, where the code before differs.
    pub(super) fn describe_frame(&mut self, has_frame: bool) {
        match (std::mem::replace(&mut self.has_frame, has_frame), has_frame) {
            (true, false) => {
                self.note(FrameNote::Restore);
                self.remember_entry();
            }
            (false, true) => {
                self.note_depth(self.stack_pointer(), self.frame.size);
                for (depth, register) in (2..).zip(self.frame.pushed.clone()) {
                    self.note(FrameNote::Saved(Machine::whole_register(register), -WORD * depth));
                }
            }
            _ => {}
        }
    }

    pub(super) fn prologue(&mut self) {
        self.has_frame = true;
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
        let probed = if self.function.attributes.probes_stack { self.probe_pages() } else { 0 };
        if self.frame.size > probed {
            self.move_stack_pointer(roles.grow_stack, self.frame.size - probed);
            self.note_depth(self.stack_pointer(), self.frame.size);
        }
        if let Some(offset) = self.frame.guard_offset {
            let (scratch, memory) = ([self.scratch()], self.in_frame(offset));
            let guard = self.thread_guard();
            self.real(
                roles.load_address,
                Filling { memory: guard, ..Filling::registers(&scratch) },
            );
            self.real(roles.store_address, Filling { memory, ..Filling::registers(&scratch) });
            self.real(roles.clear_count, Filling::registers(&scratch));
        }
    }

    /// Takes the frame's whole pages one at a time and touches each. Gives their size.
    fn probe_pages(&mut self) -> i32 {
        let (roles, stack_pointer) = (&self.machine.target.roles, self.machine.abi.stack_pointer);
        let page = self.machine.target.convention.probe_interval as i32;
        let pages = self.frame.size / page;
        let probe = Filling { memory: self.top_of_stack(0), ..Filling::default() };
        if pages <= MAX_UNROLLED_PROBES {
            for taken in 1..=pages {
                self.move_stack_pointer(roles.grow_stack, page);
                self.note_depth(self.stack_pointer(), taken * page);
                self.real(roles.probe, probe);
            }
            return pages * page;
        }
        let (end, again) = (self.scratch(), self.add_label());
        let memory = self.top_of_stack(-pages * page);
        self.real(roles.make_address, Filling { memory, ..Filling::registers(&[end]) });
        self.note_depth(Machine::whole_register(end), pages * page);
        self.items.push(Item::Label(again));
        self.move_stack_pointer(roles.grow_stack, page);
        self.real(roles.probe, probe);
        self.real(roles.compare_addresses, Filling::registers(&[stack_pointer, end]));
        self.push_jump(roles.branch, roles.not_equal, again);
        self.note_depth(self.stack_pointer(), pages * page);
        pages * page
    }

    fn thread_guard(&self) -> MemoryOperand {
        MemoryOperand::in_thread(self.machine.target.convention.stack_guard_offset as i32)
    }

    /// The epilogue, and then a return or a tail call.
    pub(super) fn leave(&mut self, inst: &Inst, code_follows: bool) {
        if !self.has_frame {
            return self.instruction(inst);
        }
        let (roles, needs) = (&self.machine.target.roles, &self.function.frame);
        if let Some(offset) = self.frame.guard_offset {
            // Subtracting leaves no copy of the guard in a register.
            let (scratch, memory) = ([self.scratch(); 2], self.in_frame(offset));
            self.real(roles.load_address, Filling { memory, ..Filling::registers(&scratch) });
            let memory = self.thread_guard();
            self.real(roles.subtract_memory, Filling { memory, ..Filling::registers(&scratch) });
            let failure = self.guard_failure.unwrap_or_else(|| self.add_label());
            self.guard_failure = Some(failure);
            self.push_jump(roles.branch, roles.not_equal, failure);
        }
        let code_follows = code_follows || self.guard_failure.is_some() || !self.pads.is_empty();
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
        } else if self.frame.size > 0 {
            self.move_stack_pointer(roles.shrink_stack, self.frame.size);
            self.note_depth(self.stack_pointer(), 0);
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

    /// The code that stops a program whose guard was overwritten.
    pub(super) fn report_guard_failure(&mut self, label: Label) {
        let base = Base::Symbol(self.guard_handler, ReferenceKind::Call);
        let memory = self.memory(Address { base, ..Address::default() }, [None; 2]);
        self.items.push(Item::Label(label));
        self.real(self.machine.target.roles.call, Filling { memory, ..Filling::default() });
    }

    fn move_stack_pointer(&mut self, choices: List<InstructionId>, bytes: i32) {
        let immediate = i64::from(bytes);
        let fits = |&&id: &&InstructionId| {
            let mut kinds = self.machine.instruction(id).operands.iter().map(|it| it.kind);
            kinds.any(|kind| matches!(kind, OperandKind::Immediate(_, most) if immediate <= most))
        };
        let &id = choices.iter().find(fits).expect("the last takes the size of any frame");
        let registers = [self.machine.abi.stack_pointer; 2];
        self.real(id, Filling { immediate, ..Filling::registers(&registers) });
    }

    /// Notes that `register` points this far below the pushed registers.
    fn note_depth(&mut self, register: Register, depth: i32) {
        if !self.function.frame.frame_pointer {
            self.note(FrameNote::Cfa(register, self.frame.top() + depth));
        }
    }

    pub(super) fn note(&mut self, note: FrameNote) {
        self.items.push(Item::Frame(note));
    }
}
