//! How many values a function has live at once.
//!
//! Past the number of registers the answer no longer matters. That bounds each live set, and so
//! the whole analysis takes linear time.

use regalloc2::{OperandKind, VReg};
use smallvec::SmallVec;

use crate::selected::{Kind, Selected};

/// More live values than both banks have registers.
const PLENTY: usize = 48;

/// Counts by bank.
pub(super) struct Pressure {
    pub most: [usize; 2],
    /// The most that are live across one call.
    pub across_calls: [usize; 2],
}

#[derive(Clone, Default)]
struct LiveSet(SmallVec<[VReg; 8]>);

impl LiveSet {
    /// None when the set is full.
    #[inline]
    fn insert(&mut self, register: VReg) -> Option<bool> {
        let is_new = !self.0.contains(&register);
        if is_new {
            self.0.push(register);
        }
        (self.0.len() <= PLENTY).then_some(is_new)
    }

    #[inline]
    fn raise(&self, counts: &mut [usize; 2]) {
        if self.0.len() > counts[0].min(counts[1]) {
            let vectors = self.0.iter().map(|register| register.class() as usize).sum::<usize>();
            *counts = [counts[0].max(self.0.len() - vectors), counts[1].max(vectors)];
        }
    }
}

impl Pressure {
    pub fn of(function: &Selected) -> Pressure {
        Self::measure(function).unwrap_or(Pressure { most: [PLENTY; 2], across_calls: [PLENTY; 2] })
    }

    fn measure(function: &Selected) -> Option<Pressure> {
        let mut pressure = Pressure { most: [0; 2], across_calls: [0; 2] };
        for (block, mut live) in function.blocks.iter().zip(live_out(function)?) {
            for &arg in &block.args {
                live.insert(arg)?;
            }
            for inst in function.insts_of(block).iter().rev() {
                let operands = function
                    .operands_of(inst)
                    .iter()
                    .filter(|operand| operand.as_fixed_nonallocatable().is_none());
                live.raise(&mut pressure.most);
                for result in operands.clone().filter(|operand| operand.kind() == OperandKind::Def)
                {
                    live.0.retain(|register| *register != result.vreg());
                }
                if inst.kind == Kind::Call {
                    live.raise(&mut pressure.across_calls);
                }
                for source in operands.filter(|operand| operand.kind() == OperandKind::Use) {
                    live.insert(source.vreg())?;
                }
            }
            live.raise(&mut pressure.most);
        }
        Some(pressure)
    }
}

/// Follows each use back to its definition.
fn live_out(function: &Selected) -> Option<Vec<LiveSet>> {
    let mut defined_in = vec![0; function.vreg_count];
    let mut uses = Vec::new();
    for (index, block) in function.blocks.iter().enumerate() {
        block.params.iter().for_each(|param| defined_in[param.vreg()] = index);
        for operand in function.insts_of(block).iter().flat_map(|inst| function.operands_of(inst)) {
            match operand.kind() {
                OperandKind::Def => defined_in[operand.vreg().vreg()] = index,
                OperandKind::Use if operand.as_fixed_nonallocatable().is_some() => {}
                OperandKind::Use if index > 0 && defined_in[operand.vreg().vreg()] != index => {
                    uses.push((operand.vreg(), index))
                }
                OperandKind::Use => {}
            }
        }
        uses.extend(block.args.iter().map(|&arg| (arg, index)));
    }

    let mut live_in = vec![LiveSet::default(); function.blocks.len()];
    let mut live_out = live_in.clone();
    while let Some((register, block)) = uses.pop() {
        if defined_in[register.vreg()] != block && live_in[block].insert(register)? {
            for predecessor in &function.blocks[block].predecessors {
                if live_out[predecessor.index()].insert(register)? {
                    uses.push((register, predecessor.index()));
                }
            }
        }
    }
    Some(live_out)
}
