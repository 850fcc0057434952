//! AutoSelect: finds ordinary code that computes an instruction's meaning, and uses the instruction
//! where that pays.
//!
//! | step | files |
//! |---|---|
//! | Cut each block into small expressions. | `cuts`, `table_reads`; `flatten`, `pack` and `regroup` show more |
//! | Guess from samples which inputs make a meaning equal to one. | `goal`, `solve`, `samples`, `memo` |
//! | Prove it. Nothing is selected without a proof. | `prove` |
//! | Choose the uses that save the most machine instructions. | `candidate`, `placement`, `prices`, `cover` |
//! | Put them in, select again, and take back each block that grew. | `apply` |
//!
//! It runs last, on the code that the selector would otherwise get. Blocks keep their numbers.
//! Before that, `lanewise` shows the vectoriser where packed records fit.

mod apply;
mod candidate;
mod cover;
mod cuts;
mod expression;
mod flatten;
mod goal;
mod lanewise;
mod matcher;
mod memo;
mod pack;
mod pass;
mod placement;
mod prices;
mod prove;
mod regroup;
mod remarks;
mod samples;
mod solve;
mod table_reads;

pub use candidate::input_cost;
pub use cover::{BlockGraph, Cover, Need, Position, Way};
pub use cuts::{Cone, Cuts, Limits, works_on};
pub use expression::{Expression, Input, Term, TermId, is_shift, mask};
pub use flatten::{Flat, Region};
pub(crate) use lanewise::LanewiseRecords;
pub use lanewise::is_lanewise;
pub use pack::{PACKED_TYPES, Packed, Packer};
pub use pass::AutoSelect;
pub use placement::Placement;
pub use prices::Prices;
pub use remarks::Remark;
pub use solve::is_equivalent;
pub use table_reads::TableReads;
