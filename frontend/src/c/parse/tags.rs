//! `struct`, `union` and `enum` specifiers.

use super::{
    Parser, attributes::Attributes, declarator::Naming, scope::Binding, specifiers::Specifiers,
};
use crate::c::{
    error::{Fault, Result, fail},
    lex::{Name, Pos, Tok},
    tree::Integer,
    types::{Kind, Layout, Length, Member, Ty},
};

impl Parser<'_> {
    /// Reads the keyword and the tag. Gives the type that they declare or refer to, and whether
    /// there is a tag.
    fn tagged_type(&mut self, attributes: &mut Attributes) -> Result<(Ty, bool)> {
        let keyword = self.advance().kind;
        self.attributes(attributes)?;
        let tag = if self.at(Tok::LBrace) { None } else { Some(self.identifier()?) };
        let is_definition = self.at(Tok::LBrace);
        let known = tag.and_then(|(name, _)| match is_definition || self.at(Tok::Semicolon) {
            true => self.scopes.tags.get_innermost(name),
            false => self.scopes.tags.get(name),
        });
        if let (Some(ty), Some((name, at))) = (known, tag) {
            if self.sema.types.tag_keyword(ty) != keyword.text() {
                let (name, other) = (self.text(name), self.sema.spell_type(ty));
                return fail(at, format!("the tag `{name}` already stands for {other}"));
            }
            if is_definition {
                self.check_first_definition(ty, at)?;
            }
            return Ok((ty, true));
        }
        let name = tag.map_or("<anonymous>", |(name, _)| self.text(name));
        let spelling = [keyword.text(), name].join(" ");
        let ty = match keyword {
            Tok::Enum => self.sema.types.declare_enum(spelling),
            _ => self.sema.types.declare_record(keyword == Tok::Union, spelling),
        };
        if let Some((name, _)) = tag {
            self.scopes.tags.set(name, ty);
        }
        Ok((ty, tag.is_some()))
    }

    fn check_first_definition(&self, ty: Ty, at: Pos) -> Result<()> {
        match self.sema.types.is_complete(ty) {
            true => fail(at, format!("{} is already defined", self.sema.spell_type(ty))),
            false => Ok(()),
        }
    }

    /// Reads a `struct` or `union` specifier.
    pub(super) fn record(&mut self, specifiers: &mut Specifiers) -> Result<Ty> {
        let (at, mut attributes) = (self.token.start, Attributes::default());
        let (ty, has_tag) = self.tagged_type(&mut attributes)?;
        if !self.eat(Tok::LBrace) {
            return Ok(ty);
        }
        specifiers.is_anonymous_record = !has_tag;
        let mut members = Vec::new();
        while !self.at(Tok::RBrace) {
            self.member_declaration(&mut members)?;
        }
        let max_align = self.lexer.pragmas.pack.or(self.sema.options.pack_struct);
        self.advance();
        self.attributes(&mut attributes)?;
        self.check_first_definition(ty, at)?;

        let types = &mut self.sema.types;
        let Kind::Record(id) = types.kind(ty) else { unreachable!("the keyword was checked") };
        let is_union = types.records[id].is_union;
        let flexible = members.iter().position(|member| !types.is_complete(member.ty));
        if let Some(index) =
            flexible.filter(|&index| is_union || index == 0 || index + 1 < members.len())
        {
            let rule =
                "an array without a length must be the last of several members of a `struct`";
            return fail(members[index].at, rule);
        }
        let layout =
            Layout { packed: attributes.packed, align: attributes.properties.align, max_align };
        types.define_record(ty, &members, layout, &self.lexer.names)?;
        types.records[id].is_transparent = is_union && attributes.transparent_union;
        self.check_depth(ty, at)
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
                let (packed, align) = (attributes.packed, attributes.properties.align);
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
        let (name, ty, at) = (declarator.name, declarator.ty, declarator.at);
        let width = if self.eat(Tok::Colon) { Some(self.bit_width(name, ty, at)?) } else { None };
        self.attributes(&mut declarator.attributes)?;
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
        let most = if ty.bare() == Ty::BOOL { 1 } else { 8 * i128::from(self.sema.types.size(ty)) };
        if !(least..=most).contains(&width) {
            return fail(
                at,
                format!("this bit-field's width must be from {least} to {most}, not {width}"),
            );
        }
        Ok(width as u8)
    }

    /// Reads an `enum` specifier.
    pub(super) fn enumeration(&mut self) -> Result<Ty> {
        let (start, mut attributes) = (self.token.start, Attributes::default());
        let (ty, _) = self.tagged_type(&mut attributes)?;
        if !self.eat(Tok::LBrace) {
            return Ok(ty);
        }
        let (mut next, mut least, mut most) = (0i128, 0, 0);
        let mut wide = Vec::new();
        loop {
            let (name, at) = self.identifier()?;
            self.skip_attributes()?;
            let value =
                if self.eat(Tok::Assign) { self.constant("an enumerator's value")? } else { next };
            let Some(own_type) = self.smallest_type(value, value, &[4, 8], true) else {
                return fail(at, "this enumerator does not fit in 64 bits");
            };
            self.bind(name, Binding::Constant(Integer::new(value), own_type), at)?;
            if own_type != Ty::INT {
                wide.push((name, value));
            }
            (next, least, most) = (value + 1, least.min(value), most.max(value));
            if !self.eat(Tok::Comma) || self.at(Tok::RBrace) {
                break;
            }
        }
        self.expect(Tok::RBrace)?;
        self.attributes(&mut attributes)?;
        self.check_first_definition(ty, start)?;
        let sizes = if attributes.packed || self.sema.options.short_enums {
            &[1, 2, 4, 8][..]
        } else {
            &[4, 8]
        };
        let underlying = self.smallest_type(least, most, sizes, least < 0).unwrap_or(Ty::LONG);
        let underlying = self.resized(underlying, &attributes, start)?;
        if !self.sema.types.is_int(underlying) {
            return fail(start, "an enumeration must be an integer");
        }
        self.sema.types.define_enum(ty, underlying);
        for (name, value) in wide {
            self.scopes.ordinary.set(name, Binding::Constant(Integer::new(value), ty));
        }
        Ok(ty)
    }

    /// The first integer type that holds two values, trying signed ones only if allowed.
    fn smallest_type(&self, least: i128, most: i128, sizes: &[u64], or_signed: bool) -> Option<Ty> {
        let signs = if or_signed { &[true, false][..] } else { &[false] };
        let mut types =
            sizes.iter().flat_map(|&size| signs.iter().filter_map(move |&it| Ty::int(size, it)));
        types.find(|&ty| self.sema.wrap(least, ty) == least && self.sema.wrap(most, ty) == most)
    }
}
