//! `_Atomic` objects. One with the size of an integer is handled as that integer's bits. The others
//! go through libatomic, as with gcc.

use tdcc_ir::{Cond, Op, Signature, Type, Value};

use super::{Lowering, Val, memory::Place};
use crate::{
    c::{
        sema::SEQUENTIAL,
        tree::{ExprId, Form, Temp},
        types::{Shape, Ty},
    },
    lower::{
        asm::{self, Content},
        atomic, call_library,
        wide::Wide,
    },
};

/// The room for x87's environment, and for SSE's after it.
const ENVIRONMENT_BYTES: u32 = 32;

impl Lowering<'_, '_> {
    /// The plain type of an object, and the integer type of its size if there is one.
    fn atomic_types(&self, place: Place) -> (Ty, Option<Ty>) {
        (self.sema.types.unqualified(place.ty), Ty::int(self.sema.types.size(place.ty), false))
    }

    /// Calls `name(size, address, buffers…, order, order)`. An order too many does no harm.
    fn call_libatomic(&mut self, name: &str, place: Place, buffers: &[Value]) -> Value {
        let order = self.b.constant(Type::I32, SEQUENTIAL as i64);
        let size = self.length(self.sema.types.size(place.ty));
        let args = [&[size, place.address], buffers, &[order, order]].concat();
        let params: Vec<Type> = args.iter().map(|&arg| self.b.ty(arg)).collect();
        let signature = Signature::new(&params, &[Type::I8]);
        call_library(&mut self.b, &mut self.sema.module, name, signature, &args).0
    }

    pub(super) fn load_atomically(&mut self, place: Place) -> Val {
        let (ty, Some(integer)) = self.atomic_types(place) else {
            let copy = self.temporary(place.ty);
            self.call_libatomic("__atomic_load", place, &[copy]);
            return Val::At(copy);
        };
        let bits = match self.sema.types.shape(integer) {
            Shape::Scalar(bits) => {
                Val::Scalar(self.b.push(Op::VolatileLoad, bits, &[place.address]))
            }
            _ => {
                let any = Wide::constant(&mut self.b, 0);
                Val::Wide(atomic::compare_and_swap_wide(&mut self.b, place.address, any, any))
            }
        };
        let value = self.reinterpret(bits, integer, ty);
        self.wrapped(value, ty)
    }

    pub(super) fn store_atomically(&mut self, value: Val, place: Place) {
        let (ty, Some(integer)) = self.atomic_types(place) else {
            self.call_libatomic("__atomic_store", place, &[value.single()]);
            return;
        };
        match self.reinterpret(value, ty, integer) {
            Val::Wide(bits) => _ = atomic::swap_wide(&mut self.b, place.address, bits),
            bits => _ = atomic::swap(&mut self.b, place.address, bits.single()),
        }
    }

    /// Stores `new` if the object has the bytes at `expected`, and otherwise puts its own there.
    /// Gives an `i8` that says whether it stored.
    fn compare_exchange(&mut self, place: Place, expected: Value, new: Val) -> Value {
        let (ty, Some(integer)) = self.atomic_types(place) else {
            return self.call_libatomic(
                "__atomic_compare_exchange",
                place,
                &[expected, new.single()],
            );
        };
        let expected = Place::new(expected, integer);
        let (seen, stored) = match (self.load(expected), self.reinterpret(new, ty, integer)) {
            (Val::Wide(old), Val::Wide(new)) => {
                let seen = atomic::compare_and_swap_wide(&mut self.b, place.address, old, new);
                (Val::Wide(seen), seen.compare(&mut self.b, Cond::Eq, old))
            }
            (old, new) => {
                let (seen, stored) = atomic::compare_and_swap(
                    &mut self.b,
                    place.address,
                    old.single(),
                    new.single(),
                );
                (Val::Scalar(seen), stored)
            }
        };
        self.store(seen, expected);
        stored
    }

    /// Gives the old and the new value.
    pub(super) fn update_atomically(
        &mut self,
        place: Place,
        temp: Temp,
        new: ExprId,
    ) -> (Val, Val) {
        let (ty, integer) = self.atomic_types(place);
        let types = &self.sema.types;
        if let Form::Binary(op @ (Op::Add | Op::Sub), left, right) = self.body[new].form
            && matches!(self.body[left].form, Form::Temp(it) if it == temp)
            && types.precise_width(ty).is_none()
            && types.size(ty) <= 8
        {
            let operand = self.scalar(right);
            let old = atomic::fetch(&mut self.b, op, place.address, operand);
            return (Val::Scalar(old), Val::Scalar(self.b.binary(op, old, operand)));
        }
        let computed = if let Form::Convert(inner) = self.body[new].form { inner } else { new };
        let is_float = |ty| types.is_float(types.real(ty));
        let keeps_flags =
            self.body.strict_floats && (is_float(ty) || is_float(self.body[computed].ty));
        let (expected, bits) = (self.temporary(place.ty), integer.unwrap_or(ty));
        let first = self.load(Place { ty: bits.with(place.ty.qualifiers()), ..place });
        self.store(first, Place::new(expected, bits));
        let environment = keeps_flags.then(|| self.b.temporary(ENVIRONMENT_BYTES, 4));
        self.with_environment("fnstenv (%0); stmxcsr 28(%0)", environment);

        let (retry, done) = (self.b.add_block(), self.b.add_block());
        self.b.jump(retry);
        self.b.block = retry;
        // An attempt that failed must leave no exception flag behind.
        self.with_environment("fldenv (%0); ldmxcsr 28(%0)", environment);
        let old = self.load(Place::new(expected, ty));
        let old = self.detached(old, ty);
        self.temps[temp] = Some(old);
        let new = self.value(new);
        let stored = self.compare_exchange(place, expected, new);
        self.b.branch(stored, done, retry);
        self.b.block = done;
        (old, new)
    }

    fn with_environment(&mut self, template: &str, address: Option<Value>) {
        if address.is_some() {
            asm::instruction(
                &mut self.b,
                template,
                vec![("r", Content::Scalar(Type::I64, address))],
                &[],
            );
        }
    }
}
