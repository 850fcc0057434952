//! Where each value is defined and how it is used, which decides what may be folded.

use cranelift_entity::SecondaryMap;

use tdcc_ir::{Block, Effect, Function, Op, Value};

/// A place in a function, as precise as folding needs.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Place {
    pub block: u32,
    /// How many operations before it in the block may write memory.
    pub writes: u32,
}

#[derive(Clone, Copy, Default)]
struct Facts {
    place: Place,
    uses: u8,
    /// Some use is not part of an address, so it needs a register anyway.
    leaves_addresses: bool,
}

pub(super) struct Usage {
    values: SecondaryMap<Value, Facts>,
    ends: SecondaryMap<Block, Place>,
    pub node_count: usize,
    pub uses_slots: bool,
    pub calls_returns_twice: bool,
    pub moves_stack_pointer: bool,
    pub reads_frame_pointer: bool,
}

impl Usage {
    pub fn of(function: &Function, blocks: &[Block]) -> Usage {
        let mut usage = Usage {
            values: function.value_map(Facts::default()),
            ends: function.block_map(Place::default()),
            node_count: 0,
            uses_slots: false,
            calls_returns_twice: function.calls_returns_twice(),
            moves_stack_pointer: false,
            reads_frame_pointer: false,
        };
        for &block in blocks {
            let data = &function.blocks[block];
            let mut place = Place { block: block.as_u32(), writes: 0 };
            data.params.iter().for_each(|&param| usage.values[param].place = place);
            for &value in &data.body {
                let node = &function.nodes[value];
                usage.values[value].place = place;
                place.writes += u32::from(node.effect() == Effect::Writes);
                usage.moves_stack_pointer |= matches!(node.op, Op::Alloca | Op::StackRestore);
                usage.reads_frame_pointer |= node.op == Op::FrameAddress;
                for (index, &arg) in function.args(value).iter().enumerate() {
                    let in_address = matches!(
                        (node.op, index),
                        (Op::Add | Op::Shl | Op::Load | Op::VolatileLoad, _)
                            | (Op::Store | Op::VolatileStore, 1)
                    );
                    usage.count(function, arg, in_address);
                }
            }
            data.end.uses().for_each(|arg| usage.count(function, arg, false));
            usage.ends[block] = place;
            usage.node_count += data.body.len();
        }
        usage
    }

    #[inline]
    fn count(&mut self, function: &Function, value: Value, in_address: bool) {
        let facts = &mut self.values[value];
        facts.uses = facts.uses.saturating_add(1);
        facts.leaves_addresses |= !in_address;
        self.uses_slots |= matches!(function.op(value), Op::Slot(..));
    }

    #[inline]
    pub fn place(&self, value: Value) -> Place {
        self.values[value].place
    }

    pub fn end_of(&self, block: Block) -> Place {
        self.ends[block]
    }

    /// Whether a value that is used at `here` has no other use and comes from the same block.
    #[inline]
    pub fn dies_at(&self, value: Value, here: Place) -> bool {
        let facts = &self.values[value];
        facts.uses == 1 && facts.place.block == here.block
    }

    #[inline]
    pub fn only_in_addresses(&self, value: Value) -> bool {
        !self.values[value].leaves_addresses
    }
}
