//! GNU vectors: their operators, conversions, subscripts and builtins.

use cranelift_entity::EntityList;
use tdcc_ir::{Op, Type};

use super::{Call, Sema, operators::operations};
use crate::c::{
    error::{Result, fail},
    lex::{Pos, Tok},
    tree::{Base, Builtin, ExprId, Form},
    types::{Ty, VECTOR_BYTES},
};

/// gcc's names, after `ia32_`, for IR operations: each with its arguments' type and its result's.
const SSE_BUILTINS: &[(&str, Op, Type, Type)] = &[
    ("pmaddwd128", Op::MulAddPairs, Type::V8I16, Type::V4I32),
    ("psadbw128", Op::SumAbsDiff, Type::V16I8, Type::V2I64),
    ("pmovmskb128", Op::SignMask, Type::V16I8, Type::I32),
    ("movmskps", Op::SignMask, Type::V4F32, Type::I32),
    ("movmskpd", Op::SignMask, Type::V2F64, Type::I32),
    ("pavgb128", Op::AvgCeilU, Type::V16I8, Type::V16I8),
    ("pavgw128", Op::AvgCeilU, Type::V8I16, Type::V8I16),
    ("pmulhw128", Op::MulHiS, Type::V8I16, Type::V8I16),
    ("pmulhuw128", Op::MulHiU, Type::V8I16, Type::V8I16),
    ("sqrtps", Op::FSqrt, Type::V4F32, Type::V4F32),
    ("sqrtpd", Op::FSqrt, Type::V2F64, Type::V2F64),
];

/// clang's names, after `elementwise_`, with the operation for signed, unsigned and float lanes.
const ELEMENTWISE: &[(&str, [Option<Op>; 3])] = &[
    ("min", [Some(Op::SMin), Some(Op::UMin), None]),
    ("max", [Some(Op::SMax), Some(Op::UMax), None]),
    ("add_sat", [Some(Op::SAddSat), Some(Op::UAddSat), None]),
    ("sub_sat", [Some(Op::SSubSat), Some(Op::USubSat), None]),
    ("abs", [Some(Op::Abs), None, Some(Op::FAbs)]),
    ("sqrt", [None, None, Some(Op::FSqrt)]),
];

impl Sema<'_> {
    /// The vector with these lanes, which have its lanes' type.
    pub fn compose(&mut self, lanes: &[ExprId], ty: Ty, at: Pos) -> ExprId {
        let lanes = EntityList::from_slice(lanes, &mut self.body.lists);
        self.add(Form::Compose(lanes), self.types.unqualified(ty), at)
    }

    /// The lanes of a compound literal, which then needs no object. Shuffles want to see them.
    pub(super) fn literal_vector(&self, object: ExprId) -> Option<ExprId> {
        let Form::Object(Base::Pointer(pointer), 0) = self.form(object) else { return None };
        let Form::Comma(fill, address) = self.form(pointer) else { return None };
        let (Form::Initialize(id), Form::Address(Base::Local(local), 0)) =
            (self.form(fill), self.form(address))
        else {
            return None;
        };
        let initializer = &self.body.initializers[id];
        let value = initializer.stores.first()?.value;
        let is_whole =
            initializer.local == local && self.types.is_vector(self.body.locals[local].ty);
        (is_whole && self.ty(value) == self.ty(object)).then_some(value)
    }

    /// The type and the number of the lanes of what must be a vector.
    fn required_lanes(&self, value: ExprId) -> Result<(Ty, u32)> {
        match self.types.lanes(self.ty(value)) {
            Some(lanes) => Ok(lanes),
            None => fail(self.at(value), format!("a vector is needed, not {}", self.spell(value))),
        }
    }

    /// `vector[index]`, which is an object if the vector is.
    pub(super) fn lane(&mut self, vector: ExprId, index: ExprId, at: Pos) -> Result<ExprId> {
        let ((lane, _), ty) = (self.required_lanes(vector)?, self.ty(vector));
        let index = self.integer(index, "an index")?;
        let object = match self.form(vector) {
            Form::Object(..) => vector,
            Form::Compose(lanes)
                if self.in_static_initializer
                    && let Some(lane) = self
                        .as_int(index)
                        .and_then(|it| lanes.get(it as usize, &self.body.lists)) =>
            {
                return Ok(lane);
            }
            Form::Load(object) if self.in_static_initializer => object,
            _ if self.types.size(ty) == VECTOR_BYTES => {
                let index = self.convert(index, Ty::INT);
                return Ok(self.builtin(Builtin::Op(Op::ExtractElt), &[vector, index], lane, at));
            }
            _ => self.add(Form::Object(Base::Value(vector), 0), ty, at),
        };
        let first = self.pointer_to(object, lane.with(ty.qualifiers()));
        self.subscript(first, index, at)
    }

    /// A vector, or a number, as another of the same size.
    pub(super) fn reinterpret(&mut self, value: ExprId, to: Ty) -> ExprId {
        let at = self.at(value);
        match self.form(value) {
            _ if self.ty(value) == to => value,
            Form::Load(object) if self.in_static_initializer => {
                self.add(Form::Load(object), to, at)
            }
            _ => self.builtin(Builtin::Reinterpret, &[value], to, at),
        }
    }

    /// A vector of the type `ty` with a scalar in each lane.
    fn splat(&mut self, value: ExprId, ty: Ty) -> ExprId {
        let ((lane, count), at) = (self.types.lanes(ty).expect("it is a vector"), self.at(value));
        let value = self.convert(value, lane);
        match self.in_static_initializer {
            true => self.compose(&vec![value; count as usize], ty, at),
            false => self.builtin(Builtin::Lanewise(Op::Splat), &[value], ty, at),
        }
    }

    /// An operation on each lane. A static initialiser needs them folded one by one.
    fn lanewise(&mut self, op: Op, args: &[ExprId], ty: Ty, at: Pos) -> ExprId {
        let folded =
            if self.in_static_initializer { self.fold_lanes(op, args, ty, at) } else { None };
        folded.unwrap_or_else(|| self.builtin(Builtin::Lanewise(op), args, ty, at))
    }

    fn fold_lanes(&mut self, op: Op, args: &[ExprId], ty: Ty, at: Pos) -> Option<ExprId> {
        let (lane, count) = self.types.lanes(ty)?;
        let mut lanes = Vec::new();
        for index in 0..count {
            let index = self.int(index, Ty::INT, at);
            let mut operand = |arg| match self.types.is_vector(self.ty(arg)) {
                true => self.lane(arg, index, at).and_then(|it| self.value(it)).ok(),
                false => Some(arg),
            };
            lanes.push(
                match (op, &args.iter().map(|&it| operand(it)).collect::<Option<Vec<_>>>()?[..]) {
                    (Op::FNeg, &[value]) => self.unary(op, value, at),
                    (Op::Compare(_), &[left, right]) => {
                        let (zero, truth) =
                            (self.zero(lane, at), self.arithmetic(op, left, right, lane, at));
                        self.arithmetic(Op::Sub, zero, truth, lane, at)
                    }
                    (_, &[left, right]) => self.arithmetic(op, left, right, lane, at),
                    _ => return None,
                },
            );
        }
        let is_constant =
            lanes.iter().all(|&it| matches!(self.form(it), Form::Int(_) | Form::Float(_)));
        is_constant.then(|| self.compose(&lanes, ty, at))
    }

    /// `+`, `-` or `~`, if it takes this vector.
    pub(super) fn vector_prefix(
        &mut self,
        operator: Tok,
        value: ExprId,
        at: Pos,
    ) -> Option<ExprId> {
        let ty = self.ty(value);
        match operator {
            Tok::Plus => Some(value),
            Tok::Minus if self.types.is_float(self.types.lanes(ty)?.0) => {
                Some(self.lanewise(Op::FNeg, &[value], ty, at))
            }
            _ => {
                let (operator, left) =
                    if operator == Tok::Minus { (operator, 0) } else { (Tok::Caret, -1) };
                let left = self.int(left, Ty::INT, at);
                self.vector_binary(operator, left, value, at)
            }
        }
    }

    /// A binary operator with a vector operand, if it takes these.
    pub(super) fn vector_binary(
        &mut self,
        operator: Tok,
        left: ExprId,
        right: ExprId,
        at: Pos,
    ) -> Option<ExprId> {
        let types = &self.types;
        let mut ty =
            [left, right].map(|it| self.ty(it)).into_iter().find(|&ty| types.is_vector(ty))?;
        let (lane, count) = types.lanes(ty)?;
        let suits = |other| {
            types.are_alike_vectors(ty, other)
                || types.is_int(other)
                || (types.is_float(other) && types.is_float(lane))
        };
        if !suits(self.ty(left)) || !suits(self.ty(right)) {
            return None;
        }
        let (signed, unsigned, float) = operations(operator);
        let is_comparison = matches!(signed, Op::Compare(_));
        if is_comparison && types.lanes(self.ty(right)).is_some_and(|it| !types.is_signed(it.0)) {
            ty = self.ty(right);
        }
        let op = match types.lanes(ty)?.0 {
            lane if types.is_float(lane) => float?,
            lane if types.is_signed(lane) => signed,
            _ => unsigned,
        };
        let mut operand = |value, may_be_scalar: bool| match self.types.is_vector(self.ty(value)) {
            true => self.reinterpret(value, ty),
            false if may_be_scalar => self.convert(value, lane),
            false => self.splat(value, ty),
        };
        let args = [operand(left, false), operand(right, matches!(signed, Op::Shl | Op::Sra))];
        let result = if is_comparison {
            self.types.vector(Ty::int(self.types.size(lane), true)?, count)
        } else {
            ty
        };
        Some(self.lanewise(op, &args, result, at))
    }

    /// `__builtin_convertvector(value, to)`.
    pub fn convert_vector(&mut self, value: ExprId, to: Ty, at: Pos) -> Result<ExprId> {
        let ((from, count), types) = (self.required_lanes(value)?, &self.types);
        let Some((lane, _)) = types.lanes(to).filter(|it| it.1 == count) else {
            return fail(at, format!("{} is not a vector of {count} lanes", self.spell_type(to)));
        };
        let (to, grows) = (types.unqualified(to), types.size(lane) > types.size(from));
        let op = match (types.is_int(from), types.is_int(lane)) {
            _ if types.shape(from) == types.shape(lane) => return Ok(self.reinterpret(value, to)),
            (true, true) if !grows => Op::Trunc,
            (true, true) if types.is_signed(from) => Op::Sext,
            (true, true) => Op::Zext,
            (true, false) if types.is_signed(from) => Op::SIntToFp,
            (true, false) => Op::UIntToFp,
            (false, true) if types.is_signed(lane) => Op::FpToSInt,
            (false, true) => Op::FpToUInt,
            (false, false) if grows => Op::FpExtend,
            (false, false) => Op::FpRound,
        };
        Ok(self.lanewise(op, &[value], to, at))
    }

    pub(super) fn call_vector(
        &mut self,
        name: &str,
        stem: &str,
        call: &Call,
    ) -> Result<Option<ExprId>> {
        if let Some(&(_, op, from, to)) =
            SSE_BUILTINS.iter().find(|it| Some(it.0) == stem.strip_prefix("ia32_"))
        {
            let (from, to) = (self.c_type(from), self.c_type(to));
            let args = call.for_operation(name, op)?.iter().map(|&arg| self.as_vector(arg, from));
            let args = args.collect::<Result<Vec<_>>>()?;
            return Ok(Some(self.builtin(Builtin::Op(op), &args, to, call.at)));
        }
        match stem {
            "shuffle" => self.shuffle(name, call).map(Some),
            "shufflevector" => self.shuffle_by_constants(name, call).map(Some),
            _ => {
                match ELEMENTWISE.iter().find(|it| Some(it.0) == stem.strip_prefix("elementwise_"))
                {
                    Some(&(_, ops)) => self.elementwise(name, ops, call).map(Some),
                    None => Ok(None),
                }
            }
        }
    }

    /// Whether a vector comes straight from an instruction, and so suits any type of its size.
    pub(super) fn is_untyped_vector(&self, value: ExprId) -> bool {
        match self.form(value) {
            Form::Comma(_, last) => self.is_untyped_vector(last),
            Form::Conditional(_, yes, no) => {
                self.is_untyped_vector(yes) && self.is_untyped_vector(no)
            }
            form => matches!(form, Form::Builtin(Builtin::Intrinsic(..), _)),
        }
    }

    /// Takes any vector of the right size for one of the type `ty`.
    pub(super) fn as_vector(&mut self, value: ExprId, ty: Ty) -> Result<ExprId> {
        self.required_lanes(value)?;
        self.cast(value, ty, self.at(value))
    }

    fn elementwise(&mut self, name: &str, ops: [Option<Op>; 3], call: &Call) -> Result<ExprId> {
        let [first] = call.at_least(name)?;
        let ty = self.ty(first);
        let lane = self.types.lanes(ty).map_or(ty, |it| it.0);
        let is_number = self.types.is_arithmetic(lane)
            && self.types.size(lane) <= 8
            && lane != Ty::FLOAT16
            && !self.types.is_complex(lane);
        let kind =
            if self.types.is_float(lane) { 2 } else { usize::from(!self.types.is_signed(lane)) };
        let Some(op) = ops[kind].filter(|_| is_number && self.types.precise_width(lane).is_none())
        else {
            return fail(call.at, format!("`{name}` cannot take {}", self.spell(first)));
        };
        let args = call.for_operation(name, op)?.iter().map(|&arg| self.assigned(arg, ty));
        let args = args.collect::<Result<Vec<_>>>()?;
        let builtin = if lane == ty { Builtin::Op(op) } else { Builtin::Lanewise(op) };
        Ok(self.builtin(builtin, &args, ty, call.at))
    }

    fn shuffle(&mut self, name: &str, call: &Call) -> Result<ExprId> {
        let (first, second, mask) = match call.args[..] {
            [first, mask] => (first, None, mask),
            _ => call.exactly(name).map(|[first, second, mask]| (first, Some(second), mask))?,
        };
        let ((_, count), ty) = (self.required_lanes(first)?, self.ty(first));
        let (index, indexes) = self.required_lanes(mask)?;
        if !self.types.is_int(index)
            || indexes != count
            || self.types.size(self.ty(mask)) != self.types.size(ty)
        {
            return fail(
                self.at(mask),
                "the mask must have an integer of the same size for each lane",
            );
        }
        let mut effects = self.nothing(call.at);
        let first = self.keep(first, &mut effects);
        let second = second.map_or(Ok(first), |second| self.assigned(second, ty))?;
        let result = self.builtin(Builtin::Shuffle, &[first, second, mask], ty, call.at);
        Ok(self.then(effects, result))
    }

    fn shuffle_by_constants(&mut self, name: &str, call: &Call) -> Result<ExprId> {
        let ([first, second, _], at) = (call.at_least(name)?, call.at);
        let ((lane, count), (other, more)) =
            (self.required_lanes(first)?, self.required_lanes(second)?);
        let length = call.args.len() as u32 - 2;
        if lane != other || !length.is_power_of_two() {
            return fail(
                at,
                format!(
                    "`{name}` needs vectors with one type of lane, and a power of two of indexes"
                ),
            );
        }
        let mut indexes = Vec::new();
        for &arg in &call.args[2..] {
            match self.required_int(arg, "an index")? {
                // Any lane will do for -1.
                index @ -1.. if index < (count + more).into() => indexes.push(index.max(0) as u32),
                _ => return fail(self.at(arg), "this index is outside both vectors"),
            }
        }
        let ty = self.types.vector(lane, length);
        if count == length && more == length && self.types.size(ty) == VECTOR_BYTES {
            let index = Ty::int(self.types.size(lane), true).expect("lanes have such sizes");
            let indexes: Vec<_> = indexes.into_iter().map(|it| self.int(it, index, at)).collect();
            let mask = self.types.vector(index, length);
            let mask = self.compose(&indexes, mask, at);
            return Ok(self.builtin(Builtin::Shuffle, &[first, second, mask], ty, at));
        }
        let (mut effects, mut lanes) = (self.nothing(at), Vec::new());
        let [first, second] = [first, second].map(|it| self.keep(it, &mut effects));
        for index in indexes {
            let (vector, index) =
                if index < count { (first, index) } else { (second, index - count) };
            let index = self.int(index, Ty::INT, at);
            let picked = self.lane(vector, index, at)?;
            lanes.push(self.value(picked)?);
        }
        let result = self.compose(&lanes, ty, at);
        Ok(self.then(effects, result))
    }
}
