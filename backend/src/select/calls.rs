//! Parameters, calls and returns. What travels on the stack has been lowered already.

use regalloc2::{Operand, PReg, VReg};
use smallvec::SmallVec;

use super::Selector;
use super::address::Memory;
use super::instantiate::Argument;
use crate::error::Error;
use crate::listing::ReferenceKind;
use crate::machine::register_class;
use crate::selected::{Base, Kind};
use tdcc_ir::{Block, Exit, Function, Op, Signature, Symbol, Type, Value};

/// Pairs each value with the next register of its bank.
fn in_registers<'a>(
    function: &'a Function,
    values: &'a [Value],
    registers: &'a [Vec<PReg>; 2],
) -> impl Iterator<Item = (Value, PReg)> + 'a {
    let mut free = [registers[0].iter(), registers[1].iter()];
    values.iter().filter_map(move |&value| {
        Some((value, *free[register_class(function.ty(value)) as usize].next()?))
    })
}

type Operands = SmallVec<[Operand; 8]>;

impl Selector<'_> {
    pub(super) fn entry(&mut self) {
        let inst = self.begin(Kind::Entry, self.machine.target.roles.trap);
        self.receive(&self.function.blocks[Block::ENTRY].params, &self.machine.abi.args);
        self.end(inst);
    }

    fn receive(&mut self, values: &[Value], registers: &[Vec<PReg>; 2]) {
        for (value, register) in in_registers(self.function, values, registers) {
            if self.is_wanted(value) {
                let operand = Operand::reg_fixed_def(self.registers[value], self.fix(register));
                self.out.operands.push(operand);
            }
        }
    }

    fn pass(
        &mut self,
        values: &[Value],
        registers: &[Vec<PReg>; 2],
        operands: &mut Operands,
    ) -> Result<(), Error> {
        for (value, register) in in_registers(self.function, values, registers) {
            operands.push(Operand::reg_fixed_use(self.register(value)?, self.fix(register)));
        }
        Ok(())
    }

    /// Refuses more results than the calling convention has registers for.
    fn check_results(&self, types: &[Type]) -> Result<(), Error> {
        for (bank, registers) in self.machine.abi.results.iter().enumerate() {
            if types.iter().filter(|&&ty| register_class(ty) as usize == bank).count()
                > registers.len()
            {
                let kind = ["integers", "floats and vectors"][bank];
                let cause = format_args!("a function returns at most {} {kind}", registers.len());
                return Err(Error { line: self.line, ..self.out.error(cause) });
            }
        }
        Ok(())
    }

    /// The memory that holds a signature's `long double` results.
    fn f80_result(&mut self, address: Value, signature: &Signature) -> Result<Memory, Error> {
        self.movable_address(address, signature.f80_offsets().last().copied().unwrap_or(0))
    }

    pub(super) fn ret(&mut self, values: &[Value]) -> Result<(), Error> {
        let roles = &self.machine.target.roles;
        let mut operands = Operands::new();
        let signature = &self.function.signature;
        let (values, f80_result) = values.split_at(signature.results.len());
        self.check_results(&signature.results)?;
        self.pass(values, &self.machine.abi.results, &mut operands)?;
        for &address in f80_result {
            let result = self.f80_result(address, signature)?;
            for &offset in signature.f80_offsets().iter().rev() {
                self.push(roles.push_f80, None, &[Argument::Memory(result.moved(offset))]);
            }
        }
        let inst = self.begin(Kind::Leave, roles.ret);
        self.out.operands.extend(operands);
        self.end(inst);
        Ok(())
    }

    /// The call that ends a block, if the frame can be left before it.
    pub(super) fn tail_call(&self, block: Block) -> Option<Value> {
        let data = &self.function.blocks[block];
        let &call = data.body.last()?;
        let Op::Call(sig) = self.function.op(call) else { return None };
        let callee = &self.function.callees[sig];
        let frame_is_dead = !self.usage.uses_slots
            && !self.usage.moves_stack_pointer
            && !self.usage.reads_frame_pointer;
        let same_result = (data.end.args.is_empty() || data.end.args[..] == [call])
            && !self.function.signature.returns_f80;
        let is_wanted = match data.end.exit {
            // Legalizing has taken the stack arguments off the call.
            Exit::Return | Exit::Unreachable if callee.must_tail => {
                self.function.args(call).len() == 1 + callee.params.len()
            }
            Exit::Return => {
                self.options.optimize && frame_is_dead && !self.function.attributes.no_tail_calls
            }
            _ => false,
        };
        (is_wanted
            && same_result
            && !callee.returns_f80
            && callee.unwind_actions.is_empty()
            && !self.usage.calls_returns_twice)
            .then_some(call)
    }

    pub(super) fn call(&mut self, call: Value, is_tail: bool) -> Result<(), Error> {
        let (machine, function) = (self.machine, self.function);
        let (roles, convention) = (&machine.target.roles, &machine.target.convention);
        let Op::Call(sig) = function.op(call) else { unreachable!("the caller saw a call") };
        let signature = &function.callees[sig];
        self.check_results(signature.callee_results())?;
        if signature.must_tail && !is_tail {
            let cause = "a required tail call must pass all its arguments in registers, \
                and be followed by a return of at most one scalar";
            return Err(Error { line: self.line, ..self.out.error(cause) });
        }
        let (&callee, args) = function.args(call).split_first().expect("verified to have a callee");
        let (args, f80_result) = args.split_at(args.len() - usize::from(signature.returns_f80));

        let mut operands = Operands::new();
        let (record, base) = match function.op(callee) {
            Op::Global(symbol, 0) => (
                if is_tail { roles.jump } else { roles.call },
                Base::Symbol(symbol, ReferenceKind::Call),
            ),
            _ => {
                let register = self.fix(self.physical(convention.call_target));
                operands.push(Operand::reg_fixed_use(self.register(callee)?, register));
                (if is_tail { roles.jump_indirect } else { roles.call_indirect }, Base::None)
            }
        };
        self.pass(args, &machine.abi.args, &mut operands)?;
        if signature.variadic {
            let floats = args.iter().filter(|&&arg| !function.ty(arg).is_int()).count();
            let record = if floats == 0 { roles.clear_count } else { roles.load_count };
            let count = self.push(record, None, &[Argument::Number(floats as i64)]);
            operands.push(Operand::reg_fixed_use(
                count,
                self.fix(self.physical(convention.float_arg_count)),
            ));
        }

        let mut inst = self.begin(if is_tail { Kind::Leave } else { Kind::Call }, record);
        inst.address.base = base;
        self.out.operands.extend(operands);
        if signature.returns_twice || signature.no_track || !signature.unwind_actions.is_empty() {
            self.out.special_calls.push(signature.clone());
            inst.immediate = self.out.special_calls.len() as i64;
        }
        if !is_tail {
            self.out.frame.has_calls = true;
            let mut free = machine.abi.results.each_ref().map(|registers| registers.iter());
            let own = signature.callee_results().iter();
            let own = own.filter_map(|&ty| free[register_class(ty) as usize].next().copied());
            let registers = own.chain(machine.exception_registers());
            for (register, result) in registers.zip(self.wanted_results(call)) {
                if let Some(result) = result {
                    let operand = Operand::reg_fixed_def(result, self.fix(register));
                    self.out.operands.push(operand);
                }
            }
        }
        self.end(inst);

        for &address in f80_result {
            let result = self.f80_result(address, signature)?;
            for &offset in signature.f80_offsets() {
                self.push(roles.pop_f80, None, &[Argument::Memory(result.moved(offset))]);
            }
        }
        Ok(())
    }

    /// Asks the dynamic linker for a variable's offset from the thread pointer. The ABI says that
    /// this preserves all other registers, but glibc's slow path has not kept the XMM ones.
    pub(super) fn call_thread_descriptor(&mut self, symbol: Symbol) -> VReg {
        let roles = &self.machine.target.roles;
        let register = self.fix(self.physical(self.machine.target.convention.thread_descriptor));
        let (descriptor, offset) = (self.temporary(Type::I64), self.temporary(Type::I64));

        let mut inst = self.begin(Kind::Plain, roles.make_address);
        inst.address = Memory::at(Base::Symbol(symbol, ReferenceKind::ThreadDescriptor), 0).address;
        self.out.operands.push(Operand::reg_fixed_def(descriptor, register));
        self.end(inst);

        let mut inst = self.begin(Kind::Call, roles.call_memory);
        inst.address.base = Base::Descriptor(symbol);
        self.out.operands.extend([
            Operand::reg_fixed_use(descriptor, register),
            Operand::reg_fixed_def(offset, register),
        ]);
        self.end(inst);
        self.out.frame.has_calls = true;
        offset
    }
}
