//! Fits a compiled meaning to the registers of one site.
//!
//! The code generator compiles the meaning as a C function. Here its registers are renamed, so that
//! it reads the site's inputs where they are, leaves the result in place, and works in registers
//! that are free there. Whatever else it has to change is saved below the red zone.

use cranelift_entity::EntityRef;
use iced_x86::{
    Code, Encoder, FlowControl, Instruction, InstructionInfoFactory, MemoryOperand, OpAccess,
    OpKind, Register,
};
use tdcc_tables::{Custom, RegisterId, Target};

use super::meaning::{self, Purpose};
use crate::codegen::Codegen;
use crate::listing::{FrameNote, Item, Label, Listing, Referent, Site, SiteOperand};
use crate::{Machine, optimize};
use crate::{Options, Order};
use tdcc_ir::{Block, Builder, Function, Module, Signature, SymbolKind, Type};

/// A register at any width: the general ones by their numbers, and then the vector ones.
type Unit = usize;

const UNITS: usize = 32;
const FIRST_VECTOR: Unit = 16;

fn unit(register: Register) -> Option<Unit> {
    match register.full_register().number() {
        number if register.is_gpr() => Some(number),
        number if register.is_xmm() || register.is_zmm() => Some(FIRST_VECTOR + number),
        _ => None,
    }
}

/// The register with this number and this size in bytes.
pub fn register(number: usize, size: usize) -> Register {
    let first = match size {
        1 if number < 4 => Register::AL,
        // AH to BH come between.
        1 => Register::AH,
        2 => Register::AX,
        4 => Register::EAX,
        8 => Register::RAX,
        _ => Register::XMM0,
    };
    first + (number % 16) as u32
}

fn whole(unit: Unit) -> Register {
    register(unit, if unit < FIRST_VECTOR { 8 } else { 16 })
}

fn renamed(mut instruction: Instruction, to: impl Fn(Unit) -> Unit) -> Instruction {
    let rename = |old: Register| unit(old).map_or(old, |unit| register(to(unit), old.size()));
    for index in 0..instruction.op_count() {
        if instruction.op_kind(index) == OpKind::Register {
            instruction.set_op_register(index, rename(instruction.op_register(index)));
        }
    }
    instruction.set_memory_base(rename(instruction.memory_base()));
    instruction.set_memory_index(rename(instruction.memory_index()));
    instruction
}

/// What the function does with one register.
#[derive(Clone, Copy)]
struct Use {
    /// Positions among the items. Arguments start at 0, before the first.
    first: usize,
    last: usize,
    written: bool,
    /// Some instruction takes no other register in its place.
    pinned: bool,
}

/// A meaning as machine code, with what renaming must know about it.
pub struct Native {
    listing: Listing,
    uses: [Option<Use>; UNITS],
    arguments: Vec<Unit>,
    result: Unit,
    stack_pointer: Unit,
    /// Every register that may be borrowed, those that unwinders care about last.
    candidates: Vec<Unit>,
    red_zone: i32,
}

impl Native {
    /// Compiles a meaning as a C function, whose result is zero-extended as a register's is. With
    /// `immediate`, that is built in and only the registers are arguments.
    pub fn compile(machine: &Machine, custom: &Custom, immediate: Option<u8>) -> Native {
        let machine = machine.without_customs();
        let is_argument = |ty: &Type| *ty != Type::I8 || immediate.is_none();
        let params: Vec<Type> = custom.types[1..].iter().copied().filter(is_argument).collect();
        let mut module = Module::default();
        let symbol = module.declare("meaning", SymbolKind::Function);
        let mut builder =
            Builder::new(Function::new(symbol, Signature::new(&params, &[Type::I64])));
        let mut inputs = builder.function.blocks[Block::ENTRY].params.clone();
        if let Some(at) = custom.types[1..].iter().position(|ty| !is_argument(ty)) {
            inputs.insert(at, builder.constant(Type::I8, immediate.unwrap_or(0).into()));
        }
        let result = meaning::build(&mut builder, custom, &inputs, Purpose::Running(machine));
        let result = builder.resize(result, Type::I64, false);
        builder.ret(&[result]);
        module.define_function(builder.function);

        optimize::optimize(&mut module, &optimize::Settings::default());
        let options = Options { optimize: true, ..Options::default() };
        let codegen = Codegen::new(machine, &mut module, options);
        let function = module.functions.remove(0);
        let listing = codegen.compile(&module, function, &Order::default());
        Native::new(
            &machine.target,
            listing.expect("a meaning has only plain operations"),
            params.len(),
        )
    }

    fn new(target: &Target, listing: Listing, arguments: usize) -> Native {
        let convention = &target.convention;
        let number = |id: &RegisterId| usize::from(target.registers[usize::from(*id)].encoding);
        let stack_pointer = number(&convention.stack_pointer);
        let mut candidates: Vec<Unit> = (0..UNITS).filter(|&unit| unit != stack_pointer).collect();
        candidates.sort_by_key(|&unit| {
            let is_preserved = convention.callee_saved.iter().any(|id| number(id) == unit);
            (unit == number(&convention.frame_pointer), is_preserved)
        });
        let mut native = Native {
            uses: find_uses(&listing.items),
            listing,
            arguments: convention.int_args[..arguments].iter().map(number).collect(),
            result: number(&convention.int_results[0]),
            stack_pointer,
            candidates,
            red_zone: convention.red_zone as i32,
        };
        let branches = native.listing.items.iter().any(|item| matches!(item, Item::Jump(..)));
        for (unit, about) in native.uses.iter_mut().enumerate() {
            let Some(about) = about else { continue };
            about.pinned |= unit == stack_pointer;
            if branches || native.arguments.contains(&unit) {
                about.first = 0;
            }
            if branches || unit == native.result {
                about.last = usize::MAX;
            }
        }
        native
    }

    /// The function as it was compiled, with labels and constants that belong to `host`.
    pub fn as_function(&self, host: &mut Listing) -> Vec<Item> {
        let first_label = host.label_count;
        let moved = |label: Label| Label::new(first_label + label.index());
        host.label_count += self.listing.label_count;
        let constants = self.listing.constants.iter();
        host.constants.extend(constants.map(|(label, bytes)| (moved(*label), bytes.clone())));
        let mut items = self.listing.items.clone();
        items.retain(|item| !matches!(item, Item::Line(_) | Item::Align(_)));
        for item in &mut items {
            match item {
                Item::Label(label) | Item::Jump(_, label) => *label = moved(*label),
                Item::Real(_, Some(reference)) => {
                    if let Referent::Label(label) = &mut reference.to {
                        *label = moved(*label);
                    }
                }
                _ => {}
            }
        }
        items
    }

    /// Code that does just what `site` does. `frame` is the CFA there, as a register and an offset.
    pub fn at_site(&self, site: &Site, frame: (Register, i32), host: &mut Listing) -> Vec<Item> {
        let mut operands = site.operands.iter().filter_map(|operand| match *operand {
            SiteOperand::Register(register) => unit(register),
            SiteOperand::Immediate(_) => None,
        });
        let output = operands.next().expect("a custom instruction has a result");
        let inputs: Vec<(Unit, Unit)> = self.arguments.iter().copied().zip(operands).collect();
        let mut free = [false; UNITS];
        site.free_registers.iter().filter_map(|&it| unit(it)).for_each(|unit| free[unit] = true);
        free[output] = true;

        let homes = self.choose_homes(&inputs, output, &free);
        let moves = inputs.iter().filter_map(|&(argument, from)| Some((homes[argument]?, from)));
        let moves: Vec<(Unit, Unit)> = moves.filter(|(to, from)| to != from).collect();
        let written = (0..UNITS).filter(|&unit| self.uses[unit].is_some_and(|it| it.written));
        let changed: Vec<Unit> =
            written.filter_map(|unit| homes[unit]).chain(moves.iter().map(|it| it.0)).collect();
        let saved = self.candidates.iter().filter(|&&unit| changed.contains(&unit) && !free[unit]);
        let saved: Vec<Unit> = saved.copied().collect();

        let stack = whole(self.stack_pointer);
        let uses_stack = !saved.is_empty() || self.uses[self.stack_pointer].is_some();
        let depth = if uses_stack { self.red_zone + 16 * saved.len() as i32 } else { 0 };
        // An unwinder that counts from the stack pointer must hear of every change to it.
        let note = |depth: i32| {
            (frame.0 == stack).then_some(Item::Frame(FrameNote::Cfa(stack, frame.1 + depth)))
        };
        let move_stack = |by: i32, depth: i32| {
            let address = MemoryOperand::with_base_displ(stack, by.into());
            let lea = real(Instruction::with2(Code::Lea_r64_m, stack, address));
            [Some(lea), note(depth)].into_iter().flatten().filter(move |_| by != 0)
        };
        let slots = || {
            let slot = |index: usize| MemoryOperand::with_base_displ(stack, 16 * index as i64);
            saved.iter().enumerate().map(move |(index, &unit)| (whole(unit), slot(index)))
        };

        let mut items = Vec::from_iter(move_stack(-depth, depth));
        items.extend(slots().map(|(register, slot)| {
            let code =
                if register.is_xmm() { Code::Movups_xmmm128_xmm } else { Code::Mov_rm64_r64 };
            real(Instruction::with2(code, slot, register))
        }));
        move_in_parallel(moves, &mut items);
        let home = |unit: Unit| homes[unit].unwrap_or(unit);
        let body = self.as_function(host);
        let end = host.add_label();
        items.extend(body.into_iter().filter_map(|item| match item {
            Item::Real(it, _) if is_return(&it) => Some(Item::Jump(Code::Jmp_rel32_64, end)),
            Item::Real(it, reference) => Some(Item::Real(renamed(it, home), reference)),
            Item::Frame(FrameNote::Cfa(base, offset)) if base == stack => note(depth + offset - 8),
            Item::Frame(_) => None,
            other => Some(other),
        }));
        if let Some(last) =
            items.iter().rposition(|it| matches!(it, Item::Jump(..) | Item::Real(..)))
            && matches!(items[last], Item::Jump(_, target) if target == end)
        {
            items.remove(last);
        }
        items.push(Item::Label(end));
        move_in_parallel(vec![(output, home(self.result))], &mut items);
        items.extend(slots().map(|(register, slot)| {
            let code =
                if register.is_xmm() { Code::Movups_xmm_xmmm128 } else { Code::Mov_r64_rm64 };
            real(Instruction::with2(code, register, slot))
        }));
        items.extend(move_stack(depth, 0));
        drop_idle_moves(&mut items);
        items
    }

    /// The site's register for each of the function's.
    fn choose_homes(
        &self,
        inputs: &[(Unit, Unit)],
        output: Unit,
        free: &[bool; UNITS],
    ) -> [Option<Unit>; UNITS] {
        let used = || (0..UNITS).filter_map(|unit| Some((unit, self.uses[unit]?)));
        let pinned = used().filter(|(_, about)| about.pinned).map(|(unit, _)| (unit, unit));
        let in_place = inputs.iter().copied().filter(|&(argument, source)| {
            free[source] || self.uses[argument].is_some_and(|about| !about.written)
        });
        let anywhere = [true, false].into_iter().flat_map(|only_free| {
            let homes = self.candidates.iter().filter(move |&&home| free[home] || !only_free);
            used().flat_map(move |(unit, _)| homes.clone().map(move |&home| (unit, home)))
        });

        let mut homes = [None; UNITS];
        for (unit, home) in pinned.chain([(self.result, output)]).chain(in_place).chain(anywhere) {
            let (None, Some(ours)) = (homes[unit], self.uses[unit]) else { continue };
            // An instruction reads before it writes, so one life may start where another ends.
            let is_taken = used().any(|(other, theirs)| {
                homes[other] == Some(home) && ours.first < theirs.last && theirs.first < ours.last
            });
            if !is_taken && (unit < FIRST_VECTOR) == (home < FIRST_VECTOR) {
                homes[unit] = Some(home);
            }
        }
        // A greedy choice can strand a register in a function that uses nearly all of them.
        if used().any(|(unit, _)| homes[unit].is_none()) {
            homes = std::array::from_fn(|unit| self.uses[unit].map(|_| unit));
        }
        homes
    }
}

fn real(instruction: Result<Instruction, iced_x86::IcedError>) -> Item {
    Item::Real(instruction.expect("the operands fit the opcode"), None)
}

fn is_return(instruction: &Instruction) -> bool {
    instruction.flow_control() == FlowControl::Return
}

fn find_uses(items: &[Item]) -> [Option<Use>; UNITS] {
    let (mut factory, mut encoder) = (InstructionInfoFactory::new(), Encoder::new(64));
    let mut uses = [None; UNITS];
    for (position, item) in (1..).zip(items) {
        let &Item::Real(instruction, _) = item else { continue };
        if is_return(&instruction) {
            continue;
        }
        for used in factory.info(&instruction).used_registers().to_vec() {
            let Some(ours) = unit(used.register()) else { continue };
            // Put another register in its place, and see whether the instruction still needs it.
            let probe = renamed(instruction, |unit| if unit == ours { unit ^ 8 | 1 } else { unit });
            let still_used = factory.info(&probe).used_registers();
            let pinned = still_used.iter().any(|it| unit(it.register()) == Some(ours))
                || encoder.encode(&probe, 0).is_err();
            let new = Use { first: position, last: position, written: false, pinned: false };
            let about = uses[ours].get_or_insert(new);
            about.last = position;
            about.written |= !matches!(used.access(), OpAccess::Read | OpAccess::CondRead);
            about.pinned |= pinned;
        }
    }
    uses
}

/// Does all these copies, each given as `(to, from)`, as if at once.
fn move_in_parallel(mut moves: Vec<(Unit, Unit)>, items: &mut Vec<Item>) {
    loop {
        moves.retain(|(to, from)| to != from);
        if moves.is_empty() {
            return;
        }
        let ready = moves.iter().position(|&(to, _)| moves.iter().all(|&(_, from)| from != to));
        let (to, from) = moves.remove(ready.unwrap_or(0));
        let code = if ready.is_some() { Code::Mov_rm64_r64 } else { Code::Xchg_rm64_r64 };
        items.push(real(Instruction::with2(code, whole(to), whole(from))));
        if ready.is_none() {
            moves.iter_mut().filter(|it| it.1 == to).for_each(|it| it.1 = from);
        }
    }
}

/// Drops the copies that renaming left with one register on both sides.
fn drop_idle_moves(items: &mut Vec<Item>) {
    let mut factory = InstructionInfoFactory::new();
    for index in (0..items.len()).rev() {
        let Item::Real(copy, _) = items[index] else { continue };
        let register = copy.op0_register();
        if copy.op1_kind() != OpKind::Register || copy.op1_register() != register {
            continue;
        }
        let is_idle = match copy.code() {
            Code::Mov_rm64_r64 | Code::Movaps_xmm_xmmm128 => true,
            // This one clears the upper half, which is idle if the next use does so unseen.
            Code::Mov_rm32_r32 => {
                let mut following = items[index + 1..].iter().map_while(|item| match item {
                    Item::Real(instruction, _) => Some(instruction),
                    _ => None,
                });
                let verdict = following.find_map(|next| {
                    let used = factory.info(next).used_registers().iter();
                    let mut ours = used.filter(|it| unit(it.register()) == unit(register));
                    ours.try_fold(false, |written, it| match (it.register().size(), it.access()) {
                        (8, OpAccess::Write) => Ok(true),
                        (8, _) | (_, OpAccess::Write | OpAccess::ReadWrite) => Err(()),
                        _ => Ok(written),
                    })
                    .map_or(Some(false), |written| written.then_some(true))
                });
                verdict == Some(true)
            }
            _ => false,
        };
        if is_idle {
            items.remove(index);
        }
    }
}
