//! The layout of the stack frame.
//!
//! From high addresses to low: the caller's stack arguments, the return address, the pushed
//! registers, the guard if there is one, the slots and spills, and the stack arguments of calls.
//! Offsets count from the canonical frame address (CFA), which is right above the return address.

use cranelift_entity::{EntitySet, SecondaryMap};
use regalloc2::PReg;
use tdcc_ir::{Slot, SlotData, StackProtector};

use crate::Machine;
use crate::error::Error;
use crate::physical::{Inst, Physical};
use crate::selected::{AsmOperand, Base, Kind, Selected};

/// The size of a return address or a pushed register.
pub(super) const WORD: i32 = 8;
/// The largest frame, in bytes. Offsets into it, plus displacements, must fit 32 bits.
const MAX_FRAME: u64 = 1 << 30;
/// The smallest slot that [`StackProtector::Buffers`] takes for a buffer.
const MIN_BUFFER: u32 = 8;

pub(super) struct Frame {
    /// Pushed in this order. The frame pointer, if there is one, is first.
    pub pushed: Vec<PReg>,
    has_return_address: bool,
    /// How far the stack pointer moves after the pushes. Zero if the red zone is enough.
    pub size: i32,
    pub slot_offsets: SecondaryMap<Slot, Option<i32>>,
    /// Where the stack protector's value lies.
    pub guard_offset: Option<i32>,
}

impl Frame {
    pub fn new(code: &Physical) -> Result<Frame, Error> {
        let (function, convention) = (code.selected, &code.machine.target.convention);
        let (needs, attributes) = (&function.frame, function.attributes);
        let saves_nothing = attributes.naked || needs.is_stub;
        let mut frame = Frame {
            pushed: if saves_nothing { Vec::new() } else { pushed(code) },
            has_return_address: !needs.is_stub,
            size: 0,
            slot_offsets: SecondaryMap::new(),
            guard_offset: None,
        };
        frame.slot_offsets[needs.incoming] = Some(0);

        let top = frame.top() as u64;
        let areas = areas(code);
        let skips_red_zone = needs.is_stub && areas.iter().any(|(_, data)| data.size > 0);
        let mut depth = top + if skips_red_zone { convention.red_zone.into() } else { 0 };
        for (slot, SlotData { size, align }) in areas {
            depth = (depth + u64::from(size)).next_multiple_of(align.into());
            *slot.map_or(&mut frame.guard_offset, |slot| &mut frame.slot_offsets[slot]) =
                Some((depth as i32).wrapping_neg());
        }
        depth += needs.slots[needs.outgoing].map_or(0, |data| u64::from(data.size));
        if depth > MAX_FRAME {
            return Err(function.error(format_args!(
                "the stack frame needs {depth} bytes, and the limit is {MAX_FRAME}"
            )));
        }
        let calls = needs.has_calls || needs.moves_stack_pointer || frame.guard_offset.is_some();
        // Inline assembly may push.
        let has_red_zone = !attributes.no_red_zone && function.asms.is_empty();
        if calls || depth - top > if has_red_zone { convention.red_zone.into() } else { 0 } {
            frame.size = (depth.next_multiple_of(convention.stack_alignment.into()) - top) as i32;
        }
        if attributes.naked && (calls || depth > top) {
            return Err(function.error("a naked function has no frame, so it may hold only asm"));
        }
        Ok(frame)
    }

    /// From the CFA down to the last pushed register.
    pub fn top(&self) -> i32 {
        WORD * (self.pushed.len() as i32 + i32::from(self.has_return_address))
    }
}

fn pushed(code: &Physical) -> Vec<PReg> {
    let frame_pointer = code.selected.frame.frame_pointer.then_some(code.machine.abi.frame_pointer);
    let others = code.changed_callee_saved().registers().filter(|&it| Some(it) != frame_pointer);
    frame_pointer.into_iter().chain(others).collect()
}

/// What lies below the pushed registers, from the top: the guard, which is no slot, and slots.
fn areas(code: &Physical) -> Vec<(Option<Slot>, SlotData)> {
    let (function, needs) = (code.selected, &code.selected.frame);
    let mut uses = SecondaryMap::<Slot, u32>::with_capacity(code.slots.len());
    code.insts().filter_map(Inst::slot).for_each(|slot| uses[slot] += 1);
    let is_own = |slot| slot != needs.incoming && slot != needs.outgoing;
    let is_used = |slot| uses[slot] > 0 || needs.slots.is_valid(slot);
    let own = code.slots.iter().filter(|&(slot, _)| is_own(slot) && is_used(slot));
    let mut slots: Vec<_> = own.filter_map(|(slot, data)| Some((slot, (*data)?))).collect();

    let level = function.attributes.stack_protector.unwrap_or(StackProtector::Never);
    let exposed = match level {
        StackProtector::Never => EntitySet::new(),
        _ => exposed_slots(code.machine, function),
    };
    let is_at_risk = |least: u32| {
        needs.moves_stack_pointer
            || slots.iter().any(|&(slot, data)| exposed.contains(slot) && data.size >= least)
    };
    let is_guarded = match level {
        StackProtector::Never => false,
        StackProtector::Buffers => is_at_risk(MIN_BUFFER),
        StackProtector::Strong => is_at_risk(0),
        StackProtector::Always => true,
    };

    // The slots with the most uses for their size go nearest to the register that addresses them,
    // for short displacements. But an overrun must reach the guard before it reaches the others.
    let is_small = slots.iter().map(|it| u64::from(it.1.size)).sum::<u64>() <= i8::MAX as u64;
    slots.sort_by_key(|&(slot, data)| match is_guarded && exposed.contains(slot) {
        true => (true, data.size.into()),
        false if is_small => (false, data.size.into()),
        false => (false, (u64::from(data.size) << 8) / u64::from(uses[slot].max(1))),
    });
    let mut areas: Vec<_> = slots.into_iter().map(|(slot, data)| (Some(slot), data)).collect();
    areas.extend(is_guarded.then_some((None, SlotData { size: WORD as u32, align: WORD as u32 })));
    if is_guarded || !needs.frame_pointer {
        areas.reverse();
    }
    areas
}

/// The slots that are not only reached at fixed offsets within them.
fn exposed_slots(machine: &Machine, function: &Selected) -> EntitySet<Slot> {
    let mut exposed = EntitySet::new();
    for inst in function.insts.iter().filter(|inst| inst.kind != Kind::Copy) {
        if let Base::Slot(slot) = inst.address.base {
            let size = function.frame.slots[slot].map_or(0, |data| data.size);
            let is_outside = inst.address.displacement as u32 >= size;
            let is_taken = inst.record == machine.target.roles.make_address;
            if is_taken || is_outside || inst.address.scale != 0 {
                exposed.insert(slot);
            }
        }
    }
    for operand in function.asms.iter().flat_map(|asm| &asm.operands) {
        if let AsmOperand::Memory { address, .. } = operand
            && let Base::Slot(slot) = address.base
        {
            exposed.insert(slot);
        }
    }
    exposed
}
