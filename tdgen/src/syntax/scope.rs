//! What a name in a value means.

use super::{Open, Parser};
use crate::Error;
use crate::error::Result;
use crate::source::Pos;
use crate::store::{Draft, Groups, Op, Symbol, Template, Type, Val};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
struct Local {
    value: Val,
    /// How many scopes were open when it was defined.
    level: usize,
}

pub struct Scopes {
    /// The symbol `NAME`.
    own_name: Symbol,
    /// Top-level `defvar`s and `defset`s.
    globals: FxHashMap<Symbol, (Val, Pos)>,
    locals: FxHashMap<Symbol, Local>,
    /// Each local that was defined, and the one that it hides.
    hidden: Vec<(Symbol, Option<Local>)>,
    level: usize,
    /// The levels at which the open record's fields and the open multiclass's arguments are found.
    pub record_level: usize,
    pub multiclass_level: usize,
    /// The variables of the enclosing `!foreach`, `!filter` and `!foldl`.
    pub iterating: Vec<Symbol>,
}

impl Scopes {
    pub fn new(own_name: Symbol) -> Self {
        let (globals, locals, hidden, iterating) = Default::default();
        Scopes {
            own_name,
            globals,
            locals,
            hidden,
            iterating,
            level: 0,
            record_level: 0,
            multiclass_level: 0,
        }
    }

    pub fn level(&self) -> usize {
        self.level
    }

    pub fn is_defined_here(&self, name: Symbol) -> bool {
        self.locals.get(&name).is_some_and(|local| local.level == self.level)
    }

    fn define_local(&mut self, name: Symbol, value: Val) {
        self.hidden.push((name, self.locals.insert(name, Local { value, level: self.level })));
    }
}

impl Template {
    fn use_parameter(&mut self, name: Symbol, own_name: Symbol) -> Option<(Symbol, Type, Groups)> {
        let Some(parameter) = self.parameters.iter_mut().find(|parameter| parameter.name == name)
        else {
            return (name == own_name).then_some((self.own_name, Type::STRING, self.group));
        };
        parameter.is_used = true;
        Some((parameter.qualified, parameter.ty, self.group))
    }
}

impl Parser {
    /// Runs `parse` in a new scope.
    pub(super) fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let count = self.scopes.hidden.len();
        self.scopes.level += 1;
        let result = parse(self)?;
        self.scopes.level -= 1;
        for (name, outer) in self.scopes.hidden.drain(count..).rev() {
            match outer {
                Some(outer) => self.scopes.locals.insert(name, outer),
                None => self.scopes.locals.remove(&name),
            };
        }
        Ok(result)
    }

    pub(super) fn open_record(&self) -> Option<&Draft> {
        match &self.record {
            Open::Nothing => None,
            Open::Class(class) => Some(&self.store[*class].body),
            Open::Def(draft) => Some(draft),
        }
    }

    pub(super) fn open_field_type(&self, name: Symbol) -> Option<Type> {
        let layout = &self.store[self.open_record()?.layout];
        Some(layout.slots[layout.position(name)?].ty)
    }

    pub(super) fn define_iterator(&mut self, name: Symbol, ty: Type) {
        let variable = self.store.values.variable(name, ty, Groups::of_name(name));
        self.scopes.define_local(name, variable);
    }

    pub(super) fn define_variable(&mut self, name: Symbol, value: Val, pos: Pos) -> Result<()> {
        if self.scopes.level == 0 {
            return self.define_global(name, value, pos);
        }
        if self.scopes.is_defined_here(name) {
            return Err(self.error(
                pos,
                format!("a variable named `{}` already exists in this scope", self.text(name)),
            ));
        }
        if self.open_field_type(name).is_some() {
            return Err(
                self.error(pos, format!("a field named `{}` already exists", self.text(name)))
            );
        }
        self.scopes.define_local(name, value);
        Ok(())
    }

    pub(super) fn define_global(&mut self, name: Symbol, value: Val, pos: Pos) -> Result<()> {
        self.store.hide_prelude_def(name);
        let earlier = self.scopes.globals.insert(name, (value, pos));
        if self.store.find_def(name).is_some()
            || earlier.is_some_and(|(_, pos)| !self.store.prelude.holds(pos))
        {
            return Err(self.error(
                pos,
                format!("a record or global variable named `{}` already exists", self.text(name)),
            ));
        }
        Ok(())
    }

    /// A local variable, a field or a template argument, whichever is innermost.
    pub(super) fn find_local(&mut self, name: Symbol) -> Option<Val> {
        let Scopes { own_name, record_level, multiclass_level, .. } = self.scopes;
        let local = self.scopes.locals.get(&name).copied();
        let is_visible = |level| local.is_none_or(|local| local.level < level);
        let mut found = None;
        if is_visible(record_level) {
            found = self.open_field_type(name).map(|ty| (name, ty, Groups::of_name(name)));
            if let (None, Open::Class(class)) = (found, &self.record) {
                found = self.store[*class].template.use_parameter(name, own_name);
            }
        }
        if let (None, Some(multiclass), true) =
            (found, &mut self.multiclass, is_visible(multiclass_level))
        {
            found = multiclass.template.use_parameter(name, own_name);
        }
        found
            .map(|(name, ty, group)| self.store.values.variable(name, ty, group))
            .or(local.map(|local| local.value))
    }

    pub(super) fn find_global(&mut self, name: Symbol, pos: Pos) -> Result<Val> {
        if let Some(value) = self
            .store
            .find_def(name)
            .map(Val::def)
            .or_else(|| self.scopes.globals.get(&name).map(|&(value, _)| value))
        {
            return Ok(value);
        }
        match &self.record {
            // A def may name itself, but it can be looked up only once it is finished.
            Open::Def(draft) if draft.name == Val::string(name) && self.multiclass.is_none() => {
                Ok(self.store.values.make(Op::Cast, self.store[draft.ancestry].ty, &[draft.name]))
            }
            _ => Err(self.undefined(name, pos)),
        }
    }

    #[cold]
    fn undefined(&self, name: Symbol, pos: Pos) -> Error {
        let text = self.text(name);
        if self.labels.contains(&name) && self.operator.is_some() {
            return self.run_time_operand(name, pos);
        }
        let error = self.error(pos, format!("`{text}` is not defined"));
        if self.labels.contains(&name) {
            return error.with_note(format!("did you mean the operand `${text}`?"));
        }
        if self.store.class_ids.contains_key(&name) {
            return error.with_note(format!(
                "`{text}` is a class; write `{text}<...>` to make a record of it"
            ));
        }
        let class = if let Open::Class(class) = self.record {
            Some(&self.store[class].template)
        } else {
            None
        };
        let templates = class
            .into_iter()
            .chain(self.multiclass.as_ref().map(|multiclass| &multiclass.template));
        let parameters =
            templates.flat_map(|template| &template.parameters).map(|parameter| &parameter.name);
        let variables =
            self.scopes.locals.keys().chain(self.scopes.globals.keys()).chain(parameters);
        let fields = self
            .store
            .field_names(self.open_record().map(|draft| draft.layout).unwrap_or_default());
        error.with_suggestion(
            text,
            variables.map(|&name| self.text(name)).chain(fields).chain(self.store.def_names()),
        )
    }

    /// Explains why a bang operator cannot work on an instruction's operand.
    #[cold]
    pub(super) fn run_time_operand(&self, label: Symbol, pos: Pos) -> Error {
        let (label, op) = (self.text(label), self.operator.unwrap_or(Op::Add));
        let node = match op {
            Op::If | Op::Cond => Some("select".to_owned()),
            Op::Div => Some("sdiv".to_owned()),
            Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => {
                Some(format!("set{}", op.name()))
            }
            Op::Add
            | Op::Sub
            | Op::Mul
            | Op::And
            | Op::Or
            | Op::Xor
            | Op::Shl
            | Op::Sra
            | Op::Srl
            | Op::Not => Some(op.name().to_owned()),
            _ => None,
        };
        let advice = match node {
            Some(node) => format!(
                "to compute at run time, write a dag node: `({node} ...)` in place of `!{}(...)`",
                op.name()
            ),
            None => "to compute at run time, write dag nodes such as `(add $a, $b)`".to_owned(),
        };
        self.error(pos, format!("`!{}` needs a constant, but `${label}` is a run-time operand", op.name()))
            .with_note(format!("bang operators are evaluated while this file is read; `${label}` gets a value only when the instruction runs"))
            .with_note(advice)
            .with_note("for one instruction for each constant, use a template argument or `foreach`")
    }
}
