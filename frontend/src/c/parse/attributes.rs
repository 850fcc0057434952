//! `__attribute__((…))`, `[[…]]` and `_Alignas`. [`features`] lists which are hints.

use tdcc_ir::{CallDiagnostic, Hook, Inlining, StackProtector};

use super::{Parser, resize::Mode, scope::Binding};
use crate::c::{
    error::{Fault, Result, fail},
    features::{self, Optimization, Treatment},
    globals::GlobalId,
    lex::{Pos, Tok},
    pragma,
    properties::Properties,
    tree::{Base, Form},
    warning::Warning,
};

/// What `aligned` without a number means.
const BIGGEST_ALIGNMENT: u32 = 16;

const MAX_ALIGNMENT: i128 = 1 << 28;

/// What the attributes of one declaration say.
#[derive(Clone, Default)]
pub struct Attributes {
    pub properties: Properties,
    pub packed: bool,
    pub transparent_union: bool,
    pub ms_abi: bool,
    must_tail: bool,
    pub cleanup: Option<GlobalId>,
    /// What `_Alignas` asks for. The properties count it too.
    pub alignas: u32,
    /// An alignment that `vector_size` came after, and so took from the type again.
    pub replaced_align: u32,
    pub mode: Option<Mode>,
    pub vector_size: Option<u32>,
}

/// A word of an attribute, kept without allocating.
type Word = smallvec::SmallVec<[u8; 32]>;

impl Parser<'_> {
    #[inline]
    pub(super) fn at_attribute(&mut self) -> bool {
        self.at(Tok::Attribute) || (self.at(Tok::LBracket) && self.peek().kind == Tok::LBracket)
    }

    /// Reads all attributes that stand here.
    #[inline]
    pub(super) fn attributes(&mut self, into: &mut Attributes) -> Result<()> {
        while self.at_attribute() {
            self.attribute_list(into)?;
            if into.must_tail && !self.at_attribute() {
                if !self.at(Tok::Return) {
                    return Err(self.expected("`return` after `musttail`"));
                }
                self.function.must_tail = true;
            }
        }
        Ok(())
    }

    /// Reads attributes where none has a meaning but that of a `return` after them.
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
        let earlier_align = into.properties.align;
        loop {
            if self.token.kind.is_word() {
                let was_vector = into.vector_size.is_some();
                self.attribute(into, open == Tok::LBracket)?;
                if !was_vector
                    && into.vector_size.is_some()
                    && into.properties.align != earlier_align
                {
                    into.replaced_align = into.properties.align;
                }
            }
            if !self.eat(Tok::Comma) {
                self.expect(close)?;
                return self.expect(close);
            }
        }
    }

    /// Reads a word of an attribute, without the underscores that may surround it.
    pub(super) fn attribute_word(&mut self) -> Result<Word> {
        if !self.token.kind.is_word() {
            return Err(self.expected("a name"));
        }
        let token = self.advance();
        Ok(Word::from_slice(features::bare(self.text(token.name)).as_bytes()))
    }

    pub(super) fn attribute(
        &mut self,
        into: &mut Attributes,
        mut may_be_foreign: bool,
    ) -> Result<()> {
        let at = self.token.start;
        let mut word = self.attribute_word()?;
        let mut is_standard = may_be_foreign;
        if self.eat(Tok::Colon) {
            is_standard = false;
            self.expect(Tok::Colon)?;
            let scope = std::mem::replace(&mut word, self.attribute_word()?);
            may_be_foreign =
                !matches!((&scope[..], &word[..]), (b"gnu", _) | (b"clang", b"musttail"));
        }
        let word = &word[..];
        let has_arguments = self.at(Tok::LParen) && self.peek().kind != Tok::RParen;
        let properties = &mut into.properties;
        // In `[[…]]`, only `gnu::` gives gcc's meaning to a name.
        let is_foreign = may_be_foreign
            && !(is_standard
                && features::c_attribute_date(None, &String::from_utf8_lossy(word)) != 0);
        match word {
            _ if is_foreign => {
                let message = format!(
                    "the attribute `{}` is skipped: it is not standard, and has no `gnu::`",
                    word.escape_ascii()
                );
                self.sema.warn(Warning::ForeignAttribute, at, message)?;
            }
            b"packed" => into.packed = true,
            b"transparent_union" => into.transparent_union = true,
            b"musttail" if self.function.id.is_some() => into.must_tail = true,
            b"ms_abi" => into.ms_abi = true,
            b"weak" => properties.weak = true,
            b"used" => properties.used = true,
            b"retain" => properties.retain = true,
            b"unused" | b"maybe_unused" => properties.unused = true,
            b"noreturn" | b"_Noreturn" => properties.no_return = true,
            b"cold" => properties.cold = true,
            b"returns_twice" => properties.returns_twice = true,
            b"gnu_inline" => properties.gnu_inline = true,
            b"always_inline" => properties.inlining = Inlining::Always,
            b"noinline" | b"noipa" => properties.inlining = Inlining::Never,
            b"common" | b"nocommon" => properties.common = Some(word == b"common"),
            b"constructor" => properties.constructor = Some(self.priority(has_arguments)?),
            b"destructor" => properties.destructor = Some(self.priority(has_arguments)?),
            b"section" => {
                properties.texts_mut().section = Some(self.parenthesized(Self::symbol_name)?)
            }
            b"alias" => properties.texts_mut().alias = Some(self.parenthesized(Self::symbol_name)?),
            b"ifunc" => {
                properties.texts_mut().alias = Some(self.parenthesized(Self::symbol_name)?);
                properties.is_resolved = true;
            }
            b"symver" => properties.texts_mut().versions.push(self.parenthesized(Self::version)?),
            b"nothrow" => properties.nothrow = true,
            b"naked" => (properties.naked, properties.inlining) = (true, Inlining::Never),
            b"nocf_check" => properties.no_cf_check = true,
            b"force_align_arg_pointer" => properties.realigns_stack = true,
            b"no_stack_protector" => properties.stack_protector = Some(StackProtector::Never),
            b"stack_protect" => properties.stack_protector = Some(StackProtector::Always),
            b"weakref" => {
                properties.weak_reference = true;
                if has_arguments {
                    properties.texts_mut().alias = Some(self.parenthesized(Self::symbol_name)?);
                }
            }
            b"visibility" => {
                let name = self.parenthesized(Self::symbol_name)?;
                properties.visibility = Some(pragma::visibility(&name, at)?);
            }
            b"aligned" if has_arguments => {
                properties.align = properties.align.max(self.parenthesized(Self::alignment)?);
            }
            b"aligned" => properties.align = properties.align.max(BIGGEST_ALIGNMENT),
            b"mode" => into.mode = Some(self.parenthesized(Self::mode)?),
            b"vector_size" => into.vector_size = Some(self.parenthesized(Self::alignment)?),
            b"cleanup" => into.cleanup = Some(self.parenthesized(Self::cleanup_function)?),
            b"noinit" | b"persistent" => {
                properties.texts_mut().section = Some(format!(".{}", word.escape_ascii()))
            }
            b"error" | b"warning" => {
                let message = self.parenthesized(Self::message)?;
                properties.texts_mut().call_diagnostic =
                    Some(CallDiagnostic { is_error: word == b"error", message });
            }
            b"unavailable" if has_arguments => {
                properties.texts_mut().unavailable = Some(self.parenthesized(Self::message)?)
            }
            b"unavailable" => properties.texts_mut().unavailable = Some(String::new()),
            b"alloc_size" => {
                properties.alloc_size = Some(self.parenthesized(Self::size_arguments)?)
            }
            b"copy" => self.parenthesized(|parser| parser.copy_attributes(into))?,
            b"target" => {
                for option in self.options()? {
                    features::check_target(&option, at)?;
                    match features::NO_VECTOR_REGISTERS.contains(&option.trim()) {
                        true => properties.no_vector_registers = true,
                        false => properties.texts_mut().target.push(option),
                    }
                }
            }
            b"optimize" => {
                for option in self.options()? {
                    match features::optimization(&option, at)? {
                        Optimization::StrictFloats => properties.strict_floats = true,
                        Optimization::NoStackProtector => {
                            properties.stack_protector = Some(StackProtector::Never)
                        }
                        Optimization::Hint => {}
                    }
                }
            }
            _ => self.check_hint(&String::from_utf8_lossy(word), at)?,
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

    /// Refuses an attribute that the parser does not act on, unless it is a hint.
    fn check_hint(&mut self, name: &str, at: Pos) -> Result<()> {
        match features::treatment(name) {
            Some(Treatment::Hint) => Ok(()),
            Some(_) if self.at(Tok::LParen) && self.names_the_default(name) => Ok(()),
            Some(_) => Err(Fault::unsupported(at, &format!("the attribute `{name}`"))),
            None => {
                let message = format!("tdcc does not know what the attribute `{name}` does");
                self.sema.warn(Warning::UnknownAttribute, at, message).map_err(|fault| {
                    let known = features::attributes().map(|it| it.0);
                    fault.suggest(name, known).note("`-Wno-attributes` skips it")
                })
            }
        }
    }

    /// Whether an attribute's argument, after the `(` here, asks for what happens without it.
    fn names_the_default(&mut self, name: &str) -> bool {
        let argument = self.peek();
        matches!(
            (name, self.tokens.spelling(argument)),
            ("patchable_function_entry", b"0")
                | ("function_return" | "indirect_branch", b"\"keep\"")
                | ("zero_call_used_regs", b"\"skip\"")
                | ("scalar_storage_order", b"\"little-endian\"")
                | ("strub", b"\"disabled\"")
        )
    }

    fn version(&mut self) -> Result<String> {
        let (at, name) = (self.token.start, self.symbol_name()?);
        match name.contains('@') && name.chars().all(|c| c.is_alphanumeric() || "_.$@".contains(c))
        {
            true => Ok(name),
            false => fail(at, "a symbol's version is written `name@VERSION` or `name@@VERSION`"),
        }
    }

    fn message(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.strings()?.0).into_owned())
    }

    /// Reads the options of `target` or `optimize`, with their parentheses. A level is no option.
    fn options(&mut self) -> Result<Vec<String>> {
        self.parenthesized(|parser| {
            let mut options = Vec::new();
            loop {
                if parser.at(Tok::String) {
                    options.extend(parser.message()?.split(',').map(String::from));
                } else {
                    parser.constant("a level")?;
                }
                if !parser.eat(Tok::Comma) {
                    return Ok(options);
                }
            }
        })
    }

    fn size_arguments(&mut self) -> Result<(u8, Option<u8>)> {
        let index = |parser: &mut Self| {
            let (at, number) = (parser.token.start, parser.constant("an argument's number")?);
            u8::try_from(number - 1).or_else(|_| fail(at, "there is no such argument"))
        };
        Ok((index(self)?, if self.eat(Tok::Comma) { Some(index(self)?) } else { None }))
    }

    /// Reads the operand of `copy`, and adds the attributes of its variable and of its type.
    fn copy_attributes(&mut self, into: &mut Attributes) -> Result<()> {
        let source = self.assignment()?;
        let sema = &self.sema;
        match sema.form(source) {
            Form::Object(Base::Global(id), 0) | Form::Address(Base::Global(id), 0) => {
                into.properties.merge(sema.globals[id].properties.copied());
            }
            Form::Object(Base::Local(id), 0) => {
                into.properties.align = into.properties.align.max(sema.body.locals[id].align);
            }
            _ => {}
        }
        let ty = sema.types.pointee(sema.ty(source)).unwrap_or(sema.ty(source));
        let layout = sema.types.asked_layout(ty);
        into.packed |= layout.packed;
        into.properties.align = into.properties.align.max(layout.align);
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
            let ty = self.unevaluated_type()?;
            return Ok(self.sema.types.align(ty));
        }
        match self.constant("an alignment")? {
            bytes @ 0..=MAX_ALIGNMENT if bytes.count_ones() <= 1 => Ok(bytes as u32),
            _ => fail(at, "this must be a power of two, up to 2^28"),
        }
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
}
