//! The IR and everything after it.

pub mod ir;
mod source_error;

pub use source_error::SourceError;
