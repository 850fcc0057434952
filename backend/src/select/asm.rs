//! Inline assembly: from gcc's constraints to the allocator's.
//!
//! A statement with few operands leaves the choice of registers to the allocator. For any other, we
//! choose them here and demand them, as for a call. regalloc2 cannot say that a clobber excludes
//! the inputs, and it gives up without a reason when an instruction needs more than it has.

use regalloc2::{Operand, OperandConstraint, OperandKind, OperandPos, PReg, PRegSet, VReg};
use tdcc_ir::{InlineAsm, Op, Type, Value};

use super::Selector;
use super::instantiate::Argument;
use crate::allocate::Order;
use crate::error::Error;
use crate::machine::register_class;
use crate::selected::{AsmOperand, Kind, SelectedAsm};

/// What the modifier `H` adds to an address.
pub(crate) const HIGH_HALF: i32 = 8;

/// The letters that stand for some of the registers.
const SUBSETS: [(char, &str); 8] = [
    ('a', "rax"),
    ('b', "rbx"),
    ('c', "rcx"),
    ('d', "rdx"),
    ('S', "rsi"),
    ('D', "rdi"),
    ('Q', "rax rbx rcx rdx"),
    ('R', "rax rbx rcx rdx rsi rdi rbp"),
];

/// The letters that stand for a constant, with its range.
const RANGES: [(&str, i64, i64); 10] = [
    ("ingX", i64::MIN, i64::MAX),
    ("e", i32::MIN as i64, i32::MAX as i64),
    ("Z", 0, u32::MAX as i64),
    ("I", 0, 31),
    ("J", 0, 63),
    ("K", -128, 127),
    ("L", 0xFF, u32::MAX as i64),
    ("M", 0, 3),
    ("N", 0, 255),
    ("O", 0, 127),
];

/// One register that the statement needs.
struct Request {
    choices: PRegSet,
    /// It is no more than its bank.
    takes_any: bool,
    input: Option<VReg>,
    output: Option<VReg>,
    /// The output is written before all inputs are read.
    is_early: bool,
}

impl Selector<'_> {
    pub(super) fn inline_asm(
        &mut self,
        value: Value,
        asm: &'static InlineAsm,
    ) -> Result<(), Error> {
        let mut args = self.function.args(value).iter().copied();
        let wanted = self.wanted_results(value).into_iter().chain(std::iter::repeat(None));
        let mut results = wanted.zip(&asm.results);
        // Until the requests have their operands, `at` is an index into these.
        let (mut requests, mut operands) = (Vec::<Request>::new(), Vec::new());
        let mut copies = Vec::new();
        for constraint in &asm.constraints {
            let at = requests.len();
            if let Some(letters) = constraint.strip_prefix('=') {
                let (register, &ty) = results.next().expect("verified to have a result");
                let (register, bytes) =
                    (register.unwrap_or_else(|| self.temporary(ty)), ty.bytes());
                if let Some(reserved) = self.reserved_register(letters) {
                    copies.push((register, reserved));
                    operands.push(AsmOperand::Reserved { register: reserved, bytes });
                    continue;
                }
                let (output, is_early) = (Some(register), letters.starts_with('&'));
                requests.push(Request { output, is_early, ..self.request(letters, ty)? });
                operands.push(AsmOperand::Register { at, bytes });
                continue;
            }
            let arg = args.next().expect("verified to have an argument");
            let operand = self.asm_input(constraint, arg, &operands, &mut requests)?;
            operands.push(operand);
        }

        let clobbers = self.clobbered_registers(asm)?;
        let pinned = match leaves_choice_open(&requests, clobbers) {
            true => None,
            false => Some(self.pin(&requests, clobbers)?),
        };
        let mut inst = self.begin(Kind::Asm, self.machine.target.roles.trap);
        let positions = self.push_asm_operands(&requests, pinned.as_deref());
        for operand in &mut operands {
            if let AsmOperand::Register { at, .. } | AsmOperand::Memory { at, .. } = operand {
                *at = positions[*at];
            }
        }
        inst.immediate = self.out.asms.len() as i64;
        self.end(inst);
        self.out.fixed.union_from(clobbers);
        self.out.asms.push(SelectedAsm { source: asm, operands, clobbers });
        for (output, reserved) in copies {
            let copy = self.machine.target.roles.copy_address;
            self.push(copy, Some(output), &[Argument::Physical(reserved)]);
        }
        Ok(())
    }

    fn asm_input(
        &mut self,
        constraint: &str,
        arg: Value,
        earlier: &[AsmOperand],
        requests: &mut Vec<Request>,
    ) -> Result<AsmOperand, Error> {
        let (ty, at) = (self.function.ty(arg), requests.len());
        let bytes = ty.bytes();
        if let Some(size) = constraint.strip_prefix('*') {
            let mut memory = self.movable_address(arg, HIGH_HALF)?;
            // With an index, the operands might need more registers than there are.
            if memory.address.scale != 0 {
                memory = self.through_register(memory);
            }
            for register in memory.registers() {
                requests.push(Request { input: Some(register), ..self.request("r", ty)? });
            }
            return Ok(AsmOperand::Memory {
                address: memory.address,
                at,
                bytes: size.parse().unwrap_or(0),
            });
        }
        if let Ok(output) = constraint.parse::<usize>() {
            match earlier.get(output) {
                Some(&AsmOperand::Register { at, .. })
                    if let Request { output: Some(tied), input: input @ None, .. } =
                        &mut requests[at]
                        && tied.class() == register_class(ty) =>
                {
                    *input = Some(self.register(arg)?);
                }
                Some(AsmOperand::Reserved { .. }) => {}
                _ => return Err(self.asm_error(format!("cannot tie an input to operand {output}"))),
            }
            return Ok(earlier[output]);
        }
        if let Some(register) = self.reserved_register(constraint) {
            return Ok(AsmOperand::Reserved { register, bytes });
        }
        let letters = if constraint.starts_with('{') { "" } else { constraint };
        let has_any = |wanted: &str| letters.contains(|letter| wanted.contains(letter));
        match self.function.op(arg) {
            Op::Const(bits) if ty.is_int() => {
                let fits = |value: &i64| {
                    RANGES
                        .iter()
                        .any(|&(names, min, max)| has_any(names) && (min..=max).contains(value))
                };
                if let Some(value) = [bits, ty.unsigned(bits) as i64].into_iter().find(fits) {
                    return Ok(AsmOperand::Number { value, bytes });
                }
            }
            // Position-independent code cannot hold an address, so a register is better.
            Op::Global(symbol, offset) if has_any("isX") && !has_any("rqRg") => {
                return Ok(AsmOperand::Symbol(symbol, offset));
            }
            _ => {}
        }
        let input = Some(self.register(arg)?);
        requests.push(Request { input, ..self.request(constraint, ty)? });
        Ok(AsmOperand::Register { at, bytes })
    }

    /// The registers that a constraint allows for a type.
    fn request(&self, letters: &str, ty: Type) -> Result<Request, Error> {
        let abi = &self.machine.abi;
        let bank: PRegSet = (abi.caller_saved | abi.callee_saved)
            .into_iter()
            .filter(|register| register.class() == register_class(ty))
            .collect();
        let named = |names: &str| {
            names.split(' ').filter_map(|it| self.machine.named_register(it)).collect()
        };
        let allowed = |letter: char| match SUBSETS.iter().find(|subset| subset.0 == letter) {
            Some((_, names)) => named(names),
            None if letter == 'U' => abi.caller_saved,
            None if if ty.is_int() { "rqlgpX" } else { "xvgX" }.contains(letter) => bank,
            None => PRegSet::empty(),
        };
        let choices = match braced(letters) {
            Some(name) => named(name),
            None => letters.chars().map(allowed).fold(PRegSet::empty(), |all, more| all | more),
        } & bank;
        if choices == PRegSet::empty() {
            let is_constant =
                RANGES.iter().any(|(names, ..)| letters.contains(|it| names.contains(it)));
            return Err(self.asm_error(match is_constant && braced(letters).is_none() {
                true => format!("needs a constant that fits the constraint `{letters}`"),
                false => format!(
                    "has no register for a value of type {ty} and the constraint `{letters}`"
                ),
            }));
        }
        Ok(Request {
            choices,
            takes_any: choices == bank,
            input: None,
            output: None,
            is_early: false,
        })
    }

    /// The register that a constraint names, if it is not the allocator's to give.
    fn reserved_register(&self, letters: &str) -> Option<PReg> {
        self.machine.named_register(braced(letters)?).filter(|&it| self.is_reserved(it))
    }

    fn is_reserved(&self, register: PReg) -> bool {
        self.machine.abi.is_reserved(register, self.out.frame.frame_pointer)
    }

    fn clobbered_registers(&self, asm: &InlineAsm) -> Result<PRegSet, Error> {
        let mut clobbers = PRegSet::empty();
        for name in &asm.clobbers {
            match self.machine.named_register(name) {
                // It must be as it was afterwards, whatever the statement says.
                Some(register) if register == self.machine.abi.stack_pointer => {}
                Some(register) if self.is_reserved(register) => {
                    return Err(self
                        .asm_error(format!("clobbers `{name}`, which is the frame pointer here")));
                }
                Some(register) => clobbers.add(register),
                None => {
                    return Err(self.asm_error(format!("clobbers `{name}`, which is no register")));
                }
            }
        }
        Ok(clobbers)
    }

    /// Chooses a register for each request, those with the fewest choices first.
    fn pin(&self, requests: &[Request], clobbers: PRegSet) -> Result<Vec<PReg>, Error> {
        let reads = |request: &Request| request.input.is_some() || request.is_early;
        let mut order: Vec<usize> = (0..requests.len()).collect();
        order.sort_by_key(|&index| {
            let request = &requests[index];
            (request.choices.into_iter().count(), !(reads(request) && request.output.is_some()))
        });
        let (mut read, mut written) = (PRegSet::empty(), PRegSet::empty());
        let mut pinned = vec![PReg::invalid(); requests.len()];
        for index in order {
            let request = &requests[index];
            let is_named = request.choices.into_iter().count() == 1;
            let is_free = |&register: &PReg| {
                !(reads(request) && read.contains(register)
                    || request.output.is_some() && written.contains(register)
                    || clobbers.contains(register) && !is_named
                    || self.is_reserved(register))
            };
            // A callee-saved register costs a push, and sharing one exposes a forgotten `&`.
            let cost = |&register: &PReg| {
                let abi = &self.machine.abi;
                let is_shared = (read | written).contains(register);
                (register == abi.frame_pointer, is_shared, abi.callee_saved.contains(register))
            };
            let best = request.choices.into_iter().filter(is_free).min_by_key(cost);
            let best = best.ok_or_else(|| {
                self.asm_error("needs more registers than its constraints and clobbers leave")
            })?;
            if reads(request) {
                read.add(best);
            }
            if request.output.is_some() {
                written.add(best);
            }
            pinned[index] = best;
        }
        Ok(pinned)
    }

    /// Appends the instruction's operands. Gives where each request's start, and then their end.
    fn push_asm_operands(&mut self, requests: &[Request], pinned: Option<&[PReg]>) -> Vec<usize> {
        let first = self.out.operands.len();
        let mut positions = Vec::new();
        for (index, request) in requests.iter().enumerate() {
            let position = self.out.operands.len() - first;
            positions.push(position);
            let free = OperandConstraint::Reg;
            let own = pinned.map_or(free, |all| OperandConstraint::FixedReg(self.fix(all[index])));
            if let Some(input) = request.input {
                self.out.operands.push(Operand::new(
                    input,
                    own,
                    OperandKind::Use,
                    OperandPos::Early,
                ));
            }
            if let Some(output) = request.output {
                let (constraint, when) = match (pinned, request.input) {
                    (None, Some(_)) => (OperandConstraint::Reuse(position), OperandPos::Late),
                    (None, None) if request.is_early => (own, OperandPos::Early),
                    _ => (own, OperandPos::Late),
                };
                self.out.operands.push(Operand::new(output, constraint, OperandKind::Def, when));
            }
        }
        positions.push(self.out.operands.len() - first);
        positions
    }

    fn asm_error(&self, cause: impl std::fmt::Display) -> Error {
        Error { line: self.line, ..self.out.error(format_args!("the asm {cause}")) }
    }
}

fn braced(letters: &str) -> Option<&str> {
    letters.trim_start_matches('&').strip_prefix('{')?.strip_suffix('}')
}

/// Whether the allocator is sure to meet the requests by itself, under any order.
fn leaves_choice_open(requests: &[Request], clobbers: PRegSet) -> bool {
    let ties = requests.iter().filter(|it| it.input.is_some() && it.output.is_some()).count();
    let is_early = requests.iter().any(|request| request.is_early);
    requests.len() <= Order::MIN_REGISTERS
        && requests.iter().all(|request| request.takes_any)
        && clobbers == PRegSet::empty()
        && ties + usize::from(is_early) <= 1
}
