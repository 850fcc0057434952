//! Removes stores to slots that are never read, and stores that their own block overwrites.

use super::analysis::{Access, Aliases, Write, is_observable};
use tdcc_ir::{Cfg, Effects, Exit, Function, Module, Op};

/// How many later stores each store is compared with.
const MAX_TRACKED: usize = 32;

pub fn run(module: &Module, function: &mut Function, cfg: &Cfg) {
    let aliases = Aliases::new(module, function, &cfg.order);
    let mut overwritten = Vec::<Access>::new();
    for &block in &cfg.order {
        let mut body = std::mem::take(&mut function.blocks[block].body);
        let mut frame_is_dead =
            function.blocks[block].end.exit == Exit::Return && !function.signature.returns_f80;
        overwritten.clear();
        body.reverse();
        body.retain(|&value| {
            let op = function.op(value);
            if let Some(Write::Only(access)) = aliases.written(function, value) {
                if access.slot().is_some_and(|slot| frame_is_dead || aliases.is_never_read(slot))
                    || overwritten.iter().any(|later| later.position_of(access).is_some())
                {
                    return false;
                }
                if matches!(op, Op::Store | Op::MemSet) {
                    overwritten.truncate(MAX_TRACKED - 1);
                    overwritten.insert(0, access);
                    return true;
                }
            }
            if is_observable(op) {
                overwritten.clear();
                frame_is_dead = false;
            } else if op.effects().contains(Effects::READS) {
                for read in aliases.read(function, value) {
                    overwritten.retain(|&later| !aliases.may_change(Write::Only(later), read));
                }
                frame_is_dead = false;
            }
            true
        });
        body.reverse();
        function.blocks[block].body = body;
    }
}
