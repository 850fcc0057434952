//! Tells the directives apart, and obeys the small ones.

use super::print::unquoted;
use crate::c::{
    Language,
    error::{Fault, Result},
    lex::{Lexer, Note, Tok, Token},
    warning::{MAX_WARNINGS, Severity, Warning},
};

const DIRECTIVES: &str = "define undef include include_next import embed if ifdef ifndef elif \
    elifdef elifndef else endif line error warning pragma ident sccs";

impl<'a> Lexer<'a> {
    /// Obeys the directive after a `#` that starts a line. It gives false, and stays where it is,
    /// if the line is none, as a comment in assembly is.
    #[inline(never)]
    pub fn directive(&mut self, hash: Token) -> bool {
        let start = self.cursor;
        self.in_directive = true;
        let name = self.read();
        let text = if name.kind.is_word() { self.names.text(name.name) } else { "" };
        let is_text = match self.language {
            _ if name.kind == Tok::End => false,
            Language::C => false,
            Language::Preprocessed => {
                let kept =
                    matches!(text, "pragma" | "ident" | "sccs" | "define" | "undef" | "line");
                !kept && name.kind != Tok::Number
            }
            Language::Assembly => {
                text != "__imacros" && !DIRECTIVES.split(' ').any(|it| it == text)
            }
        };
        if is_text {
            (self.cursor, self.in_directive) = (start, false);
            return false;
        }
        let was_collecting = self.expander.is_collecting;
        let outcome = self.obey(hash, name, text);
        self.report(outcome);
        self.end_directive();
        self.expander.is_collecting = was_collecting;
        true
    }

    fn obey(&mut self, hash: Token, name: Token, text: &str) -> Result<()> {
        match text {
            "define" | "undef" if self.language == Language::Preprocessed => {}
            "define" => self.define()?,
            "undef" => self.undefine()?,
            "if" | "ifdef" | "ifndef" => self.open_conditional(hash, name, &text.as_bytes()[2..]),
            "elif" | "elifdef" | "elifndef" => {
                self.continue_conditional(name, Some(&text.as_bytes()[4..]))?
            }
            "else" => self.continue_conditional(name, None)?,
            "endif" => self.close_conditional(name)?,
            "include" | "include_next" | "import" | "__imacros" => self.include(hash, text)?,
            "embed" => self.embed(hash)?,
            "line" => {
                let number = self.expanded();
                self.renumber(number)?
            }
            "error" | "warning" => {
                let tokens = self.rest_of_line();
                let words = String::from_utf8_lossy(&self.joined(&tokens)).into_owned();
                let fault = Fault::new(name.start, format!("#{text} {words}").trim_end());
                if text == "error" {
                    return Err(fault);
                }
                self.warn(Warning::Directive, fault)
            }
            "pragma" => {
                let tokens = self.rest_of_line();
                self.pragma(tokens, hash)?
            }
            "ident" | "sccs" => {
                let tokens: Vec<Token> = [name].into_iter().chain(self.rest_of_line()).collect();
                self.print_directive(&self.joined(&tokens), hash)
            }
            _ if name.kind == Tok::Number => self.renumber(name)?,
            _ if name.kind == Tok::End => {}
            _ => {
                let message = format!("{} is no directive", self.shown(name));
                return Err(Fault::new(name.start, message).suggest(text, DIRECTIVES.split(' ')));
            }
        }
        Ok(())
    }

    /// Drops what is left of the directive, up to its line break.
    pub(super) fn end_directive(&mut self) {
        if self.in_directive {
            while self.expander.has_pending() {
                self.unexpanded();
            }
            self.skip_line();
            self.in_directive = false;
        }
    }

    /// Obeys `#line`, or a marker such as `# 12 "main.c" 3`.
    fn renumber(&mut self, number: Token) -> Result<()> {
        let digits = String::from_utf8_lossy(self.spelling(number)).replace('\'', "");
        let Ok(number) = digits.parse::<u32>() else {
            return Err(self.unexpected(number, "a line number"));
        };
        let (path, mut flags) = (self.expanded(), Vec::new());
        let path = match path.kind {
            Tok::End => self.includes.current().presumed_path,
            Tok::String => {
                let rest = self.rest_of_line();
                flags.extend(rest.iter().map(|&flag| self.spelling(flag)));
                self.arena.alloc_slice_copy(&unquoted(self.spelling(path)))
            }
            _ => return Err(self.unexpected(path, "a file's name in quotes")),
        };
        self.end_directive();
        // A marker that opens preprocessed text names the main file.
        if self.language == Language::Preprocessed
            && self.cursor.pos() as usize <= self.first_line_end()
        {
            self.files = Default::default();
        }
        let frame = self.includes.current_mut();
        frame.presumed_path = path;
        frame.is_system |= flags.contains(&&b"3"[..]);
        if self.cursor.at < self.cursor.text.len() {
            self.places.renumber(self.cursor.pos() + 1, path, number);
        }
        self.cursor.line.file = self.files.index(path);
        self.print_marker(number, "");
        self.cursor.line.number = number.wrapping_sub(1);
        Ok(())
    }

    fn first_line_end(&self) -> usize {
        memchr::memchr(b'\n', self.cursor.text).unwrap_or(0)
    }

    /// The remaining tokens of a directive, as they are written.
    pub(super) fn rest_of_line(&mut self) -> Vec<Token> {
        std::iter::repeat_with(|| self.read()).take_while(|it| it.kind != Tok::End).collect()
    }

    /// The spellings of tokens, with a space wherever the source has any.
    pub(super) fn joined(&self, tokens: &[Token]) -> Vec<u8> {
        let mut text = Vec::new();
        for &token in tokens {
            text.extend((token.has(Token::SPACED) && !text.is_empty()).then_some(b' '));
            text.extend(self.spelling(token));
        }
        text
    }

    /// Reads a token that must be of this kind.
    pub(super) fn expect(&mut self, kind: Tok) -> Result<()> {
        match self.expanded() {
            token if token.kind == kind => Ok(()),
            token => Err(self.unexpected(token, &format!("`{}`", kind.text()))),
        }
    }

    #[cold]
    pub(super) fn unexpected(&self, token: Token, wanted: &str) -> Box<Fault> {
        match crate::c::lex::character(self.spelling(token)) {
            Some((stray, _)) if token.kind == Tok::Invalid && !stray.is_ascii() => {
                Fault::new(token.start, tdcc_hints::describe_stray(stray))
            }
            _ => Fault::new(token.start, format!("expected {wanted}, found {}", self.shown(token))),
        }
    }

    #[cold]
    pub(super) fn warn(&mut self, warning: Warning, fault: Box<Fault>) {
        let flags = self.options.warning_flags.iter().chain(&self.pragmas.warning_flags);
        match warning.severity(flags, self.options.standard.year) {
            Severity::Warning if self.faults.warnings.len() < MAX_WARNINGS => {
                self.notes.push(Note::Warning(fault.clone()));
                self.faults.warnings.push(*fault)
            }
            Severity::Error => self.report(Err(fault)),
            _ => {}
        }
    }
}
