//! The operators that work on lists.

use super::fold::{Folded, known};
use super::substitute::Pass;
use super::{Operands, check_length, span};
use crate::error::{Result, bail};
use crate::store::{Op, Store, Type, Val};
use rustc_hash::FxHashSet;

/// A loop with one variable.
struct Each {
    name: Val,
    body: Val,
    is_repeated: bool,
    pass: Pass,
}

impl Store {
    fn items(&self, list: Val) -> Option<&[Val]> {
        self.values.parts_of(list, Op::List)
    }

    #[inline]
    pub(super) fn fold_element(&self, list: Val, index: Val) -> Option<Val> {
        element(self.items(list)?, self.values.as_int(index)?)
    }

    /// The body of a `!foreach` or a `!filter` for one element. The instances of a class run the same
    /// bodies on much the same elements, so from a body's second loop on, its results are kept.
    #[inline]
    fn body_for(&mut self, item: Val, each: &mut Each) -> Result<Val> {
        let key = [each.name, each.body, item];
        if each.is_repeated
            && let Some(&known) = self.evaluation.body_results.get(&key)
        {
            self.values.work += 8;
            return Ok(known);
        }
        let lookups = self.evaluation.lookups;
        let result = self.evaluate_body(each.body, &[item], &mut each.pass)?;
        if each.is_repeated && self.evaluation.lookups == lookups {
            self.record_bytes += 32;
            self.evaluation.body_results.insert(key, result);
        }
        Ok(result)
    }

    #[inline]
    fn each(&mut self, name: Val, body: Val) -> Result<Each> {
        let is_repeated = body.is_symbolic() && self.values.mark_as_body(body);
        Ok(Each { name, body, is_repeated, pass: self.body_pass(&[name])? })
    }

    #[inline(never)]
    pub(super) fn fold_list(&mut self, op: Op, ty: Type, operands: &[Val]) -> Folded {
        let first = operands[0];
        let int = |index: usize| self.values.as_int(operands[index]);
        let (ty, items): (Type, Operands) = match op {
            Op::Head | Op::Tail => match known!(self.items(first)) {
                [] => bail!("`!{}` of an empty list", op.name()),
                [head, ..] if op == Op::Head => return Ok(Some(*head)),
                [_, tail @ ..] => (self.type_of(first), tail.into()),
            },
            Op::Slice => {
                let (items, mut picked) = (known!(self.items(first)), Operands::new());
                for &index in known!(self.items(operands[1])) {
                    picked.push(known!(element(items, known!(self.values.as_int(index)))));
                }
                (self.type_of(first), picked)
            }
            Op::Span => (
                ty,
                span(known!(int(0)), known!(int(1)))?.map(|int| self.values.int(int)).collect(),
            ),
            Op::Range => (
                ty,
                range(known!(int(0)), known!(int(1)), known!(int(2)))?
                    .map(|i| self.values.int(i))
                    .collect(),
            ),
            Op::ListConcat => {
                let (a, b) = (known!(self.items(first)), known!(self.items(operands[1])));
                check_length((a.len() + b.len()) as u128)?;
                let joined = self.values.join_lists(first, operands[1]);
                return self.within_limits(joined).map(Some);
            }
            Op::ListSplat if first == Val::UNSET => return Ok(None),
            Op::ListSplat => {
                let count = known!(int(1));
                let Ok(count) = u128::try_from(count) else {
                    bail!("the count of a `!listsplat` is negative: {count}")
                };
                (
                    self.types.list(self.type_of(first)),
                    Operands::from_elem(first, check_length(count)?),
                )
            }
            Op::ListRemove => {
                let (items, removed) = (known!(self.items(first)), known!(self.items(operands[1])));
                let removed: FxHashSet<_> =
                    removed.iter().filter_map(|&item| self.identity(item)).collect();
                let is_kept =
                    |item: &Val| self.identity(*item).is_none_or(|item| !removed.contains(&item));
                (self.type_of(first), items.iter().copied().filter(is_kept).collect())
            }
            Op::ListFlatten => {
                let lists = known!(self.items(first));
                let inner = known!(self.types.element(self.type_of(first)));
                if self.types.element(inner).is_none() {
                    return Ok(Some(first));
                }
                let mut items = Operands::new();
                for &list in lists {
                    items.extend_from_slice(known!(self.items(list)));
                    check_length(items.len() as u128)?;
                }
                (inner, items)
            }
            Op::Foreach if self.values.op(operands[1]) == Some(Op::Dag) => {
                let pass = &mut self.body_pass(&[first])?;
                return self.map_dag(operands[1], operands[2], pass).map(Some);
            }
            Op::Foreach => {
                let mut items = Operands::from_slice(known!(self.items(operands[1])));
                let each = &mut self.each(first, operands[2])?;
                for item in &mut items {
                    *item = self.body_for(*item, each)?;
                }
                (ty, items)
            }
            Op::Filter => {
                let (items, mut kept) =
                    (Operands::from_slice(known!(self.items(operands[1]))), Operands::new());
                let each = &mut self.each(first, operands[2])?;
                for &item in &items {
                    let test = self.body_for(item, each)?;
                    if known!(self.values.to_int(test)) != 0 {
                        kept.push(item);
                    }
                }
                (ty, kept)
            }
            _ => {
                let (items, mut total) =
                    (Operands::from_slice(known!(self.items(operands[1]))), first);
                if let Some(text) = self.fold_text(operands, &items)? {
                    return Ok(Some(text));
                }
                let pass = &mut self.body_pass(&operands[2..4])?;
                for &item in &items {
                    total = self.evaluate_body(operands[4], &[total, item], pass)?;
                }
                return Ok(Some(total));
            }
        };
        self.make_checked(Op::List, ty, &items).map(Some)
    }

    /// A `!foldl` that only adds text to one end of its total, without the totals on the way.
    fn fold_text(&mut self, operands: &[Val], items: &[Val]) -> Folded {
        let (start, name) = (operands[0], operands[2]);
        let &[left, right] = known!(self.values.parts_of(operands[4], Op::StrConcat)) else {
            return Ok(None);
        };
        let is_total =
            |value| self.values.parts_of(value, Op::Variable).is_some_and(|it| it[0] == name);
        let (appends, piece) = if is_total(left) { (true, right) } else { (false, left) };
        let is_concrete = start.as_text().is_some() && !items.iter().any(|item| item.is_symbolic());
        if !is_concrete
            || !(appends || is_total(right))
            || self.has_free_variable(piece, &|it| it != operands[3])
        {
            return Ok(None);
        }
        let (pass, mut pieces) = (&mut self.body_pass(&operands[3..4])?, vec![start]);
        for &item in items {
            pieces.push(self.evaluate_body(piece, &[item], pass)?);
            known!(pieces[pieces.len() - 1].as_text());
        }
        if !appends {
            pieces.reverse();
        }
        self.join_texts(&pieces).map(Some)
    }
}

/// An index out of range is no error yet, since the element may never be used.
fn element(items: &[Val], index: i64) -> Option<Val> {
    items.get(usize::try_from(index).ok()?).copied()
}

fn range(start: i64, end: i64, step: i64) -> Result<impl Iterator<Item = i64>> {
    if step == 0 {
        bail!("the step of a `!range` cannot be 0");
    }
    let count = if (start < end) == (step > 0) {
        start.abs_diff(end).div_ceil(step.unsigned_abs())
    } else {
        0
    };
    Ok((0..check_length(count.into())? as i64)
        .map(move |index| start.wrapping_add(index.wrapping_mul(step))))
}
