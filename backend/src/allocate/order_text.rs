//! Allocation orders as users write them: a name, an index or a list of registers.

use tdcc_tables::{Bank, RegisterClass, RegisterId};

use super::Order;
use crate::Machine;
use tdcc_ir::Type;

const DEFAULT: &str = "default";

/// The classes whose orders can be chosen. The 64-bit integers' comes first.
fn classes(machine: &Machine) -> Vec<&RegisterClass> {
    let target = &machine.target;
    let homes = target.home(Type::I64).into_iter().chain(target.homes.0);
    homes.map(|home| &target.classes[usize::from(home.class)]).collect()
}

impl Order {
    /// Reads `default`, a name, an index or a list such as `r8,r9,rcx`. As in LLVM, index 0 is a
    /// class's member list and 1 the first of its `AltOrders`. An error says what to change,
    /// here or in a class that values live in.
    pub fn parse(machine: &Machine, text: &str) -> Result<Order, String> {
        let classes = classes(machine);
        for class in &classes {
            let mut orders = class.orders.iter();
            orders.try_for_each(|order| check(machine, &order.registers)).map_err(|cause| {
                format!("an order of the class {} is wrong: {cause}", class.name)
            })?;
        }
        let class = machine.target.classes.iter().find(|class| class.name == text);
        let record = machine.target.orders.iter().find(|order| order.name == text);
        let record = record.or(class.map(|class| &class.orders[0]));
        let named =
            |class: &&RegisterClass| class.orders.iter().position(|order| order.name == text);
        let index = text.parse().ok().or_else(|| classes.iter().find_map(named));
        match (record, index) {
            _ if text == DEFAULT => Ok(Order::Default),
            _ if text.is_empty() => Err(format!("it is empty; {}", choices(machine))),
            (Some(record), _) => check(machine, &record.registers)
                .map(|()| Order::Registers(record.registers.to_vec())),
            (None, Some(index)) => {
                let most = classes.iter().map(|class| class.orders.len() - 1).max().unwrap_or(0);
                if index > most {
                    return Err(format!(
                        "the indices go from 0, the member list, to {most}, the last of the AltOrders"
                    ));
                }
                Ok(Order::OfClass(index))
            }
            (None, None) => {
                let registers = read_list(machine, text)?;
                check(machine, &registers).map(|()| Order::Registers(registers))
            }
        }
    }

    /// What [`Order::parse`] takes for each order in the target, starting with `default`.
    pub fn names(machine: &Machine) -> Vec<String> {
        let mut names = vec![DEFAULT.to_owned()];
        for class in classes(machine) {
            for (index, order) in class.orders.iter().enumerate().skip(1) {
                let name =
                    if order.name.is_empty() { index.to_string() } else { order.name.to_owned() };
                names.extend((!names.contains(&name)).then_some(name));
            }
        }
        names.extend(machine.target.orders.iter().map(|order| order.name.to_owned()));
        names
    }

    /// The general registers that it offers, by their full names, where no `AltOrderSelect` rule holds.
    pub fn general_registers(&self, machine: &Machine) -> Vec<&'static str> {
        let orders = classes(machine)[0].orders;
        let general = |ids: &[RegisterId]| -> Vec<&'static str> {
            let ids = ids.iter().filter(|&&id| {
                machine.target.registers[usize::from(id)].bank == Some(Bank::General)
            });
            ids.filter_map(|&id| Some(machine.register_name(machine.physical(id)?))).collect()
        };
        let chosen = match self {
            Order::Default => None,
            Order::OfClass(index) => orders.get(*index).map(|order| general(&order.registers)),
            Order::Registers(ids) => Some(general(ids)),
        };
        chosen.filter(|names| !names.is_empty()).unwrap_or_else(|| general(&orders[0].registers))
    }
}

fn choices(machine: &Machine) -> String {
    format!(
        "use a list such as r8,r9,rcx, an index, or one of {}",
        Order::names(machine).join(", ")
    )
}

fn read_list(machine: &Machine, text: &str) -> Result<Vec<RegisterId>, String> {
    if let Some(comma) = text.chars().find(|&c| "，、;；".contains(c)) {
        return Err(format!("`{comma}` (U+{:04X}) stands where `,` is meant", u32::from(comma)));
    }
    let find = |word: &str| {
        let name = word.trim_start_matches('%');
        let found =
            machine.target.registers.iter().position(|it| it.asm_name.eq_ignore_ascii_case(name));
        found.map(|id| id as RegisterId).ok_or_else(|| match word == text {
            true => format!("there is no order or register of this name; {}", choices(machine)),
            false => format!("there is no register `{word}`"),
        })
    };
    text.split([',', ' ']).filter(|word| !word.is_empty()).map(find).collect()
}

/// Whether every function can be allocated from these registers.
fn check(machine: &Machine, ids: &[RegisterId]) -> Result<(), String> {
    let abi = &machine.abi;
    let mut seen = Vec::new();
    for &id in ids {
        let name = machine.target.registers[usize::from(id)].asm_name;
        match machine.physical(id) {
            Some(register) if register == abi.stack_pointer => {
                return Err(format!("{name} is the stack pointer, which cannot hold a value"));
            }
            Some(register) if seen.contains(&register) => {
                return Err(format!("it repeats {}", machine.register_name(register)));
            }
            Some(register) if (abi.caller_saved | abi.callee_saved).contains(register) => {
                seen.push(register)
            }
            _ => return Err(format!("{name} is in no allocatable class")),
        }
    }
    let too_small = |count: usize| {
        let frame_pointer = machine.register_name(abi.frame_pointer);
        Err(format!(
            "it is too small: one instruction can need {} registers of a kind, and it has {count}{}",
            Order::MIN_REGISTERS,
            if seen.contains(&abi.frame_pointer) {
                format!(" besides {frame_pointer}, the frame pointer")
            } else {
                String::new()
            },
        ))
    };
    for register in &seen {
        let count = seen
            .iter()
            .filter(|&&it| it.class() == register.class() && it != abi.frame_pointer)
            .count();
        if count < Order::MIN_REGISTERS {
            return too_small(count);
        }
    }
    if seen.is_empty() { too_small(0) } else { Ok(()) }
}
