//! Puts a copy between a value that lives across a call and each register that is demanded for it.
//!
//! regalloc2 first tries to keep such a value in the demanded register for its whole life. Every
//! call defeats that, and after two splits it leaves the value in memory. Behind a copy, the value
//! is free to take a callee-saved register, and the copy can read or write its spill slot directly.

use regalloc2::{Operand, OperandConstraint, OperandKind, VReg};

use crate::selected::{Inst, Kind, Selected};

/// `keep_apart` is indexed by virtual register.
pub(super) fn fixed_operands(function: &mut Selected, keep_apart: &[bool]) {
    let old = std::mem::take(&mut function.insts);
    function.insts.reserve(old.len() * 5 / 4);
    let mut after = Vec::new();
    for block in 0..function.blocks.len() {
        let (range, start) = (function.blocks[block].insts.clone(), function.insts.len() as u32);
        for inst in &old[range.start as usize..range.end as usize] {
            for index in inst.operands.start as usize..inst.operands.end as usize {
                let operand = function.operands[index];
                let value = operand.vreg();
                let is_fixed = matches!(operand.constraint(), OperandConstraint::FixedReg(_));
                if !is_fixed || keep_apart.get(value.vreg()) != Some(&true) {
                    continue;
                }
                let stand_in = VReg::new(function.vreg_count, value.class());
                function.vreg_count += 1;
                function.operands[index] =
                    Operand::new(stand_in, operand.constraint(), operand.kind(), operand.pos());
                let (operands, place) = match operand.kind() {
                    OperandKind::Use => {
                        ([Operand::reg_def(stand_in), Operand::any_use(value)], &mut function.insts)
                    }
                    OperandKind::Def => {
                        ([Operand::any_def(value), Operand::reg_use(stand_in)], &mut after)
                    }
                };
                let first = function.operands.len() as u32;
                function.operands.extend(operands);
                place.push(Inst { kind: Kind::Copy, operands: first..first + 2, ..inst.clone() });
            }
            function.insts.push(inst.clone());
            function.insts.append(&mut after);
        }
        function.blocks[block].insts = start..function.insts.len() as u32;
    }
}
