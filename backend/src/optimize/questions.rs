//! Answers what the program asks of the optimiser: `__builtin_constant_p` and `__builtin_object_size`.
//!
//! The answers wait until inlining is done, because the questions stand in inline wrappers. Sizes
//! come first, since the C library asks whether a comparison with one is constant.

use super::Context;
use super::analysis::{argument, direct_callee, param_places};
use super::edit::{Replacements, with_builder};
use cranelift_entity::SecondaryMap;
use tdcc_ir::{Block, Builder, Cfg, Cond, Definition, Function, Op, Type, Value};

const LOWER_BOUND: i64 = 2;
const AT_RUN_TIME: i64 = 4;
/// How many values the search for one address's object looks at.
const MAX_STEPS: u32 = 64;

/// Whether `function` holds a question.
pub fn has_any(function: &Function) -> bool {
    let mut operations = function.blocks.values().flat_map(|data| &data.body);
    operations.any(|&value| matches!(function.op(value), Op::IsConstant | Op::ObjectSize))
}

/// The answer to a question about which nothing is known.
pub(crate) fn cautious_answer(function: &mut Function, question: Value) -> Value {
    let is_upper_bound =
        function.op(question) == Op::ObjectSize && kind(function, question) & LOWER_BOUND == 0;
    function.constant(function.ty(question), -i64::from(is_upper_bound))
}

fn kind(function: &Function, question: Value) -> i64 {
    function.as_const(function.args(question)[1]).unwrap_or(0)
}

/// Replaces each `op` with what `answer` appends for it.
fn answer_each(
    function: &mut Function,
    cfg: &Cfg,
    op: Op,
    mut answer: impl FnMut(&mut Builder, Value) -> Option<Value>,
) {
    let mut answers = Replacements::default();
    with_builder(function, |builder| {
        for &block in &cfg.order {
            builder.block = block;
            for value in std::mem::take(&mut builder.function.blocks[block].body) {
                if builder.function.op(value) == op {
                    builder.line = builder.function.nodes[value].line;
                    let known = answer(builder, value);
                    let cautious = || cautious_answer(&mut builder.function, value);
                    answers.insert(value, known.unwrap_or_else(cautious));
                } else {
                    builder.function.blocks[block].body.push(value);
                }
            }
        }
    });
    answers.apply(function);
}

/// Simplification has answered those whose argument is a constant.
pub fn answer_is_constant(function: &mut Function, cfg: &Cfg) {
    answer_each(function, cfg, Op::IsConstant, |_, _| None);
}

pub fn answer_object_size(context: Context, function: &mut Function, cfg: &Cfg) {
    let places = param_places(function, &cfg.order);
    answer_each(function, cfg, Op::ObjectSize, |builder, question| {
        let (address, kind) =
            (builder.function.args(question)[0], kind(&builder.function, question));
        let is_lower = kind & LOWER_BOUND != 0;
        let mut search = Search { context, cfg, places: &places, is_lower, steps: MAX_STEPS };
        let exact = (kind & AT_RUN_TIME != 0).then(|| search.exact(builder, address)).flatten();
        let Some([size, offset]) = exact else {
            search.steps = MAX_STEPS;
            let Extent { left, .. } = search.bound(&builder.function, address)?;
            return Some(builder.constant(Type::I64, left.max(0)));
        };
        let (left, zero) = (builder.binary(Op::Sub, size, offset), builder.constant(Type::I64, 0));
        let is_inside = builder.compare(Cond::ULe, offset, size);
        Some(builder.select(is_inside, left, zero))
    });
}

/// A bound on the size of an address's object, and on the bytes from the address to its end.
#[derive(Clone, Copy)]
struct Extent {
    size: i64,
    left: i64,
}

struct Search<'a> {
    context: Context<'a>,
    cfg: &'a Cfg,
    /// The block of each parameter, and its number there.
    places: &'a SecondaryMap<Value, (Block, u32)>,
    is_lower: bool,
    steps: u32,
}

impl Search<'_> {
    /// The size of the variable that a constant address points into, and the offset in it.
    fn variable(&self, function: &Function, address: Value) -> Option<[i64; 2]> {
        let (symbol, offset) = match function.op(address) {
            Op::Slot(slot, offset) => {
                return Some([function.slots[slot].size.into(), offset.into()]);
            }
            Op::Global(symbol, offset) => (symbol, offset),
            Op::ThreadLocal(symbol) => (symbol, 0),
            _ => return None,
        };
        // The linker may choose a larger definition of a weak or a common variable.
        let data = &self.context.module.symbols[symbol];
        let Definition::Data(contents) = &data.definition else { return None };
        let is_firm = !matches!(data.linkage, tdcc_ir::Linkage::Weak | tdcc_ir::Linkage::Common);
        is_firm.then_some([contents.size as i64, offset.into()])
    }

    /// The values whose product is the size of the memory that `address` allocates.
    fn factors(&self, function: &Function, address: Value) -> Option<Vec<Value>> {
        let args = function.args(address);
        if function.op(address) == Op::Alloca {
            return Some(args.to_vec());
        }
        let (first, second) =
            self.context.module.symbols[direct_callee(function, address)?].alloc_size?;
        let factor =
            |number: u8| args.get(1 + usize::from(number)).filter(|&&it| function.ty(it).is_int());
        std::iter::once(first).chain(second).map(|number| factor(number).copied()).collect()
    }

    fn bound(&mut self, function: &Function, address: Value) -> Option<Extent> {
        self.steps = self.steps.checked_sub(1)?;
        let moved = |extent: Extent, by: i64| {
            let left = extent.left.checked_sub(by)?;
            Some(Extent { left: if left > extent.size { 0 } else { left }, ..extent })
        };
        if let Some([size, offset]) = self.variable(function, address) {
            return moved(Extent { size, left: size }, offset);
        }
        let choices: Vec<Value> = match (function.op(address), function.args(address)) {
            (Op::Add, &[base, offset]) if let Some(offset) = function.as_const(offset) => {
                let extent = self.bound(function, base)?;
                // Below a bound that is not exact, a step back may still be inside the object.
                let is_before = offset < 0 && !self.is_lower;
                let by = if is_before { offset.max(extent.left - extent.size) } else { offset };
                return moved(extent, by);
            }
            (Op::Add, &[a, b]) if !self.is_lower => {
                let Extent { size, .. } =
                    self.bound(function, a).or_else(|| self.bound(function, b))?;
                return Some(Extent { size, left: size });
            }
            (Op::Select, args) => args[1..].to_vec(),
            (Op::Param, _) => {
                let (block, index) = self.places[address];
                let arg = |&edge: &(Block, u32)| argument(function, edge, index as usize);
                self.cfg.incoming(block).iter().take(MAX_STEPS as usize).map(arg).collect()
            }
            _ => {
                let mut factors = self.factors(function, address)?.into_iter();
                let size = factors.try_fold(1i64, |size, factor| {
                    size.checked_mul(function.as_const(factor).filter(|&it| it >= 0)?)
                })?;
                return Some(Extent { size, left: size });
            }
        };
        let pick = if self.is_lower { i64::min } else { i64::max };
        let extents: Option<Vec<_>> =
            choices.into_iter().map(|it| self.bound(function, it)).collect();
        let either = |a: Extent, b: Extent| Extent {
            size: pick(a.size, b.size),
            left: pick(a.left, b.left),
        };
        extents?.into_iter().reduce(either)
    }

    /// Appends what computes the size of `address`'s object, and the offset in it.
    fn exact(&mut self, builder: &mut Builder, address: Value) -> Option<[Value; 2]> {
        self.steps = self.steps.checked_sub(1)?;
        if let Some(numbers) = self.variable(&builder.function, address) {
            return Some(numbers.map(|number| builder.constant(Type::I64, number)));
        }
        match (builder.function.op(address), builder.function.args(address)) {
            (Op::Add, &[a, b]) => [(a, b), (b, a)].into_iter().find_map(|(base, step)| {
                let [size, offset] = self.exact(builder, base)?;
                Some([size, builder.binary(Op::Add, offset, step)])
            }),
            (Op::Select, &[condition, yes, no]) => {
                let (yes, no) = (self.exact(builder, yes)?, self.exact(builder, no)?);
                Some([0, 1].map(|part| builder.select(condition, yes[part], no[part])))
            }
            _ => {
                let mut size = builder.constant(Type::I64, 1);
                for factor in self.factors(&builder.function, address)? {
                    let factor = builder.resize(factor, Type::I64, false);
                    size = builder.binary(Op::Mul, size, factor);
                }
                Some([size, builder.constant(Type::I64, 0)])
            }
        }
    }
}
