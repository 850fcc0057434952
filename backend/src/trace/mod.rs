//! One function through selection, allocation and encoding, with each step's results side by side.

mod contents;

use regalloc2::{Allocation, Block, Edit, InstOrEdit};
use tdcc_ir::Line;
use tdcc_tables::{Check, Pattern, Target, Test};

use crate::allocate::{Allocated, Order};
use crate::dump::Dump;
use crate::error::CompileError;
use crate::listing::{Item, Marker};
use crate::output::{self, Printer, Syntax};
use crate::selected::{Kind, Selected};
use crate::{Machine, Unit};

/// The final code, in the order of its bytes.
pub struct Trace {
    /// The registers and then the spill slots that hold a value at some time.
    pub places: Vec<Place>,
    /// The prologue is the code of a block's start.
    pub rows: Vec<Row>,
}

/// A register or a spill slot.
#[allow(missing_docs)]
pub struct Place {
    pub name: String,
    pub is_slot: bool,
}

/// What a [`Row`] shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum RowKind {
    #[default]
    BlockStart,
    Instruction,
    Spill,
    Reload,
    Move,
}

/// A selected instruction, a move of the allocator, or the start of a block.
#[derive(Clone, Default)]
pub struct Row {
    /// Which of those.
    pub kind: RowKind,
    /// Where it came from.
    pub line: Line,
    /// Over virtual registers. Empty for what the allocator added.
    pub selected: String,
    /// The pattern that chose it, unless the selector did by itself.
    pub pattern: Option<&'static Pattern>,
    /// Over physical registers.
    pub allocated: String,
    /// Each line of assembly, with its bytes.
    pub code: Vec<(String, Vec<u8>)>,
    /// For each of the places, the live virtual register that it holds afterwards.
    pub contents: Vec<Option<usize>>,
}

/// A row, by its block and its index there.
type Position = (usize, usize);

/// Puts the rows in the order of the final code, which later steps may have changed.
#[derive(Default)]
struct Arranger {
    blocks: Vec<Vec<Row>>,
    /// How many of each block's rows have been shown.
    shown: Vec<usize>,
    block: usize,
    last: Position,
    rows: Vec<Row>,
}

impl Arranger {
    fn show_up_to(&mut self, end: usize) {
        let start = self.shown[self.block];
        self.rows.extend(self.blocks[self.block].iter().take(end).skip(start).cloned());
        self.shown[self.block] = start.max(end);
    }

    fn start_block(&mut self, block: usize) {
        if !self.rows.is_empty() {
            self.show_up_to(usize::MAX);
        }
        (self.block, self.last) = (block, (block, 0));
        self.rows.push(self.blocks[block][0].clone());
        self.shown[block] = self.shown[block].max(1);
    }

    fn add(&mut self, (block, index): Position, code: impl IntoIterator<Item = (String, Vec<u8>)>) {
        if block == self.block && index >= self.shown[block] {
            self.show_up_to(index + 1);
        } else if (block, index) != self.last {
            // This code was copied or moved here.
            let contents = self.rows.last().map(|row| row.contents.clone()).unwrap_or_default();
            self.rows.push(Row { contents, pattern: None, ..self.blocks[block][index].clone() });
        }
        self.last = (block, index);
        self.rows.last_mut().expect("a block has started").code.extend(code);
    }

    /// The row of a move of this kind that has the line of the row at `own`.
    fn move_after(&self, own: Position, kind: RowKind, is_entry: bool) -> Position {
        let (rows, has_code) = (&self.blocks[own.0], self.last.0 == own.0 && self.last.1 >= own.1);
        if !has_code && !is_entry {
            return own;
        }
        let following = (own.1 + 1..rows.len()).take_while(|&it| rows[it].selected.is_empty());
        let mut unused = following.filter(|&it| !has_code || it > self.last.1);
        unused
            .find(|&it| rows[it].kind == kind)
            .map_or(if has_code { self.last } else { own }, |it| (own.0, it))
    }
}

impl Unit<'_> {
    /// The unit must keep lines and markers.
    pub fn trace(
        &self,
        machine: &Machine,
        mut selected: Selected,
        order: &Order,
        syntax: Syntax,
    ) -> Result<Trace, CompileError> {
        // First for its errors, which need the true lines.
        self.listing(&selected, order)?;
        let allocated = self.allocate(&selected, order)?;
        let (places, contents) = contents::of(machine, &allocated);
        let dump = Dump { machine, module: &self.module, function: &selected };
        let place =
            |place: Allocation| Place { name: dump.place(&place), is_slot: place.is_stack() };
        let places = places.into_iter().map(place).collect();
        let rows = |(block, contents): (usize, &Vec<_>)| {
            block_rows(&dump, &allocated, Block::new(block), contents)
        };
        let blocks: Vec<Vec<Row>> = contents.iter().enumerate().map(rows).collect();
        let mut positions = Vec::new();
        for (block, rows) in blocks.iter().enumerate() {
            positions.extend(
                (1..rows.len()).filter(|&it| !rows[it].selected.is_empty()).map(|it| (block, it)),
            );
        }

        // Every later step keeps an instruction's line, and none depends on it. So it can be a name.
        selected.line = Line::default();
        (1..)
            .zip(&mut selected.insts)
            .for_each(|(number, inst)| inst.line = Line { file: 0, number });
        let listing = self.listing(&selected, order)?;
        let (encoded, offsets) = output::encode_with_offsets(&listing);
        let texts = Printer::new(&self.module, syntax, None).items(&listing);
        let mut arranger = Arranger { shown: vec![0; blocks.len()], blocks, ..Arranger::default() };
        let (mut own, mut is_entry, mut kind, mut waiting) = ((0, 0), false, None, Vec::new());
        for (index, (item, text)) in listing.items.iter().zip(texts).enumerate() {
            let mut bytes =
                encoded.code()[offsets[index] as usize..offsets[index + 1] as usize].to_vec();
            if let Item::Real(_, Some(_)) = item {
                clear_address(&mut bytes);
            }
            match *item {
                Item::Marker(Marker::Block(block)) => {
                    arranger.start_block(block);
                    own = (block, 0);
                    arranger.add(own, waiting.drain(..));
                }
                Item::Line(Line { number, .. }) => {
                    own = positions[number as usize - 1];
                    is_entry = selected.insts[number as usize - 1].kind == Kind::Entry;
                }
                Item::Marker(Marker::Spill) => kind = Some(RowKind::Spill),
                Item::Marker(Marker::Reload) => kind = Some(RowKind::Reload),
                Item::Marker(Marker::Move) => kind = Some(RowKind::Move),
                Item::Frame(_) | Item::SectionEntry(_) => {}
                _ if text.is_empty() => {}
                _ if arranger.rows.is_empty()
                    || matches!(item, Item::Label(_) | Item::Align(_)) =>
                {
                    waiting.push((text, bytes))
                }
                _ => {
                    let row =
                        kind.take().map_or(own, |kind| arranger.move_after(own, kind, is_entry));
                    arranger.add(row, waiting.drain(..).chain([(text, bytes)]));
                }
            }
        }
        arranger.show_up_to(usize::MAX);
        Ok(Trace { places, rows: arranger.rows })
    }
}

/// Zeroes the field of an instruction that the linker fills in.
fn clear_address(bytes: &mut [u8]) {
    let mut decoder = iced_x86::Decoder::new(64, bytes, 0);
    let instruction = decoder.decode();
    let fields = decoder.get_constant_offsets(&instruction);
    let (start, size) = match fields.has_displacement() {
        true => (fields.displacement_offset(), fields.displacement_size()),
        false => (fields.immediate_offset(), fields.immediate_size()),
    };
    bytes[start..start + size].fill(0);
}

/// The block's start, and then a row for each step but the moves that do nothing.
fn block_rows(
    dump: &Dump,
    allocated: &Allocated,
    block: Block,
    contents: &[Vec<Option<usize>>],
) -> Vec<Row> {
    let (selected, adapter) = (allocated.selected, allocated.adapter(dump.machine));
    let start = Row {
        kind: RowKind::BlockStart,
        selected: dump.heading(block, true),
        contents: contents[0].clone(),
        ..Row::default()
    };
    let mut rows = vec![start];
    let kind = |from: Allocation, to: Allocation| match (from.is_stack(), to.is_stack()) {
        _ if from == to => RowKind::Instruction,
        (true, _) => RowKind::Reload,
        (_, true) => RowKind::Spill,
        _ => RowKind::Move,
    };
    for (step, contents) in
        allocated.output.block_insts_and_edits(&adapter, block).zip(&contents[1..])
    {
        let row = Row {
            allocated: dump.allocated(allocated, block, &step),
            contents: contents.clone(),
            ..Row::default()
        };
        match step {
            InstOrEdit::Edit(&Edit::Move { from, to }) => {
                rows.extend((from != to).then(|| Row { kind: kind(from, to), ..row }))
            }
            InstOrEdit::Inst(id) => {
                let (inst, places) =
                    (&selected.insts[id.index()], allocated.output.inst_allocs(id));
                let kind = if inst.kind == Kind::Copy {
                    kind(places[1], places[0])
                } else {
                    RowKind::Instruction
                };
                rows.push(Row {
                    kind,
                    line: inst.line,
                    selected: dump.selected(block, inst),
                    pattern: inst.pattern,
                    ..row
                });
            }
        }
    }
    rows
}

/// The tree that a pattern matches, with its fragments expanded.
pub fn pattern_text(target: &Target, pattern: &Pattern) -> String {
    fn tree<'a>(target: &Target, tests: &mut impl Iterator<Item = &'a Test>) -> String {
        let Some(test) = tests.next() else { return String::new() };
        let types = || test.types.iter().map(|ty| ty.to_string()).collect::<Vec<_>>().join("|");
        let head = match test.check {
            Check::IsNode(node) => target.nodes[usize::from(node)].into(),
            Check::IsIntrinsic(id) => format!("int_{}", target.intrinsics[id as usize].name),
            Check::IsNumber(number) => number.to_string(),
            Check::InRange(..) => "imm".into(),
            Check::SameAs(_) => "same".into(),
            Check::AsAddress => "addr".into(),
            Check::AsCondition => "cond".into(),
            Check::Pooled => "constant_pool".into(),
            _ => types(),
        };
        let children: Vec<String> = (0..test.children).map(|_| tree(target, tests)).collect();
        if children.is_empty() { head } else { format!("({head} {})", children.join(", ")) }
    }
    tree(target, &mut pattern.tests.iter())
}
