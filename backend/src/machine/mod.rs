//! The target's tables, with the indexes that make them quick to use.

mod patterns;
mod registers;
mod templates;

use std::path::PathBuf;
use std::sync::{LazyLock, OnceLock};

use tdgen::Loader;
use tdgen::target::{InstructionId, Target};

use crate::ir::{Intrinsic, IntrinsicParam, Op, Type};
pub(crate) use patterns::{PatternIndex, pattern_op};
pub(crate) use registers::{Abi, register_class};

static BUILTIN: Target = include!(concat!(env!("OUT_DIR"), "/tables.rs"));

/// The name and text of each `.td` file that the built-in tables came from.
const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// A target that is ready to compile for.
pub struct Machine {
    /// The tables.
    pub target: Target,
    pub(crate) patterns: PatternIndex,
    pub(crate) abi: Abi,
    templates: Vec<OnceLock<Vec<iced_x86::Instruction>>>,
}

impl Machine {
    fn new(target: Target) -> Machine {
        Machine {
            patterns: PatternIndex::new(&target),
            abi: Abi::new(&target),
            templates: vec![OnceLock::new(); target.instructions.len()],
            target,
        }
    }

    /// The target that the `.td` files describe, from the tables made at build time.
    pub fn builtin() -> &'static Machine {
        static MACHINE: LazyLock<Machine> = LazyLock::new(|| Machine::new(BUILTIN.clone()));
        &MACHINE
    }

    /// The same target with the records of more files.
    pub fn with_extensions(files: &[PathBuf]) -> Result<Machine, tdgen::Error> {
        let loader = SOURCES
            .iter()
            .fold(Loader::new(), |loader, &(name, text)| loader.includable(name, text));
        let loader = loader.text("<built-in>", r#"include "X86.td""#);
        let records = files.iter().fold(loader, Loader::file).load()?;
        let machine = Machine::new(Target::from_records(&records)?);
        machine.check_encodings(&records, BUILTIN.instructions.len())?;
        Ok(machine)
    }

    /// What front ends may call, for [`Module::new`](crate::ir::Module::new).
    pub fn intrinsics(&self) -> impl Iterator<Item = Intrinsic> + use<> {
        self.target.intrinsics.0.iter().map(|intrinsic| Intrinsic {
            name: intrinsic.name,
            builtin: intrinsic.builtin,
            assembly: intrinsic.assembly,
            params: intrinsic
                .params
                .iter()
                .map(|&(ty, immediate)| IntrinsicParam { ty, immediate })
                .collect(),
            result: intrinsic.result,
        })
    }

    /// Whether some pattern computes `op` for any arguments, when they and the result have type `ty`.
    pub fn has_pattern(&self, op: Op, ty: Type) -> bool {
        self.patterns.covers(op, ty, ty)
    }

    /// One row of the instruction table.
    #[inline]
    pub fn instruction(&self, id: InstructionId) -> &'static tdgen::target::Instruction {
        &self.target.instructions.0[id as usize]
    }
}
