//! Turns an allocated function into a [`Listing`]: the frame, the allocator's moves, and jumps
//! only where control does not fall through.

mod asm;
mod calls;
mod frame;
mod instruction;
mod placement;
mod prologue;

use cranelift_entity::EntityRef;
use regalloc2::{Allocation, Block, Edit, InstOrEdit};

use crate::Machine;
use crate::allocate::Allocated;
use crate::error::Error;
use crate::listing::{AllocationCosts, Item, Label, Listing, Marker};
use crate::options::Options;
use crate::selected::{Inst, Kind, Selected};
use frame::Frame;
use placement::Placement;
use tdcc_ir::{Line, Symbol};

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
    /// The function that reports an overwritten guard, and the code that calls it.
    guard_handler: Symbol,
    guard_failure: Option<Label>,
    pads: Vec<calls::Pad<'a>>,
    items: Vec<Item>,
    label_count: usize,
    line: Line,
    costs: AllocationCosts,
}

pub(crate) fn emit(
    machine: &Machine,
    options: Options,
    guard_handler: Symbol,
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
        guard_handler,
        guard_failure: None,
        pads: Vec::new(),
        label_count: function.blocks.len() + function.jump_tables.len() + function.pool.len(),
        items: Vec::with_capacity(
            function.insts.len() + allocated.output.edits.len() + function.blocks.len() + 16,
        ),
        line: Line::default(),
        costs: AllocationCosts::default(),
    };
    builder.set_line(function.line);
    let start = (!function.special_calls.is_empty()).then(|| builder.label_here());
    if !function.attributes.no_cf_check {
        builder.mark_branch_target();
    }
    builder.prologue();
    for (position, &block) in placement.order.iter().enumerate() {
        if placement.starts_loop(block) && options.optimize && !options.for_size {
            builder.items.push(Item::Align(LOOP_ALIGN));
        }
        if placement.is_jumped_to(block) {
            builder.items.push(Item::Label(builder.block_label(block)));
        }
        builder.marker(Marker::Block(block.index()));
        if placement.is_goto_target(block) {
            builder.mark_branch_target();
        }
        builder.block(block, placement.order.get(position + 1).copied())?;
    }
    let call_sites = start.map(|start| builder.landing_pads(start)).unwrap_or_default();
    if let Some(label) = builder.guard_failure {
        builder.report_guard_failure(label);
    }

    let labels =
        |blocks: &[Block]| blocks.iter().map(|&block| builder.block_label(block)).collect();
    Ok(Listing {
        symbol: function.symbol,
        label_count: builder.label_count,
        jump_tables: (0..)
            .zip(&function.jump_tables)
            .map(|(index, table)| (builder.table_label(index), labels(table)))
            .collect(),
        constants: (0..)
            .zip(&function.pool)
            .map(|(index, entry)| (builder.pool_label(index), entry.clone()))
            .collect(),
        goto_labels: labels(&function.goto_targets),
        call_sites,
        align: function.attributes.align,
        slot_offsets: builder.frame.slot_offsets,
        parts: Vec::new(),
        costs: builder.costs,
        items: builder.items,
    })
}

impl ListingBuilder<'_> {
    fn block(&mut self, block: Block, next: Option<Block>) -> Result<(), Error> {
        let Allocated { selected, output, .. } = self.allocated;
        let adapter = self.allocated.adapter(self.machine);
        for step in output.block_insts_and_edits(&adapter, block) {
            match step {
                InstOrEdit::Edit(&Edit::Move { from, to }) => self.marked_copy(from, to),
                InstOrEdit::Inst(id) => {
                    let inst = &selected.insts[id.index()];
                    self.set_line(inst.line);
                    self.marker(Marker::Selected { index: id.index(), record: inst.record });
                    match inst.kind {
                        Kind::Entry => {}
                        Kind::Copy => {
                            self.marked_copy(output.inst_allocs(id)[1], output.inst_allocs(id)[0])
                        }
                        Kind::Jump => {
                            self.jump(selected.blocks[block.index()].successors[0], next)?
                        }
                        Kind::Branch => {
                            self.branch(inst, &selected.blocks[block.index()].successors, next)?
                        }
                        Kind::Leave => self.leave(id, next.is_some()),
                        Kind::Asm => self.inline_asm(id)?,
                        Kind::Call if let Some(signature) = selected.special_call(inst) => {
                            self.special_call(id, signature)
                        }
                        Kind::Call => {
                            self.instruction(id);
                            self.marker(Marker::AfterCall);
                        }
                        Kind::Plain | Kind::Dispatch | Kind::Unreachable => self.instruction(id),
                    }
                }
            }
        }
        Ok(())
    }

    fn jump(&mut self, to: Block, next: Option<Block>) -> Result<(), Error> {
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
            return Ok(());
        }
        if is_computed_goto && target.insts.len() <= MAX_COPIED_DISPATCH && !self.options.for_size {
            self.marker(Marker::CopiedBlock(to.index()));
            return self.block(to, next);
        }
        self.push_jump(self.machine.target.roles.jump, 0, self.block_label(to));
        Ok(())
    }

    fn branch(
        &mut self,
        inst: &Inst,
        successors: &[Block],
        next: Option<Block>,
    ) -> Result<(), Error> {
        let [yes, no] = [0, 1].map(|edge| self.placement.destination(successors[edge]));
        // With neither next, the conditional jump takes the likelier way, which is the earlier block.
        let inverts = Some(yes) == next || Some(no) != next && self.placement.is_before(no, yes);
        let inverse = self.machine.target.conditions[usize::from(inst.condition)].inverse;
        let (condition, taken, other) =
            if inverts { (inverse, no, yes) } else { (inst.condition, yes, no) };
        self.push_jump(inst.record, condition, self.block_label(taken));
        self.marker(Marker::NotTaken(successors[usize::from(!inverts)].index()));
        self.jump(other, next)
    }

    fn push_jump(&mut self, record: tdcc_tables::InstructionId, condition: u8, to: Label) {
        self.items
            .push(Item::Jump(self.machine.templates(record)[usize::from(condition)].code(), to));
    }

    fn marker(&mut self, marker: Marker) {
        if self.options.markers {
            self.items.push(Item::Marker(marker));
        }
    }

    fn marked_copy(&mut self, from: Allocation, to: Allocation) {
        match (from.is_stack(), to.is_stack()) {
            _ if from == to => {}
            (true, _) => self.marker(Marker::Reload),
            (_, true) => self.marker(Marker::Spill),
            _ => self.marker(Marker::Move),
        }
        self.copy(from, to);
    }

    fn set_line(&mut self, line: Line) {
        if self.options.debug && line != self.line && line.number != 0 {
            self.line = line;
            self.items.push(Item::Line(line));
        }
    }

    // Labels number the blocks, then the jump tables, then the constants, and then the rest.

    fn add_label(&mut self) -> Label {
        self.label_count += 1;
        Label::new(self.label_count - 1)
    }

    fn label_here(&mut self) -> Label {
        let label = self.add_label();
        self.items.push(Item::Label(label));
        label
    }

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
