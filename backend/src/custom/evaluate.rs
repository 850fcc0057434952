//! Runs a meaning, for folding, for checks, and to explain it.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdcc_ir::{Block, Function, Op, Type, Value, evaluate_bits};

/// What a meaning's loads and stores reach when it is evaluated.
pub trait Memory {
    /// The little-endian value of these bytes.
    fn load(&mut self, address: u64, bytes: u32) -> u128;
    /// Writes the low bytes of `bits`.
    fn store(&mut self, address: u64, bytes: u32, bits: u128);
}

/// A memory in which each byte follows from its address, and that lists the stores.
#[derive(Default, PartialEq, Eq)]
pub struct PatternedMemory {
    /// The address, the size and the bits of each.
    pub stores: Vec<(u64, u32, u128)>,
}

impl Memory for PatternedMemory {
    fn load(&mut self, address: u64, bytes: u32) -> u128 {
        let byte = |at: u64| (at.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as u8;
        (0..bytes.into())
            .rfold(0, |bits, at| bits << 8 | u128::from(byte(address.wrapping_add(at))))
    }

    fn store(&mut self, address: u64, bytes: u32, bits: u128) {
        self.stores.push((address, bytes, bits));
    }
}

/// The bits of each value of a meaning's function, zero-extended.
pub fn values(
    function: &Function,
    params: &[u128],
    memory: &mut dyn Memory,
) -> SecondaryMap<Value, u128> {
    let entry = &function.blocks[Block::ENTRY];
    let mut values = SecondaryMap::with_capacity(function.nodes.len());
    function.nodes.keys().for_each(|value| values[value] = function.as_bits(value).unwrap_or(0));
    for (&param, &bits) in entry.params.iter().zip(params) {
        values[param] = function.ty(param).truncate(bits);
    }
    for &value in &entry.body {
        let (op, ty) = (function.op(value), function.ty(value));
        let args: SmallVec<[(Type, u128); 3]> =
            function.args(value).iter().map(|&arg| (function.ty(arg), values[arg])).collect();
        values[value] = match (op, &args[..]) {
            (Op::CondLoad | Op::CondStore, [(_, 0), ..]) => 0,
            (Op::Load | Op::CondLoad, &[.., (_, address)]) => {
                ty.truncate(memory.load(address as u64, ty.bytes()))
            }
            (Op::Store | Op::CondStore, &[.., (stored, bits), (_, address)]) => {
                memory.store(address as u64, stored.bytes(), bits);
                0
            }
            _ => evaluate_bits(op, ty, &args).expect("a meaning is defined for all inputs"),
        };
    }
    values
}

/// The results of a meaning's function.
pub fn results(function: &Function, params: &[u128], memory: &mut dyn Memory) -> Vec<u128> {
    let values = values(function, params, memory);
    function.blocks[Block::ENTRY].end.args.iter().map(|&result| values[result]).collect()
}

impl super::Extension {
    /// The bits of each value of its [scalar function](Self::scalar_function).
    pub fn scalar_values(
        &self,
        params: &[u128],
        memory: &mut dyn Memory,
    ) -> SecondaryMap<Value, u128> {
        values(self.scalar_function(), params, memory)
    }
}
