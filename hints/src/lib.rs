//! Hints for error messages, shared by every reader of users' text.

mod stray;
mod suggest;

pub use stray::describe_stray;
pub use suggest::did_you_mean;
