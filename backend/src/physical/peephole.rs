//! Improves neighbouring instructions, going backwards so that it is known what is read later.

use cranelift_entity::{EntitySet, SecondaryMap};
use regalloc2::{PReg, RegClass};
use tdcc_ir::{Slot, SlotData, Type};
use tdcc_tables::Home;

use super::known_values::is_constant;
use super::{Exit, Inst, Physical, Units};
use crate::listing::ReferenceKind;
use crate::selected::{Base, Kind};

/// How far back from an instruction its load or its flags are looked for.
const WINDOW: usize = 6;

pub(super) fn run(function: &mut Physical) {
    let liveness = function.liveness();
    let predecessors = function.predecessors();
    let target = &function.machine.target;
    let [narrow, wide] =
        [Type::I32, Type::I64].map(|ty| target.home(ty).expect("integers have classes"));
    let (mut kept, mut is_done) = (Vec::new(), EntitySet::new());
    for index in 0..function.order.len() {
        let block = function.order[index];
        let zero = match predecessors[block][..] {
            // An earlier block is finished, so it cannot lose the value that this one now reads.
            [only] if is_done.contains(only) => tested_as_zero(function, only, block),
            _ => None,
        };
        let mut live = liveness.at_end(function, block);
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        let peephole = Peephole { function, narrow, wide };
        // The condition that the flags are next read for, if only one is.
        let mut condition =
            if let Exit::Branch(it) = function.blocks[block].exit { Some(it) } else { None };
        while let Some(mut inst) = insts.pop() {
            let is_known =
                insts.is_empty() && zero.is_some_and(|it| peephole.clears(&inst, it, live));
            if is_known
                || peephole.is_dead(&inst, live)
                || peephole.repeats_test(&inst, &insts, condition)
            {
                continue;
            }
            while peephole.take_over_result(&mut inst, &mut insts, live) {}
            peephole.fold_update(&mut inst, &mut insts, live);
            peephole.fold_load(&mut inst, &mut insts, live);
            peephole.narrow(&mut inst, live);
            if (inst.reads | inst.writes).meets(Units::FLAGS) {
                condition = None;
            }
            live = live.before(&inst);
            kept.push(inst);
        }
        insts.extend(kept.drain(..).rev());
        function.blocks[block].insts = insts;
        is_done.insert(block);
    }
    narrow_spill_slots(function, narrow, wide);
}

/// The units that a branch has just found to be zero, if it goes from `from` to `to` then.
fn tested_as_zero(function: &Physical, from: super::Block, to: super::Block) -> Option<Units> {
    let (data, target) = (&function.blocks[from], &function.machine.target);
    let Exit::Branch(condition) = data.exit else { return None };
    let taken = match data.successors[0] == to {
        true => target.conditions[usize::from(condition)].inverse,
        false => condition,
    };
    let last = data.insts.last().filter(|_| taken == target.roles.not_equal)?;
    let facts = function.machine.facts(last.record);
    match facts.tested_bits.filter(|_| !facts.registers[0].is_output)? {
        64 => Some(Units::whole(last.registers[0])),
        32 => Some(Units::low(last.registers[0])),
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct Peephole<'f, 'a> {
    function: &'f Physical<'a>,
    /// The moves of 32 and of 64 bits.
    narrow: &'static Home,
    wide: &'static Home,
}

impl Peephole<'_, '_> {
    /// Whether it reads a spill slot into a register.
    fn is_reload(self, inst: &Inst) -> bool {
        self.function.spill_slot(inst).is_some() && inst.reads == Units::NONE && self.is_load(inst)
    }

    /// Whether it reads a whole register from memory.
    fn is_load(self, inst: &Inst) -> bool {
        let [general, vector] = self.function.homes;
        [self.narrow, self.wide, general, vector].iter().any(|home| home.reload == inst.record)
    }

    /// Whether it changes nothing but registers, and cannot fault.
    fn is_harmless(self, inst: &Inst) -> bool {
        match inst.kind {
            Kind::Copy => true,
            Kind::Plain => {
                self.function.machine.facts(inst.record).only_computes
                    || self.is_reload(inst)
                    || is_constant(self.function, inst)
            }
            _ => false,
        }
    }

    #[inline]
    fn is_dead(self, inst: &Inst, live: Units) -> bool {
        !inst.writes.meets(live) && self.is_harmless(inst)
    }

    /// Whether it only sets to zero what is `zero` already.
    fn clears(self, inst: &Inst, zero: Units, live: Units) -> bool {
        inst.record == self.function.machine.target.roles.clear_count
            && !inst.writes.meets(live - zero)
    }

    /// Whether it tests a register for what the instruction that computed it has told already.
    fn repeats_test(self, inst: &Inst, before: &[Inst], condition: Option<u8>) -> bool {
        let machine = self.function.machine;
        let Some(condition) = condition.filter(|_| inst.writes == Units::FLAGS) else {
            return false;
        };
        let (bits, register) = (machine.facts(inst.record).tested_bits, inst.registers[0]);
        let inverse = machine.target.conditions[usize::from(condition)].inverse;
        if bits.is_none() || ![condition, inverse].contains(&machine.target.roles.not_equal) {
            return false;
        }
        let touched = Units::FLAGS | Units::whole(register);
        let setter = before.iter().rev().take(WINDOW).find(|it| it.writes.meets(touched));
        setter.is_some_and(|it| {
            it.kind == Kind::Plain
                && it.registers[0] == register
                && machine.facts(it.record).tested_bits == bits
        })
    }

    /// Turns `a = …; b = copy a` into `b = …`, where nothing else reads `a`.
    fn take_over_result(self, inst: &mut Inst, before: &mut Vec<Inst>, live: Units) -> bool {
        let (Some([to, from]), Some(&(mut maker))) = (self.function.as_copy(inst), before.last())
        else {
            return false;
        };
        let (machine, record) =
            (self.function.machine, self.function.machine.instruction(maker.record));
        let is_free = matches!(maker.kind, Kind::Plain | Kind::Copy)
            && maker.writes - Units::FLAGS == Units::whole(from)
            && !live.meets(Units::whole(from))
            && record.outputs == 1
            && matches!(record.operands[0].kind, tdcc_tables::OperandKind::InClass(_))
            && record.tied().is_none()
            && machine.is_real(maker.record);
        if is_free {
            maker.registers[0] = to;
            self.function.find_accesses(&mut maker);
            *inst = maker;
            before.pop();
        }
        is_free
    }

    /// Turns a reload, a change of that register and its spill into a change of the slot.
    fn fold_update(self, inst: &mut Inst, before: &mut Vec<Inst>, live: Units) {
        let ([.., reload, change], Some(_)) = (&before[..], self.function.spill_slot(inst)) else {
            return;
        };
        let register = inst.registers[0];
        let is_update = inst.record == self.function.homes[0].spill
            && self.is_reload(reload)
            && (reload.address, reload.registers[0]) == (inst.address, register)
            && change.kind == Kind::Plain
            && change.writes - Units::FLAGS == Units::whole(register)
            && change.registers[..2] == [register; 2]
            && !live.meets(Units::whole(register));
        // A narrower change would leave the slot's upper half, where it clears the register's.
        let bytes = self.function.machine.facts(inst.record).memory_bytes;
        if let Some(folded) =
            is_update.then(|| self.with_memory(change, 0, reload, bytes..=bytes)).flatten()
        {
            *inst = folded;
            before.truncate(before.len() - 2);
        }
    }

    /// Has an instruction read memory, where it is the only user of a load.
    #[inline]
    fn fold_load(self, inst: &mut Inst, before: &mut Vec<Inst>, live: Units) {
        let has_address = inst.address.base != Base::None || inst.address.scale != 0;
        if has_address || !matches!(inst.kind, Kind::Plain | Kind::Call | Kind::Dispatch) {
            return;
        }
        let dying = inst.reads - (live - inst.writes) - Units::FLAGS;
        let (mut touched, mut written) = (Units::NONE, Units::NONE);
        for (at, load) in before.iter().enumerate().rev().take(WINDOW) {
            let is_only_user =
                load.writes.meets(dying) && !load.writes.meets(touched | (live - inst.writes));
            if is_only_user
                && !load.reads.meets(written)
                && self.is_load(load)
                && let Some(folded) = self.with_load(inst, load)
            {
                *inst = folded;
                before.remove(at);
                return;
            }
            if !self.is_harmless(load) {
                return;
            }
            touched |= load.reads | load.writes;
            written |= load.writes;
        }
    }

    fn with_load(self, user: &Inst, load: &Inst) -> Option<Inst> {
        let machine = self.function.machine;
        let bytes = machine.facts(load.record).memory_bytes;
        let least = match load.address.base {
            Base::Symbol(_, kind) if kind != ReferenceKind::Relative => return None,
            _ if self.is_reload(load) => 1,
            // It may be volatile.
            _ => bytes,
        };
        let mut operands = machine.facts(user.record).registers.iter().zip(user.registers);
        let index =
            operands.position(|(operand, it)| operand.is_free && it == load.registers[0])?;
        self.with_memory(user, index, load, least..=bytes)
    }

    /// `inst` with the memory that `load` reads in the place of one of its registers.
    fn with_memory(
        self,
        inst: &Inst,
        index: usize,
        load: &Inst,
        bytes: std::ops::RangeInclusive<u32>,
    ) -> Option<Inst> {
        let machine = self.function.machine;
        let form =
            machine.memory_form(inst.record, index).filter(|it| bytes.contains(&it.bytes))?;
        let mut folded = Inst { record: form.record, address: load.address, ..*inst };
        let count = 1 + usize::from(machine.facts(inst.record).registers[index].is_output);
        folded.registers.copy_within(index + count.., index);
        self.function.find_accesses(&mut folded);
        if folded.reads.meets(load.writes) {
            return None;
        }
        folded.address_registers = load.address_registers;
        self.function.find_accesses(&mut folded);
        if inst.kind == Kind::Call {
            (folded.reads, folded.writes) =
                (folded.reads | (inst.reads - load.writes), inst.writes);
        }
        Some(folded)
    }

    /// A move of 32 bits may need no REX prefix.
    #[inline]
    fn narrow(self, inst: &mut Inst, live: Units) {
        let is_narrow = |register: PReg| {
            register.class() == RegClass::Int && !live.meets(Units::high(register))
        };
        inst.record = match inst.kind {
            Kind::Copy if inst.record == self.wide.copy && is_narrow(inst.registers[0]) => {
                self.narrow.copy
            }
            Kind::Plain
                if inst.record == self.wide.reload
                    && self.is_reload(inst)
                    && is_narrow(inst.registers[0]) =>
            {
                self.narrow.reload
            }
            _ => return,
        };
        self.function.find_accesses(inst);
    }
}

/// Halves the spill slots of which only 32 bits are ever read.
fn narrow_spill_slots(function: &mut Physical, narrow: &Home, wide: &Home) {
    if function.slots.len() == function.selected.frame.slots.len()
        || function.homes[0].class != wide.class
    {
        return;
    }
    let (mut read, mut is_general) = (SecondaryMap::<Slot, u32>::new(), EntitySet::new());
    for inst in function.insts() {
        match function.spill_slot(inst) {
            Some(slot) if inst.record == wide.spill => _ = is_general.insert(slot),
            Some(slot) => {
                read[slot] = read[slot].max(function.machine.facts(inst.record).memory_bytes)
            }
            None => {}
        }
    }
    let class = &function.machine.target.classes[usize::from(narrow.class)];
    for inst in function.blocks.values_mut().flat_map(|data| &mut data.insts) {
        if let Some(slot) =
            inst.slot().filter(|&it| is_general.contains(it) && read[it] <= class.size)
        {
            function.slots[slot] = Some(SlotData { size: class.size, align: class.alignment });
            inst.record = if inst.record == wide.spill { narrow.spill } else { inst.record };
        }
    }
}
