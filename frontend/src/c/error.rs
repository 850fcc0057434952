//! What goes wrong, at the place of a token.

use super::lex::Pos;

/// An error or a warning.
#[derive(Clone, Debug)]
pub struct Fault {
    pub at: Pos,
    pub message: String,
    pub notes: Vec<String>,
    /// The program may be valid. This is no error in an inline function that nothing uses.
    pub is_unsupported: bool,
}

pub type Result<T, E = Box<Fault>> = std::result::Result<T, E>;

impl Fault {
    #[cold]
    pub fn new(at: Pos, message: impl Into<String>) -> Box<Fault> {
        Box::new(Fault { at, message: message.into(), notes: Vec::new(), is_unsupported: false })
    }

    /// Says that `what`, such as "`_Complex`", is not supported.
    #[cold]
    pub fn unsupported(at: Pos, what: &str) -> Box<Fault> {
        let mut fault = Fault::new(at, format!("tdcc does not support {what}"));
        fault.is_unsupported = true;
        fault
    }

    pub fn note(mut self: Box<Fault>, note: impl Into<String>) -> Box<Fault> {
        self.notes.push(note.into());
        self
    }

    /// Adds the candidate that `wrong` most probably stands for, if one is close.
    pub fn suggest<'a>(
        self: Box<Fault>,
        wrong: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Box<Fault> {
        match tdcc_hints::did_you_mean(wrong, candidates) {
            Some(name) => self.note(format!("did you mean `{name}`?")),
            None => self,
        }
    }
}

/// The errors and the warnings of a unit.
pub struct Faults {
    pub errors: Vec<Fault>,
    pub warnings: Vec<Fault>,
    /// An error has ended the input early, so later ones would only be its echoes.
    pub is_halted: bool,
    /// The number of the error that ends the input, or 0.
    max_errors: usize,
}

impl Faults {
    pub fn new(max_errors: usize) -> Faults {
        Faults { errors: Vec::new(), warnings: Vec::new(), is_halted: false, max_errors }
    }

    pub fn add_error(&mut self, fault: Box<Fault>) {
        if self.errors.len() + 1 == self.max_errors {
            self.add_last_error(*fault.note("tdcc stops at this error; -fmax-errors=0 shows all"))
        } else if !self.is_halted {
            self.errors.push(*fault)
        }
    }

    pub fn add_last_error(&mut self, fault: Fault) {
        if !std::mem::replace(&mut self.is_halted, true) {
            self.errors.push(fault);
        }
    }
}

/// An error without notes.
#[cold]
pub fn fail<T>(at: Pos, message: impl Into<String>) -> Result<T> {
    Err(Fault::new(at, message))
}

/// "1 argument", "2 arguments".
pub fn arguments(count: usize) -> String {
    format!("{count} argument{}", if count == 1 { "" } else { "s" })
}
