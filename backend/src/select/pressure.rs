//! How many values a function has live at once.
//!
//! Past the number of registers the answer no longer matters. That bounds each live set, and so
//! the whole analysis takes linear time.

use regalloc2::{OperandConstraint, OperandKind, RegClass, VReg};
use smallvec::SmallVec;

use crate::selected::{Kind, Selected};

/// More live values than both banks have registers.
const PLENTY: usize = 48;

/// regalloc2 takes quadratic time to merge a large group that has a fixed operand.
const MAX_GROUP: usize = 200;

/// Counts by bank.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pressure {
    pub most: [usize; 2],
    /// The most that are live across one call that is not cold.
    pub across_calls: [usize; 2],
}

#[derive(Clone, Default)]
struct LiveSet {
    registers: SmallVec<[VReg; 8]>,
    counts: [u8; 2],
}

impl LiveSet {
    /// Adds a register that it lacks. None when the set is full.
    #[inline]
    fn push(&mut self, register: VReg) -> Option<()> {
        self.registers.push(register);
        self.counts[register.class() as usize] += 1;
        (self.registers.len() <= PLENTY).then_some(())
    }

    /// Tells whether the register is new.
    #[inline]
    fn insert(&mut self, register: VReg) -> Option<bool> {
        if self.registers.contains(&register) {
            Some(false)
        } else {
            self.push(register).map(|()| true)
        }
    }

    #[inline]
    fn remove(&mut self, register: VReg) {
        if let Some(index) = self.registers.iter().rposition(|&live| live == register) {
            self.registers.swap_remove(index);
            self.counts[register.class() as usize] -= 1;
        }
    }

    #[inline]
    fn raise(&self, most: &mut [usize; 2]) {
        *most = [0, 1].map(|bank| most[bank].max(self.counts[bank].into()));
    }
}

/// Groups of registers that the allocator will try to keep in one place.
struct Groups {
    /// For each register, one that is nearer to its group's leader.
    links: Vec<usize>,
    /// The registers that are live across a call that is not cold.
    crossing: Vec<VReg>,
}

impl Groups {
    fn new(count: usize) -> Groups {
        Groups { links: (0..count).collect(), crossing: Vec::new() }
    }

    fn keep_apart(mut self) -> Vec<bool> {
        let count = self.links.len();
        let leaders: Vec<usize> =
            (0..count).map(|index| self.leader(VReg::new(index, RegClass::Int))).collect();
        let mut weights = vec![0; count];
        leaders.iter().for_each(|&leader| weights[leader] += 1);
        self.crossing.iter().for_each(|register| weights[leaders[register.vreg()]] = usize::MAX);
        leaders.into_iter().map(|leader| weights[leader] > MAX_GROUP).collect()
    }

    fn leader(&mut self, register: VReg) -> usize {
        let mut at = register.vreg();
        while self.links[at] != at {
            self.links[at] = self.links[self.links[at]];
            at = self.links[at];
        }
        at
    }

    fn join(&mut self, first: VReg, second: VReg) {
        let leader = self.leader(first);
        self.links[leader] = self.leader(second);
    }
}

/// What the live values of a function show.
pub(super) struct Survey {
    pub pressure: Pressure,
    /// The most that each block has live, up to the first block that has plenty.
    pub peaks: Vec<[usize; 2]>,
    /// For each register, whether to keep it apart from fixed registers: if its group is live across
    /// a call that is not cold, or is very large. None unless groups were wanted.
    pub keep_apart: Option<Vec<bool>>,
}

pub(super) fn survey(function: &Selected, wants_groups: bool) -> Survey {
    let plenty = Pressure { most: [PLENTY; 2], across_calls: [PLENTY; 2] };
    let mut groups = wants_groups.then(|| Groups::new(function.vreg_count));
    let mut peaks = Vec::with_capacity(function.blocks.len());
    let (pressure, keep_apart) = match Pressure::measure(function, groups.as_mut(), &mut peaks) {
        Some(pressure) => (pressure, groups.map(Groups::keep_apart)),
        None => (plenty, wants_groups.then(|| vec![true; function.vreg_count])),
    };
    Survey { pressure, peaks, keep_apart }
}

impl Pressure {
    /// None as soon as a block has plenty.
    fn measure(
        function: &Selected,
        mut groups: Option<&mut Groups>,
        peaks: &mut Vec<[usize; 2]>,
    ) -> Option<Pressure> {
        let mut pressure = Pressure::default();
        for (block, mut live) in function.blocks.iter().zip(live_out(function)?) {
            let mut peak = [0; 2];
            for (index, &arg) in block.args.iter().enumerate() {
                if live.insert(arg)?
                    && let Some(groups) = &mut groups
                {
                    groups.join(arg, function.blocks[block.successors[0].index()].params[index]);
                }
            }
            for inst in function.insts_of(block).iter().rev() {
                let all = function.operands_of(inst);
                let operands =
                    all.iter().filter(|operand| operand.as_fixed_nonallocatable().is_none());
                live.raise(&mut peak);
                for result in operands.clone().filter(|operand| operand.kind() == OperandKind::Def)
                {
                    live.remove(result.vreg());
                    if let Some(groups) = &mut groups
                        && let OperandConstraint::Reuse(input) = result.constraint()
                        && !live.registers.contains(&all[input].vreg())
                    {
                        groups.join(result.vreg(), all[input].vreg());
                    }
                }
                if inst.kind == Kind::Call && !block.is_cold {
                    live.raise(&mut pressure.across_calls);
                    if let Some(groups) = &mut groups {
                        groups.crossing.extend_from_slice(&live.registers);
                    }
                }
                for source in operands.filter(|operand| operand.kind() == OperandKind::Use) {
                    live.insert(source.vreg())?;
                }
            }
            live.raise(&mut peak);
            peaks.push(peak);
            pressure.most = [0, 1].map(|bank| pressure.most[bank].max(peak[bank]));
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

    // One register at a time, so a block's last visitor tells whether it has been there.
    uses.sort_unstable_by_key(|&(register, _)| register.vreg());
    let mut last_live_in = vec![VReg::invalid(); function.blocks.len()];
    let mut live_out = vec![LiveSet::default(); function.blocks.len()];
    while let Some((register, block)) = uses.pop() {
        if defined_in[register.vreg()] != block
            && std::mem::replace(&mut last_live_in[block], register) != register
        {
            for predecessor in &function.blocks[block].predecessors {
                let live = &mut live_out[predecessor.index()];
                if live.registers.last() != Some(&register) {
                    live.push(register)?;
                    uses.push((register, predecessor.index()));
                }
            }
        }
    }
    Some(live_out)
}
