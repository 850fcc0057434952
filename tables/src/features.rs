//! Features: what some processors have and others lack, and what records are gated on.

use tdgen::{Error, Record};

use super::{List, Table, Tables, leak, number};

/// A set of features, with a bit for each row of [`Target::features`](crate::Target::features).
pub type FeatureSet = u64;

/// A `Feature` record.
#[derive(Clone, Copy, Debug)]
pub struct Feature {
    /// What follows `-m`.
    pub name: &'static str,
    /// Itself, and all that it implies.
    pub closure: FeatureSet,
    /// What the preprocessor defines while it is on.
    pub macros: List<&'static str>,
    /// Where `cpuid` tells of it: the leaf, the register's encoding and the bit.
    pub cpuid: Option<(u32, u8, u8)>,
}

/// One name of an `Architecture` record.
#[derive(Clone, Copy, Debug)]
pub struct Architecture {
    /// What follows `-march=`.
    pub name: &'static str,
    /// What it has.
    pub features: FeatureSet,
}

impl<'r> Tables<'r> {
    pub(super) fn read_features(&mut self) -> Result<(), Error> {
        for record in self.assign_rows(Table::Feature, self.records.derived_from("Feature")) {
            let (name, row) = (record.string("Name")?, self.features.len() as u32);
            let is_word = |text: &str, others: &str| {
                text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                    && text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
            };
            let macros = record.strings("Macros")?;
            let fault = match () {
                _ if row == FeatureSet::BITS => format!("a target has at most {row} features"),
                _ if !is_word(name, "_.-") || name.starts_with("no-") => {
                    format!("`-m{name}` cannot be a flag; use letters, digits, `_`, `.` and `-`")
                }
                _ if self.features.iter().any(|other| other.name == name) => {
                    format!("there is already a feature named `{name}`")
                }
                _ if let Some(wrong) = macros.iter().find(|it| !is_word(it, "_")) => {
                    format!("`{wrong}` cannot be the name of a macro")
                }
                _ => String::new(),
            };
            if !fault.is_empty() {
                return Err(record.error(fault));
            }
            let cpuid = |record: Record<'r>| -> Result<_, Error> {
                let register = number(record.def("CpuidRegister")?, "HWEncoding")?;
                Ok((number(record, "CpuidLeaf")?, register, number(record, "CpuidBit")?))
            };
            self.features.push(Feature {
                name: leak(name),
                closure: 1 << row | self.feature_set(record, "Implies")?,
                macros: macros.into_iter().map(leak).collect(),
                cpuid: record.is_a("Cpuid").then(|| cpuid(record)).transpose()?,
            });
        }
        Ok(())
    }

    /// The features that a field lists, and all that they imply.
    pub(super) fn feature_set(&self, record: Record<'r>, field: &str) -> Result<FeatureSet, Error> {
        record.defs(field)?.into_iter().try_fold(0, |set, feature| {
            let row = self.row_in_field(Table::Feature, feature, record, field)?;
            Ok(set | self.features.get(row).map_or(1 << row, |it| it.closure))
        })
    }

    pub(super) fn architectures(&self) -> Result<List<Architecture>, Error> {
        let mut all = Vec::new();
        for record in self.records.derived_from("Architecture") {
            let features = self.feature_set(record, "Features")?;
            all.extend(
                record
                    .strings("Names")?
                    .into_iter()
                    .map(|name| Architecture { name: leak(name), features }),
            );
        }
        Ok(all.into_iter().collect())
    }
}
