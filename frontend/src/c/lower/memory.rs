//! Reading and writing objects: plain, volatile and atomic ones, bit-fields, and initialisers.

use tdcc_ir::{Op, Type, Value};

use super::{Lowering, Val};
use crate::{
    c::{
        tree::{Base, ExprId, Form, Initializer, LocalId, Temp},
        types::{ATOMIC, Bits, Shape, Ty, VOLATILE},
    },
    lower::{atomic, f80, wide::Wide},
};

/// An object whose address is computed.
#[derive(Clone, Copy)]
pub struct Place {
    address: Value,
    ty: Ty,
    bits: Option<Bits>,
}

impl Place {
    pub fn new(address: Value, ty: Ty) -> Place {
        Place { address, ty, bits: None }
    }

    fn load_op(self) -> Op {
        if self.ty.is(VOLATILE | ATOMIC) { Op::VolatileLoad } else { Op::Load }
    }

    fn store_op(self) -> Op {
        if self.ty.is(VOLATILE) { Op::VolatileStore } else { Op::Store }
    }
}

/// The accesses that cover exactly the bytes of a bit-field, so that no neighbour is touched and
/// nothing is read past the end. Each is its offset and its type.
fn accesses(bits: Bits) -> impl Iterator<Item = (i64, Type)> {
    let bytes = bits.bytes() as u32;
    let used = [Type::I64, Type::I32, Type::I16, Type::I8]
        .into_iter()
        .filter(move |ty| bytes & ty.bytes() != 0);
    used.map(move |ty| (i64::from(bytes & !(2 * ty.bytes() - 1)), ty))
}

impl Lowering<'_, '_> {
    pub(super) fn local(&mut self, id: LocalId) -> Value {
        self.locals[id].unwrap_or_else(|| {
            let (local, types) = (self.body.locals[id], &self.sema.types);
            let size = types.size(local.ty);
            let least = if size >= 16 && types.is_array(local.ty) { 16 } else { local.align };
            let address = self.allocate(size, types.align(local.ty).max(local.align).max(least));
            *self.locals[id].insert(address)
        })
    }

    pub(super) fn address(&mut self, base: Base, offset: i64) -> Value {
        let start = match base {
            Base::Local(local) => self.local(local),
            Base::Pointer(expr) | Base::Value(expr) => self.scalar(expr),
            Base::Global(id) => {
                let symbol = self.sema.symbol(id);
                match self.sema.globals[id].thread_local {
                    true => self.b.push(Op::ThreadLocal(symbol), Type::I64, &[]),
                    false => self.b.global(symbol),
                }
            }
        };
        self.b.offset(start, offset)
    }

    pub(super) fn locate(&mut self, object: ExprId) -> Place {
        match self.body[object].form {
            Form::Object(base, offset) => {
                Place::new(self.address(base, offset), self.body[object].ty)
            }
            Form::BitField(object, bits) => Place { bits: Some(bits), ..self.locate(object) },
            _ => unreachable!("only objects have places"),
        }
    }

    pub(super) fn load(&mut self, place: Place) -> Val {
        match (self.sema.types.shape(place.ty), place.bits) {
            (Shape::Scalar(ty), None) => {
                Val::Scalar(self.b.push(place.load_op(), ty, &[place.address]))
            }
            (Shape::Scalar(ty), Some(bits)) => Val::Scalar(self.load_bits(place, bits, ty)),
            (Shape::Wide, _) => Val::Wide(Wide::load(&mut self.b, place.load_op(), place.address)),
            _ if place.ty.is(ATOMIC) => {
                let bits = self.b.push(Op::VolatileLoad, self.atomic_type(place), &[place.address]);
                let copy = self.temporary(place.ty);
                self.b.store(bits, copy);
                Val::At(copy)
            }
            _ => Val::At(place.address),
        }
    }

    fn atomic_type(&self, place: Place) -> Type {
        Type::int(8 * self.sema.types.size(place.ty) as u32).expect("other sizes are refused")
    }

    pub(super) fn store(&mut self, value: Val, place: Place) {
        let (address, is_atomic) = (place.address, place.ty.is(ATOMIC));
        match (value, place.bits) {
            (Val::Scalar(value), Some(bits)) => self.store_bits(value, place, bits),
            (Val::Scalar(value), _) if is_atomic => drop(atomic::swap(&mut self.b, address, value)),
            (Val::Scalar(value), _) => self.b.effect(place.store_op(), &[value, address]),
            (Val::Wide(value), _) => value.store(&mut self.b, place.store_op(), address),
            (Val::At(from), _) if is_atomic => {
                let bits = self.b.load(self.atomic_type(place), from);
                atomic::swap(&mut self.b, address, bits);
            }
            (Val::At(from), _) => {
                match (self.sema.types.shape(place.ty), self.sema.types.size(place.ty)) {
                    (Shape::F80, _) => f80::copy(&mut self.b, address, from),
                    (_, 0) => {}
                    (_, size) => self.b.copy(address, from, size),
                }
            }
            (Val::Void, _) => {}
        }
    }

    /// Shifts left, or right by a negative count.
    fn shift(&mut self, value: Value, count: i64) -> Value {
        match count {
            0 => value,
            1.. => self.b.binary_const(Op::Shl, value, count),
            _ => self.b.binary_const(Op::Srl, value, -count),
        }
    }

    fn load_bits(&mut self, place: Place, bits: Bits, ty: Type) -> Value {
        let work = if bits.bytes() > 4 { Type::I64 } else { ty.max(Type::I32) };
        let mut joined = None;
        for (offset, access) in accesses(bits) {
            let address = self.b.offset(place.address, offset);
            let piece = self.b.push(place.load_op(), access, &[address]);
            let piece = self.b.resize(piece, work, false);
            let piece = self.shift(piece, 8 * offset - i64::from(bits.shift));
            joined = Some(joined.map_or(piece, |joined| self.b.binary(Op::Or, joined, piece)));
        }
        self.keep_bits(joined.expect("a named bit-field has bits"), place, bits, ty)
    }

    /// What a bit-field holds, from an integer whose low bits are its own.
    fn keep_bits(&mut self, value: Value, place: Place, bits: Bits, ty: Type) -> Value {
        let spare = i64::from(self.b.ty(value).bits()) - i64::from(bits.width);
        let value = match spare {
            0 => value,
            _ if self.sema.types.is_signed(place.ty) => {
                let top = self.shift(value, spare);
                self.b.binary_const(Op::Sra, top, spare)
            }
            _ => self.b.binary_const(Op::And, value, (u64::MAX >> (64 - bits.width)) as i64),
        };
        self.b.resize(value, ty, false)
    }

    fn store_bits(&mut self, value: Value, place: Place, bits: Bits) {
        let field = (u128::MAX >> (128 - bits.width)) << bits.shift;
        for (offset, access) in accesses(bits) {
            let (address, mask) =
                (self.b.offset(place.address, offset), (field >> (8 * offset)) as i64);
            let is_whole = access.signed(mask) == -1;
            let mut new = match self.b.function.as_const(value) {
                Some(known) => {
                    let placed = (i128::from(known) << bits.shift) >> (8 * offset);
                    self.b.constant(access, placed as i64 & mask)
                }
                None => {
                    let wide = self.b.resize(value, access.max(self.b.ty(value)), false);
                    let placed = self.shift(wide, i64::from(bits.shift) - 8 * offset);
                    let placed = self.b.resize(placed, access, false);
                    if is_whole { placed } else { self.b.binary_const(Op::And, placed, mask) }
                }
            };
            if !is_whole {
                let old = self.b.push(place.load_op(), access, &[address]);
                let kept = self.b.binary_const(Op::And, old, !mask);
                new = self.b.binary(Op::Or, kept, new);
            }
            self.b.effect(place.store_op(), &[new, address]);
        }
    }

    /// What an object holds after `value` is stored in it.
    fn as_stored(&mut self, value: Val, place: Place) -> Val {
        match (value, place.bits) {
            (Val::Scalar(value), Some(bits)) => {
                Val::Scalar(self.keep_bits(value, place, bits, self.b.ty(value)))
            }
            _ => value,
        }
    }

    /// A value that later stores cannot change.
    pub(super) fn detached(&mut self, value: Val, ty: Ty) -> Val {
        let Val::At(_) = value else { return value };
        let copy = self.temporary(ty);
        self.store(value, Place::new(copy, ty.bare()));
        Val::At(copy)
    }

    pub(super) fn assign(&mut self, target: ExprId, value: ExprId, is_wanted: bool) -> Val {
        let (mut value, place) = (self.value(value), self.locate(target));
        if is_wanted {
            value = self.detached(value, place.ty);
        }
        self.store(value, place);
        if is_wanted { self.as_stored(value, place) } else { Val::Void }
    }

    /// Changes an object. Gives its old or its new value, if either is wanted.
    pub(super) fn update(
        &mut self,
        target: ExprId,
        temp: Temp,
        new: ExprId,
        gives_old: Option<bool>,
    ) -> Val {
        let place = self.locate(target);
        if place.ty.is(ATOMIC) && place.bits.is_none() {
            let (old, new) = self.update_atomically(place, temp, new);
            return if gives_old == Some(true) { old } else { new };
        }
        let mut old = self.load(place);
        if gives_old == Some(true) {
            old = self.detached(old, place.ty);
        }
        self.temps[temp] = Some(old);
        let new = self.value(new);
        self.store(new, place);
        match gives_old {
            Some(true) => old,
            Some(false) => self.as_stored(new, place),
            None => Val::Void,
        }
    }

    fn update_atomically(&mut self, place: Place, temp: Temp, new: ExprId) -> (Val, Val) {
        if let Form::Binary(op @ (Op::Add | Op::Sub), left, right) = self.body[new].form
            && matches!(self.body[left].form, Form::Temp(it) if it == temp)
        {
            let operand = self.scalar(right);
            let old = atomic::fetch(&mut self.b, op, place.address, operand);
            return (Val::Scalar(old), Val::Scalar(self.b.binary(op, old, operand)));
        }
        let ty = self.shape(new).scalar().expect("other atomic types are refused");
        let attempt = atomic::Update::begin(&mut self.b, ty, place.address);
        let old = Val::Scalar(attempt.old);
        self.temps[temp] = Some(old);
        let new = self.scalar(new);
        attempt.commit(&mut self.b, new);
        (old, Val::Scalar(new))
    }

    pub(super) fn initialize(&mut self, initializer: &Initializer) {
        let (body, start) = (self.body, self.local(initializer.local));
        initializer.shared.iter().for_each(|&expr| self.effect(expr));
        let size = self.sema.types.size(body.locals[initializer.local].ty);
        let mut copied = 0;
        if let Some((template, length)) = initializer.template {
            let template = self.address(Base::Global(template), 0);
            self.b.copy(start, template, length);
            copied = length;
        }
        let whole_stores =
            initializer.stores.iter().filter(|it| it.bits.is_none() && it.offset >= copied);
        let stored: u64 =
            whole_stores.map(|store| self.sema.types.size(body[store.value].ty)).sum();
        let is_zeroed = copied + stored < size;
        if is_zeroed {
            let (rest, zero) = (self.b.offset(start, copied as i64), self.b.constant(Type::I8, 0));
            let length = self.length(size - copied);
            self.b.effect(Op::MemSet, &[rest, zero, length]);
        }
        for store in &initializer.stores {
            let expr = body[store.value];
            if !(is_zeroed && matches!(expr.form, Form::Int(value) if value.get() == 0)) {
                let (value, address) =
                    (self.value(store.value), self.b.offset(start, store.offset as i64));
                self.store(value, Place { address, ty: expr.ty, bits: store.bits });
            }
        }
    }
}
