//! Assembly text that the source holds: statements with operands, and text at file scope.

use super::{Effects, Line, Type};

/// The syntax that a template is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum AsmDialect {
    Att,
    Intel,
}

/// What an [`Op::Asm`](super::Op::Asm) runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    /// In gcc's notation, with operands named by number.
    pub template: String,
    /// One for each operand. An output, which starts with `=` or `=&`, is the node's next result,
    /// and any other operand its next argument. `*` and perhaps a size in bytes is memory, given by
    /// its address. A number is the register of that output. The rest is gcc's letters, or a
    /// register's name in braces.
    pub constraints: Vec<String>,
    /// The names of the other registers that it changes.
    pub clobbers: Vec<String>,
    /// The type of each output.
    pub results: Vec<Type>,
    /// It may do whatever a call may. Otherwise its outputs depend on its inputs alone.
    pub is_volatile: bool,
    /// None leaves it to the command line.
    pub dialect: Option<AsmDialect>,
}

impl InlineAsm {
    /// The form in which an operation holds it, so that operations stay small and can be copied.
    pub fn leak(self) -> &'static InlineAsm {
        Box::leak(Box::new(self))
    }

    /// How it is ordered against other operations.
    pub fn effects(&self) -> Effects {
        if self.is_volatile { Effects::CALL } else { Effects::MAY_TRAP }
    }

    /// Whether it needs an assembler. One that does not only hides values from the optimiser.
    pub fn has_text(&self) -> bool {
        !self.template.trim().is_empty()
    }

    /// The constraints of the operands that are arguments.
    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        self.constraints.iter().map(String::as_str).filter(|it| !it.starts_with('='))
    }
}

/// Assembly outside any function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModuleAsm {
    /// For the assembler, as it is.
    pub text: String,
    /// Where it stands.
    pub line: Line,
}

/// A part of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemplatePart<'a> {
    /// Text without a `%`.
    Text(&'a str),
    /// What follows a `%` that names no operand, as in `%%` and `%=`.
    Escape(char),
    /// `%0`, `%k0` or `%k[name]`: the letter, and the number or the name.
    Operand(Option<char>, &'a str),
}

/// Splits a template in gcc's notation.
pub fn template_parts(mut rest: &str) -> Result<Vec<TemplatePart<'_>>, String> {
    let mut parts = Vec::new();
    while let Some((text, after)) = rest.split_once('%') {
        let first = after.chars().next().ok_or("the asm's text ends in a lone `%`")?;
        let modifier = Some(first).filter(char::is_ascii_alphabetic);
        let name = &after[usize::from(modifier.is_some())..];
        let digits = name.bytes().take_while(u8::is_ascii_digit).count();
        let bracketed = name.strip_prefix('[').and_then(|name| name.split_once(']'));
        let part;
        (part, rest) = match bracketed {
            Some((name, after)) => (TemplatePart::Operand(modifier, name), after),
            None if digits > 0 => {
                (TemplatePart::Operand(modifier, &name[..digits]), &name[digits..])
            }
            None if "%={|};v".contains(first) => (TemplatePart::Escape(first), &after[1..]),
            None => {
                return Err(format!(
                    "`%{first}` names no operand of the asm; write `%%` before a register"
                ));
            }
        };
        parts.extend([TemplatePart::Text(text), part]);
    }
    parts.push(TemplatePart::Text(rest));
    Ok(parts)
}
