//! The inputs of a test, with what the meaning makes of them.
//!
//! Nothing says which inputs of an instruction are addresses. So each is tried as a pointer into one
//! block of memory and as a number, and inputs with which the meaning leaves that block are dropped.

use std::collections::BTreeMap;

use tdcc_backend::custom::{Extension, Memory, PatternedMemory, Samples};
use tdcc_ir::Type;
use tdcc_tables::{CustomKind, CustomOperand};

use crate::error::{Result, fail};

/// Where the block lies, which a 32-bit register can point at too.
pub const MEMORY_ADDRESS: u64 = 0x1000_0000;
pub const MEMORY_BYTES: u32 = 4096;
/// The most changed bytes that are compared.
pub const MOST_CHANGES: usize = 127;
/// How many inputs may be dropped for each that is kept.
const ATTEMPTS: usize = 30;
/// The first inputs are small, since a difference on those is easiest to read.
const SMALL_TRIALS: usize = 64;

pub struct Trial {
    pub params: Vec<u128>,
    /// The address, the size and the bits of each.
    pub loads: Vec<(u64, u32, u128)>,
    pub expected: Outcome,
}

#[derive(Default)]
pub struct Outcome {
    pub results: Vec<u128>,
    /// The bytes of the block that changed, by rising offset.
    pub changes: Vec<(u32, u8)>,
}

/// What the block holds before each trial.
pub fn initial_byte(offset: u32) -> u8 {
    PatternedMemory::default().load(MEMORY_ADDRESS + u64::from(offset), 1) as u8
}

#[derive(Default)]
struct Block {
    loads: Vec<(u64, u32, u128)>,
    stored: BTreeMap<u32, u8>,
    was_left: bool,
}

impl Block {
    fn offset(&mut self, address: u64, bytes: u32) -> u32 {
        let offset = address.wrapping_sub(MEMORY_ADDRESS);
        self.was_left |= offset > (MEMORY_BYTES - bytes).into();
        offset as u32 % MEMORY_BYTES
    }
}

impl Memory for Block {
    fn load(&mut self, address: u64, bytes: u32) -> u128 {
        self.offset(address, bytes);
        let bits = PatternedMemory::default().load(address, bytes);
        self.loads.push((address, bytes, bits));
        bits
    }

    fn store(&mut self, address: u64, bytes: u32, bits: u128) {
        let offset = self.offset(address, bytes);
        self.stored.extend((offset..offset + bytes).zip(bits.to_le_bytes()));
    }
}

/// Unless the C file `shares_states`, they start at zero and go on from trial to trial.
pub fn make(
    extension: &Extension,
    count: usize,
    seed: u64,
    shares_states: bool,
) -> Result<Vec<Trial>> {
    let (custom, mut samples) = (extension.custom, Samples::new(seed));
    let uses_memory = custom.loads || custom.stores;
    let (mut trials, mut states) = (Vec::new(), BTreeMap::new());
    for _ in 0..count * ATTEMPTS {
        let is_small = trials.len() < SMALL_TRIALS;
        let mut input = |operand: &CustomOperand| {
            let (ty, random) = (operand.ty, &mut samples.0);
            let (pointer, small) = (MEMORY_ADDRESS + 8 * random.u64(128..384), random.i64(0..10));
            match (operand.kind, if uses_memory { random.u8(..3) } else { 2 }) {
                (CustomKind::Memory, _) => pointer.into(),
                (CustomKind::Register { .. }, 0) if ty.is_int() => pointer.into(),
                (CustomKind::Register { .. }, choice)
                    if ty.is_int() && (choice == 1 || is_small) =>
                {
                    small as u128
                }
                (CustomKind::Immediate { min, max }, choice) if choice < 2 || is_small => {
                    ty.splat(small.clamp(min, max))
                }
                _ => samples.input(operand),
            }
        };
        let mut params: Vec<u128> = custom.inputs().iter().map(&mut input).collect();
        params.extend(custom.reads.iter().map(|state| match state.ty {
            _ if !shares_states => states.get(state.name).copied().unwrap_or(0),
            Type::I64 if uses_memory && samples.0.bool() => (MEMORY_ADDRESS + 2048).into(),
            ty => samples.value(ty),
        }));
        let mut block = Block::default();
        let results = extension.evaluate(&params, &mut block);
        if block.was_left {
            continue;
        }
        states.extend(
            custom
                .writes
                .iter()
                .map(|it| it.name)
                .zip(results[custom.output_count.into()..].to_vec()),
        );
        let changes =
            block.stored.into_iter().filter(|&(offset, byte)| byte != initial_byte(offset));
        let expected = Outcome { results, changes: changes.take(MOST_CHANGES).collect() };
        trials.push(Trial { params, loads: block.loads, expected });
        if trials.len() == count {
            break;
        }
    }
    if trials.is_empty() {
        fail!(
            "found no inputs that keep the accesses of `{}` within {MEMORY_BYTES} bytes, so it cannot be tested",
            extension.record_name()
        );
    }
    Ok(trials)
}
