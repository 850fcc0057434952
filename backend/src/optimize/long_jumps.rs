//! Makes a function that calls `setjmp` fit for all other passes.
//!
//! No edge shows the second return, so they would take a variable to have there the value that it
//! had at the first. C allows that, but programs count on getting the latest. So each variable that
//! may differ, and is read, has its address given away. Any call may then read and write it.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use tdcc_ir::{Block, Cfg, Function, InlineAsm, Op, Slot, Type};

/// Past this product of slots and blocks, every slot that is written later counts as read.
const MAX_WORK: usize = 1 << 24;

#[derive(Clone, Default)]
struct Accesses {
    /// Not all are plain loads and stores.
    is_exposed: bool,
    is_written_later: bool,
    /// The blocks that may read what it held at their start, and those that overwrite all of it.
    readers: Vec<Block>,
    writers: Vec<Block>,
}

pub fn run(function: &mut Function, cfg: &Cfg) -> bool {
    if !function.calls_returns_twice() {
        return false;
    }
    let mut resumed = EntitySet::new();
    resumed.extend(function.blocks_that_resume(cfg));
    let later = function.reachable_from(resumed.iter());
    let mut slots = SecondaryMap::<Slot, Accesses>::new();
    for &block in &cfg.order {
        let data = &function.blocks[block];
        let args = data
            .body
            .iter()
            .flat_map(|&value| (0..).zip(function.args(value)).map(move |it| (Some(value), it)));
        for (user, (index, &arg)) in args.chain(
            data.end
                .args
                .iter()
                .chain(data.end.edges.iter().flat_map(|it| &it.args))
                .map(|arg| (None, (0, arg))),
        ) {
            let Op::Slot(slot, _) = function.op(arg) else { continue };
            let own = &mut slots[slot];
            match user.map(|user| (function.op(user), function.args(user), index)) {
                Some((Op::Load, ..)) if own.writers.last() == Some(&block) => {}
                Some((Op::Load, ..)) => own.readers.push(block),
                Some((Op::Store, &[stored, _], 1)) => {
                    own.is_written_later |= later.contains(block);
                    let is_whole = function.ty(stored).bytes() == function.slots[slot].size;
                    own.writers.extend((is_whole && !resumed.contains(block)).then_some(block));
                }
                _ => own.is_exposed = true,
            }
        }
    }

    let is_large = function.slots.len() * cfg.order.len() > MAX_WORK;
    let mut visitor = SecondaryMap::<Block, PackedOption<Slot>>::new();
    let mut is_read =
        |slot: Slot, own: &Accesses| {
            let mut pending = own.readers.clone();
            own.writers.iter().for_each(|&block| visitor[block] = slot.into());
            while let Some(block) = pending.pop() {
                if resumed.contains(block) {
                    return true;
                }
                let sources = cfg.incoming(block).iter().map(|&(from, _)| from);
                pending.extend(sources.filter(|&from| {
                    std::mem::replace(&mut visitor[from], slot.into()) != slot.into()
                }));
            }
            false
        };
    let asm =
        InlineAsm { constraints: vec!["*".into()], is_volatile: true, ..InlineAsm::default() }
            .leak();
    let mut pins = Vec::new();
    for (slot, own) in slots.iter() {
        if own.is_exposed || own.is_written_later && (is_large || is_read(slot, own)) {
            let address = function.add_node(Op::Slot(slot, 0), Type::I64, &[], function.line);
            pins.push(function.add_node(Op::Asm(asm), Type::Void, &[address], function.line));
        }
    }
    function.blocks[Block::ENTRY].body.splice(..0, pins);
    true
}
