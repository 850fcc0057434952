//! Follows which registers hold equal values, forwards through all but the edges that close loops.
//!
//! An instruction then reads the register that has held its input longest, which leaves copies
//! unread. A copy or a constant whose destination holds it already goes.

use regalloc2::PReg;
use rustc_hash::FxHashMap;

use super::liveness::{REGISTERS, number, numbered};
use super::{Block, Inst, Physical, Units};
use crate::listing::ReferenceKind;
use crate::selected::{Address, Base, Kind};

/// What each register holds.
#[derive(Clone, Copy)]
struct Contents {
    /// Equal numbers mean equal values.
    values: [u32; REGISTERS],
    /// When it got that value. A copy is younger than its source.
    ages: [u32; REGISTERS],
    /// The registers whose value another may have.
    shared: Units,
}

struct Tracker {
    contents: Contents,
    /// The last number that was used for a value or an age.
    clock: u32,
    constants: FxHashMap<(tdcc_tables::InstructionId, i64, Address), u32>,
}

pub(super) fn run(function: &mut Physical) {
    let predecessors = function.predecessors();
    let mut at_ends = function.block_map(None::<Box<Contents>>);
    let contents = Contents { values: [0; REGISTERS], ages: [0; REGISTERS], shared: Units::NONE };
    let mut tracker = Tracker { contents, clock: 0, constants: FxHashMap::default() };
    let mut previous = None;
    for index in 0..function.order.len() {
        let block = function.order[index];
        let own = &predecessors[block][..];
        if own.len() != 1 || Some(own[0]) != previous {
            tracker.meet(own.iter().map(|&predecessor| at_ends[predecessor].as_deref()));
        }
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.retain_mut(|inst| tracker.visit(function, inst));
        function.blocks[block].insts = insts;
        let next = function.order.get(index + 1);
        let is_only_for_next = |it: &Block| Some(it) == next && predecessors[*it].len() == 1;
        if !function.blocks[block].successors.iter().all(is_only_for_next) {
            at_ends[block] = Some(Box::new(tracker.contents));
        }
        previous = Some(block);
    }
}

impl Tracker {
    fn tick(&mut self) -> u32 {
        self.clock += 1;
        self.clock
    }

    /// Keeps what all predecessors agree on. One that comes later agrees on nothing.
    fn meet<'c>(&mut self, mut ends: impl Iterator<Item = Option<&'c Contents>>) {
        let first = ends.next().flatten();
        let mut differing = if first.is_some() { 0 } else { u32::MAX };
        self.contents = *first.unwrap_or(&self.contents);
        for end in ends {
            let agrees =
                |at: usize| end.is_some_and(|it| it.values[at] == self.contents.values[at]);
            differing |= (0..REGISTERS).fold(0, |bits, at| bits | u32::from(!agrees(at)) << at);
        }
        for at in (0..REGISTERS).filter(|at| differing >> at & 1 != 0) {
            self.forget(numbered(at));
        }
    }

    #[inline]
    fn forget(&mut self, register: PReg) {
        let now = self.tick();
        (self.contents.values[number(register)], self.contents.ages[number(register)]) = (now, now);
        self.contents.shared = self.contents.shared - Units::low(register);
    }

    fn oldest_holder(&self, value: u32) -> Option<PReg> {
        let Contents { values, ages, shared } = &self.contents;
        shared
            .registers()
            .filter(|&it| values[number(it)] == value)
            .min_by_key(|&it| ages[number(it)])
    }

    /// Returns whether the instruction stays.
    #[inline]
    fn visit(&mut self, function: &Physical, inst: &mut Inst) -> bool {
        if matches!(inst.kind, Kind::Plain | Kind::Copy) && inst.reads.meets(self.contents.shared) {
            self.read_oldest(function, inst);
        }
        let value = match function.as_copy(inst) {
            Some([_, from]) => {
                self.contents.shared |= Units::low(from);
                self.contents.values[number(from)]
            }
            None if is_constant(function, inst) => {
                let fresh = self.tick();
                *self.constants.entry((inst.record, inst.immediate, inst.address)).or_insert(fresh)
            }
            None => {
                inst.writes.registers().for_each(|register| self.forget(register));
                return true;
            }
        };
        let to = inst.registers[0];
        if self.contents.values[number(to)] == value {
            return false;
        }
        // Only the instruction that clears a register is as short as a copy.
        let is_long = inst.immediate != 0 || inst.address.base != Base::None;
        if let Some(holder) = self.oldest_holder(value).filter(|_| is_long) {
            *inst = function.copy(to, holder, inst.line);
        }
        self.forget(to);
        self.contents.values[number(to)] = value;
        self.contents.shared |= Units::low(to);
        true
    }

    fn read_oldest(&self, function: &Physical, inst: &mut Inst) {
        let operands =
            function.machine.facts(inst.record).registers.iter().zip(&mut inst.registers);
        let free = operands.filter(|(operand, _)| operand.is_free).map(|(_, register)| register);
        let mut has_changed = false;
        for register in free.chain(inst.address_registers.iter_mut().flatten()) {
            if self.contents.shared.meets(Units::low(*register)) {
                let oldest = self.oldest_holder(self.contents.values[number(*register)]);
                let oldest = oldest.unwrap_or(*register);
                has_changed |= std::mem::replace(register, oldest) != oldest;
            }
        }
        if has_changed {
            function.find_accesses(inst);
        }
    }
}

/// Whether it gives the same value wherever it stands.
#[inline]
pub(super) fn is_constant(function: &Physical, inst: &Inst) -> bool {
    inst.kind == Kind::Plain
        && inst.reads == Units::NONE
        && match inst.address.base {
            Base::Symbol(_, ReferenceKind::Got) => {
                inst.record == function.machine.target.roles.load_address
            }
            // The linker rewrites this one together with its call.
            Base::Symbol(_, ReferenceKind::ThreadDescriptor) => false,
            // That slot moves with the stack pointer.
            Base::Slot(slot) if slot == function.selected.frame.outgoing => false,
            _ => function.machine.facts(inst.record).only_computes,
        }
}
