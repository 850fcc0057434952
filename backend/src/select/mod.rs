//! Instruction selection: covers the IR with the target's patterns.
//!
//! It walks backwards, from uses to definitions. A value is computed only once some instruction
//! has asked for it in a register, so what a pattern folds into its user simply never appears.

mod address;
mod asm;
mod calls;
mod constants;
mod exits;
mod finish;
mod flow;
mod instantiate;
mod isolate;
mod matcher;
mod pressure;
mod usage;

use cranelift_entity::SecondaryMap;
use regalloc2::{RegClass, VReg};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdcc_tables::{Bank, TypeSet};

use crate::Machine;
use crate::error::Error;
use crate::legalize::Legal;
use crate::machine::register_class;
use crate::options::Options;
use crate::selected::{FrameNeeds, Selected};
pub(crate) use asm::HIGH_HALF;
use flow::Flow;
pub(crate) use pressure::Pressure;
use pressure::Survey;
use tdcc_ir::{Block, Effect, Function, Line, Module, Op, Slot, Type, Value};
use usage::{Place, Usage};

/// A register for each result of a node that has been asked for, by the result's number.
type Results = SmallVec<[Option<VReg>; 4]>;

struct Selector<'a> {
    machine: &'a Machine,
    options: Options,
    module: &'a Module,
    function: &'a Function,
    usage: Usage,
    out: Selected,
    /// Where the instructions being chosen will stand.
    here: Place,
    line: Line,
    /// The register of each value that has been asked for.
    registers: SecondaryMap<Value, VReg>,
    /// For each virtual register, another that it turned out to be, or itself.
    aliases: Vec<VReg>,
    /// The registers asked for the further results of the node that is selected next, by number.
    further_results: Results,
    pool_indexes: FxHashMap<SmallVec<[u8; 16]>, u32>,
    stack_temp: Option<Slot>,
    constants: constants::Constants,
}

/// Selects a function's instructions. Without a `layout`, blocks stay close to the source's order.
pub(crate) fn select(
    machine: &Machine,
    options: Options,
    module: &Module,
    legal: &Legal,
    layout: Option<(Vec<Block>, usize)>,
) -> Result<Selected, Error> {
    let function = &legal.function;
    let order = function.reverse_postorder();
    let usage = Usage::of(function, &order);
    let (layout, warm) =
        layout.as_ref().map_or((&order, order.len()), |(layout, warm)| (layout, *warm));
    let (flow, blocks) = Flow::new(function, layout, warm);
    let frame = FrameNeeds {
        slots: function.slots.keys().map(|_| None).collect(),
        incoming: legal.incoming,
        outgoing: legal.outgoing,
        has_calls: false,
        is_stub: false,
        moves_stack_pointer: usage.moves_stack_pointer,
        frame_pointer: function.attributes.frame_pointer
            || usage.moves_stack_pointer
            || usage.reads_frame_pointer,
    };
    let out = Selected {
        symbol: function.symbol,
        name: module.symbols[function.symbol].name.clone(),
        line: function.line,
        attributes: function.attributes,
        marks_branch_targets: module.cf_protection.branches,
        blocks,
        insts: Vec::with_capacity(usage.node_count + 2 * order.len()),
        operands: Vec::with_capacity(2 * usage.node_count),
        vreg_count: 0,
        frame,
        pool: Vec::new(),
        jump_tables: Vec::new(),
        goto_targets: Vec::new(),
        special_calls: Vec::new(),
        asms: Vec::new(),
        types: TypeSet::default(),
        fixed: Default::default(),
        pressure: Pressure::default(),
    };
    let mut registers = SecondaryMap::with_default(VReg::invalid());
    registers.resize(function.nodes.len());
    let mut selector = Selector {
        machine,
        options,
        module,
        function,
        usage,
        out,
        here: Place::default(),
        line: function.line,
        registers,
        aliases: Vec::new(),
        further_results: Results::new(),
        pool_indexes: FxHashMap::default(),
        stack_temp: None,
        constants: Vec::new(),
    };
    for &block in order.iter().rev() {
        selector.block(&flow, block)?;
    }
    let constants = std::mem::take(&mut selector.constants);
    let mut selected = selector.finish();
    let is_in_vectors = |ty: Type| ty != Type::Void && Bank::of(ty) == Bank::Vector;
    if function.attributes.no_vector_registers && selected.types.iter().any(is_in_vectors) {
        return Err(selected.error(
            "its target has no SSE, so it cannot use floats or vectors, nor have a `va_start`",
        ));
    }
    let Survey { pressure, peaks, keep_apart } =
        pressure::survey(&selected, options.optimize || !selected.frame.has_calls);
    selected.pressure = pressure;
    if !constants.is_empty() {
        constants::share(machine, options, &mut selected, &constants, &peaks);
    }
    if let Some(keep_apart) = keep_apart {
        isolate::fixed_operands(&mut selected, &keep_apart);
    }
    Ok(selected)
}

impl Selector<'_> {
    fn block(&mut self, flow: &Flow, block: Block) -> Result<(), Error> {
        let data = &self.function.blocks[block];
        let id = flow.block(block);
        self.here = self.usage.end_of(block);
        self.line = data.end.line;
        self.edge_blocks(flow, block)?;

        // Each group of instructions is reversed when made, and then the whole block is.
        let start = self.out.insts.len();
        let mut body = data.body.as_slice();
        match self.tail_call(block) {
            Some(call) => {
                self.line = self.function.nodes[call].line;
                self.call(call, true)?;
                body = &body[..body.len() - 1];
            }
            None => self.exit(flow, block)?,
        }
        self.out.insts[start..].reverse();
        for &value in body.iter().rev() {
            let node = &self.function.nodes[value];
            // An x87 operation may have to take its operand off that stack.
            if self.is_wanted(value)
                || !self.further_results.is_empty() && !matches!(node.op, Op::Result(_))
                || node.effect() == Effect::Writes
                || node.op.f80_operands().is_some()
            {
                let group = self.out.insts.len();
                (self.here, self.line) = (self.usage.place(value), node.line);
                self.node(value)?;
                self.out.insts[group..].reverse();
            }
        }
        if block == Block::ENTRY {
            self.line = self.function.line;
            self.entry();
        } else {
            self.out.blocks[id.index()].params =
                data.params.iter().map(|&param| self.own_register(param)).collect();
        }
        self.out.insts[start..].reverse();
        self.out.blocks[id.index()].insts = start as u32..self.out.insts.len() as u32;
        Ok(())
    }

    fn node(&mut self, value: Value) -> Result<(), Error> {
        match self.function.op(value) {
            Op::Call(_) => self.call(value, false)?,
            Op::Asm(asm) => self.inline_asm(value, asm)?,
            Op::Result(index) => {
                let count = self.further_results.len().max(usize::from(index) + 1);
                self.further_results.resize(count, None);
                self.further_results[usize::from(index)] = Some(self.registers[value]);
            }
            Op::TableAddress(table) => self.table_address(value, table),
            Op::ThreadLocal(symbol) => self.thread_local(value, symbol),
            _ => {
                let results = self.wanted_results(value);
                self.compute(value, &results)?
            }
        }
        Ok(())
    }

    /// The registers of the node that is being selected. Those that nothing reads may be missing.
    #[inline]
    fn wanted_results(&mut self, node: Value) -> Results {
        let first = self.is_wanted(node).then(|| self.registers[node]);
        if self.further_results.is_empty() {
            return Results::from_buf_and_len([first, None, None, None], 1);
        }
        let mut results = std::mem::take(&mut self.further_results);
        results[0] = first;
        results
    }

    #[inline]
    fn is_wanted(&self, value: Value) -> bool {
        self.registers[value] != VReg::invalid()
    }

    /// Whether nothing after this place needs a value of this block. Later code is selected first.
    #[inline]
    fn is_last_use(&self, value: Value) -> bool {
        !self.is_wanted(value) && self.usage.place(value).block == self.here.block
    }

    /// Asks for a value in a register. A constant is made on the spot.
    #[inline]
    fn register(&mut self, value: Value) -> Result<VReg, Error> {
        if self.function.op(value).is_constant() {
            let start = self.out.insts.len();
            let register = self.materialize(value)?;
            if self.options.optimize && self.out.insts.len() == start + 1 {
                self.constants.resize(self.aliases.len(), None);
                self.constants[register.vreg()] =
                    Some((self.function.op(value), self.function.ty(value)));
            }
            Ok(register)
        } else {
            Ok(self.own_register(value))
        }
    }

    #[inline]
    fn own_register(&mut self, value: Value) -> VReg {
        if !self.is_wanted(value) {
            self.registers[value] = self.temporary(self.function.ty(value));
        }
        self.registers[value]
    }

    #[inline]
    fn temporary(&mut self, ty: Type) -> VReg {
        self.out.types.insert(ty);
        self.new_register(register_class(ty))
    }

    #[inline]
    fn new_register(&mut self, class: RegClass) -> VReg {
        let register = VReg::new(self.aliases.len(), class);
        self.aliases.push(register);
        register
    }
}
