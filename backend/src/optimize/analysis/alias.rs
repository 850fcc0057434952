//! Which memory accesses can touch the same bytes.
//!
//! Types play no part. Two accesses are apart only if they lie in different slots or variables, if
//! one lies in a slot whose address never leaves the arithmetic seen here, or if they have the same
//! base and disjoint offsets.

use cranelift_entity::{EntitySet, SecondaryMap};

use tdcc_ir::{Block, Definition, Effect, Function, Module, Op, Slot, Symbol, Value};

/// The bytes of a `long double` that hold its value.
pub const F80_BYTES: u32 = 10;

/// The variable that an address points into.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Object {
    #[default]
    Unknown,
    Slot(Slot),
    Global(Symbol),
}

/// A range of bytes.
#[derive(Clone, Copy)]
pub struct Access {
    object: Object,
    /// What `offset` is added to. Without one, it counts from the object's start.
    base: Option<Value>,
    offset: i64,
    /// `None` if it is known only at run time.
    size: Option<u32>,
}

impl Access {
    /// Where `inner` starts in this range, if it lies wholly inside.
    pub fn position_of(self, inner: Access) -> Option<u32> {
        let start = u32::try_from(self.distance_to(inner)?).ok()?;
        (start.checked_add(inner.size?)? <= self.size?).then_some(start)
    }

    /// The slot that this lies in, if that is known.
    pub fn slot(self) -> Option<Slot> {
        if let Object::Slot(slot) = self.object { Some(slot) } else { None }
    }

    fn distance_to(self, other: Access) -> Option<i64> {
        let is_comparable = self.base == other.base && self.object == other.object;
        is_comparable.then(|| other.offset.wrapping_sub(self.offset))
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
    objects: SecondaryMap<Value, Object>,
    escaped: EntitySet<Slot>,
    read: EntitySet<Slot>,
}

impl<'a> Aliases<'a> {
    /// `order` holds the reachable blocks, each after its dominators.
    pub fn new(module: &'a Module, function: &Function, order: &[Block]) -> Self {
        let (escaped, read) = (EntitySet::new(), EntitySet::new());
        let mut aliases = Aliases { module, objects: SecondaryMap::new(), escaped, read };
        for &block in order {
            for &value in &function.blocks[block].body {
                aliases.add(function, value);
                if !function.slots.is_empty() {
                    aliases.watch_arguments(function, value);
                }
            }
            for used in function.blocks[block].end.uses() {
                if let Object::Slot(slot) = aliases.object(function, used) {
                    aliases.escaped.insert(slot);
                }
            }
        }
        aliases
    }

    /// Takes note of a value that is new, or whose arguments have changed.
    #[inline]
    pub fn add(&mut self, function: &Function, value: Value) {
        let op @ (Op::Add | Op::Sub) = function.op(value) else { return };
        let [left, right] = [0, 1].map(|index| self.object(function, function.args(value)[index]));
        let object = match (left, right) {
            (object, Object::Unknown) => object,
            (Object::Unknown, object) if op == Op::Add => object,
            _ => Object::Unknown,
        };
        if self.objects[value] != object {
            self.objects[value] = object;
        }
    }

    fn watch_arguments(&mut self, function: &Function, value: Value) {
        for (index, &arg) in function.args(value).iter().enumerate() {
            let Object::Slot(slot) = self.object(function, arg) else { continue };
            match (function.op(value), index) {
                (Op::Store, 1) | (Op::MemCopy | Op::MemMove | Op::MemSet, 0) => {}
                (Op::Load, 0) | (Op::MemCopy | Op::MemMove, 1) => _ = self.read.insert(slot),
                (op, 0) if op.writes_f80() => {}
                (op, _) if op.f80_operands().is_some_and(|read| read.contains(&index)) => {
                    _ = self.read.insert(slot)
                }
                (Op::Add | Op::Sub, _) if self.objects[value] == Object::Slot(slot) => {}
                _ => _ = self.escaped.insert(slot),
            }
        }
    }

    #[inline]
    fn object(&self, function: &Function, address: Value) -> Object {
        match function.op(address) {
            Op::Slot(slot, _) => Object::Slot(slot),
            Op::Global(symbol, _) => match self.module.symbols[symbol].definition {
                Definition::Alias(_) => Object::Unknown,
                _ => Object::Global(symbol),
            },
            _ => self.objects[address],
        }
    }

    fn access(&self, function: &Function, address: Value, size: Option<u32>) -> Access {
        let object = self.object(function, address);
        let (base, offset) = match (function.op(address), function.args(address)) {
            (Op::Slot(_, offset) | Op::Global(_, offset), _) if object != Object::Unknown => {
                (None, offset.into())
            }
            (Op::Add, &[base, right]) if let Some(offset) = function.as_const(right) => {
                (Some(base), offset)
            }
            _ => (Some(address), 0),
        };
        Access { object, base, offset, size }
    }

    /// What a load reads.
    pub fn loaded(&self, function: &Function, load: Value) -> Access {
        self.access(function, function.args(load)[0], Some(function.ty(load).bytes()))
    }

    /// The significand and the exponent of the `long double` at `address`.
    pub fn f80_parts(&self, function: &Function, address: Value) -> [Access; 2] {
        let low = self.access(function, address, Some(8));
        [low, Access { offset: low.offset.wrapping_add(8), size: Some(F80_BYTES - 8), ..low }]
    }

    /// What `value` may change, if anything.
    pub fn written(&self, function: &Function, value: Value) -> Option<Write> {
        Some(match (function.op(value), function.args(value)) {
            _ if function.nodes[value].effect() != Effect::Writes => return None,
            (Op::Store, &[stored, to]) => {
                Write::Only(self.access(function, to, Some(function.ty(stored).bytes())))
            }
            (Op::MemCopy | Op::MemMove | Op::MemSet, &[to, _, length]) => {
                let size = function.as_const(length).and_then(|size| size.try_into().ok());
                Write::Only(self.access(function, to, size))
            }
            (op, &[to, ..]) if op.writes_f80() => {
                Write::Only(self.access(function, to, Some(F80_BYTES)))
            }
            _ => Write::Shared,
        })
    }

    /// Whether nothing ever looks at what `slot` holds.
    pub fn is_never_read(&self, slot: Slot) -> bool {
        !self.escaped.contains(slot) && !self.read.contains(slot)
    }

    /// Whether the bytes can be read at any time without a fault.
    pub fn is_always_readable(&self, function: &Function, access: Access) -> bool {
        let size = match access.object {
            Object::Slot(slot) => function.slots[slot].size.into(),
            Object::Global(symbol) => match &self.module.symbols[symbol].definition {
                Definition::Data(data) => data.size as i64,
                _ => 0,
            },
            Object::Unknown => 0,
        };
        access.base.is_none()
            && access.size.is_some_and(|own| (0..=size - i64::from(own)).contains(&access.offset))
    }

    /// Whether only a write that names `object` can change it.
    fn is_private(&self, object: Object) -> bool {
        match object {
            Object::Slot(slot) => !self.escaped.contains(slot),
            Object::Global(symbol) => {
                matches!(&self.module.symbols[symbol].definition, Definition::Data(data) if data.constant)
            }
            Object::Unknown => false,
        }
    }

    /// Whether `write` may change a byte of `read`.
    pub fn may_change(&self, write: Write, read: Access) -> bool {
        let Write::Only(write) = write else { return !self.is_private(read.object) };
        match (write.distance_to(read), write.object, read.object) {
            (Some(distance), ..) => {
                let first = if distance >= 0 { write } else { read };
                first.size.is_none_or(|size| distance.unsigned_abs() < size.into())
            }
            (None, Object::Unknown, known) => !self.is_private(known),
            (None, Object::Slot(slot), Object::Unknown) => self.escaped.contains(slot),
            (None, Object::Global(_), Object::Unknown) => true,
            (None, one, other) => one == other,
        }
    }
}
