//! What happens to custom instructions in the IR: constant folding and expansion.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::{Extension, Mode, PatternedMemory, state};
use crate::Machine;
use tdcc_ir::{self as ir, Block, Builder, Cfg, Effects, Function, Module, Op, Value};

/// The passes over one module.
pub struct Rewriter<'m> {
    machine: &'m Machine,
    mode: Mode,
    states: state::Symbols,
}

impl<'m> Rewriter<'m> {
    /// Defines in `module` the states that its instructions need.
    pub fn new(machine: &'m Machine, module: &mut Module, mode: Mode) -> Self {
        if mode != Mode::Bare {
            state::define_used(module, machine.isa());
        }
        Rewriter { states: state::Symbols::of(module, machine.isa()), machine, mode }
    }

    /// The optimiser's [`step`](crate::optimize::Settings::step). Returns whether the function changed.
    pub fn step(&self, function: &mut Function) -> bool {
        self.fold(function) | self.expand(function)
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
        function.target_operations().any(|value| self.call(function, value).is_some())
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

    /// In expand mode, puts each use's meaning in its place.
    pub fn expand(&self, function: &mut Function) -> bool {
        if self.mode != Mode::Expand || !self.has_calls(function) {
            return false;
        }
        let placeholder = Function::new(function.symbol, ir::Signature::default());
        let mut builder = Builder::new(std::mem::replace(function, placeholder));
        let mut results = SecondaryMap::<Value, Vec<Value>>::new();
        for block in builder.function.blocks.keys().collect::<Vec<Block>>() {
            builder.block = block;
            // An expansion may go on in a new block, which then ends as this one did.
            let end = builder.function.blocks[block].end.clone();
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
                    _ => builder.function.blocks[builder.block].body.push(value),
                }
            }
            builder.function.blocks[builder.block].end = end;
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
