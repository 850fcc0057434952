//! Turns a function over physical registers into a [`Listing`]: the frame, the instructions, and
//! jumps only where control does not fall through.

mod asm;
mod calls;
mod flow;
mod frame;
mod instruction;
mod prologue;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use tdcc_ir::{Line, Symbol};

use crate::Machine;
use crate::error::Error;
use crate::listing::{AllocationCosts, Item, Label, Listing, Marker};
use crate::options::Options;
use crate::physical::{Block, Inst, Liveness, Physical, Units};
use crate::selected::{Kind, Selected};
use frame::Frame;

/// Loops start at a multiple of this.
const LOOP_ALIGN: u32 = 16;

struct ListingBuilder<'a> {
    machine: &'a Machine,
    options: Options,
    function: &'a Selected,
    code: &'a Physical<'a>,
    frame: Frame,
    /// Whether the notes for unwinders now describe the frame, and not a function's entry.
    has_frame: bool,
    /// Each block's index in the order.
    positions: SecondaryMap<Block, usize>,
    /// Worked out at the first custom instruction.
    liveness: Option<Liveness>,
    /// The function that reports an overwritten guard, and the code that calls it.
    guard_handler: Symbol,
    guard_failure: Option<Label>,
    pads: Vec<calls::Pad<'a>>,
    items: Vec<Item>,
    label_count: usize,
    line: Line,
    costs: AllocationCosts,
    /// As in the listing, and the entry for the code that comes next.
    frequencies: Vec<Vec<usize>>,
    frequency: usize,
}

pub(crate) fn emit(
    options: Options,
    guard_handler: Symbol,
    code: &Physical,
) -> Result<Listing, Error> {
    let function = code.selected;
    let mut builder = ListingBuilder {
        machine: code.machine,
        options,
        function,
        code,
        frame: Frame::new(code)?,
        has_frame: false,
        positions: code.positions(),
        liveness: None,
        guard_handler,
        guard_failure: None,
        pads: Vec::new(),
        label_count: code.blocks.len() + code.jump_tables.len() + function.pool.len(),
        items: Vec::with_capacity(function.insts.len() * 5 / 4 + code.order.len() + 16),
        line: Line::default(),
        costs: AllocationCosts::default(),
        frequencies: Vec::new(),
        frequency: 0,
    };
    builder.start_frequencies();
    builder.set_line(function.line);
    let start = (!function.special_calls.is_empty()).then(|| builder.label_here());
    builder.blocks()?;
    let call_sites = start.map(|start| builder.landing_pads(start)).unwrap_or_default();
    if let Some(label) = builder.guard_failure {
        builder.report_guard_failure(label);
    }

    let labels = |blocks: &[Block]| blocks.iter().map(|&block| block_label(block)).collect();
    let tables = (0..).zip(&code.jump_tables);
    let constants = (0..).zip(&function.pool);
    Ok(Listing {
        symbol: function.symbol,
        label_count: builder.label_count,
        jump_tables: tables
            .map(|(index, table)| (builder.table_label(index), labels(table)))
            .collect(),
        constants: constants
            .map(|(index, entry)| (builder.pool_label(index), entry.clone()))
            .collect(),
        goto_labels: labels(&code.goto_targets),
        call_sites,
        align: function.attributes.align,
        slot_offsets: builder.frame.slot_offsets,
        parts: Vec::new(),
        frequencies: builder.frequencies,
        costs: builder.costs,
        items: builder.items,
    })
}

// Labels number the blocks, then the jump tables, then the constants, and then the rest.
fn block_label(block: Block) -> Label {
    Label::new(block.index())
}

impl ListingBuilder<'_> {
    fn blocks(&mut self) -> Result<(), Error> {
        let code = self.code;
        let (jumped_to, mut marked) = (self.jump_targets(), EntitySet::new());
        marked.extend(code.goto_targets.iter().copied());
        marked.extend((!self.function.attributes.no_cf_check).then_some(Block::ENTRY));
        if code.blocks[Block::ENTRY].is_frameless {
            self.remember_entry();
        }
        for (position, &block) in code.order.iter().enumerate() {
            let data = &code.blocks[block];
            self.describe_frame(!data.is_frameless && !data.makes_frame);
            if data.is_aligned {
                self.items.push(Item::Align(LOOP_ALIGN));
            }
            if jumped_to.contains(block) {
                self.items.push(Item::Label(block_label(block)));
            }
            self.runs(Marker::Runs, self.block_frequency(block));
            if marked.contains(block) {
                self.mark_branch_target();
            }
            self.marker(Marker::Block(data.origin as usize));
            if data.makes_frame {
                self.prologue();
            }
            self.block(block, code.order.get(position + 1).copied())?;
        }
        Ok(())
    }

    fn block(&mut self, block: Block, next: Option<Block>) -> Result<(), Error> {
        let insts = &self.code.blocks[block].insts;
        let mut live_after = Vec::new();
        for (index, inst) in insts.iter().enumerate() {
            self.set_line(inst.line);
            match inst.kind {
                Kind::Leave => self.leave(inst, next.is_some()),
                Kind::Asm => self.inline_asm(inst)?,
                Kind::Call => self.call(inst),
                _ if self.machine.is_real(inst.record) => self.instruction(inst),
                _ => {
                    if live_after.is_empty() {
                        live_after = self.live_after_each(block, insts);
                    }
                    self.custom(inst, live_after[index])
                }
            }
        }
        self.exit(block, next)
    }

    fn live_after_each(&mut self, block: Block, insts: &[Inst]) -> Vec<Units> {
        let liveness = self.liveness.get_or_insert_with(|| self.code.liveness());
        let at_end = liveness.at_end(self.code, block);
        let step = |live: &mut Units, inst| Some(std::mem::replace(live, live.before(inst)));
        let mut all: Vec<Units> = insts.iter().rev().scan(at_end, step).collect();
        all.reverse();
        all
    }

    fn marker(&mut self, marker: Marker) {
        if self.options.markers {
            self.items.push(Item::Marker(marker));
        }
    }

    fn set_line(&mut self, line: Line) {
        if self.options.debug && line != self.line && line.number != 0 {
            self.line = line;
            self.items.push(Item::Line(line));
        }
    }

    fn add_label(&mut self) -> Label {
        self.label_count += 1;
        Label::new(self.label_count - 1)
    }

    fn label_here(&mut self) -> Label {
        let label = self.add_label();
        self.items.push(Item::Label(label));
        label
    }

    fn table_label(&self, table: u32) -> Label {
        Label::new(self.code.blocks.len() + table as usize)
    }

    fn pool_label(&self, entry: u32) -> Label {
        self.table_label(self.code.jump_tables.len() as u32 + entry)
    }
}
