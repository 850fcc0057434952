//! Puts the selected instructions in layout order, without the copies that turned out needless.

use regalloc2::{Operand, VReg};
use tdcc_tables::OperandKind;

use super::Selector;
use crate::selected::{Inst, Kind, Selected};
use tdcc_ir::Type;

/// How often the blocks are gone through to learn about parameters, before giving up.
const MAX_ROUNDS: usize = 6;

impl Selector<'_> {
    pub(super) fn finish(mut self) -> Selected {
        self.flatten_aliases();
        let widths = self.significant_bits();
        let mut unordered = std::mem::take(&mut self.out.insts);
        self.out.insts.reserve(unordered.len());
        for block in 0..self.out.blocks.len() {
            let (range, start) =
                (self.out.blocks[block].insts.clone(), self.out.insts.len() as u32);
            for inst in &mut unordered[range.start as usize..range.end as usize] {
                match *self.out.operands_of(inst) {
                    [result, source]
                        if self.extended_bits(inst).is_some_and(|bits| {
                            widths[self.aliases[source.vreg().vreg()].vreg()] <= bits
                        }) =>
                    {
                        self.aliases[result.vreg().vreg()] = source.vreg();
                    }
                    _ => self.out.insts.push(inst.clone()),
                }
            }
            self.out.blocks[block].insts = start..self.out.insts.len() as u32;
        }

        self.flatten_aliases();
        let aliases = &self.aliases;
        for operand in self
            .out
            .operands
            .iter_mut()
            .filter(|operand| operand.as_fixed_nonallocatable().is_none())
        {
            let register = aliases[operand.vreg().vreg()];
            if register != operand.vreg() {
                *operand =
                    Operand::new(register, operand.constraint(), operand.kind(), operand.pos());
            }
        }
        self.out
            .blocks
            .iter_mut()
            .flat_map(|block| &mut block.args)
            .for_each(|arg| *arg = aliases[arg.vreg()]);
        self.out.vreg_count = aliases.len();
        // Debuggers and profilers that walk the stack expect unoptimised code to keep the chain.
        let is_free = !self.out.fixed.contains(self.machine.abi.frame_pointer);
        self.out.frame.frame_pointer |=
            !self.options.optimize && self.out.frame.has_calls && is_free;
        self.out
    }

    /// Makes every alias name the end of its chain.
    fn flatten_aliases(&mut self) {
        for start in 0..self.aliases.len() {
            let mut end = self.aliases[start];
            while self.aliases[end.vreg()] != end {
                end = self.aliases[end.vreg()];
            }
            let mut at = start;
            while self.aliases[at] != end {
                at = std::mem::replace(&mut self.aliases[at], end).vreg();
            }
        }
    }

    /// How many bits it keeps, if it only zero-extends a register.
    fn extended_bits(&self, inst: &Inst) -> Option<u8> {
        let record = self.machine.instruction(inst.record);
        (record.zero_extends != 0 && matches!(record.inputs()[0].kind, OperandKind::InClass(_)))
            .then_some(record.zero_extends)
    }

    /// For each register, the bit from which on it is known to be zero.
    fn significant_bits(&self) -> Vec<u8> {
        const UNKNOWN: u8 = u8::MAX;
        let mut widths = vec![UNKNOWN; self.aliases.len()];
        if !self.options.optimize {
            return widths;
        }
        for inst in self.out.insts.iter().filter(|inst| inst.kind == Kind::Plain) {
            let record = self.machine.instruction(inst.record);
            // Writing 32 bits of a register clears the rest.
            if record.outputs > 0
                && let kind @ OperandKind::InClass(_) = record.operands[0].kind
                && self.machine.target.operand_types(kind).contains(Type::I32)
                && self.machine.is_real(inst.record)
            {
                let bits = if record.zero_extends != 0 {
                    record.zero_extends
                } else {
                    Type::I32.bits() as u8
                };
                widths[self.out.operands_of(inst)[0].vreg().vreg()] = bits;
            }
        }

        // A parameter is as wide as its widest argument.
        let params =
            || self.out.blocks.iter().flat_map(|block| &block.params).map(|param| param.vreg());
        params().for_each(|param| widths[param] = 0);
        let passings = self.out.blocks.iter().filter(|block| !block.args.is_empty());
        let passings: Vec<(&VReg, &VReg)> = passings
            .flat_map(|block| {
                block.args.iter().zip(&self.out.blocks[block.successors[0].index()].params)
            })
            .collect();
        for _ in 0..MAX_ROUNDS {
            let mut changed = false;
            for (arg, param) in &passings {
                let bits = widths[self.aliases[arg.vreg()].vreg()];
                changed |= bits > widths[param.vreg()];
                widths[param.vreg()] = widths[param.vreg()].max(bits);
            }
            if !changed {
                return widths;
            }
        }
        params().for_each(|param| widths[param] = UNKNOWN);
        widths
    }
}
