//! What a `RegisterClass` record means: its members, its sizes, and which classes it is part of.

use crate::error::Result;
use crate::records::sets::{Member, REGISTER_CLASS, REGISTER_TUPLES, Sets};
use crate::{Record, Value};
use rustc_hash::FxHashSet;
use serde::Serialize;
use std::cmp::Reverse;

const DEFAULT_MODE: &str = "DefaultMode";

/// A class's sizes in one hardware mode, in bits.
#[derive(Serialize, Clone, Copy)]
pub struct RegInfo<'a> {
    pub mode: &'a str,
    pub size: i64,
    pub spill_size: i64,
    pub spill_alignment: i64,
}

pub struct RegisterClass<'a> {
    pub record: Record<'a>,
    pub order: Vec<Member<'a>>,
    pub members: FxHashSet<Member<'a>>,
    /// The default mode's come first. There is at least one.
    pub infos: Vec<RegInfo<'a>>,
}

pub fn register_sets<'a>() -> Sets<'a> {
    Sets::new(&[REGISTER_CLASS, REGISTER_TUPLES])
}

/// A register's name. A tuple's is made of its parts', as in `D0_D1`.
pub fn register_name<'a>(sets: &mut Sets<'a>, member: Member<'a>) -> Result<String> {
    let Some(index) = member.tuple else { return Ok(member.record.name().to_owned()) };
    let columns = sets.columns(member.record)?;
    let parts = columns.iter().map(|column| register_name(sets, column[index]));
    Ok(parts.collect::<Result<Vec<_>>>()?.join("_"))
}

/// The `Modes` and `Objects` of a record such as a `RegInfoByHwMode`, in pairs.
pub fn by_mode(selection: Record<'_>) -> Result<Vec<(&str, Record<'_>)>> {
    let (modes, objects) = (selection.defs("Modes")?, selection.defs("Objects")?);
    if modes.len() != objects.len() {
        return Err(selection.error(format!(
            "there are {} modes but {} values for them",
            modes.len(),
            objects.len()
        )));
    }
    Ok(modes.into_iter().map(Record::name).zip(objects).collect())
}

impl<'a> RegisterClass<'a> {
    pub fn new(record: Record<'a>, sets: &mut Sets<'a>) -> Result<Self> {
        let order = sets.evaluate(Value::Def(record))?;
        Ok(RegisterClass {
            record,
            members: order.iter().copied().collect(),
            order,
            infos: infos(record)?,
        })
    }

    /// Whether LLVM lists this among the subclasses of `other`. Of two classes that fit in each other, the
    /// later by name is the subclass; each is the other's only if no unlike class of their size comes between.
    pub fn is_subclass_of(&self, other: &Self, all: &[Self]) -> bool {
        let rank = |class: &Self| {
            let RegInfo { size, spill_size, spill_alignment, .. } = class.infos[0];
            (size, spill_size, spill_alignment, Reverse(class.members.len()), class.record.name())
        };
        let between = rank(self)..rank(other);
        self.fits_in(other)
            && all.iter().all(|class| !between.contains(&rank(class)) || class.fits_in(other))
    }

    /// Whether any register of this class can stand for one of `other`, and be spilled as one.
    fn fits_in(&self, other: &Self) -> bool {
        let theirs = other.infos[0];
        let ours =
            self.infos.iter().find(|info| info.mode == theirs.mode).unwrap_or(&self.infos[0]);
        theirs.size <= ours.size
            && theirs.spill_size <= ours.spill_size
            && ours.spill_alignment.checked_rem(theirs.spill_alignment) == Some(0)
            && self.members.is_subset(&other.members)
    }
}

fn infos(class: Record<'_>) -> Result<Vec<RegInfo<'_>>> {
    let mut infos = Vec::new();
    if let Some(selection) = class.field("RegInfos").and_then(|field| field.value().as_def()) {
        for (mode, info) in by_mode(selection)? {
            let (size, spill_size) = (info.int("RegSize")?, info.int("SpillSize")?);
            infos.push(RegInfo {
                mode,
                size,
                spill_size,
                spill_alignment: info.int("SpillAlignment")?,
            });
        }
    }
    let Some(&first_type) = class.defs("RegTypes")?.first() else {
        return Err(
            class.field_error("RegTypes", format!("register class `{class}` has no value type"))
        );
    };
    let has_default = infos.iter().any(|info| info.mode == DEFAULT_MODE);
    if infos.is_empty() || !(has_default || first_type.is_a("HwModeSelect")) {
        let size = match class.field("Size").and_then(|size| size.value().as_int()) {
            None | Some(0) => first_type.int("Size")?,
            Some(size) => size,
        };
        infos.push(RegInfo {
            mode: DEFAULT_MODE,
            size,
            spill_size: size,
            spill_alignment: class.int("Alignment")?,
        });
    }
    infos.sort_by_key(|info| info.mode != DEFAULT_MODE);
    Ok(infos)
}
