//! Calls that catch the unwinding of the stack, so that cleanups can run.

use smallvec::SmallVec;
use tdcc_ir::{Block, Builder, Edge, Exit, Signature, Symbol, Type, Value};

/// The routine that reads the exception tables of C functions.
pub const C_PERSONALITY: &str = "__gcc_personality_v0";
/// The function that goes on unwinding after a cleanup.
pub const RESUME: &str = "_Unwind_Resume";

/// Appends a call, goes on in a new block, and gives the results. If the stack is unwound through
/// the call, control goes to `pad`, whose one parameter is the exception.
pub fn invoke(
    b: &mut Builder,
    mut signature: Signature,
    callee: Value,
    args: &[Value],
    pad: Block,
) -> SmallVec<[Value; 2]> {
    let count = signature.results.len();
    signature.catch(vec![Signature::CLEANUP]);
    let results = b.call_results(signature, callee, args);
    let (exception, next) = (results[count], b.add_block());
    b.branch(exception, Edge { cold: true, ..Edge::new(pad, &[exception]) }, next);
    b.block = next;
    results[..count].into()
}

/// Ends a block by passing an exception on to the caller.
pub fn resume(b: &mut Builder, unwind_resume: Symbol, exception: Value) {
    let callee = b.global(unwind_resume);
    b.call(Signature::new(&[Type::I64], &[]), callee, &[exception]);
    b.end(Exit::Unreachable, &[], Vec::new());
}
