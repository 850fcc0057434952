//! Bang operators: their operands and their types.

use super::Parser;
use super::token::Token;
use crate::error::{Result, bail};
use crate::eval::Operands;
use crate::store::{Op, Store, Symbol, Type, Val};

/// What an operand may be.
#[derive(Clone, Copy)]
enum Want {
    Anything,
    /// Anything but `?`.
    Typed,
    /// An int, a bit or bits.
    Number,
    /// Exactly this type.
    Just(Type),
    /// This type, or `?`.
    Optional(Type),
    List,
    OptionalList,
    Sized,
    ListOrDag,
    Record,
    Ordered,
    Comparable,
    /// A dag argument's position or name.
    Key,
}

const STRING: Want = Want::Just(Type::STRING);
const DAG: Want = Want::Just(Type::DAG);

impl Want {
    /// What was wanted, if `ty` is not that.
    fn refuses(self, ty: Type, store: &Store) -> Option<String> {
        let (is_list, is_record) =
            (store.types.element(ty).is_some(), store.types.classes(ty).is_some());
        let is_number = store.is_convertible(ty, Type::INT);
        let (is_fine, wanted) = match self {
            Want::Anything => return None,
            Want::Optional(_) | Want::OptionalList if ty == Type::UNSET => return None,
            Want::Just(wanted) | Want::Optional(wanted) => {
                return (ty != wanted)
                    .then(|| format!("a value of type `{}`", store.type_name(wanted)));
            }
            Want::Typed => (ty != Type::UNSET, "a value"),
            Want::Number => (is_number, "a number"),
            Want::List | Want::OptionalList => (is_list, "a list"),
            Want::Sized => {
                (is_list || ty == Type::STRING || ty == Type::DAG, "a string, a list or a dag")
            }
            Want::ListOrDag => (is_list || ty == Type::DAG, "a list or a dag"),
            Want::Record => (is_record, "a record"),
            Want::Ordered => (is_number || ty == Type::STRING, "a number or a string"),
            Want::Comparable => {
                (is_number || ty == Type::STRING || is_record, "a number, a string or a record")
            }
            Want::Key => (is_number || ty == Type::STRING, "a position or a name"),
        };
        (!is_fine).then(|| wanted.to_owned())
    }
}

/// The operands and the result of the operators that are typed by a simple rule.
fn signature(op: Op) -> Option<(&'static [Want], Type)> {
    use Want::*;
    Some(match op {
        Op::Add
        | Op::Sub
        | Op::Mul
        | Op::Div
        | Op::And
        | Op::Or
        | Op::Xor
        | Op::Shl
        | Op::Sra
        | Op::Srl => (&[Number, Number], Type::INT),
        Op::Not | Op::LogTwo | Op::Initialized => (&[Anything], Type::INT),
        Op::Size | Op::Empty => (&[Sized], Type::INT),
        Op::Repr | Op::ToLower | Op::ToUpper => (&[Anything], Type::STRING),
        Op::StrConcat => (&[STRING, STRING], Type::STRING),
        Op::Match => (&[STRING, STRING], Type::BIT),
        Op::Con => (&[DAG, DAG], Type::DAG),
        Op::GetDagName => (&[DAG, Number], Type::STRING),
        Op::GetDagOpName => (&[DAG], Type::STRING),
        Op::SetDagOp => (&[DAG, Record], Type::DAG),
        Op::SetDagOpName => (&[DAG, STRING], Type::DAG),
        Op::SetDagArg => (&[Anything, Key, Anything], Type::DAG),
        Op::SetDagName => (&[Anything, Key, Optional(Type::STRING)], Type::DAG),
        _ => return None,
    })
}

/// Takes any number of operands, and groups them from the right.
fn is_associative(op: Op) -> bool {
    matches!(
        op,
        Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::StrConcat | Op::ListConcat | Op::Con
    )
}

fn type_operand(ty: Type) -> Val {
    Val::index(ty.0 as usize)
}

impl Parser {
    pub(super) fn operator(&mut self, op: Op, expected: Option<Type>) -> Result<Val> {
        if matches!(
            op,
            Op::ListFlatten
                | Op::Initialized
                | Op::Match
                | Op::Instances
                | Op::GetDagOpName
                | Op::SetDagOpName
        ) {
            self.store.require_modern(&format!("`!{}`", op.name()))?;
        }
        self.advance()?;
        let written = match op {
            Op::Cast | Op::IsA | Op::Exists | Op::Instances | Op::GetDagArg => {
                self.type_argument()?
            }
            Op::GetDagOp if self.token == Token::Less => self.type_argument()?,
            _ => Type::ANY_RECORD,
        };
        if matches!(op, Op::Exists | Op::Instances | Op::GetDagOp)
            && self.store.types.classes(written).is_none()
        {
            bail!(
                "`!{}` needs a class between `<` and `>`, not `{}`",
                op.name(),
                self.store.type_name(written)
            );
        }
        self.expect(Token::OpenParen)?;
        let outer = self.operator.replace(op);
        let mut operands = Operands::new();
        let ty = self.typed_operands(op, written, expected, &mut operands)?;
        if self.token == Token::Comma {
            return Err(self.error(self.pos, format!("too many operands for `!{}`", op.name())));
        }
        self.expect(Token::CloseParen)?;
        self.operator = outer;
        if op == Op::Instances && self.open_record().is_none() {
            return self.store.apply_finally(op, ty, &operands);
        }
        if !is_associative(op) {
            return self.store.apply(op, ty, &operands);
        }
        let last = operands.pop().unwrap_or_default();
        operands
            .into_iter()
            .rev()
            .try_fold(last, |right, left| self.store.apply(op, ty, &[left, right]))
    }

    /// Reads one more operand into `operands`, with the comma before it, and returns its type.
    fn operand(
        &mut self,
        want: Want,
        expected: Option<Type>,
        operands: &mut Operands,
    ) -> Result<Type> {
        let name = self.operator.map_or("", Op::name);
        if !operands.is_empty() {
            if self.token == Token::CloseParen {
                return Err(self.error(self.pos, format!("too few operands for `!{name}`")));
            }
            self.expect(Token::Comma)?;
        }
        let pos = self.pos;
        let value = self.value(expected)?;
        if self.eat(Token::Colon)? {
            return Err(match self.token {
                Token::Label(label) => self.run_time_operand(label, self.pos),
                _ => self.error(self.previous_pos, "expected `,` or `)`, found `:`"),
            });
        }
        let ty = self.store.type_of(value);
        if let Some(wanted) = want.refuses(ty, &self.store) {
            return Err(match self.first_label(value) {
                Some(label) if matches!(want, Want::Number | Want::Ordered | Want::Comparable) => {
                    self.run_time_operand(label, pos)
                }
                _ => self.error(
                    pos,
                    format!("`!{name}` needs {wanted} here, not {}", self.store.describe(value)),
                ),
            });
        }
        operands.push(value);
        Ok(ty)
    }

    /// The first `$name` in a dag.
    fn first_label(&self, dag: Val) -> Option<Symbol> {
        let mut arguments = self.store.values.parts_of(dag, Op::Dag)?[2..].chunks(2);
        arguments.find_map(|pair| pair[1].as_text().or_else(|| self.first_label(pair[0])))
    }

    fn optional_int(&mut self, default: i64, operands: &mut Operands) -> Result<()> {
        if self.token == Token::Comma {
            self.operand(Want::Optional(Type::INT), None, operands)?;
        } else {
            operands.push(self.store.values.int(default));
        }
        Ok(())
    }

    /// The type of two operands that have to agree. `?` agrees with anything.
    fn agree(&mut self, a: Type, b: Type) -> Result<Type> {
        match (a, b) {
            (Type::UNSET, other) | (other, Type::UNSET) => Ok(other),
            _ => self.store.common_type(a, b).ok_or_else(|| {
                let (name, a, b) = (
                    self.operator.map_or("", Op::name),
                    self.store.type_name(a),
                    self.store.type_name(b),
                );
                crate::Error::new(format!(
                    "`!{name}` cannot combine values of types `{a}` and `{b}`"
                ))
            }),
        }
    }

    fn element_of(&self, list: Type) -> Type {
        self.store.types.element(list).unwrap_or(list)
    }

    /// Reads the operands, and returns the type of the result.
    fn typed_operands(
        &mut self,
        op: Op,
        written: Type,
        expected: Option<Type>,
        out: &mut Operands,
    ) -> Result<Type> {
        if let Some((wants, result)) = signature(op) {
            for &want in wants {
                self.operand(want, None, out)?;
            }
            while is_associative(op) && self.token == Token::Comma {
                self.operand(wants[0], None, out)?;
            }
            return Ok(result);
        }
        Ok(match op {
            Op::Cast => self.operand(Want::Anything, None, out).map(|_| written)?,
            Op::GetDagOp => self.operand(Want::Anything, None, out).map(|_| written)?,
            Op::GetDagArg => self
                .operand(DAG, None, out)
                .and_then(|_| self.operand(Want::Key, None, out))
                .map(|_| written)?,
            Op::IsA | Op::Exists => {
                self.operand(if op == Op::IsA { Want::Anything } else { STRING }, None, out)?;
                out.push(type_operand(written));
                Type::INT
            }
            Op::Instances => {
                match self.token {
                    Token::CloseParen => out.push(self.store.string(".*")),
                    _ => drop(self.operand(STRING, None, out)?),
                }
                out.push(type_operand(written));
                self.store.types.list(written)
            }
            Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => {
                let want =
                    if matches!(op, Op::Eq | Op::Ne) { Want::Comparable } else { Want::Ordered };
                let (left, right) =
                    (self.operand(want, None, out)?, self.operand(want, None, out)?);
                self.agree(left, right).map(|_| Type::BIT)?
            }
            Op::If => {
                self.operand(Want::Anything, None, out)?;
                if let Some(label) = self.first_label(out[0]) {
                    return Err(self.run_time_operand(label, self.previous_pos));
                }
                let then = self.operand(Want::Anything, expected, out)?;
                let otherwise = self.operand(Want::Anything, expected, out)?;
                if (then, otherwise) == (Type::UNSET, Type::UNSET) {
                    bail!("the type of this `!if` is not known, as both results are `?`");
                }
                self.agree(then, otherwise)?
            }
            Op::Cond => self.clauses(expected, out)?,
            Op::Subst => {
                self.operand(Want::Anything, None, out)?;
                self.operand(Want::Anything, expected, out)?;
                self.operand(Want::Typed, expected, out)?
            }
            Op::Substr | Op::Find => {
                self.operand(Want::Optional(Type::STRING), None, out)?;
                self.operand(
                    Want::Optional(if op == Op::Find { Type::STRING } else { Type::INT }),
                    None,
                    out,
                )?;
                self.optional_int(if op == Op::Find { 0 } else { i64::MAX }, out)?;
                if op == Op::Find { Type::INT } else { Type::STRING }
            }
            Op::MakeDag => {
                self.operand(Want::Anything, None, out)?;
                let arguments = self.operand(Want::OptionalList, None, out)?;
                let names = Want::Optional(self.store.types.list(Type::STRING));
                if self.operand(names, None, out)? == Type::UNSET && arguments == Type::UNSET {
                    bail!("`!dag` needs its arguments or their names; both are `?`");
                }
                Type::DAG
            }
            Op::Foreach | Op::Filter => self.mapping(op, expected, out)?,
            Op::Foldl => self.folding(out)?,
            _ => self.list_operands(op, expected, out)?,
        })
    }

    fn list_operands(
        &mut self,
        op: Op,
        expected: Option<Type>,
        out: &mut Operands,
    ) -> Result<Type> {
        Ok(match op {
            Op::Head => self.operand(Want::List, None, out).map(|list| self.element_of(list))?,
            Op::Tail => self.operand(Want::List, None, out)?,
            Op::ListFlatten => {
                let list = self.operand(Want::List, None, out)?;
                Some(self.element_of(list))
                    .filter(|&inner| self.store.types.element(inner).is_some())
                    .unwrap_or(list)
            }
            Op::ListSplat => {
                let element = self.operand(Want::Typed, None, out)?;
                self.operand(Want::Just(Type::INT), None, out)?;
                self.store.types.list(element)
            }
            Op::Interleave => {
                let list = self.operand(Want::List, None, out)?;
                if Want::Ordered.refuses(self.element_of(list), &self.store).is_some() {
                    bail!(
                        "`!interleave` needs a list of strings or numbers, not {}",
                        self.store.describe(out[0])
                    );
                }
                self.operand(STRING, None, out).map(|_| Type::STRING)?
            }
            Op::Range => self.range_operands(out).map(|()| Type::INT_LIST)?,
            _ => {
                let mut ty = expected.unwrap_or(Type::UNSET);
                while out.len() < 2 || (op == Op::ListConcat && self.token == Token::Comma) {
                    let found =
                        self.operand(Want::List, Some(ty).filter(|&ty| ty != Type::UNSET), out)?;
                    ty = self.agree(ty, found)?;
                }
                ty
            }
        })
    }

    /// Fills in the start and the step where they are left out.
    fn range_operands(&mut self, out: &mut Operands) -> Result<()> {
        let first = self.operand(Want::Typed, None, out)?;
        if self.store.types.element(first).is_some() {
            let size = self.store.apply(Op::Size, Type::INT, &out[..1])?;
            *out = Operands::from_slice(&[Val::index(0), size, Val::index(1)]);
            return Ok(());
        }
        if first != Type::INT {
            bail!("`!range` needs an int or a list, not {}", self.store.describe(out[0]));
        }
        match self.token {
            Token::Comma => drop(self.operand(Want::Just(Type::INT), None, out)?),
            _ => out.insert(0, Val::index(0)),
        }
        self.optional_int(1, out)
    }

    fn clauses(&mut self, expected: Option<Type>, out: &mut Operands) -> Result<Type> {
        let mut ty = Type::UNSET;
        while self.token != Token::CloseParen {
            out.push(self.value(None)?);
            self.expect(Token::Colon)?;
            let value = self.value(expected)?;
            out.push(value);
            ty = self.agree(ty, self.store.type_of(value))?;
            if !self.eat(Token::Comma)? {
                break;
            }
        }
        if ty == Type::UNSET {
            bail!("`!cond` needs at least one clause with a value");
        }
        Ok(ty)
    }

    /// The name of an operator's own variable.
    fn bound_name(&mut self, out: &mut Operands) -> Result<Symbol> {
        if !out.is_empty() {
            self.expect(Token::Comma)?;
        }
        let name = self.name("a variable name")?;
        if self.open_field_type(name).is_some() || self.scopes.iterating.contains(&name) {
            return Err(self.error(
                self.previous_pos,
                format!("a field or variable named `{}` already exists", self.text(name)),
            ));
        }
        out.push(Val::string(name));
        Ok(name)
    }

    /// The last operand, in which `variables` are in scope.
    fn body(
        &mut self,
        variables: &[(Symbol, Type)],
        expected: Option<Type>,
        out: &mut Operands,
    ) -> Result<Type> {
        self.scoped(|parser| {
            for &(name, ty) in variables {
                parser.define_iterator(name, ty);
                parser.scopes.iterating.push(name);
            }
            // As in LLVM, a template argument here hides a `defvar` of the record's body.
            let level = parser.scopes.level();
            let outer = std::mem::replace(&mut parser.scopes.record_level, level);
            let ty = parser.operand(Want::Anything, expected, out)?;
            parser.scopes.record_level = outer;
            parser.scopes.iterating.truncate(parser.scopes.iterating.len() - variables.len());
            Ok(ty)
        })
    }

    fn mapping(&mut self, op: Op, expected: Option<Type>, out: &mut Operands) -> Result<Type> {
        let name = self.bound_name(out)?;
        let sequence =
            self.operand(if op == Op::Foreach { Want::ListOrDag } else { Want::List }, None, out)?;
        let expected =
            expected.and_then(|ty| self.store.types.element(ty)).filter(|_| op == Op::Foreach);
        let body = self.body(&[(name, self.element_of(sequence))], expected, out)?;
        if op == Op::Filter || sequence == Type::DAG {
            return Ok(sequence);
        }
        if body == Type::UNSET {
            bail!("the body of a `!foreach` cannot be `?`");
        }
        Ok(self.store.types.list(body))
    }

    fn folding(&mut self, out: &mut Operands) -> Result<Type> {
        let ty = self.operand(Want::Typed, None, out)?;
        let list = self.operand(Want::List, None, out)?;
        let (total, item) = (self.bound_name(out)?, self.bound_name(out)?);
        if total == item {
            bail!("the two variables of a `!foldl` need different names");
        }
        let body = self.body(&[(total, ty), (item, self.element_of(list))], None, out)?;
        if body != ty {
            let (ty, body) = (self.store.type_name(ty), self.store.type_name(body));
            bail!("the body of a `!foldl` must have the type of its start, `{ty}`, not `{body}`");
        }
        Ok(ty)
    }
}
