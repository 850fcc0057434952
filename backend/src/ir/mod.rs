//! The one IR between every front end and the code generator: SSA with block parameters.
//!
//! A [`Value`] is the operation that computes it. Constants and addresses belong to no block, so
//! they need no dominance, and the selector folds or rebuilds them at each use. There are no
//! aggregates: front ends split them into scalars or keep them in memory.

mod builder;
mod cfg;
mod function;
mod module;
mod op;
mod signature;

pub use builder::Builder;
pub use function::{
    Block, BlockData, Edge, Exit, Function, Inlining, Line, Node, Slot, SlotData, Terminator, Value,
};
pub use module::{
    Data, Definition, Hook, Intrinsic, IntrinsicId, IntrinsicParam, Linkage, Module, Reloc,
    RelocKind, Symbol, SymbolData, SymbolKind, Visibility,
};
pub use op::{Cond, Effect, Op};
pub use signature::{Param, Passing, Sig, Signature};
pub use tdgen::target::Type;
