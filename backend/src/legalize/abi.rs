//! The part of the calling convention that is in memory: stack arguments and `va_list`.

use smallvec::SmallVec;

use super::{Action, Legalizer};
use crate::Machine;
use crate::machine::register_class;
use tdcc_ir::{Block, Function, Op, Passing, Sig, Signature, Type, Value};

/// The stack gives each argument a multiple of this many bytes.
const WORD: u32 = 8;

/// Where a signature's arguments go.
struct Placement {
    /// For each argument, its offset if it is on the stack.
    stack_offsets: SmallVec<[Option<u32>; 8]>,
    stack_size: u32,
    registers_used: [usize; 2],
}

/// Where the unnamed arguments of a variadic function start.
#[derive(Clone, Copy)]
pub(super) struct Variadic {
    save_area: Value,
    register_offsets: [u32; 2],
    stack_offset: u32,
}

fn place(machine: &Machine, signature: &Signature) -> Placement {
    let mut placement =
        Placement { stack_offsets: SmallVec::new(), stack_size: 0, registers_used: [0; 2] };
    let mut rest = signature.params.as_slice();
    while let Some(first) = rest.first() {
        let (count, size, align) = match first.passing {
            Passing::Direct => (1, first.ty.bytes(), first.ty.bytes()),
            Passing::WithNext { align } => (rest.len().min(2), WORD, align),
            Passing::Copy { size, align } => (1, size, align),
        };
        let unit;
        (unit, rest) = rest.split_at(count);
        let mut wanted = placement.registers_used;
        unit.iter().for_each(|param| wanted[register_class(param.ty) as usize] += 1);
        let fits = wanted
            .iter()
            .zip(&machine.abi.args)
            .all(|(&wanted, registers)| wanted <= registers.len());
        if fits && !matches!(first.passing, Passing::Copy { .. }) {
            placement.registers_used = wanted;
            placement.stack_offsets.extend(unit.iter().map(|_| None));
            continue;
        }
        placement.stack_size = round_up(placement.stack_size, align.max(WORD));
        for _ in unit {
            placement.stack_offsets.push(Some(placement.stack_size));
            placement.stack_size = placement.stack_size.saturating_add(round_up(size, WORD));
        }
    }
    placement
}

/// Saturates, and the frame's own limit then refuses the function.
fn round_up(size: u32, align: u32) -> u32 {
    size.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}

pub(super) fn uses_stack(machine: &Machine, signature: &Signature) -> bool {
    let few = signature.params.len() <= machine.abi.args[0].len().min(machine.abi.args[1].len());
    !(few && signature.params.iter().all(|param| !matches!(param.passing, Passing::Copy { .. })))
}

/// The room that the stack arguments of any of the function's calls need.
pub(super) fn outgoing_size(machine: &Machine, function: &Function) -> u32 {
    let on_stack = function.callees.values().filter(|signature| uses_stack(machine, signature));
    let size = on_stack.map(|signature| place(machine, signature).stack_size).max().unwrap_or(0);
    round_up(size, machine.target.convention.stack_alignment)
}

impl Legalizer<'_> {
    /// Leaves the entry block with the parameters that come in registers.
    pub(super) fn receive_parameters(&mut self) {
        let signature = &self.b.function.signature;
        if !signature.variadic && !uses_stack(self.machine, signature) {
            return;
        }
        let signature = signature.clone();
        let placement = place(self.machine, &signature);
        let params = std::mem::take(&mut self.b.function.blocks[Block::ENTRY].params);
        let incoming = self.b.slot_address(self.incoming);
        for ((value, param), offset) in
            params.into_iter().zip(&signature.params).zip(&placement.stack_offsets)
        {
            let Some(offset) = *offset else {
                self.b.function.blocks[Block::ENTRY].params.push(value);
                continue;
            };
            let address = self.b.offset(incoming, offset.into());
            let is_copy = matches!(param.passing, Passing::Copy { .. });
            self.replaced[value] =
                if is_copy { address } else { self.b.load(param.ty, address) }.into();
        }
        if signature.variadic && self.b.function.nodes.values().any(|node| node.op == Op::VaStart) {
            self.save_unnamed_registers(&placement);
        }
    }

    fn save_unnamed_registers(&mut self, placement: &Placement) {
        let banks = self.machine.target.convention.abi().banks;
        let last = banks[1];
        let save_area = self.aligned_temporary(last.saved_at(last.arguments), last.saved_bytes);
        let used = placement.registers_used.map(|count| count as u32);
        for ((bank, used), ty) in banks.iter().zip(used).zip([Type::I64, Type::V2I64]) {
            for index in used..bank.arguments {
                let value = self.b.function.add_param(Block::ENTRY, ty);
                let address = self.b.offset(save_area, bank.saved_at(index).into());
                self.b.store(value, address);
            }
        }
        let register_offsets = [0, 1].map(|bank| banks[bank].saved_at(used[bank]));
        self.variadic =
            Some(Variadic { save_area, register_offsets, stack_offset: placement.stack_size });
    }

    pub(super) fn lower_va_start(&mut self, value: Value) -> Action {
        let Some(variadic) = self.variadic else { return Action::Keep };
        let incoming = self.b.slot_address(self.incoming);
        let abi = self.machine.target.convention.abi();
        let [integers, floats] =
            variadic.register_offsets.map(|it| self.b.constant(Type::I32, it.into()));
        let fields = [
            (abi.banks[0].position_field, integers),
            (abi.banks[1].position_field, floats),
            (abi.stack_field, self.b.offset(incoming, variadic.stack_offset.into())),
            (abi.save_area_field, variadic.save_area),
        ];
        let list = self.b.function.args(value)[0];
        for (offset, field) in fields {
            let address = self.b.offset(list, offset.into());
            self.b.store(field, address);
        }
        Action::Drop
    }

    /// Stores the arguments that go on the stack, and takes them off the call.
    pub(super) fn pass_stack_arguments(&mut self, call: Value, sig: Sig) -> Action {
        let signature = self.b.function.callees[sig].clone();
        let placement = place(self.machine, &signature);
        let args = self.b.function.args(call).to_vec();
        self.align_stack_for(&signature);
        let outgoing = self.b.slot_address(self.outgoing);
        let mut kept = vec![args[0]];
        for ((&arg, param), offset) in
            args[1..].iter().zip(&signature.params).zip(placement.stack_offsets)
        {
            let Some(offset) = offset else {
                kept.push(arg);
                continue;
            };
            let address = self.b.offset(outgoing, offset.into());
            match param.passing {
                Passing::Copy { size, .. } => self.b.copy(address, arg, size.into()),
                _ => self.b.store(arg, address),
            }
        }
        kept.extend(&args[1 + signature.params.len()..]);
        self.b.function.rewrite(call, Op::Call(sig), &kept);
        Action::Keep
    }

    /// Rounds the stack pointer down if an argument needs more alignment than it has.
    fn align_stack_for(&mut self, signature: &Signature) {
        let aligns = signature.params.iter().filter_map(|param| match param.passing {
            Passing::Copy { align, .. } => Some(align),
            _ => None,
        });
        if let Some(align) =
            aligns.max().filter(|&it| it > self.machine.target.convention.stack_alignment)
        {
            super::stack::align_stack_pointer(&mut self.b, align);
        }
    }
}
