//! Spells each operation as a push, its work on the top of the x87 stack, and a pop.
//!
//! In the patterns of `X87.td` the address -1 stands for that top, and -2 - n for `st(n)`.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use tdcc_ir::{Block, Cfg, Exit, Function, Line, Op, Slot, Type, Value, Values};

use super::{REGISTERS, leaves_function, whole_slot};

const TOP: i64 = -1;
const FIRST_REGISTER: i64 = -2;

/// Where the variables live.
#[derive(Default)]
pub(super) struct Plan {
    pub registers: SecondaryMap<Slot, Option<usize>>,
    /// The variables that are live across each call.
    pub saved: FxHashMap<Value, Vec<Slot>>,
    /// The operations whose result only the next one reads, and for that one the argument.
    pub leaves_on_top: FxHashSet<Value>,
    pub finds_on_top: FxHashMap<Value, usize>,
}

/// A bit for each register that may be full.
type Full = u8;

struct Rewriter<'a> {
    function: &'a mut Function,
    plan: &'a Plan,
    body: Vec<Value>,
    line: Line,
}

pub(super) fn rewrite(function: &mut Function, cfg: &Cfg, plan: &Plan) {
    let full_at_start = find_full(function, cfg, plan);
    for &block in &cfg.order {
        let old = std::mem::take(&mut function.blocks[block].body);
        let groups: Vec<&[Value]> =
            old.chunk_by(|_, &next| matches!(function.op(next), Op::Result(_))).collect();
        let mut rewriter = Rewriter { function, plan, body: Vec::new(), line: Line::default() };
        let mut full = full_at_start[block];
        for group in groups {
            let (value, before) = (group[0], full);
            full = after(rewriter.function, plan, value, full);
            rewriter.line = rewriter.function.nodes[value].line;
            match rewriter.function.op(value) {
                op if leaves_function(op) => rewriter.call(group, before),
                op if op.f80_operands().is_some() => rewriter.operation(value),
                _ => rewriter.body.extend(group),
            }
        }
        if rewriter.function.blocks[block].end.exit == Exit::Return {
            rewriter.free(full);
        }
        function.blocks[block].body = rewriter.body;
    }
}

/// The registers that may be full after an operation.
fn after(function: &Function, plan: &Plan, value: Value, before: Full) -> Full {
    let bit = |slot: Slot| plan.registers[slot].map_or(0, |register| 1 << register);
    match function.op(value) {
        op if leaves_function(op) => {
            plan.saved[&value].iter().fold(0, |all, &slot| all | bit(slot))
        }
        op if op.writes_f80() && !plan.leaves_on_top.contains(&value) => {
            before | whole_slot(function, function.args(value)[0]).map_or(0, bit)
        }
        _ => before,
    }
}

fn find_full(function: &Function, cfg: &Cfg, plan: &Plan) -> SecondaryMap<Block, Full> {
    let mut at_start = SecondaryMap::<Block, Full>::new();
    let mut pending: Vec<Block> = cfg.order.iter().rev().copied().collect();
    while let Some(block) = pending.pop() {
        let data = &function.blocks[block];
        let full = data
            .body
            .iter()
            .fold(at_start[block], |full, &value| after(function, plan, value, full));
        for edge in &data.end.edges {
            if full & !at_start[edge.block] != 0 {
                at_start[edge.block] |= full;
                pending.push(edge.block);
            }
        }
    }
    at_start
}

impl Rewriter<'_> {
    fn add(&mut self, op: Op, args: &[Value]) {
        self.body.push(self.function.add_node(op, Type::Void, args, self.line));
    }

    fn number(&mut self, number: i64) -> Value {
        self.function.constant(Type::I64, number)
    }

    /// What stands for an address, while `pushed` values lie above the registers.
    fn place(&mut self, address: Value, pushed: usize) -> Value {
        match whole_slot(self.function, address).and_then(|slot| self.plan.registers[slot]) {
            Some(register) => self.number(FIRST_REGISTER - (register + pushed) as i64),
            None => address,
        }
    }

    fn free(&mut self, full: Full) {
        for register in (0..REGISTERS).filter(|register| full >> register & 1 != 0) {
            let place = self.number(FIRST_REGISTER - register as i64);
            self.add(Op::F80Free, &[place]);
        }
    }

    fn call(&mut self, group: &[Value], full: Full) {
        let (top, line) = (self.number(TOP), self.line);
        let saved =
            self.plan.saved[&group[0]].iter().filter(|&&slot| self.plan.registers[slot].is_some());
        let homes: Values = saved
            .map(|&slot| self.function.add_node(Op::Slot(slot, 0), Type::I64, &[], line))
            .collect();
        for &home in &homes {
            let register = self.place(home, 0);
            self.add(Op::F80Copy, &[top, register]);
            self.add(Op::F80Copy, &[home, top]);
        }
        self.free(full);
        self.body.extend(group);
        for &home in &homes {
            let register = self.place(home, 1);
            self.add(Op::F80Copy, &[top, home]);
            self.add(Op::F80Copy, &[register, top]);
        }
    }

    fn operation(&mut self, value: Value) {
        let (op, top) = (self.function.op(value), self.number(TOP));
        let mut args = Values::from_slice(self.function.args(value));
        let (to, mut read) = (args[0], op.f80_operands().unwrap_or_default());
        if let Some(first) = read.next() {
            match self.plan.finds_on_top.get(&value) {
                Some(&index) => args.swap(first, index),
                None => {
                    let source = self.place(args[first], 0);
                    self.add(Op::F80Copy, &[top, source]);
                }
            }
            args[first] = top;
        }
        read.for_each(|second| args[second] = self.place(args[second], 1));
        args[0] = top;
        self.function.args_mut(value).copy_from_slice(&args);
        self.body.extend((op != Op::F80Copy).then_some(value));
        if op.writes_f80() && !self.plan.leaves_on_top.contains(&value) {
            let to = self.place(to, 1);
            self.add(Op::F80Copy, &[to, top]);
        }
    }
}
