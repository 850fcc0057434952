//! Turns scalar code into vector code: counted loops, and neighbouring operations in one block.
//!
//! Both hand [`packer`] groups of scalars that should share a vector. It writes their vector code as
//! a function of its own, which the target prices. Only if that pays is it copied in.
//!
//! Vector code gives the same bits as the scalar code. So floats are never summed in another order,
//! and nothing is stored, or read from another page, where the scalar code would not have done so.

mod accesses;
mod chains;
mod flatten;
mod idioms;
mod lanes;
pub mod loops;
pub mod neighbours;
mod packer;
pub mod records;
mod reductions;
mod region;
pub mod vector_loop;

use super::Context;
use super::analysis::size_of;
use tdcc_ir::{Block, Function, Op, Type, Value};

/// The instructions that the packer's `code` takes. Its addresses are free.
fn price(context: Context, code: &Function) -> Option<usize> {
    let body = code.blocks[Block::ENTRY].body.iter();
    let addresses = body.filter(|&&it| code.op(it) == Op::Add && code.ty(it) == Type::I64).count();
    Some((context.settings.machine.cost_of(code.clone())? as usize).saturating_sub(addresses))
}

/// The instructions that a scalar operation takes, where the code generator expands some.
fn scalar_cost(function: &Function, value: Value) -> usize {
    match function.op(value) {
        Op::Add => 1,
        Op::Sext if function.op(function.args(value)[0]) == Op::Load => 0,
        Op::SMin | Op::SMax | Op::UMin | Op::UMax => 2,
        Op::Abs => 3,
        _ => size_of(function, value),
    }
}
