//! The builtins that count and find bits: those with a type in their name, those that take any
//! integer, and those behind `<stdbit.h>`.

use tdcc_ir::{Cond, Op};

use super::{Call, Sema};
use crate::c::{
    error::{Result, fail},
    lex::Pos,
    tree::ExprId,
    types::Ty,
};

const COUNTS: [&str; 6] = ["clz", "ctz", "popcount", "parity", "ffs", "clrsb"];

/// After `stdc_`.
const STANDARD: &str = "leading_zeros leading_ones trailing_zeros trailing_ones first_leading_zero \
    first_leading_one first_trailing_zero first_trailing_one count_zeros count_ones \
    has_single_bit bit_width bit_floor bit_ceil rotate_left rotate_right";

/// An integer of `width` bits without effects, extended with zeros to at least an `unsigned int`.
#[derive(Clone, Copy)]
struct Word {
    value: ExprId,
    width: u32,
}

impl Sema<'_> {
    pub(super) fn call_bits(
        &mut self,
        name: &str,
        stem: &str,
        call: &Call,
    ) -> Result<Option<ExprId>> {
        let at = call.at;
        let bits = stem.strip_prefix("bswap").and_then(|bits| bits.parse::<u64>().ok());
        if let Some(ty) = bits.filter(|&bits| bits > 8).and_then(|bits| Ty::int(bits / 8, false)) {
            let value = self.assigned(call.exactly::<1>(name)?[0], ty)?;
            return Ok(Some(self.unary(Op::Bswap, value, at)));
        }
        if let Some(operation) = stem.strip_prefix("stdc_") {
            let is_known = STANDARD.split(' ').any(|it| it == operation);
            return is_known.then(|| self.standard_bits(name, operation, call)).transpose();
        }
        let Some((operation, suffix)) =
            COUNTS.into_iter().find_map(|it| Some((it, stem.strip_prefix(it)?)))
        else {
            return Ok(None);
        };
        let mut effects = self.nothing(at);
        let (value, for_zero) = match (suffix, &call.args[..]) {
            ("g", &[value, for_zero]) if matches!(operation, "clz" | "ctz") => {
                (value, Some(for_zero))
            }
            ("g" | "" | "s" | "l" | "ll" | "imax", _) => (call.exactly::<1>(name)?[0], None),
            _ => return Ok(None),
        };
        let value = match suffix {
            "g" => self.generic_operand(name, value, matches!(operation, "ffs" | "clrsb"))?,
            "s" => self.assigned(value, Ty::USHORT)?,
            "" => self.assigned(value, Ty::UINT)?,
            _ => self.assigned(value, Ty::ULONG)?,
        };
        let word = self.word(value, &mut effects);
        let mut count = self.count(operation, word, at)?;
        if let Some(for_zero) = for_zero {
            let for_zero = self.assigned(for_zero, Ty::INT)?;
            let for_zero = self.keep(for_zero, &mut effects);
            count = self.conditional(word.value, count, for_zero, at)?;
        }
        Ok(Some(self.then(effects, count)))
    }

    fn generic_operand(&self, name: &str, value: ExprId, signed: bool) -> Result<ExprId> {
        let ty = self.ty(value);
        if self.types.is_int(ty) && ty != Ty::BOOL && self.types.is_signed(ty) == signed {
            return Ok(value);
        }
        let wanted = if signed { "a signed" } else { "an unsigned" };
        fail(self.at(value), format!("`{name}` needs {wanted} integer, not {}", self.spell(value)))
    }

    fn word(&mut self, value: ExprId, effects: &mut ExprId) -> Word {
        let (ty, at) = (self.ty(value), self.at(value));
        let holder = Ty::int(self.types.size(ty).max(4), false).expect("integers have such sizes");
        let mut word = Word { value: self.convert(value, holder), width: self.types.width(ty) };
        if self.types.is_signed(ty) {
            word = self.masked(Op::And, word, at);
        }
        Word { value: self.keep(word.value, effects), ..word }
    }

    /// An operation with the word whose bits are all set.
    fn masked(&mut self, op: Op, word: Word, at: Pos) -> Word {
        let ones = (u128::MAX >> (128 - word.width)) as i128;
        Word { value: self.with_constant(op, word.value, ones, at), ..word }
    }

    /// One of [`COUNTS`], as an `int`. `clz` and `ctz` of zero are undefined.
    fn count(&mut self, operation: &str, word: Word, at: Pos) -> Result<ExprId> {
        let (value, ty) = (word.value, self.ty(word.value));
        let count = match operation {
            "clz" => match (self.unary(Op::Ctlz, value, at), self.types.width(ty) - word.width) {
                (zeros, 0) => zeros,
                (zeros, spare) => self.with_constant(Op::Sub, zeros, spare, at),
            },
            "ctz" => self.unary(Op::Cttz, value, at),
            "popcount" => self.unary(Op::Ctpop, value, at),
            "parity" => {
                let ones = self.unary(Op::Ctpop, value, at);
                self.with_constant(Op::And, ones, 1, at)
            }
            "ffs" => {
                let zeros = self.unary(Op::Cttz, value, at);
                let position = self.with_constant(Op::Add, zeros, 1, at);
                self.conditional(value, position, value, at)?
            }
            _ => {
                // A bit that differs from its lower neighbour ends the run of sign bits.
                let doubled = self.with_constant(Op::Shl, value, 1, at);
                let changes = self.arithmetic(Op::Xor, value, doubled, ty, at);
                let value = self.with_constant(Op::Or, changes, 1, at);
                let changes = self.masked(Op::And, Word { value, ..word }, at);
                self.count("clz", changes, at)?
            }
        };
        Ok(self.convert(count, Ty::INT))
    }

    /// `clz` or `ctz` plus `more`, or `for_zero`, as an `unsigned int`.
    fn count_or(&mut self, operation: &str, word: Word, more: u8, for_zero: u32) -> Result<ExprId> {
        let at = self.at(word.value);
        let count = self.count(operation, word, at)?;
        let (count, for_zero) =
            (self.with_constant(Op::Add, count, more, at), self.int(for_zero, Ty::UINT, at));
        self.conditional(word.value, count, for_zero, at)
    }

    /// How many bits a number needs.
    fn bit_width(&mut self, word: Word, at: Pos) -> Result<ExprId> {
        let zeros = self.count_or("clz", word, 0, word.width)?;
        let width = self.int(word.width, Ty::UINT, at);
        Ok(self.arithmetic(Op::Sub, width, zeros, Ty::UINT, at))
    }

    /// The highest bit that is set, or zero.
    fn bit_floor(&mut self, word: Word, at: Pos) -> Result<ExprId> {
        let ty = self.ty(word.value);
        let (top, zeros) =
            (self.int(1i128 << (word.width - 1), ty, at), self.count("clz", word, at)?);
        let zeros = self.convert(zeros, ty);
        let bit = self.arithmetic(Op::Srl, top, zeros, ty, at);
        self.conditional(word.value, bit, word.value, at)
    }

    fn standard_bits(&mut self, name: &str, operation: &str, call: &Call) -> Result<ExprId> {
        let (at, mut effects) = (call.at, self.nothing(call.at));
        let (value, distance) = match operation.starts_with("rotate") {
            true => call.exactly(name).map(|[value, distance]| (value, Some(distance)))?,
            false => (call.exactly::<1>(name)?[0], None),
        };
        let value = self.generic_operand(name, value, false)?;
        let (mut word, mut ty) = (self.word(value, &mut effects), Ty::UINT);
        if let "leading_ones"
        | "trailing_ones"
        | "first_leading_zero"
        | "first_trailing_zero"
        | "count_zeros" = operation
        {
            word = self.masked(Op::Xor, word, at);
        }
        let end = if operation.contains("leading") { "clz" } else { "ctz" };
        let result = match operation {
            _ if let Some(distance) = distance => {
                ty = self.ty(value);
                let distance = self.integer(distance, "the distance")?;
                let distance = self.word(distance, &mut effects).value;
                self.rotated(word, distance, operation == "rotate_left", at)
            }
            _ if operation.starts_with("first_") => self.count_or(end, word, 1, 0)?,
            "count_zeros" | "count_ones" => self.count("popcount", word, at)?,
            "has_single_bit" => {
                ty = Ty::BOOL;
                let ones = self.count("popcount", word, at)?;
                self.with_constant(Op::Compare(Cond::Eq), ones, 1, at)
            }
            "bit_width" => self.bit_width(word, at)?,
            "bit_floor" => {
                ty = self.ty(value);
                self.bit_floor(word, at)?
            }
            "bit_ceil" => {
                ty = self.ty(value);
                let less = Word { value: self.with_constant(Op::Sub, word.value, 1, at), ..word };
                let floor = self.bit_floor(less, at)?;
                let doubled = self.with_constant(Op::Shl, floor, 1, at);
                let (is_large, one) =
                    (self.with_constant(Op::Srl, word.value, 1, at), self.int(1, Ty::UINT, at));
                self.conditional(is_large, doubled, one, at)?
            }
            _ => self.count_or(end, word, 0, word.width)?,
        };
        let result = self.convert(result, ty);
        Ok(self.then(effects, result))
    }

    /// The result has stray bits above its width.
    fn rotated(&mut self, word: Word, distance: ExprId, is_left: bool, at: Pos) -> ExprId {
        let (ty, [forth, back]) =
            (self.ty(word.value), if is_left { [Op::Shl, Op::Srl] } else { [Op::Srl, Op::Shl] });
        let distance = self.with_constant(Op::URem, distance, word.width, at);
        let (distance, width) = (self.convert(distance, ty), self.int(word.width, ty, at));
        let rest = self.arithmetic(Op::Sub, width, distance, ty, at);
        let rest = self.with_constant(Op::URem, rest, word.width, at);
        let moved = self.arithmetic(forth, word.value, distance, ty, at);
        let wrapped = self.arithmetic(back, word.value, rest, ty, at);
        self.arithmetic(Op::Or, moved, wrapped, ty, at)
    }
}
