//! The `__atomic_` and `__sync_` builtins, which `<stdatomic.h>` is made of. Every order but that
//! of a store or a fence is taken as sequentially consistent, which costs nothing on x86-64.

use tdcc_ir::{Cond, Op};

use super::{Call, Sema};
use crate::c::{
    error::{Fault, Result, fail},
    lex::Pos,
    tree::{Builtin, ExprId, Form},
    types::{ATOMIC, Ty, VOLATILE},
};

/// The value of `__ATOMIC_SEQ_CST`.
pub const SEQUENTIAL: i128 = 5;

/// The object that a builtin works on.
#[derive(Clone, Copy)]
struct Cell {
    pointer: ExprId,
    ty: Ty,
    /// The unsigned integer of the same size, which all operations use.
    bits: Ty,
    at: Pos,
}

impl Sema<'_> {
    /// A call of an atomic builtin, if there is one of this name.
    pub(super) fn call_atomic(&mut self, name: &str, call: &Call) -> Result<Option<ExprId>> {
        let Some(stem) = name.strip_prefix("__atomic_").or(name.strip_prefix("__sync_")) else {
            return Ok(None);
        };
        // `__sync_fetch_and_add_4` and its like name the size that the pointer gives anyway.
        let stem = ["_1", "_2", "_4", "_8", "_16"]
            .iter()
            .find_map(|size| stem.strip_suffix(size))
            .unwrap_or(stem);
        // No operation reads the orders or `weak`, so their effects come first.
        let unread = match name.starts_with("__atomic_") {
            true if stem.starts_with("compare_exchange") => 3,
            is_ordered => is_ordered.into(),
        };
        let (mut effects, mut args) = (self.nothing(call.at), call.args.clone());
        for arg in args.iter_mut().rev().take(unread) {
            if self.may_have_effects(*arg) {
                *arg = self.keep(*arg, &mut effects);
            }
        }
        let result = self.atomic_operation(name, stem, &Call { args, ..*call })?;
        Ok(result.map(|result| self.then(effects, result)))
    }

    fn atomic_operation(&mut self, name: &str, stem: &str, call: &Call) -> Result<Option<ExprId>> {
        let at = call.at;
        let is_weak = |sema: &Self| {
            let order = call.args.last().and_then(|&order| sema.as_int(order));
            order.is_some_and(|order| order != SEQUENTIAL)
        };
        let fence = match stem {
            "signal_fence" => Op::Barrier,
            "thread_fence" if is_weak(self) => Op::Barrier,
            "thread_fence" | "synchronize" => Op::Fence,
            "always_lock_free" | "is_lock_free" => {
                return self.is_lock_free(call.at_least::<1>(name)?[0]).map(Some);
            }

            _ => return self.access_atomically(name, stem, is_weak(self), call),
        };
        Ok(Some(self.builtin(Builtin::Op(fence), &[], Ty::VOID, at)))
    }

    /// Says no for 16 bytes, as gcc does, since loading them also writes.
    fn is_lock_free(&mut self, size: ExprId) -> Result<ExprId> {
        let (size, at) = (self.assigned(size, Ty::ULONG)?, self.at(size));
        let (mut effects, mut answer) = (self.nothing(at), self.int(0, Ty::INT, at));
        let size = self.keep(size, &mut effects);
        for bytes in [1, 2, 4, 8] {
            let bytes = self.int(bytes, Ty::ULONG, at);
            let is_same = self.arithmetic(Op::Compare(Cond::Eq), size, bytes, Ty::INT, at);
            answer = self.arithmetic(Op::Or, answer, is_same, Ty::INT, at);
        }
        let answer = self.convert(answer, Ty::BOOL);
        Ok(self.then(effects, answer))
    }

    fn access_atomically(
        &mut self,
        name: &str,
        stem: &str,
        is_weak: bool,
        call: &Call,
    ) -> Result<Option<ExprId>> {
        let ([pointer], at) = (call.at_least(name)?, call.at);
        let is_flag = matches!(stem, "test_and_set" | "clear");
        // The `_n` forms take values, and those without it take pointers to them.
        let is_generic = matches!(stem, "load" | "store" | "exchange" | "compare_exchange");
        let size = self.types.pointee(self.ty(pointer)).and_then(|ty| self.types.fixed_size(ty));
        if let Some(size) = size.filter(|&size| is_generic && Ty::int(size, false).is_none()) {
            // libatomic's functions take the size, and no `weak`.
            let kept =
                call.args.iter().enumerate().filter(|it| stem != "compare_exchange" || it.0 != 3);
            let args =
                [self.int(size, Ty::ULONG, at)].into_iter().chain(kept.map(|it| *it.1)).collect();
            return self
                .call_library(&format!("__atomic_{stem}"), Call { args, ..*call })
                .map(Some);
        }
        let cell = self.cell(pointer, is_flag, is_generic, name)?;
        let operand = |sema: &mut Self, index: usize| match call.args.get(index) {
            None => Err(call.wrong_count(&format!("`{name}`"), index + 1, true)),
            Some(&arg) if is_generic => sema.view(arg, cell.bits).and_then(|it| sema.value(it)),
            Some(&arg) => sema.bits_of(arg, cell),
        };
        let bits = match stem {
            "load" | "load_n" => {
                let object = self.object_at(pointer, cell.bits.with(ATOMIC), at);
                self.add(Form::Load(object), cell.bits, at)
            }
            "store" | "store_n" | "clear" | "lock_release" => {
                let is_clear = matches!(stem, "clear" | "lock_release");
                let value = if is_clear { self.int(0, cell.bits, at) } else { operand(self, 1)? };
                let is_plain = (is_weak || stem == "lock_release") && cell.bits != Ty::UINT128;
                let order = if is_plain { VOLATILE } else { ATOMIC };
                let object = self.object_at(pointer, cell.bits.with(order), at);
                let store = self.assign(object, value, at)?;
                return Ok(Some(self.convert(store, Ty::VOID)));
            }
            "exchange" | "exchange_n" | "lock_test_and_set" | "test_and_set" => {
                let value = if is_flag { self.int(1, cell.bits, at) } else { operand(self, 1)? };
                self.builtin(Builtin::Op(Op::AtomicSwap), &[pointer, value], cell.bits, at)
            }
            "val_compare_and_swap" => {
                let args = [pointer, operand(self, 1)?, operand(self, 2)?];
                self.builtin(Builtin::Op(Op::AtomicCas), &args, cell.bits, at)
            }
            "bool_compare_and_swap" => {
                let (expected, new) = (operand(self, 1)?, operand(self, 2)?);
                let (effects, _, stored) = self.compare_and_swap(cell, expected, new);
                return Ok(Some(self.then(effects, stored)));
            }
            "compare_exchange" | "compare_exchange_n" => {
                let new = operand(self, 2)?;
                return self.compare_exchange(cell, call.args[1], new).map(Some);
            }
            _ => match fetch_operation(stem) {
                Some((op, gives_old)) => {
                    let operand = operand(self, 1)?;
                    self.fetch(cell, op, operand, gives_old)?
                }
                None => return Ok(None),
            },
        };
        if !is_generic {
            return Ok(Some(self.convert(bits, if is_flag { Ty::BOOL } else { cell.ty })));
        }
        let out = if stem == "load" {
            call.at_least::<2>(name)?[1]
        } else {
            call.at_least::<3>(name)?[2]
        };
        let out = self.view(out, cell.bits)?;
        let store = self.assign(out, bits, at)?;
        Ok(Some(self.convert(store, Ty::VOID)))
    }

    fn cell(&self, pointer: ExprId, is_flag: bool, is_generic: bool, name: &str) -> Result<Cell> {
        let at = self.at(pointer);
        let ty =
            self.types.pointee(self.ty(pointer)).map(|ty| if is_flag { Ty::UCHAR } else { ty });
        let is_integral = |ty| self.types.is_scalar(ty) && !self.types.is_float(ty);
        let Some(ty) = ty.filter(|&ty| is_generic || is_integral(ty)) else {
            return fail(at, format!("`{name}` cannot work through {}", self.spell(pointer)));
        };
        match Ty::int(self.types.size(ty), false) {
            Some(bits) => Ok(Cell { pointer, ty, bits, at }),
            None => {
                Err(Fault::unsupported(at, &format!("atomic access to {}", self.spell_type(ty))))
            }
        }
    }

    /// What a pointer points at, seen as another type.
    fn view(&mut self, pointer: ExprId, ty: Ty) -> Result<ExprId> {
        let pointer = self.assigned(pointer, Ty::VOID_POINTER)?;
        Ok(self.object_at(pointer, ty, self.at(pointer)))
    }

    fn bits_of(&mut self, value: ExprId, cell: Cell) -> Result<ExprId> {
        let value = self.cast(value, cell.ty, self.at(value))?;
        Ok(self.convert(value, cell.bits))
    }

    /// Gives the effects, and then the old value and whether it was the expected one.
    fn compare_and_swap(
        &mut self,
        cell: Cell,
        expected: ExprId,
        new: ExprId,
    ) -> (ExprId, ExprId, ExprId) {
        let (first, expected) = self.save(expected);
        let args = [cell.pointer, expected, new];
        let old = self.builtin(Builtin::Op(Op::AtomicCas), &args, cell.bits, cell.at);
        let (second, old) = self.save(old);
        let stored = self.arithmetic(Op::Compare(Cond::Eq), old, expected, Ty::INT, cell.at);
        (self.then(first, second), old, self.convert(stored, Ty::BOOL))
    }

    /// The form that, on failure, writes what it found through the pointer `expected`.
    fn compare_exchange(&mut self, cell: Cell, expected: ExprId, new: ExprId) -> Result<ExprId> {
        let (compute, expected) = self.save(expected);
        let expected = self.view(expected, cell.bits)?;
        let wanted = self.value(expected)?;
        let (effects, old, stored) = self.compare_and_swap(cell, wanted, new);
        let report = self.assign(expected, old, cell.at)?;
        let report = self.conditional(stored, old, report, cell.at)?;
        Ok([compute, effects, report]
            .into_iter()
            .rfold(stored, |rest, first| self.then(first, rest)))
    }

    /// Applies an operation to the cell. `None` is "and, then not".
    fn fetch(
        &mut self,
        cell: Cell,
        op: Option<Op>,
        operand: ExprId,
        gives_old: bool,
    ) -> Result<ExprId> {
        let (compute, operand) = self.save(operand);
        let object = self.object_at(cell.pointer, cell.bits.with(ATOMIC), cell.at);
        let result = self.update(object, gives_old, |sema, old| {
            let new = sema.arithmetic(op.unwrap_or(Op::And), old, operand, cell.bits, cell.at);
            let ones = sema.int(-1, cell.bits, cell.at);
            Ok(if op.is_some() {
                new
            } else {
                sema.arithmetic(Op::Xor, new, ones, cell.bits, cell.at)
            })
        })?;
        Ok(self.then(compute, result))
    }
}

/// The operation in a name such as `fetch_add` or `or_and_fetch`, and whether the old value results.
fn fetch_operation(stem: &str) -> Option<(Option<Op>, bool)> {
    let before = stem.strip_prefix("fetch_and_").or(stem.strip_prefix("fetch_"));
    let op = match before.or(stem.strip_suffix("_and_fetch")).or(stem.strip_suffix("_fetch"))? {
        "nand" => None,
        name @ ("add" | "sub" | "and" | "or" | "xor") => Op::from_name(name),
        _ => return None,
    };
    Some((op, before.is_some()))
}
