//! Native code that does what one use of a custom instruction does, and changes nothing else.
//!
//! The meaning is selected as an ordinary function. Then its parameters and results are tied to the
//! site's registers, and every other register that it may use, but that the site's function still
//! needs, becomes a value that lives from the entry to the return. So the allocator makes all the
//! copies, and saves just what it has to borrow.

use cranelift_entity::EntityRef;
use iced_x86::Register;
use regalloc2::{Operand, OperandConstraint, OperandKind, PReg, PRegSet, RegClass, VReg};
use tdcc_ir::{Block, Builder, Function, Module, Op, Param, Passing, Type};
use tdcc_tables::{Custom, RegisterId};

use crate::codegen::Codegen;
use crate::error::Error;
use crate::listing::{FrameNote, Item, Label, Listing, Referent, Site, SiteOperand};
use crate::selected::{Base, Kind, Selected};
use crate::{Machine, Order};

/// Compiles the stub of a site. `meaning` takes the site's inputs but for its immediates.
pub fn compile(
    codegen: &Codegen,
    module: &Module,
    custom: &Custom,
    mut meaning: Function,
    site: &Site,
) -> Result<Listing, Error> {
    let machine = codegen.machine;
    let (outputs, inputs) = site.operands.split_at(custom.output_count.into());
    let outputs: Vec<PReg> = outputs.iter().flat_map(registers).collect();
    let mut sources = Vec::new();
    meaning = receive(machine, meaning, inputs, &mut sources);
    if custom.loads {
        keep_loads_apart(&mut meaning);
    }
    let mut selected = codegen.select(module, meaning)?;
    assert!(!selected.frame.has_calls, "a call would destroy registers that the site needs");
    selected.frame.is_stub = true;

    let mut values = take_inputs(machine, &mut selected, &sources);
    let free: PRegSet = site.free_registers.iter().map(|&it| physical(it)).collect();
    let is_free = |register: PReg| free.contains(register) || outputs.contains(&register);
    let order = choose_registers(machine, &selected, &outputs, &sources, is_free);
    let demanded = demanded_registers(machine, &selected);
    let named = order.iter().chain(&sources).copied().chain(demanded).collect::<PRegSet>();
    let kept: Vec<PReg> = named.into_iter().filter(|&register| !is_free(register)).collect();
    // A program that sees a fault finds the outputs as they were.
    let guarded = if custom.is_pure() { &[][..] } else { &outputs };
    for &register in kept.iter().chain(guarded) {
        if values.iter().all(|&(known, _)| known != register) {
            values.push((register, VReg::new(selected.vreg_count, register.class())));
            selected.vreg_count += 1;
            selected.pressure.most[register.class() as usize] += 1;
        }
    }
    constrain(machine, &mut selected, &values, &outputs, &kept, guarded);
    selected.fixed = values.iter().map(|it| it.0).chain(outputs).chain(demanded).collect();

    let ids = order.iter().map(|&register| register_id(machine, register));
    codegen.emit(&codegen.allocate(&selected, &Order::Registers(ids.collect()))?)
}

fn physical(register: Register) -> PReg {
    let bank = if register.is_gpr() { RegClass::Int } else { RegClass::Float };
    PReg::new(register.full_register().number(), bank)
}

fn register_id(machine: &Machine, register: PReg) -> RegisterId {
    let mut ids = (0..machine.target.registers.len()).map(|id| id as RegisterId);
    ids.find(|&id| machine.physical(id) == Some(register)).expect("the target has it")
}

fn registers(operand: &SiteOperand) -> Option<PReg> {
    match *operand {
        SiteOperand::Register(register) => Some(physical(register)),
        _ => None,
    }
}

/// Gives the function a parameter for each register of an address, in place of the address itself.
/// `sources` gets the site's register for each parameter that is in one.
fn receive(
    machine: &Machine,
    function: Function,
    inputs: &[SiteOperand],
    sources: &mut Vec<PReg>,
) -> Function {
    let mut builder = Builder::new(function);
    let entry = std::mem::take(&mut builder.function.blocks[Block::ENTRY].params);
    let body = std::mem::take(&mut builder.function.blocks[Block::ENTRY].body);
    builder.function.signature.params.clear();
    let mut replaced = None;
    let inputs = inputs.iter().filter(|input| !matches!(input, SiteOperand::Immediate(_)));
    for (param, input) in entry.into_iter().zip(inputs) {
        let SiteOperand::Memory(address) = *input else {
            let ty = builder.ty(param);
            builder.function.blocks[Block::ENTRY].params.push(param);
            builder.function.signature.params.push(ty.into());
            sources.extend(registers(input));
            continue;
        };
        let mut take = |builder: &mut Builder, number: u8| {
            let register = PReg::new(number.into(), RegClass::Int);
            // A stub's stack arguments start at the site's stack pointer.
            let passing = match register == machine.abi.stack_pointer {
                true => Passing::Copy { size: 0, align: 1 },
                false => Passing::Direct,
            };
            sources.extend((passing == Passing::Direct).then_some(register));
            builder.function.signature.params.push(Param { ty: Type::I64, passing });
            builder.function.add_param(Block::ENTRY, Type::I64)
        };
        let base = match address.base {
            tdcc_runtime::Base::Register(number) => Some(take(&mut builder, number)),
            _ => None,
        };
        let index = address.index.map(|number| {
            let index = take(&mut builder, number);
            match address.scale.trailing_zeros() {
                0 => index,
                shift => builder.binary_const(Op::Shl, index, shift.into()),
            }
        });
        let sum = base.into_iter().chain(index).reduce(|a, b| builder.binary(Op::Add, a, b));
        let displacement = address.displacement.into();
        let sum = match sum {
            Some(sum) => builder.offset(sum, displacement),
            None => builder.constant(Type::I64, displacement),
        };
        replaced = Some((param, sum));
    }
    let mut function = builder.function;
    function.blocks[Block::ENTRY].body.extend(body);
    if let Some((old, new)) = replaced {
        function.replace_uses(|value| if value == old { new } else { value });
    }
    function
}

/// Keeps loads out of instructions such as `mul`, which may demand the register of an output that
/// has to keep its old value until the load is done.
fn keep_loads_apart(function: &mut Function) {
    for block in function.blocks.keys() {
        for value in std::mem::take(&mut function.blocks[block].body) {
            function.blocks[block].body.push(value);
            if function.op(value) == Op::Load {
                let barrier = function.add_node(Op::Barrier, Type::Void, &[], Default::default());
                function.blocks[block].body.push(barrier);
            }
        }
    }
}

fn fixed_register(operand: Operand) -> Option<PReg> {
    match operand.constraint() {
        OperandConstraint::FixedReg(register) if operand.as_fixed_nonallocatable().is_none() => {
            Some(register)
        }
        _ => None,
    }
}

/// The site's register for one of the convention's, when `ours` has the values in their order.
fn counterpart(convention: &[Vec<PReg>; 2], register: PReg, ours: &[PReg]) -> Option<PReg> {
    let position = convention[register.class() as usize].iter().position(|&it| it == register)?;
    ours.iter().copied().filter(|it| it.class() == register.class()).nth(position)
}

/// The value that each input's register holds. Inputs that share one become one value.
fn take_inputs(machine: &Machine, selected: &mut Selected, sources: &[PReg]) -> Vec<(PReg, VReg)> {
    let entry = selected.insts.iter().find(|inst| inst.kind == Kind::Entry).expect("it has one");
    let mut values: Vec<(PReg, VReg)> = Vec::new();
    for param in selected.operands_of(entry).to_vec() {
        let register =
            fixed_register(param).and_then(|it| counterpart(&machine.abi.args, it, sources));
        let register = register.expect("every parameter is in a register");
        let Some(&(_, first)) = values.iter().find(|it| it.0 == register) else {
            values.push((register, param.vreg()));
            continue;
        };
        let uses = selected.operands.iter_mut().filter(|it| it.as_fixed_nonallocatable().is_none());
        for operand in uses.filter(|it| it.vreg() == param.vreg()) {
            *operand = Operand::new(first, operand.constraint(), operand.kind(), operand.pos());
        }
        let args = selected.blocks.iter_mut().flat_map(|block| &mut block.args);
        args.filter(|arg| **arg == param.vreg()).for_each(|arg| *arg = first);
    }
    values
}

/// The registers that the meaning's own instructions name or destroy.
fn demanded_registers(machine: &Machine, selected: &Selected) -> PRegSet {
    let inner =
        selected.insts.iter().filter(|inst| !matches!(inst.kind, Kind::Entry | Kind::Leave));
    let demands = inner.flat_map(|inst| {
        let fixed = selected.operands_of(inst).iter().filter_map(|&it| fixed_register(it));
        fixed.chain(machine.abi.clobbers[inst.record as usize])
    });
    demands.collect()
}

/// The allocation order: the registers that cost nothing, and as many others as may be needed.
/// Those are never callee-saved, so what unwinders know about the site's function stays true.
fn choose_registers(
    machine: &Machine,
    selected: &Selected,
    outputs: &[PReg],
    sources: &[PReg],
    is_free: impl Fn(PReg) -> bool,
) -> Vec<PReg> {
    let mut order = Vec::new();
    for bank in [RegClass::Int, RegClass::Float] {
        let scratch = machine.abi.caller_saved;
        let free = sources.iter().copied().chain(scratch).filter(|&it| is_free(it));
        let mut chosen: Vec<PReg> = Vec::new();
        let mut add = |register: PReg, limit: usize| {
            if register.class() == bank && !chosen.contains(&register) && chosen.len() < limit {
                chosen.push(register);
            }
        };
        outputs.iter().copied().chain(free).for_each(|register| add(register, usize::MAX));
        // An instruction's result may need one more than there are values live.
        let most = selected.pressure.most[bank as usize];
        let needed = if most == 0 { 0 } else { Order::MIN_REGISTERS.max(most + outputs.len() + 1) };
        scratch.into_iter().for_each(|register| add(register, needed));
        order.extend(chosen);
    }
    order
}

/// Defines `values` at the entry, and demands the `outputs` and the `kept` values at each return.
/// The `guarded` ones stay in their registers wherever memory is reached.
fn constrain(
    machine: &Machine,
    selected: &mut Selected,
    values: &[(PReg, VReg)],
    outputs: &[PReg],
    kept: &[PReg],
    guarded: &[PReg],
) {
    let unchanged = |registers: &[PReg]| -> Vec<Operand> {
        let chosen = values.iter().filter(|(register, _)| registers.contains(register));
        chosen.map(|&(register, value)| Operand::reg_fixed_use(value, register)).collect()
    };
    for index in 0..selected.insts.len() {
        let inst = &selected.insts[index];
        let old = selected.operands_of(inst).iter().copied();
        let operands: Vec<Operand> = match inst.kind {
            Kind::Entry => values.iter().map(|it| Operand::reg_fixed_def(it.1, it.0)).collect(),
            Kind::Leave => {
                let results = old.filter_map(|result| {
                    let register =
                        counterpart(&machine.abi.results, fixed_register(result)?, outputs);
                    Some(Operand::reg_fixed_use(result.vreg(), register?))
                });
                results.chain(unchanged(kept)).collect()
            }
            _ if may_fault(selected, index) => {
                let is_demanded = |it: &Operand| {
                    let mut uses = old.clone().filter(|other| other.kind() == OperandKind::Use);
                    uses.any(|other| fixed_register(other) == fixed_register(*it))
                };
                let guards = unchanged(guarded).into_iter().filter(|it| !is_demanded(it));
                old.clone().chain(guards).collect()
            }
            _ => continue,
        };
        let start = selected.operands.len() as u32;
        selected.operands.extend(operands);
        selected.insts[index].operands = start..selected.operands.len() as u32;
    }
    // Copies and spills must keep all of a register.
    for (register, _) in values {
        selected.types.insert(if register.class() == RegClass::Int {
            Type::I64
        } else {
            Type::V2I64
        });
    }
}

fn may_fault(selected: &Selected, inst: usize) -> bool {
    let address = selected.insts[inst].address;
    match address.base {
        Base::Register => true,
        Base::Slot(slot) => slot == selected.frame.incoming,
        Base::None => address.scale != 0 || address.displacement != 0,
        _ => false,
    }
}

/// The items of `code`, with labels and constants that belong to `host`.
pub fn adopt(host: &mut Listing, code: Listing) -> Vec<Item> {
    let first_label = host.label_count;
    let moved = |label: Label| Label::new(first_label + label.index());
    host.label_count += code.label_count;
    let mut shared = Vec::new();
    for (label, bytes) in code.constants {
        match host.constants.iter().find(|(_, known)| *known == bytes) {
            Some(&(known, _)) => shared.push((label, known)),
            None => host.constants.push((moved(label), bytes)),
        }
    }
    let mut items = code.items;
    items.retain(|item| !matches!(item, Item::Line(_) | Item::Align(_)));
    for item in &mut items {
        match item {
            Item::Label(label) | Item::Jump(_, label) => *label = moved(*label),
            Item::Real(_, Some(reference)) => {
                if let Referent::Label(label) = &mut reference.to {
                    *label =
                        shared.iter().find(|it| it.0 == *label).map_or(moved(*label), |it| it.1);
                }
            }
            _ => {}
        }
    }
    items
}

/// A stub's code for a place in `host` where the CFA is `cfa`. It ends by falling through.
pub fn embed(
    machine: &Machine,
    host: &mut Listing,
    stub: Listing,
    cfa: (Register, i32),
) -> Vec<Item> {
    let stack_pointer = Machine::whole_register(machine.abi.stack_pointer);
    let roles = &machine.target.roles;
    let [ret, jump] = [roles.ret, roles.jump].map(|role| machine.templates(role)[0].code());
    let items = adopt(host, stub);
    let end = host.add_label();
    let last = items.iter().rposition(|item| matches!(item, Item::Real(..) | Item::Jump(..)));
    let items = items.into_iter().enumerate().filter_map(|(index, item)| match item {
        Item::Real(instruction, _) if instruction.code() == ret => {
            (Some(index) != last).then_some(Item::Jump(jump, end))
        }
        // Only an unwinder that counts from the stack pointer must hear of a change to it.
        Item::Frame(FrameNote::Cfa(_, depth)) => {
            (cfa.0 == stack_pointer).then_some(Item::Frame(FrameNote::Cfa(cfa.0, cfa.1 + depth)))
        }
        other => Some(other),
    });
    items.chain([Item::Label(end)]).collect()
}
