//! Arguments and results, on both sides of a call.

use smallvec::SmallVec;
use tdcc_ir::{Block, Line, Signature, Type, Value};

use super::{Lowering, Val, memory::Place};
use crate::{
    c::{
        abi::{Convention, PassMode},
        globals::{GlobalId, State},
        instance::Instance,
        tree::{Base, Builtin, ExprId, Form},
        types::{RESTRICT, Shape, Ty},
    },
    lower::{unwind, wide::Wide},
};

type Values = SmallVec<[Value; 8]>;

impl Lowering<'_, '_> {
    /// Appends the IR values that carry a C value.
    fn send(&mut self, value: Val, ty: Ty, mode: &PassMode, out: &mut Values) {
        match (value, mode) {
            (Val::Void, _) => {}
            (Val::Wide(Wide { low, high }), _) => out.extend([low, high]),
            (Val::Scalar(value), &PassMode::Scalar(wide)) if wide.is_int() => {
                out.push(self.b.resize(value, wide, self.sema.types.is_signed(ty)));
            }
            // The bits of a `_Float16`.
            (Val::Scalar(bits), PassMode::Scalar(Type::F32)) if self.b.ty(bits).is_int() => {
                let bits = self.b.resize(bits, Type::I32, false);
                out.push(self.b.bitcast(bits, Type::F32));
            }
            (_, PassMode::Pieces(pieces)) => {
                // Whole registers are loaded, which must not read past the record's end.
                let size = self.sema.types.size(ty) as i64;
                let overruns =
                    pieces.iter().any(|&(offset, ty)| offset + i64::from(ty.bytes()) > size);
                let start = if overruns { self.detached(value, ty) } else { value }.single();
                for &(offset, ty) in pieces {
                    let address = self.b.offset(start, offset);
                    out.push(self.b.load(ty, address));
                }
            }
            _ => out.push(value.single()),
        }
    }

    /// Makes a C value of the IR values that carried it.
    fn receive(
        &mut self,
        ty: Ty,
        mode: &PassMode,
        values: &mut impl Iterator<Item = Value>,
    ) -> Val {
        let mut next = || values.next().expect("the signature has a value for each piece");
        match (self.sema.types.shape(ty), mode) {
            (Shape::Void, _) => Val::Void,
            (Shape::Scalar(Type::I16), PassMode::Scalar(Type::F32)) => {
                let bits = self.b.bitcast(next(), Type::I32);
                Val::Scalar(self.b.resize(bits, Type::I16, false))
            }
            (Shape::Scalar(own), _) => {
                let value = Val::Scalar(self.b.resize(next(), own, false));
                self.wrapped(value, ty)
            }
            (Shape::Wide, _) => self.wrapped(Val::Wide(Wide { low: next(), high: next() }), ty),
            (_, PassMode::Pieces(pieces)) => {
                let start = self.temporary(ty);
                for &(offset, _) in pieces {
                    let address = self.b.offset(start, offset);
                    self.b.store(next(), address);
                }
                Val::At(start)
            }
            _ => Val::At(next()),
        }
    }

    /// Puts the arguments of the function being lowered into its variables.
    pub(super) fn receive_parameters(&mut self, modes: &[PassMode]) {
        let params = Values::from_slice(&self.b.function.blocks[Block::ENTRY].params);
        let mut values =
            params.iter().copied().skip(usize::from(self.result.1 == PassMode::Memory));
        for (index, (&(local, passed), mode)) in self.body.params.iter().zip(modes).enumerate() {
            let ty = self.body.locals[local].ty;
            let value = match self.is_microsoft {
                true => self.microsoft_parameter(index, passed),
                false => self.receive(passed, mode, &mut values),
            };
            if let (Val::Scalar(pointer), true) = (value, ty.is(RESTRICT)) {
                let index = params.iter().position(|&it| it == pointer);
                self.b.function.restrict_params.extend(index.map(|it| it as u32));
            }
            match self.convert(value, passed, self.sema.types.unqualified(ty)) {
                Val::At(address) if self.sema.describer.is_none() => {
                    self.locals[local] = Some(address)
                }
                value => {
                    let place = Place::new(self.local(local), ty);
                    self.store(value, place);
                }
            }
        }
        let pack = self.instance.and_then(|it| it.pack.as_deref()).unwrap_or(&[]);
        for (&ty, mode) in pack.iter().zip(&modes[self.body.params.len()..]) {
            let value = self.receive(ty, mode, &mut values);
            self.pack.push((value, ty));
        }
    }

    pub(super) fn return_value(&mut self, expr: Option<ExprId>) {
        let (ty, mode) = self.result.clone();
        let mut results = Values::new();
        if self.is_microsoft {
            let value = expr.map_or(Val::Void, |expr| self.value(expr));
            results.push(self.microsoft_result(value));
        } else if mode == PassMode::Memory {
            let address = self.b.function.blocks[Block::ENTRY].params[0];
            if let Some(value) = expr.map(|expr| self.value(expr)) {
                self.store(value, Place::new(address, ty));
            }
            results.push(address);
        } else {
            let mut value = match expr {
                Some(expr) => self.value(expr),
                None => self.placeholder(ty),
            };
            if self.guard.is_some() {
                value = self.detached(value, ty);
            }
            self.send(value, ty, &mode, &mut results);
        }
        self.leave_function(&results);
    }

    pub(super) fn tail_call(&mut self, call: ExprId) {
        let Form::Call { callee, args, line } = self.body[call].form else {
            unreachable!("the parser saw a call")
        };
        self.call(callee, args.as_slice(&self.body.lists), line, true);
        self.close();
    }

    fn has_pack(&self) -> bool {
        self.instance.is_some_and(|it| it.pack.is_some())
    }

    /// `__builtin_va_arg_pack_len()`. The pack itself gets here only where it cannot stand.
    pub(super) fn pack_length(&mut self, expr: ExprId) -> Val {
        if !self.has_pack() || matches!(self.body[expr].form, Form::Builtin(Builtin::Pack, _)) {
            self.refuse(expr, "only an inline function can pass its `...` on, and only as the last argument of a call");
        }
        Val::Scalar(self.b.constant(Type::I32, self.pack.len() as i64))
    }

    /// The instance of `function` that a call goes to, if it goes to one, and whether that takes `...`.
    fn instance_for(
        &mut self,
        callee: ExprId,
        args: &[ExprId],
        values: &[(Val, Ty)],
    ) -> Option<(GlobalId, bool)> {
        let function = self.body.direct_callee(callee)?;
        let body = self.sema.globals[function].template()?.clone();
        // A wrapper that names itself means the real function.
        if self.instance.is_some_and(|it| it.function == function)
            && self.sema.globals[function].is_inline_only()
        {
            return None;
        }
        let unnamed = values.get(body.params.len()..)?.iter().map(|it| it.1);
        let bound =
            |&index: &u32| Some((index, self.body.rest_of_member(*args.get(index as usize)?)?));
        let bounds = body.bounded_params.iter().filter_map(bound).collect();
        let (pack, keeps_dots) = (body.uses_pack.then(|| unnamed.collect()), !body.uses_pack);
        let id = self.sema.instantiate(Instance { function, pack, bounds }, body);
        if id.is_none() {
            self.refuse(callee, "inlining this function never ends");
        }
        Some((id?, keeps_dots))
    }

    /// Calls `target`, which stands for `callee`, and gives the results.
    #[inline]
    pub(super) fn emit_call(
        &mut self,
        callee: ExprId,
        signature: Signature,
        target: Value,
        args: &[Value],
    ) -> tdcc_ir::Values {
        let is_nothrow = |id| self.sema.globals[id].properties.nothrow;
        let may_unwind = self.sema.options.exceptions
            && !self.body.direct_callee(callee).is_some_and(is_nothrow);
        match may_unwind.then(|| self.landing_pad()).flatten() {
            Some(pad) => unwind::invoke(&mut self.b, signature, target, args, pad)[..].into(),
            None => self.b.call_results(signature, target, args),
        }
    }

    /// Evaluates arguments from right to left, as gcc does, since some programs depend on it.
    fn arguments(&mut self, args: &[ExprId]) -> SmallVec<[(Val, Ty); 8]> {
        let mut values = SmallVec::new();
        for &arg in args.iter().rev() {
            match self.body[arg].form {
                Form::Builtin(Builtin::Pack, _) if self.has_pack() && args.last() == Some(&arg) => {
                    values.extend(self.pack.iter().rev().copied());
                }
                _ => values.push((self.value(arg), self.body[arg].ty)),
            }
        }
        values.reverse();
        values
    }

    pub(super) fn call(
        &mut self,
        callee: ExprId,
        args: &[ExprId],
        line: Line,
        must_tail: bool,
    ) -> Val {
        let values = self.arguments(args);
        let instance = self.instance_for(callee, args, &values);
        let types = &self.sema.types;
        let function = types.pointee(self.body[callee].ty).expect("a callee is a pointer");
        let prototype = types.prototype(function).expect("only functions are called");
        let ty = prototype.result;
        let Convention { mut signature, result, params } =
            Convention::new(types, &self.sema.module.abi, ty, values.iter().map(|it| it.1));
        let direct = self.body.direct_callee(callee).map(|id| &self.sema.globals[id]);
        // A function without a prototype may take `...`, unless its definition has been seen.
        let is_defined =
            direct.is_some_and(|it| !matches!(it.state, State::Declared) && it.ty == function);
        let may_take_more = prototype.variadic || (prototype.unchecked && !is_defined);
        signature.variadic = may_take_more && instance.is_none_or(|it| it.1);
        signature.returns_twice = direct.is_some_and(|it| it.properties.returns_twice);

        signature.must_tail = must_tail;
        signature.no_track = prototype.no_cf_check && direct.is_none();
        let is_microsoft = prototype.is_microsoft;
        if must_tail && (is_microsoft || self.is_microsoft) {
            self.refuse(callee, "`musttail` does not go with `ms_abi`");
        }

        let target = match instance {
            Some((id, _)) => self.address(Base::Global(id), 0),
            None => self.scalar(callee),
        };
        let outer_line = self.b.line;
        // A call that no source spells has the line of its statement.
        if line.number != 0 {
            self.b.line = line;
        }
        if is_microsoft {
            let value = self.microsoft_call(callee, target, &values, ty);
            self.b.line = outer_line;
            return value;
        }
        let room = matches!(result, PassMode::Memory | PassMode::X87).then(|| self.temporary(ty));
        let mut sent = Values::new();
        if let (Some(room), PassMode::Memory) = (room, &result) {
            sent.push(room);
        }
        for (&(value, ty), mode) in values.iter().zip(&params) {
            self.send(value, ty, mode, &mut sent);
        }
        if let (Some(room), PassMode::X87) = (room, &result) {
            sent.push(room);
        }
        let results = self.emit_call(callee, signature, target, &sent);
        if must_tail {
            // The result goes back as it is. What converts it is never reached.
            self.b.ret(&results);
            self.b.block = self.b.add_block();
        }
        let value = self.receive(ty, &result, &mut room.into_iter().chain(results.iter().copied()));
        self.b.line = outer_line;
        value
    }
}
