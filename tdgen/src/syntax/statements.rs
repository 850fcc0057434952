//! Statements.

use super::token::{KEYWORDS, Token};
use super::values::Mode;
use super::{Multiclass, Open, Override, Parser};
use crate::error::Result;
use crate::eval::{Entry, Expansion, Loop};
use crate::source::Pos;
use crate::store::{Check, Class, ClassId, Event, Groups, Op, Symbol, Template, Type, Val};
use rustc_hash::FxHashMap;

/// A multiclass may instantiate as much of itself as has been read.
fn find_multiclass<'a>(
    finished: &'a FxHashMap<Symbol, Multiclass>,
    open: &'a Option<Multiclass>,
    name: Symbol,
) -> Option<&'a Multiclass> {
    finished.get(&name).or(open.as_ref().filter(|open| open.template.name == name))
}

fn found(multiclass: Option<&Multiclass>) -> &Multiclass {
    multiclass.expect("its name was checked")
}

impl Parser {
    pub(super) fn statement(&mut self) -> Result<()> {
        let (keyword, pos) = (self.token, self.pos);
        let parse: fn(&mut Self, Pos) -> Result<()> = match keyword {
            Token::Class | Token::Multiclass | Token::Defset | Token::Deftype
                if self.multiclass.is_some() =>
            {
                return Err(self.misplaced("a multiclass"));
            }
            Token::Class | Token::Multiclass if !self.loops.is_empty() => {
                return Err(self.misplaced("a `foreach` or an `if`"));
            }
            Token::Class => Self::class,
            Token::Multiclass => Self::multiclass,
            Token::Def => Self::def,
            Token::Defm => Self::defm,
            Token::Defset => Self::defset,
            Token::Deftype => Self::deftype,
            Token::Defvar => |parser, _| parser.defvar(),
            Token::Foreach => Self::foreach,
            Token::If => Self::conditional,
            Token::Let => Self::let_in,
            Token::Assert | Token::Dump => {
                let check = self.check()?;
                return self.add(Entry::Check(check));
            }
            _ => return Err(self.not_a_statement()),
        };
        self.labels.clear();
        self.advance()?;
        self.nested(|parser| parse(parser, pos)).map_err(|error| self.store.place(error, pos))
    }

    fn misplaced(&self, container: &str) -> crate::Error {
        self.error(
            self.pos,
            format!(
                "`{}` is not allowed inside {container}",
                self.token.spelling().unwrap_or_default()
            ),
        )
    }

    fn not_a_statement(&self) -> crate::Error {
        let error = self.expected("a statement such as def, class or let");
        match self.token {
            Token::Name(name) => error.with_suggestion(self.text(name), KEYWORDS.iter().map(|(word, _)| *word)),
            Token::Paste => error.with_note("the directives are #define, #ifdef, #ifndef, #else and #endif; `include` has no `#`"),
            _ => error,
        }
    }

    /// Keeps an entry in the enclosing loop or multiclass, or else lets it take effect.
    fn add(&mut self, entry: Entry) -> Result<()> {
        match (self.loops.last_mut(), &mut self.multiclass, entry) {
            (Some(body), _, entry) => body.push(entry),
            (None, Some(multiclass), entry @ Entry::Loop(_)) => {
                let how = &mut Expansion::new(Default::default(), false, None);
                self.store.expand(&[entry], how, Some(&mut multiclass.entries))?;
            }
            (None, Some(multiclass), entry) => multiclass.entries.push(entry),
            (None, None, entry) => self.store.run(entry)?,
        }
        Ok(())
    }

    fn block(&mut self) -> Result<()> {
        let open = self.pos;
        self.expect(Token::OpenBrace)?;
        self.rest_of_block(open)
    }

    fn rest_of_block(&mut self, open: Pos) -> Result<()> {
        while !self.eat(Token::CloseBrace)? {
            if self.token == Token::End {
                return Err(self.error(open, "this `{` is never closed"));
            }
            self.statement()?;
        }
        Ok(())
    }

    fn new_template(&mut self, name: Symbol, separator: &str, pos: Pos) -> Template {
        let own_name = self.store.symbols.intern(&format!("{}{separator}NAME", self.text(name)));
        let group = Groups::of_template(self.store.classes.len() + self.multiclasses.len());
        Template { name, pos, parameters: Vec::new(), own_name, group }
    }

    fn class(&mut self, _: Pos) -> Result<()> {
        let pos = self.pos;
        let name = self.name("a class name")?;
        if self.type_aliases.contains_key(&name) {
            return Err(
                self.error(pos, format!("a type named `{}` already exists", self.text(name)))
            );
        }
        self.store.hide_prelude_class(name);
        let body = self.store.new_draft(Some(Val::string(name)), pos);
        let class = match self.store.class_ids.get(&name) {
            Some(&class) => {
                let Class { template, body: old, .. } = &self.store[class];
                if !template.parameters.is_empty()
                    || !old.values.is_empty()
                    || old.ancestry != body.ancestry
                {
                    let error =
                        self.error(pos, format!("class `{}` is already defined", self.text(name)));
                    return Err(error.with_label(
                        self.store.sources.locate(template.pos),
                        "it was first defined here",
                    ));
                }
                (self.store[class].template.pos, self.store[class].body.history) =
                    (pos, body.history);
                class
            }
            None => {
                let class = ClassId(self.store.classes.len() as u32);
                let (template, ty) =
                    (self.new_template(name, ":", pos), self.store.types.class(class));
                self.store.classes.push(Class { template, ty, body });
                self.store.class_ids.insert(name, class);
                class
            }
        };
        self.record = Open::Class(class);
        self.record_body()?;
        self.record = Open::Nothing;
        self.warn_of_unused(&self.store[class].template.clone());
        Ok(())
    }

    fn warn_of_unused(&mut self, template: &Template) {
        for parameter in template.parameters.iter().filter(|parameter| !parameter.is_used) {
            let message = format!("unused template argument `{}`", self.text(parameter.qualified));
            self.store.warnings.push(self.error(parameter.pos, message).into_warning());
        }
    }

    /// The variable `NAME` of the open multiclass.
    fn multiclass_name(&mut self) -> Option<Val> {
        let template = &self.multiclass.as_ref()?.template;
        Some(self.store.values.variable(template.own_name, Type::STRING, template.group))
    }

    /// In a multiclass, puts `NAME` before a name that does not use it.
    fn prefixed(&mut self, name: Val) -> Result<Val> {
        let Some(prefix) = self.multiclass_name() else { return Ok(name) };
        let variable = self.store.values.operands(prefix)[0];
        if self.store.has_free_variable(name, &|other| other == variable) {
            return Ok(name);
        }
        self.store.apply(Op::StrConcat, Type::STRING, &[prefix, name])
    }

    /// The name of a `def` or `defm`, if it has one.
    fn record_name(&mut self) -> Result<Option<Val>> {
        if matches!(self.token, Token::Colon | Token::Semicolon | Token::OpenBrace) {
            return Ok(None);
        }
        let pos = self.pos;
        let name = self.value_in(Mode::Name, Some(Type::STRING))?;
        match self.store.type_of(name) {
            Type::UNSET => Ok(None),
            ty if ty == Type::STRING || self.multiclass.is_some() => self.prefixed(name).map(Some),
            _ => Err(self.error(
                pos,
                format!("a record's name must be a string, not {}", self.store.describe(name)),
            )),
        }
    }

    fn def(&mut self, keyword: Pos) -> Result<()> {
        let pos = self.pos;
        let name = self.record_name()?;
        self.record =
            Open::Def(self.store.new_draft(name, if name.is_some() { pos } else { keyword }));
        self.record_body()?;
        match std::mem::replace(&mut self.record, Open::Nothing) {
            Open::Def(draft) => self.add(Entry::Record(draft)),
            _ => unreachable!("records do not nest"),
        }
    }

    fn multiclass(&mut self, _: Pos) -> Result<()> {
        let pos = self.pos;
        let name = self.name("a multiclass name")?;
        if let Some(first) = self.multiclasses.get(&name)
            && !self.store.prelude.holds(first.template.pos)
        {
            let error =
                self.error(pos, format!("multiclass `{}` is already defined", self.text(name)));
            return Err(error.with_label(
                self.store.sources.locate(first.template.pos),
                "it was first defined here",
            ));
        }
        self.multiclass =
            Some(Multiclass { template: self.new_template(name, "::", pos), entries: Vec::new() });
        self.scoped(Self::multiclass_body)?;
        let multiclass = self.multiclass.take().expect("multiclasses do not nest");
        self.warn_of_unused(&multiclass.template);
        self.multiclasses.insert(name, multiclass);
        Ok(())
    }

    fn multiclass_body(&mut self) -> Result<()> {
        self.scopes.multiclass_level = self.scopes.level();
        self.parameters()?;
        let (mut inherited, has_parents) = (Vec::new(), self.eat(Token::Colon)?);
        let mut has_more = has_parents;
        while has_more {
            let own_name = self.multiclass_name();
            self.instantiate_multiclass(own_name, false, false, &mut inherited)?;
            has_more = self.eat(Token::Comma)?;
        }
        if let Some(multiclass) = &mut self.multiclass {
            multiclass.entries = inherited;
        }
        if has_parents && self.eat(Token::Semicolon)? {
            return Ok(());
        }
        let open = self.pos;
        self.expect(Token::OpenBrace)?;
        if self.token == Token::CloseBrace {
            return Err(self.error(open, "a multiclass must hold at least one statement"));
        }
        self.rest_of_block(open)?;
        self.refuse_semicolon()
    }

    /// Reads `Multiclass<arguments>` and adds its entries to `out`.
    fn instantiate_multiclass(
        &mut self,
        own_name: Option<Val>,
        is_final: bool,
        is_defm: bool,
        out: &mut Vec<Entry>,
    ) -> Result<()> {
        let pos = self.pos;
        let name = self.name("a multiclass name")?;
        if find_multiclass(&self.multiclasses, &self.multiclass, name).is_none() {
            let text = self.text(name);
            let error = self.error(pos, format!("there is no multiclass named `{text}`"));
            return Err(if self.store.class_ids.contains_key(&name) {
                error.with_note(format!(
                    "`{text}` is a class: use `def`, or name it after the multiclasses"
                ))
            } else {
                error.with_suggestion(text, self.multiclasses.keys().map(|&name| self.text(name)))
            });
        }
        let arguments = self.arguments(
            &|parser| {
                &found(find_multiclass(&parser.multiclasses, &parser.multiclass, name)).template
            },
            is_defm,
            pos,
        )?;
        let Multiclass { template, entries } =
            found(find_multiclass(&self.multiclasses, &self.multiclass, name));
        let site = Some((Event::Expand { multiclass: name, is_listed: is_defm }, pos));
        self.store.expand(
            entries,
            &mut Expansion::new(template.bind(&arguments, own_name), is_final, site),
            Some(out),
        )
    }

    fn defm(&mut self, _: Pos) -> Result<()> {
        let name = match self.record_name()? {
            Some(name) => name,
            None => {
                let name = self.store.new_anonymous_name();
                self.prefixed(name)?
            }
        };
        self.expect(Token::Colon)?;
        let is_final = self.multiclass.is_none() && self.loops.is_empty();
        let mut entries = Vec::new();
        self.instantiate_multiclass(Some(name), is_final, true, &mut entries)?;
        let mut is_class = false;
        while self.eat(Token::Comma)? {
            is_class |=
                matches!(self.token, Token::Name(name) if self.store.class_ids.contains_key(&name));
            if !is_class {
                self.instantiate_multiclass(Some(name), is_final, true, &mut entries)?;
                continue;
            }
            let (class, arguments, pos) = self.class_reference()?;
            for entry in &mut entries {
                entry.for_each_record(&mut |draft| {
                    self.at(pos, |store| {
                        store.inherit(draft, class, &arguments, Some(draft.name), pos)
                    })
                })?;
            }
        }
        if self.token != Token::Semicolon {
            return Err(self.expected("`,` or `;`"));
        }
        for mut entry in entries {
            entry.for_each_record(&mut |draft| {
                super::bodies::apply_overrides(&mut self.store, &self.overrides, draft)
            })?;
            self.add(entry)?;
        }
        self.advance()
    }

    fn defset(&mut self, _: Pos) -> Result<()> {
        let type_pos = self.pos;
        let ty = self.ty()?;
        let Some(element) = self.store.types.element(ty) else {
            return Err(self.error(type_pos, "the type of a `defset` must be a list of a class"));
        };
        let pos = self.pos;
        let name = self.name("a name for the set")?;
        self.expect(Token::Equals)?;
        self.store.evaluation.collecting.push(Vec::new());
        self.block()?;
        let mut members = Vec::new();
        for def in self.store.evaluation.collecting.pop().unwrap_or_default() {
            if !self.store.is_subtype(self.store.type_of(Val::def(def)), element) {
                let message = format!(
                    "a set of `{}` cannot hold {}",
                    self.store.type_name(element),
                    self.store.describe(Val::def(def))
                );
                let error =
                    self.store.blame(crate::Error::new(message), self.store[def].history, None);
                return Err(
                    error.with_label(self.store.sources.locate(pos), "the set is declared here")
                );
            }
            members.push(Val::def(def));
        }
        let list = self.store.list(element, &members);
        self.define_global(name, list, pos)
    }

    fn deftype(&mut self, _: Pos) -> Result<()> {
        let pos = self.pos;
        let name = self.name("a name for the type")?;
        self.store.hide_prelude_class(name);
        if self.type_aliases.contains_key(&name) || self.store.class_ids.contains_key(&name) {
            return Err(
                self.error(pos, format!("a type named `{}` already exists", self.text(name)))
            );
        }
        self.expect(Token::Equals)?;
        let pos = self.pos;
        let ty = self.ty()?;
        if self.store.types.classes(ty).is_some() {
            return Err(self.error(pos, "`deftype` cannot give another name to a class"));
        }
        self.type_aliases.insert(name, ty);
        self.expect(Token::Semicolon)
    }

    /// After the keyword.
    pub(super) fn defvar(&mut self) -> Result<()> {
        let pos = self.pos;
        let name = self.name("a variable name")?;
        self.expect(Token::Equals)?;
        let value = self.value(None)?;
        self.define_variable(name, value, pos)?;
        self.expect(Token::Semicolon)
    }

    /// An `assert` or a `dump`, from its keyword.
    pub(super) fn check(&mut self) -> Result<Check> {
        let (keyword, mut pos, mut condition) = (self.token, self.pos, None);
        self.advance()?;
        if keyword == Token::Assert {
            pos = self.pos;
            condition = Some(self.value(None)?);
            self.expect(Token::Comma)?;
        }
        let mut message = self.value(None)?;
        if keyword == Token::Dump && message.as_def().is_some() {
            message = self.store.apply(Op::Repr, Type::STRING, &[message])?;
        }
        self.expect(Token::Semicolon)?;
        Ok(Check { pos, condition, message })
    }

    fn loop_body(&mut self, pos: Pos, iterator: Option<Symbol>, list: Val) -> Result<()> {
        self.loops.push(Vec::new());
        self.scoped(|parser| {
            if parser.token == Token::OpenBrace { parser.block() } else { parser.statement() }
        })?;
        let body = self.loops.pop().unwrap_or_default();
        self.add(Entry::Loop(Loop { pos, iterator, list, body }))
    }

    fn foreach(&mut self, _: Pos) -> Result<()> {
        let pos = self.pos;
        let iterator = self.name("a name for the iterator")?;
        self.expect(Token::Equals)?;
        let list = self.iterated_list()?;
        self.expect(Token::In)?;
        let ty = self.store.types.element(self.store.type_of(list)).unwrap_or(Type::INT);
        self.scoped(|parser| {
            parser.define_iterator(iterator, ty);
            parser.loop_body(pos, Some(iterator), list)
        })
    }

    fn iterated_list(&mut self) -> Result<Val> {
        let (pos, mut ints) = (self.pos, Vec::new());
        if self.eat(Token::OpenBrace)? {
            ints = self.ranges(Token::CloseBrace)?;
        } else {
            let value = self.value(None)?;
            if self.store.types.element(self.store.type_of(value)).is_some() {
                return Ok(value);
            }
            self.range_from(value, pos, &mut ints)?;
        }
        let items: Vec<_> = ints.into_iter().map(|int| self.store.values.int(int)).collect();
        Ok(self.store.list(Type::INT, &items))
    }

    fn conditional(&mut self, pos: Pos) -> Result<()> {
        let test = self.value(None)?;
        self.expect(Token::Then)?;
        let (once, never) =
            (self.store.list(Type::BIT, &[Val::bit(true)]), self.store.list(Type::BIT, &[]));
        let ty = self.store.type_of(once);
        let then = self.store.apply(Op::If, ty, &[test, once, never])?;
        self.loop_body(pos, None, then)?;
        if self.eat(Token::Else)? {
            let otherwise = self.store.apply(Op::If, ty, &[test, never, once])?;
            self.loop_body(pos, None, otherwise)?;
        }
        Ok(())
    }

    fn let_in(&mut self, _: Pos) -> Result<()> {
        let outer = self.overrides.len();
        loop {
            let pos = self.pos;
            let name = self.name("a field name")?;
            let bits =
                if self.eat(Token::Less)? { self.bit_ranges(Token::Greater)? } else { Vec::new() };
            self.expect(Token::Equals)?;
            let value = self.value(None)?;
            self.overrides.push(Override { name, bits, value, pos });
            if !self.eat(Token::Comma)? {
                break;
            }
        }
        self.close(Token::In)?;
        if self.token == Token::OpenBrace {
            self.scoped(Self::block)?
        } else {
            self.statement()?
        }
        self.overrides.truncate(outer);
        Ok(())
    }
}
