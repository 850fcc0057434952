//! The target's tables, with the indexes that make them quick to use.

mod addresses;
mod facts;
mod features;
mod patterns;
mod registers;
mod templates;

use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use tdcc_tables::{Check, Custom, CustomKind, FeatureSet, InstructionId, Pattern, Target};
use tdgen::Loader;

use crate::custom::Isa;
use patterns::intrinsic_op;
pub(crate) use patterns::{Candidate, PatternIndex, pattern_op, shape};
pub(crate) use registers::{Abi, register_class};
use tdcc_ir::{Intrinsic, IntrinsicParam, Op, Type};

static BUILTIN: Target = include!(concat!(env!("OUT_DIR"), "/tables.rs"));

/// The name and text of each `.td` file that the built-in tables came from.
const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// An operation, with the types of its result and its first argument.
type Operation = (Op, Type, Type);

/// A target that is ready to compile for.
pub struct Machine {
    /// The tables.
    pub target: Target,
    /// The features that are on.
    pub features: FeatureSet,
    variants: Mutex<FxHashMap<FeatureSet, &'static Machine>>,
    patterns: OnceLock<PatternIndex>,
    pub(crate) abi: Abi,
    /// The answers of [`Machine::cost`] so far.
    pub(crate) costs: Mutex<FxHashMap<Operation, Option<u32>>>,
    templates: Vec<OnceLock<Vec<iced_x86::Instruction>>>,
    facts: Vec<OnceLock<facts::Facts>>,
    memory_forms: Vec<OnceLock<Vec<Option<facts::MemoryForm>>>>,
    isa: OnceLock<Isa>,
    without_customs: OnceLock<Option<Box<Machine>>>,
}

impl Machine {
    fn new(target: Target, features: FeatureSet) -> Machine {
        Machine {
            features,
            variants: Mutex::default(),
            patterns: OnceLock::new(),
            abi: Abi::new(&target),
            costs: Mutex::default(),
            templates: vec![OnceLock::new(); target.instructions.len()],
            facts: target.instructions.iter().map(|_| OnceLock::new()).collect(),
            memory_forms: vec![OnceLock::new(); target.instructions.len()],
            isa: OnceLock::new(),
            without_customs: OnceLock::new(),
            target,
        }
    }

    /// Builds the tables that otherwise wait for their first use, iced-x86's among them. It takes
    /// about a millisecond, and is for a thread that has nothing else to do yet.
    pub fn warm_up(&self) {
        self.patterns();
        self.templates(self.target.roles.ret);
        self.isa();
        let _ = iced_x86::Encoder::new(64);
    }

    #[inline]
    pub(crate) fn patterns(&self) -> &PatternIndex {
        self.patterns.get_or_init(|| PatternIndex::new(&self.target, self.features))
    }

    /// The target that the `.td` files describe, from the tables made at build time.
    pub fn builtin() -> &'static Machine {
        static MACHINE: LazyLock<Machine> = LazyLock::new(|| Machine::new(BUILTIN.clone(), 0));
        &MACHINE
    }

    /// Reads the built-in `.td` files, as a prelude to whatever files it is given.
    pub fn loader() -> Loader {
        let loader = SOURCES
            .iter()
            .fold(Loader::new(), |loader, &(name, text)| loader.includable(name, text));
        loader.text("<built-in>", r#"include "X86.td""#).into_prelude()
    }

    /// The same target with the records of more files.
    pub fn with_extensions(files: &[PathBuf]) -> Result<Machine, tdgen::Error> {
        Machine::from_records(&Machine::read(&files.iter().fold(Machine::loader(), Loader::file))?)
    }

    /// Reads the files of a [`Machine::loader`]. If one names an unknown node, the error lists the nodes.
    pub fn read(loader: &Loader) -> Result<tdgen::Records, tdgen::Error> {
        loader.load().map_err(|error| {
            let starts_dag = error.location().is_some_and(|place| {
                let before = place.source_line().chars().take(place.column() - 1);
                before.filter(|it| !it.is_whitespace()).last() == Some('(')
            });
            match starts_dag && error.message().ends_with("is not defined") {
                true => error.with_note(tdcc_tables::node_names()),
                false => error,
            }
        })
    }

    /// The target of the records that [`Machine::loader`] has read.
    pub fn from_records(records: &tdgen::Records) -> Result<Machine, tdgen::Error> {
        let machine = Machine::new(Target::from_records(records)?, 0);
        machine.check_encodings(records, BUILTIN.instructions.len())?;
        machine.isa().check(&machine.target, &|id| machine.templates(id), records)?;
        Ok(machine)
    }

    /// Its custom instructions and aliases.
    pub fn isa(&self) -> &Isa {
        self.isa.get_or_init(|| Isa::new(&self.target, &|id| self.templates(id)))
    }

    /// The custom instructions that may replace ordinary code.
    pub(crate) fn auto_selected(&self) -> impl Iterator<Item = &crate::custom::Extension> {
        // Most compilations have none, and need not make the meanings.
        let has_any = self.target.customs.iter().any(|custom| custom.auto_select);
        let all = if has_any { self.isa().extensions() } else { &[] };
        all.iter().filter(|it| it.custom.auto_select && self.allows(it.custom))
    }

    /// The same target, where no pattern turns ordinary code into a custom instruction. Meanings
    /// are compiled for it, since one might otherwise select itself. It has no features, as the
    /// linker may give one unit's stub to another.
    pub(crate) fn without_customs(&self) -> &Machine {
        let is_harmless = |pattern: &&Pattern| {
            matches!(pattern.tests[0].check, Check::IsIntrinsic(_))
                || pattern.steps.iter().all(|step| !self.is_custom(step.instruction))
        };
        let other = self.without_customs.get_or_init(|| {
            let patterns = || self.target.patterns.iter().filter(is_harmless).copied();
            (patterns().count() < self.target.patterns.len()).then(|| {
                Box::new(Machine::new(
                    Target { patterns: patterns().collect(), ..self.target.clone() },
                    0,
                ))
            })
        });
        other.as_deref().unwrap_or_else(|| self.with_features(0))
    }

    /// Whether an instruction has a meaning, and so is none that processors have.
    pub fn is_custom(&self, id: InstructionId) -> bool {
        Custom::find(&self.target.customs, id).is_some()
    }

    /// A unit for a front end to fill.
    pub fn empty_module(&self) -> tdcc_ir::Module {
        let mut module = tdcc_ir::Module::new(self.intrinsics());
        module.abi = self.target.convention.abi();
        module
    }

    /// What front ends may call, for [`Module::new`](tdcc_ir::Module::new).
    pub fn intrinsics(&self) -> impl Iterator<Item = Intrinsic> + use<> {
        let row = |intrinsic: &tdcc_tables::Intrinsic| Intrinsic {
            name: intrinsic.name,
            builtin: intrinsic.builtin,
            assembly: intrinsic.assembly,
            params: intrinsic.params.iter().map(|&(ty, it)| IntrinsicParam::new(ty, it)).collect(),
            results: intrinsic.results.to_vec(),
            effects: intrinsic.effects,
        };
        let mut all: Vec<Intrinsic> = self.target.intrinsics.iter().map(row).collect();
        for custom in self.target.customs.iter() {
            let Some((id, arguments)) = custom.intrinsic else { continue };
            for (input, &argument) in custom.inputs().iter().zip(arguments.0) {
                let param = &mut all[id as usize].params[usize::from(argument)];
                match input.kind {
                    CustomKind::Immediate { min, max } => param.range = Some((min, max)),
                    kind => param.is_address = kind == CustomKind::Memory,
                }
            }
        }
        all.into_iter()
    }

    /// The operation that stands for a row of the target's intrinsics.
    #[inline]
    pub fn intrinsic_op(&self, id: u32) -> Op {
        intrinsic_op(&self.target, id)
    }

    /// Whether some pattern computes `op` for any arguments, when they have type `ty`. A vector may
    /// be widened for it.
    pub fn has_pattern(&self, op: Op, ty: Type) -> bool {
        let ty = if ty.is_vector() { crate::legalize::whole(ty) } else { ty };
        self.patterns().covers(op, ty, ty)
    }

    /// The row of the intrinsic with this name.
    pub fn find_intrinsic(&self, name: &str) -> Option<u32> {
        self.target.find_intrinsic(name)
    }

    /// One row of the instruction table.
    #[inline]
    pub fn instruction(&self, id: InstructionId) -> &'static tdcc_tables::Instruction {
        &self.target.instructions.0[id as usize]
    }
}
