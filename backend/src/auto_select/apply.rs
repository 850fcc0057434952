//! Puts chosen instructions into a block, and takes changes back.
//!
//! A root keeps its [`Value`], so nothing outside the block changes. What the instruction replaces
//! stays until dead code is removed.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdcc_ir::{Block, BlockData, Function, IntrinsicId, Line, Module, Op, Type, Value};
use tdcc_tables::{CustomKind, CustomOperand};

use super::candidate::Candidate;
use super::expression::extend;
use super::matcher::Operand;

/// Blocks as they were before they changed.
#[derive(Default)]
pub struct Backups(FxHashMap<Block, (BlockData, Vec<Operation>)>);

type Operation = (Op, SmallVec<[Value; 3]>);

impl Backups {
    /// Keeps a block, unless an older state of it is kept already.
    pub fn save(&mut self, function: &Function, block: Block) {
        self.0.entry(block).or_insert_with(|| {
            let data = function.blocks[block].clone();
            let nodes =
                data.body.iter().map(|&it| (function.op(it), function.args(it).into())).collect();
            (data, nodes)
        });
    }

    pub fn restore(&mut self, function: &mut Function, block: Block) {
        let Some((data, nodes)) = self.0.remove(&block) else { return };
        data.body
            .iter()
            .zip(nodes)
            .for_each(|(&value, (op, args))| function.rewrite(value, op, &args));
        function.blocks[block] = data;
    }

    /// The blocks that have changed, in rising order.
    pub fn blocks(&self) -> Vec<Block> {
        let mut blocks: Vec<Block> = self.0.keys().copied().collect();
        blocks.sort_unstable();
        blocks
    }
}

pub fn apply(module: &Module, function: &mut Function, block: Block, chosen: &[Candidate]) {
    let by_root = chosen.iter().flat_map(|it| it.roots.iter().map(move |&root| (root, it)));
    let by_root: FxHashMap<Value, &Candidate> = by_root.collect();
    let old = std::mem::take(&mut function.blocks[block].body);
    let mut writer = Writer {
        function,
        body: Vec::new(),
        line: Line::default(),
        integers: FxHashMap::default(),
    };
    let leaves: Vec<Value> = chosen.iter().flat_map(Candidate::leaves).collect();
    for value in old {
        writer.line = writer.function.nodes[value].line;
        match by_root.get(&value) {
            Some(candidate) if candidate.anchor == value => writer.instruction(module, candidate),
            Some(_) => {}
            None => writer.keep(value, &leaves),
        }
    }
    function.blocks[block].body = writer.body;
}

struct Writer<'f> {
    function: &'f mut Function,
    body: Vec<Value>,
    line: Line,
    /// The same bits as a short vector, in a general register.
    integers: FxHashMap<Value, Value>,
}

impl Writer<'_> {
    fn push(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let value = self.function.add_node(op, ty, args, self.line);
        self.body.push(value);
        value
    }

    /// Packed lanes go between memory and a general register without a vector register.
    fn keep(&mut self, value: Value, leaves: &[Value]) {
        self.body.push(value);
        let ty = self.function.ty(value);
        match (self.function.op(value), self.function.args(value)) {
            (Op::Load, &[address]) if ty.is_vector() && leaves.contains(&value) => {
                let integer = Type::int(ty.bits()).map(|ty| self.push(Op::Load, ty, &[address]));
                self.integers.extend(integer.map(|it| (value, it)));
            }
            (Op::Store, &[stored, _]) if let Some(&integer) = self.integers.get(&stored) => {
                self.function.args_mut(value)[0] = integer;
            }
            _ => {}
        }
    }

    fn instruction(&mut self, module: &Module, candidate: &Candidate) {
        let custom = candidate.extension.custom;
        let (id, places) = custom.intrinsic.expect("AutoSelect needs an intrinsic");
        let id = IntrinsicId::from_u32(id);
        let intrinsic = &module.intrinsics[id];
        let mut args = vec![candidate.anchor; places.len()];
        for ((input, declared), &place) in
            candidate.inputs.iter().zip(custom.inputs()).zip(places.iter())
        {
            let ty = intrinsic.params[usize::from(place)].ty;
            args[usize::from(place)] = match *input {
                Some(Operand::Value { value, is_signed }) => self.convert(value, ty, is_signed),
                Some(Operand::Constant(bits)) => constant(self.function, declared, ty, Some(bits)),
                None => constant(self.function, declared, ty, None),
            };
        }

        // A root of its output's type becomes that result, and any other a conversion of it.
        let outputs = candidate.roots.iter().zip(&intrinsic.results);
        let mut results: SmallVec<[Value; 2]> = SmallVec::new();
        for (index, (&root, &ty)) in outputs.clone().enumerate() {
            let (op, args) = match index {
                0 => (module.intrinsic_op(id), &args[..]),
                _ => (Op::Result(index as u8), &results[..1]),
            };
            let result = match self.function.ty(root) == ty {
                true => self.replace(root, op, args),
                false => self.push(op, ty, args),
            };
            results.push(result);
        }
        if results.is_empty() {
            self.push(module.intrinsic_op(id), Type::Void, &args);
        }
        for ((&root, &ty), result) in
            outputs.zip(results).filter(|((root, _), result)| *root != result)
        {
            let is_vector = self.function.ty(root).is_vector();
            self.integers.extend((is_vector && ty.is_int()).then_some((root, result)));
            self.replace(root, if is_vector { Op::Bitcast } else { Op::Trunc }, &[result]);
        }
    }

    fn replace(&mut self, root: Value, op: Op, args: &[Value]) -> Value {
        self.function.rewrite(root, op, args);
        self.body.push(root);
        root
    }

    fn convert(&mut self, value: Value, ty: Type, is_signed: bool) -> Value {
        let value = self.integers.get(&value).copied().filter(|_| ty.is_int()).unwrap_or(value);
        let op = Op::conversion(self.function.ty(value), ty, is_signed);
        op.map_or(value, |op| self.push(op, ty, &[value]))
    }
}

/// The argument for an operand that gets these bits, or that the meaning does not read.
pub fn constant(
    function: &mut Function,
    operand: &CustomOperand,
    ty: Type,
    bits: Option<u128>,
) -> Value {
    match (bits, operand.kind) {
        (Some(bits), CustomKind::Immediate { min, max }) => {
            let signed = extend(bits, operand.ty.bits(), true) as i64;
            function.constant(ty, if (min..=max).contains(&signed) { signed } else { bits as i64 })
        }
        (None, CustomKind::Immediate { min, .. }) => function.constant(ty, min),
        _ => function.constant_bits(ty, bits.unwrap_or(0)),
    }
}
