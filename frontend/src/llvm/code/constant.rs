//! Constants. A constant expression is read as the instruction that it looks like.

use smallvec::SmallVec;
use tdcc_ir::{Op, SymbolKind, Type, Value};

use super::{Operand, Parts, Reader};
use crate::llvm::cursor::{decimal, unescape};
use crate::llvm::outline::block_address;
use crate::llvm::types::{Member, Shape, Ty, container};
use crate::llvm::unit::Global;
use crate::llvm::{MAX_NESTING, Result};

/// An array, struct or vector constant whose members are being read.
pub struct List {
    ty: Ty,
    start: usize,
    count: u64,
    close: &'static [u8],
}

impl<'a> Reader<'a> {
    pub fn constant(&mut self, ty: Ty) -> Result<Operand> {
        let start = self.cursor.at;
        match (self.cursor.peek(), ty) {
            (b'0'..=b'9' | b'-', Ty::Int(bits)) => return self.integer(bits),
            (b'0'..=b'9' | b'-' | b'+', _) if ty.is_float() => return self.float(ty),
            (b'@', Ty::Ptr) => return self.address(),
            _ if self.eat_zero() => return Ok(self.zero(ty)),
            (b'n', Ty::Ptr) if self.cursor.eat_word("null") => return Ok(self.zero(ty)),
            (b't', Ty::BOOL) if self.cursor.eat_word("true") => return Ok(self.int_constant(1, 1)),
            (b'f', Ty::BOOL) if self.cursor.eat_word("false") => return Ok(self.zero(ty)),
            _ => {}
        }
        if self.nesting >= MAX_NESTING {
            return self.cursor.fail(start, format!("constants nest more than {MAX_NESTING} deep"));
        }
        let outer = std::mem::replace(&mut self.start, start);
        self.nesting += 1;
        let value = self.nested_constant(ty)?;
        if value.ty != ty {
            let (expected, found) = (self.types.show(ty), self.types.show(value.ty));
            return self.fail(format!("this constant has the type `{found}`, not `{expected}`"));
        }
        self.nesting -= 1;
        self.start = outer;
        Ok(value)
    }

    fn nested_constant(&mut self, ty: Ty) -> Result<Operand> {
        let mut parts = Parts::new();
        if let Some(mut list) = self.open_list(ty)? {
            while let Some(member) = self.next_member(&mut list)? {
                parts.extend(self.constant(member.ty)?.parts);
            }
            return Ok(self.vector_of(ty, parts));
        }
        if let Some(text) = self.eat_string()? {
            let bytes = unescape(text);
            self.check_string(self.start, ty, bytes.len())?;
            parts.extend(bytes.into_iter().map(|byte| self.b.constant(Type::I8, byte.into())));
            return Ok(Operand { ty, parts });
        }
        let before = self.cursor;
        match self.cursor.word() {
            b"blockaddress" => self.label_address(),
            b"dso_local_equivalent" | b"no_cfi" => self.address(),
            b"splat" if let Some((lane, count)) = self.types.lanes(ty) => {
                self.cursor.expect(b'(')?;
                let value = self.operand_of(lane)?;
                self.cursor.expect(b')')?;
                Ok(self.vector_of(ty, value.parts.repeat(count).into()))
            }
            opcode => self.expression(opcode)?.ok_or_else(|| {
                let kind = if self.nesting > 1 { "constant" } else { "value" };
                before.expected(&format!("a {kind} of type `{}`", self.types.show(ty)))
            }),
        }
    }

    /// Passes a constant that may be taken as all zeros, if one comes next.
    pub fn eat_zero(&mut self) -> bool {
        let cursor = &mut self.cursor;
        cursor.eat_word("zeroinitializer") || cursor.eat_word("undef") || cursor.eat_word("poison")
    }

    pub(super) fn zero(&mut self, ty: Ty) -> Operand {
        let mut parts = Parts::new();
        self.types.for_each_part(ty, &mut |ty| parts.push(self.b.constant(ty, 0)));
        Operand { ty, parts }
    }

    /// The text of `c"…"`, if that comes next.
    pub fn eat_string(&mut self) -> Result<Option<&'a [u8]>> {
        self.cursor.eat_word("c").then(|| self.cursor.string()).transpose()
    }

    pub fn check_string(&self, start: usize, ty: Ty, length: usize) -> Result<()> {
        match ty {
            Ty::Aggregate(id)
                if *self.types.shape(id) == Shape::Array(Ty::Int(8), length as u64) =>
            {
                Ok(())
            }
            _ => {
                let expected = self.types.show(ty);
                self.cursor.fail(
                    start,
                    format!("this string has the type `[{length} x i8]`, not `{expected}`"),
                )
            }
        }
    }

    /// Passes the bracket that opens a constant of type `ty`, if it comes next.
    pub fn open_list(&mut self, ty: Ty) -> Result<Option<List>> {
        let (Ty::Aggregate(id) | Ty::Vector(id)) = ty else { return Ok(None) };
        let (open, close): (&[u8], &[u8]) = match self.types.shape(id) {
            Shape::Array(..) => (b"[", b"]"),
            Shape::Vector(..) => (b"<", b">"),
            Shape::Struct { packed: false, .. } => (b"{", b"}"),
            Shape::Struct { packed: true, .. } => (b"<{", b"}>"),
        };
        let start = self.cursor.at;
        if self.cursor.peek() != open[0] {
            return Ok(None);
        }
        open.iter().try_for_each(|&byte| self.cursor.expect(byte))?;
        Ok(Some(List { ty, start, count: 0, close }))
    }

    /// Moves to the value of the next member, or else past the end of the list.
    pub fn next_member(&mut self, list: &mut List) -> Result<Option<Member>> {
        let member = self.types.member(list.ty, list.count);
        if self.cursor.has_item(list.count as usize, list.close[0])? != member.is_some() {
            let (ty, count) = (self.types.show(list.ty), self.types.member_count(list.ty));
            return self.cursor.fail(list.start, format!("a `{ty}` has exactly {count} members"));
        }
        list.count += 1;
        match member {
            Some(member) => self.expect_type(member.ty)?,
            None => list.close[1..].iter().try_for_each(|&byte| self.cursor.expect(byte))?,
        }
        Ok(member)
    }

    fn address(&mut self) -> Result<Operand> {
        let start = self.cursor.at;
        let global = self.unit.global(&mut self.cursor)?;
        if global.is_intrinsic {
            return self.cursor.fail(start, "this stands for an operation, and has no address");
        }
        Ok(Operand::new(Ty::Ptr, self.address_of(global)))
    }

    pub(super) fn address_of(&mut self, global: Global) -> Value {
        match global.kind {
            SymbolKind::ThreadLocal => self.b.push(Op::ThreadLocal(global.symbol), Type::I64, &[]),
            _ => self.b.global(global.symbol),
        }
    }

    fn label_address(&mut self) -> Result<Operand> {
        let (function, label) = block_address(&mut self.cursor)?;
        let labels = self.unit.labels.get(&function);
        let Some((labels, &index)) =
            labels.and_then(|labels| Some((labels, labels.indices.get(&label)?)))
        else {
            return self.fail(format!("`@{function}` is not a function that this file defines"));
        };
        let address = match labels.symbols.get(index) {
            Some(&symbol) => self.b.global(symbol),
            None => self.b.constant(Type::I64, index as i64 + 1),
        };
        Ok(Operand::new(Ty::Ptr, address))
    }

    /// As in LLVM, a number that is too large for its type is truncated.
    #[inline]
    fn integer(&mut self, bits: u32) -> Result<Operand> {
        let word = self.cursor.peek_word();
        let digits = word.strip_prefix(b"-").unwrap_or(word);
        let is_negative = digits.len() < word.len();
        let value = match decimal(digits) {
            Some(number) if bits <= 64 => self.int_constant(
                bits,
                if is_negative { number.wrapping_neg() } else { number } as i64,
            ),
            _ => {
                let limbs = long_integer(digits, is_negative, bits);
                self.int_from_limbs(bits, &limbs.ok_or_else(|| self.cursor.expected("an integer"))?)
            }
        };
        self.cursor.pass(word);
        Ok(value)
    }

    /// `number`, sign-extended or truncated to `bits`.
    #[inline]
    pub(super) fn int_constant(&mut self, bits: u32, number: i64) -> Operand {
        if bits <= 64 {
            let number = number as u64 & u64::MAX >> (64 - bits);
            return Operand::new(Ty::Int(bits), self.b.constant(container(bits), number as i64));
        }
        let mut limbs = vec![(number >> 63) as u64; bits.div_ceil(64) as usize];
        limbs[0] = number as u64;
        self.int_from_limbs(bits, &limbs)
    }

    pub(super) fn int_from_limbs(&mut self, bits: u32, limbs: &[u64]) -> Operand {
        let parts = (0..bits.div_ceil(64)).zip(limbs).map(|(index, limb)| {
            let kept = (bits - 64 * index).min(64);
            self.b.constant(container(bits), (limb & u64::MAX >> (64 - kept)) as i64)
        });
        Operand { ty: Ty::Int(bits), parts: parts.collect() }
    }

    fn float(&mut self, ty: Ty) -> Result<Operand> {
        let rest = &self.cursor.text[self.cursor.at..];
        let is_in_number = |byte: &&u8| byte.is_ascii_alphanumeric() || b".+-".contains(byte);
        let word = &rest[..rest.iter().take_while(is_in_number).count()];
        let text = std::str::from_utf8(word).unwrap_or_default();
        let malformed =
            || self.cursor.expected(&format!("a constant of type `{}`", self.types.show(ty)));
        let parts = if ty == Ty::F80 {
            let digits = text.strip_prefix("0xK").filter(|digits| digits.len() == 20);
            let bits = digits
                .and_then(|digits| u128::from_str_radix(digits, 16).ok())
                .ok_or_else(malformed)?;
            let significand = self.b.constant(Type::I64, bits as i64);
            Parts::from_slice(&[significand, self.b.constant(Type::I16, (bits >> 64) as i64)])
        } else {
            let bits = match text.strip_prefix("0x") {
                Some(digits) => u64::from_str_radix(digits, 16).ok(),
                None => text.parse().ok().map(f64::to_bits),
            };
            let bits = bits.ok_or_else(malformed)?;
            Parts::from_slice(&[match ty {
                Ty::Float => self.b.constant(Type::F32, narrow(bits).into()),
                _ => self.b.constant(Type::F64, bits as i64),
            }])
        };
        self.cursor.pass(word);
        Ok(Operand { ty, parts })
    }
}

/// The bits of the `float` that LLVM writes as a `double` with these bits. A NaN keeps its payload.
fn narrow(bits: u64) -> u32 {
    let number = f64::from_bits(bits);
    if number.is_nan() {
        return (bits >> 32) as u32 & 0xFF80_0000 | (bits >> 29) as u32 & 0x007F_FFFF;
    }
    (number as f32).to_bits()
}

fn long_integer(digits: &[u8], is_negative: bool, bits: u32) -> Option<SmallVec<[u64; 2]>> {
    let mut limbs = SmallVec::<[u64; 2]>::from_elem(0u64, bits.div_ceil(64) as usize);
    if digits.is_empty() {
        return None;
    }
    for chunk in digits.chunks(19) {
        let mut carry = decimal(chunk)?;
        for limb in &mut limbs {
            (*limb, carry) = limb.carrying_mul(10u64.pow(chunk.len() as u32), carry);
        }
    }
    if is_negative {
        let mut borrow = false;
        limbs.iter_mut().for_each(|limb| (*limb, borrow) = 0u64.borrowing_sub(*limb, borrow));
    }
    Some(limbs)
}
