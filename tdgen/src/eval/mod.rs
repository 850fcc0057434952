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

use crate::store::{DefId, Node, Op, Store, Val};
use rustc_hash::FxHashMap;

pub type Operands = smallvec::SmallVec<[Val; 12]>;

#[derive(Default)]
pub struct State {
    anonymous_count: usize,
    /// The def whose fields are being resolved for the last time.
    finishing: Option<DefId>,
    last_stamp: u32,
    depth: u32,
    /// The names of the first anonymous records, by their numbers.
    anonymous_names: Vec<Val>,
    /// How often a record has been looked up by its name, which may give another answer later.
    lookups: u64,
    /// By a loop's variable, its body and an element, the results that needed no such look-up.
    body_results: FxHashMap<[Val; 3], Val>,
    /// When this much work has been done, the budget is looked at again.
    next_check: u64,
    /// The defs of each open `defset`.
    pub collecting: Vec<Vec<DefId>>,
}

impl Store {
    /// Refuses a value that has grown past the limits.
    #[inline]
    pub fn within_limits(&mut self, value: Val) -> Result<Val> {
        let node = self.values.node(value);
        if usize::from(node.depth) > limits::DATA_NESTING || node.parts > limits::VALUE_PARTS {
            check_size(node)?;
        }
        self.check_budget_at_times().map(|()| value)
    }

    /// For the steps whose memory is in proportion to their work.
    #[inline]
    fn check_budget_at_times(&mut self) -> Result<()> {
        const WORK_BETWEEN_CHECKS: u64 = 1 << 12;
        if self.values.work < self.evaluation.next_check {
            return Ok(());
        }
        self.evaluation.next_check = self.values.work + WORK_BETWEEN_CHECKS;
        self.check_budget()
    }

    /// Refuses to go on once too much memory or work has been spent.
    #[inline(never)]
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

#[cold]
fn check_size(node: &Node) -> Result<()> {
    let is_data = matches!(node.op, Op::List | Op::Dag);
    let depth = if is_data { limits::DATA_NESTING } else { limits::NESTING };
    if usize::from(node.depth) > depth {
        bail!("a value is nested more than {depth} levels deep");
    }
    if node.parts > limits::VALUE_PARTS {
        bail!("a value has more than {} parts", limits::VALUE_PARTS);
    }
    Ok(())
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
