//! Packed custom instructions as vector operations.
//!
//! Such an instruction does the same in each of its lanes. Where one lane is proved to compute a
//! scalar of the loop, the instruction computes that scalar for as many rounds as it has lanes.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::packer::{Pack, Packer, Parts};
use crate::optimize::edit::Values;
use tdcc_ir::{Builder, Function, Line, Module, Op, Type, Value};

/// The packed instructions that loops may use.
pub trait PackedRecords: Sync {
    /// The instructions that compute each of `nodes`, best first. Arguments come before their users.
    fn uses(&self, module: &Module, function: &mut Function, nodes: &[Value]) -> PackedUses;

    /// Passes on the rest of a sentence that starts with the record's name.
    fn remark(&self, line: Line, record: &'static str, text: String);
}

/// The ways to compute each scalar.
pub type PackedUses = FxHashMap<Value, Vec<PackedUse>>;

/// How a packed instruction computes one scalar.
pub struct PackedUse {
    /// The record's name.
    pub record: &'static str,
    /// Its intrinsic.
    pub op: Op,
    /// The type of its register, and its lanes as a vector.
    pub result: [Type; 2],
    /// How a lane is extended to a wider scalar.
    pub is_signed: bool,
    /// In the intrinsic's order.
    pub arguments: SmallVec<[PackedArgument; 3]>,
}

/// What one lane of an instruction is given.
#[derive(Clone, Copy)]
pub struct PackedArgument {
    /// A scalar of the loop, which is cut or extended to fit.
    pub value: Value,
    /// How it is extended.
    pub is_signed: bool,
    /// The operand's type.
    pub register: Type,
    /// None if one value serves all lanes.
    pub lane: Option<Type>,
}

impl Packer<'_> {
    /// The lanes of `pack` from a packed instruction, and whether they are signed.
    pub fn record(&mut self, pack: &[Value]) -> Option<(Parts, bool)> {
        let all = self.packed_uses?;
        all.get(&pack[0])?.iter().find_map(|first| {
            let is_alike = |it: &&PackedUse| (it.op, it.is_signed) == (first.op, first.is_signed);
            let uses = pack.iter().map(|value| all.get(value)?.iter().find(is_alike));
            let parts = self.apply(pack, &uses.collect::<Option<Vec<_>>>()?)?;
            self.records.push((self.function.nodes[pack[0]].line, first.record));
            Some((parts, first.is_signed))
        })
    }

    fn apply(&mut self, pack: &[Value], uses: &[&PackedUse]) -> Option<Parts> {
        let PackedUse { op, result: [register, vector], ref arguments, .. } = *uses[0];
        (self.part_type(pack, vector.lane())? == vector).then_some(())?;
        let count = pack.len() * self.region.rounds / vector.lanes() as usize;
        let mut operands = Vec::<Parts>::new();
        for (index, &PackedArgument { is_signed, register, lane, .. }) in
            arguments.iter().enumerate()
        {
            let own = || uses.iter().map(|it| it.arguments[index]);
            let values: Pack = own().map(|it| self.resolve(it.value)).collect();
            let ty = self.function.ty(values[0]);
            let agrees =
                own().all(|it| (it.is_signed, self.function.ty(it.value)) == (is_signed, ty));
            agrees.then_some(())?;
            let Some(lane) = lane else {
                let uniform = self.as_const(&values).map(|_| values[0]);
                let scalar = self.scalar(uniform.or(self.as_uniform(&values))?);
                operands.push(
                    std::iter::repeat_n(self.b.resize(scalar, register, is_signed), count)
                        .collect(),
                );
                continue;
            };
            let parts = self.get(&values, if ty.is_int() { lane.min(ty) } else { lane })?;
            let parts = Some(self.resize(parts, lane, is_signed)).filter(|it| it.len() == count)?;
            operands.push(self.map([&parts], |b, [part]| as_operand(b, part, register)));
        }
        self.b.line = self.function.nodes[pack[0]].line;
        let part = |at: usize| {
            let args: Values = operands.iter().map(|parts| parts[at]).collect();
            let result = self.b.push(op, register, &args);
            self.b.bitcast(result, vector)
        };
        Some((0..count).map(part).collect())
    }
}

/// Lanes go from memory or an instruction to a general register without a vector register.
fn as_operand(b: &mut Builder, vector: Value, register: Type) -> Value {
    match (b.function.op(vector), b.function.args(vector)) {
        // No store has been written yet, so the memory is the same.
        (Op::Load, &[address]) if register.is_int() => b.load(register, address),
        _ => b.bitcast(unpacked(b, vector), register),
    }
}

/// The general register that a vector was made from, or else the vector.
pub fn unpacked(b: &Builder, vector: Value) -> Value {
    match (b.function.op(vector), b.function.args(vector)) {
        (Op::Bitcast, &[inner]) if b.ty(inner).is_int() => inner,
        _ => vector,
    }
}
