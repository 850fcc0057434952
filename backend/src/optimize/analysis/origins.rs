//! Which object each address points into.
//!
//! Addresses are plain integers here, so a program may take the distance between two objects and
//! add it to one of them. But it can only do so with an address that has *escaped*: one that was
//! stored, passed on, or put through any arithmetic but adding an offset. Hence two rules:
//!
//! - An object's address plus a value that cannot be such a distance stays in the object.
//! - Plus any other value, it stays there only if the object's address never escapes.
//!
//! A `restrict` parameter counts as the address of an object of its own.

use cranelift_entity::{EntitySet, SecondaryMap};

use tdcc_ir::{Block, Definition, Effects, Function, Module, Op, Slot, Symbol, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Object {
    Slot(Slot),
    Global(Symbol),
    /// What this parameter points into.
    Restricted(Value),
    /// The state of custom instructions, which has no address.
    State,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Origin {
    /// It may be any address, or any distance.
    #[default]
    Unknown,
    /// Too small to be either, a counter, or an index that is scaled.
    Number,
    /// Computed from an address in this function, so not a number even if it is scaled.
    Mangled,
    Inside(Object),
    /// The object's address plus something that may be a distance.
    Near(Object),
}

/// The kinds of origin, as bits of a set.
const UNKNOWN: u8 = 1;
const NUMBER: u8 = 2;
const ADDRESS: u8 = 4;
/// That of an object which has not escaped at first.
const PRIVATE_ADDRESS: u8 = 8;

impl Origin {
    #[inline]
    fn kind(self) -> u8 {
        match (self, self.object()) {
            (Origin::Unknown, _) => UNKNOWN,
            (Origin::Number, _) => NUMBER,
            (_, Some(Object::Slot(_) | Object::Restricted(_))) => PRIVATE_ADDRESS,
            _ => ADDRESS,
        }
    }

    fn object(self) -> Option<Object> {
        match self {
            Origin::Inside(object) | Origin::Near(object) => Some(object),
            _ => None,
        }
    }

    fn comes_from_address(self) -> bool {
        !matches!(self, Origin::Unknown | Origin::Number)
    }

    fn plus(self, other: Origin) -> Origin {
        match (self.object(), other.object()) {
            _ if other == Origin::Number => self,
            _ if self == Origin::Number => other,
            (Some(object), None) | (None, Some(object)) => Origin::Near(object),
            _ => self.mixed_with(other),
        }
    }

    /// The origin of a value that is one of the two.
    fn or(self, other: Origin) -> Origin {
        match self.object() {
            _ if self == other => self,
            Some(object) if other.object() == Some(object) => Origin::Near(object),
            _ => self.mixed_with(other),
        }
    }

    fn mixed_with(self, other: Origin) -> Origin {
        match self.comes_from_address() || other.comes_from_address() {
            true => Origin::Mangled,
            false => Origin::Unknown,
        }
    }
}

pub struct Origins<'a> {
    module: &'a Module,
    origins: SecondaryMap<Value, Origin>,
    escaped_slots: EntitySet<Slot>,
    escaped_params: EntitySet<Value>,
    read_slots: EntitySet<Slot>,
}

impl<'a> Origins<'a> {
    /// `order` holds the reachable blocks, in reverse postorder.
    pub fn new(module: &'a Module, function: &Function, order: &[Block]) -> Self {
        let mut this = Origins {
            module,
            origins: function.value_map(Origin::Unknown),
            escaped_slots: EntitySet::new(),
            escaped_params: EntitySet::new(),
            read_slots: EntitySet::new(),
        };
        // After a long jump, the program may look at any of its variables.
        if function.calls_returns_twice() {
            this.escaped_slots.extend(function.slots.keys());
        }
        let params = &function.blocks[Block::ENTRY].params;
        for &param in function.restrict_params.iter().filter_map(|&it| params.get(it as usize)) {
            this.origins[param] = Origin::Inside(Object::Restricted(param));
        }
        let steps = steps_of_params(function, order);
        let (mut entered, mut visited) = (function.block_map(false), function.block_map(false));
        for &block in order {
            visited[block] = true;
            let data = &function.blocks[block];
            for &param in &data.params {
                let origin = this.origins[param];
                this.origins[param] = match steps[param] {
                    Step::Constant => origin,
                    Step::Variable => origin.plus(Origin::Unknown),
                    Step::Other => origin.mixed_with(Origin::Unknown),
                };
            }
            data.body.iter().for_each(|&value| this.add(function, value));
            for edge in data.end.edges.iter().filter(|it| !it.args.is_empty() && !visited[it.block])
            {
                let is_first = !std::mem::replace(&mut entered[edge.block], true);
                for (&param, &arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
                    let origin = this.of(function, arg);
                    this.origins[param] =
                        if is_first { origin } else { origin.or(this.origins[param]) };
                }
            }
        }
        if function.slots.is_empty() && function.restrict_params.is_empty() {
            return this;
        }
        for end in order.iter().map(|&block| &function.blocks[block].end) {
            end.args.iter().for_each(|&arg| this.pass_on(this.of(function, arg), Origin::Unknown));
            for edge in &end.edges {
                for (&param, &arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
                    this.pass_on(this.of(function, arg), this.origins[param]);
                }
            }
        }
        this
    }

    #[inline(always)]
    fn of(&self, function: &Function, value: Value) -> Origin {
        match function.op(value) {
            Op::Const(_) => Origin::Number,
            Op::Slot(slot, _) => Origin::Inside(Object::Slot(slot)),
            Op::Global(symbol, _) => self.of_symbol(symbol),
            _ => self.origins[value],
        }
    }

    fn of_symbol(&self, symbol: Symbol) -> Origin {
        match self.module.symbols[symbol].definition {
            Definition::Alias(_) => Origin::Mangled,
            _ => Origin::Inside(Object::Global(symbol)),
        }
    }

    /// Takes note of a value that is new, or whose arguments have changed.
    #[inline]
    pub fn add(&mut self, function: &Function, value: Value) {
        let (op, args) = (function.op(value), function.args(value));
        let (mut first, mut inputs) = ([Origin::Unknown; 3], 0);
        for (index, &arg) in args.iter().enumerate() {
            let used = self.of(function, arg);
            inputs |= used.kind();
            if let Some(kept) = first.get_mut(index) {
                *kept = used;
            }
        }
        let origin = self.compute(function, value, first, inputs);
        self.origins[value] = origin;
        if inputs & PRIVATE_ADDRESS != 0 {
            self.note_uses(function, op, args, origin);
        }
    }

    fn note_uses(&mut self, function: &Function, op: Op, args: &[Value], origin: Origin) {
        for (index, &arg) in args.iter().enumerate() {
            let used = self.of(function, arg);
            let Some(object) = used.object() else { continue };
            let is_read = match (op, index) {
                (Op::Store, 1) | (Op::CondStore, 2) | (Op::Compare(_) | Op::ObjectSize, _) => false,
                (Op::MemCopy | Op::MemMove | Op::MemSet, 0) => false,
                (Op::Load, 0) | (Op::MemCopy | Op::MemMove, 1) => true,
                (op, 0) if op.writes_f80() => false,
                (op, _) if op.f80_operands().is_some_and(|read| read.contains(&index)) => true,
                _ => {
                    let is_condition = op == Op::Select && index == 0;
                    self.pass_on(used, if is_condition { used } else { origin });
                    false
                }
            };
            if let (true, Object::Slot(slot)) = (is_read, object) {
                self.read_slots.insert(slot);
            }
        }
    }

    /// `first` has the origins of the first arguments, and `inputs` the kinds of all.
    #[inline(always)]
    fn compute(&self, function: &Function, value: Value, first: [Origin; 3], inputs: u8) -> Origin {
        const SMALL: i64 = 1 << 16;
        let (op, of) = (function.op(value), |index: usize| first[index]);
        let is_narrow = matches!(function.ty(value), Type::I8 | Type::I16);
        match op {
            Op::Compare(_) => return Origin::Number,
            Op::ThreadLocal(symbol) => return self.of_symbol(symbol),
            Op::Add => return of(0).plus(of(1)),
            // The caller knows a parameter's value, and so may hand over what cancels it.
            Op::Sub
                if of(1) == Origin::Number
                    || matches!(of(0).object(), Some(Object::Slot(_)))
                        && of(1).object().is_none() =>
            {
                return of(0).plus(of(1));
            }
            Op::Select => return of(1).or(of(2)),
            _ if op
                .effects()
                .intersects(Effects::READS | Effects::READS_STATE | Effects::VOLATILE) =>
            {
                return if is_narrow { Origin::Number } else { Origin::Unknown };
            }
            _ => {}
        }
        if inputs & (ADDRESS | PRIVATE_ADDRESS) != 0 {
            return Origin::Mangled;
        }
        let bits = i64::from(function.ty(value).bits());
        let is_number =
            match (op, function.args(value).get(1).and_then(|&it| function.as_const(it))) {
                _ if is_narrow => true,
                (Op::Shl, Some(count)) => count & 63 != 0,
                (Op::Mul, Some(factor)) => factor.unsigned_abs() > 1,
                (Op::And | Op::URem, Some(0..SMALL)) => true,
                (Op::Srl, Some(count)) if (bits - 16..bits).contains(&count) => true,
                _ => inputs == NUMBER,
            };
        if is_number { Origin::Number } else { Origin::Unknown }
    }

    /// An address escapes when it goes into a value that is not known to stay with its object.
    #[inline]
    fn pass_on(&mut self, used: Origin, result: Origin) {
        match used.object().filter(|&object| result.object() != Some(object)) {
            Some(Object::Slot(slot)) => _ = self.escaped_slots.insert(slot),
            Some(Object::Restricted(param)) => _ = self.escaped_params.insert(param),
            _ => {}
        }
    }

    /// The object that `address` points into, if that is known.
    #[inline]
    pub fn object(&self, function: &Function, address: Value) -> Option<Object> {
        match self.of(function, address) {
            Origin::Inside(object) => Some(object),
            Origin::Near(object) if !self.has_escaped(object) => Some(object),
            _ => None,
        }
    }

    /// Whether an address of unknown origin may point into `object`.
    #[inline]
    pub fn has_escaped(&self, object: Object) -> bool {
        match object {
            Object::Slot(slot) => self.escaped_slots.contains(slot),
            Object::Restricted(param) => self.escaped_params.contains(param),
            Object::Global(_) => true,
            Object::State => false,
        }
    }

    /// Whether nothing ever looks at what `slot` holds.
    pub fn is_never_read(&self, slot: Slot) -> bool {
        !self.escaped_slots.contains(slot) && !self.read_slots.contains(slot)
    }
}

/// What the edges that go back add to a block's parameter.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    #[default]
    Constant,
    Variable,
    /// They pass something that is no sum with it.
    Other,
}

fn steps_of_params(function: &Function, order: &[Block]) -> SecondaryMap<Value, Step> {
    let mut steps = SecondaryMap::<Value, Step>::new();
    let mut visited = function.block_map(false);
    for &block in order {
        visited[block] = true;
        let edges = function.blocks[block].end.edges.iter();
        for edge in edges.filter(|edge| visited[edge.block]) {
            for (&param, &arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
                let step = match (function.op(arg), function.args(arg)) {
                    _ if arg == param => Step::Constant,
                    (Op::Add, &[base, step]) if base == param => match function.as_const(step) {
                        Some(_) => Step::Constant,
                        None => Step::Variable,
                    },
                    _ => Step::Other,
                };
                steps[param] = steps[param].max(step);
            }
        }
    }
    steps
}
