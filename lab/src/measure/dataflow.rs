//! What an instruction needs of the processor, and how long its results take from each input.

use iced_x86::{Instruction, InstructionInfoFactory, Mnemonic, OpAccess, OpKind, Register};
use rustc_hash::FxHashMap;
use tdcc_backend::Machine;
use tdcc_backend::listing::{Item, Reference, Referent, Site, SiteOperand};
use tdcc_runtime::Base;
use tdcc_tables::InstructionTiming;

/// Something that holds a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Location {
    Register(Register),
    Flags,
    State(&'static str),
    Memory(Address),
}

/// Accesses that spell their address alike meet, as long as its registers do not change.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Address {
    pub registers: [Register; 2],
    scale: u32,
    displacement: u64,
    symbol: Option<(tdcc_ir::Symbol, i32)>,
}

/// An input, or nothing for the start of the region, and the cycles from it to a result.
pub type Dependence = (Option<Location>, f32);

#[derive(Default)]
pub struct Operation {
    /// Each location that it writes, with what that waits for.
    pub results: Vec<(Location, Vec<Dependence>)>,
    /// The units that it takes, by their index, and for how many cycles.
    pub units: Vec<(usize, u32)>,
    /// A conditional jump right after it is issued with it.
    pub fuses: bool,
}

pub struct Dataflow<'m> {
    machine: &'m Machine,
    model: &'m Machine,
    factory: InstructionInfoFactory,
    timings: FxHashMap<Mnemonic, &'static InstructionTiming>,
}

fn register(register: Register) -> Option<Location> {
    // The stack pointer is renamed as it is decoded, and the x87 stack stands for all of its values.
    match register.full_register() {
        Register::RSP => None,
        _ if register.is_st() => Some(Location::Register(Register::ST0)),
        whole => {
            (whole.is_gpr() || whole.is_vector_register()).then_some(Location::Register(whole))
        }
    }
}

fn reads(access: OpAccess) -> bool {
    !matches!(access, OpAccess::None | OpAccess::Write | OpAccess::NoMemAccess)
}

fn writes(access: OpAccess) -> bool {
    use OpAccess::*;
    matches!(access, Write | CondWrite | ReadWrite | ReadCondWrite)
}

impl<'m> Dataflow<'m> {
    pub fn new(machine: &'m Machine, model: &'m Machine) -> Self {
        Dataflow {
            machine,
            model,
            factory: InstructionInfoFactory::new(),
            timings: FxHashMap::default(),
        }
    }

    pub fn operation(&mut self, item: &Item) -> Operation {
        match *item {
            Item::Real(ref instruction, reference) => self.real(instruction, reference),
            Item::Jump(code, _) => {
                let jump = Instruction::with_branch(code, 0).expect("it is a jump");
                self.real(&jump, None)
            }
            Item::Custom(ref site) => self.custom(site),
            _ => Operation::default(),
        }
    }

    fn real(&mut self, instruction: &Instruction, reference: Option<Reference>) -> Operation {
        let (model, mnemonic) = (self.model, instruction.mnemonic());
        let timing = match instruction.has_lock_prefix() {
            true => model.timing("lock"),
            false => *self
                .timings
                .entry(mnemonic)
                .or_insert_with(|| model.timing(&format!("{mnemonic:?}").to_lowercase())),
        };
        let processor = &model.target.schedule.processor;
        let info = self.factory.info(instruction);
        let access = info.used_memory().first();
        let is_plain_move = timing.is_move && access.is_some();
        let latency = if is_plain_move { 0.0 } else { timing.latency as f32 };
        let mut operation = Operation { fuses: timing.fuses, ..Operation::default() };
        operation.units.extend(timing.unit.filter(|_| !is_plain_move));

        let mut inputs: Vec<Dependence> = vec![(None, latency)];
        let mut outputs = Vec::new();
        for used in info.used_registers() {
            let Some(location) = register(used.register()) else { continue };
            inputs.extend(reads(used.access()).then_some((Some(location), latency)));
            outputs.extend(writes(used.access()).then_some(location));
        }
        inputs.extend((instruction.rflags_read() != 0).then_some((Some(Location::Flags), latency)));
        outputs.extend((instruction.rflags_modified() != 0).then_some(Location::Flags));

        let symbol = reference.and_then(|it| match it.to {
            Referent::Symbol(symbol) => Some((symbol, it.addend)),
            Referent::Label(_) => None,
        });
        let is_explicit = instruction.op_kinds().any(|kind| kind == OpKind::Memory);
        for access in info.used_memory() {
            let registers = [access.base(), access.index()];
            let address = Address {
                registers,
                scale: access.scale(),
                displacement: access.displacement(),
                symbol,
            };
            let memory = is_explicit.then_some(Location::Memory(address));
            if reads(access.access()) {
                operation.units.push((processor.load_unit, 1));
                let sources = registers.into_iter().filter_map(register).map(Some).chain([None]);
                inputs.extend(
                    sources.map(|source| (source, latency + processor.load_latency as f32)),
                );
                inputs.extend(
                    memory.map(|it| (Some(it), latency + processor.forwarding_latency as f32)),
                );
            }
            if writes(access.access()) {
                operation.units.push((processor.store_unit, 1));
                outputs.extend(memory);
            }
        }
        operation.results = outputs.into_iter().map(|output| (output, inputs.clone())).collect();
        operation
    }

    fn custom(&self, site: &Site) -> Operation {
        let extension = self.machine.extension(site.instruction as u32).expect("a site is custom");
        let (custom, processor) = (extension.custom, &self.model.target.schedule.processor);
        let locations = |operand: &SiteOperand| -> Vec<Location> {
            match *operand {
                SiteOperand::Register(it) => register(it).into_iter().collect(),
                SiteOperand::Immediate(_) => Vec::new(),
                SiteOperand::Memory(address) => {
                    let base =
                        if let Base::Register(number) = address.base { Some(number) } else { None };
                    let numbers = base.into_iter().chain(address.index);
                    numbers
                        .filter_map(|number| register(Register::RAX + u32::from(number)))
                        .collect()
                }
            }
        };
        let states = |states: &'static [tdcc_tables::State]| {
            states.iter().map(|it| vec![Location::State(it.name)])
        };
        let (outs, ins) = site.operands.split_at(custom.outputs().len());
        let inputs: Vec<_> = ins.iter().map(locations).chain(states(&custom.reads)).collect();
        let outputs = outs.iter().map(locations).chain(states(&custom.writes));

        let timing = self.machine.custom_timing(extension);
        let result = |(index, output): (usize, Vec<Location>)| {
            let paths = inputs
                .iter()
                .zip(&timing.paths)
                .filter_map(|(input, to)| Some((input, to[index]?)));
            let paths = paths
                .flat_map(|(input, cycles)| input.iter().map(move |&it| (Some(it), cycles as f32)));
            Some((*output.first()?, paths.chain([(None, 1.0)]).collect()))
        };
        let accesses = [(custom.loads, processor.load_unit), (custom.stores, processor.store_unit)];
        let accesses = accesses.into_iter().filter(|it| it.0).map(|(_, unit)| (unit, 1));
        Operation {
            results: outputs.enumerate().filter_map(result).collect(),
            units: accesses.chain(timing.unit).collect(),
            fuses: false,
        }
    }
}
