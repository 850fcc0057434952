//! The parts of a class or def: template arguments, parents, fields, and types.

use super::token::Token;
use super::{Open, Override, Parser};
use crate::error::Result;
use crate::eval::Operands;
use crate::source::Pos;
use crate::store::{ClassId, Draft, Parameter, Slot, Store, Symbol, Template, Type, Val};
use crate::{Error, limits};

pub(super) fn apply_overrides(
    store: &mut Store,
    overrides: &[Override],
    draft: &mut Draft,
) -> Result<()> {
    for &Override { name, ref bits, value, pos } in overrides {
        store
            .set_field(draft, name, bits, value, pos)
            .map_err(|error| store.blame(store.place(error, pos), draft.history, None))?;
    }
    Ok(())
}

impl Parser {
    /// Changes the open record, and puts any error at `pos`.
    fn edit(
        &mut self,
        pos: Pos,
        change: impl FnOnce(&mut Store, &mut Draft) -> Result<()>,
    ) -> Result<()> {
        let result = match self.record {
            Open::Def(ref mut draft) => change(&mut self.store, draft),
            Open::Class(class) => {
                let body = &mut self.store[class].body;
                let (values, checks) =
                    (std::mem::take(&mut body.values), std::mem::take(&mut body.checks));
                let mut draft = Draft { values, checks, ..*body };
                let result = change(&mut self.store, &mut draft);
                self.store[class].body = draft;
                result
            }
            Open::Nothing => unreachable!("bodies belong to records"),
        };
        result
            .and_then(|()| self.store.check_budget())
            .map_err(|error| self.store.place(error, pos))
    }

    /// All that follows the name of the open class or def.
    pub(super) fn record_body(&mut self) -> Result<()> {
        self.scoped(|parser| {
            parser.scopes.record_level = parser.scopes.level();
            if matches!(parser.record, Open::Class(_)) {
                parser.parameters()?;
            }
            let mut has_more = parser.eat(Token::Colon)?;
            while has_more {
                parser.parent()?;
                has_more = parser.eat(Token::Comma)?;
            }
            let overrides = std::mem::take(&mut parser.overrides);
            parser.edit(parser.pos, |store, draft| apply_overrides(store, &overrides, draft))?;
            parser.overrides = overrides;
            if parser.eat(Token::Semicolon)? {
                return Ok(());
            }
            if !parser.eat(Token::OpenBrace)? {
                return Err(parser.expected("`;` or `{`"));
            }
            while !parser.eat(Token::CloseBrace)? {
                parser.body_item()?;
            }
            parser.edit(parser.previous_pos, |store, draft| {
                draft.layout = store.settle_layout(draft.layout);
                Ok(())
            })?;
            parser.refuse_semicolon()
        })
    }

    pub(super) fn refuse_semicolon(&self) -> Result<()> {
        if self.token == Token::Semicolon {
            return Err(
                self.error(self.pos, "a body in braces takes no `;` after it; delete the `;`")
            );
        }
        Ok(())
    }

    fn parent(&mut self) -> Result<()> {
        let (parent, arguments, pos) = self.class_reference()?;
        let own_name = match self.record {
            Open::Class(class)
                if class == parent
                    || self.store[self.store[parent].body.ancestry].all.contains(&class) =>
            {
                return Err(self.error(pos, "a class cannot derive from itself"));
            }
            Open::Class(class) => {
                let Template { own_name, group, .. } = self.store[class].template;
                Some(self.store.values.variable(own_name, Type::STRING, group))
            }
            _ => self.open_record().map(|draft| draft.name),
        };
        self.edit(pos, |store, draft| store.inherit(draft, parent, &arguments, own_name, pos))
    }

    fn body_item(&mut self) -> Result<()> {
        match self.token {
            Token::Assert | Token::Dump => {
                let check = self.check()?;
                self.edit(check.pos, |_, draft| {
                    draft.checks.push(check);
                    Ok(())
                })
            }
            Token::Defvar => self.advance().and_then(|()| self.defvar()),
            Token::Let => self.advance().and_then(|()| self.field_override()),
            _ => self.field_declaration(),
        }
    }

    fn field_override(&mut self) -> Result<()> {
        let pos = self.pos;
        let name = self.name("a field name")?;
        let bits = if self.eat(Token::OpenBrace)? {
            self.bit_ranges(Token::CloseBrace)?
        } else {
            Vec::new()
        };
        self.expect(Token::Equals)?;
        let ty = if bits.is_empty() {
            self.open_field_type(name)
        } else {
            Some(self.store.types.bits(bits.len()))
        };
        if ty.is_none() {
            self.edit(pos, |store, draft| store.field_position(draft, name).map(drop))?;
        }
        let value = self.value(ty)?;
        self.edit(pos, |store, draft| store.set_field(draft, name, &bits, value, pos))?;
        self.expect(Token::Semicolon)
    }

    fn field_declaration(&mut self) -> Result<()> {
        let is_loose = self.eat(Token::Field)?;
        match self.token {
            Token::Name(name)
                if self.open_field_type(name).is_some() && !self.is_type_name(name) =>
            {
                let error = self.expected("a type or `let`");
                return Err(error.with_note(format!(
                    "to change the field, write `let {} = ...;`",
                    self.text(name)
                )));
            }
            Token::End | Token::Def | Token::Defm | Token::Class | Token::Multiclass => {
                return Err(self.expected("a field or `}`"));
            }
            _ => {}
        }
        let ty = self.ty()?;
        let pos = self.pos;
        let name = self.declared_name("a field name")?;
        if self.scopes.is_defined_here(name) {
            return Err(self.error(
                pos,
                format!("a variable named `{}` already exists in this scope", self.text(name)),
            ));
        }
        self.edit(pos, |store, draft| {
            store.declare_field(draft, Slot { name, ty, is_loose }, pos)
        })?;
        if self.eat(Token::Equals)? {
            let value = self.value(Some(ty))?;
            self.edit(pos, |store, draft| store.set_field(draft, name, &[], value, pos))?;
        }
        self.expect(Token::Semicolon)
    }

    fn declared_name(&mut self, what: &str) -> Result<Symbol> {
        let name = self.name(what)?;
        if self.text(name) == "NAME" {
            return Err(
                self.error(self.previous_pos, "`NAME` is reserved for the name of the record")
            );
        }
        Ok(name)
    }

    fn open_template(&mut self) -> (&mut Template, &'static str) {
        match (&self.record, &mut self.multiclass) {
            (Open::Class(class), _) => (&mut self.store[*class].template, ":"),
            (_, Some(multiclass)) => (&mut multiclass.template, "::"),
            _ => unreachable!("only classes and multiclasses have parameters"),
        }
    }

    /// The open class's or multiclass's `<type name = default, …>`, if it has any.
    pub(super) fn parameters(&mut self) -> Result<()> {
        if !self.eat(Token::Less)? {
            return Ok(());
        }
        loop {
            self.eat(Token::Field)?;
            let ty = self.ty()?;
            let pos = self.pos;
            let name = self.declared_name("a name for the template argument")?;
            let (template, separator) = self.open_template();
            let (owner, is_taken) =
                (template.name, template.parameters.iter().any(|other| other.name == name));
            if is_taken {
                return Err(self.error(
                    pos,
                    format!("there is already a template argument named `{}`", self.text(name)),
                ));
            }
            let qualified =
                self.store.symbols.intern(&[self.text(owner), separator, self.text(name)].concat());
            let written = if self.eat(Token::Equals)? { self.value(Some(ty))? } else { Val::UNSET };
            let default = self
                .store
                .coerce_for_field(written, ty)
                .ok_or_else(|| self.wrong_argument(name, ty, written, pos))?;
            self.open_template().0.parameters.push(Parameter {
                name,
                qualified,
                ty,
                default,
                pos,
                is_used: false,
            });
            if !self.eat(Token::Comma)? {
                return self.close(Token::Greater);
            }
        }
    }

    fn wrong_argument(&self, name: Symbol, ty: Type, value: Val, pos: Pos) -> Error {
        let (name, ty, value) =
            (self.text(name), self.store.type_name(ty), self.store.describe(value));
        self.error(pos, format!("template argument `{name}` of type `{ty}` cannot be {value}"))
    }

    pub(super) fn class_named(&self, name: Symbol, pos: Pos) -> Result<ClassId> {
        self.store.class_ids.get(&name).copied().ok_or_else(|| {
            let text = self.text(name);
            let error = self.error(pos, format!("there is no class named `{text}`"));
            if self.multiclasses.contains_key(&name) {
                error.with_note(format!(
                    "`{text}` is a multiclass: use `defm`, and name it before any class"
                ))
            } else if self.store.find_def(name).is_some() {
                error.with_note(format!("`{text}` is a record, made by `def`"))
            } else {
                error.with_suggestion(
                    text,
                    self.store
                        .class_names()
                        .chain(["bit", "bits", "int", "string", "list", "dag", "let"]),
                )
            }
        })
    }

    pub(super) fn class_reference(&mut self) -> Result<(ClassId, Operands, Pos)> {
        let pos = self.pos;
        let name = self.name("a class name")?;
        let class = self.class_named(name, pos)?;
        Ok((class, self.arguments(&|parser| &parser.store[class].template, true, pos)?, pos))
    }

    /// `<value, …, name = value, …>` or nothing, as pairs of a position or a qualified name and a value.
    /// LLVM does not check the types of those for a multiclass's parent, and its ARM target relies on that.
    pub(super) fn arguments(
        &mut self,
        template: &dyn Fn(&Self) -> &Template,
        is_checked: bool,
        pos: Pos,
    ) -> Result<Operands> {
        let arguments = self.written_arguments(template, is_checked)?;
        let template = template(self);
        let is_given = |index, parameter: &Parameter| {
            arguments.get(2 * index) == Some(&Val::index(index))
                || arguments.chunks(2).any(|pair| pair[0] == Val::string(parameter.qualified))
        };
        for (index, parameter) in template.parameters.iter().enumerate() {
            if !is_given(index, parameter) && !self.store.is_complete(parameter.default) {
                let message = format!(
                    "`{}` needs a value for its argument `{}`",
                    self.text(template.name),
                    self.text(parameter.name)
                );
                return Err(self.with_signature(self.error(pos, message), template));
            }
        }
        Ok(arguments)
    }

    fn written_arguments(
        &mut self,
        template: &dyn Fn(&Self) -> &Template,
        is_checked: bool,
    ) -> Result<Operands> {
        let (mut arguments, mut positional) = (Operands::new(), 0);
        if !self.eat(Token::Less)? || self.eat(Token::Greater)? {
            return Ok(arguments);
        }
        loop {
            let (pos, count) = (self.pos, arguments.len() / 2);
            let fault = |parser: &Self, message| {
                parser.with_signature(parser.error(pos, message), template(parser))
            };
            let Some(&next) = template(self).parameters.get(count) else {
                return Err(fault(
                    self,
                    format!(
                        "too many template arguments: `{}` takes {count}",
                        self.text(template(self).name)
                    ),
                ));
            };
            let first = self.value(Some(next.ty).filter(|_| positional == count))?;
            let (key, parameter, value) = if self.eat(Token::Equals)? {
                let parameters = &template(self).parameters;
                let Some(index) =
                    parameters.iter().position(|parameter| Some(parameter.name) == first.as_text())
                else {
                    let name = self
                        .store
                        .text_of(first)
                        .map_or_else(|| self.store.brief(first), str::to_owned);
                    let error =
                        fault(self, format!("there is no template argument named `{name}`"));
                    return Err(error.with_suggestion(
                        &name,
                        parameters.iter().map(|parameter| self.text(parameter.name)),
                    ));
                };
                let (parameter, key) =
                    (parameters[index], Val::string(parameters[index].qualified));
                if index < positional || arguments.chunks(2).any(|pair| pair[0] == key) {
                    return Err(fault(
                        self,
                        format!("template argument `{}` is given twice", self.text(parameter.name)),
                    ));
                }
                match self.value(Some(parameter.ty))? {
                    Val::UNSET => {
                        return Err(fault(self, "a named argument cannot be `?`".to_owned()));
                    }
                    value => (key, parameter, value),
                }
            } else if positional == count {
                positional += 1;
                (Val::index(count), next, first)
            } else {
                return Err(fault(
                    self,
                    "a positional argument cannot follow a named one".to_owned(),
                ));
            };
            let Some(value) =
                (if is_checked { self.store.coerce(value, parameter.ty) } else { Some(value) })
            else {
                return Err(self.with_signature(
                    self.wrong_argument(parameter.name, parameter.ty, value, pos),
                    template(self),
                ));
            };
            arguments.push(key);
            arguments.push(value);
            if !self.eat(Token::Comma)? {
                self.close(Token::Greater)?;
                return Ok(arguments);
            }
        }
    }

    fn with_signature(&self, error: Error, template: &Template) -> Error {
        let describe = |parameter: &Parameter| {
            let optional = if self.store.is_complete(parameter.default) { " = ..." } else { "" };
            format!(
                "{} {}{optional}",
                self.store.type_name(parameter.ty),
                self.text(parameter.name)
            )
        };
        let parameters: Vec<_> = template.parameters.iter().map(describe).collect();
        let place = self.store.sources.locate(template.pos);
        error.with_note(format!(
            "{}<{}> is declared at {place}",
            self.text(template.name),
            parameters.join(", ")
        ))
    }

    fn is_type_name(&self, name: Symbol) -> bool {
        self.type_aliases.contains_key(&name) || self.store.class_ids.contains_key(&name)
    }

    pub(super) fn ty(&mut self) -> Result<Type> {
        let ty = match self.token {
            Token::Bit => Type::BIT,
            Token::Int => Type::INT,
            Token::String | Token::Code => Type::STRING,
            Token::Dag => Type::DAG,
            Token::Name(name) => match self.type_aliases.get(&name) {
                Some(&ty) => ty,
                None => self.store[self.class_named(name, self.pos)?].ty,
            },
            Token::List => {
                self.advance()?;
                let element = self.type_argument()?;
                if std::iter::successors(Some(element), |&ty| self.store.types.element(ty)).count()
                    > limits::DATA_NESTING
                {
                    return Err(self.error(
                        self.previous_pos,
                        format!("a type is nested more than {} levels deep", limits::DATA_NESTING),
                    ));
                }
                return Ok(self.store.types.list(element));
            }
            Token::Bits => {
                self.advance()?;
                self.expect(Token::Less)?;
                let Token::Number(width) = self.token else {
                    return Err(self.expected("a number of bits"));
                };
                if !(0..=limits::BITS_WIDTH as i64).contains(&width) {
                    return Err(self.error(
                        self.pos,
                        format!("a `bits` type has from 0 to {} bits", limits::BITS_WIDTH),
                    ));
                }
                self.advance()?;
                self.expect(Token::Greater)?;
                return Ok(self.store.types.bits(width as usize));
            }
            _ => return Err(self.expected("a type")),
        };
        self.advance()?;
        Ok(ty)
    }

    /// `<type>`
    pub(super) fn type_argument(&mut self) -> Result<Type> {
        self.expect(Token::Less)?;
        let ty = self.nested(Self::ty)?;
        self.expect(Token::Greater)?;
        Ok(ty)
    }
}
