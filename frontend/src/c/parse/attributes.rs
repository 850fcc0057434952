//! `__attribute__((…))`, `[[…]]` and `_Alignas`. Those that only give hints are skipped.

use tdcc_ir::{Hook, Inlining};

use super::{Parser, scope::Binding};
use crate::c::{
    error::{Fault, Result, fail},
    globals::{GlobalId, Properties},
    lex::{Pos, Tok, directive},
    types::{Kind, Ty},
};

/// What `aligned` without a number means.
const BIGGEST_ALIGNMENT: u32 = 16;
const MAX_ALIGNMENT: i128 = 1 << 28;

/// A machine mode, which replaces the size of a type.
#[derive(Clone, Copy)]
enum Mode {
    Int(u64),
    Type(Ty),
}

/// What the attributes of one declaration say.
#[derive(Clone, Default)]
pub struct Attributes {
    pub properties: Properties,
    pub packed: bool,
    pub transparent_union: bool,
    pub cleanup: Option<GlobalId>,
    mode: Option<Mode>,
    vector_size: Option<u32>,
}

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn at_attribute(&mut self) -> bool {
        self.at(Tok::Attribute) || (self.at(Tok::LBracket) && self.peek().kind == Tok::LBracket)
    }

    /// Reads all attributes that stand here.
    #[inline]
    pub(super) fn attributes(&mut self, into: &mut Attributes) -> Result<()> {
        while self.at_attribute() {
            self.attribute_list(into)?;
        }
        Ok(())
    }

    /// Reads attributes where none has a meaning.
    pub(super) fn skip_attributes(&mut self) -> Result<()> {
        if self.at_attribute() { self.attributes(&mut Attributes::default()) } else { Ok(()) }
    }

    fn attribute_list(&mut self, into: &mut Attributes) -> Result<()> {
        let (open, close) = match self.eat(Tok::Attribute) {
            true => (Tok::LParen, Tok::RParen),
            false => (Tok::LBracket, Tok::RBracket),
        };
        self.expect(open)?;
        self.expect(open)?;
        loop {
            if self.token.kind.is_word() {
                self.attribute(into)?;
            }
            if !self.eat(Tok::Comma) {
                self.expect(close)?;
                return self.expect(close);
            }
        }
    }

    /// Reads a word of an attribute, without the underscores that may surround it.
    fn attribute_word(&mut self) -> Result<&'a [u8]> {
        if !self.token.kind.is_word() {
            return Err(self.expected("a name"));
        }
        let token = self.advance();
        let word = self.lexer.spelling(token);
        Ok(word.strip_prefix(b"__").and_then(|word| word.strip_suffix(b"__")).unwrap_or(word))
    }

    fn attribute(&mut self, into: &mut Attributes) -> Result<()> {
        let at = self.token.start;
        let mut word = self.attribute_word()?;
        if self.eat(Tok::Colon) {
            self.expect(Tok::Colon)?;
            word = self.attribute_word()?;
        }
        let has_arguments = self.at(Tok::LParen) && self.peek().kind != Tok::RParen;
        let properties = &mut into.properties;
        match word {
            b"packed" => into.packed = true,
            b"transparent_union" => into.transparent_union = true,
            b"weak" => properties.weak = true,
            b"used" | b"retain" => properties.used = true,
            b"unused" | b"maybe_unused" => properties.unused = true,
            b"noreturn" => properties.no_return = true,
            b"cold" => properties.cold = true,
            b"returns_twice" => properties.returns_twice = true,
            b"gnu_inline" => properties.gnu_inline = true,
            b"always_inline" => properties.inlining = Inlining::Always,
            b"noinline" | b"noipa" => properties.inlining = Inlining::Never,
            b"common" | b"nocommon" => properties.common = Some(word == b"common"),
            b"constructor" => properties.constructor = Some(self.priority(has_arguments)?),
            b"destructor" => properties.destructor = Some(self.priority(has_arguments)?),
            b"section" => properties.section = Some(self.parenthesized(Self::symbol_name)?),
            b"alias" => properties.alias = Some(self.parenthesized(Self::symbol_name)?),
            b"weakref" => {
                properties.weak_reference = true;
                if has_arguments {
                    properties.alias = Some(self.parenthesized(Self::symbol_name)?);
                }
            }
            b"visibility" => {
                let name = self.parenthesized(Self::symbol_name)?;
                let unknown = || Fault::new(at, format!("`{name}` is no visibility"));
                properties.visibility = Some(directive::visibility(&name).ok_or_else(unknown)?);
            }
            b"aligned" if has_arguments => {
                properties.align = properties.align.max(self.parenthesized(Self::alignment)?);
            }
            b"aligned" => properties.align = properties.align.max(BIGGEST_ALIGNMENT),
            b"mode" => into.mode = Some(self.parenthesized(Self::mode)?),
            b"vector_size" => into.vector_size = Some(self.parenthesized(Self::alignment)?),
            b"cleanup" => into.cleanup = Some(self.parenthesized(Self::cleanup_function)?),
            b"ifunc"
            | b"symver"
            | b"naked"
            | b"interrupt"
            | b"ms_abi"
            | b"ms_struct"
            | b"scalar_storage_order"
            | b"no_caller_saved_registers" => {
                let name = word.escape_ascii();
                return Err(Fault::unsupported(at, &format!("the attribute `{name}`")));
            }
            _ => {}
        }
        if self.eat(Tok::LParen) {
            self.skip_argument()?;
            while self.eat(Tok::Comma) {
                self.skip_argument()?;
            }
            self.expect(Tok::RParen)?;
        }
        Ok(())
    }

    fn priority(&mut self, is_given: bool) -> Result<u16> {
        if !is_given {
            return Ok(Hook::DEFAULT_PRIORITY);
        }
        let at = self.token.start;
        let priority = self.parenthesized(|parser| parser.constant("a priority"))?;
        u16::try_from(priority).or_else(|_| fail(at, "a priority must be from 0 to 65535"))
    }

    /// Reads a string that names a symbol or a section.
    pub(super) fn symbol_name(&mut self) -> Result<String> {
        let at = self.token.start;
        match String::from_utf8(self.strings()?.0) {
            Ok(name) if !name.is_empty() && !name.contains(char::is_control) => Ok(name),
            _ => fail(at, "this is not a valid name"),
        }
    }

    /// Reads the operand of `_Alignas` or `aligned`. Zero asks for nothing.
    pub(super) fn alignment(&mut self) -> Result<u32> {
        let at = self.token.start;
        if self.starts_type(self.token) {
            let ty = self.type_name()?;
            return Ok(self.sema.types.align(ty));
        }
        match self.constant("an alignment")? {
            bytes @ 0..=MAX_ALIGNMENT if bytes.count_ones() <= 1 => Ok(bytes as u32),
            _ => fail(at, "this must be a power of two, up to 2^28"),
        }
    }

    fn mode(&mut self) -> Result<Mode> {
        let at = self.token.start;
        let word = self.attribute_word()?;
        let size = match word {
            b"QI" | b"byte" => return Ok(Mode::Int(1)),
            b"HI" => return Ok(Mode::Int(2)),
            b"SI" => return Ok(Mode::Int(4)),
            b"DI" | b"word" | b"pointer" | b"unwind_word" => return Ok(Mode::Int(8)),
            b"TI" => return Ok(Mode::Int(16)),
            b"SF" => return Ok(Mode::Type(Ty::FLOAT)),
            b"DF" => return Ok(Mode::Type(Ty::DOUBLE)),
            b"XF" => return Ok(Mode::Type(Ty::LONG_DOUBLE)),
            b"SC" => 8,
            b"TF" | b"DC" => 16,
            b"TC" | b"XC" => 32,
            _ => {
                return Err(Fault::unsupported(at, &format!("the mode `{}`", word.escape_ascii())));
            }
        };
        let spelling = format!("__attribute__((mode({})))", word.escape_ascii());
        let align = if word.ends_with(b"C") { size / 2 } else { size };
        Ok(Mode::Type(self.sema.types.unsupported(spelling, size.into(), align)))
    }

    fn cleanup_function(&mut self) -> Result<GlobalId> {
        let (name, at) = self.identifier()?;
        match self.scopes.ordinary.get(name) {
            Some(Binding::Global(id)) if self.sema.types.is_function(self.sema.globals[id].ty) => {
                Ok(id)
            }
            _ => Err(self.undeclared("function", name, at)),
        }
    }

    /// Applies the attributes that replace the type that the specifiers gave.
    #[inline]
    pub(super) fn resized(&mut self, ty: Ty, attributes: &Attributes, at: Pos) -> Result<Ty> {
        let types = &mut self.sema.types;
        let resized = match (attributes.vector_size, attributes.mode, types.kind(ty)) {
            (None, None, _) => return Ok(ty),
            (Some(size), ..) => {
                let spelling = format!("{} __attribute__((vector_size({size})))", types.spell(ty));
                types.unsupported(spelling, size.into(), size.max(1))
            }
            (_, Some(Mode::Int(bytes)), Kind::Int { signed }) => {
                Ty::int(bytes, signed).unwrap_or(ty)
            }
            (_, Some(Mode::Type(other)), Kind::Float(_) | Kind::Unsupported) => other,
            _ => return fail(at, "this `mode` does not suit the type"),
        };
        Ok(resized.with(ty.qualifiers()))
    }
}
