//! Turns a switch into jump tables where its cases are dense, and a binary search between them.

use tdcc_ir::{Builder, Cond, Edge, Exit, Op, Type, Value};

/// Fewer ranges than this are tested one by one.
const MIN_TABLE: usize = 4;
/// A table may have this many entries for each range that it serves.
const ENTRIES_PER_RANGE: u64 = 12;

/// Neighbouring cases that take the same edge.
struct Range<'a> {
    low: i64,
    high: i64,
    edge: &'a Edge,
}

struct Lowering<'a> {
    b: &'a mut Builder,
    value: Value,
    default: &'a Edge,
    /// The default leads nowhere, so the value is known to be one of the cases.
    exhaustive: bool,
}

/// Replaces the switch that ends the builder's block.
pub(super) fn lower(b: &mut Builder) {
    let end = std::mem::take(&mut b.function.blocks[b.block].end);
    let Exit::Switch(cases) = &end.exit else { unreachable!("the caller saw a switch") };
    let default = &end.edges[0];
    let mut ranges: Vec<Range<'_>> = cases
        .iter()
        .zip(&end.edges[1..])
        .map(|(&case, edge)| Range { low: case, high: case, edge })
        .collect();
    ranges.retain(|range| range.edge != default);
    ranges.sort_unstable_by_key(|range| range.low);
    ranges.dedup_by(|next, range| {
        let joins = next.edge == range.edge && next.low - 1 == range.high;
        range.high += i64::from(joins);
        joins
    });

    b.line = end.line;
    let value = end.args[0];
    let fallback = &b.function.blocks[default.block];
    let exhaustive = default.block != b.block
        && fallback.body.is_empty()
        && fallback.end.exit == Exit::Unreachable;
    Lowering { b, value, default, exhaustive }.search(&ranges);
}

impl Lowering<'_> {
    fn search(&mut self, ranges: &[Range<'_>]) {
        if ranges.len() < MIN_TABLE {
            return self.test_each(ranges);
        }
        let (low, high) = (ranges[0].low, ranges[ranges.len() - 1].high);
        if high.abs_diff(low) < ENTRIES_PER_RANGE * ranges.len() as u64 {
            return self.table(ranges, low, high);
        }
        // Cutting at a wide gap keeps dense runs whole; cutting near the middle keeps the search short.
        let (count, margin) = (ranges.len(), ranges.len().div_ceil(8));
        let gap = |at: usize| ranges[at].low.abs_diff(ranges[at - 1].high).ilog2();
        let cut = (margin..=count - margin)
            .max_by_key(|&at| (gap(at), at.min(count - at)))
            .unwrap_or(count / 2);
        let below = self.b.compare_const(Cond::Lt, self.value, ranges[cut].low);
        let halves = [(self.b.add_block(), &ranges[..cut]), (self.b.add_block(), &ranges[cut..])];
        self.b.branch(below, halves[0].0, halves[1].0);
        for (block, half) in halves {
            self.b.block = block;
            self.search(half);
        }
    }

    fn test_each(&mut self, ranges: &[Range<'_>]) {
        for range in ranges {
            let hit = if range.low == range.high {
                self.b.compare_const(Cond::Eq, self.value, range.low)
            } else {
                let index = self.distance_from(range.low);
                self.b.compare_const(Cond::ULe, index, range.high.wrapping_sub(range.low))
            };
            self.branch_or_go_on(hit, range.edge);
        }
        self.b.jump(self.default.clone());
    }

    fn table(&mut self, ranges: &[Range<'_>], low: i64, high: i64) {
        // A few spare entries cost less than a subtraction.
        let low = if (0..=4).contains(&low) { 0 } else { low };
        let index = self.distance_from(low);
        if !self.exhaustive {
            let outside = self.b.compare_const(Cond::UGt, index, high - low);
            self.branch_or_go_on(outside, self.default);
        }
        let mut edges = vec![self.default.clone(); (high - low) as usize + 1];
        for range in ranges {
            edges[(range.low - low) as usize..=(range.high - low) as usize]
                .fill(range.edge.clone());
        }
        let index = self.b.resize(index, Type::I64, false);
        self.b.end(Exit::Table, &[index], edges);
    }

    fn distance_from(&mut self, low: i64) -> Value {
        if low == 0 {
            self.value
        } else {
            self.b.binary_const(Op::Add, self.value, low.wrapping_neg())
        }
    }

    fn branch_or_go_on(&mut self, condition: Value, edge: &Edge) {
        let next = self.b.add_block();
        self.b.branch(condition, edge.clone(), next);
        self.b.block = next;
    }
}
