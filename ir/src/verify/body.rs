//! The rules for a function's body. Blocks that the entry does not reach are not looked at.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::{Place, check_alignment, require};
use crate::{
    Block, Cfg, Definition, Dominators, Exit, Function, InlineAsm, Line, Linkage, Module, Op,
    Passing, Rule, Signature, Symbol, SymbolKind, Terminator, Type, TypeSet, Value,
};

/// Frame offsets must fit 32 bits, with room for spills and arguments.
const MAX_FRAME_BYTES: u64 = 1 << 30;

struct Checker<'a> {
    module: &'a Module,
    function: &'a Function,
    dominators: Dominators,
    /// Each value's block and place in it. Parameters have place 0.
    homes: SecondaryMap<Value, Option<(Block, u32)>>,
    has_indirect: bool,
}

pub fn check(module: &Module, function: &Function) -> Result<(), (Place, String)> {
    let at = |place| move |message| (place, message);
    for (block, data) in &function.blocks {
        if data.end.edges.iter().any(|edge| !function.blocks.is_valid(edge.block)) {
            return Err((Place::End(block), "an edge leads to no block".into()));
        }
    }
    let cfg = Cfg::new(function);
    let mut checker = Checker {
        module,
        function,
        dominators: Dominators::new(function, &cfg),
        homes: SecondaryMap::with_capacity(function.nodes.len()),
        has_indirect: false,
    };
    checker.header().map_err(at(Place::Header))?;
    for &block in &cfg.order {
        let data = &function.blocks[block];
        let params = data.params.iter().map(|&param| (param, 0));
        for (value, place) in params.chain(data.body.iter().copied().zip(1..)) {
            checker.define(value, block, place).map_err(at(Place::Value(value)))?;
        }
    }
    for &block in &cfg.order {
        let data = &function.blocks[block];
        for (&value, place) in data.body.iter().zip(1..) {
            checker.operation(value, block, place).map_err(at(Place::Value(value)))?;
        }
        checker.terminator(&data.end, block).map_err(at(Place::End(block)))?;
    }
    Ok(())
}

fn check_signature(signature: &Signature) -> Result<(), String> {
    require!(signature.returns_f80 || !signature.f80_pair, "a second f80 needs a first");
    let mut types = signature.params.iter().map(|p| p.ty).chain(signature.results.iter().copied());
    require!(types.all(|ty| ty != Type::Void), "parameters and results cannot be void");
    let mut copied = 0;
    for (index, param) in signature.params.iter().enumerate() {
        match param.passing {
            Passing::Direct => {}
            Passing::WithNext { align } => {
                require!(align == 8 || align == 16, "`with_next` takes an alignment of 8 or 16");
                require!(
                    signature.params.get(index + 1).is_some_and(|p| p.passing == Passing::Direct),
                    "a plain parameter must follow one that is passed `with_next`"
                );
            }
            Passing::Copy { size, align } => {
                require!(param.ty == Type::I64, "a copied argument is given as an i64 address");
                check_alignment(align)?;
                copied += u64::from(size) + u64::from(align);
            }
        }
    }
    require!(copied <= MAX_FRAME_BYTES, "arguments can take at most {MAX_FRAME_BYTES} bytes");
    Ok(())
}

impl Checker<'_> {
    fn header(&self) -> Result<(), String> {
        let function = self.function;
        check_signature(&function.signature)?;
        require!(function.signature.unwind_actions.is_empty(), "only a call can catch");
        let aligns = [function.attributes.align, function.attributes.realign_stack];
        aligns.into_iter().filter(|&align| align != 0).try_for_each(check_alignment)?;
        self.line(function.line)?;
        let entry = function.blocks[Block::ENTRY].params.iter().map(|&param| function.ty(param));
        require!(
            entry.eq(function.signature.params.iter().map(|param| param.ty)),
            "the entry block's parameters differ from the signature's"
        );
        function.slots.values().try_for_each(|slot| check_alignment(slot.align))?;
        let frame: u64 =
            function.slots.values().map(|slot| u64::from(slot.size) + u64::from(slot.align)).sum();
        require!(frame <= MAX_FRAME_BYTES, "slots can take at most {MAX_FRAME_BYTES} bytes");
        Ok(())
    }

    fn line(&self, line: Line) -> Result<(), String> {
        let is_known = line.number == 0 || usize::from(line.file) < self.module.files.len();
        require!(is_known, "the line is in file {}, and there is no such file", line.file);
        Ok(())
    }

    fn define(&mut self, value: Value, block: Block, place: u32) -> Result<(), String> {
        let node = &self.function.nodes[value];
        require!(self.homes[value].is_none(), "this value stands in two places");
        require!(!node.op.is_constant(), "a constant stands in no block");
        require!((node.op == Op::Param) == (place == 0), "parameters and operations are mixed up");
        require!(place != 0 || node.ty != Type::Void, "a parameter cannot be void");
        self.homes[value] = Some((block, place));
        Ok(())
    }

    fn symbol(&self, symbol: Symbol, thread_local: bool) -> Result<(), String> {
        let Some(data) = self.module.symbols.get(symbol) else {
            return Err("this names no symbol".into());
        };
        let name = &data.name;
        match (data.kind == SymbolKind::ThreadLocal, thread_local) {
            (true, false) => Err(format!("`{name}` is thread-local: use `thread_local` for it")),
            (false, true) => Err(format!("`{name}` is not thread-local")),
            _ if data.linkage == Linkage::Local && data.definition == Definition::External => {
                Err(format!("`{name}` is local and has no definition"))
            }
            _ => Ok(()),
        }
    }

    /// Checks a use of `value` before the operation at `place` in `block`, and gives its type.
    fn operand(&self, value: Value, block: Block, place: u32) -> Result<Type, String> {
        let node = &self.function.nodes[value];
        require!(
            node.ty != Type::Void,
            "an argument is a `{}` that gives no value",
            node.op.name()
        );
        match (node.op, self.homes[value]) {
            (Op::Vector(&bits), _) => require!(
                node.ty.is_vector() && bits == node.ty.truncate(bits),
                "{bits:#x} is not a {}",
                node.ty
            ),
            (Op::Const(bits), _) => {
                require!(!node.ty.is_vector(), "a scalar constant cannot be a {}", node.ty);
                require!(bits == node.ty.signed(bits), "{bits} is not a sign-extended {}", node.ty);
            }
            (Op::Global(..) | Op::Slot(..), _) if node.ty != Type::I64 => {
                return Err("an address is an i64".into());
            }
            (Op::Global(symbol, _), _) => self.symbol(symbol, false)?,
            (Op::Slot(slot, _), _) => {
                require!(self.function.slots.is_valid(slot), "this names no slot");
            }
            (_, None) => return Err("an argument is defined in no reachable block".into()),
            (_, Some((home, defined))) if home == block => {
                require!(defined < place, "an argument is used before it is defined");
            }
            (_, Some((home, _))) => require!(
                self.dominators.dominates(home, block),
                "an argument is not defined on every path to here; pass it as a block parameter"
            ),
        }
        Ok(node.ty)
    }

    fn operands(&self, values: &[Value], block: Block, place: u32) -> Result<Types, String> {
        values.iter().map(|&value| self.operand(value, block, place)).collect()
    }

    fn operation(&self, value: Value, block: Block, place: u32) -> Result<(), String> {
        let (function, module) = (self.function, self.module);
        let (op, ty, args) = (function.op(value), function.ty(value), function.args(value));
        let types = self.operands(args, block, place)?;
        self.line(function.nodes[value].line)?;
        match op {
            Op::Call(sig) => {
                let signature = function.callees.get(sig).ok_or("this call has no signature")?;
                self.unwinding(signature)?;
                return check_call(signature, ty, &types);
            }
            Op::Asm(asm) => return check_asm(asm, ty, &types),
            Op::Intrinsic(id, effects) => {
                let intrinsic = module.intrinsics.get(id).ok_or("this names no intrinsic")?;
                let name = intrinsic.name;
                require!(effects == intrinsic.effects, "`{name}` declares other effects");
                check_arity(name, intrinsic.params.len(), args.len())?;
                check_type(name, 0, ty, intrinsic.result().into())?;
                for (number, (param, &arg)) in (1..).zip(intrinsic.params.iter().zip(args)) {
                    if param.immediate {
                        let (low, high) = param.limits();
                        require!(
                            function.as_const(arg).is_some_and(|bits| param.takes(bits)),
                            "argument {number} of `{name}` must be a constant from {low} to {high}"
                        );
                    }
                    check_type(name, number, function.ty(arg), param.ty.into())?;
                }
                return Ok(());
            }
            _ => check_typing(op, ty, &types)?,
        }
        match op {
            Op::ThreadLocal(symbol) => self.symbol(symbol, true)?,
            Op::VaStart => require!(function.signature.variadic, "`va_start` needs `...`"),
            Op::Lookup(table) => check_type(op.name(), 0, ty, table.ty().into())?,
            Op::Result(index) => {
                let before = function.blocks[block].body[..place as usize - 1].last();
                let follows = before.is_some_and(|&before| match function.op(before) {
                    Op::Result(earlier) => earlier < index && function.args(before) == args,
                    _ => before == args[0],
                });
                require!(follows, "`result` stands right after its node, in rising order");
                let results = function.result_types(module, args[0]);
                let Some(&result) = results.get(usize::from(index)).filter(|_| index > 0) else {
                    return Err(format!(
                        "`{}` has no further result {index}",
                        function.op(args[0]).name()
                    ));
                };
                check_type(op.name(), 0, ty, result.into())?;
            }
            _ => {}
        }
        Ok(())
    }

    fn unwinding(&self, call: &Signature) -> Result<(), String> {
        let Some(&highest) = call.unwind_actions.iter().max() else { return Ok(()) };
        require!(self.module.personality.is_some(), "a call that catches needs a `personality`");
        require!(highest as usize <= self.module.catch_types.len(), "there is no action {highest}");
        require!(call.results.ends_with(&Signature::UNWIND_RESULTS), "this lacks its exception");
        Ok(())
    }

    fn terminator(&mut self, end: &Terminator, block: Block) -> Result<(), String> {
        let function = self.function;
        let types = self.operands(&end.args, block, u32::MAX)?;
        self.line(end.line)?;
        let edges = match &end.exit {
            Exit::Unreachable | Exit::Return => 0,
            Exit::Jump => 1,
            Exit::Branch => 2,
            Exit::Switch(cases) => cases.len() + 1,
            Exit::Table => end.edges.len().max(1),
            Exit::Indirect => end.edges.len(),
        };
        require!(end.edges.len() == edges, "this needs {edges} edges, not {}", end.edges.len());
        match end.exit {
            Exit::Unreachable | Exit::Jump => expect_types("this", &[], &types)?,
            Exit::Return => expect_types("`return`", &function.returned_types(), &types)?,
            Exit::Table | Exit::Indirect => expect_types("this", &[Type::I64], &types)?,
            Exit::Branch | Exit::Switch(_) => {
                require!(matches!(types[..], [ty] if ty.is_int()), "this tests one integer");
            }
        }
        if let Exit::Switch(cases) = &end.exit {
            let mut sorted = cases.to_vec();
            sorted.sort_unstable();
            if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
                return Err(format!("case {} stands twice", pair[0]));
            }
            if let Some(case) = cases.iter().find(|&&case| case != types[0].signed(case)) {
                return Err(format!("case {case} does not fit {}", types[0]));
            }
        }
        if end.exit == Exit::Indirect {
            require!(!self.has_indirect, "a function has at most one `indirect`");
            self.has_indirect = true;
        }
        for edge in &end.edges {
            require!(edge.block != Block::ENTRY, "no edge may lead to the entry block");
            let params: Types =
                function.blocks[edge.block].params.iter().map(|&p| function.ty(p)).collect();
            expect_types("the block", &params, &self.operands(&edge.args, block, u32::MAX)?)?;
        }
        Ok(())
    }
}

type Types = SmallVec<[Type; 8]>;

fn check_call(signature: &Signature, ty: Type, args: &[Type]) -> Result<(), String> {
    check_signature(signature)?;
    let result = signature.results.first().copied().unwrap_or(Type::Void);
    require!(ty == result, "the call gives {result}, not {ty}");
    require!(args.first() == Some(&Type::I64), "what is called must be an i64 address");
    let f80_address = signature.returns_f80.then_some(Type::I64);
    let params: Types = signature.params.iter().map(|param| param.ty).chain(f80_address).collect();
    expect_types("the call", &params, &args[1..])
}

fn check_asm(asm: &InlineAsm, ty: Type, args: &[Type]) -> Result<(), String> {
    check_arity("asm", asm.inputs().count(), args.len())?;
    let (outputs, results) = (asm.constraints.len() - args.len(), asm.results.len());
    require!(outputs == results, "the asm has {outputs} outputs, and types for {results}");
    require!(!asm.results.contains(&Type::Void), "an output cannot be void");
    check_type("asm", 0, ty, (*asm.results.first().unwrap_or(&Type::Void)).into())?;
    for (number, (constraint, &arg)) in (1..).zip(asm.inputs().zip(args)) {
        if constraint.starts_with('*') {
            require!(asm.is_volatile, "an asm with an operand in memory must be volatile");
            check_type("asm", number, arg, Type::I64.into())?;
        }
    }
    Ok(())
}

fn expect_types(what: &str, needed: &[Type], given: &[Type]) -> Result<(), String> {
    let list = |types: &[Type]| types.iter().map(|ty| ty.name()).collect::<Vec<_>>().join(", ");
    require!(needed == given, "{what} takes ({}), and is given ({})", list(needed), list(given));
    Ok(())
}

fn check_arity(name: &str, needed: usize, given: usize) -> Result<(), String> {
    let plural = if needed == 1 { "" } else { "s" };
    require!(given == needed, "`{name}` takes {needed} argument{plural}, not {given}");
    Ok(())
}

/// Checks the result, at place 0, or an argument.
fn check_type(name: &str, place: usize, given: Type, needed: TypeSet) -> Result<(), String> {
    match place {
        _ if needed.contains(given) => Ok(()),
        0 => Err(format!("`{name}` gives {needed}, not {given}")),
        _ => Err(format!("argument {place} of `{name}` is {given}, not {needed}")),
    }
}

fn check_typing(op: Op, result: Type, args: &[Type]) -> Result<(), String> {
    let name = op.name();
    check_arity(name, op.arity().unwrap_or(result.lanes() as usize), args.len())?;
    let at = |place: usize| if place == 0 { result } else { args[place - 1] };
    for rule in op.typing().rules_for(args.len()) {
        match rule {
            Rule::Is(place, types) => check_type(name, place, at(place), types)?,
            Rule::Related(first, relation, second) if !relation.holds(at(first), at(second)) => {
                if let Some(only) = relation.narrow(TypeSet::VALUES, at(second).into()).0.only() {
                    check_type(name, first, at(first), only.into())?;
                }
                let [first, second] = [first, second].map(|place| match place {
                    0 => format!("the result ({result})"),
                    _ => format!("argument {place} ({})", at(place)),
                });
                return Err(format!(
                    "in `{name}`, {first} must have {} {second}",
                    relation.describe()
                ));
            }
            Rule::Related(..) => {}
        }
    }
    Ok(())
}
