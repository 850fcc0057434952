//! Writes random records, and programs that run them, with a model that says what those print.

#![allow(dead_code, reason = "each suite uses a part")]

pub mod generate;
pub mod model;
pub mod suite;
