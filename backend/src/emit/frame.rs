//! The layout of the stack frame.
//!
//! From high addresses to low: the caller's stack arguments, the return address, the pushed
//! registers, the guard if there is one, the slots and spills, and the stack arguments of calls.
//! Offsets count from the canonical frame address (CFA), which is right above the return address.

use cranelift_entity::{EntitySet, SecondaryMap};
use regalloc2::{Edit, PReg, PRegSet};
use tdcc_ir::{Slot, StackProtector};

use crate::Machine;
use crate::allocate::{Allocated, SPILL_UNIT};
use crate::error::Error;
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
    pub spills_offset: i32,
    /// Where the stack protector's value lies.
    pub guard_offset: Option<i32>,
}

#[derive(Clone, Copy)]
enum Area {
    Guard,
    Spills,
    Slot(Slot),
}

impl Frame {
    pub fn new(machine: &Machine, allocated: &Allocated<'_>) -> Result<Frame, Error> {
        let (function, convention) = (allocated.selected, &machine.target.convention);
        let (needs, attributes) = (&function.frame, function.attributes);
        let saves_nothing = attributes.naked || needs.is_stub;
        let mut frame = Frame {
            pushed: if saves_nothing { Vec::new() } else { pushed(machine, allocated) },
            has_return_address: !needs.is_stub,
            size: 0,
            slot_offsets: SecondaryMap::new(),
            spills_offset: 0,
            guard_offset: None,
        };
        frame.slot_offsets[needs.incoming] = Some(0);

        let top = frame.top() as u64;
        let areas = areas(machine, allocated);
        let skips_red_zone = needs.is_stub && areas.iter().any(|&(_, size, _)| size > 0);
        let mut depth = top + if skips_red_zone { convention.red_zone.into() } else { 0 };
        for (area, size, align) in areas {
            depth = (depth + size).next_multiple_of(align.into());
            let offset = (depth as i32).wrapping_neg();
            match area {
                Area::Guard => frame.guard_offset = Some(offset),
                Area::Spills => frame.spills_offset = offset,
                Area::Slot(slot) => frame.slot_offsets[slot] = Some(offset),
            }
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

fn pushed(machine: &Machine, allocated: &Allocated<'_>) -> Vec<PReg> {
    let Allocated { selected, output, .. } = allocated;
    let moved = output.edits.iter().map(|(_, Edit::Move { to, .. })| to);
    let used: PRegSet =
        output.allocs.iter().chain(moved).filter_map(|place| place.as_reg()).collect();
    let frame_pointer = selected.frame.frame_pointer.then_some(machine.abi.frame_pointer);
    let saved = ((used | selected.fixed) & machine.abi.callee_saved).into_iter();
    let others = saved.filter(|&register| Some(register) != frame_pointer);
    frame_pointer.into_iter().chain(others).collect()
}

/// What lies below the pushed registers, from the top, with its size and alignment.
fn areas(machine: &Machine, allocated: &Allocated<'_>) -> Vec<(Area, u64, u32)> {
    let (function, needs) = (allocated.selected, &allocated.selected.frame);
    let own = needs.slots.iter().filter(|it| it.0 != needs.incoming && it.0 != needs.outgoing);
    let mut slots: Vec<_> = own.filter_map(|(slot, data)| Some((slot, (*data)?))).collect();

    let level = function.attributes.stack_protector.filter(|_| !function.attributes.naked);
    let level = level.unwrap_or(StackProtector::Never);
    let exposed = match level {
        StackProtector::Never => EntitySet::new(),
        _ => exposed_slots(machine, function),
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

    slots.sort_by_key(|&(slot, data)| (is_guarded && exposed.contains(slot), data.size));
    let spill_bytes = allocated.output.num_spillslots as u64 * u64::from(SPILL_UNIT);
    let aligns = allocated.homes.map(|it| machine.target.classes[usize::from(it.class)].alignment);
    let spill_align = if spill_bytes > 0 { aligns[0].max(aligns[1]) } else { 1 };
    let mut areas = vec![(Area::Spills, spill_bytes, spill_align)];
    areas.extend(slots.iter().map(|&(slot, it)| (Area::Slot(slot), it.size.into(), it.align)));
    areas.extend(is_guarded.then_some((Area::Guard, WORD as u64, WORD as u32)));
    // Spills and small slots go nearest to the register that addresses them, for short
    // displacements. But an overrun must reach the guard before it reaches them.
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
