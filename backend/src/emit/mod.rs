//! Turns an allocated function into a [`Listing`]: the frame, the allocator's moves, and jumps
//! only where control does not fall through.

mod frame;
mod instruction;
mod placement;

use cranelift_entity::EntityRef;
use regalloc2::{Block, Edit, InstOrEdit};

use crate::Machine;
use crate::allocate::Allocated;
use crate::error::Error;
use crate::listing::{AllocationCosts, Item, Label, Listing};
use crate::options::Options;
use crate::selected::{Inst, Kind, Selected};
use frame::Frame;
use placement::Placement;
use tdcc_ir::Line;

/// Loops start at a multiple of this.
const LOOP_ALIGN: u32 = 16;
/// A computed goto's block is copied into its predecessors if it is at most this long, so that the
/// processor predicts each jump by itself.
const MAX_COPIED_DISPATCH: usize = 20;

struct ListingBuilder<'a> {
    machine: &'a Machine,
    options: Options,
    function: &'a Selected,
    allocated: &'a Allocated<'a>,
    frame: Frame,
    placement: &'a Placement,
    /// Worked out at the first custom instruction.
    free_registers: Option<Vec<regalloc2::PRegSet>>,
    items: Vec<Item>,
    line: Line,
    costs: AllocationCosts,
}

pub(crate) fn emit(
    machine: &Machine,
    options: Options,
    allocated: &Allocated<'_>,
) -> Result<Listing, Error> {
    let function = allocated.selected;
    let placement = Placement::new(allocated);
    let mut builder = ListingBuilder {
        machine,
        options,
        function,
        allocated,
        frame: Frame::new(machine, allocated)?,
        placement: &placement,
        free_registers: None,
        items: Vec::with_capacity(
            function.insts.len() + allocated.output.edits.len() + function.blocks.len() + 16,
        ),
        line: Line::default(),
        costs: AllocationCosts::default(),
    };
    builder.set_line(function.line);
    builder.prologue();
    for (position, &block) in placement.order.iter().enumerate() {
        if placement.starts_loop(block) && options.optimize && !options.for_size {
            builder.items.push(Item::Align(LOOP_ALIGN));
        }
        if placement.is_jumped_to(block) {
            builder.items.push(Item::Label(builder.block_label(block)));
        }
        builder.block(block, placement.order.get(position + 1).copied());
    }

    let labels =
        |blocks: &[Block]| blocks.iter().map(|&block| builder.block_label(block)).collect();
    Ok(Listing {
        symbol: function.symbol,
        label_count: builder.pool_label(function.pool.len() as u32).index(),
        jump_tables: (0..)
            .zip(&function.jump_tables)
            .map(|(index, table)| (builder.table_label(index), labels(table)))
            .collect(),
        constants: (0..)
            .zip(&function.pool)
            .map(|(index, entry)| (builder.pool_label(index), entry.clone()))
            .collect(),
        goto_labels: labels(&function.goto_targets),
        costs: builder.costs,
        items: builder.items,
    })
}

impl ListingBuilder<'_> {
    fn block(&mut self, block: Block, next: Option<Block>) {
        let Allocated { selected, output, .. } = self.allocated;
        let adapter = self.allocated.adapter(self.machine);
        for step in output.block_insts_and_edits(&adapter, block) {
            match step {
                InstOrEdit::Edit(&Edit::Move { from, to }) => self.copy(from, to),
                InstOrEdit::Inst(id) => {
                    let inst = &selected.insts[id.index()];
                    self.set_line(inst.line);
                    match inst.kind {
                        Kind::Entry => {}
                        Kind::Copy => {
                            self.copy(output.inst_allocs(id)[1], output.inst_allocs(id)[0])
                        }
                        Kind::Jump => self.jump(selected.blocks[block.index()].successors[0], next),
                        Kind::Branch => {
                            self.branch(inst, &selected.blocks[block.index()].successors, next)
                        }
                        Kind::Leave => self.leave(id, next.is_some()),
                        Kind::Plain | Kind::Call | Kind::Dispatch | Kind::Unreachable => {
                            self.instruction(id)
                        }
                    }
                }
            }
        }
    }

    fn jump(&mut self, to: Block, next: Option<Block>) {
        let to = self.placement.destination(to);
        let target = &self.function.blocks[to.index()];
        let is_computed_goto = !self.function.goto_targets.is_empty()
            && target.successors.first() == self.function.goto_targets.first()
            && self
                .function
                .insts_of(target)
                .last()
                .is_some_and(|inst| inst.kind == Kind::Dispatch);
        if Some(to) == next {
            return;
        }
        if is_computed_goto && target.insts.len() <= MAX_COPIED_DISPATCH && !self.options.for_size {
            self.block(to, next);
        } else {
            self.push_jump(self.machine.target.roles.jump, 0, to);
        }
    }

    fn branch(&mut self, inst: &Inst, successors: &[Block], next: Option<Block>) {
        let [yes, no] = [0, 1].map(|edge| self.placement.destination(successors[edge]));
        // With neither next, the conditional jump takes the likelier way, which is the earlier block.
        let inverts = Some(yes) == next || Some(no) != next && self.placement.is_before(no, yes);
        let inverse = self.machine.target.conditions[usize::from(inst.condition)].inverse;
        let (condition, taken, other) =
            if inverts { (inverse, no, yes) } else { (inst.condition, yes, no) };
        self.push_jump(inst.record, condition, taken);
        self.jump(other, next);
    }

    fn push_jump(&mut self, record: tdcc_tables::InstructionId, condition: u8, to: Block) {
        self.items.push(Item::Jump(
            self.machine.templates(record)[usize::from(condition)].code(),
            self.block_label(to),
        ));
    }

    fn set_line(&mut self, line: Line) {
        if self.options.debug && line != self.line && line.number != 0 {
            self.line = line;
            self.items.push(Item::Line(line));
        }
    }

    // Labels number the blocks, then the jump tables, then the constants.

    fn block_label(&self, block: Block) -> Label {
        Label::new(self.placement.destination(block).index())
    }

    fn table_label(&self, table: u32) -> Label {
        Label::new(self.function.blocks.len() + table as usize)
    }

    fn pool_label(&self, entry: u32) -> Label {
        self.table_label(self.function.jump_tables.len() as u32 + entry)
    }
}
