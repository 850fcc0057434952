//! The IR and everything after it.
