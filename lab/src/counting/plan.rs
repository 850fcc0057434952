//! Which segments need a counter.
//!
//! Segments meet at junctions, and as much flows into a junction as out of it. Calls, returns and
//! the entry all meet at one, the outside. So the counts of a spanning tree of segments follow from
//! the others, and the tree takes those that are likely to run most.

use super::{FlowGraph, FunctionCounts, Loops};

const OUTSIDE: usize = 0;

/// A counter on an edge often needs a jump too.
const EDGE_COST: f64 = 2.5;

pub struct Plan {
    /// The junction before and after each segment.
    ends: Vec<[usize; 2]>,
    /// Each segment's counter, if it has one.
    pub counters: Vec<Option<usize>>,
    pub counter_count: usize,
}

/// Union-find.
struct Sets(Vec<usize>);

impl Sets {
    fn new(count: usize) -> Sets {
        Sets((0..count).collect())
    }

    fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    /// Whether they were apart. The least member names a set.
    fn join(&mut self, [a, b]: [usize; 2]) -> bool {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b);
        a != b
    }
}

impl Plan {
    pub fn new(graph: &FlowGraph) -> Plan {
        let (before, after) = (|block| 2 * block, |block| 2 * block + 1);
        let mut junctions = Sets::new(2 * graph.blocks.len());
        for (index, block) in graph.blocks.iter().enumerate() {
            block.successors.iter().for_each(|&to| _ = junctions.join([after(index), before(to)]));
            if block.successors.is_empty() {
                junctions.join([after(index), OUTSIDE]);
            }
        }
        let mut ends = vec![[OUTSIDE; 2]; graph.segment_count()];
        for block in 0..graph.blocks.len() {
            ends[graph.segments(block).start][0] = junctions.find(before(block));
            ends[graph.segments(block).end - 1][1] = junctions.find(after(block));
        }

        let mut tree = Sets::new(2 * graph.blocks.len());
        let (mut counters, mut counter_count) = (vec![None; ends.len()], 0);
        for segment in by_falling_cost(graph).into_iter().flat_map(|block| graph.segments(block)) {
            // The entry always counts, so that it is right even if a signal ends the function.
            if segment == 0 || !tree.join(ends[segment]) {
                counters[segment] = Some(counter_count);
                counter_count += 1;
            }
        }
        Plan { ends, counters, counter_count }
    }

    /// Takes the tree apart from its leaves, where only one count is unknown.
    pub fn solve(&self, graph: FlowGraph, values: &[u64]) -> FunctionCounts {
        #[derive(Clone, Default)]
        struct Junction {
            /// What is known to flow in, minus what is known to flow out.
            surplus: i128,
            unknown: usize,
            /// The exclusive or of the unknown segments, which names the last one.
            segments: usize,
        }
        let mut junctions = vec![Junction::default(); 2 * graph.blocks.len()];
        let mut segments = vec![0; self.ends.len()];
        for (segment, &ends) in self.ends.iter().enumerate() {
            segments[segment] = self.counters[segment].map_or(0, |counter| values[counter]);
            for (end, sign) in ends.into_iter().zip([-1, 1]) {
                junctions[end].surplus += sign * i128::from(segments[segment]);
                if self.counters[segment].is_none() {
                    junctions[end].unknown += 1;
                    junctions[end].segments ^= segment;
                }
            }
        }
        for start in 0..junctions.len() {
            let mut leaf = start;
            while leaf != OUTSIDE && junctions[leaf].unknown == 1 {
                let Junction { surplus, segments: segment, .. } =
                    std::mem::take(&mut junctions[leaf]);
                let [from, to] = self.ends[segment];
                // It can be negative where a thread stopped for good within a segment.
                segments[segment] =
                    u64::try_from(if from == leaf { surplus } else { -surplus }).unwrap_or(0);
                leaf = if from == leaf { to } else { from };
                junctions[leaf].surplus += surplus;
                junctions[leaf].unknown -= 1;
                junctions[leaf].segments ^= segment;
            }
        }
        FunctionCounts { graph, segments }
    }
}

/// The blocks, by a guess at what a counter in each would cost.
fn by_falling_cost(graph: &FlowGraph) -> Vec<usize> {
    let loops = Loops::new(graph);
    let depths: Vec<usize> =
        (0..graph.blocks.len()).map(|block| loops.around(block).count()).collect();
    // The chance that a turn of its loop reaches the block.
    let mut chances = vec![0.0; graph.blocks.len()];
    for &block in &loops.order {
        if block == 0 || loops.innermost[block] == Some(block) {
            chances[block] = 1.0;
        }
        let successors = &graph.blocks[block].successors;
        let is_usual = |to: usize| depths[to] >= depths[block] && !graph.blocks[to].is_cold;
        let share =
            chances[block] / successors.iter().filter(|&&to| is_usual(to)).count().max(1) as f64;
        for &to in successors.iter().filter(|&&to| loops.positions[to] > loops.positions[block]) {
            chances[to] = f64::min(chances[to] + share, 1.0);
        }
    }
    let mut blocks: Vec<usize> = (0..graph.blocks.len()).collect();
    blocks.sort_by_key(|&index| {
        let block = &graph.blocks[index];
        let cost = chances[index] * if block.origin.is_none() { EDGE_COST } else { 1.0 };
        std::cmp::Reverse((!block.is_cold, depths[index], cost.to_bits()))
    });
    blocks
}
