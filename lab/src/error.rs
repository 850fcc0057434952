//! Why a question has no answer.

use std::fmt::Display;

use tdcc_backend::CompileError;

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    /// A fault that has no place in a source file.
    Message(String),
    Compile(CompileError),
    /// The [`Linker`](crate::program::Linker) has told the user already.
    Reported,
}

impl From<CompileError> for Error {
    fn from(error: CompileError) -> Error {
        Error::Compile(error)
    }
}

/// Returns an [`Error::Message`].
#[macro_export]
macro_rules! fail {
    ($($format:tt)*) => {
        return Err($crate::Error::Message(format!($($format)*)))
    };
}

/// Says what was being done when a library call failed.
pub trait Context<T> {
    fn context(self, doing: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for std::result::Result<T, E> {
    fn context(self, doing: impl Display) -> Result<T> {
        self.map_err(|error| Error::Message(format!("{doing}: {error}")))
    }
}
