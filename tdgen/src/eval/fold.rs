//! Applies an operator: gives its result if the operands are known well enough, and otherwise a node
//! to try again later. Numbers, tests and records are here; strings, lists and dags have their own files.

use crate::Error;
use crate::error::{Result, bail};
use crate::store::{DefId, Op, Store, Symbol, Type, Val};
use std::cmp::Ordering;
use std::mem::discriminant;

/// `None` means "not yet".
pub(super) type Folded = Result<Option<Val>>;

/// What `!eq` compares.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Number(i64),
    Text(Symbol),
    Def(DefId),
}

/// Unwraps what an operator needs to know, or leaves the operator for later.
macro_rules! known {
    ($option:expr) => {
        match $option {
            Some(known) => known,
            None => return Ok(None),
        }
    };
}
pub(super) use known;

impl Store {
    /// The result of `op`, whose type is `ty`.
    pub fn apply(&mut self, op: Op, ty: Type, operands: &[Val]) -> Result<Val> {
        self.apply_inline(op, ty, operands)
    }

    /// For the one hot caller, which knows how many operands there are.
    #[inline(always)]
    pub(super) fn apply_inline(&mut self, op: Op, ty: Type, operands: &[Val]) -> Result<Val> {
        match self.fold(op, ty, operands)? {
            Some(result) => Ok(result),
            None => self.make_checked(op, ty, operands),
        }
    }

    /// As [`Store::apply`], for an operator that looks for records and can wait no longer.
    pub fn apply_finally(&mut self, op: Op, ty: Type, operands: &[Val]) -> Result<Val> {
        let Some(name) = operands[0].as_text() else { return self.apply(op, ty, operands) };
        let def =
            self.find_def(name).or(self.evaluation.finishing.filter(|&def| self[def].name == name));
        match (op, def) {
            (Op::Instances, _) => self.instances(ty, name),
            (Op::Exists, _) => Ok(self.exists(def, operands[1])),
            _ if self.types.classes(ty).is_none() => self.apply(op, ty, operands),
            (_, Some(def)) => self.cast_def(def, ty),
            (_, None) => {
                let name = &self.symbols[name];
                let error = Error::new(format!("`!cast` finds no record named `{name}`"));
                Err(error
                    .with_suggestion(name, self.def_names())
                    .with_note("a record must be defined before it is used"))
            }
        }
    }

    #[inline(always)]
    pub fn make_checked(&mut self, op: Op, ty: Type, operands: &[Val]) -> Result<Val> {
        let value = self.values.make(op, ty, operands);
        self.within_limits(value)
    }

    #[inline(always)]
    fn fold(&mut self, op: Op, ty: Type, operands: &[Val]) -> Folded {
        use Op::*;
        let Some(&first) = operands.first() else { return Ok(None) };
        Ok(Some(match op {
            Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl => {
                let (a, b) =
                    (known!(self.values.to_int(first)), known!(self.values.to_int(operands[1])));
                if matches!(op, Shl | Sra | Srl) && !(0..64).contains(&b) && self.is_modern() {
                    bail!("`!{}` needs a count from 0 to 63, not {b}", op.name());
                }
                self.values.int(arithmetic(op, a, b)?)
            }
            Not => Val::index((known!(self.values.to_int(first)) == 0).into()),
            LogTwo => match known!(self.values.to_int(first)) {
                int @ 1.. => Val::index(int.ilog2() as usize),
                int => bail!("`!logtwo` needs a positive number, not {int}"),
            },
            Eq => Val::bit(known!(self.are_equal(first, operands[1]))),
            Ne => Val::bit(!known!(self.are_equal(first, operands[1]))),
            Lt => Val::bit(known!(self.compare(first, operands[1])).is_lt()),
            Le => Val::bit(known!(self.compare(first, operands[1])).is_le()),
            Gt => Val::bit(known!(self.compare(first, operands[1])).is_gt()),
            Ge => Val::bit(known!(self.compare(first, operands[1])).is_ge()),
            If => operands[if known!(self.values.to_int(first)) != 0 { 1 } else { 2 }],
            Cond => return self.fold_cond(ty, operands),
            Initialized => {
                Val::index((known!((!first.is_symbolic()).then_some(first)) != Val::UNSET).into())
            }
            BitOf => self.bit_of(first, operands[1].as_index()),
            FieldOf => return self.fold_field(first, operands[1]),
            Cast => return self.fold_cast(first, ty),
            IsA => Val::index(known!(self.is_a(first, Type(operands[1].as_index() as u32))).into()),
            Exists => {
                self.evaluation.lookups += 1;
                self.exists(Some(known!(self.find_def(known!(first.as_text())))), operands[1])
            }
            Instance => return self.fold_instance(ty, operands),
            Size | Empty => {
                let size = known!(self.size(first));
                Val::index(if op == Size { size } else { (size == 0).into() })
            }
            StrConcat => return self.fold_concat(first, operands[1]),
            Subst | Substr | Find | ToLower | ToUpper | Interleave | Match | Repr => {
                return self.fold_string(op, operands);
            }
            Con | MakeDag | GetDagOp | SetDagOp | GetDagOpName | SetDagOpName | GetDagArg
            | SetDagArg | GetDagName | SetDagName => return self.fold_dag(op, ty, operands),
            Element => known!(self.fold_element(first, operands[1])),
            Head | Tail | Slice | Span | Range | ListConcat | ListSplat | ListRemove
            | ListFlatten | Foreach | Filter | Foldl => return self.fold_list(op, ty, operands),
            Instances | BigInt | Bits | List | Dag | Variable | AnonymousName => return Ok(None),
        }))
    }

    fn size(&self, value: Val) -> Option<usize> {
        match self.values.op(value) {
            Some(Op::List) => Some(self.values.node(value).len()),
            Some(Op::Dag) => Some(self.values.node(value).len() / 2 - 1),
            _ => self.text_of(value).map(str::len),
        }
    }

    fn compare(&self, a: Val, b: Val) -> Option<Ordering> {
        match self.values.to_int(a) {
            Some(a) => Some(a.cmp(&self.values.to_int(b)?)),
            None => Some(self.text_of(a)?.cmp(self.text_of(b)?)),
        }
    }

    #[inline(always)]
    pub(super) fn identity(&self, value: Val) -> Option<Identity> {
        (value.as_def().map(Identity::Def))
            .or_else(|| value.as_text().map(Identity::Text))
            .or_else(|| self.values.to_int(value).map(Identity::Number))
    }

    #[inline(always)]
    fn are_equal(&self, a: Val, b: Val) -> Option<bool> {
        let (a, b) = (self.identity(a)?, self.identity(b)?);
        (discriminant(&a) == discriminant(&b)).then_some(a == b)
    }

    #[inline(never)]
    fn fold_cond(&mut self, ty: Type, clauses: &[Val]) -> Folded {
        for clause in clauses.chunks(2) {
            if known!(self.values.to_int(clause[0])) != 0 {
                return Ok(self.convert(clause[1], ty).or_else(|| self.coerce(clause[1], ty)));
            }
        }
        Err(Error::new("no condition of a `!cond` is true")
            .with_note("end it with a clause `true: value`"))
    }

    #[inline(always)]
    fn fold_field(&self, record: Val, name: Val) -> Folded {
        let (def, name) = (known!(record.as_def()), known!(name.as_text()));
        if self.evaluation.finishing == Some(def) {
            return Err(self.reads_itself(def, name));
        }
        let value = self[def].values[known!(self[self[def].layout].position(name))];
        Ok((!value.is_symbolic()).then_some(value))
    }

    #[cold]
    fn reads_itself(&self, def: DefId, field: Symbol) -> Error {
        let (record, field) = (self.def_name(def), &self.symbols[field]);
        Error::new(format!(
            "`{record}` cannot read its own field as `{record}.{field}`; write just `{field}`"
        ))
    }

    #[inline(never)]
    fn fold_cast(&mut self, value: Val, ty: Type) -> Folded {
        if ty == Type::STRING {
            if let Some(def) = value.as_def() {
                return Ok(Some(Val::string(self[def].name)));
            }
            if let Some(int) = self.values.to_int(value) {
                return Ok(Some(self.string(&int.to_string())));
            }
        } else if let (Some(name), Some(_)) = (value.as_text(), self.types.classes(ty)) {
            self.evaluation.lookups += 1;
            return self.find_def(name).map(|def| self.cast_def(def, ty)).transpose();
        }
        Ok(self.convert(value, ty))
    }

    fn cast_def(&self, def: DefId, ty: Type) -> Result<Val> {
        let value = Val::def(def);
        if !self.is_subtype(self.type_of(value), ty) {
            bail!(
                "`!cast` expected a record of class `{}`, found {}",
                self.type_name(ty),
                self.describe(value)
            );
        }
        Ok(value)
    }

    #[inline(never)]
    fn is_a(&self, value: Val, wanted: Type) -> Option<bool> {
        let ty = self.type_of(value);
        if self.is_convertible(ty, wanted) {
            return Some(true);
        }
        if value.as_def().is_some() {
            return Some(false);
        }
        let may_turn_out_so = self.types.classes(wanted).is_some()
            && (self.is_modern() || self.is_convertible(wanted, ty));
        (value != Val::UNSET && !may_turn_out_so).then_some(false)
    }

    fn exists(&self, def: Option<DefId>, ty: Val) -> Val {
        let ty = Type(ty.as_index() as u32);
        Val::index(def.is_some_and(|def| self.is_subtype(self.type_of(Val::def(def)), ty)).into())
    }

    fn instances(&mut self, list: Type, pattern: Symbol) -> Result<Val> {
        let class = self.types.element(list).unwrap_or(Type::ANY_RECORD);
        let pattern = self.regex(pattern)?;
        let is_wanted = |&def: &DefId| {
            self.is_subtype(self.type_of(Val::def(def)), class)
                && pattern.is_match(self.def_name(def))
        };
        let mut defs: Vec<_> = self.def_order.iter().copied().filter(is_wanted).collect();
        defs.sort_by(|&a, &b| crate::records::natural_order(self.def_name(a), self.def_name(b)));
        Ok(self.values.make(Op::List, list, &defs.into_iter().map(Val::def).collect::<Vec<_>>()))
    }
}

#[inline(always)]
fn arithmetic(op: Op, a: i64, b: i64) -> Result<i64> {
    Ok(match op {
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::Div if b == 0 => bail!("division by zero in `!div({a}, 0)`"),
        Op::Div => {
            a.checked_div(b).ok_or_else(|| Error::new(format!("`!div({a}, {b})` overflows")))?
        }
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl => a.wrapping_shl(b as u32),
        Op::Sra => a.wrapping_shr(b as u32),
        _ => (a as u64).wrapping_shr(b as u32) as i64,
    })
}
