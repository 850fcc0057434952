//! Tags, and `struct` and `union` specifiers.

use super::{Parser, attributes::Attributes, declarator::Naming, specifiers::Specifiers};
use crate::c::{
    error::{Fault, Result, fail},
    lex::{Name, Pos, Tok, Token},
    types::{Kind, Layout, Length, Member, Ty},
};

/// How many definitions of one tag a new one is compared with.
const MAX_COMPARED_DEFINITIONS: usize = 16;

impl Parser<'_> {
    /// Reads the keyword, and the tag if there is one.
    pub(super) fn tag(&mut self, attributes: &mut Attributes) -> Result<Option<(Name, Pos)>> {
        self.advance();
        self.attributes(attributes)?;
        Ok(if self.at(Tok::LBrace) || self.at(Tok::Colon) {
            None
        } else {
            Some(self.identifier()?)
        })
    }

    /// The type that a keyword and a tag declare or refer to. If they define it again in its
    /// scope, as C23 allows, that is a new type, and the earlier one is given too.
    pub(super) fn tagged_type(
        &mut self,
        Token { kind: keyword, start, .. }: Token,
        tag: Option<(Name, Pos)>,
        is_fixed: bool,
    ) -> Result<(Ty, Option<Ty>)> {
        let is_definition = self.at(Tok::LBrace);
        // `struct s;` hides an outer tag only if that is the whole declaration.
        let is_alone = self.at(Tok::Semicolon) && start == self.declaration_start;
        let known = tag.and_then(|(name, _)| match is_definition || is_alone {
            true => self.scopes.tags.get_innermost(name),
            false => self.scopes.tags.get(name),
        });
        if let (Some(ty), Some((name, at))) = (known, tag) {
            if self.sema.types.tag_keyword(ty) != keyword.text() {
                let (name, other) = (self.text(name), self.sema.spell_type(ty));
                return fail(at, format!("the tag `{name}` already stands for {other}"));
            }
            if !is_definition || !self.sema.types.is_complete(ty) {
                return Ok((ty, None));
            } else if !self.is_c23() && !is_fixed {
                self.check_first_definition(ty, at)?;
            }
        }
        let name = tag.map_or("<anonymous>", |(name, _)| self.text(name));
        let spelling = [keyword.text(), name].join(" ");
        let ty = match keyword {
            Tok::Enum => self.sema.types.declare_enum(spelling),
            _ => self.sema.types.declare_record(keyword == Tok::Union, spelling),
        };
        if let (Some((name, _)), None) = (tag, known) {
            self.scopes.tags.set(name, ty);
        }
        Ok((ty, known))
    }

    /// The type that a definition stands for, which may be that of an equal one before it.
    pub(super) fn unified(
        &mut self,
        ty: Ty,
        tag: Option<(Name, Pos)>,
        earlier: Option<Ty>,
    ) -> Result<Ty> {
        match (tag, earlier) {
            (Some((_, at)), Some(earlier)) if !self.sema.types.unify(ty, earlier) => {
                self.check_first_definition(earlier, at)?;
            }
            (Some((name, _)), None) if self.is_c23() && self.sema.types.record(ty).is_some() => {
                let others = self.definitions.entry(name).or_default();
                let mut latest = others.iter().rev().take(MAX_COMPARED_DEFINITIONS);
                if !latest.any(|&other| self.sema.types.unify(ty, other)) {
                    others.push(ty);
                }
            }
            _ => {}
        }
        Ok(self.sema.types.unqualified(ty))
    }

    pub(super) fn check_first_definition(&self, ty: Ty, at: Pos) -> Result<()> {
        match self.sema.types.is_complete(ty) {
            true => fail(at, format!("{} is already defined", self.sema.spell_type(ty))),
            false => Ok(()),
        }
    }

    /// Reads a `struct` or `union` specifier.
    pub(super) fn record(&mut self, specifiers: &mut Specifiers) -> Result<Ty> {
        let (at, mut attributes) = (self.token.start, Attributes::default());
        let (keyword, tag) = (self.token, self.tag(&mut attributes)?);
        let (ty, earlier) = self.tagged_type(keyword, tag, false)?;
        if !self.eat(Tok::LBrace) {
            return Ok(ty);
        }
        specifiers.is_anonymous_record = tag.is_none();
        let mut members = Vec::new();
        while !self.at(Tok::RBrace) {
            self.member_declaration(&mut members)?;
        }
        let max_align = self.tokens.pragmas.pack.or(self.sema.options.pack_struct);
        self.advance();
        self.attributes(&mut attributes)?;
        self.check_first_definition(ty, at)?;

        let types = &mut self.sema.types;
        let Kind::Record(id) = types.kind(ty) else { unreachable!("the keyword was checked") };
        let is_union = types.records[id].is_union;
        let flexible = members.iter().position(|member| !types.is_complete(member.ty));
        if let Some(index) = flexible.filter(|&index| !is_union && index + 1 < members.len()) {
            return fail(
                members[index].at,
                "an array without a length must be the last member of a `struct`",
            );
        }
        let layout =
            Layout { packed: attributes.packed, align: attributes.properties.align, max_align };
        types.define_record(ty, &members, layout, &self.tokens.names)?;
        types.records[id].is_transparent = is_union && attributes.transparent_union;
        self.check_depth(ty, at)?;
        self.unified(ty, tag, earlier)
    }

    fn member_declaration(&mut self, members: &mut Vec<Member>) -> Result<()> {
        while self.eat(Tok::Extension) {}
        match self.token.kind {
            Tok::Semicolon => return self.expect(Tok::Semicolon),
            Tok::StaticAssert => return self.static_assertion(),
            _ => {}
        }
        let specifiers = self.type_specifiers("a member")?;
        if self.eat(Tok::Semicolon) {
            let types = &self.sema.types;
            let is_record =
                types.record(specifiers.ty).is_some() && types.is_complete(specifiers.ty);
            if specifiers.is_anonymous_record || (is_record && self.sema.options.ms_extensions) {
                let Specifiers { ty, at, attributes, .. } = specifiers;
                // gcc gives attributes to declarators, and this has none.
                let (packed, align) = (false, attributes.alignas);
                members.push(Member { name: None, ty, width: None, packed, align, at });
            }
            return Ok(());
        }
        loop {
            members.push(self.member(&specifiers)?);
            if !self.eat(Tok::Comma) {
                return if self.at(Tok::RBrace) { Ok(()) } else { self.expect(Tok::Semicolon) };
            }
        }
    }

    fn member(&mut self, specifiers: &Specifiers) -> Result<Member> {
        let naming = if self.at(Tok::Colon) { Naming::Forbidden } else { Naming::Required };
        let mut declarator = self.declarator(specifiers, naming)?;
        let (name, mut ty, at) = (declarator.name, declarator.ty, declarator.at);
        let width = if self.eat(Tok::Colon) { Some(self.bit_width(name, ty, at)?) } else { None };
        if self.at_attribute() {
            self.attributes(&mut declarator.attributes)?;
            ty = self.resized(ty, &declarator.attributes, at)?;
        }
        if width.is_some_and(|width| {
            !self.sema.types.is_int(ty) || u32::from(width) > self.sema.types.width(ty)
        }) {
            return fail(at, "these attributes do not suit this bit-field");
        }
        let types = &self.sema.types;
        match types.kind(ty) {
            _ if types.is_variably_modified(ty) => {
                return Err(Fault::unsupported(at, "members of variable size"));
            }
            Kind::Function(_) => return fail(at, "a member cannot be a function"),
            Kind::Array(_, Length::Unknown) => {}
            _ if !types.is_complete(ty) => return Err(self.sema.incomplete(at, ty)),
            _ => {}
        }
        let Attributes { packed, properties, .. } = declarator.attributes;
        Ok(Member { name, ty, width, packed, align: properties.align, at })
    }

    fn bit_width(&mut self, name: Option<Name>, ty: Ty, at: Pos) -> Result<u8> {
        let width = self.constant("the width of a bit-field")?;
        if !self.sema.types.is_int(ty) {
            return fail(at, "a bit-field must have an integer type");
        }
        let least = i128::from(name.is_some());
        let most = if ty.bare() == Ty::BOOL { 1 } else { self.sema.types.width(ty).into() };
        if !(least..=most).contains(&width) {
            return fail(
                at,
                format!("this bit-field's width must be from {least} to {most}, not {width}"),
            );
        }
        Ok(width as u8)
    }
}
