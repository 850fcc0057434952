//! Reading and writing objects: plain and volatile ones, and initialisers.

use tdcc_ir::{Builder, Op, Type, Value};

use super::{Lowering, Val};
use crate::{
    c::{
        tree::{Base, ExprId, Form, Initializer, LocalId, Temp},
        types::{ATOMIC, Bits, Shape, Ty, VOLATILE},
    },
    lower::{f80, wide::Wide},
};

/// An object whose address is computed.
#[derive(Clone, Copy)]
pub struct Place {
    pub address: Value,
    pub ty: Ty,
    pub bits: Option<Bits>,
    /// For a lane of a vector variable, at whose start the address is: its type and the index.
    pub lane: Option<(Type, u32)>,
}

impl Place {
    pub fn new(address: Value, ty: Ty) -> Place {
        Place { address, ty, bits: None, lane: None }
    }

    /// Its own address, even if it is a lane.
    pub fn whole_address(self, b: &mut Builder) -> Value {
        let offset = self.lane.map_or(0, |(ty, index)| ty.lane().bytes() * index);
        b.offset(self.address, offset.into())
    }

    pub fn load_op(self) -> Op {
        if self.ty.is(VOLATILE | ATOMIC) { Op::VolatileLoad } else { Op::Load }
    }

    pub fn store_op(self) -> Op {
        if self.ty.is(VOLATILE) { Op::VolatileStore } else { Op::Store }
    }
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
            Form::Object(Base::Local(local), offset)
                if let Some(place) = self.lane_of(local, offset, self.body[object].ty) =>
            {
                place
            }
            Form::Object(base, offset) => {
                Place::new(self.address(base, offset), self.body[object].ty)
            }
            Form::BitField(object, bits) => {
                let Form::Object(base, offset) = self.body[object].form else {
                    unreachable!("a bit-field is in an object")
                };
                Place {
                    bits: Some(bits),
                    ..Place::new(self.address(base, offset), self.body[object].ty)
                }
            }
            _ => unreachable!("only objects have places"),
        }
    }

    /// A lane is reached through its whole variable, so that this can stay in a register.
    #[inline]
    fn lane_of(&mut self, local: LocalId, offset: i64, ty: Ty) -> Option<Place> {
        let (types, whole) = (&self.sema.types, self.body.locals[local].ty);
        let vector = types.shape(whole).scalar().filter(|it| it.is_vector())?;
        let (offset, stride) = (u32::try_from(offset).ok()?, vector.lane().bytes());
        let is_lane = types.shape(ty) == Shape::Scalar(vector.lane())
            && offset.is_multiple_of(stride)
            && offset < vector.bytes();
        (is_lane && !ty.is(VOLATILE | ATOMIC) && !whole.is(VOLATILE)).then(|| Place {
            lane: Some((vector, offset / stride)),
            ..Place::new(self.local(local), ty)
        })
    }

    pub(super) fn load(&mut self, place: Place) -> Val {
        let value = match self.sema.types.shape(place.ty) {
            _ if let Some(bits) = place.bits => return self.load_field(place, bits),
            _ if place.ty.is(ATOMIC) => return self.load_atomically(place),
            _ if let Some((vector, index)) = place.lane => {
                let whole = self.b.load(vector, place.address);
                Val::Scalar(self.b.extract(whole, index))
            }
            Shape::Scalar(ty) => Val::Scalar(self.b.push(place.load_op(), ty, &[place.address])),
            Shape::Wide => Val::Wide(Wide::load(&mut self.b, place.load_op(), place.address)),
            _ if self.is_volatile(place) => {
                let copy = self.temporary(place.ty);
                self.copy_volatile(copy, place.address, place.ty);
                Val::At(copy)
            }
            _ => Val::At(place.address),
        };
        self.wrapped(value, place.ty)
    }

    /// Whether an object in memory, or some member of it, is volatile.
    fn is_volatile(&self, place: Place) -> bool {
        self.sema.types.inner_qualifiers(place.ty) & VOLATILE != 0
    }

    fn copy_volatile(&mut self, to: Value, from: Value, ty: Ty) {
        match (self.sema.types.shape(ty), self.sema.types.size(ty)) {
            (Shape::F80, _) => self.b.volatile_copy(to, from, f80::BYTES),
            (_, 0) => {}
            (_, size) => self.b.volatile_copy(to, from, size),
        }
    }

    pub(super) fn store(&mut self, value: Val, place: Place) {
        let address = place.address;
        match (value, place.bits) {
            (_, Some(bits)) => self.store_field(value, place, bits),
            _ if place.ty.is(ATOMIC) => self.store_atomically(value, place),
            (Val::Scalar(value), _) if let Some((vector, index)) = place.lane => {
                let old = self.b.load(vector, address);
                let new = self.b.insert(old, value, index);
                self.b.store(new, address);
            }
            (Val::Scalar(value), _) => self.b.effect(place.store_op(), &[value, address]),
            (Val::Wide(value), _) => value.store(&mut self.b, place.store_op(), address),
            (Val::At(from), _) if self.is_volatile(place) => {
                self.copy_volatile(address, from, place.ty)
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

    pub(super) fn initialize(&mut self, initializer: &Initializer) {
        let (body, start) = (self.body, self.local(initializer.local));
        initializer.shared.iter().for_each(|&expr| self.effect(expr));
        let ty = body.locals[initializer.local].ty;
        let (size, volatile) =
            (self.sema.types.size(ty), self.sema.types.inner_qualifiers(ty) & VOLATILE);
        let (copy, fill) = match volatile {
            0 => (Op::MemCopy, Op::MemSet),
            _ => (Op::VolatileMemCopy, Op::VolatileMemSet),
        };
        let mut copied = 0;
        if let Some((template, length)) = initializer.template {
            let template = self.address(Base::Global(template), 0);
            copied = length;
            let length = self.length(length);
            self.b.effect(copy, &[start, template, length]);
        }
        let whole_stores =
            initializer.stores.iter().filter(|it| it.bits.is_none() && it.offset >= copied);
        let stored: u64 =
            whole_stores.map(|store| self.sema.types.size(body[store.value].ty)).sum();
        let is_zeroed = copied + stored < size;
        if is_zeroed {
            let (rest, zero) = (self.b.offset(start, copied as i64), self.b.constant(Type::I8, 0));
            let length = self.length(size - copied);
            self.b.effect(fill, &[rest, zero, length]);
        }
        for store in &initializer.stores {
            let expr = body[store.value];
            if !(is_zeroed && matches!(expr.form, Form::Int(value) if value.get() == 0)) {
                let (value, address) =
                    (self.value(store.value), self.b.offset(start, store.offset as i64));
                self.store(
                    value,
                    Place { bits: store.bits, ..Place::new(address, expr.ty.with(volatile)) },
                );
            }
        }
    }
}
