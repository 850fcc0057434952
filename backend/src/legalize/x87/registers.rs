//! Gives variables x87 registers, by colouring the graph of those that are live together.
//!
//! A call empties all registers, so a variable that outlives one is stored before it and loaded
//! after it. It gets a register only if its other uses are more frequent than that.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;
use tdcc_ir::{Block, Cfg, Function, Op, Slot, Value};

use super::stack::{self, Plan};
use super::{REGISTERS, leaves_function, whole_slot};

/// With more variables than this live at once, all stay in memory.
const MAX_LIVE: usize = 64;
/// How many times a loop is taken to run, and the depth past which loops do not count.
const TURNS: i64 = 8;
const MAX_LOOP_DEPTH: u32 = 6;

/// A few variables, sorted.
type Live = Vec<Slot>;

struct Analysis<'a> {
    function: &'a mut Function,
    variables: &'a EntitySet<Slot>,
    cfg: Cfg,
    live_in: SecondaryMap<Block, Live>,
}

/// `variables` is what [`find`](super::find) gave.
pub(in crate::legalize) fn allocate(function: &mut Function, variables: &EntitySet<Slot>) {
    if variables.is_empty() {
        return;
    }
    let cfg = Cfg::new(function);
    let mut analysis = Analysis { function, variables, cfg, live_in: SecondaryMap::new() };
    if analysis.find_liveness() {
        analysis.coalesce();
        if analysis.find_liveness() {
            let plan = analysis.plan();
            stack::rewrite(analysis.function, &analysis.cfg, &plan);
        }
    }
}

impl Analysis<'_> {
    fn variable(&self, address: Value) -> Option<Slot> {
        whole_slot(self.function, address).filter(|&slot| self.variables.contains(slot))
    }

    fn written(&self, value: Value) -> Option<Slot> {
        self.function.op(value).writes_f80().then(|| self.variable(self.function.args(value)[0]))?
    }

    fn read(&self, value: Value) -> impl Iterator<Item = Slot> {
        let range = self.function.op(value).f80_operands().unwrap_or_default();
        self.function.args(value)[range].iter().filter_map(|&arg| self.variable(arg))
    }

    /// Shows each operation of a block that has an effect, from the last, with what is live after it.
    fn walk(&self, block: Block, mut visit: impl FnMut(Value, &Live)) -> Live {
        let data = &self.function.blocks[block];
        let mut live: Live =
            data.end.edges.iter().flat_map(|it| &self.live_in[it.block]).copied().collect();
        live.sort();
        live.dedup();
        for &value in data.body.iter().rev() {
            let written = self.written(value).map(|slot| live.binary_search(&slot));
            if let Some(Err(_)) = written {
                continue;
            }
            visit(value, &live);
            written.into_iter().flatten().for_each(|at| _ = live.remove(at));
            for slot in self.read(value) {
                live.binary_search(&slot).err().into_iter().for_each(|at| live.insert(at, slot));
            }
        }
        live
    }

    /// Also removes what writes a variable that nothing reads. False if too many are live.
    fn find_liveness(&mut self) -> bool {
        self.live_in.clear();
        let (mut pending, mut is_pending) =
            (self.cfg.order.clone(), SecondaryMap::with_default(true));
        while let Some(block) = pending.pop() {
            is_pending[block] = false;
            let mut most = 0;
            let live = self.walk(block, |_, live| most = most.max(live.len()));
            if most > MAX_LIVE {
                return false;
            }
            if live != self.live_in[block] {
                self.live_in[block] = live;
                let sources = self.cfg.incoming(block).iter().map(|&(from, _)| from);
                pending.extend(
                    sources.filter(|&from| !std::mem::replace(&mut is_pending[from], true)),
                );
            }
        }
        for index in 0..self.cfg.order.len() {
            let (block, mut body) = (self.cfg.order[index], Vec::new());
            self.walk(block, |value, _| body.push(value));
            body.reverse();
            self.function.blocks[block].body = body;
        }
        true
    }

    /// For each variable, those that cannot share its place.
    fn conflicts(&self) -> SecondaryMap<Slot, FxHashSet<Slot>> {
        let mut conflicts = SecondaryMap::<Slot, FxHashSet<Slot>>::new();
        for &block in &self.cfg.order {
            self.walk(block, |value, live| {
                let Some(written) = self.written(value) else { return };
                let source =
                    self.read(value).next().filter(|_| self.function.op(value) == Op::F80Copy);
                for &other in live.iter().filter(|&&it| it != written && Some(it) != source) {
                    conflicts[written].insert(other);
                    conflicts[other].insert(written);
                }
            });
        }
        conflicts
    }

    /// How often each block is taken to run. A loop spans the order from its header to its last edge.
    fn frequencies(&self) -> SecondaryMap<Block, i64> {
        let mut changes = vec![0i32; self.cfg.order.len() + 1];
        for (start, &block) in self.cfg.order.iter().enumerate() {
            let sources =
                self.cfg.incoming(block).iter().map(|&(from, _)| self.cfg.position(from) as usize);
            if let Some(end) = sources.max().filter(|&end| end >= start) {
                changes[start] += 1;
                changes[end + 1] -= 1;
            }
        }
        let (mut frequencies, mut depth) = (SecondaryMap::new(), 0);
        for (&block, change) in self.cfg.order.iter().zip(changes) {
            depth += change;
            frequencies[block] = TURNS.pow(MAX_LOOP_DEPTH.min(depth as u32));
        }
        frequencies
    }

    /// Makes one variable of the two sides of a copy where it can, for frequent copies first.
    fn coalesce(&mut self) {
        let (mut conflicts, frequencies) = (self.conflicts(), self.frequencies());
        let mut copies = Vec::new();
        for &block in &self.cfg.order {
            let body = self.function.blocks[block]
                .body
                .iter()
                .filter(|&&it| self.function.op(it) == Op::F80Copy);
            copies.extend(body.filter_map(|&it| {
                Some((-frequencies[block], [self.written(it)?, self.read(it).next()?]))
            }));
        }
        copies.sort();
        let mut merged_into = SecondaryMap::<Slot, Option<Slot>>::new();
        let leader = |merged_into: &SecondaryMap<Slot, Option<Slot>>, slot| {
            std::iter::successors(Some(slot), |&it| merged_into[it]).last().unwrap_or(slot)
        };
        let mut sizes = SecondaryMap::<Slot, u32>::with_default(1);
        for (_, sides) in copies {
            let mut sides = sides.map(|slot| leader(&merged_into, slot));
            sides.sort_by_key(|&slot| sizes[slot]);
            let [small, large] = sides;
            if small != large
                && !conflicts[small].iter().any(|&it| leader(&merged_into, it) == large)
            {
                let moved = std::mem::take(&mut conflicts[small]);
                conflicts[large].extend(moved);
                (merged_into[small], sizes[large]) = (Some(large), sizes[small] + sizes[large]);
            }
        }
        for node in self.function.nodes.values_mut() {
            if let Op::Slot(slot, _) = &mut node.op {
                *slot = leader(&merged_into, *slot);
            }
        }
        for index in 0..self.cfg.order.len() {
            let block = self.cfg.order[index];
            let is_idle = |it: Value| {
                self.function.op(it) == Op::F80Copy
                    && self.written(it).is_some_and(|to| self.read(it).eq([to]))
            };
            self.function.blocks[block].body = self.function.blocks[block]
                .body
                .iter()
                .copied()
                .filter(|&it| !is_idle(it))
                .collect();
        }
    }

    fn plan(&self) -> Plan {
        let (mut plan, frequencies) = (Plan::default(), self.frequencies());
        let mut gains = SecondaryMap::<Slot, i64>::new();
        for &block in &self.cfg.order {
            // The next operation on the x87, and those of its variables that nothing reads after it.
            let mut next: Option<(Value, Live)> = None;
            self.walk(block, |value, live| {
                let op = self.function.op(value);
                if leaves_function(op) {
                    live.iter().for_each(|&slot| gains[slot] -= 2 * frequencies[block]);
                    plan.saved.insert(value, live.clone());
                    next = None;
                } else if op.f80_operands().is_some() {
                    let written = self.written(value);
                    self.read(value)
                        .chain(written)
                        .for_each(|slot| gains[slot] += frequencies[block]);
                    let handed_on = written.zip(next.take()).and_then(|(slot, (reader, dying))| {
                        Some((
                            slot,
                            reader,
                            self.top_operand(reader, slot).filter(|_| dying.contains(&slot))?,
                        ))
                    });
                    if let Some((slot, reader, index)) = handed_on {
                        plan.leaves_on_top.insert(value);
                        plan.finds_on_top.insert(reader, index);
                        gains[slot] -= 2 * frequencies[block];
                    }
                    let dying = self
                        .read(value)
                        .filter(|&slot| Some(slot) == written || !live.contains(&slot));
                    next = Some((value, dying.collect()));
                }
            });
        }

        // One that is read before it is written would be an empty register, which raises an exception.
        let is_worth_it =
            |slot: &Slot| gains[*slot] > 0 && !self.live_in[Block::ENTRY].contains(slot);
        let mut candidates: Vec<Slot> = self.variables.iter().filter(is_worth_it).collect();
        candidates.sort_by_key(|&slot| -gains[slot]);
        let conflicts = self.conflicts();
        for slot in candidates {
            let is_free = |&register: &usize| {
                conflicts[slot].iter().all(|&it| plan.registers[it] != Some(register))
            };
            plan.registers[slot] = (0..REGISTERS).find(is_free);
        }
        plan
    }

    /// The argument of `reader` that is its only use of `slot`, if that may wait on top of the stack.
    fn top_operand(&self, reader: Value, slot: Slot) -> Option<usize> {
        let (op, args) = (self.function.op(reader), self.function.args(reader));
        let range = op.f80_operands()?;
        let mut uses = range.clone().filter(|&index| self.variable(args[index]) == Some(slot));
        let index = uses.next().filter(|_| uses.next().is_none())?;
        (index == range.start || matches!(op, Op::F80Add | Op::F80Mul)).then_some(index)
    }
}
