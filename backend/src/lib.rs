//! The IR and everything after it.

pub mod ir;
pub mod listing;
pub mod optimize;
pub mod output;
mod source_error;
pub mod timing;

pub use source_error::SourceError;
