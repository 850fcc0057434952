//! The operators that work on dags. A dag's operands are pairs of a value and a name, the operator's first.

use super::fold::{Folded, known};
use super::{Operands, check_length};
use crate::error::{Result, bail};
use crate::store::{Op, Store, Type, Val};

impl Store {
    #[inline(never)]
    pub(super) fn fold_dag(&mut self, op: Op, ty: Type, operands: &[Val]) -> Folded {
        if op == Op::MakeDag {
            return self.fold_make_dag(operands[0], operands[1], operands[2]);
        }
        let mut parts = Operands::from_slice(known!(self.values.parts_of(operands[0], Op::Dag)));
        match op {
            Op::GetDagOp if parts[0].is_symbolic() => return Ok(None),
            Op::GetDagOp if !self.is_subtype(self.type_of(parts[0]), ty) => {
                bail!(
                    "`!getdagop` expected a record of type `{}`, found {}",
                    self.type_name(ty),
                    self.describe(parts[0])
                )
            }
            Op::GetDagOp => return Ok(Some(parts[0])),
            Op::GetDagOpName => return Ok(Some(parts[1])),
            Op::GetDagName => {
                return Ok(Some(parts[known!(self.argument_place(op, &parts, operands[1])?) + 1]));
            }
            Op::GetDagArg => {
                let argument = parts[known!(self.argument_place(op, &parts, operands[1])?)];
                return Ok(Some(if self.is_convertible(self.type_of(argument), ty) {
                    argument
                } else {
                    Val::UNSET
                }));
            }
            Op::SetDagOp => {
                (parts[0], parts[1]) = (Val::def(known!(operands[1].as_def())), Val::UNSET)
            }
            Op::SetDagOpName => parts[1] = known!(as_name(operands[1])),
            Op::SetDagArg | Op::SetDagName => {
                let place = known!(self.argument_place(op, &parts, operands[1])?);
                match op {
                    Op::SetDagArg => parts[place] = operands[2],
                    _ => parts[place + 1] = known!(as_name(operands[2])),
                }
            }
            _ => {
                let other = known!(self.values.parts_of(operands[1], Op::Dag));
                let is_known =
                    |operator: Val| operator == Val::UNSET || operator.as_def().is_some();
                match (parts[0], other[0]) {
                    (ours, theirs) if !is_known(ours) || !is_known(theirs) => return Ok(None),
                    (Val::UNSET, theirs) => parts[0] = theirs,
                    (ours, theirs) if ours != theirs && theirs != Val::UNSET => {
                        bail!(
                            "`!con` joins dags with different operators, `{}` and `{}`",
                            self.brief(ours),
                            self.brief(theirs)
                        )
                    }
                    _ => {}
                }
                parts[1] = if !self.is_modern() {
                    Val::UNSET
                } else if parts[1] == Val::UNSET {
                    other[1]
                } else {
                    parts[1]
                };
                parts.extend_from_slice(&other[2..]);
                check_length(parts.len() as u128 / 2)?;
            }
        }
        self.make_checked(Op::Dag, Type::DAG, &parts).map(Some)
    }

    /// Where in `parts` the argument with this position or name is.
    fn argument_place(&self, op: Op, parts: &[Val], key: Val) -> Result<Option<usize>> {
        let count = parts.len() / 2 - 1;
        let index = match key.as_text() {
            Some(name) => parts[2..].chunks(2).position(|pair| pair[1].as_text() == Some(name)),
            None => {
                usize::try_from(known!(self.values.as_int(key))).ok().filter(|&index| index < count)
            }
        };
        match index {
            Some(index) => Ok(Some(2 + 2 * index)),
            None => bail!(
                "`!{}` finds no argument {} among the dag's {count}",
                op.name(),
                self.brief(key)
            ),
        }
    }

    fn fold_make_dag(&mut self, operator: Val, arguments: Val, names: Val) -> Folded {
        let items = |list| {
            if list == Val::UNSET {
                Some(None)
            } else {
                self.values.parts_of(list, Op::List).map(Some)
            }
        };
        let (arguments, names) = (known!(items(arguments)), known!(items(names)));
        let count = known!(arguments.or(names)).len();
        if names.is_some_and(|names| names.len() != count) {
            return Ok(None);
        }
        let mut parts = Operands::from_slice(&[operator, Val::UNSET]);
        for index in 0..count {
            let at = |items: Option<&[Val]>| items.map_or(Val::UNSET, |items| items[index]);
            parts.extend([at(arguments), known!(as_name(at(names)))]);
        }
        self.make_checked(Op::Dag, Type::DAG, &parts).map(Some)
    }

    /// `!foreach` over a dag: its operator and its leaves.
    pub(super) fn map_dag(
        &mut self,
        dag: Val,
        body: Val,
        pass: &mut super::substitute::Pass,
    ) -> Result<Val> {
        let mut parts = Operands::from_slice(self.values.operands(dag));
        self.evaluation.depth += 1;
        for (index, part) in parts.iter_mut().step_by(2).enumerate() {
            *part = match self.values.op(*part) {
                Some(Op::Dag) if index > 0 => self.map_dag(*part, body, pass)?,
                _ => self.evaluate_body(body, &[*part], pass)?,
            };
        }
        self.evaluation.depth -= 1;
        if *parts == *self.values.operands(dag) {
            return Ok(dag);
        }
        parts[1] = Val::UNSET;
        self.make_checked(Op::Dag, Type::DAG, &parts)
    }
}

fn as_name(value: Val) -> Option<Val> {
    (value == Val::UNSET || value.as_text().is_some()).then_some(value)
}
