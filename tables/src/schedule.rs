//! Latencies and throughputs. `Schedule.td` explains each field.

use tdgen::{Error, Record};

use super::{List, Tables, leak, number};

/// The model of the processor.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Schedule {
    pub processor: Processor,
    /// The other tables name one by its index.
    pub units: List<ExecutionUnit>,
    pub instructions: List<InstructionTiming>,
    pub nodes: List<NodeTiming>,
}

/// The last `SchedMachineModel` record.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Processor {
    pub issue_width: u32,
    pub window: u32,
    pub load_latency: u32,
    pub forwarding_latency: u32,
    pub gates_per_cycle: u32,
    pub load_unit: usize,
    pub store_unit: usize,
    pub taken_branch_unit: usize,
    pub simple_unit: usize,
    pub complex_unit: usize,
}

/// A `ProcResource` record.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct ExecutionUnit {
    pub name: &'static str,
    pub count: u32,
}

/// An `InstrTiming` record.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct InstructionTiming {
    pub mnemonics: &'static str,
    pub latency: u32,
    /// The unit that it takes, and for how many cycles.
    pub unit: Option<(usize, u32)>,
    pub is_move: bool,
    pub fuses: bool,
}

/// A `NodeTiming` record.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct NodeTiming {
    pub nodes: &'static str,
    pub latency: u32,
    pub gates: u32,
    pub is_tree: bool,
    pub is_wiring: bool,
}

/// A field that something is divided by.
fn positive(record: Record<'_>, field: &str) -> Result<u32, Error> {
    match number(record, field)? {
        0 => Err(record.field_error(field, format!("{field} must be at least 1"))),
        value => Ok(value),
    }
}

impl<'r> Tables<'r> {
    pub(super) fn schedule(&self) -> Result<Schedule, Error> {
        let units: Vec<Record<'r>> = self.records.derived_from("ProcResource").collect();
        let unit = |record: Record<'r>, field: &str| {
            let unit = record.def(field)?;
            let index = units.iter().position(|&it| it == unit);
            index.ok_or_else(|| record.field_error(field, "this is not a ProcResource"))
        };
        let Some(model) = self.records.derived_from("SchedMachineModel").last() else {
            return Err(Error::new("this is no tdcc target: it has no SchedMachineModel"));
        };
        let processor = Processor {
            issue_width: positive(model, "IssueWidth")?,
            window: positive(model, "MicroOpBufferSize")?,
            load_latency: number(model, "LoadLatency")?,
            forwarding_latency: number(model, "ForwardingLatency")?,
            gates_per_cycle: positive(model, "GatesPerCycle")?,
            load_unit: unit(model, "LoadUnit")?,
            store_unit: unit(model, "StoreUnit")?,
            taken_branch_unit: unit(model, "TakenBranchUnit")?,
            simple_unit: unit(model, "SimpleUnit")?,
            complex_unit: unit(model, "ComplexUnit")?,
        };
        let instruction = |record: Record<'r>| {
            let resource = record.field("Resource").and_then(|field| field.value().as_def());
            let usage =
                |_| Ok::<_, Error>((unit(record, "Resource")?, number(record, "ResourceCycles")?));
            Ok::<_, Error>(InstructionTiming {
                mnemonics: leak(record.string("Mnemonics")?),
                latency: number(record, "Latency")?,
                unit: resource.map(usage).transpose()?,
                is_move: record.bit("isMove")?,
                fuses: record.bit("FusesWithBranch")?,
            })
        };
        let node = |record: Record<'r>| {
            Ok::<_, Error>(NodeTiming {
                nodes: leak(record.string("Nodes")?),
                latency: number(record, "Latency")?,
                gates: number(record, "Gates")?,
                is_tree: record.bit("isTree")?,
                is_wiring: record.bit("isWiring")?,
            })
        };
        let execution_unit = |&record: &Record<'r>| {
            Ok::<_, Error>(ExecutionUnit {
                name: leak(record.name()),
                count: positive(record, "NumUnits")?,
            })
        };
        Ok(Schedule {
            processor,
            units: units.iter().map(execution_unit).collect::<Result<_, _>>()?,
            instructions: self
                .records
                .derived_from("InstrTiming")
                .map(instruction)
                .collect::<Result<_, _>>()?,
            nodes: self.records.derived_from("NodeTiming").map(node).collect::<Result<_, _>>()?,
        })
    }
}
