//! Builds records: declares and sets fields, inherits from classes, and finishes defs.

use super::convert::BitBuffer;
use super::fold::Folded;
use super::substitute::{Bindings, Pass};
use crate::error::{Result, bail};
use crate::source::Pos;
use crate::store::{
    Check, ClassId, Def, DefId, Draft, Event, LayoutId, Op, Slot, StepId, Store, Symbol, Template,
    Type, Val,
};
use crate::{Error, limits};

impl Template {
    /// Binds every parameter to its default or to one of `arguments`, which are pairs of a position
    /// or a qualified name and a value.
    #[inline]
    pub fn bind(&self, arguments: &[Val], own_name: Option<Val>) -> Bindings {
        let mut bindings = Bindings::default();
        for (index, parameter) in self.parameters.iter().enumerate() {
            let given = match arguments.get(2 * index) {
                Some(&key) if key == Val::index(index) => Some(&arguments[2 * index..]),
                _ => arguments.chunks(2).find(|pair| pair[0] == Val::string(parameter.qualified)),
            };
            bindings.bind(
                parameter.qualified,
                self.group,
                given.map_or(parameter.default, |pair| pair[1]),
            );
        }
        if let Some(name) = own_name {
            bindings.bind(self.own_name, self.group, name);
        }
        bindings
    }
}

impl Store {
    pub fn new_anonymous_name(&mut self) -> Val {
        self.evaluation.anonymous_count += 1;
        self.values.make(
            Op::AnonymousName,
            Type::STRING,
            &[Val::index(self.evaluation.anonymous_count - 1)],
        )
    }

    /// An empty record. With no name, it is anonymous.
    pub fn new_draft(&mut self, name: Option<Val>, pos: Pos) -> Draft {
        let history = self.add_step(StepId::default(), Event::Start, pos);
        let is_anonymous = name.is_none();
        Draft {
            name: name.unwrap_or_else(|| self.new_anonymous_name()),
            is_anonymous,
            history,
            ..Draft::default()
        }
    }

    /// Adds an unset field, or unsets the one that has this name.
    pub fn declare_field(&mut self, draft: &mut Draft, slot: Slot, pos: Pos) -> Result<()> {
        let unset = self.field_value(slot, Val::UNSET)?;
        match self[draft.layout].position(slot.name) {
            Some(index) => {
                draft.values[index] = self.field_value(self[draft.layout].slots[index], unset)?
            }
            None => {
                draft.layout = self.add_slot(draft.layout, slot);
                draft.values.push(unset);
            }
        }
        draft.history = self.add_step(draft.history, Event::Set(slot.name), pos);
        Ok(())
    }

    pub fn field_position(&self, draft: &Draft, name: Symbol) -> Result<usize> {
        self[draft.layout].position(name).ok_or_else(|| {
            let name = &self.symbols[name];
            Error::new(format!("the record has no field `{name}`"))
                .with_suggestion(name, self.field_names(draft.layout))
        })
    }

    /// `let name = value`, or with `bits`, lowest first, `let name{bits} = value`.
    pub fn set_field(
        &mut self,
        draft: &mut Draft,
        name: Symbol,
        bits: &[i64],
        value: Val,
        pos: Pos,
    ) -> Result<()> {
        let index = self.field_position(draft, name)?;
        if !bits.is_empty() {
            draft.values[index] = self.replace_bits(draft.values[index], name, bits, value)?;
        } else if self
            .values
            .parts_of(value, Op::Variable)
            .is_some_and(|variable| variable[0] == Val::string(name))
        {
            bail!("field `{}` cannot be set to itself", &self.symbols[name]);
        } else {
            draft.values[index] = self.field_value(self[draft.layout].slots[index], value)?;
        }
        let event = if bits.is_empty() { Event::Set(name) } else { Event::SetBits(name) };
        draft.history = self.add_step(draft.history, event, pos);
        Ok(())
    }

    fn replace_bits(&mut self, old: Val, name: Symbol, places: &[i64], value: Val) -> Result<Val> {
        let Some(mut bits) = self.values.parts_of(old, Op::Bits).map(BitBuffer::from_slice) else {
            bail!(
                "field `{}` is not of a `bits` type, so it has no bits to set",
                &self.symbols[name]
            );
        };
        let ty = self.types.bits(places.len());
        let Some(value) = self.coerce(value, ty) else {
            bail!(
                "{} bits of `{}` cannot hold {}",
                places.len(),
                &self.symbols[name],
                self.describe(value)
            );
        };
        let mut is_set = smallvec::SmallVec::<[bool; 128]>::from_elem(false, bits.len());
        for (index, &place) in places.iter().enumerate() {
            match is_set.get_mut(place as usize) {
                None => bail!(
                    "`{}` has {} bits, so there is no bit {place}",
                    &self.symbols[name],
                    bits.len()
                ),
                Some(true) => bail!("bit {place} of `{}` is set twice", &self.symbols[name]),
                Some(is_set) => *is_set = true,
            }
            bits[place as usize] = self.bit_of(value, index);
        }
        self.make_checked(Op::Bits, self.type_of(old), &bits)
    }

    #[inline(always)]
    fn field_value(&mut self, slot: Slot, value: Val) -> Result<Val> {
        self.coerce_for_field(value, slot.ty).ok_or_else(|| self.cannot_hold(slot, value))
    }

    #[cold]
    fn cannot_hold(&self, slot: Slot, value: Val) -> Error {
        let (name, ty) = (&self.symbols[slot.name], self.type_name(slot.ty));
        Error::new(format!("field `{name}` of type `{ty}` cannot hold {}", self.describe(value)))
    }

    /// Makes `class` a parent of `draft`, whose `NAME` is `own_name`.
    pub fn inherit(
        &mut self,
        draft: &mut Draft,
        class: ClassId,
        arguments: &[Val],
        own_name: Option<Val>,
        pos: Pos,
    ) -> Result<()> {
        let layout = self[class].body.layout;
        draft.ancestry = self.add_parent(draft.ancestry, class)?;
        draft.history = self.add_step(draft.history, Event::Inherit(class), pos);
        if draft.values.is_empty() {
            self[layout].is_shared = true;
            draft.layout = layout;
            draft.values.clone_from(&self[class].body.values);
            // A class that is instantiated while it inherits has lent out its values.
            draft.values.resize(self[layout].slots.len(), Val::UNSET);
        } else {
            let (merged, places) = self.merge_layouts(draft.layout, layout);
            draft.layout = merged;
            draft.values.resize(self[merged].slots.len(), Val::UNSET);
            for (index, &place) in places.iter().enumerate() {
                let (value, slot) =
                    (self[class].body.values[index], self[merged].slots[place as usize]);
                let is_same_type = slot.ty == self[layout].slots[index].ty;
                draft.values[place as usize] =
                    if is_same_type { value } else { self.field_value(slot, value)? };
            }
        }
        draft.checks.extend_from_slice(&self[class].body.checks);
        self.substitute(draft, self[class].template.bind(arguments, own_name))
    }

    /// Replaces variables throughout a record.
    pub(super) fn substitute(&mut self, draft: &mut Draft, bindings: Bindings) -> Result<()> {
        let pass = &mut self.pass(bindings, false);
        let history = draft.history;
        draft.name =
            self.resolve(draft.name, pass).map_err(|error| self.blame(error, history, None))?;
        for (index, value) in
            draft.values.iter_mut().enumerate().filter(|(_, value)| value.is_symbolic())
        {
            *value = self.resolve_field(*value, draft.layout, index, history, pass)?;
        }
        for check in &mut draft.checks {
            *check = self
                .resolve_check(*check, pass)
                .map_err(|error| self.blame(error, history, None))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn resolve_field(
        &mut self,
        old: Val,
        layout: LayoutId,
        index: usize,
        history: StepId,
        pass: &mut Pass,
    ) -> Result<Val> {
        let result = match self.resolve(old, pass) {
            Ok(new) if new != old => self.field_value(self[layout].slots[index], new),
            other => other,
        };
        result.map_err(|error| self.blame(error, history, Some(self[layout].slots[index].name)))
    }

    pub(super) fn resolve_check(&mut self, check: Check, pass: &mut Pass) -> Result<Check> {
        let mut resolve =
            |value| self.resolve(value, pass).map_err(|error| self.place(error, check.pos));
        Ok(Check {
            condition: check.condition.map(&mut resolve).transpose()?,
            message: resolve(check.message)?,
            ..check
        })
    }

    pub fn run_check(&mut self, check: Check) -> Result<()> {
        let message = |store: &Store| {
            store.text_of(check.message).map_or_else(|| store.brief(check.message), str::to_owned)
        };
        let Some(condition) = check.condition else {
            if check.message.as_text().is_none() {
                let message =
                    format!("`dump` needs a string, not {}", self.describe(check.message));
                return Err(self
                    .error_at(check.pos, message)
                    .with_note("`!repr(...)` makes a string of any value"));
            }
            self.record_bytes += 256 + self.text_of(check.message).map_or(0, str::len);
            self.dumps.push(self.error_at(check.pos, message(self)).into_note());
            return Ok(());
        };
        let failure = match self.values.to_int(condition) {
            Some(0) => format!("assertion failed: {}", message(self)),
            Some(_) => return Ok(()),
            None => {
                format!("an `assert` needs a known bit or int, not {}", self.describe(condition))
            }
        };
        Err(self.error_at(check.pos, failure))
    }

    /// Finishes the record of a `def` statement.
    pub(super) fn define(&mut self, mut draft: Draft) -> Result<()> {
        if !draft.is_anonymous
            && self.has_free_variable(draft.name, &|name| name.as_text().is_none())
        {
            // An unnamed `defm` in a loop gives every turn the same prefix. LLVM keeps the first record.
            let name = self
                .final_name(draft.name)
                .map_err(|error| self.blame(error, draft.history, None))?;
            if self.find_def(name).is_some() {
                let warning = Error::new(format!(
                    "a second record named `{}` is left out",
                    &self.symbols[name]
                ))
                .with_note("give the `defm` a name that holds the loop's iterator");
                self.record_bytes += 256;
                self.warnings.push(self.blame(warning, draft.history, None).into_warning());
                return Ok(());
            }
            draft.name = Val::string(name);
        }
        let def = self.finish(draft)?;
        let Def { layout, history, ref values, .. } = self[def];
        for (index, &value) in values.iter().enumerate().filter(|(_, value)| value.is_symbolic()) {
            let slot = self[layout].slots[index];
            if !slot.is_loose && !self.only_names_operands(value, layout) {
                return Err(self.blame(
                    self.unresolved(def, slot, value),
                    history,
                    Some(slot.name),
                ));
            }
        }
        self.evaluation.collecting.iter_mut().for_each(|set| set.push(def));
        Ok(())
    }

    /// Whether `value` is bits that are known or are bits of the record's unset fields.
    fn only_names_operands(&self, value: Val, layout: LayoutId) -> bool {
        let is_field = |value| {
            let name = self
                .values
                .parts_of(value, Op::Variable)
                .and_then(|variable| variable[0].as_text());
            name.is_some_and(|name| self[layout].position(name).is_some())
        };
        let is_allowed = |&bit: &Val| match self.values.parts_of(bit, Op::BitOf) {
            Some(parts) => is_field(parts[0]),
            None => !bit.is_symbolic() || self.values.op(bit) == Some(Op::Variable),
        };
        self.values.parts_of(value, Op::Bits).is_some_and(|bits| bits.iter().all(is_allowed))
    }

    #[cold]
    fn unresolved(&self, def: DefId, slot: Slot, value: Val) -> Error {
        let (record, field) = (self.def_name(def), &self.symbols[slot.name]);
        let mut culprit = value;
        while let Some(&inner) =
            self.values.operands(culprit).iter().find(|part| part.is_symbolic())
        {
            culprit = inner;
        }
        let (node, operands) = (self.values.node(culprit), self.values.operands(culprit));
        let cause = match node.op {
            Op::Variable => format!("`{}` has no value, or depends on itself", self.brief(culprit)),
            Op::Cast => format!(
                "{} does not fit in `{}`",
                self.describe(operands[0]),
                self.type_name(node.ty)
            ),
            Op::Element | Op::Slice => format!(
                "index {} is outside a list of length {}",
                self.brief(operands[1]),
                self.values.parts_of(operands[0], Op::List).map_or(0, <[Val]>::len)
            ),
            Op::MakeDag => "`!dag` needs as many names as arguments".to_owned(),
            _ => format!("`{}` cannot be evaluated", self.brief(culprit)),
        };
        Error::new(format!("field `{field}` of `{record}` cannot be resolved: {cause}"))
            .with_note(format!("its value is `{}`", self.brief(value)))
    }

    /// Resolves the fields' references to each other, runs the checks and makes the def known.
    fn finish(&mut self, draft: Draft) -> Result<DefId> {
        let Draft { name: written_name, is_anonymous, layout, ancestry, history, values, checks } =
            draft;
        let blame = |store: &Store, error| store.blame(error, history, None);
        if self.defs.len() >= limits::RECORDS {
            return Err(blame(
                self,
                Error::new(format!("there are more than {} records", limits::RECORDS)),
            ));
        }
        self.record_bytes += size_of::<Def>() + size_of_val(&values[..]);
        self.check_budget().map_err(|error| blame(self, error))?;
        let mut name = self.final_name(written_name).map_err(|error| blame(self, error))?;
        if !is_anonymous {
            self.hide_prelude_def(name);
        }
        let mut renaming = None;
        while let Some(earlier) = self.find_def(name) {
            if !is_anonymous {
                let error = blame(
                    self,
                    Error::new(format!("a record named `{}` already exists", &self.symbols[name])),
                );
                let first = self
                    .sites(self[earlier].history)
                    .next()
                    .map(|site| site.pos)
                    .unwrap_or_default();
                return Err(
                    error.with_label(self.sources.locate(first), "it was first defined here")
                );
            }
            let fresh = self.new_anonymous_name();
            renaming = Some((written_name, fresh));
            name = self.final_name(fresh)?;
        }
        let def = DefId(self.defs.len() as u32);
        self.defs.push(Def {
            name,
            is_anonymous,
            layout,
            ancestry,
            history,
            values: values.into(),
        });
        let outer = self.evaluation.finishing.replace(def);
        let pass = &mut self.final_pass(def, renaming);
        let mut index = 0;
        while let Some(skipped) =
            self[def].values[index..].iter().position(|value| value.is_symbolic())
        {
            index += skipped;
            self[def].values[index] =
                self.resolve_field(self[def].values[index], layout, index, history, pass)?;
            index += 1;
        }
        for check in checks {
            self.resolve_check(check, pass)
                .and_then(|check| self.run_check(check))
                .map_err(|error| blame(self, error))?;
        }
        self.evaluation.finishing = outer;
        self.publish(def);
        Ok(def)
    }

    fn final_name(&mut self, mut name: Val) -> Result<Symbol> {
        if self.values.op(name) == Some(Op::AnonymousName) {
            name = self.anonymous_text(name);
        } else if name.is_symbolic() {
            let mut pass = self.pass(Bindings::default(), true);
            name = self.resolve(name, &mut pass)?;
        }
        name.as_text().ok_or_else(|| {
            Error::new(format!(
                "a record's name must be a known string, not {}",
                self.describe(name)
            ))
        })
    }

    /// `Class<arguments>`, written at `pos`.
    pub fn instance(&mut self, class: ClassId, arguments: &[Val], pos: Pos) -> Result<Val> {
        let mut operands = super::Operands::from_slice(&[
            Val::index(pos.0 as usize),
            Val::index(class.0 as usize),
        ]);
        operands.extend_from_slice(arguments);

        self.apply(Op::Instance, self[class].ty, &operands)
    }

    /// A `Class<…>` value that has no record yet.
    pub(super) fn postponed_instance(&mut self, ty: Type, operands: &[Val]) -> Result<Val> {
        if !self.is_modern() {
            return self.make_checked(Op::Instance, ty, operands);
        }
        // LLVM 22 gives equal values the place of the first, and shows it in its JSON.
        // No value is a dag of this type, so it can serve as a key.
        let key = self.values.make(Op::Dag, ty, &operands[1..]);
        if self.values.node(key).memo.1 == Val::UNSET {
            let first = self.values.make(Op::Instance, ty, operands);
            self.values.remember(key, 0, first);
        }
        self.within_limits(self.values.node(key).memo.1)
    }

    /// Makes the anonymous def of a `Class<…>` value, once for each list of arguments.
    #[inline(never)]
    pub(super) fn fold_instance(&mut self, ty: Type, operands: &[Val]) -> Folded {
        if operands.iter().any(|&operand| self.has_free_variable(operand, &|_| true)) {
            return self.postponed_instance(ty, operands).map(Some);
        }
        let (pos, operands) = (Pos(operands[0].as_index() as u32), &operands[1..]);
        // No value is a list of this type, so no substitution will overwrite what the key remembers.
        let key = self.values.make(Op::List, ty, operands);
        let (_, known) = self.values.node(key).memo;
        if known != Val::UNSET {
            return Ok(Some(known));
        }
        let class = ClassId(operands[0].as_index() as u32);
        let mut draft = self.new_draft(None, pos);
        draft.history = self.add_step(draft.history, Event::Instance(class), pos);
        let outer = self.evaluation.finishing.take();
        self.inherit(&mut draft, class, &operands[1..], None, pos)?;
        let def = self.finish(draft)?;
        self.evaluation.finishing = outer;
        self.values.remember(key, 0, Val::def(def));
        Ok(Some(Val::def(def)))
    }
}
