//! The TableGen language.

pub mod target;
