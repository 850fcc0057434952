//! Records to target tables.
//!
//! Whatever is wrong with a description is found here, and reported at the record that says it, so
//! the code generator can trust the tables.

mod convention;
mod custom;
mod features;
mod instructions;
mod intrinsics;
mod pattern;
mod registers;
mod rust;
mod schedule;
mod tables;
mod typing;

use rustc_hash::FxHashMap;

pub use custom::{
    Alias, Computed, Custom, CustomKind, CustomOperand, Implied, Lowered, Meaning, Spelling,
    Spellings, State, Term, TermKind, node_names,
};
pub use features::{Architecture, Feature, FeatureSet};
pub use instructions::{att_syntax, intel_syntax};
pub use pattern::MAX_PATTERN_NODES;
pub use schedule::{ExecutionUnit, InstructionTiming, NodeTiming, Processor, Schedule};
pub use tables::*;
pub use tdcc_ir::{Effects, Type, TypeSet};
use tdgen::{Error, Record, Records};

/// The tables made so far, and each record's row.
struct Tables<'r> {
    records: &'r Records,
    rows: FxHashMap<(Table, Record<'r>), usize>,
    features: Vec<Feature>,
    registers: Vec<Register>,
    classes: Vec<RegisterClass>,
    intrinsics: Vec<Intrinsic>,
    instructions: Vec<Instruction>,
    instruction_records: Vec<Record<'r>>,
    customs: Vec<Custom>,
}

/// One record may have a row in several tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Table {
    Feature,
    Register,
    RegisterClass,
    IRNode,
    Intrinsic,
    Instruction,
}

impl Target {
    /// Makes the tables from the records of `X86.td`, and of any files that were read after it.
    pub fn from_records(records: &Records) -> Result<Target, Error> {
        let mut tables = Tables {
            records,
            rows: FxHashMap::default(),
            features: Vec::new(),
            registers: Vec::new(),
            classes: Vec::new(),
            intrinsics: Vec::new(),
            instructions: Vec::new(),
            instruction_records: Vec::new(),
            customs: Vec::new(),
        };
        tables.read_features()?;
        tables.read_registers()?;
        tables.read_instructions()?;
        tables.read_customs()?;
        tables.read_intrinsics()?;
        let nodes = tables.assign_rows(Table::IRNode, records.derived_from("IRNode"));
        let mut files = pattern::PatternFiles::default();
        let patterns: List<Pattern> =
            [&pattern::read_all(&tables, &mut files)?[..], &tables.own_patterns(&mut files)]
                .concat()
                .into_iter()
                .collect();
        tables.add_effects_of_instructions(&patterns)?;
        tables.link_customs(&patterns)?;
        let aliases = tables.aliases()?;
        tables.demand_fixed_registers();
        Ok(Target {
            homes: tables.homes()?,
            orders: tables.named_orders()?,
            conditions: tables.conditions()?,
            nodes: nodes
                .iter()
                .map(|node| node.string("Opcode").map(leak))
                .collect::<Result<_, _>>()?,
            patterns,
            pattern_files: files.0.into_iter().collect(),
            aliases,
            convention: tables.convention()?,
            roles: tables.roles()?,
            schedule: tables.schedule()?,
            architectures: tables.architectures()?,
            features: tables.features.into_iter().collect(),
            registers: tables.registers.into_iter().collect(),
            classes: tables.classes.into_iter().collect(),
            intrinsics: tables.intrinsics.into_iter().collect(),
            instructions: tables.instructions.into_iter().collect(),
            customs: tables.customs.into_iter().collect(),
        })
    }

    /// The types that an operand's register can hold. Empty if it is no register.
    #[inline]
    pub fn operand_types(&self, kind: OperandKind) -> TypeSet {
        operand_types(&self.registers, &self.classes, kind)
    }
}

#[inline]
fn operand_types(registers: &[Register], classes: &[RegisterClass], kind: OperandKind) -> TypeSet {
    match kind {
        OperandKind::InClass(class) => classes[usize::from(class)].types,
        OperandKind::InRegister(register) => registers[usize::from(register)].types,
        _ => TypeSet::default(),
    }
}

impl<'r> Tables<'r> {
    /// Gives each record the next row of a table.
    fn assign_rows(
        &mut self,
        table: Table,
        records: impl IntoIterator<Item = Record<'r>>,
    ) -> Vec<Record<'r>> {
        let records: Vec<Record<'r>> = records.into_iter().collect();
        self.rows.extend(records.iter().enumerate().map(|(row, &record)| ((table, record), row)));
        records
    }

    fn row(&self, table: Table, record: Record<'r>) -> Option<usize> {
        self.rows.get(&(table, record)).copied()
    }

    /// The row of a record that `owner`'s field names.
    fn row_in_field(
        &self,
        table: Table,
        record: Record<'r>,
        owner: Record<'r>,
        field: &str,
    ) -> Result<usize, Error> {
        self.row(table, record).ok_or_else(|| {
            owner.field_error(field, format!("`{}` is not a {table:?}", record.name()))
        })
    }

    /// The one record of this name that a target must have.
    fn required(&self, name: &str) -> Result<Record<'r>, Error> {
        self.records
            .get_original(name)
            .ok_or_else(|| Error::new(format!("this is no tdcc target: it has no record `{name}`")))
    }
}

fn leak(text: &str) -> &'static str {
    if text.is_empty() { "" } else { text.to_owned().leak() }
}

fn value_type(record: Record<'_>) -> Result<Type, Error> {
    Type::from_name(record.name())
        .ok_or_else(|| record.error(format!("the IR has no type `{}`", record.name())))
}

/// An integer field that must fit `T`.
fn number<T: TryFrom<i64>>(record: Record<'_>, field: &str) -> Result<T, Error> {
    let value = record.int(field)?;
    T::try_from(value)
        .map_err(|_| record.field_error(field, format!("{value} is out of range for {field}")))
}
