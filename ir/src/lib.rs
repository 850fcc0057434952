//! The one IR between every front end and the code generator: SSA with block parameters.
//!
//! A [`Value`] is the operation that computes it. Constants and addresses belong to no block, so
//! they need no dominance, and the selector folds or rebuilds them at each use. There are no
//! aggregates: front ends split them into scalars and vectors, or keep them in memory.

mod abi;
mod asm;
mod attributes;
mod builder;
mod cfg;
mod cond;
mod constant;
pub mod debug;
mod dominators;
mod effects;
mod evaluate;
mod function;
mod implied;
mod keywords;
mod module;
mod op;
mod parse;
mod print;
mod references;
mod results;
mod signature;
mod source_error;
mod types;
mod typing;
mod verify;

pub use abi::{Abi, RegisterBank};
pub use asm::{AsmDialect, InlineAsm, ModuleAsm, TemplatePart, template_parts};
pub use attributes::{CallDiagnostic, ControlFlowProtection, FunctionAttributes, StackProtector};
pub use builder::{Builder, Values};
pub use cond::Cond;
pub use constant::Table;
pub use dominators::{Cfg, Dominators};
pub use effects::{Effect, Effects};
pub use evaluate::{evaluate, evaluate_bits, shift_mask};
pub use function::{
    Block, BlockData, Edge, Edges, Exit, Function, Inlining, Line, Node, Slot, SlotData,
    Terminator, Value, filled_map,
};
pub use module::{
    Data, Definition, Hook, Intrinsic, IntrinsicId, IntrinsicParam, Linkage, Module, Reloc,
    RelocKind, Symbol, SymbolData, SymbolKind, Visibility,
};
pub use op::Op;
pub use parse::{parse, parse_with_lines};
pub use print::{print, print_function};
pub use signature::{Param, Passing, Sig, Signature};
pub use source_error::SourceError;
pub use types::{Type, TypeSet};
pub use typing::{Relation, Rule, Typing};
pub use verify::{Place, VerifyError, verify, verify_function};
