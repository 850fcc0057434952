//! What runs custom instructions on a processor that lacks them.
//!
//! The compiler uses this crate for the formats that it shares with running programs, such as
//! [`Encoding`] and [`table`], and for [`archive`], the compiled runtime. `build.rs` makes that from
//! this same source, with the module `embedded`.
//!
//! ```
//! use tdcc_runtime::{Encoding, Field, Operand::Register};
//!
//! let mut encoding = Encoding::new(0, false, &[0xf0, 0xc0]);
//! encoding.fields[0] = Field::modrm_reg(1);
//! encoding.fields[1] = Field::modrm_rm(1);
//! let bytes: Vec<u8> = encoding.encode(&[Register(1), Register(8)]).collect();
//! assert_eq!(bytes, [0x41, 0xf0, 0xc8]);
//! let (operands, length) = encoding.decode(&bytes).unwrap();
//! assert_eq!((operands[1], length), (Register(8), 3));
//! ```

#![no_std]
#![deny(unsafe_code)]
#![warn(missing_docs)]

#[macro_use]
mod names;
mod address;
#[cfg(any(counting, clippy))]
#[allow(unsafe_code)]
mod counting;
pub mod counts;
#[cfg(any(all(embedded, not(counting)), clippy))]
#[allow(unsafe_code)]
mod embedded;
mod encoding;
#[cfg(any(embedded, clippy))]
#[allow(unsafe_code)]
mod environment;
mod exchange;
pub mod profile;
#[cfg(any(embedded, clippy))]
#[allow(unsafe_code)]
mod sys;
pub mod table;

pub use address::{Address, Base};
pub use encoding::{Encoding, Field, MAX_LENGTH, MAX_OPERANDS, Operand, Operands};
pub use exchange::Exchange;
pub use names::{ANCHOR, SECTION, WRAPPED};

/// What a link makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    /// A program that loads the C library.
    Program,
    /// A program that holds the C library. Its link must wrap each of [`WRAPPED`].
    StaticProgram,
    /// A shared library.
    Library,
}

/// The compiled runtime, as a static archive.
#[cfg(not(embedded))]
pub fn archive(product: Product) -> &'static [u8] {
    match product {
        Product::Program => include_bytes!(concat!(env!("OUT_DIR"), "/program.a")),
        Product::StaticProgram => include_bytes!(concat!(env!("OUT_DIR"), "/static_program.a")),
        Product::Library => include_bytes!(concat!(env!("OUT_DIR"), "/library.a")),
    }
}
