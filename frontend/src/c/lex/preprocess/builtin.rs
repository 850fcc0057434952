//! The macros whose values are computed, such as `__LINE__` and `__has_builtin`.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{define::Definition, print::quoted};
use crate::c::{
    error::Result,
    features,
    lex::{Lexer, Tok, Token},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Builtin {
    Line,
    File,
    FileName,
    BaseFile,
    IncludeLevel,
    Counter,
    Date,
    Time,
    Timestamp,
    Pragma,
    Has(Query),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Query {
    Include,
    IncludeNext,
    Embed,
    Builtin,
    Attribute,
    CAttribute,
}

const BUILTINS: [(&str, Builtin); 16] = [
    ("__LINE__", Builtin::Line),
    ("__FILE__", Builtin::File),
    ("__FILE_NAME__", Builtin::FileName),
    ("__BASE_FILE__", Builtin::BaseFile),
    ("__INCLUDE_LEVEL__", Builtin::IncludeLevel),
    ("__COUNTER__", Builtin::Counter),
    ("__DATE__", Builtin::Date),
    ("__TIME__", Builtin::Time),
    ("__TIMESTAMP__", Builtin::Timestamp),
    ("_Pragma", Builtin::Pragma),
    ("__has_include", Builtin::Has(Query::Include)),
    ("__has_include_next", Builtin::Has(Query::IncludeNext)),
    ("__has_embed", Builtin::Has(Query::Embed)),
    ("__has_builtin", Builtin::Has(Query::Builtin)),
    ("__has_attribute", Builtin::Has(Query::Attribute)),
    ("__has_c_attribute", Builtin::Has(Query::CAttribute)),
];

/// The end of the year 9999.
const LAST_SECOND: u64 = 253_402_300_799;

impl<'a> Lexer<'a> {
    pub(super) fn define_builtins(&mut self) {
        for (text, builtin) in BUILTINS {
            let name = self.names.intern(text).0;
            self.macros.definitions[name] = Definition::Builtin(builtin);
        }
    }

    pub(super) fn expand_builtin(
        &mut self,
        builtin: Builtin,
        name: Token,
    ) -> Result<Option<Token>> {
        let number = |value: usize| (Tok::Number, value.to_string().into_bytes());
        let string = |text: &[u8]| (Tok::String, quoted(text));
        let path = self.includes.current().presumed_path;
        let (kind, text) = match builtin {
            Builtin::Line if !self.expander.outermost_has_parameters => {
                number(self.expander.outermost.1.number as usize)
            }
            Builtin::Line => number(name.line.number as usize),
            Builtin::File => string(&self.remapped(path)),
            Builtin::FileName => string(path.rsplit(|&byte| byte == b'/').next().unwrap_or(path)),
            Builtin::BaseFile => string(&self.remapped(self.includes.main_path())),
            Builtin::IncludeLevel => number(self.includes.depth()),
            Builtin::Counter => {
                self.macros.counter += 1;
                number(self.macros.counter as usize - 1)
            }
            Builtin::Date | Builtin::Time | Builtin::Timestamp => {
                string(self.time(builtin).as_bytes())
            }
            // Within an argument, it waits until it is known where the argument goes.
            Builtin::Pragma if self.in_directive || self.expander.nesting > 0 => {
                return Ok(Some(name));
            }
            Builtin::Pragma => {
                return self.nested(name.start, |it| it.pragma_operator(name)).map(|()| None);
            }
            Builtin::Has(query) => number(self.nested(name.start, |it| it.answer(query))? as usize),
        };
        Ok(Some(self.literal(kind, self.arena.alloc_slice_copy(&text), name)))
    }

    fn remapped(&self, path: &[u8]) -> Vec<u8> {
        let mapped = |(old, new): &(String, String)| {
            Some([new.as_bytes(), path.strip_prefix(old.as_bytes())?].concat())
        };
        let maps = &self.options.preprocessing.prefix_maps;
        maps.iter().rev().find_map(mapped).unwrap_or_else(|| path.to_vec())
    }

    /// The text of one of the macros that tell the time, in UTC.
    fn time(&mut self, builtin: Builtin) -> String {
        let moment = match self.options.preprocessing.time {
            Some(seconds) => UNIX_EPOCH + Duration::from_secs(seconds.min(LAST_SECOND)),
            None if builtin == Builtin::Timestamp => self.includes.modified().unwrap_or(UNIX_EPOCH),
            None => *self.includes.started.get_or_insert_with(SystemTime::now),
        };
        let moment = moment.clamp(UNIX_EPOCH, UNIX_EPOCH + Duration::from_secs(LAST_SECOND));
        // It has the form `Sun, 06 Nov 1994 08:49:37 GMT`.
        let text = httpdate::fmt_http_date(moment);
        let (weekday, month, year, time) = (&text[..3], &text[8..11], &text[12..16], &text[17..25]);
        let day = text[5..7].trim_start_matches('0');
        match builtin {
            Builtin::Date => format!("{month} {day:>2} {year}"),
            Builtin::Time => time.to_owned(),
            _ => format!("{weekday} {month} {day:>2} {time} {year}"),
        }
    }

    /// Reads the parenthesised operand of a `__has_` macro, and gives its value.
    fn answer(&mut self, query: Query) -> Result<u32> {
        self.expect(Tok::LParen)?;
        if let Query::Include | Query::IncludeNext | Query::Embed = query {
            let header = self.header_name()?;
            if query == Query::Embed {
                return self.has_embed(&header);
            }
            self.expect(Tok::RParen)?;
            return Ok(self.find_header(&header, query == Query::IncludeNext)?.is_some().into());
        }
        let first = self.expanded();
        let (scope, name, next) = self.scoped_name(first)?;
        if next.kind != Tok::RParen {
            return Err(self.unexpected(next, "`)`"));
        }
        let date = || features::c_attribute_date(scope, name);
        Ok(match query {
            Query::Builtin => {
                (features::has_builtin(name) || self.intrinsics.contains(&name)).into()
            }
            Query::Attribute if scope.is_none() => date().max(features::has_attribute(name).into()),
            _ => date(),
        })
    }

    /// Reads `name` or `scope::name`, and the token after it.
    pub(super) fn scoped_name(
        &mut self,
        first: Token,
    ) -> Result<(Option<&'a str>, &'a str, Token)> {
        let word = |lexer: &Self, token: Token| match token.kind.is_word() {
            true => Ok(lexer.names.text(token.name)),
            false => Err(lexer.unexpected(token, "a name")),
        };
        let (name, next) = (word(self, first)?, self.expanded());
        if next.kind != Tok::Colon {
            return Ok((None, name, next));
        }
        self.expect(Tok::Colon)?;
        let second = self.expanded();
        Ok((Some(name), word(self, second)?, self.expanded()))
    }
}
