//! What the packer is told about the scalar code, and what it asks of it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::optimize::edit::Values;
use tdcc_ir::Value;

/// Where a load or a store is: in round `k`, at a base plus `offset + k * step`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place {
    /// Its number in [`Region::bases`].
    pub base: usize,
    pub offset: i64,
    pub size: i64,
}

#[derive(Clone, Default)]
pub struct Base {
    pub step: i64,
    /// The offsets that may be read, besides those between two lanes.
    pub readable: std::ops::Range<i64>,
}

/// The scalar code that may become vector code.
#[derive(Default)]
pub struct Region {
    pub rounds: usize,
    /// The operations whose arguments may be looked at. The others are taken as they are.
    pub operations: FxHashSet<Value>,
    pub places: FxHashMap<Value, Place>,
    pub bases: Vec<Base>,
    /// The `select` that stands for each parameter in a loop's body.
    pub choices: FxHashMap<Value, Value>,
    /// A loop's counters, with their steps.
    pub counters: FxHashMap<Value, i64>,
}

/// What a parameter of the vector code stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Input {
    /// A value of the scalar code.
    Scalar(Value),
    /// Values that a loop does not change, cut to the lanes' width.
    Invariant(Values),
    /// A base's address in the first round.
    Base(usize),
    /// A counter in as many rounds as there are lanes.
    Counter(Value),
    /// A partial result, by its number.
    Accumulator(usize),
}
