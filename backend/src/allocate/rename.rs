//! Renames interchangeable registers, so that the busiest ones come first in the order.

use std::cmp::Reverse;

use regalloc2::{Allocation, Edit, Output, PReg};

use crate::Machine;
use crate::selected::Selected;

/// Two registers are interchangeable if nothing names either and a call treats both alike.
pub(super) fn to_earliest(
    machine: &Machine,
    function: &Selected,
    orders: &[Vec<PReg>; 2],
    output: &mut Output,
) {
    let mut uses = [0u32; PReg::NUM_INDEX];
    for_each_place(output, |place| {
        place.as_reg().into_iter().for_each(|register| uses[register.index()] += 1)
    });

    let mut renamed: [u8; PReg::NUM_INDEX] = std::array::from_fn(|index| index as u8);
    let survives_calls =
        |register: PReg| function.frame.has_calls && machine.abi.callee_saved.contains(register);
    for (order, survives) in orders.iter().flat_map(|order| [(order, false), (order, true)]) {
        let group = order.iter().filter(|&&register| {
            !function.fixed.contains(register) && survives_calls(register) == survives
        });
        let mut busiest: Vec<&PReg> = group.clone().collect();
        busiest.sort_by_key(|register| Reverse(uses[register.index()]));
        busiest
            .into_iter()
            .zip(group)
            .for_each(|(old, new)| renamed[old.index()] = new.index() as u8);
    }

    for_each_place(output, |place| {
        if let Some(register) = place.as_reg() {
            *place = Allocation::reg(PReg::from_index(renamed[register.index()].into()));
        }
    });
}

fn for_each_place(output: &mut Output, mut visit: impl FnMut(&mut Allocation)) {
    output.allocs.iter_mut().for_each(&mut visit);
    for (_, Edit::Move { from, to }) in &mut output.edits {
        visit(from);
        visit(to);
    }
}
