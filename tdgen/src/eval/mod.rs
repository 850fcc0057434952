//! Evaluation: substituting values for variables, folding operators, and building records.
//!
//! TableGen evaluates as far as it can at every step, and both the printed form of a class and the
//! numbers of anonymous records show the order in which it does so. That order is kept here.

mod convert;
mod dags;
mod expand;
mod fold;
mod lists;
mod records;
mod strings;
mod substitute;

pub use expand::{Entry, Expansion, Loop};
pub use substitute::Bindings;

use crate::error::{Result, bail};
use crate::limits;

use crate::store::{DefId, Op, Store, Val};

pub type Operands = smallvec::SmallVec<[Val; 12]>;

#[derive(Default)]
pub struct State {
    anonymous_count: usize,
    /// The def whose fields are being resolved for the last time.
    finishing: Option<DefId>,
    last_stamp: u32,
    depth: u32,
    /// The defs of each open `defset`.
    pub collecting: Vec<Vec<DefId>>,
}

impl Store {
    /// Refuses a value that has grown past the limits.
    #[inline]
    pub fn within_limits(&self, value: Val) -> Result<Val> {
        let node = self.values.node(value);
        let depth = if matches!(node.op, Op::List | Op::Dag) {
            limits::DATA_NESTING
        } else {
            limits::NESTING
        };
        if usize::from(node.depth) > depth {
            bail!("a value is nested more than {depth} levels deep");
        }
        if node.parts > limits::VALUE_PARTS {
            bail!("a value has more than {} parts", limits::VALUE_PARTS);
        }
        self.check_budget().map(|()| value)
    }

    /// Refuses to go on once too much memory or work has been spent.
    #[inline]
    pub fn check_budget(&self) -> Result<()> {
        if self.stored_bytes() > limits::STORED_BYTES {
            bail!("the records and values take more than {} MiB", limits::STORED_BYTES >> 20);
        }
        if self.values.work > limits::WORK {
            bail!("evaluation takes too many steps; are these loops or lists meant to be so long?");
        }
        Ok(())
    }
}

pub fn check_length(length: u128) -> Result<usize> {
    if length > limits::LIST_LENGTH as u128 {
        bail!(
            "a list or range of {length} elements is too long; the limit is {}",
            limits::LIST_LENGTH
        );
    }
    Ok(length as usize)
}

/// The integers from `first` to `last` inclusive, upwards or downwards.
pub fn span(first: i64, last: i64) -> Result<impl Iterator<Item = i64>> {
    let length = check_length(u128::from(first.abs_diff(last)) + 1)? as i64;
    Ok((0..length).map(move |step| if first <= last { first + step } else { first - step }))
}
