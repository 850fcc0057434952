//! Makes an object whose code is the usual code plus counters.

use iced_x86::{Code, Instruction, MemoryOperand, Register};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tdcc_backend::listing::{Item, Listing, Marker, Reference, ReferenceKind, Referent};
use tdcc_backend::{Backend, Format, Output};
use tdcc_ir::{Data, Definition, Linkage, Module, Op, Symbol, SymbolKind, Visibility};
use tdcc_runtime::counts::{self, HEADER_BYTES, Record};

use super::FlowGraph;
use super::plan::Plan;
use crate::Result;

pub struct Instrumented {
    pub output: Output,
    /// Names the unit in count files.
    pub id: u64,
    /// One for each of the module's functions. It is empty for one that gets no code.
    pub graphs: Vec<FlowGraph>,
}

/// The symbols that counting code names.
struct Symbols {
    counters: Symbol,
    thread_flag: Symbol,
    start_thread: Symbol,
}

/// Compiles an optimised module. The object also holds the text that `describe` gives.
pub fn instrument(
    backend: &Backend,
    mut module: Module,
    format: Format,
    describe: impl FnOnce(&[FlowGraph]) -> Vec<u8>,
) -> Result<Instrumented> {
    let mut backend = backend.clone();
    (backend.options.markers, backend.options.keeps_blocks) = (true, true);
    let entry_points = entry_points(&module);
    let all: Vec<Symbol> = module.functions.iter().map(|function| function.symbol).collect();
    for &symbol in &all {
        module.symbols[symbol].section.get_or_insert_with(|| counts::CODE_SECTION.into());
    }
    let (mut unit, functions) = backend.unit(module, format)?;
    let functions = unit.select_each(functions, |mut selected| {
        let graph = FlowGraph::from(selected.flow_blocks());
        let plan = Plan::new(&graph);
        let has_counter = |block: &usize| plan.counters[graph.segments(*block).start].is_some();
        (0..graph.blocks.len()).filter(has_counter).for_each(|block| selected.keep_block(block));
        Ok((selected, graph, plan))
    })?;

    let mut compiled = functions.iter().peekable();
    let graph = |symbol| compiled.next_if(|it| it.0.symbol() == symbol).map(|it| it.1.clone());
    let graphs: Vec<FlowGraph> =
        all.into_iter().map(graph).map(Option::unwrap_or_default).collect();
    let (mut firsts, mut counter_count) = (Vec::new(), 0);
    for (_, _, plan) in &functions {
        firsts.push(counter_count);
        counter_count += plan.counter_count;
    }
    let mut description = describe(&graphs);
    description.resize(description.len().next_multiple_of(8), b' ');
    let id = super::files::unit_id(&description);
    let module = &mut unit.module;
    define(module, counts::UNIT_SECTION, Record { kind: counts::UNIT, id, body: &description });
    let zeros = Record { kind: counts::COUNTERS, id, body: &vec![0; 8 * counter_count] };
    let symbols = Symbols {
        counters: define(module, counts::COUNTER_SECTION, zeros),
        thread_flag: declare(module, counts::THREAD_FLAG, SymbolKind::ThreadLocal),
        start_thread: declare(module, counts::START_THREAD, SymbolKind::Function),
    };

    let writer = unit.writer();
    let pieces =
        functions.par_iter().with_max_len(1).zip(firsts).map(|((selected, graph, plan), first)| {
            let mut listing = unit.listing(selected, &backend.order)?;
            symbols.add_counters(&mut listing, graph, plan, first);
            if entry_points.contains(&listing.symbol) {
                symbols.check_thread(&mut listing);
            }
            Ok(writer.function(&listing))
        });
    let pieces: Vec<Result<_>> = pieces.collect();
    let output = writer.file(pieces.into_iter().collect::<Result<_>>()?);
    Ok(Instrumented { output, id, graphs })
}

fn define(module: &mut Module, section: &str, record: Record) -> Symbol {
    let bytes = [record.header().as_flattened(), record.body].concat();
    let data =
        Data { size: bytes.len() as u64, align: 8, bytes, constant: true, ..Data::default() };
    let symbol =
        module.define_local(&format!(".L{section}"), SymbolKind::Data, Definition::Data(data));
    module.symbols[symbol].section = Some(section.into());
    module.symbols[symbol].retain = true;
    symbol
}

fn declare(module: &mut Module, name: &str, kind: SymbolKind) -> Symbol {
    let symbol = module.declare(name, kind);
    module.symbols[symbol].visibility = Visibility::Hidden;
    symbol
}

/// The symbols at which a thread can come into this unit's code.
fn entry_points(module: &Module) -> FxHashSet<Symbol> {
    let hooks = module.constructors.iter().chain(&module.destructors);
    let mut found: FxHashSet<Symbol> = hooks.map(|hook| hook.function).collect();
    for (symbol, about) in &module.symbols {
        found.extend((about.linkage != Linkage::Local || about.keep).then_some(symbol));
        about.definition.for_each_symbol(|named| _ = found.insert(named));
    }
    for function in &module.functions {
        for block in function.blocks.values() {
            let arguments = block.body.iter().flat_map(|&value| {
                &function.args(value)[usize::from(matches!(function.op(value), Op::Call(_)))..]
            });
            for value in arguments.copied().chain(block.end.uses()) {
                if let Op::Global(symbol, _) = function.op(value) {
                    found.insert(symbol);
                }
            }
        }
    }
    found
}

fn referring(instruction: Instruction, to: Symbol, addend: usize, kind: ReferenceKind) -> Item {
    let reference = Reference { to: Referent::Symbol(to), addend: addend as i32, kind };
    Item::Real(instruction, Some(reference))
}

impl Symbols {
    /// No flags are live where a segment starts, so `inc` may change them.
    fn add_counters(&self, listing: &mut Listing, graph: &FlowGraph, plan: &Plan, first: usize) {
        let counter =
            MemoryOperand::with_base_displ_size_bcst_seg(Register::EIP, 0, 4, false, Register::GS);
        let increment = Instruction::with1(Code::Inc_rm64, counter).expect("inc takes memory");
        let mut segment = 0;
        for item in &mut listing.items {
            segment = match *item {
                Item::Marker(Marker::Block(block) | Marker::CopiedBlock(block)) => {
                    graph.segments(block).start
                }
                Item::Marker(Marker::AfterCall) => segment + 1,
                _ => continue,
            };
            if let Some(counter) = plan.counters[segment] {
                let offset = HEADER_BYTES + 8 * (first + counter);
                *item = referring(increment, self.counters, offset, ReferenceKind::Relative);
            }
        }
    }

    /// Gives the thread its counters if it has none. No argument comes in `r11`.
    fn check_thread(&self, listing: &mut Listing) {
        let started = listing.add_label();
        let offset = Instruction::with2(
            Code::Mov_r64_rm64,
            Register::R11,
            MemoryOperand::with_base(Register::RIP),
        );
        let flag =
            MemoryOperand::with_base_displ_size_bcst_seg(Register::R11, 0, 0, false, Register::FS);
        let test = Instruction::with2(Code::Cmp_rm8_imm8, flag, 0);
        let call = Instruction::with_branch(Code::Call_rel32_64, 0);
        let [offset, test, call] = [offset, test, call].map(|it| it.expect("the operands fit"));
        let check = [
            referring(offset, self.thread_flag, 0, ReferenceKind::ThreadOffset),
            Item::Real(test, None),
            Item::Jump(Code::Jne_rel32_64, started),
            referring(call, self.start_thread, 0, ReferenceKind::Call),
            Item::Label(started),
        ];
        let is_landing = |item: &Item| match item {
            Item::Real(instruction, _) => instruction.code() == Code::Endbr64,
            _ => matches!(item, Item::Line(_)),
        };
        let start = listing.items.iter().take_while(|item| is_landing(item)).count();
        listing.items.splice(start..start, check);
    }
}
