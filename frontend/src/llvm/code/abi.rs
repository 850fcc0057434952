//! How LLVM's values cross calls. Clang has already classified C's aggregates.

use smallvec::SmallVec;
use tdcc_ir::{Block, Cond, Op, Param, Passing, Signature, Type, Value};

use super::{Operand, Parts, Reader};
use crate::llvm::Result;
use crate::llvm::attributes::ValueAttributes;
use crate::llvm::cursor::Name;
use crate::llvm::types::{Ty, container, register_of};
use crate::lower::wide::Wide;
use crate::lower::{Library, f80};

const MAX_ARGUMENT_BYTES: u64 = 1 << 28;

/// `llc` puts floats of a result only in this many vector registers, and then on the x87 stack.
const FLOAT_RESULTS: usize = 2;
const X87_RESULTS: u32 = 2;
/// The room for one x87 result.
const X87_BYTES: u32 = 16;

type Values = SmallVec<[Value; 8]>;

/// A parameter of a function's header.
pub struct Declared<'a> {
    ty: Ty,
    attributes: ValueAttributes,
    name: Option<Name<'a>>,
    at: usize,
}

/// What the function being read returns.
pub struct Returned {
    ty: Ty,
    attributes: ValueAttributes,
    route: Route,
    /// The parameter that points at the result, which is also returned.
    address: Option<Value>,
}

impl Default for Returned {
    fn default() -> Returned {
        let attributes = ValueAttributes::default();
        Returned { ty: Ty::Void, attributes, route: Route::Registers, address: None }
    }
}

/// How a result travels.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Registers,
    /// The parts with these bits set are on the x87 stack, and the others in registers.
    X87(u16),
    /// Through a hidden pointer. Clang does that by itself, so only IR from elsewhere needs it.
    Memory,
}

/// A call whose arguments are being collected.
pub struct Call {
    pub signature: Signature,
    args: Values,
    result: Ty,
    route: Route,
}

impl<'a> Reader<'a> {
    /// Reads a header's parameters, and tells whether they end in `...`.
    pub(super) fn params(&mut self) -> Result<(Vec<Declared<'a>>, bool)> {
        let mut params = Vec::new();
        self.cursor.expect(b'(')?;
        while self.cursor.has_item(params.len(), b')')? {
            if self.cursor.eat_word("...") {
                return self.cursor.expect(b')').map(|()| (params, true));
            }
            let at = self.cursor.at;
            let ty = self.types.read_sized(&mut self.cursor)?;
            let attributes = ValueAttributes::read(&mut self.cursor, &mut self.types)?;
            let name = (self.cursor.peek() == b'%').then(|| self.cursor.name(b'%')).transpose()?;
            params.push(Declared { ty, attributes, name, at });
        }
        Ok((params, false))
    }

    /// Gives the function its signature, and names its parameters.
    pub(super) fn receive_params(
        &mut self,
        result: Ty,
        attributes: ValueAttributes,
        params_at: usize,
    ) -> Result<()> {
        let mut signature = Signature::default();
        self.check_value_type(self.start, result)?;
        let route = self.describe_result(result, &mut signature)?;
        let address =
            (route == Route::Memory).then(|| self.b.function.add_param(Block::ENTRY, Type::I64));
        self.result = Returned { ty: result, attributes, route, address };
        self.cursor.move_to(params_at);
        let (params, is_variadic) = self.params()?;
        signature.variadic = is_variadic;
        for Declared { ty, attributes, name, at } in params {
            self.start = at;
            self.check_value_type(at, ty)?;
            let first = signature.params.len();
            self.describe(ty, attributes, &mut signature.params)?;
            let values = signature.params[first..]
                .iter()
                .map(|param| self.b.function.add_param(Block::ENTRY, param.ty));
            let values: Values = values.collect();
            if attributes.is_restricted && ty == Ty::Ptr {
                self.b.function.restrict_params.push(first as u32);
            }
            let value = self.receive(ty, attributes, &mut values.iter().copied())?;
            if attributes.is_result && result == Ty::Void {
                signature.results = vec![Type::I64];
                self.result.address = Some(value.value());
            }
            self.define_value(name, value, at)?;
        }
        self.check_stack_use(&signature)?;
        self.b.function.signature = signature;
        Ok(())
    }

    /// Adds the parameters that carry a value of type `ty`.
    #[inline]
    fn describe(&self, ty: Ty, attributes: ValueAttributes, params: &mut Vec<Param>) -> Result<()> {
        if attributes.by_value.is_some() || attributes.is_result {
            self.require(ty == Ty::Ptr, "a pointer for `byval` or `sret`", ty)?;
        }
        match ty {
            _ if let Some(pointee) = attributes.by_value => {
                let layout = self.types.layout(pointee);
                let size = layout.size.try_into().unwrap_or(u32::MAX);
                let align = attributes.align.unwrap_or(layout.align).max(8);
                params.push(Param { ty: Type::I64, passing: Passing::Copy { size, align } });
            }
            Ty::Ptr => params.push(Type::I64.into()),
            Ty::Int(..32) if attributes.extension.is_some() => params.push(Type::I32.into()),
            Ty::Int(65..=128) => params.extend(Wide::PARAMS),
            Ty::F80 => params.push(f80::PARAM),
            Ty::Vector(_) if self.types.member_count(ty) > 1 => {
                let (register, count) = self.vector_carriers(ty)?;
                params.extend(std::iter::repeat_n(Param::from(register), count));
            }
            Ty::Aggregate(_) => {
                for member in self.types.members(ty) {
                    match member.ty {
                        // Only an `i128` that stands alone keeps its halves together.
                        Ty::Int(65..=128) => params.extend([Param::from(Type::I64); 2]),
                        ty => self.describe(ty, ValueAttributes::default(), params)?,
                    }
                }
            }
            _ => self.types.for_each_part(ty, &mut |ty| params.push(ty.into())),
        }
        Ok(())
    }

    fn check_stack_use(&self, signature: &Signature) -> Result<()> {
        let bytes = signature.params.iter().map(|param| match param.passing {
            Passing::Copy { size, align } => u64::from(size) + u64::from(align),
            _ => 16,
        });
        if bytes.sum::<u64>() > MAX_ARGUMENT_BYTES {
            return self.fail("the arguments of a function may take at most 256 MiB");
        }
        Ok(())
    }

    /// The type and the number of the registers in which a vector travels. A short one is widened
    /// to one register, and a mask's lanes grow to fill one.
    fn vector_carriers(&self, ty: Ty) -> Result<(Type, usize)> {
        let (lane, count) = self.types.lanes(ty).unwrap_or((ty, 1));
        match lane.native().map(|lane| register_of(lane, u32::MAX)) {
            Some(register) if count.is_power_of_two() || (count, lane.bits()) == (3, 32) => {
                Ok((register, count.div_ceil(register.lanes() as usize)))
            }
            None if count <= 16
                && let Some(register) = self.types.packing(ty) =>
            {
                Ok((register, 1))
            }
            _ => self.unsupported("passing to or from a function", ty),
        }
    }

    /// Adds the values for the parameters that [`describe`](Self::describe) gave.
    #[inline]
    fn send(
        &mut self,
        value: &Operand,
        attributes: ValueAttributes,
        values: &mut Values,
    ) -> Result<()> {
        match (value.ty, attributes.extension) {
            (Ty::Int(..32), Some(signed)) => {
                values.push(self.int_resize(value, 32, signed).value())
            }
            (Ty::Int(_), Some(signed)) => values.extend(self.widen(value, signed)),
            (Ty::F80, _) => {
                let address = f80::temporary(&mut self.b);
                self.store_f80(value, address);
                values.push(address);
            }
            (Ty::Vector(_), _) if self.types.member_count(value.ty) > 1 => {
                let (register, count) = self.vector_carriers(value.ty)?;
                match self.types.packing(value.ty) {
                    Some(own) if own == register => values.extend_from_slice(&value.parts),
                    Some(_) => values.push(self.b.push(Op::Widen, register, &value.parts)),
                    None => {
                        let mut lanes = value.parts.clone();
                        lanes.resize(count * register.lanes() as usize, value.value());
                        values.extend(self.registers_from(register, &lanes));
                    }
                }
            }
            (Ty::Aggregate(_), _) => {
                for member in self.types.members(value.ty).collect::<Vec<_>>() {
                    let parts = &value.parts[member.part as usize..]
                        [..self.types.layout(member.ty).parts as usize];
                    self.send(
                        &Operand { ty: member.ty, parts: parts.into() },
                        ValueAttributes::default(),
                        values,
                    )?;
                }
            }
            _ => values.extend_from_slice(&value.parts),
        }
        Ok(())
    }

    /// Undoes [`send`](Self::send).
    fn receive(
        &mut self,
        ty: Ty,
        attributes: ValueAttributes,
        values: &mut dyn Iterator<Item = Value>,
    ) -> Result<Operand> {
        let mut parts = Parts::new();
        match ty {
            Ty::Int(bits) => {
                parts.extend(values.take(bits.div_ceil(64) as usize));
                parts[0] = self.b.resize(parts[0], container(bits), false);
                if bits != 1 || attributes.extension != Some(false) {
                    return Ok(self.wrap(bits, parts));
                }
            }
            Ty::F80 => return Ok(self.load_f80(values.next().expect("it was described"))),
            Ty::Vector(_) if let Some((lane, 1)) = self.types.lanes(ty) => {
                parts = self.receive(lane, ValueAttributes::default(), values)?.parts;
            }
            Ty::Vector(_) => {
                let (register, count) = self.vector_carriers(ty)?;
                parts.extend(values.take(count));
                match self.types.packing(ty) {
                    // Only the lowest bit of each lane is promised.
                    Some(_) if self.is_mask(ty) => {
                        let bits = self.b.binary_const(Op::And, parts[0], 1);
                        parts[0] = self.b.compare_const(Cond::Eq, bits, 1);
                    }
                    Some(own) if own == register => {}
                    Some(own) => parts[0] = self.b.push(Op::Narrow, own, &parts),
                    None => {
                        let lanes = 0..self.types.member_count(ty) as usize;
                        parts = lanes.map(|at| self.lane_of(&parts, at)).collect();
                    }
                }
            }
            Ty::Aggregate(_) => {
                for member in self.types.members(ty).collect::<Vec<_>>() {
                    parts
                        .extend(self.receive(member.ty, ValueAttributes::default(), values)?.parts);
                }
            }
            Ty::Void => {}
            _ => parts.extend(values.next()),
        }
        Ok(Operand { ty, parts })
    }

    /// Starts `signature` with what a result of type `ty` needs.
    fn describe_result(&self, ty: Ty, signature: &mut Signature) -> Result<Route> {
        if let Some(native) = ty.native() {
            signature.results.push(native);
            return Ok(Route::Registers);
        }
        let mut carriers = Vec::new();
        self.describe(ty, ValueAttributes::default(), &mut carriers)?;
        let (mut in_registers, mut on_stack, mut vectors) = (Vec::new(), 0u16, 0);
        for (index, &carrier) in carriers.iter().enumerate() {
            if carrier == f80::PARAM || carrier.ty.is_float() && vectors >= FLOAT_RESULTS {
                on_stack |= 1u16.unbounded_shl(index as u32);
            } else {
                vectors += usize::from(!carrier.ty.is_int());
                in_registers.push(carrier.ty);
            }
        }
        if in_registers.len() - vectors > self.module.abi.banks[0].results as usize
            || vectors > self.module.abi.banks[1].results as usize
            || carriers.len() - in_registers.len() > X87_RESULTS as usize
        {
            signature.params.push(Type::I64.into());
            signature.results.push(Type::I64);
            return Ok(Route::Memory);
        }
        signature.results = in_registers;
        (signature.returns_f80, signature.f80_pair) = (on_stack != 0, on_stack.count_ones() > 1);
        Ok(if on_stack == 0 { Route::Registers } else { Route::X87(on_stack) })
    }

    /// The arguments of a return: the parts for registers, and the address of the others.
    fn gather_x87_results(&mut self, parts: &[Value], on_stack: u16) -> Values {
        let is_stacked = |&(index, _): &(usize, Value)| on_stack >> index & 1 != 0;
        let (stacked, others): (Vec<_>, Vec<_>) =
            parts.iter().copied().enumerate().partition(is_stacked);
        let address = match stacked[..] {
            [(_, only)] if self.b.ty(only).is_int() => only,
            _ => {
                let start = self.b.temporary(X87_RESULTS * X87_BYTES, X87_BYTES);
                for (offset, (_, part)) in (0..).step_by(X87_BYTES as usize).zip(stacked) {
                    let to = self.b.offset(start, offset);
                    match self.b.ty(part).is_int() {
                        true => self.b.copy(to, part, X87_BYTES.into()),
                        false => f80::from_scalar(&mut self.b, to, part, true),
                    }
                }
                start
            }
        };
        others.into_iter().map(|(_, part)| part).chain([address]).collect()
    }

    /// Undoes [`gather_x87_results`](Self::gather_x87_results), after a call.
    fn scatter_x87_results(
        &mut self,
        ty: Ty,
        in_registers: &[Value],
        mut address: Value,
        on_stack: u16,
    ) -> Result<Values> {
        let (mut carriers, mut parts) = (Vec::new(), Values::from_slice(in_registers));
        self.describe(ty, ValueAttributes::default(), &mut carriers)?;
        for (index, carrier) in carriers.iter().enumerate().filter(|it| on_stack >> it.0 & 1 != 0) {
            let part = match carrier.ty.is_float() {
                true => f80::to_scalar(&mut self.b, address, carrier.ty, true),
                false => address,
            };
            parts.insert(index, part);
            address = self.b.offset(address, X87_BYTES.into());
        }
        Ok(parts)
    }

    pub(super) fn ret(&mut self) -> Result<()> {
        let Returned { ty, attributes, route, address } = self.result;
        self.expect_type(ty)?;
        let value = if ty == Ty::Void { Operand::void() } else { self.operand(ty)? };
        let mut values = Values::from_iter(address);
        match (address, ty) {
            (Some(address), _) if route == Route::Memory => {
                self.store_value(Op::Store, ty, &value.parts, address)?
            }
            (_, Ty::Int(_)) => {
                values.extend(self.widen(&value, attributes.extension == Some(true)))
            }
            _ => self.send(&value, attributes, &mut values)?,
        }
        if let Route::X87(on_stack) = route {
            values = self.gather_x87_results(&values, on_stack);
        }
        self.b.ret(&values);
        Ok(())
    }

    #[inline]
    pub(super) fn begin_call(&mut self, result: Ty) -> Result<Call> {
        let (mut signature, mut args) = (Signature::default(), Values::new());
        let route = self.describe_result(result, &mut signature)?;
        if route == Route::Memory {
            let layout = self.types.layout(result);
            args.push(self.b.temporary(layout.size as u32, layout.align));
        }
        Ok(Call { signature, args, result, route })
    }

    #[inline]
    pub(super) fn add_argument(
        &mut self,
        call: &mut Call,
        value: &Operand,
        attributes: ValueAttributes,
    ) -> Result<()> {
        if attributes.is_result && call.result == Ty::Void {
            call.signature.results = vec![Type::I64];
        }
        self.describe(value.ty, attributes, &mut call.signature.params)?;
        self.send(value, attributes, &mut call.args)
    }

    #[inline]
    pub(super) fn finish_call(
        &mut self,
        call: Call,
        callee: Value,
        attributes: ValueAttributes,
    ) -> Result<Operand> {
        let Call { signature, mut args, result, route } = call;
        self.check_stack_use(&signature)?;
        let x87_bytes = signature.f80_offsets().len() as u32 * X87_BYTES;
        let f80_place = (x87_bytes > 0).then(|| self.b.temporary(x87_bytes, X87_BYTES));
        args.extend(f80_place);
        let must_tail = signature.must_tail;
        let is_forwardable = route == Route::Registers && signature.results.len() < 2;
        if must_tail && !(is_forwardable && signature.results == self.b.function.signature.results)
        {
            return self.fail("a `musttail` call must have its caller's result, in one register");
        }
        let own = signature.callee_results().len();
        let sig = self.b.function.callees.next_key();
        let results = self.b.call_results(signature, callee, &args);
        if let [exception, action] = results[own..] {
            self.unwinding.caught = Some((sig, [exception, action]));
        }
        if must_tail {
            // The result goes back as it is. What converts it for the `ret` is never reached.
            self.b.ret(&results);
            self.b.block = self.b.add_block();
        }
        match route {
            Route::Registers if result.native().is_some() => Ok(Operand::new(result, results[0])),
            Route::Registers => self.receive(result, attributes, &mut results.into_iter()),
            Route::X87(on_stack) => {
                let parts =
                    self.scatter_x87_results(result, &results, args[args.len() - 1], on_stack)?;
                self.receive(result, attributes, &mut parts.into_iter())
            }
            Route::Memory => self.load_value(Op::Load, result, args[0]),
        }
    }

    /// Calls a function of the C library or the support library.
    pub(super) fn call_library(
        &mut self,
        name: &str,
        result: Ty,
        args: &[Operand],
    ) -> Result<Operand> {
        let mut call = self.begin_call(result)?;
        for arg in args {
            self.add_argument(&mut call, arg, ValueAttributes::default())?;
        }
        let callee = self.b.global(self.imports.function(name));
        self.finish_call(call, callee, ValueAttributes::default())
    }
}
