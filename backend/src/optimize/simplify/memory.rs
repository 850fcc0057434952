//! Loads whose value is known: from an earlier load or store, or from constant data.
//!
//! Each write makes a new version of memory. A load walks back through the versions to the last
//! one that may have changed its bytes, and is numbered like a pure operation of that version.

use cranelift_entity::packed_option::ReservedValue;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use smallvec::SmallVec;

use super::{Key, Simplifier};
use crate::optimize::analysis::{Access, Aliases, Write};
use tdcc_ir::{Data, Definition, Effect, Op, RelocKind, SymbolKind, Type, Value};

/// How many versions one load looks at.
const MAX_STEPS: u32 = 24;
const MAX_MERGED: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Version(u32);
entity_impl!(Version);

enum Origin {
    Unknown,
    Write { before: Version, write: Write, by: Value },
    Merge(SmallVec<[Version; MAX_MERGED]>),
}

pub struct Memory {
    origins: PrimaryMap<Version, Origin>,
    current: Option<Version>,
}

impl Memory {
    pub fn with_capacity(versions: usize) -> Memory {
        Memory { origins: PrimaryMap::with_capacity(versions), current: None }
    }

    /// Starts a block whose predecessors end with `versions`, and perhaps with others.
    pub fn enter(&mut self, versions: impl Iterator<Item = Version>, has_others: bool) {
        let mut distinct = SmallVec::<[Version; MAX_MERGED]>::new();
        for version in versions {
            if distinct.len() <= MAX_MERGED && !distinct.contains(&version) {
                distinct.push(version);
            }
        }
        self.current = Some(match distinct.len() {
            1 if !has_others => distinct[0],
            2..=MAX_MERGED if !has_others => self.origins.push(Origin::Merge(distinct)),
            _ => self.origins.push(Origin::Unknown),
        });
    }

    pub fn current(&self) -> Version {
        self.current.expect("a block has been entered")
    }

    /// The earliest version, from `version` back, in which `access` surely holds the same bytes.
    fn last_change(
        &self,
        aliases: &Aliases,
        access: Access,
        mut version: Version,
        steps: &mut u32,
    ) -> Version {
        while *steps > 0 {
            *steps -= 1;
            match &self.origins[version] {
                &Origin::Write { before, write, .. } if !aliases.may_change(write, access) => {
                    version = before;
                }
                Origin::Merge(versions) => {
                    let mut found =
                        versions.iter().map(|&v| self.last_change(aliases, access, v, steps));
                    let first = found.next().expect("a merge has versions");
                    return if found.all(|other| other == first) { first } else { version };
                }
                _ => break,
            }
        }
        version
    }
}

impl Simplifier<'_> {
    /// Visits an operation that reads or writes memory, and gives what stands for it.
    pub(super) fn visit_memory_operation(&mut self, value: Value) -> Value {
        match (self.op(value), self.function.args(value)) {
            (Op::Load, &[address]) => return self.visit_load(value, address),
            (Op::Intrinsic(_, effects), args) if effects.summary() == Effect::Reads => {
                let reads = self.aliases.read(self.function, value).into_iter();
                let versions = reads.map(|read| Value::new(self.last_change(read).index()));
                let first = self.number_long(value, args.iter().copied().chain(versions).collect());
                if first != value {
                    return first;
                }
            }
            (Op::Store, &[stored, to]) => self.simplify_store(value, stored, to),
            (Op::MemCopy | Op::MemMove | Op::MemSet, &[to, from, length]) => {
                match self.as_const(length) {
                    Some(0) => return value,
                    Some(bytes @ (1 | 2 | 4 | 8)) => self.move_one_value(value, to, from, bytes),
                    _ => {}
                }
            }
            (op, _) => {
                for index in op.f80_operands().into_iter().flatten() {
                    if let Some(original) = self.original_f80(self.function.args(value)[index]) {
                        self.function.args_mut(value)[index] = original;
                    }
                }
            }
        }
        if let Some(write) = self.aliases.written(self.function, value) {
            let origin = Origin::Write { before: self.memory.current(), write, by: value };
            self.memory.current = Some(self.memory.origins.push(origin));
        }
        self.body.push(value);
        value
    }

    fn last_change(&self, access: Access) -> Version {
        self.memory.last_change(&self.aliases, access, self.memory.current(), &mut { MAX_STEPS })
    }

    /// Where the `long double` at `address` was copied from, if it is still there too.
    fn original_f80(&self, address: Value) -> Option<Value> {
        let [low, high] = self.aliases.f80_parts(self.function, address).map(|part| {
            let Origin::Write { write: Write::Only(written), by, .. } =
                self.memory.origins[self.last_change(part)]
            else {
                return None;
            };
            let is_exact = written.position_of(part).and(part.position_of(written)).is_some();
            let load = self.as_unary(Op::Store, by).filter(|_| is_exact)?;
            self.as_unary(Op::Load, load).filter(|_| self.is_up_to_date(load))
        });
        low.filter(|&low| high.and_then(|high| self.distance(high, low)) == Some(8))
    }

    /// A store needs only the bits, in whichever register they are.
    fn simplify_store(&mut self, store: Value, stored: Value, to: Value) {
        if let Some(bits) = self.as_unary(Op::Bitcast, stored).filter(|&v| !self.ty(v).is_vector())
        {
            self.function.rewrite(store, Op::Store, &[bits, to]);
        }
    }

    /// Turns a copy or a fill of one integer's size into a store.
    fn move_one_value(&mut self, value: Value, to: Value, from: Value, bytes: i64) {
        let ty = Type::int(bytes as u32 * 8).expect("the size is an integer's");
        let stored = if self.op(value) == Op::MemSet {
            let byte = self.resize(from, ty, Op::Zext);
            self.binary_const(Op::Mul, byte, i64::from_le_bytes([1; 8]))
        } else {
            self.load(ty, from)
        };
        self.function.rewrite(value, Op::Store, &[stored, to]);
    }

    /// Adds a load here, unless its value is known.
    pub(super) fn load(&mut self, ty: Type, address: Value) -> Value {
        let load = self.function.add_node(Op::Load, ty, &[address], self.line);
        self.visit_load(load, address)
    }

    /// Whether an earlier `load` would give the same value here.
    pub(super) fn is_up_to_date(&self, load: Value) -> bool {
        self.available.get(&self.identify(load).0).is_some_and(|&(found, _)| found == load)
    }

    /// What `load` would be numbered as here, the version that it would read, and its bytes.
    fn identify(&self, load: Value) -> (Key, Version, Access) {
        let access = self.aliases.loaded(self.function, load);
        let version = self.last_change(access);
        let args =
            [self.function.args(load)[0], Value::new(version.index()), Value::reserved_value()];
        (Key(Op::Load, self.ty(load), args), version, access)
    }

    fn visit_load(&mut self, load: Value, address: Value) -> Value {
        let ty = self.ty(load);
        if let Some(constant) = self.load_constant(ty, address) {
            return constant;
        }
        let (key, version, access) = self.identify(load);
        if let Origin::Write { write: Write::Only(written), by, .. } = self.memory.origins[version]
            && let Some(position) = written.position_of(access)
            && let Some(value) = self.part_of_written(by, position, ty)
        {
            return value;
        }
        match self.available.get(&key) {
            Some(&(earlier, block)) if self.dominators.dominates(block, self.block) => earlier,
            _ => {
                self.available.insert(key, (load, self.block));
                self.body.push(load);
                load
            }
        }
    }

    /// The `ty` that starts `position` bytes into what `write` wrote.
    fn part_of_written(&mut self, write: Value, position: u32, ty: Type) -> Option<Value> {
        match (self.op(write), self.function.args(write)) {
            (Op::Store, &[stored, _]) if self.ty(stored) == ty => Some(stored),
            _ if ty.is_vector() => None,
            (Op::MemSet, &[_, byte, _]) => {
                Some(self.constant(ty, i64::from_le_bytes([self.as_const(byte)? as u8; 8])))
            }
            (Op::Store, &[stored, _]) if self.ty(stored).is_vector() => None,
            (Op::Store, &[stored, _]) if self.ty(stored).bits() == ty.bits() => {
                Some(self.make(Op::Bitcast, ty, &[stored]))
            }
            (Op::Store, &[stored, _]) if ty.is_int() && self.ty(stored).is_int() => {
                let shifted = self.binary_const(Op::Srl, stored, i64::from(position) * 8);
                Some(self.make(Op::Trunc, ty, &[shifted]))
            }
            _ => None,
        }
    }

    fn load_constant(&mut self, ty: Type, address: Value) -> Option<Value> {
        let Op::Global(symbol, offset) = self.op(address) else { return None };
        let symbols = &self.context.module.symbols;
        let Definition::Data(data @ Data { constant: true, .. }) = &symbols[symbol].definition
        else {
            return None;
        };
        let start = u64::try_from(offset).ok()?;
        let end = start + u64::from(ty.bytes());
        if !self.context.is_final(symbol) || end > data.size || ty.is_vector() {
            return None;
        }
        let next = data.relocs.partition_point(|reloc| reloc.offset + 8 <= start);
        if let Some(reloc) = data.relocs.get(next).filter(|reloc| reloc.offset < end) {
            let target = &symbols[reloc.symbol];
            let is_address = reloc.offset == start
                && reloc.kind == RelocKind::Absolute
                && ty == Type::I64
                && target.kind != SymbolKind::ThreadLocal;
            let base = is_address.then(|| self.intern(Op::Global(reloc.symbol, 0), ty))?;
            return Some(self.binary_const(Op::Add, base, reloc.addend));
        }
        let byte = |at: u64| i64::from(data.bytes.get(at as usize).copied().unwrap_or(0));
        Some(self.constant(ty, (start..end).rev().fold(0, |bits, at| bits << 8 | byte(at))))
    }
}
