//! What happens to custom instructions in the IR: AutoSelect, constant folding and expansion.

use cranelift_entity::{EntityRef, SecondaryMap};
use rayon::prelude::*;

use super::auto_select::{Operand, Shapes, regroup};
use super::{Extension, Mode, PatternedMemory, state};
use crate::Machine;
use crate::optimize::{self, Settings};
use crate::timing::time;
use tdcc_ir::{self as ir, Block, Builder, Cfg, Effects, Function, Module, Op, Value};

/// The passes over one module.
pub struct Rewriter<'m> {
    machine: &'m Machine,
    mode: Mode,
    shapes: Shapes<'m>,
    regroups: bool,
    states: state::Symbols,
}

impl<'m> Rewriter<'m> {
    /// Prepares the meanings that AutoSelect looks for. With `regroups`, it also looks at other
    /// groupings of sums, as it must where another optimiser has changed the source's.
    pub fn new(machine: &'m Machine, module: &mut Module, mode: Mode, regroups: bool) -> Self {
        if mode == Mode::Expand {
            state::define_used(module, machine.isa());
        }
        Rewriter {
            states: state::Symbols::of(module, machine.isa()),
            machine,
            mode,
            regroups,
            shapes: Shapes::new(machine.isa().extensions(), module),
        }
    }

    /// Whether AutoSelect looks for anything. It needs code in the form that all of the optimiser gives.
    pub fn selects_automatically(&self) -> bool {
        !self.shapes.is_empty()
    }

    /// The optimiser's [`early_step`](Settings::early_step). Returns whether the function changed.
    pub fn early_step(&self, function: &mut Function) -> bool {
        self.fold(function) | self.expand(function)
    }

    /// The optimiser's [`late_step`](Settings::late_step). Returns whether the function changed.
    pub fn late_step(&self, module: &Module, settings: &Settings, function: &mut Function) -> bool {
        let has_selected = self.auto_select(module, settings, function);
        if has_selected {
            self.expand(function);
        }
        has_selected
    }

    /// All that is needed when the optimiser does not run. AutoSelect looks at a simplified copy of
    /// each function, which is kept only if it gains an instruction.
    pub fn run_alone(&self, module: &mut Module, settings: &Settings) {
        if self.shapes.is_empty() && self.mode != Mode::Expand {
            return;
        }
        let mut functions = std::mem::take(&mut module.functions);
        functions.par_iter_mut().for_each(|function| {
            if !self.shapes.is_empty() {
                let mut simplified = function.clone();
                optimize::simplify_function(module, settings, &mut simplified);
                if time("custom instructions", || {
                    self.auto_select(module, settings, &mut simplified)
                }) {
                    *function = simplified;
                }
            }
            self.expand(function);
        });
        module.functions = functions;
    }

    /// The instruction that `value` calls for, and its inputs.
    fn call(&self, function: &Function, value: Value) -> Option<(&'m Extension, Vec<Value>)> {
        let Op::Intrinsic(id, _) = function.op(value) else { return None };
        let extension = self.machine.isa().for_intrinsic(id)?;
        let (_, arguments) = extension.custom.intrinsic?;
        Some((
            extension,
            arguments.iter().map(|&it| function.args(value)[usize::from(it)]).collect(),
        ))
    }

    fn has_calls(&self, function: &Function) -> bool {
        let mut values = function.blocks.values().flat_map(|block| &block.body);
        values.any(|&value| self.call(function, value).is_some())
    }

    /// Replaces each use whose inputs are known, and that needs nothing else, with its results.
    fn fold(&self, function: &mut Function) -> bool {
        if !self.has_calls(function) {
            return false;
        }
        let mut known = SecondaryMap::<Value, Option<u128>>::new();
        let mut folded = SecondaryMap::<Value, Vec<Value>>::new();
        let mut has_changed = false;
        for block in Cfg::new(function).order {
            let mut body = std::mem::take(&mut function.blocks[block].body);
            body.retain(|&value| {
                let (op, args) = (function.op(value), function.args(value));
                let bits = |arg: Value| function.as_bits(arg).or(known[arg]);
                let results = match (op, self.call(function, value)) {
                    (Op::Result(index), _) => {
                        Vec::from_iter(folded[args[0]].get(usize::from(index)).copied())
                    }
                    (Op::Intrinsic(id, _), Some((extension, inputs)))
                        if extension.custom.is_pure() =>
                    {
                        let Some(inputs) = inputs.into_iter().map(bits).collect::<Option<Vec<_>>>()
                        else {
                            return true;
                        };
                        let results = extension.evaluate(&inputs, &mut PatternedMemory::default());
                        let types = self.machine.target.intrinsics[id.index()].results;
                        types
                            .iter()
                            .zip(results)
                            .map(|(&ty, bits)| function.constant_bits(ty, bits))
                            .collect()
                    }
                    _ if op.effects() == Effects::PURE => {
                        let args: Option<Vec<_>> =
                            args.iter().map(|&it| Some((function.ty(it), bits(it)?))).collect();
                        known[value] =
                            args.and_then(|it| ir::evaluate_bits(op, function.ty(value), &it));
                        return true;
                    }
                    _ => return true,
                };
                known[value] = results.first().and_then(|&first| function.as_bits(first));
                has_changed |= !results.is_empty();
                folded[value] = results;
                folded[value].is_empty()
            });
            function.blocks[block].body = body;
        }
        function.replace_uses(|value| *folded[value].first().unwrap_or(&value));
        has_changed
    }

    fn auto_select(&self, module: &Module, settings: &Settings, function: &mut Function) -> bool {
        if self.shapes.is_empty() {
            return false;
        }
        let mut matches = self.shapes.matches(function);
        // The optimiser leaves a branch where both sides would cost too much, but one instruction
        // does not. So look again without branches, and keep that form if it pays.
        if self.shapes.has_select && function.blocks.len() > 1 {
            let mut flat = function.clone();
            optimize::remove_branches(module, settings, &mut flat);
            let more = self.shapes.matches(&flat);
            if more.len() > matches.len() {
                (*function, matches) = (flat, more);
            }
        }
        if self.regroups {
            regroup(&self.shapes, function, &mut matches);
        }
        for (value, extension, inputs) in &matches {
            let (id, arguments) =
                extension.custom.intrinsic.expect("AutoSelect needs an intrinsic");
            let params = &self.machine.target.intrinsics[id as usize].params;
            let mut args = vec![*value; inputs.len()];
            for (&position, input) in arguments.iter().zip(inputs) {
                args[usize::from(position)] = match *input {
                    Operand::Constant(_, bits) => {
                        function.constant(params[usize::from(position)].0, bits)
                    }
                    Operand::Value(value) | Operand::Inverse(value) => value,
                };
            }
            function.rewrite(*value, self.machine.intrinsic_op(id), &args);
        }
        // This removes what the instructions replaced, smaller matches within it included.
        if !matches.is_empty() {
            optimize::simplify_function(module, settings, function);
        }
        !matches.is_empty()
    }

    /// In expand mode, puts each use's meaning in its place.
    fn expand(&self, function: &mut Function) -> bool {
        if self.mode != Mode::Expand || !self.has_calls(function) {
            return false;
        }
        let placeholder = Function::new(function.symbol, ir::Signature::default());
        let mut builder = Builder::new(std::mem::replace(function, placeholder));
        let mut results = SecondaryMap::<Value, Vec<Value>>::new();
        for block in builder.function.blocks.keys().collect::<Vec<Block>>() {
            builder.block = block;
            for value in std::mem::take(&mut builder.function.blocks[block].body) {
                let function = &builder.function;
                builder.line = function.nodes[value].line;
                match (function.op(value), self.call(function, value)) {
                    (Op::Intrinsic(id, _), Some((extension, mut inputs))) => {
                        // An intrinsic of the user's own may have wider immediates, and other lanes.
                        for (input, operand) in inputs.iter_mut().zip(extension.custom.inputs()) {
                            *input = match operand.is_immediate() {
                                true => builder.resize(*input, operand.ty, false),
                                false => builder.bitcast(*input, operand.ty),
                            };
                        }
                        let outputs = state::run(&mut builder, extension, &inputs, &self.states);
                        let types = self.machine.target.intrinsics[id.index()].results;
                        results[value] = outputs
                            .into_iter()
                            .zip(types.0)
                            .map(|(it, &ty)| builder.bitcast(it, ty))
                            .collect();
                    }
                    (Op::Result(index), _)
                        if let Some(&it) =
                            results[function.args(value)[0]].get(usize::from(index)) =>
                    {
                        results[value] = vec![it]
                    }
                    _ => builder.function.blocks[block].body.push(value),
                }
            }
        }
        *function = builder.function;
        // A meaning may be just its input, and that the result of another use.
        function.replace_uses(|value| {
            std::iter::successors(Some(value), |&it| results[it].first().copied())
                .last()
                .unwrap_or(value)
        });
        true
    }
}
