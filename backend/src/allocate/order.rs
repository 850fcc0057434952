//! Which registers a function may use, and in what order.

use regalloc2::PReg;
use tdcc_tables::{Home, OrderCondition, RegisterId};

use crate::Machine;
use crate::machine::register_class;
use crate::options::Options;
use crate::selected::FrameNeeds;

/// A choice of allocation order.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Order {
    /// What each class's `AltOrderSelect` picks.
    #[default]
    Default,
    /// This one of each class's orders, where 0 is its member list. A class without it keeps its default.
    OfClass(usize),
    /// These registers alone, at any width. A bank with none of them keeps its default. A bank needs
    /// [`Order::MIN_REGISTERS`], not counting the frame pointer, and no register may repeat.
    Registers(Vec<RegisterId>),
}

impl Order {
    /// A store to an indexed address uses this many registers.
    pub const MIN_REGISTERS: usize = 3;

    pub(crate) fn registers(
        &self,
        machine: &Machine,
        home: &Home,
        options: Options,
        frame: &FrameNeeds,
    ) -> Vec<PReg> {
        let class = &machine.target.classes[usize::from(home.class)];
        let usable = |ids: &[RegisterId]| -> Vec<PReg> {
            let registers = ids.iter().filter_map(|&id| machine.physical(id));
            let in_bank = registers.filter(|register| register.class() == register_class(home.ty));
            in_bank
                .filter(|&register| !(frame.frame_pointer && register == machine.abi.frame_pointer))
                .collect()
        };
        let chosen = match self {
            Order::Default => None,
            Order::OfClass(index) => class.orders.get(*index).map(|order| usable(&order.registers)),
            Order::Registers(ids) => Some(usable(ids)),
        };
        chosen.filter(|registers| !registers.is_empty()).unwrap_or_else(|| {
            let rule = class.order_select.iter().find(|(condition, _)| match condition {
                OrderCondition::ForSize => options.for_size,
                OrderCondition::InLeaf => !frame.has_calls,
            });
            usable(&class.orders[rule.map_or(0, |&(_, index)| usize::from(index))].registers)
        })
    }
}
