//! How often each item of a listing ran.

use iced_x86::FlowControl;
use tdcc_backend::listing::{Item, Listing, Marker};
use tdcc_backend::output;
use tdcc_ir::Line;
use tdcc_tables::InstructionId;

use super::Figures;
use crate::counting::FunctionCounts;

/// An item that is code, or a label.
pub struct Step {
    /// Its index in the listing.
    pub item: usize,
    /// The machine block that it stands in.
    pub block: usize,
    pub count: u64,
    /// How many instructions it is.
    pub length: u64,
    /// How often it went elsewhere than to the next item.
    pub taken: u64,
    /// What the selector chose, unless a later step added the instruction.
    pub record: Option<InstructionId>,
    pub line: Line,
}

impl Step {
    pub fn instructions(&self) -> u64 {
        self.count * self.length
    }
}

pub struct Executed {
    pub steps: Vec<Step>,
    /// All but the cycles.
    pub figures: Figures,
    pub runs_assembly: bool,
}

impl Executed {
    /// The listing must have markers.
    pub fn new(listing: &Listing, counts: &FunctionCounts) -> Executed {
        let (encoded, offsets) = output::encode_with_offsets(listing);
        let mut figures = Figures { bytes: encoded.code().len() as u64, ..Figures::default() };
        let (mut steps, mut runs_assembly) = (Vec::<Step>::new(), false);
        if !counts.ran() {
            return Executed { steps, figures, runs_assembly };
        }

        let frequencies = add_up(&listing.frequencies, &counts.segments);
        let (mut block, mut line) = (0, Line::default());
        let (mut count, mut record) = (counts.entries(0), None);
        for (index, item) in listing.items.iter().enumerate() {
            let mut length = 1;
            let mut flow = FlowControl::Next;
            match *item {
                Item::Marker(marker) => {
                    match marker {
                        Marker::Block(next) => (block, record) = (next, None),
                        Marker::CopiedBlock(_) | Marker::AfterCall => {}
                        Marker::Runs(entry) => count = frequencies[entry],
                        Marker::NotTaken(entry) => {
                            count = frequencies[entry];
                            if let Some(branch) = steps.last_mut() {
                                branch.taken = branch.count.saturating_sub(count);
                            }
                        }
                        Marker::Record(id) => record = Some(id),
                        Marker::Spill => figures.spills += count,
                        Marker::Reload => figures.reloads += count,
                        Marker::Move => figures.moves += count,
                    }
                    continue;
                }
                Item::Line(next) => {
                    line = next;
                    continue;
                }
                Item::Real(ref instruction, _) => flow = instruction.flow_control(),
                Item::Jump(code, _) => flow = code.flow_control(),
                Item::Custom(_) => {}
                Item::Align(_) => {
                    length = output::nop_count(offsets[index + 1] - offsets[index]).into()
                }
                Item::Raw(ref raw) => length = decoded_length(&raw.bytes),
                Item::Asm(ref assembly) => {
                    length = statement_count(&assembly.text);
                    runs_assembly |= count * length > 0;
                }
                _ => continue,
            }
            let leaves = matches!(
                flow,
                FlowControl::UnconditionalBranch
                    | FlowControl::IndirectBranch
                    | FlowControl::Return
            );
            let is_call = matches!(flow, FlowControl::Call | FlowControl::IndirectCall);
            let taken = if leaves || is_call { count } else { 0 };
            if length > 0 {
                steps.push(Step {
                    item: index,
                    block,
                    count,
                    length,
                    taken,
                    record: record.take(),
                    line,
                });
            }
            figures.instructions += count * length;
            if leaves || flow == FlowControl::Exception {
                count = 0;
            }
        }
        Executed { steps, figures, runs_assembly }
    }
}

/// The value of each entry of [`Listing::frequencies`]. Only a loop that nothing leaves has a cycle.
fn add_up(entries: &[Vec<usize>], segments: &[u64]) -> Vec<u64> {
    let mut sums = segments.to_vec();
    sums.resize(entries.len(), 0);
    let mut is_seen = vec![false; entries.len()];
    // An entry is met twice: to visit its parts, and then to add them.
    let mut pending: Vec<(usize, bool)> = (0..entries.len()).map(|entry| (entry, false)).collect();
    while let Some((entry, is_ready)) = pending.pop() {
        if is_ready {
            sums[entry] += entries[entry].iter().map(|&part| sums[part]).sum::<u64>();
        } else if !std::mem::replace(&mut is_seen[entry], true) {
            pending.push((entry, true));
            pending.extend(entries[entry].iter().map(|&part| (part, false)));
        }
    }
    sums
}

fn decoded_length(bytes: &[u8]) -> u64 {
    iced_x86::Decoder::new(64, bytes, 0).into_iter().count() as u64
}

/// The statements of assembly text that are neither labels, directives nor comments.
fn statement_count(text: &str) -> u64 {
    let statements =
        text.lines().flat_map(|line| line.split('#').next().unwrap_or(line).split(';'));
    let is_instruction = |statement: &&str| {
        let first = statement.split_whitespace().find(|word| !word.ends_with(':'));
        first.is_some_and(|word| !word.starts_with('.')) && statement.trim() != "lock"
    };
    statements.filter(is_instruction).count() as u64
}
