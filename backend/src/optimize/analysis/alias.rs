//! Which memory accesses can touch the same bytes.
//!
//! Types play no part. Two accesses are apart only if they lie in different objects, if one lies in
//! an object whose address never escapes, or if they have the same base and disjoint offsets or
//! indexes.

use smallvec::SmallVec;

use super::origins::{Object, Origins};
use super::{AddressBase, split_address};
use tdcc_ir::{Block, Definition, Effect, Effects, Function, Module, Op, Slot, Value};

/// The bytes of a `long double` that hold its value.
pub const F80_BYTES: u32 = 10;

/// A range of bytes.
#[derive(Clone, Copy)]
pub struct Access {
    object: Option<Object>,
    /// What `offset` is added to. Without one, it counts from the object's start.
    base: Option<Value>,
    offset: i64,
    /// `None` if it is known only at run time.
    size: Option<u32>,
    element: Option<Element>,
}

/// A base that is `array + (extension(index + step) << shift)`. The narrow sum may wrap, so the
/// distance between two is not known. But different steps give different elements.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Element {
    array: Value,
    index: Value,
    step: i32,
    shift: u8,
    is_signed: bool,
}

impl Element {
    #[inline]
    fn at(function: &Function, base: Value) -> Option<Element> {
        let (Op::Add, &[first, second]) = (function.op(base), function.args(base)) else {
            return None;
        };
        let with_number = |op, value| match *function.args(value) {
            [rest, number] if function.op(value) == op => Some((rest, function.as_const(number)?)),
            _ => None,
        };
        [(first, second), (second, first)].into_iter().find_map(|(array, offset)| {
            let (wide, shift) = with_number(Op::Shl, offset).unwrap_or((offset, 0));
            let (op @ (Op::Sext | Op::Zext), &[narrow]) = (function.op(wide), function.args(wide))
            else {
                return None;
            };
            let (index, step) = with_number(Op::Add, narrow).unwrap_or((narrow, 0));
            let element = Element {
                array,
                index,
                step: step as i32,
                shift: shift as u8,
                is_signed: op == Op::Sext,
            };
            (0..32).contains(&shift).then_some(element)
        })
    }
}

impl Access {
    /// Whatever an unknown address can reach.
    const ANYWHERE: Access =
        Access { object: None, base: None, offset: 0, size: None, element: None };
    const STATE: Access = Access { object: Some(Object::State), ..Access::ANYWHERE };

    /// Where `inner` starts in this range, if it lies wholly inside.
    pub fn position_of(self, inner: Access) -> Option<u32> {
        let start = u32::try_from(self.distance_to(inner)?).ok()?;
        (start.checked_add(inner.size?)? <= self.size?).then_some(start)
    }

    /// The slot that this lies in, if that is known.
    pub fn slot(self) -> Option<Slot> {
        if let Some(Object::Slot(slot)) = self.object { Some(slot) } else { None }
    }

    /// How far after this one's start `other` starts, if that is a constant.
    fn distance_to(self, other: Access) -> Option<i64> {
        let is_comparable = self.base == other.base && self.object == other.object;
        is_comparable.then(|| other.offset.wrapping_sub(self.offset))
    }

    /// Whether the two lie in different elements of one array.
    fn is_beside(self, other: Access) -> bool {
        let within = |it: Access| {
            let (element, size) = (it.element?, i64::from(it.size?));
            (0..=(1 << element.shift) - size).contains(&it.offset).then_some(element)
        };
        matches!((within(self), within(other)), (Some(a), Some(b)) if a.step != b.step && a == Element { step: a.step, ..b })
    }

    /// All of the object that this lies in, as other rounds of a loop may reach it.
    pub fn whole_object(self) -> Access {
        Access { object: self.object, ..Access::ANYWHERE }
    }
}

/// What an operation may change.
#[derive(Clone, Copy)]
pub enum Write {
    Only(Access),
    /// Whatever other code can reach.
    Shared,
}

pub struct Aliases<'a> {
    module: &'a Module,
    origins: Origins<'a>,
}

impl<'a> Aliases<'a> {
    /// `order` holds the reachable blocks, in reverse postorder.
    pub fn new(module: &'a Module, function: &Function, order: &[Block]) -> Self {
        Aliases { module, origins: Origins::new(module, function, order) }
    }

    /// Takes note of a value that is new, or whose arguments have changed.
    #[inline]
    pub fn add(&mut self, function: &Function, value: Value) {
        self.origins.add(function, value);
    }

    fn access(&self, function: &Function, address: Value, size: Option<u32>) -> Access {
        let object = self.origins.object(function, address);
        let (base, offset) = match split_address(function, address) {
            (AddressBase::Value(base), offset) => (Some(base), offset),
            (AddressBase::Constant(_), offset) if object.is_some() => (None, offset),
            (AddressBase::Constant(_), _) => (Some(address), 0),
        };
        Access {
            object,
            base,
            offset,
            size,
            element: base.and_then(|it| Element::at(function, it)),
        }
    }

    /// What a load reads.
    pub fn loaded(&self, function: &Function, load: Value) -> Access {
        self.access(function, function.args(load)[0], Some(function.ty(load).bytes()))
    }

    /// What a store writes.
    pub fn stored(&self, function: &Function, store: Value) -> Access {
        let &[.., stored, to] = function.args(store) else { unreachable!("it is a store") };
        self.access(function, to, Some(function.ty(stored).bytes()))
    }

    /// The significand and the exponent of the `long double` at `address`.
    pub fn f80_parts(&self, function: &Function, address: Value) -> [Access; 2] {
        let low = self.access(function, address, Some(8));
        [low, Access { offset: low.offset.wrapping_add(8), size: Some(F80_BYTES - 8), ..low }]
    }

    fn block(&self, function: &Function, address: Value, length: Value) -> Access {
        let size = function.as_const(length).and_then(|size| size.try_into().ok());
        self.access(function, address, size)
    }

    /// All that `value` may read.
    pub fn read(&self, function: &Function, value: Value) -> SmallVec<[Access; 2]> {
        let (op, args) = (function.op(value), function.args(value));
        match op {
            Op::Load => [self.loaded(function, value)][..].into(),
            Op::MemCopy | Op::MemMove => [self.block(function, args[1], args[2])][..].into(),
            _ if let Some(read) = op.f80_operands() => {
                args[read].iter().map(|&it| self.access(function, it, Some(F80_BYTES))).collect()
            }
            _ => [(Effects::READS, Access::ANYWHERE), (Effects::READS_STATE, Access::STATE)]
                .into_iter()
                .filter_map(|(effect, access)| op.effects().contains(effect).then_some(access))
                .collect(),
        }
    }

    /// What `value` may change, if anything.
    pub fn written(&self, function: &Function, value: Value) -> Option<Write> {
        Some(Write::Only(match (function.op(value), function.args(value)) {
            _ if function.nodes[value].effect() != Effect::Writes => return None,
            (Op::Store | Op::CondStore, _) => self.stored(function, value),
            (Op::MemCopy | Op::MemMove | Op::MemSet, &[to, _, length]) => {
                self.block(function, to, length)
            }
            (op, &[to, ..]) if op.writes_f80() => self.access(function, to, Some(F80_BYTES)),
            (op, _) if !op.effects().contains(Effects::WRITES) => Access::STATE,
            (op, _) if op.effects().intersects(Effects::WRITES_STATE | Effects::VOLATILE) => {
                return Some(Write::Shared);
            }
            _ => Access::ANYWHERE,
        }))
    }

    /// Whether nothing ever looks at what `slot` holds.
    pub fn is_never_read(&self, slot: Slot) -> bool {
        self.origins.is_never_read(slot)
    }

    /// Whether the bytes can be read at any time without a fault.
    pub fn is_always_readable(&self, function: &Function, access: Access) -> bool {
        let size = match access.object {
            Some(Object::Slot(slot)) => function.slots[slot].size.into(),
            Some(Object::Global(symbol)) => match &self.module.symbols[symbol].definition {
                Definition::Data(data) => data.size as i64,
                _ => 0,
            },
            _ => 0,
        };
        access.base.is_none()
            && access.size.is_some_and(|own| (0..=size - i64::from(own)).contains(&access.offset))
    }

    /// Whether only a write that names the object can change `access`.
    pub fn is_private(&self, access: Access) -> bool {
        match access.object {
            Some(Object::Global(symbol)) => {
                matches!(&self.module.symbols[symbol].definition, Definition::Data(data) if data.constant)
            }
            Some(object) => !self.origins.has_escaped(object),
            None => false,
        }
    }

    /// Whether `write` may change a byte of `read`.
    pub fn may_change(&self, write: Write, read: Access) -> bool {
        let Write::Only(write) = write else {
            // A barrier or a lock is meant for what `restrict` pointers reach, too.
            return matches!(read.object, Some(Object::State | Object::Restricted(_)))
                || !self.is_private(read);
        };
        match (write.distance_to(read), write.object, read.object) {
            (Some(distance), ..) => {
                let first = if distance >= 0 { write } else { read };
                let is_whole = |access: Access| access.base.is_none() && access.size.is_none();
                is_whole(write)
                    || is_whole(read)
                    || first.size.is_none_or(|size| distance.unsigned_abs() < size.into())
            }
            _ if write.is_beside(read) => false,
            (None, None, _) => !self.is_private(read),
            (None, Some(object), None) => self.origins.has_escaped(object),
            (None, one, other) => one == other,
        }
    }
}
