//! Values. A constant is kept as its record, and written out wherever it is used.

use std::sync::Arc;

use super::{
    instruction::INTEGER_TESTS,
    stream::{Stream, signed},
    text::{self, Id, Piece, Quoted, Ty, Typed, Writer, pick, put, when},
    types::{Kind, Types},
};
use crate::llvm::MAX_NESTING;

pub const CASTS: [&str; 12] = [
    "trunc ",
    "zext ",
    "sext ",
    "fptoui ",
    "fptosi ",
    "uitofp ",
    "sitofp ",
    "fptrunc ",
    "fpext ",
    "ptrtoint ",
    "inttoptr ",
    "bitcast ",
];
pub const OPERATIONS: [&str; 13] = [
    "add ", "sub ", "mul ", "udiv ", "sdiv ", "urem ", "srem ", "shl ", "lshr ", "ashr ", "and ",
    "or ", "xor ",
];

#[derive(Clone)]
pub enum Form {
    /// With its `@name`.
    Global(Arc<[u8]>),
    Integer(i64),
    /// A record's code and operands.
    Constant(u64, Arc<[u64]>),
    Local,
}

pub struct Value {
    pub ty: Ty,
    pub form: Form,
}

/// Adds the constants of a block.
pub fn read(mut block: Stream, types: &Types, values: &mut Vec<Value>) -> Option<()> {
    let mut current = types.find(b"i32");
    block.for_each(|_, code, operands| {
        let is_integer = current
            .and_then(|ty| types.get(ty))
            .is_some_and(|it| matches!(it.kind, Kind::Integer(2..)));
        let form = match (code, operands) {
            (1, &[ty]) => {
                current = Some(Ty(ty));
                return Some(());
            }
            (2, _) if is_integer => Form::Integer(0),
            (4, &[value]) if is_integer => Form::Integer(signed(value)),
            _ => Form::Constant(code, operands.into()),
        };
        values.push(Value { ty: current?, form });
        Some(())
    })
}

/// The bits of the double that text has for a float. Converting would make a signalling NaN quiet.
fn widened(bits: u32) -> u64 {
    match f32::from_bits(bits) {
        value if value.is_nan() => {
            u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29
        }
        value => f64::from(value).to_bits(),
    }
}

impl Writer<'_> {
    #[inline]
    pub fn lookup(&self, Id(id): Id) -> Option<&Value> {
        let shared = &self.module.values;
        shared.get(id as usize).or_else(|| self.values.get(id as usize - shared.len()))
    }

    pub fn typed(&self, id: u64) -> Option<Typed> {
        Some(Typed(self.lookup(Id(id))?.ty, Id(id)))
    }

    pub fn value(&mut self, id: Id) -> Option<()> {
        match self.lookup(id) {
            // One that is not there yet is a later instruction's.
            None | Some(Value { form: Form::Local, .. }) => {
                put!(
                    self,
                    "%",
                    (id.0 - self.module.values.len() as u64).checked_add(self.block_count)?
                )
            }
            Some(&Value { form: Form::Integer(value), .. }) => {
                put!(self, when(value < 0, "-"), value.unsigned_abs())
            }
            Some(Value { form: Form::Global(_), .. }) => {
                let Form::Global(name) = &self.module.values[id.0 as usize].form else {
                    return None;
                };
                put!(self, &name[..])
            }
            Some(&Value { ty, form: Form::Constant(code, ref operands) }) => {
                let operands = operands.clone();
                self.depth = Some(self.depth + 1).filter(|&depth| depth <= MAX_NESTING)?;
                self.constant(ty, code, &operands)?;
                self.depth -= 1;
            }
        }
        Some(())
    }

    fn constant(&mut self, ty: Ty, code: u64, operands: &[u64]) -> Option<()> {
        let whole = self.module.types.get(ty)?;
        let typed = |writer: &mut Self, &id: &u64| writer.typed(id)?.write(writer);
        let (open, close) = match whole.kind {
            Kind::Vector(_) => ("<", ">"),
            Kind::Structure { is_packed: true } => ("<{ ", " }>"),
            Kind::Structure { .. } => ("{ ", " }"),
            _ => ("[", "]"),
        };
        match (code, whole.kind, operands) {
            (2, Kind::Pointer, _) => put!(self, "null"),
            (2, Kind::Integer(_), _) => put!(self, "false"),
            (2, Kind::Float, _) => self.float(&whole.text, &[0, 0])?,
            (2, ..) => put!(self, "zeroinitializer"),
            (3, ..) => put!(self, "undef"),
            (26, ..) => put!(self, "poison"),
            (4, Kind::Integer(_), &[value]) => {
                put!(self, if value == 0 { "false" } else { "true" })
            }
            (5, Kind::Integer(width @ 65..=128), &[low, ref high @ ..]) => {
                let bits = i128::from(high.first().map_or(0, |&it| signed(it))) << 64
                    | i128::from(signed(low) as u64);
                put!(self, &*(bits << (128 - width) >> (128 - width)).to_string())
            }
            (6, ..) => self.float(&whole.text, operands)?,
            (7, ..) => {
                put!(self, open);
                self.list(operands, typed)?;
                put!(self, close)
            }
            (8 | 9, ..) => {
                let mut bytes = text::bytes(operands);
                bytes.extend((code == 9).then_some(0));
                put!(self, "c", Quoted(&bytes))
            }
            (22, ..) => {
                let lane = *whole.parts.first()?;
                let element = self.module.types.get(lane)?;
                put!(self, open);
                self.list(operands, |writer, &bits| {
                    put!(writer, lane, " ");
                    let Kind::Integer(width @ 1..=64) = element.kind else {
                        return writer.float(&element.text, &[bits]);
                    };
                    let value = (bits as i64) << (64 - width) >> (64 - width);
                    put!(writer, when(value < 0, "-"), value.unsigned_abs());
                    Some(())
                })?;
                put!(self, close)
            }
            (10, Kind::Integer(_), &[operation, left, right, ..]) => {
                put!(
                    self,
                    pick(&OPERATIONS, operation)?,
                    "(",
                    self.typed(left)?,
                    ", ",
                    self.typed(right)?,
                    ")"
                )
            }
            (11, _, &[cast, _, value]) => {
                put!(self, pick(&CASTS, cast)?, "(", self.typed(value)?, " to ", ty, ")")
            }
            (12 | 20, _, &[source, ref pairs @ ..]) | (32, _, &[source, _, ref pairs @ ..]) => {
                put!(self, "getelementptr (", Ty(source), ", ");
                self.list(pairs.iter().skip(1).step_by(2), typed)?;
                put!(self, ")")
            }
            (17, _, &[_, left, right, test]) => {
                put!(self, "icmp ", pick(&INTEGER_TESTS, test.checked_sub(32)?)?, "(");
                put!(self, self.typed(left)?, ", ", self.typed(right)?, ")")
            }
            (21, _, &[_, function, block]) => {
                put!(self, "blockaddress(", Id(function), ", %", block, ")")
            }
            (27, _, &[_, global]) => put!(self, "dso_local_equivalent ", Id(global)),
            (30, _, &[_, flags, length, ref rest @ ..]) => {
                let (template, [_, constraints @ ..]) = rest.split_at_checked(length as usize)?
                else {
                    return None;
                };
                put!(self, "asm ");
                for (bit, word) in ["sideeffect ", "alignstack ", "inteldialect ", "unwind "]
                    .into_iter()
                    .enumerate()
                {
                    put!(self, when(flags >> bit & 1 != 0, word));
                }
                let (template, constraints) = (text::bytes(template), text::bytes(constraints));
                put!(self, Quoted(&template), ", ", Quoted(&constraints))
            }
            _ => return None,
        }
        Some(())
    }

    fn float(&mut self, ty: &[u8], words: &[u64]) -> Option<()> {
        let text = match (ty, words) {
            (b"half", [bits, ..]) => format!("0xH{bits:04X}"),
            (b"float", &[bits, ..]) => format!("0x{:016X}", widened(bits as u32)),
            (b"double", [bits, ..]) => format!("0x{bits:016X}"),
            (b"x86_fp80", [high, low]) => format!("0xK{high:016X}{low:04X}"),
            (b"fp128", [low, high]) => format!("0xL{low:016X}{high:016X}"),
            _ => return None,
        };
        text.as_str().write(self)
    }
}
