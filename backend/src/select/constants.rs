//! Makes a constant once for a whole loop or block, where the selector made it at each use.
//!
//! regalloc2 cannot make a value again in place of spilling it. So a constant is shared only where
//! there is a register to spare, or where it is used so often that it deserves one.

use std::cmp::Reverse;
use std::ops::Range;

use regalloc2::{Operand, OperandConstraint, OperandKind, VReg};
use tdcc_ir::{Op, Type};

use crate::Machine;
use crate::allocate::Order;
use crate::options::Options;
use crate::selected::{Inst, Kind, Selected};

/// With this many uses in a loop, a constant gets a register even if none is spare.
const MANY_USES: usize = 3;
/// The most different constants that are followed through one stretch.
const MAX_CONSTANTS: usize = 32;

/// For each register, the constant that one instruction puts in it, if any.
pub(super) type Constants = Vec<Option<(Op, Type)>>;

/// Code without calls.
struct Stretch {
    blocks: Range<usize>,
    /// The block before it, if it is a loop.
    preheader: Option<usize>,
}

/// `peaks` has the most values that each block has live, by bank.
pub(super) fn share(
    machine: &Machine,
    options: Options,
    function: &mut Selected,
    constants: &Constants,
    peaks: &[[usize; 2]],
) {
    // For each instruction that goes, the register that it set and the one to read instead.
    let (mut replaced, mut hoisted) = (Vec::new(), Vec::<(usize, Inst)>::new());
    let mut removed = Vec::new();
    for Stretch { blocks, preheader } in stretches(function) {
        let mut groups = makers(function, constants, blocks.clone());
        groups.retain(|group| preheader.is_some() || group.len() > 1);
        if groups.is_empty() {
            continue;
        }
        groups.sort_by_key(|group| Reverse(group.len()));
        let room = room(machine, options, function, preheader.is_some());
        let peak = |bank: usize| {
            blocks.clone().map(|at| peaks.get(at).map_or(usize::MAX, |it| it[bank])).max()
        };
        let mut live = [0, 1].map(|bank| peak(bank).unwrap_or(0));
        for group in groups {
            let register = |at: usize| function.operands_of(&function.insts[at])[0].vreg();
            let (kept, bank) = (register(group[0]), register(group[0]).class() as usize);
            if live[bank] >= room[bank] && (preheader.is_none() || group.len() < MANY_USES) {
                continue;
            }
            live[bank] = live[bank].saturating_add(1);
            replaced.extend(group[1..].iter().map(|&at| (register(at), kept)));
            removed.extend_from_slice(&group[usize::from(preheader.is_none())..]);
            hoisted.extend(preheader.map(|block| (block, function.insts[group[0]].clone())));
        }
        let most = &mut function.pressure.most;
        *most = [0, 1].map(|bank| most[bank].max(live[bank].min(room[bank])));
    }
    if !removed.is_empty() {
        rewrite(function, &replaced, removed, hoisted);
    }
}

/// The innermost loops that are entered only at the top, and then each other block.
fn stretches(function: &Selected) -> Vec<Stretch> {
    let blocks = &function.blocks;
    let has_call = |at: usize| {
        function.insts_of(&blocks[at]).iter().any(|it| matches!(it.kind, Kind::Call | Kind::Asm))
    };
    let sources = |at: usize| blocks[at].predecessors.iter().map(|it| it.index());
    let as_loop = |header: usize| {
        let last = sources(header).max().filter(|&last| last >= header)?;
        let is_inner =
            |at: usize| sources(at).all(|from| (header..at).contains(&from)) && !has_call(at);
        let mut entries = sources(header).filter(|&from| from < header);
        let (Some(preheader), None) = (entries.next(), entries.next()) else { return None };
        (blocks[preheader].successors.len() == 1
            && !has_call(header)
            && (header + 1..=last).all(is_inner))
        .then_some(Stretch { blocks: header..last + 1, preheader: Some(preheader) })
    };
    let (mut all, mut at) = (Vec::new(), 0);
    while at < blocks.len() && !blocks[at].is_cold {
        let stretch = as_loop(at).unwrap_or(Stretch { blocks: at..at + 1, preheader: None });
        let is_wanted = stretch.preheader.is_some() || blocks[at].insts.len() > 4 && !has_call(at);
        at = stretch.blocks.end;
        all.extend(is_wanted.then_some(stretch));
    }
    all
}

/// The instructions that make each constant, where its user only reads it.
fn makers(function: &Selected, constants: &Constants, blocks: Range<usize>) -> Vec<Vec<usize>> {
    let mut groups = Vec::<((Op, Type), Vec<usize>)>::new();
    for block in &function.blocks[blocks] {
        let insts = function.insts_of(block);
        for (at, inst) in insts.iter().enumerate() {
            let &[result] = function.operands_of(inst) else { continue };
            let constant = constants.get(result.vreg().vreg()).copied().flatten();
            let Some(constant) = constant.filter(|_| result.kind() == OperandKind::Def) else {
                continue;
            };
            // One that is overwritten or passed on would need a copy, which is no better.
            if !is_only_read(function, &insts[at + 1..], result.vreg()) {
                continue;
            }
            let at = block.insts.start as usize + at;
            match groups.iter().position(|it| it.0 == constant) {
                Some(known) => groups[known].1.push(at),
                None if groups.len() < MAX_CONSTANTS => groups.push((constant, vec![at])),
                None => {}
            }
        }
    }
    groups.into_iter().map(|it| it.1).collect()
}

/// A constant is made among the instructions of its user's pattern.
fn is_only_read(function: &Selected, after: &[Inst], register: VReg) -> bool {
    let first_use = after.iter().take(tdcc_tables::MAX_PATTERN_NODES).find_map(|inst| {
        let operands = function.operands_of(inst);
        Some((operands, operands.iter().position(|it| it.vreg() == register)?))
    });
    first_use.is_some_and(|(operands, index)| {
        operands[index].constraint() == OperandConstraint::Reg
            && operands.iter().all(|it| it.constraint() != OperandConstraint::Reuse(index))
    })
}

/// How many values may be live, by bank. Only a loop repays a push and a pop.
fn room(machine: &Machine, options: Options, function: &Selected, is_loop: bool) -> [usize; 2] {
    [Type::I64, Type::F64].map(|ty| {
        let home = machine.target.home(ty).expect("tdgen sees that every type has a class");
        let mut registers = Order::Default.registers(machine, home, options, &function.frame);
        registers.retain(|&it| is_loop || !machine.abi.callee_saved.contains(it));
        // The allocator does not pack ranges perfectly.
        registers.len().saturating_sub(1)
    })
}

fn rewrite(
    function: &mut Selected,
    replaced: &[(VReg, VReg)],
    mut removed: Vec<usize>,
    mut hoisted: Vec<(usize, Inst)>,
) {
    let mut replacements = vec![None; function.vreg_count];
    replaced.iter().for_each(|&(old, new)| replacements[old.vreg()] = Some(new));
    for operand in &mut function.operands {
        if let Some(&Some(new)) = replacements.get(operand.vreg().vreg()) {
            *operand = Operand::new(new, operand.constraint(), operand.kind(), operand.pos());
        }
    }
    // A jump may pass on the low part of an address, which shares the address's register.
    for arg in function.blocks.iter_mut().flat_map(|block| &mut block.args) {
        *arg = replacements[arg.vreg()].unwrap_or(*arg);
    }
    removed.sort_unstable();
    hoisted.sort_by_key(|it| it.0);
    let (mut removed, mut hoisted) =
        (removed.into_iter().peekable(), hoisted.into_iter().peekable());
    let old = std::mem::take(&mut function.insts);
    function.insts.reserve(old.len());
    for (index, block) in function.blocks.iter_mut().enumerate() {
        let start = function.insts.len() as u32;
        let range = block.insts.start as usize..block.insts.end as usize;
        for (at, own) in range.clone().zip(&old[range]) {
            while let Some((_, inst)) =
                hoisted.next_if(|it| it.0 == index && own.kind == Kind::Jump)
            {
                function.insts.push(inst);
            }
            if removed.next_if_eq(&at).is_none() {
                function.insts.push(own.clone());
            }
        }
        block.insts = start..function.insts.len() as u32;
    }
}
