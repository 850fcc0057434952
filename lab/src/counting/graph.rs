//! A function's machine blocks, and the count of each segment.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tdcc_backend::FlowBlock;
use tdcc_ir::Block;

/// The blocks in layout order. No edge is critical, so their counts also give those of the edges.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<FlowBlock>", into = "Vec<FlowBlock>")]
pub struct FlowGraph {
    pub blocks: Vec<FlowBlock>,
    /// One past each block's last segment.
    ends: Vec<usize>,
    /// The machine block of each block of the IR.
    by_origin: Vec<Option<usize>>,
}

impl From<Vec<FlowBlock>> for FlowGraph {
    fn from(blocks: Vec<FlowBlock>) -> FlowGraph {
        let (mut ends, mut by_origin) = (Vec::new(), Vec::new());
        for (index, block) in blocks.iter().enumerate() {
            ends.push(ends.last().unwrap_or(&0) + block.calls + 1);
            if let Some(origin) = block.origin {
                by_origin.resize(by_origin.len().max(origin + 1), None);
                by_origin[origin] = Some(index);
            }
        }
        FlowGraph { blocks, ends, by_origin }
    }
}

impl From<FlowGraph> for Vec<FlowBlock> {
    fn from(graph: FlowGraph) -> Vec<FlowBlock> {
        graph.blocks
    }
}

impl FlowGraph {
    pub fn segments(&self, block: usize) -> Range<usize> {
        self.ends[block] - self.blocks[block].calls - 1..self.ends[block]
    }

    pub fn segment_count(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    fn block_of(&self, origin: usize) -> Option<usize> {
        *self.by_origin.get(origin)?
    }
}

/// How often each part of a function ran.
#[derive(Clone, Default)]
pub struct FunctionCounts {
    pub(crate) graph: FlowGraph,
    pub(crate) segments: Vec<u64>,
}

impl FunctionCounts {
    /// How often a block of the IR was entered.
    pub fn block(&self, block: Block) -> u64 {
        self.graph.block_of(block.as_u32() as usize).map_or(0, |block| self.entries(block))
    }

    pub fn ran(&self) -> bool {
        self.segments.iter().any(|&count| count > 0)
    }

    pub(crate) fn entries(&self, block: usize) -> u64 {
        self.segments[self.graph.segments(block).start]
    }

    pub(crate) fn exits(&self, block: usize) -> u64 {
        self.segments[self.graph.segments(block).end - 1]
    }

    /// How often a block went on to each of its successors.
    pub(crate) fn edges(&self, block: usize) -> impl Iterator<Item = (usize, u64)> {
        let successors = &self.graph.blocks[block].successors;
        let count =
            move |to| if successors.len() == 1 { self.exits(block) } else { self.entries(to) };
        successors.iter().map(move |&to| (to, count(to)))
    }

    /// The counts of other code for the same IR blocks, in which some branches may have become
    /// jumps or returns. None if it differs by more than that.
    pub(crate) fn carried_to(&self, graph: FlowGraph) -> Option<FunctionCounts> {
        if !self.ran() {
            return Some(FunctionCounts { segments: vec![0; graph.segment_count()], graph });
        }
        if graph == self.graph {
            return Some(self.clone());
        }
        let old_block = |block: &FlowBlock| self.graph.block_of(block.origin?);
        let mut entries = vec![0; graph.blocks.len()];
        entries[0] = self.entries(0);
        for (index, block) in graph.blocks.iter().enumerate() {
            match (old_block(block), &block.successors[..]) {
                // An edge's block comes after the block that the edge leaves.
                (None, &[to]) if block.origin.is_none() => entries[to] += entries[index],
                (Some(_), []) => {}
                (Some(old), &[to]) => entries[to] += self.exits(old),
                (Some(old), successors)
                    if successors.len() == self.graph.blocks[old].successors.len() =>
                {
                    successors
                        .iter()
                        .zip(self.edges(old))
                        .for_each(|(&to, edge)| entries[to] += edge.1)
                }
                _ => return None,
            }
        }
        let mut segments = Vec::with_capacity(graph.segment_count());
        for (block, entries) in graph.blocks.iter().zip(entries) {
            segments.push(entries);
            match old_block(block).filter(|&old| self.graph.blocks[old].calls == block.calls) {
                Some(old) => {
                    let after_calls = &self.segments[self.graph.segments(old)][1..];
                    segments.extend(
                        after_calls
                            .iter()
                            .map(|&count| (count + entries).saturating_sub(self.entries(old))),
                    )
                }
                None => segments.extend(std::iter::repeat_n(entries, block.calls)),
            }
        }
        Some(FunctionCounts { graph, segments })
    }
}
