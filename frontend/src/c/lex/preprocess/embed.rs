//! `#embed` and `__has_embed`. The bytes become tokens a few at a time, as they are read.

use super::{include::HeaderName, search::as_path};
use crate::c::{
    error::{Fault, Result, fail},
    features::bare,
    lex::{Lexer, Tok, Token},
};

const BYTES_AT_A_TIME: usize = 512;

/// What follows the file's name.
#[derive(Default)]
struct Parameters {
    limit: Option<usize>,
    offset: usize,
    prefix: Vec<Token>,
    suffix: Vec<Token>,
    if_empty: Vec<Token>,
    /// The first that is none of these.
    unknown: Option<Token>,
}

impl<'a> Lexer<'a> {
    pub(super) fn embed(&mut self, hash: Token) -> Result<()> {
        let name = self.header_name()?;
        let parameters = self.embed_parameters(Tok::End)?;
        if let Some(unknown) = parameters.unknown {
            return fail(unknown.start, "`#embed` has no such parameter");
        }
        self.end_directive();
        let Some((index, bytes)) = self.find_resource(&name, &parameters)? else {
            return self.missing(&name);
        };
        self.includes.list(index, self.includes.in_system_header());
        let more = Token { kind: Tok::MoreBytes, flags: 0, ..hash };
        let mut tokens = match bytes {
            [] => parameters.if_empty,
            _ => [parameters.prefix, vec![more], parameters.suffix].concat(),
        };
        if let Some(first) = tokens.first_mut() {
            first.flags |= Token::SPACING;
        }
        self.expander.embedded = bytes;
        self.expander.outermost = (hash.start, hash.line);
        self.expander.pending.extend(tokens.iter().rev());
        Ok(())
    }

    /// The value of `__has_embed`, after the file's name: 0 if it is missing, and 2 if it is empty.
    pub(super) fn has_embed(&mut self, name: &HeaderName) -> Result<u32> {
        let parameters = self.embed_parameters(Tok::RParen)?;
        Ok(match self.find_resource(name, &parameters)? {
            Some((_, bytes)) if parameters.unknown.is_none() => 1 + u32::from(bytes.is_empty()),
            _ => 0,
        })
    }

    fn embed_parameters(&mut self, end: Tok) -> Result<Parameters> {
        let mut parameters = Parameters::default();
        let mut token = self.expanded();
        while token.kind != end {
            let (scope, name, next) = self.scoped_name(token)?;
            let size = |lexer: &mut Self| {
                let value = lexer.constant_until(Tok::RParen)?;
                usize::try_from(value)
                    .map_err(|_| Fault::new(token.start, "this cannot be negative"))
            };
            match (scope.map(bare), bare(name)) {
                _ if next.kind != Tok::LParen => {
                    parameters.unknown.get_or_insert(std::mem::replace(&mut token, next));
                    continue;
                }
                (None, "limit") => parameters.limit = Some(size(self)?),
                (Some("gnu" | "clang"), "offset") => parameters.offset = size(self)?,
                (None, "prefix") => parameters.prefix = self.balanced()?,
                (None, "suffix") => parameters.suffix = self.balanced()?,
                (None, "if_empty") => parameters.if_empty = self.balanced()?,
                _ => {
                    self.balanced()?;
                    parameters.unknown.get_or_insert(token);
                }
            }
            token = self.expanded();
        }
        Ok(parameters)
    }

    /// The tokens up to the `)` that closes the one just read.
    fn balanced(&mut self) -> Result<Vec<Token>> {
        let (mut tokens, mut depth) = (Vec::new(), 0u32);
        loop {
            let token = self.unexpanded();
            match token.kind {
                Tok::End => return Err(self.unexpected(token, "`)`")),
                Tok::RParen if depth == 0 => return Ok(tokens),
                Tok::RParen => depth -= 1,
                Tok::LParen => depth += 1,
                _ => {}
            }
            tokens.push(token);
        }
    }

    /// The file's index among the headers, and the part of it that the parameters select.
    fn find_resource(
        &mut self,
        name: &HeaderName,
        parameters: &Parameters,
    ) -> Result<Option<(usize, &'a [u8])>> {
        let path = as_path(&name.name);
        let beside = as_path(self.includes.current().path).parent();
        let folders = self.options.preprocessing.embed_folders.iter().map(|folder| &**folder);
        for folder in
            beside.filter(|_| !name.is_angled || path.is_absolute()).into_iter().chain(folders)
        {
            let end = parameters.limit.map(|limit| limit.saturating_add(parameters.offset));
            let search = &mut self.includes.search;
            match search.resource(&folder.join(path), end, self.arena) {
                Ok(None) => {}
                Ok(Some(index)) => {
                    let bytes = search.headers[index].bytes;
                    return Ok(Some((index, bytes.get(parameters.offset..).unwrap_or_default())));
                }
                Err(error) => return self.fatal(Fault::new(name.at, error.to_string())),
            }
        }
        Ok(None)
    }

    /// Turns the next bytes into pending tokens, in the place of a [`Tok::MoreBytes`].
    #[cold]
    pub(super) fn push_embedded_bytes(&mut self, place: Token) {
        for value in self.expander.byte_tokens.len()..256 {
            let spelling = self.arena.alloc_str(&value.to_string()).as_bytes();
            let number = self.literal(Tok::Number, spelling, Token { flags: 0, ..place });
            self.expander.byte_tokens.push(number);
        }
        let expander = &mut self.expander;
        let (bytes, rest) =
            expander.embedded.split_at(expander.embedded.len().min(BYTES_AT_A_TIME));
        let comma = Token { kind: Tok::Comma, flags: 0, ..place };
        expander.embedded = rest;
        if !rest.is_empty() {
            expander.pending.extend([Token { flags: 0, ..place }, comma]);
        }
        for &byte in bytes.iter().rev() {
            expander.pending.extend([expander.byte_tokens[usize::from(byte)].at(place, 0), comma]);
        }
        expander.pending.pop();
        expander.pending.last_mut().expect("there is a byte").flags |= place.flags;
    }
}
