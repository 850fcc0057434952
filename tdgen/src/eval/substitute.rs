//! Replaces variables in a value, and folds what becomes known.
//!
//! Three things make it fast: a handle says by itself that a value is concrete, a node says which
//! groups of variables are in it, and a node remembers its result for the pass in progress.

use super::Operands;
use super::convert::BitBuffer;
use crate::error::Result;
use crate::store::{DefId, Groups, Node, Op, Store, Symbol, Val};
use crate::{Error, limits};
use smallvec::SmallVec;

/// The extra depth that an operator with a large stack frame counts as.
const LARGE_STEP: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    /// The value may mention the other variables, as a default argument does.
    Raw,
    Resolving,
    Resolved,
}

impl Progress {
    fn of(value: Val) -> Self {
        if value.is_symbolic() { Progress::Raw } else { Progress::Resolved }
    }
}

#[derive(Clone, Copy)]
struct Binding {
    name: Symbol,
    value: Val,
    progress: Progress,
    /// The node that has asked for it, or `?`. A loop gives it the next value before it asks again.
    variable: Val,
}

/// Values for variables. A later one hides an earlier one of the same name.
#[derive(Clone, Default)]
pub struct Bindings {
    entries: SmallVec<[Binding; 8]>,
    groups: Groups,
}

impl Bindings {
    pub fn bind(&mut self, name: Symbol, group: Groups, value: Val) {
        self.entries.push(Binding {
            name,
            value,
            progress: Progress::of(value),
            variable: Val::UNSET,
        });
        self.groups = self.groups | group;
    }

    /// Binds an iterator.
    pub fn bind_plain(&mut self, name: Symbol, value: Val) {
        self.bind(name, Groups::of_name(name), value);
    }

    pub fn unbind_last(&mut self) {
        self.entries.pop();
    }
}

/// What changes on the way down into a value, and is put back to resolve a variable's own value.
#[derive(Clone, Copy)]
struct Mode {
    /// Marks the nodes' remembered results. Each mode has its own.
    stamp: u32,
    /// A look-up by name that fails now fails for good.
    is_final: bool,
    /// A bit that refers to an unset field stays a reference, which is how encodings name operands.
    keeps_unset_bits: bool,
    /// The names in `Pass::hidden` from here on are bound by an enclosing operator.
    hidden_from: usize,
}

/// One substitution, which may be applied to many values.
pub struct Pass {
    bindings: Bindings,
    /// The def whose fields are the variables.
    def: Option<DefId>,
    /// An anonymous name that was taken, and the one to use.
    renaming: Option<(Val, Val)>,
    outer: Mode,
    mode: Mode,
    hidden: SmallVec<[Symbol; 4]>,
    fields_in_progress: SmallVec<[Symbol; 8]>,
    /// After a variable was met inside its own value, results depend on the path taken.
    met_cycle: bool,
}

impl Store {
    fn stamp(&mut self) -> u32 {
        self.values.work += 32;
        self.evaluation.last_stamp += 1;
        self.evaluation.last_stamp
    }

    #[inline]
    pub(super) fn pass(&mut self, mut bindings: Bindings, is_final: bool) -> Pass {
        if is_final {
            bindings.groups = bindings.groups | Groups::LATE;
        }
        let mode = Mode { stamp: self.stamp(), is_final, keeps_unset_bits: false, hidden_from: 0 };
        let (hidden, fields_in_progress) = (SmallVec::new(), SmallVec::new());
        Pass {
            bindings,
            def: None,
            renaming: None,
            outer: mode,
            mode,
            hidden,
            fields_in_progress,
            met_cycle: false,
        }
    }

    /// The last pass over a def, in which fields refer to each other.
    #[inline]
    pub(super) fn final_pass(&mut self, def: DefId, renaming: Option<(Val, Val)>) -> Pass {
        let mut pass = self.pass(Bindings { groups: Groups::RECORD, ..Bindings::default() }, true);
        pass.outer.keeps_unset_bits = true;
        Pass { def: Some(def), renaming, mode: pass.outer, ..pass }
    }

    #[inline(always)]
    pub(super) fn resolve(&mut self, value: Val, pass: &mut Pass) -> Result<Val> {
        if !value.is_symbolic() {
            return Ok(value);
        }
        let node = self.values.node(value);
        if !node.groups.meets(pass.bindings.groups) {
            return Ok(value);
        }
        if node.memo.0 == pass.mode.stamp && !pass.met_cycle {
            return Ok(node.memo.1);
        }
        match node.op {
            Op::Variable => self.resolve_variable(value, pass),
            _ => self.resolve_compound(value, pass),
        }
    }

    /// The commonest nodes take the short paths here. The rest are kept out of line, for a small frame.
    #[inline(never)]
    fn resolve_compound(&mut self, value: Val, pass: &mut Pass) -> Result<Val> {
        self.descend()?;
        let Node { op, ty, .. } = *self.values.node(value);
        let result = match (op, self.values.operands(value)) {
            (Op::Bits, _) => self.resolve_bits(value, pass)?,
            (Op::If, &[old_test, then, otherwise]) => {
                let test = self.resolve(old_test, pass)?;
                match self.values.to_int(test) {
                    Some(test) => self.resolve(if test != 0 { then } else { otherwise }, pass)?,
                    None => {
                        let new = [test, self.resolve(then, pass)?, self.resolve(otherwise, pass)?];
                        if new == [old_test, then, otherwise] {
                            value
                        } else {
                            self.make_checked(op, ty, &new)?
                        }
                    }
                }
            }
            (_, &[left, right]) if !matches!(op, Op::Exists | Op::Instances) => {
                let new_left = self.resolve(left, pass)?;
                let is_decided = |store: &Store| {
                    matches!(op, Op::And | Op::Or)
                        && store.values.to_int(new_left) == Some(decisive(op))
                };
                if self.is_modern() && is_decided(self) {
                    self.values.int(decisive(op))
                } else {
                    let new = [
                        new_left,
                        self.resolve(right, pass)
                            .inspect_err(|_| self.needs_modern |= is_decided(self))?,
                    ];
                    if new == [left, right] { value } else { self.apply_inline(op, ty, &new)? }
                }
            }
            (Op::AnonymousName, _) => self.resolve_anonymous_name(value, pass),
            _ => {
                self.evaluation.depth += LARGE_STEP;
                let result = self.resolve_operator(value, pass)?;
                self.evaluation.depth -= LARGE_STEP;
                result
            }
        };
        self.evaluation.depth -= 1;
        self.values.remember(value, pass.mode.stamp, result);
        Ok(result)
    }

    #[inline]
    fn descend(&mut self) -> Result<()> {
        self.evaluation.depth += 1;
        self.values.work += 32;
        if self.evaluation.depth > limits::RECURSION {
            return Err(too_deep());
        }
        if self.values.work > limits::WORK { self.check_budget() } else { Ok(()) }
    }

    #[inline(never)]
    fn resolve_variable(&mut self, variable: Val, pass: &mut Pass) -> Result<Val> {
        let name = self.values.operand(self.values.node(variable), 0).as_text().unwrap_or_default();
        let value = if pass.mode.hidden_from < pass.hidden.len()
            && pass.hidden[pass.mode.hidden_from..].contains(&name)
        {
            variable
        } else if let Some(def) = pass.def {
            self.resolve_field_reference(def, name, pass)?.unwrap_or(variable)
        } else {
            let entries = &mut pass.bindings.entries[..];
            match entries.iter().rposition(|entry| entry.name == name) {
                Some(index)
                    if entries[index].progress == Progress::Resolved || entries.len() == 1 =>
                {
                    entries[index].variable = variable;
                    entries[index].value
                }
                Some(index) => self.resolve_binding(index, pass)?.unwrap_or(variable),
                None => variable,
            }
        };
        self.values.remember(variable, pass.mode.stamp, value);
        Ok(value)
    }

    #[inline]
    fn resolve_field_reference(
        &mut self,
        def: DefId,
        name: Symbol,
        pass: &mut Pass,
    ) -> Result<Option<Val>> {
        let value = self[self[def].layout]
            .position(name)
            .map_or(Val::UNSET, |index| self[def].values[index]);
        if !value.is_symbolic() {
            return Ok((value != Val::UNSET).then_some(value));
        }
        if pass.fields_in_progress.contains(&name) {
            pass.met_cycle = true;
            return Ok(None);
        }
        pass.fields_in_progress.push(name);
        let value = self.resolve_outside(value, pass)?;
        pass.fields_in_progress.pop();
        Ok(Some(value))
    }

    #[inline(never)]
    fn resolve_binding(&mut self, index: usize, pass: &mut Pass) -> Result<Option<Val>> {
        let Binding { value, progress, .. } = pass.bindings.entries[index];
        if progress == Progress::Resolving {
            pass.met_cycle = true;
            return Ok(None);
        }
        pass.bindings.entries[index].progress = Progress::Resolving;
        let value = self.resolve_outside(value, pass)?;
        let entry = &mut pass.bindings.entries[index];
        (entry.value, entry.progress) = (value, Progress::Resolved);
        Ok(Some(value))
    }

    /// Resolves a variable's value, to which the operators around the variable mean nothing.
    #[inline(never)]
    fn resolve_outside(&mut self, value: Val, pass: &mut Pass) -> Result<Val> {
        let inner = std::mem::replace(
            &mut pass.mode,
            Mode { hidden_from: pass.hidden.len(), ..pass.outer },
        );
        self.descend()?;
        let value = self.resolve(value, pass)?;
        self.evaluation.depth -= 1;
        pass.mode = inner;
        Ok(value)
    }

    #[inline(never)]
    fn resolve_anonymous_name(&mut self, name: Val, pass: &Pass) -> Val {
        match pass.renaming {
            Some((taken, new)) if taken == name => self.anonymous_text(new),
            _ if pass.mode.is_final => self.anonymous_text(name),
            _ => name,
        }
    }

    /// All the records of an unnamed `defm` ask for the same text.
    pub(super) fn anonymous_text(&mut self, name: Val) -> Val {
        let (number, known) =
            (self.values.operands(name)[0].as_index(), &mut self.evaluation.anonymous_names);
        known.resize(known.len().max(number + 1), Val::UNSET);
        if known[number] == Val::UNSET {
            self.evaluation.anonymous_names[number] = self.string(&self.show(name));
        }
        self.evaluation.anonymous_names[number]
    }

    #[inline(never)]
    fn resolve_bits(&mut self, value: Val, pass: &mut Pass) -> Result<Val> {
        let mut bits = BitBuffer::from_slice(self.values.operands(value));
        let mut is_changed = false;
        for bit in bits.iter_mut().filter(|bit| bit.is_symbolic()) {
            let inner = self.values.node(*bit);
            if !inner.groups.meets(pass.bindings.groups) && inner.op == Op::BitOf {
                continue;
            }
            let (whole, index) = match inner.op {
                Op::BitOf => {
                    (self.values.operand(inner, 0), self.values.operand(inner, 1).as_index())
                }
                _ => (*bit, 0),
            };
            let resolved = self.resolve(whole, pass)?;
            let new = self.bit_of(resolved, index);
            if new != *bit && !(new == Val::UNSET && pass.mode.keeps_unset_bits) {
                (*bit, is_changed) = (new, true);
            }
        }
        if is_changed { self.make_checked(Op::Bits, self.type_of(value), &bits) } else { Ok(value) }
    }

    #[inline(never)]
    fn resolve_operator(&mut self, value: Val, pass: &mut Pass) -> Result<Val> {
        let node = *self.values.node(value);
        let mut operands = Operands::from_slice(self.values.operands(value));
        self.values.work += operands.len() as u64;
        match node.op {
            Op::Foreach | Op::Filter => {
                operands[1] = self.resolve(operands[1], pass)?;
                operands[2] = self.resolve_body(operands[2], &operands[..1], pass)?;
            }
            // The order shows in the numbers of anonymous records.
            Op::Dag => {
                self.resolve_all(&mut operands[2..], pass)?;
                operands[0] = self.resolve(operands[0], pass)?;
            }
            Op::Cond if !self.is_modern() => {
                for index in (0..operands.len()).step_by(2).chain((1..operands.len()).step_by(2)) {
                    operands[index] = self.resolve(operands[index], pass)?;
                }
            }
            Op::Foldl => {
                self.resolve_all(&mut operands[..2], pass)?;
                operands[4] = self.resolve_body(operands[4], &operands[2..4], pass)?;
            }
            Op::Instance if pass.mode.is_final => {
                let mode = Mode {
                    stamp: self.stamp(),
                    is_final: false,
                    keeps_unset_bits: false,
                    ..pass.mode
                };
                let outer = std::mem::replace(&mut pass.mode, mode);
                self.resolve_all(&mut operands, pass)?;
                pass.mode = outer;
            }
            _ => self.resolve_all(&mut operands, pass)?,
        }
        let is_due = pass.mode.is_final
            && (matches!(node.op, Op::Cast | Op::Exists | Op::Instances)
                || (node.op == Op::Instance && !operands.iter().any(|it| it.is_symbolic())));
        if !is_due && *operands == *self.values.operands(value) {
            return Ok(value);
        }
        match node.op {
            Op::List | Op::Dag => self.make_checked(node.op, node.ty, &operands),
            Op::Instance
                if !pass.mode.is_final
                    && (operands.iter().any(|&it| self.has_free_variable(it, &|_| true))
                        || self.meets_unknown(value, &[], pass)?) =>
            {
                self.postponed_instance(node.ty, &operands)
            }
            _ if is_due => self.apply_finally(node.op, node.ty, &operands),
            op => self.apply(op, node.ty, &operands),
        }
    }

    #[inline]
    fn resolve_all(&mut self, values: &mut [Val], pass: &mut Pass) -> Result<()> {
        for value in values {
            *value = self.resolve(*value, pass)?;
        }
        Ok(())
    }

    /// Whether resolving `value` meets a variable that stays unknown, even if the result drops it, as
    /// `!size([x])` does. LLVM then makes no record of a `Class<…>`, which shows in later numbers.
    /// The operators around `value` bind the names `bound`.
    #[inline]
    fn meets_unknown(&mut self, value: Val, bound: &[Val], pass: &mut Pass) -> Result<bool> {
        match self.values.op(value).filter(|_| value.is_symbolic()) {
            None => Ok(false),
            Some(Op::Variable) if bound.contains(&self.values.operands(value)[0]) => Ok(false),
            Some(Op::Variable | Op::AnonymousName) => {
                let resolved = self.resolve(value, pass)?;
                Ok(self.has_free_variable(resolved, &|_| true))
            }
            Some(_) => self.operands_meet_unknown(value, bound, pass),
        }
    }

    #[inline(never)]
    fn operands_meet_unknown(
        &mut self,
        value: Val,
        bound: &[Val],
        pass: &mut Pass,
    ) -> Result<bool> {
        self.descend()?;
        let (op, operands) =
            (self.values.node(value).op, Operands::from_slice(self.values.operands(value)));
        let mut visited = &operands[..];
        let mut meets = match op {
            Op::If | Op::And | Op::Or if op == Op::If || self.is_modern() => {
                let meets = self.meets_unknown(operands[0], bound, pass)?;
                let test = self.resolve(operands[0], pass)?;
                visited = match (op, self.values.to_int(test)) {
                    (Op::If, Some(0)) => &operands[2..],
                    (Op::If, Some(_)) => &operands[1..2],
                    (_, Some(test)) if test == decisive(op) => &[],
                    _ => &operands[1..],
                };
                meets
            }
            Op::Foreach | Op::Filter | Op::Foldl => {
                let (names, outer) = if op == Op::Foldl { (2..4, 0..2) } else { (0..1, 1..2) };
                let (body, names) = (operands[operands.len() - 1], &operands[names]);
                visited = &operands[outer];
                let bound = [bound, names].concat();
                self.within_body(names, pass, |store, pass| {
                    store.meets_unknown(body, &bound, pass)
                })?
            }
            _ => false,
        };
        for &operand in visited.iter().filter(|it| it.is_symbolic()) {
            meets = meets || self.meets_unknown(operand, bound, pass)?;
        }
        self.evaluation.depth -= 1;
        Ok(meets)
    }

    /// Resolves the body of an operator that binds `names` itself.
    fn resolve_body(&mut self, body: Val, names: &[Val], pass: &mut Pass) -> Result<Val> {
        self.within_body(names, pass, |store, pass| store.resolve(body, pass))
    }

    #[inline(always)]
    fn within_body<T>(
        &mut self,
        names: &[Val],
        pass: &mut Pass,
        work: impl FnOnce(&mut Store, &mut Pass) -> Result<T>,
    ) -> Result<T> {
        let mode = Mode { stamp: self.stamp(), keeps_unset_bits: false, ..pass.mode };
        let outer = std::mem::replace(&mut pass.mode, mode);
        pass.hidden.extend(names.iter().filter_map(|name| name.as_text()));
        let result = work(self, pass)?;
        pass.hidden.truncate(pass.hidden.len() - names.len());
        pass.mode = outer;
        Ok(result)
    }

    /// A pass for the body of `!foreach`, `!filter` or `!foldl`, whose variables are `names`.
    #[inline]
    pub(super) fn body_pass(&mut self, names: &[Val]) -> Result<Pass> {
        self.check_budget_at_times()?;
        let mut bindings = Bindings::default();
        names
            .iter()
            .for_each(|name| bindings.bind_plain(name.as_text().unwrap_or_default(), Val::UNSET));
        Ok(self.pass(bindings, false))
    }

    /// The body for one element.
    #[inline(always)]
    pub(super) fn evaluate_body(
        &mut self,
        body: Val,
        arguments: &[Val],
        pass: &mut Pass,
    ) -> Result<Val> {
        pass.outer.stamp = self.stamp();
        for (entry, &value) in pass.bindings.entries.iter_mut().zip(arguments) {
            (entry.value, entry.progress) = (value, Progress::of(value));
            if entry.variable.is_node() && !value.is_symbolic() {
                self.values.remember(entry.variable, pass.outer.stamp, value);
            }
        }
        (pass.mode, pass.met_cycle) = (pass.outer, false);
        self.resolve(body, pass)
    }

    /// Whether `value` has a variable, not bound inside it, that `is_wanted` accepts.
    #[inline]
    pub fn has_free_variable(&self, value: Val, is_wanted: &dyn Fn(Val) -> bool) -> bool {
        value.is_symbolic() && self.search_variables(value, is_wanted)
    }

    fn search_variables(&self, value: Val, is_wanted: &dyn Fn(Val) -> bool) -> bool {
        let operands = self.values.operands(value);
        let in_any =
            |values: &[Val]| values.iter().any(|&value| self.has_free_variable(value, is_wanted));
        let in_body = |body, bound: &[Val]| {
            self.has_free_variable(body, &|name| !bound.contains(&name) && is_wanted(name))
        };
        match self.values.node(value).op {
            Op::Variable => is_wanted(operands[0]),
            Op::AnonymousName => is_wanted(value),
            Op::Foreach | Op::Filter => {
                in_any(&operands[1..2]) || in_body(operands[2], &operands[..1])
            }
            Op::Foldl => in_any(&operands[..2]) || in_body(operands[4], &operands[2..4]),
            _ => in_any(operands),
        }
    }
}

#[cold]
fn too_deep() -> Error {
    Error::new(format!("evaluation is nested more than {} steps deep", limits::RECURSION))
        .with_note("a class that instantiates itself needs an `!if` that ends the recursion")
}

/// The left operand of `!and` or `!or` that makes the right one irrelevant.
fn decisive(op: Op) -> i64 {
    if op == Op::And { 0 } else { -1 }
}
