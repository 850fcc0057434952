//! The TableGen language, with no need for LLVM.
//!
//! A [`Loader`] reads `.td` files into [`Records`]. A [`Record`] has typed getters for its fields,
//! and a [`Value`] can be matched on. Every [`Error`] points into the source.
//!
//! ```
//! let source = r#"
//!     class Register<int number> { bits<4> Encoding = number; }
//!     foreach n = 0...3 in def R#n : Register<!mul(n, 2)>;
//! "#;
//! let records = tdgen::Loader::new().text("registers.td", source).load()?;
//! let names: Vec<_> = records.derived_from("Register").map(|register| register.name()).collect();
//! assert_eq!(names, ["R0", "R1", "R2", "R3"]);
//! assert_eq!(records.get("R3").unwrap().int("Encoding")?, 6);
//! # Ok::<(), tdgen::Error>(())
//! ```

#[cfg(feature = "cli")]
pub mod cli;
mod dialect;
mod error;
mod eval;
mod limits;
mod loader;
mod records;
mod source;
mod store;
mod syntax;

pub use dialect::Dialect;
pub use error::{Error, Result};
pub use loader::Loader;
pub use records::{Bits, Dag, DagArg, Field, List, Record, Records, Unresolved, Value};
pub use source::Location;
pub use tdcc_hints::{describe_stray, did_you_mean};
