//! How long instructions, operations and meanings take, by the records of `Schedule.td`.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use tdcc_ir::{Block, Effects, Function, Op, Value};
use tdcc_tables::{Custom, InstructionId, InstructionTiming, NodeTiming};

use crate::Machine;
use crate::custom::Extension;

/// The width that a `NodeTiming` is given for.
const USUAL_BITS: f32 = 32.0;

/// What a custom instruction needs of the processor.
pub struct CustomTiming {
    /// In cycles, from its inputs to its last result.
    pub latency: u32,
    /// For each parameter of its meaning and each result, the cycles between them, if one needs the other.
    pub paths: Vec<Vec<Option<u32>>>,
    /// The unit that it takes, and for how many cycles.
    pub unit: Option<(usize, u32)>,
}

/// The row whose patterns match `name` best: exactly, or else by the longest start. The last wins.
fn best<T>(rows: &'static [T], patterns: impl Fn(&T) -> &str, name: &str) -> &'static T {
    let score = |pattern: &str| match pattern.strip_suffix('*') {
        Some(start) => name.starts_with(start).then_some(start.len()),
        None => (pattern == name).then_some(usize::MAX),
    };
    let scores = |row: &&T| patterns(row).split_whitespace().filter_map(score).max();
    rows.iter().max_by_key(scores).expect("Schedule.td has rows")
}

impl Machine {
    /// The timing of the instructions with this Intel mnemonic.
    pub fn timing(&self, mnemonic: &str) -> &'static InstructionTiming {
        best(self.target.schedule.instructions.0, |row| row.mnemonics, mnemonic)
    }

    fn node_timing(&self, op: Op) -> &'static NodeTiming {
        thread_local! {
            // By the addresses of the table and of the name, which both last for good.
            static KNOWN: std::cell::RefCell<FxHashMap<[usize; 2], &'static NodeTiming>> = Default::default();
        }
        let rows = self.target.schedule.nodes.0;
        let key = [rows.as_ptr().addr(), op.name().as_ptr().addr() << 8 | op.name().len()];
        KNOWN.with_borrow_mut(|known| {
            *known.entry(key).or_insert_with(|| best(rows, |row| row.nodes, op.name()))
        })
    }

    /// The custom instruction with this id, if it is one.
    pub fn extension(&self, id: InstructionId) -> Option<&Extension> {
        Custom::find(&self.target.customs, id).map(|index| &self.isa().extensions()[index])
    }

    /// An instruction's cycles from its inputs to its result, with any load.
    pub fn latency(&self, id: InstructionId) -> u32 {
        if let Some(extension) = self.extension(id) {
            return self.custom_timing(extension).latency;
        }
        let Some(sample) = self.templates(id).first() else { return 1 };
        let timing = self.timing(&format!("{:?}", sample.mnemonic()).to_lowercase());
        let mut factory = iced_x86::InstructionInfoFactory::new();
        let mut accesses = factory.info(sample).used_memory().iter();
        match accesses.any(|it| it.access() != iced_x86::OpAccess::Write) {
            true => {
                self.target.schedule.processor.load_latency
                    + if timing.is_move { 0 } else { timing.latency }
            }
            false => timing.latency,
        }
    }

    /// The cycles of an operation that ordinary instructions do.
    pub fn operation_latency(&self, op: Op) -> u32 {
        match op {
            _ if op.is_constant() || op == Op::Param => 0,
            Op::Intrinsic(id, _) if let Some(it) = self.isa().for_intrinsic(id) => {
                self.custom_timing(it).latency
            }
            _ if op.effects().contains(Effects::READS) => {
                self.target.schedule.processor.load_latency
            }
            _ => self.node_timing(op).latency,
        }
    }

    /// The cycles of a node that is hardware within one instruction.
    pub fn node_delay(&self, function: &Function, value: Value) -> f32 {
        let (op, args) = (function.op(value), function.args(value));
        if args.is_empty()
            || op.effects().contains(Effects::READS)
            || matches!(op, Op::Intrinsic(..))
        {
            return self.operation_latency(op) as f32;
        }
        let timing = self.node_timing(op);
        let constant = args.last().and_then(|&last| function.as_bits(last));
        let bits = match op {
            Op::Lookup(table) => table.entries().len() as u32,
            _ if function.ty(args[0]).lane().is_float() => USUAL_BITS as u32,
            _ => function.ty(args[0]).lane().bits(),
        };
        let growth = if timing.is_tree { (bits as f32).log2() / USUAL_BITS.log2() } else { 1.0 };
        let gates = match constant {
            Some(_) if timing.is_wiring => 0.0,
            // A sum of shifted copies, whose tree is as deep as their number demands.
            Some(factor) if op == Op::Mul && factor.count_ones() <= 2 => {
                self.node_timing(Op::Add).gates as f32
                    * factor.count_ones().saturating_sub(1) as f32
            }
            _ => timing.gates as f32,
        };
        gates * growth / self.target.schedule.processor.gates_per_cycle as f32
    }

    /// When each value of a meaning is ready, if it needs a parameter that passes `is_start`.
    fn arrivals(
        &self,
        function: &Function,
        is_start: impl Fn(Value) -> bool,
    ) -> SecondaryMap<Value, Option<f32>> {
        let block = &function.blocks[Block::ENTRY];
        let mut times = SecondaryMap::<Value, Option<f32>>::new();
        block.params.iter().for_each(|&param| times[param] = is_start(param).then_some(0.0));
        for &value in &block.body {
            let inputs = function.args(value).iter().filter_map(|&arg| times[arg]);
            times[value] =
                inputs.reduce(f32::max).map(|start| start + self.node_delay(function, value));
        }
        times
    }

    /// The cycles of an instruction with this meaning, which has one block.
    pub fn meaning_latency(&self, function: &Function) -> u32 {
        whole_cycles(self.meaning_delay(function))
    }

    /// The same, before it is rounded.
    pub fn meaning_delay(&self, function: &Function) -> f32 {
        self.arrivals(function, |_| true).values().flatten().copied().fold(0.0, f32::max)
    }

    /// `let Latency` comes first, then an `InstrTiming` that names it, and then its meaning.
    pub fn custom_timing(&self, extension: &Extension) -> CustomTiming {
        let (function, schedule) = (extension.function(), &self.target.schedule);
        let names_it = |row: &&InstructionTiming| {
            row.mnemonics.split_whitespace().any(|it| it == extension.name())
        };
        let named = schedule.instructions.iter().rfind(names_it);
        let given = extension.custom.latency.or(named.map(|row| row.latency));
        let latency = given.unwrap_or_else(|| self.meaning_latency(function));

        // As on x86, what does not pass through a load does not wait for it.
        let block = &function.blocks[Block::ENTRY];
        let paths = |&param: &Value| {
            let times = self.arrivals(function, |start| start == param);
            let path = |&result: &Value| match extension.custom.loads && given.is_none() {
                true => times[result].map(whole_cycles),
                false => Some(latency),
            };
            block.end.args.iter().map(path).collect()
        };
        let load = if extension.custom.loads { schedule.processor.load_latency } else { 0 };
        let unit = if latency > load + 1 {
            schedule.processor.complex_unit
        } else {
            schedule.processor.simple_unit
        };
        CustomTiming {
            latency,
            paths: block.params.iter().map(paths).collect(),
            unit: named.map_or(Some((unit, 1)), |row| row.unit),
        }
    }
}

fn whole_cycles(delay: f32) -> u32 {
    // The sum of fractions may be a little too large.
    ((delay - 1e-3).ceil() as u32).max(1)
}
