//! Register allocation by regalloc2, made to follow an allocation order.
//!
//! regalloc2 knows only two unordered sets of registers. So it is told to prefer as many of the
//! order's first registers as the function has values live at once, and afterwards the registers
//! that are interchangeable are renamed to the earliest ones. docs/architecture.md has the details.

mod adapter;
mod order;
mod order_text;
mod places;
mod rename;
mod tidy;

use std::cell::RefCell;

use regalloc2::checker::Checker;
use regalloc2::{
    Algorithm, Ctx, MachineEnv, OperandConstraint, Output, PReg, PRegSet, RegallocOptions,
    SpillSlot,
};
use tdcc_tables::{Bank, Home};

use crate::Machine;
use crate::error::Error;
use crate::options::Options;
use crate::selected::{Inst, Kind, Selected};
pub(crate) use adapter::Adapter;
use adapter::SPILL_UNIT;
pub use order::Order;
pub(crate) use places::until_settled;
use tdcc_ir::Type;

/// The single-pass allocator cannot split a range, so it gets at least this many registers.
const SINGLE_PASS_REGISTERS: usize = 4;

/// A function whose every operand has a register.
pub(crate) struct Allocated<'a> {
    pub(crate) selected: &'a Selected,
    pub(crate) output: Output,
    /// For each bank, the widest class that the function uses. It gives the order, and copies and spills.
    pub(crate) homes: [&'static Home; 2],
    /// The general registers that it may use.
    pub(crate) general_order: Vec<PReg>,
}

impl Allocated<'_> {
    pub(crate) fn adapter<'a>(&'a self, machine: &'a Machine) -> Adapter<'a> {
        Adapter { machine, selected: self.selected, homes: self.homes }
    }
}

pub(crate) fn allocate<'a>(
    machine: &Machine,
    options: Options,
    selected: &'a Selected,
    order: &Order,
) -> Result<Allocated<'a>, Error> {
    let homes = [(Bank::General, Type::I64), (Bank::Vector, Type::F64)].map(|(bank, usual)| {
        let widest = selected.types.iter().filter(|&ty| ty != Type::Void && Bank::of(ty) == bank);
        let widest = widest.max_by_key(|ty| (ty.is_vector(), ty.bits())).unwrap_or(usual);
        machine.target.home(widest).expect("tdgen sees that every type has a class")
    });
    let orders = homes.map(|home| order.registers(machine, home, options, &selected.frame));
    let function = Adapter { machine, selected, homes };

    // The single-pass allocator treats every fixed register as one of its own, which would hide the
    // order in a function without calls. It can also run out of registers where the other does not.
    let whole_order: PRegSet = orders.iter().flatten().copied().collect();
    let single_pass = !options.optimize
        && selected.frame.has_calls
        && selected.asms.is_empty()
        && selected.fixed & whole_order == selected.fixed;
    let quick = single_pass
        .then(|| run(&function, single_pass_environment(selected, &orders), Algorithm::Fastalloc));
    let result = quick.and_then(Result::ok).map_or_else(
        || run(&function, environment(machine, selected, &orders), Algorithm::Ion),
        Ok,
    );
    let (mut output, environment) = result.map_err(|error| {
        too_short(machine, selected, &orders)
            .filter(|_| matches!(error, regalloc2::RegAllocError::TooManyLiveRegs))
            .unwrap_or_else(|| selected.error(format_args!("register allocation failed: {error}")))
    })?;
    // regalloc2 does not check this, and cuts the numbers short.
    if output.num_spillslots > SpillSlot::MAX {
        let limit = (SpillSlot::MAX + 1) * SPILL_UNIT as usize / (1 << 20);
        return Err(selected.error(format_args!(
            "the values that do not fit in registers take more than {limit} MiB; split the function"
        )));
    }

    if options.optimize {
        tidy::remove_needless_moves(&function, &mut output);
    }
    rename::to_earliest(machine, selected, &orders, &mut output);
    if options.verify {
        let mut checker = Checker::new(&function, &environment);
        checker.prepare(&output);
        checker.run().map_err(|errors| {
            selected.error(format_args!("the allocation is wrong: {errors:?}"))
        })?;
    }
    let [general_order, _] = orders;
    Ok(Allocated { selected, output, homes, general_order })
}

/// Names the instruction whose operands and destroyed registers exceed an order by the most.
fn too_short(machine: &Machine, selected: &Selected, orders: &[Vec<PReg>; 2]) -> Option<Error> {
    let excess = |inst: &Inst, bank: usize| {
        let operands = selected.operands_of(inst).iter().filter(|it| it.class() as usize == bank);
        let wanted = operands.filter(|it| match it.constraint() {
            OperandConstraint::FixedReg(register) => orders[bank].contains(&register),
            constraint => constraint == OperandConstraint::Reg,
        });
        let clobbers = machine.abi.clobbers[inst.record as usize];
        let destroyed = orders[bank].iter().filter(|&&it| clobbers.contains(it));
        (wanted.count() + destroyed.count()).saturating_sub(orders[bank].len())
    };
    let plain = selected.insts.iter().filter(|inst| inst.kind == Kind::Plain);
    let all = plain.flat_map(|inst| [0, 1].map(|bank| (excess(inst, bank), inst, bank)));
    let (_, inst, bank) = all.filter(|it| it.0 > 0).max_by_key(|it| it.0)?;
    let error = selected.error(format_args!(
        "`{}` needs more {} registers at once than the {} of the allocation order; add some to the order",
        machine.instruction(inst.record).name,
        ["general", "vector"][bank],
        orders[bank].len()
    ));
    Some(Error { line: inst.line, ..error })
}

fn run(
    function: &Adapter<'_>,
    environment: MachineEnv,
    algorithm: Algorithm,
) -> Result<(Output, MachineEnv), regalloc2::RegAllocError> {
    thread_local! {
        /// The allocator's tables, kept from one function to the next.
        static CONTEXT: RefCell<Ctx> = RefCell::default();
    }
    let options =
        RegallocOptions { algorithm, validate_ssa: cfg!(debug_assertions), verbose_log: false };
    let output = match algorithm {
        Algorithm::Fastalloc => regalloc2::run(function, &environment, &options)?,
        Algorithm::Ion => CONTEXT.with_borrow_mut(|context| {
            regalloc2::run_with_ctx(function, &environment, &options, context).cloned()
        })?,
    };
    Ok((output, environment))
}

fn empty_environment() -> MachineEnv {
    MachineEnv {
        preferred_regs_by_class: Default::default(),
        non_preferred_regs_by_class: Default::default(),
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}

fn environment(machine: &Machine, selected: &Selected, orders: &[Vec<PReg>; 2]) -> MachineEnv {
    let mut environment = empty_environment();
    for (bank, order) in orders.iter().enumerate() {
        let needed = selected.pressure.most[bank].clamp(1, order.len());
        let preferred: PRegSet = order[..needed].iter().copied().collect();

        // Every callee-saved register that is offered tends to get used, and each costs a push and a pop.
        let is_saved = |register: &&PReg| machine.abi.callee_saved.contains(**register);
        let scratch = order.iter().filter(|register| !is_saved(register));
        let overflow =
            (selected.pressure.most[bank] + FIXED_SLACK).saturating_sub(scratch.clone().count());
        let saved_count = if selected.frame.has_calls {
            selected.pressure.across_calls[bank].max(overflow)
        } else {
            order.len()
        };
        let offered: PRegSet =
            scratch.chain(order.iter().filter(is_saved).take(saved_count)).copied().collect();

        environment.preferred_regs_by_class[bank] = preferred;
        environment.non_preferred_regs_by_class[bank] = offered & preferred.invert();
    }
    environment
}

/// An instruction with fixed registers can need this many more than there are values live.
const FIXED_SLACK: usize = 2;

fn single_pass_environment(selected: &Selected, orders: &[Vec<PReg>; 2]) -> MachineEnv {
    let mut environment = empty_environment();
    for (bank, order) in orders.iter().enumerate() {
        let needed = selected.pressure.most[bank].max(SINGLE_PASS_REGISTERS);
        let wanted = order
            .iter()
            .enumerate()
            .filter(|&(rank, &register)| rank < needed || selected.fixed.contains(register));
        environment.preferred_regs_by_class[bank] = wanted.map(|(_, &register)| register).collect();
    }
    environment
}
