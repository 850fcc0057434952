//! Arguments and results, on both sides of a call.

use smallvec::{SmallVec, smallvec};
use tdcc_ir::{Block, Line, Value};

use super::{Lowering, Val, memory::Place};
use crate::{
    c::{
        abi::{Convention, PassMode},
        globals::State,
        tree::{Base, ExprId, Form},
        types::{Shape, Ty},
    },
    lower::wide::Wide,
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
        let mut values = params.into_iter().skip(usize::from(self.result.1 == PassMode::Memory));
        for (&(local, passed), mode) in self.body.params.iter().zip(modes) {
            let ty = self.body.locals[local].ty;
            let value = self.receive(passed, mode, &mut values);
            match self.convert(value, passed, self.sema.types.unqualified(ty)) {
                Val::At(address) => self.locals[local] = Some(address),
                value => {
                    let place = Place::new(self.local(local), ty);
                    self.store(value, place);
                }
            }
        }
    }

    pub(super) fn return_value(&mut self, expr: Option<ExprId>) {
        let (ty, mode) = self.result.clone();
        let mut results = Values::new();
        if mode == PassMode::Memory {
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

    pub(super) fn call(&mut self, callee: ExprId, args: &[ExprId], line: Line) -> Val {
        let (body, types) = (self.body, &self.sema.types);
        let function = types.pointee(body[callee].ty).expect("a callee is a pointer");
        let prototype = types.prototype(function).expect("only functions are called");
        let ty = prototype.result;
        let Convention { mut signature, result, params } =
            Convention::new(types, &self.sema.module.abi, ty, args.iter().map(|&arg| body[arg].ty));
        let direct = match body[callee].form {
            Form::Address(Base::Global(id), 0) => Some(&self.sema.globals[id]),
            _ => None,
        };
        // A function without a prototype may take `...`, unless its definition has been seen.
        let is_defined =
            direct.is_some_and(|it| !matches!(it.state, State::Declared) && it.ty == function);
        signature.variadic = prototype.variadic || (prototype.unchecked && !is_defined);
        signature.returns_twice = direct.is_some_and(|it| it.properties.returns_twice);

        // Right to left, as gcc does, since some programs depend on it.
        let mut values: SmallVec<[Val; 8]> = smallvec![Val::Void; args.len()];
        for (value, &arg) in values.iter_mut().zip(args).rev() {
            *value = self.value(arg);
        }
        let callee = self.scalar(callee);
        let outer_line = self.b.line;
        // A call that no source spells has the line of its statement.
        if line.number != 0 {
            self.b.line = line;
        }
        let room = matches!(result, PassMode::Memory | PassMode::X87).then(|| self.temporary(ty));
        let mut sent: Values = room.filter(|_| result == PassMode::Memory).into_iter().collect();
        for ((value, &arg), mode) in values.into_iter().zip(args).zip(&params) {
            self.send(value, body[arg].ty, mode, &mut sent);
        }
        sent.extend(room.filter(|_| result == PassMode::X87));
        let (first, second) = self.b.call(signature, callee, &sent);
        let value =
            self.receive(ty, &result, &mut [room.unwrap_or(first)].into_iter().chain(second));
        self.b.line = outer_line;
        value
    }
}
