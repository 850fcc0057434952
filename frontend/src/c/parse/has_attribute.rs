//! `__builtin_has_attribute`. Hints are not kept, so asking for one is an error and no guess.

use tdcc_ir::Inlining;

use super::{Parser, attributes::Attributes};
use crate::c::{
    error::{Fault, Result},
    features,
    lex::{Pos, Tok},
    properties::Properties,
    tree::{Base, ExprId, Form},
    types::Ty,
};

impl Parser<'_> {
    /// Reads the two operands.
    pub(super) fn has_attribute(&mut self, at: Pos) -> Result<ExprId> {
        let (ty, own) = self.attributed_operand()?;
        self.expect(Tok::Comma)?;
        let (start, has_arguments) = (self.token.start, self.peek().kind == Tok::LParen);
        if !self.token.kind.is_word() {
            return Err(self.expected("an attribute"));
        }
        let name = features::bare(self.text(self.token.name)).to_owned();
        let mut asked = Attributes::default();
        if has_arguments {
            self.attribute(&mut asked, false)?;
        } else {
            self.advance();
        }
        let (types, asked) = (&self.sema.types, asked.properties);
        let (record, layout) = (types.record(ty), types.asked_layout(ty));
        let agrees =
            |own: &Option<String>, asked| own.is_some() && (!has_arguments || own == asked);
        let answer = match (&name[..], &own) {
            ("aligned", Some(own)) => [own.align, layout.align]
                .iter()
                .any(|&it| it != 0 && (!has_arguments || it == asked.align)),
            ("packed", Some(_)) => layout.packed,
            ("transparent_union", _) => record.is_some_and(|it| it.is_transparent),
            ("vector_size", _) if !has_arguments => types.is_vector(ty),
            ("alias", Some(own)) => agrees(&own.texts().alias, &asked.texts().alias),
            ("section", Some(own)) => agrees(&own.texts().section, &asked.texts().section),
            ("visibility", Some(own)) => {
                own.visibility.is_some() && (!has_arguments || own.visibility == asked.visibility)
            }
            ("always_inline", Some(own)) => own.inlining == Inlining::Always,
            ("noinline", Some(own)) => own.inlining == Inlining::Never,
            ("cold", Some(own)) => own.cold,
            ("naked", Some(own)) => own.naked,
            ("noreturn", Some(own)) => own.no_return,
            ("nothrow", Some(own)) => own.nothrow,
            ("returns_twice", Some(own)) => own.returns_twice,
            ("used", Some(own)) => own.used,
            ("weak", Some(own)) => own.weak,
            _ => {
                return Err(Fault::unsupported(start, &format!("asking whether this is `{name}`")));
            }
        };
        Ok(self.sema.int(answer, Ty::INT, at))
    }

    /// Reads a type or an expression. Gives its own attributes too, unless it may be a member.
    fn attributed_operand(&mut self) -> Result<(Ty, Option<Properties>)> {
        if self.starts_type(self.token) {
            return Ok((self.unevaluated_type()?, Some(Properties::default())));
        }
        let is_name = self.at(Tok::Identifier) && self.peek().kind == Tok::Comma;
        let (operand, sema) = (self.assignment()?, &self.sema);
        let own = match sema.form(operand) {
            Form::Object(Base::Global(id), 0) => Some(sema.globals[id].properties.clone()),
            Form::Object(Base::Local(id), 0) => {
                Some(Properties { align: sema.body.locals[id].align, ..Properties::default() })
            }
            _ => None,
        };
        Ok((sema.ty(operand), own.filter(|_| is_name)))
    }
}
